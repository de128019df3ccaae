/*
 * Every collective call that checks its arguments, once or more. An argument that passes through
 * one of the functions below can be replaced with a wrong one: those that make no sense, and those
 * that merely differ from the other ranks'. f->mistakes_to_skip picks the mistake.
 */
#include "faults/fixture.h"

static bool errs(fixture *f)
{
    return f->mistakes_to_skip >= 0 && f->mistakes_to_skip-- == 0;
}

/* Ranks may differ in these. */
static int64_t own(fixture *f, int64_t right)
{
    return errs(f) ? -5 : errs(f) ? INT64_MAX : right;
}

static int own_int(fixture *f, int right)
{
    return errs(f) ? -5 : errs(f) ? INT32_MAX : right;
}

static void *needed(fixture *f, const void *right)
{
    return errs(f) ? NULL : (void *)right;
}

/* And not in these, which serve for enums too. */
static int same(fixture *f, int right, int other)
{
    return errs(f) ? other : own_int(f, right);
}

#define CHOICE(right, other) ((unsigned)same(f, right, other))

static plait_type type(fixture *f)
{
    return (plait_type)same(f, PLAIT_DOUBLE, PLAIT_INT64);
}

static double real(fixture *f)
{
    return errs(f) ? 3 : 2;
}

static plait_scalar factor(fixture *f)
{
    return errs(f) ? plait_complex(2, 1) : real(f);
}

static plait_dist layout(fixture *f, plait_dist right)
{
    return errs(f)   ? plait_dist_view(right, -1, 0, 1, 1)
           : errs(f) ? plait_dist_view(right, 0, 0, N - 1, right.cols)
                     : right;
}

static plait_array in(fixture *f, plait_array right)
{
    return errs(f)   ? plait_rows(right, 0, N + 1)
           : errs(f) ? plait_rows(right, 0, N - 1)
           : errs(f) ? plait_wrap(right.dist, PLAIT_INT64, right.data, right.col_stride)
                     : right;
}

static plait_array out(fixture *f, plait_array right)
{
    return errs(f) ? plait_wrap_const(right.dist, right.type, right.data, right.col_stride)
                   : in(f, right);
}

static bool record(fixture *f, const char *call, plait_status status)
{
    f->call = call;
    f->status = status;
    return true;
}

#define CALL(call) (f->calls_to_skip-- == 0 && record(f, #call, call))

/* ---- The calls ---- */

static plait_dist tiles(const fixture *f)
{
    const int64_t cuts[] = {0, 1, 5, N};
    return plait_tiled(f->mesh, 3, cuts, 3, cuts, f->ranks);
}

static plait_dist slabs(const fixture *f)
{
    const plait_axis uneven = plait_slabs(f->mesh, PLAIT_OVER_ALL, N + 1);
    return plait_dist_view(plait_layout(f->mesh, uneven, plait_whole(N), PLAIT_ALL, PLAIT_ALL), 0,
                           0, N, N);
}

static plait_status set_options(fixture *f)
{
    plait_options options = plait_get_options(f->mesh);
    options.scratch_limit = same(f, (int)options.scratch_limit, 1 << 20);
    options.message_limit = own(f, options.message_limit);
    options.exchange_only = errs(f);
    return plait_set_options(f->mesh, options);
}

static bool on_meshes(fixture *f)
{
    plait_mesh **made = f->made.meshes;
    plait_axis axis;
    return CALL(plait_mesh_create(f->comm, same(f, 1, f->size), own_int(f, 0),
                                  CHOICE(PLAIT_ROW_MAJOR, PLAIT_COL_MAJOR), needed(f, made))) ||
           CALL(plait_mesh_create_on(f->comm, same(f, 1, 2), same(f, 1, 2),
                                     CHOICE(PLAIT_ROW_MAJOR, PLAIT_COL_MAJOR),
                                     needed(f, f->ranks + errs(f)), needed(f, made))) ||
           CALL(plait_mesh_comm(f->mesh, CHOICE(PLAIT_MY_ROW, PLAIT_MY_COL),
                                needed(f, &f->made.comm))) ||
           CALL(set_options(f)) ||
           CALL(plait_mesh_sub(f->mesh, same(f, 1, 2), same(f, 1, 2), f->ranks + errs(f),
                               needed(f, made))) ||
           CALL(plait_mesh_rectangle(f->mesh, same(f, 0, 1), same(f, 0, 1), same(f, 1, 2),
                                     same(f, 1, 2), needed(f, made))) ||
           CALL(plait_mesh_pools(f->mesh, same(f, 2, 1), needed(f, made), NULL)) ||
           CALL(plait_mesh_split(f->mesh, same(f, 2, 1), own_int(f, f->rank % 2),
                                 needed(f, made))) ||
           CALL(plait_mesh_lift(errs(f) ? f->mesh : f->corner, f->mesh, needed(f, made))) ||
           CALL(plait_dist_share((plait_dist[]){layout(f, tiles(f))}, f->mesh,
                                 needed(f, &f->made.dist))) ||
           CALL(plait_array_share(needed(f, (plait_array[]){in(f, f->a)}), f->mesh,
                                  needed(f, &f->made.view))) ||
           CALL(plait_slabs_from_counts(f->mesh, CHOICE(PLAIT_OVER_ALL, PLAIT_OVER_COLS),
                                        own(f, f->rank), needed(f, &axis)));
}

static bool on_arrays(fixture *f)
{
    plait_array *made = &f->made.array;
    const plait_value value = {"tolerance", 0.5};
    return CALL(plait_array_create(layout(f, f->a.dist), type(f), needed(f, made))) ||
           CALL(plait_array_create(layout(f, tiles(f)), type(f), made)) ||
           CALL(plait_array_create(layout(f, slabs(f)), type(f), made)) ||
           CALL(plait_print(in(f, f->a), f->nowhere)) ||
           CALL(plait_find_largest(in(f, f->a), needed(f, &f->got.entry))) ||
           CALL(plait_agree("plait_agree", 1, &(plait_operand){"b", out(f, f->b), true},
                            same(f, 1, 0), needed(f, &value), PLAIT_OK, NULL));
}

static const plait_move *swap(fixture *f, plait_move *moves)
{
    moves[0] = plait_move_add(factor(f), in(f, f->regular), factor(f), out(f, f->b));
    moves[1] = plait_move_copy(in(f, f->b), out(f, f->regular));
    return moves;
}

static plait_status bind_and_run(fixture *f, plait_status bound)
{
    return bound == PLAIT_OK ? plait_run(f->plan) : bound;
}

static bool on_moves(fixture *f)
{
    plait_plan **made = &f->made.plan;
    plait_move moves[2];
    return CALL(plait_copy(in(f, f->a), out(f, f->b))) ||
           CALL(plait_copy(plait_transposed(in(f, f->regular)), plait_upper(f->regular, 1))) ||
           CALL(plait_copy(in(f, f->a), out(f, f->copies))) ||
           CALL(plait_copy(plait_diagonal(f->a, 0), out(f, f->y))) ||
           CALL(plait_add(factor(f), in(f, f->a), factor(f), out(f, f->small))) ||
           CALL(plait_reduce(in(f, f->everywhere), CHOICE(PLAIT_SUM, PLAIT_MAX), out(f, f->b))) ||
           CALL(plait_reduce_add(factor(f), in(f, f->everywhere), factor(f), out(f, f->copies))) ||
           CALL(plait_batch(errs(f) ? 1 : 2, swap(f, moves))) ||
           CALL(plait_plan_copy(in(f, f->b), out(f, f->copies), needed(f, made))) ||
           CALL(plait_plan_add(factor(f), in(f, f->a), factor(f), out(f, f->b), needed(f, made))) ||
           CALL(plait_plan_reduce(in(f, f->everywhere), CHOICE(PLAIT_SUM, PLAIT_MAX),
                                  out(f, f->small), needed(f, made))) ||
           CALL(plait_plan_reduce_add(factor(f), in(f, f->everywhere), factor(f), out(f, f->b),
                                      needed(f, made))) ||
           CALL(plait_plan_batch(errs(f) ? 1 : 2, swap(f, moves), needed(f, made))) ||
           CALL(bind_and_run(f, plait_plan_bind(f->plan, in(f, f->regular), out(f, f->b)))) ||
           CALL(bind_and_run(f, plait_plan_bind_batch(f->plan, same(f, 1, 2),
                                                      needed(f, (plait_move[]){plait_move_add(
                                                                    factor(f), f->a, 0, f->b)}))));
}

/* Each rank wants the labels of the next. */
static plait_status with_labels(fixture *f, plait_map **made)
{
    int64_t owned[N];
    int64_t wanted[N];
    for (int i = 0; i < N; i++) {
        owned[i] = 1000 * i + f->rank;
        wanted[i] = 1000 * i + (f->rank + 1) % f->size;
    }
    owned[1] = errs(f) ? 0 : owned[1];
    wanted[1] = own(f, wanted[1]);
    return plait_map_create_from_labels(f->comm, own(f, N), needed(f, owned), own(f, N),
                                        needed(f, wanted), needed(f, made));
}

static plait_tensor tensor_in(fixture *f, plait_tensor right)
{
    const int64_t corner[] = {0, 0};
    return errs(f)   ? plait_tensor_view(right, corner, (int64_t[]){N, 1})
           : errs(f) ? plait_tensor_view(right, corner, (int64_t[]){1, 1})
           : errs(f) ? plait_tensor_permuted(right, (int[]){1, 0})
                     : right;
}

static plait_tensor tensor_out(fixture *f, plait_tensor right)
{
    return errs(f) ? plait_tensor_wrap_const(f->slabs, right.type, f->v, right.strides)
                   : tensor_in(f, right);
}

static const plait_tensor_move *tensor_moves(fixture *f, plait_tensor_move *moves)
{
    moves[0] = plait_tensor_move_copy(plait_tensor_permuted(f->to, (int[]){1, 0}), f->to);
    moves[1] = plait_tensor_move_add(factor(f), tensor_in(f, f->from), 0, f->far);
    return moves;
}

static bool on_tensors(fixture *f)
{
    plait_plan **made = &f->made.plan;
    plait_tensor_move moves[2];
    const bool periodic[] = {true, true, false};
    const int64_t widths[] = {1, 1, 0};
    return CALL(plait_boxes_create(f->mesh, 2, (int64_t[]){f->size, same(f, N, N + 1)},
                                   (int64_t[]){errs(f) ? f->rank + 1 : own(f, f->rank), 0},
                                   needed(f, (int64_t[]){1, errs(f) ? N - 1 : own(f, N)}),
                                   needed(f, &f->made.boxes))) ||
           CALL(plait_tensor_create(f->slabs, type(f), (int[]){own_int(f, 1), 0},
                                    (int64_t[]){own(f, 1), 0}, needed(f, &f->made.tensor))) ||
           CALL(plait_tensor_copy(tensor_in(f, f->from), tensor_out(f, f->to))) ||
           CALL(plait_tensor_add(factor(f), tensor_in(f, f->from), factor(f), f->far)) ||
           CALL(plait_tensor_batch(errs(f) ? 1 : 2, tensor_moves(f, moves))) ||
           CALL(plait_plan_tensor_copy(tensor_in(f, f->from), tensor_out(f, f->far),
                                       needed(f, made))) ||
           CALL(plait_plan_tensor_add(factor(f), tensor_in(f, f->from), factor(f),
                                      tensor_out(f, f->to), needed(f, made))) ||
           CALL(
               plait_plan_tensor_batch(errs(f) ? 1 : 2, tensor_moves(f, moves), needed(f, made))) ||
           CALL(plait_plan_ghosts(tensor_out(f, f->to), (int64_t[]){same(f, 1, 0), 1},
                                  periodic + errs(f), errs(f), needed(f, made))) ||
           CALL(plait_plan_ghosts_batch(errs(f) ? 1 : 2, (plait_tensor[]){f->to, f->far},
                                        needed(f, widths + errs(f)), periodic, true,
                                        needed(f, made))) ||
           CALL(plait_plan_ghosts_reverse(1, (plait_tensor[]){tensor_out(f, f->to)},
                                          needed(f, widths), periodic, true, needed(f, made)));
}

static bool making_maps(fixture *f)
{
    static const int64_t positions[N] = {3, 2, 1, 0, 4, 5, 6, 7, 11, 10, 9, 8};
    plait_map **made = &f->made.map;
    return CALL(plait_map_create(f->comm, own(f, N), own(f, N), needed(f, f->addresses),
                                 needed(f, made))) ||
           CALL(plait_map_create_to(f->comm, own(f, N), needed(f, f->addresses),
                                    own(f, PLAIT_FIND_LENGTH), needed(f, made))) ||
           CALL(plait_map_create_to_ranks(f->comm, own(f, N), needed(f, f->ranks),
                                          needed(f, made))) ||
           CALL(plait_map_create_global(layout(f, tiles(f)), own(f, N), needed(f, f->indices),
                                        f->indices, needed(f, made))) ||
           CALL(with_labels(f, made)) ||
           CALL(plait_map_embed(errs(f) ? f->ring : f->funnel, own(f, N), needed(f, positions),
                                needed(f, made))) ||
           CALL(plait_map_kronecker(errs(f) ? f->funnel : f->ring, same(f, 2, 1), own(f, 2),
                                    needed(f, made))) ||
           CALL(plait_map_invert(errs(f) ? f->funnel : f->ring, needed(f, made))) ||
           CALL(plait_map_compose(errs(f) ? f->funnel : f->ring,
                                  needed(f, errs(f) ? f->ring : f->funnel), needed(f, made))) ||
           CALL(plait_map_factor(errs(f) ? f->ring : f->funnel, needed(f, f->got.numbers),
                                 needed(f, made)));
}

static bool on_maps(fixture *f)
{
    plait_plan **made = &f->made.plan;
    double *w = f->got.w;
    const int next = (f->rank + 1) % f->size;
    return CALL(plait_map_addresses(errs(f) ? f->ring : f->funnel,
                                    needed(f, (plait_address[N]){{0}}))) ||
           CALL(plait_map_gather(errs(f) ? f->ring : f->funnel, type(f), errs(f) ? 2 : own(f, 1),
                                 needed(f, f->v), needed(f, w))) ||
           CALL(plait_map_scatter(errs(f) ? f->ring : f->funnel, type(f), own(f, 1),
                                  CHOICE(PLAIT_SUM, PLAIT_MAX), needed(f, f->v), needed(f, w))) ||
           CALL(plait_map_gather_combine(errs(f) ? f->funnel : f->ring, type(f), own(f, 1),
                                         CHOICE(PLAIT_SUM, PLAIT_MAX), needed(f, f->v),
                                         needed(f, w))) ||
           CALL(plait_plan_gather_combine(errs(f) ? f->ring : f->funnel, type(f), own(f, 1),
                                          CHOICE(PLAIT_SUM, PLAIT_MAX), needed(f, f->v),
                                          needed(f, w), needed(f, made))) ||
           CALL(plait_plan_gather(errs(f) ? f->funnel : f->ring, type(f), own(f, 1),
                                  needed(f, f->v), needed(f, w), needed(f, made))) ||
           CALL(plait_plan_scatter(errs(f) ? f->funnel : f->ring, type(f), own(f, 1),
                                   CHOICE(PLAIT_REPLACE, PLAIT_MAX), needed(f, f->v), needed(f, w),
                                   needed(f, made))) ||
           CALL(plait_permute(CHOICE(PLAIT_COLS, PLAIT_ROWS), needed(f, f->indices), in(f, f->a),
                              out(f, f->small))) ||
           CALL(plait_permute(PLAIT_ROWS, f->indices, plait_diagonal(f->a, 0), out(f, f->y))) ||
           CALL(plait_exchange(
               f->comm, own_int(f, 1),
               needed(f, &(plait_message){own_int(f, next), own(f, 24), needed(f, f->v)}),
               needed(f, &f->made.mail))) ||
           CALL(plait_alltoall(f->comm, type(f), needed(f, f->v), needed(f, f->counts), NULL,
                               needed(f, w), needed(f, f->counts), NULL)) ||
           CALL(plait_alltoall_up_to(f->comm, type(f), needed(f, f->v), needed(f, f->counts), NULL,
                                     needed(f, w), needed(f, f->counts), NULL, f->got.numbers)) ||
           CALL(plait_alltoall_allocate(f->comm, type(f), needed(f, f->v), needed(f, f->counts),
                                        NULL, needed(f, &f->made.block), NULL, NULL));
}

/* Relabelling is local, so the ranks are told of a failure. */
static plait_status relabel(fixture *f)
{
    const plait_status verdict =
        plait_relabel(f->a.dist, tiles(f), PLAIT_DOUBLE, f->got.members, NULL);
    return plait_agree("relabel", 1, &(plait_operand){"a", f->a, false}, 0, NULL, verdict, NULL);
}

static bool on_assemblies(fixture *f)
{
    plait_assembly **made = &f->made.assembly;
    return CALL(plait_assembly_open(in(f, f->b), needed(f, made))) ||
           CALL(plait_assembly_open_with(in(f, f->small), f->mesh, needed(f, made))) ||
           CALL(plait_assembly_flush(f->assembly)) || CALL(relabel(f));
}

static plait_side side(fixture *f)
{
    return (plait_side)same(f, PLAIT_LEFT, PLAIT_RIGHT);
}

static plait_unit unit(fixture *f)
{
    return (plait_unit)same(f, PLAIT_NON_UNIT, PLAIT_UNIT);
}

static plait_form form(fixture *f)
{
    return (plait_form)same(f, PLAIT_PLAIN, PLAIT_TRANSPOSE);
}

static plait_array triangle(fixture *f)
{
    return errs(f) ? plait_upper(f->regular, 0) : plait_lower(in(f, f->regular), 0);
}

static bool of_the_blas(fixture *f)
{
    plait_scalar *scalar = f->got.scalars;
    return CALL(plait_scale(factor(f), out(f, f->b))) ||
           CALL(plait_swap(out(f, f->regular), out(f, f->small))) ||
           CALL(plait_set_identity(out(f, f->b))) ||
           CALL(plait_dot(in(f, f->x), in(f, f->y), needed(f, scalar))) ||
           CALL(plait_norm(CHOICE(PLAIT_NORM_ONE, PLAIT_NORM_MAX), in(f, f->a),
                           needed(f, scalar))) ||
           CALL(plait_norm(PLAIT_NORM_FROBENIUS, in(f, f->a), needed(f, scalar))) ||
           CALL(plait_trace(in(f, f->a), needed(f, scalar))) ||
           CALL(plait_gemv(factor(f), in(f, f->a), in(f, f->x), factor(f), out(f, f->y))) ||
           CALL(plait_symv(factor(f), triangle(f), in(f, f->x), factor(f), out(f, f->y))) ||
           CALL(plait_hemv(factor(f), triangle(f), in(f, f->x), factor(f), out(f, f->y))) ||
           CALL(plait_ger(factor(f), in(f, f->x), in(f, f->y), out(f, f->b))) ||
           CALL(plait_syr(factor(f), in(f, f->x), out(f, f->b))) ||
           CALL(plait_her(real(f), in(f, f->x), out(f, f->b))) ||
           CALL(plait_syr2(factor(f), in(f, f->x), in(f, f->y), out(f, f->b))) ||
           CALL(plait_her2(factor(f), in(f, f->x), in(f, f->y), out(f, f->b))) ||
           CALL(plait_scale_by_diagonal(side(f), in(f, f->x), out(f, f->b))) ||
           CALL(plait_trmv(unit(f), triangle(f), out(f, f->y))) ||
           CALL(plait_trsv(unit(f), triangle(f), out(f, f->y), NULL)) ||
           CALL(plait_gemm(factor(f), in(f, f->a), in(f, f->small), factor(f), out(f, f->b))) ||
           CALL(
               plait_symm(side(f), factor(f), triangle(f), in(f, f->a), factor(f), out(f, f->b))) ||
           CALL(
               plait_hemm(side(f), factor(f), triangle(f), in(f, f->a), factor(f), out(f, f->b))) ||
           CALL(plait_syrk(factor(f), in(f, f->a), factor(f), out(f, f->b))) ||
           CALL(plait_herk(real(f), in(f, f->a), real(f), out(f, f->b))) ||
           CALL(plait_syr2k(factor(f), in(f, f->a), in(f, f->regular), factor(f), out(f, f->b))) ||
           CALL(plait_her2k(factor(f), in(f, f->a), in(f, f->regular), real(f), out(f, f->b))) ||
           CALL(plait_trmm(side(f), unit(f), factor(f), triangle(f), out(f, f->b))) ||
           CALL(plait_trsm(side(f), unit(f), factor(f), triangle(f), out(f, f->small), NULL));
}

static const int64_t *pivots(fixture *f)
{
    static const int64_t beyond[N] = {N};
    static const int64_t others[N] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    return errs(f) ? beyond : errs(f) ? others : needed(f, f->indices);
}

static const plait_scalar *tau(fixture *f)
{
    static const plait_scalar others[N] = {1};
    return errs(f) ? others : needed(f, f->tau);
}

static bool of_factors(fixture *f)
{
    const plait_array s = f->regular;
    return CALL(plait_cholesky(out(f, s), NULL)) ||
           CALL(plait_cholesky_solve(in(f, s), out(f, f->b), NULL)) ||
           CALL(plait_cholesky_invert(out(f, s), NULL)) ||
           CALL(plait_lu(out(f, s), needed(f, f->got.numbers), NULL)) ||
           CALL(plait_lu_solve(form(f), in(f, s), pivots(f), out(f, f->small), NULL)) ||
           CALL(plait_lu_invert(out(f, s), pivots(f), NULL)) ||
           CALL(plait_solve(out(f, s), out(f, f->small), NULL)) ||
           CALL(plait_apply_pivots(form(f), same(f, N, N - 1), pivots(f), out(f, s))) ||
           CALL(plait_qr(out(f, s), needed(f, f->got.scalars))) ||
           CALL(plait_qr_apply(side(f), form(f), in(f, s), tau(f), out(f, f->small))) ||
           CALL(plait_qr_form(in(f, s), tau(f), out(f, f->b))) ||
           CALL(plait_least_squares(out(f, s), out(f, f->b), out(f, f->small), NULL)) ||
           CALL(plait_lu_condition(PLAIT_NORM_ONE, in(f, s), (double)same(f, 1, 2),
                                   needed(f, f->got.scalars))) ||
           CALL(plait_cholesky_condition(in(f, s), (double)same(f, 1, 2),
                                         needed(f, f->got.scalars))) ||
           CALL(plait_triangular_invert(unit(f), triangle(f), NULL));
}

bool make_call(fixture *f, family among, int index)
{
    f->calls_to_skip = index;
    if (among == LINALG_CALLS)
        return of_the_blas(f) || of_factors(f);
    return on_meshes(f) || on_arrays(f) || on_moves(f) || on_tensors(f) || making_maps(f) ||
           on_maps(f) || on_assemblies(f);
}
