/* Wrong calls, and the local counterparts. */
#include "linalg/stage.h"
#include "linalg/trial.h"

#include <limits.h>
#include <stdlib.h>

static plait_array as_type(plait_array a, plait_type type)
{
    return plait_wrap(a.dist, type, a.data, a.col_stride);
}

static void products_refuse_wrong_arguments(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    const plait_array a = s.a, b = s.b, c = s.c, lower = plait_lower(a, 0);
    const plait_array narrow = plait_cols(b, 0, last ? 5 : N), flat = plait_transposed(narrow);
    const plait_array constant = plait_wrap_const(c.dist, c.type, c.data, c.col_stride);

    expect_refusal(plait_gemm(1, a, flat, 0, c), "plait_gemm: b is 5 x 12, but must be 12 x 12");
    expect_refusal(plait_gemm(1, a, narrow, 0, c), "c is 12 x 12, but must be 12 x 5");
    expect_refusal(plait_gemm(last ? I : 1, a, b, 0, c), "alpha is complex");
    expect_refusal(plait_gemm(1, a, b, 0, last ? constant : c), "const");
    expect_refusal(plait_gemm(1, a, last ? as_type(b, PLAIT_FLOAT) : b, 0, c), "b has type float");
    expect_refusal(plait_gemm(1, plait_rows(a, last, N), b, 0, c), "plait_gemm: a");
    expect_refusal(plait_gemm(1, a, b, 0, plait_transposed(a)), "a and c overlap");
    expect_refusal(plait_gemv(1, a, last ? b : s.x, 0, s.y), "x is 12 x 12, but must be 12 x 1");
    expect_refusal(plait_ger(1, s.x, s.y, narrow), "y is 12 x 1, but must be 5 x 1");
    expect_refusal(plait_symv(1, last ? a : lower, s.x, 0, s.y), "a must be a triangle");
    expect_refusal(plait_hemm(last ? 0 : PLAIT_LEFT, 1, lower, b, 0, c), "side is 0");
    expect_refusal(plait_syrk(1, a, 0, plait_lower(c, last)), "c must be a triangle");
    expect_refusal(plait_her2k(1, a, narrow, 0, c), "b is 12 x 5");
    expect_refusal(plait_trmm(PLAIT_RIGHT, PLAIT_UNIT, 2, lower, narrow), "b is 12 x 5");
    expect_refusal(plait_trsm(PLAIT_LEFT, last ? 1 : PLAIT_UNIT, 2, lower, b, NULL), "unit is 1");
    expect_refusal(plait_trsv(PLAIT_UNIT, lower, plait_upper(s.x, 0), NULL), "trapezoid");

    expect_refusal(plait_trmv(PLAIT_UNIT, lower, last ? b : s.x),
                   "x is 12 x 12, but must be 12 x 1");
    expect_refusal(plait_syr(1, last ? b : s.x, lower), "x is 12 x 12, but must be 12 x 1");
    expect_refusal(plait_her2(1, s.x, s.y, narrow), "a is 12 x 5, but must be 12 x 12");
    expect_refusal(plait_scale_by_diagonal(PLAIT_RIGHT, s.x, narrow),
                   "d is 12 x 1, but must be 5 x 1");

    double norm = 0;
    expect_refusal(plait_scale(2, as_type(a, last ? PLAIT_INT64 : PLAIT_DOUBLE)), "floating-point");
    expect_refusal(plait_swap(a, narrow), "b is 12 x 5");
    expect_refusal(plait_dot(a, b, last ? NULL : &(plait_scalar){0}), "dot is NULL");
    expect_refusal(plait_trace(a, last ? NULL : &(plait_scalar){0}), "trace is NULL");
    expect_refusal(plait_norm(last ? 3 : PLAIT_NORM_ONE, a, &norm), "kind is 3");
    expect_refusal(plait_norm(PLAIT_NORM_ONE, a, last ? NULL : &norm), "norm is NULL");
    const plait_array sparse =
        plait_wrap(plait_multiscalar(s.mesh, 0, 0, 1, 2), PLAIT_DOUBLE, &norm, INT_MAX + 1LL);
    expect_refusal(plait_scale(2, sparse), "BLAS allows only 2147483647");
    expect_error(plait_scale(2, (plait_array){0}), PLAIT_ERR_ARGUMENT, "plait_scale");
    stage_close(&s);
}

static void factors_refuse_wrong_arguments(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    const plait_array a = s.a, b = s.b, narrow = plait_cols(a, 0, last ? 5 : N);
    int64_t pivots[N] = {last ? N : 0}, failed_at = 7;
    plait_scalar tau[N] = {last ? I : 0};

    expect_refusal(plait_cholesky(narrow, &failed_at), "a is 12 x 5, but must be square");
    expect_equal(failed_at, -1);
    expect_refusal(plait_cholesky_solve(a, plait_rows(b, 0, N - last), NULL), "b is 11 x 12");
    expect_refusal(plait_cholesky_invert(plait_lower(a, -last), NULL), "must be a triangle");
    expect_refusal(plait_lu(a, last ? NULL : pivots, NULL), "pivots is NULL");
    expect_refusal(plait_lu(plait_lower(a, 0), pivots, NULL), "a may not be a trapezoid");
    expect_refusal(plait_lu_solve(PLAIT_PLAIN, a, pivots, b, NULL), "pivots[0] is 12");
    expect_refusal(plait_lu_solve(0, a, pivots, b, NULL), "form is 0");
    expect_refusal(plait_lu_invert(a, NULL, NULL), "pivots is NULL");
    expect_refusal(plait_apply_pivots(PLAIT_PLAIN, N + 1, pivots, b), "count is 13");
    expect_refusal(plait_solve(a, plait_cols(a, 3, 1), NULL), "a and b overlap");
    expect_refusal(plait_qr(a, last ? NULL : tau), "tau is NULL");
    expect_refusal(plait_qr_apply(PLAIT_LEFT, PLAIT_PLAIN, a, tau, b), "tau[0] is complex");
    tau[0] = 0;
    expect_refusal(plait_qr_form(a, tau, plait_rows(b, 0, N - last)), "q is 11 x 12");
    expect_refusal(plait_least_squares(narrow, s.x, s.y, NULL), "x is 12 x 1, but must be 5 x 1");
    expect_refusal(plait_lu_condition(PLAIT_NORM_MAX, a, 1, &(double){0}), "kind is 721");
    expect_refusal(plait_cholesky_condition(a, last ? -1 : 1, &(double){0}), "norm is -1");
    expect_refusal(plait_cholesky_condition(a, 1, last ? NULL : &(double){0}),
                   "reciprocal is NULL");
    expect_refusal(plait_triangular_invert(PLAIT_UNIT, a, NULL), "t must be a triangle");
    stage_close(&s);
}

static void ranks_must_agree(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    const int64_t pivots[N] = {last};
    expect_mismatch(plait_gemm(1 + last, s.a, s.b, 0, s.c), "alpha");
    expect_mismatch(plait_cholesky(plait_view(s.a, 0, 0, N - last, N - last), NULL), "rows");
    expect_mismatch(plait_lu_solve(PLAIT_PLAIN, s.a, pivots, s.b, NULL), "pivots");
    expect_mismatch(last ? plait_set_identity(s.a) : plait_cholesky(s.a, NULL), "plait_cholesky");
    expect_ok(plait_set_tuning((plait_tuning){.width = last}));
    expect_mismatch(plait_cholesky(s.a, NULL), "width");

    expect_error(plait_set_tuning((plait_tuning){.width = 513}), PLAIT_ERR_ARGUMENT,
                 "width is 513");
    expect_error(plait_set_tuning((plait_tuning){.threads = -1}), PLAIT_ERR_ARGUMENT, "threads");
    expect_error(plait_set_tuning((plait_tuning){.rebalance = 1}), PLAIT_ERR_ARGUMENT, "rebalance");
    expect_equal(plait_get_tuning().width, last);
    expect_ok(plait_set_tuning((plait_tuning){0}));
    stage_close(&s);
}

/* Their addresses interleave, but they have no entry in common. */
static void disjoint_views_of_one_array_are_operands(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const plait_quadrants q = plait_split(s.a, N / 2, N / 2);
    plait_scalar trace = 0;
    expect_ok(plait_gemm(3, q.top_left, q.bottom_right, 0, q.bottom_left));
    expect_ok(plait_trace(q.bottom_left, &trace));
    expect(trace == 1.5 * N);
    expect_ok(plait_scale(0, q.bottom_left));
    stage_close(&s);
}

static void tiles_and_diagonals_may_not_overlap(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const int64_t cuts[] = {0, N / 2, N};
    const int last = size_of(comm) - 1, owners[] = {0, last, last, 0};
    plait_array tiled;
    expect_ok(
        plait_array_create(plait_tiled(s.mesh, 2, cuts, 2, cuts, owners), PLAIT_DOUBLE, &tiled));
    const plait_array lower = plait_lower(s.a, 0), diagonal = plait_diagonal(s.a, 0);
    expect_refusal(plait_symm(PLAIT_LEFT, 1, plait_lower(tiled, 0), s.b, 0, tiled),
                   "a and c overlap");
    expect_refusal(plait_gemv(1, tiled, s.x, 0, plait_cols(tiled, N - 1, 1)), "a and y overlap");
    expect_refusal(plait_trsv(PLAIT_NON_UNIT, lower, diagonal, NULL), "t and x overlap");
    expect_refusal(plait_scale_by_diagonal(PLAIT_LEFT, diagonal, s.a), "d and a overlap");

    /* These share storage, but no entry. */
    plait_scalar sum = 0;
    expect_ok(plait_fill(plait_upper(tiled, 1), 1));
    expect_ok(
        plait_gemm(2, plait_transposed(plait_upper(tiled, 1)), s.b, 0, plait_lower(tiled, 0)));
    expect_ok(plait_dot(tiled, tiled, &sum));
    expect(sum == 2.5 * N * (N - 1));
    plait_array_free(&tiled);
    stage_close(&s);
}

static void numeric_failures_name_the_column(MPI_Comm comm)
{
    stage s = stage_open(comm);
    int64_t pivots[N];
    expect_ok(plait_scale(0, plait_view(s.a, 7, 7, 1, 1)));
    expect_common_error(comm, plait_cholesky(s.a, NULL), PLAIT_ERR_NUMERIC,
                        "plait_cholesky: the matrix is not positive definite at column 7");
    expect_common_error(comm, plait_lu(s.a, pivots, NULL), PLAIT_ERR_NUMERIC,
                        "plait_lu: the matrix is singular: the pivot is zero or NaN at column 7");
    expect_ok(plait_set_identity(s.a));
    stage_close(&s);
}

static plait_array copy_in(plait_dist dist, plait_array values)
{
    plait_array copy;
    expect_ok(plait_array_create(dist, values.type, &copy));
    expect_ok(plait_copy(values, copy));
    return copy;
}

static void local_product(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t), k = any_length(t);
    const plait_scalar alpha = any_factor(t), beta = any_factor(t);
    const band kept = any_triangle(t);
    const matrix a = any_matrix(t, m, k), b = any_matrix(t, n, k), c = any_matrix(t, m, n);
    operand *result = target(t, c, kept);
    const plait_dist dist = result->array.dist;
    if (!plait_dist_is_grid(dist)) {
        expect_error(plait_local_gemm(1, source(t, a, WHOLE), source(t, transposed(b), WHOLE), 1,
                                      result->array),
                     PLAIT_ERR_ARGUMENT, "has no local matrix");
        return;
    }
    /* Each duplicate would be rounded in its own way. */
    const plait_position holder =
        m > 0 && n > 0 ? plait_locate(dist, 0, 0).owner : (plait_position){0};
    if (holder.row == PLAIT_ALL || holder.col == PLAIT_ALL)
        return;
    plait_array left =
        copy_in(plait_aligned_projected(dist, PLAIT_ROWS, PLAIT_ALL, k), source(t, a, WHOLE));
    plait_array right =
        copy_in(plait_aligned_projected(dist, PLAIT_COLS, PLAIT_ALL, k), source(t, b, WHOLE));
    expect_ok(plait_local_gemm(alpha, left, plait_adjoint(right), beta, result->array));
    const matrix wanted = within(sum(alpha, product(a, adjoint(b)), beta, c), kept);
    expect_small(t, sum(1, contents(t, result), -1, wanted), k, (double)m);
    plait_array_free(&left);
    plait_array_free(&right);
}

static void local_triangles(trial *t)
{
    const int64_t n = any_length(t), count = any_length(t);
    const plait_side side = any_side(t);
    const plait_unit unit = any_unit(t);
    const plait_form form = any_form(t);
    const bool lower = one_in(&t->random, 2);
    const matrix a = conditioned_matrix(&t->random, t->type, n, n, 10, true);
    const matrix tall = any_matrix(t, count, n), b = side == PLAIT_RIGHT ? tall : transposed(tall);
    operand *factor = target(t, a, lower ? LOWER : UPPER), *result = target(t, b, WHOLE);
    plait_mesh *mesh = result->array.dist.mesh;

    plait_array square =
        copy_in(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, n, n), factor->array);
    plait_array triangle = lower ? plait_lower(square, 0) : plait_upper(square, 0);
    expect_ok(plait_local_cholesky(triangle, NULL));
    expect_ok(plait_copy(triangle, factor->array));
    const matrix f = contents(t, factor), l = lower ? f : adjoint(f);
    expect_small(t, sum(1, product(l, adjoint(l)), -1, a), n, one_norm(a));

    const plait_dist rows = plait_multivector((plait_template){mesh, 3}, count, n, 0);
    plait_array x =
        copy_in(side == PLAIT_RIGHT ? rows : plait_dist_transposed(rows), result->array);
    if (form != PLAIT_PLAIN)
        triangle = form == PLAIT_ADJOINT ? plait_adjoint(triangle) : plait_transposed(triangle);
    const matrix used = in_form(unit == PLAIT_UNIT ? with_unit_diagonal(f) : f, form);
    expect_ok(plait_local_trmm(side, unit, 2, triangle, x));
    expect_ok(plait_copy(x, result->array));
    expect_small(t, sum(1, contents(t, result), -2, product_on(side, used, b)), n, one_norm(b));
    expect_ok(plait_local_trsm(side, unit, 0.5, triangle, x, NULL));
    expect_ok(plait_copy(x, result->array));
    expect_small(t, sum(1, contents(t, result), -1, b), n, one_norm(b));
    plait_array_free(&square);
    plait_array_free(&x);
}

static void local_symmetric_product(trial *t)
{
    const int64_t n = 1 + any_length(t), k = one_in(&t->random, 2) ? 1 : any_length(t);
    const bool hermitian = one_in(&t->random, 2);
    const plait_scalar alpha = any_factor(t), beta = any_factor(t);
    const matrix half = any_matrix(t, n, n), b = any_matrix(t, n, k);
    const matrix s = sum(0.5, half, 0.5, hermitian ? adjoint(half) : transposed(half));
    const plait_array stored = source(t, s, WHOLE), given = source(t, b, WHOLE);
    operand *result = target(t, zeros(n, k), WHOLE);
    plait_array a = copy_in(plait_block_cyclic(stored.dist.mesh, n, n, 3, 2, 0, 0), stored);
    plait_array *parts = allocate(4, sizeof *parts);
    for (int i = 0; i < 4; i++)
        parts[i] = copy_in(
            plait_aligned_projected(a.dist, i % 2 ? PLAIT_COLS : PLAIT_ROWS, PLAIT_ALL, k), given);

    const plait_array triangle = one_in(&t->random, 2) ? plait_lower(a, 0) : plait_upper(a, 0);
    expect_ok((k == 1      ? hermitian ? plait_local_hemv : plait_local_symv
               : hermitian ? plait_local_hemm
                           : plait_local_symm)(alpha, triangle, parts[0], parts[1], beta, parts[2],
                                               parts[3]));
    for (int i = 2; i < 4; i++)
        expect_ok(plait_reduce_add(1, parts[i], 1, result->array));
    const int duplicates = t->meshes[0].rows + t->meshes[0].cols;
    expect_small(t,
                 sum(1, contents(t, result), -1, sum(alpha, product(s, b), beta * duplicates, b)),
                 n, (one_norm(s) + duplicates) * one_norm(b));
    plait_array_free(&a);
    for (int i = 0; i < 4; i++)
        plait_array_free(&parts[i]);
    free(parts);
}

static void local_counterparts(MPI_Comm comm)
{
    run_trials(comm, 30, local_product);
    run_trials(comm, 30, local_triangles);
    run_trials(comm, 20, local_symmetric_product);
}

/* The mesh is 2 x 2, so every rank has some rows and columns of each array, and none has all. */
static void local_calls_refuse_what_is_elsewhere(MPI_Comm comm)
{
    stage s = stage_open(comm);
    plait_array whole = copy_in(plait_multiscalar(s.mesh, PLAIT_ALL, PLAIT_ALL, N, N), s.a);
    plait_array other = copy_in(whole.dist, s.a);
    const plait_array lower = plait_lower(whole, 0);
    const plait_status wrong = PLAIT_ERR_ARGUMENT;
    expect_error(plait_local_gemm(1, whole, s.b, 0, s.c), wrong, "the rows of a (12x12");
    expect_error(plait_local_gemm(1, s.a, whole, 0, s.c), wrong,
                 "copy b into plait_dist_transposed(plait_aligned_projected(c.dist, PLAIT_COLS, "
                 "PLAIT_ALL, 12))");
    expect_error(plait_local_gemm(1, plait_cols(s.a, 0, 8), plait_rows(s.b, 1, 8), 0, s.c), wrong,
                 "are not aligned with the columns of a (12x8 cyclic 2 on 2x2) on this rank");
    expect_error(plait_local_symm(1, plait_lower(s.a, 0), whole, whole, 0, s.b, s.c), wrong,
                 "copy b_by_rows into plait_aligned_projected(a.dist, PLAIT_ROWS, PLAIT_ALL, 12)");
    expect_error(plait_local_gemm(1, lower, lower, 0, other), wrong, "only one");
    expect_error(plait_local_trsm(PLAIT_RIGHT, PLAIT_UNIT, 2, lower, s.b, NULL), wrong,
                 "6 of the 12 columns of b");
    expect_error(plait_local_trmm(PLAIT_LEFT, PLAIT_UNIT, 2, plait_lower(s.a, 0), other), wrong,
                 "6 of the 12 rows of t");
    expect_error(plait_local_cholesky(s.a, NULL), wrong, "6 of the 12 rows of a");

    plait_scalar trace = 0;
    plait_array product = copy_in(whole.dist, s.a);
    expect_ok(plait_local_symm(2, lower, other, other, 3, product, product));
    expect_ok(plait_trace(product, &trace));
    expect(trace == 5 * N);
    plait_array_free(&product);

    int64_t failed_at = 0;
    expect_ok(plait_fill(plait_view(whole, 4, 4, 1, 1), 0));
    expect_error(plait_local_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 2, lower, other, &failed_at),
                 PLAIT_ERR_NUMERIC, "at column 4");
    expect_error(plait_local_cholesky(whole, &failed_at), PLAIT_ERR_NUMERIC, "at column 4");
    expect_equal(failed_at, 4);
    plait_array_free(&whole);
    plait_array_free(&other);
    stage_close(&s);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(products_refuse_wrong_arguments, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
        TEST(factors_refuse_wrong_arguments, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
        TEST(ranks_must_agree, RANKS(2) | RANKS(4), default_settings),
        TEST(disjoint_views_of_one_array_are_operands, RANKS(1) | RANKS(4), default_settings),
        TEST(tiles_and_diagonals_may_not_overlap, RANKS(1) | RANKS(4), default_settings),
        TEST(numeric_failures_name_the_column, RANKS(4), default_settings),
        TEST(local_counterparts, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
        TEST(local_calls_refuse_what_is_elsewhere, RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
