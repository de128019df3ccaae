/* A wrong move fails alike on every rank, leaves its target alone, and does no harm to the next. */
#include "oracle/numbered.h"

enum { N = 64, ODD_ONE = 2 };

typedef struct fixture {
    MPI_Comm comm;
    bool odd; /* the rank that is wrong when only one is */
    plait_mesh *mesh;
    plait_array a, b;
} fixture;

static fixture set_up(MPI_Comm comm)
{
    fixture f = {.comm = comm, .odd = rank_in(comm) == ODD_ONE, .mesh = new_mesh(comm, 2, 2)};
    f.a = numbered(in_blocks(f.mesh, N, N, 8));
    f.b = blank(in_blocks(f.mesh, N, N, 16));
    /* With this plan in the cache, most ranks will see nothing new in a wrong call. */
    expect_ok(plait_copy(f.a, f.b));
    expect_ok(plait_fill(f.b, SENTINEL));
    return f;
}

static void tear_down(fixture *f)
{
    FREE_ARRAYS(&f->a, &f->b);
    plait_mesh_free(f->mesh);
}

static void expect_unharmed(const fixture *f)
{
    expect_equal(count_of(f->b, SENTINEL), N * N / 4);
    expect_ok(plait_copy(f->a, f->b));
    expect_equal(misnumbered(f->b), 0);
    expect_ok(plait_fill(f->b, SENTINEL));
}

static void expect_refused(const fixture *f, plait_status got, plait_status want, const char *words)
{
    describe_case("the refusal that should say \"%s\"", words);
    expect_common_error(f->comm, got, want, words);
    expect_unharmed(f);
}

/* The same memory, taken for another type. */
static plait_array as(plait_type type, plait_array a)
{
    return plait_cols(plait_wrap(a.dist, type, a.data, a.col_stride), 0, 8);
}

static void one_rank_is_wrong(MPI_Comm comm)
{
    fixture f = set_up(comm);
    plait_array a = f.a;
    plait_array b = f.b;
    const struct {
        plait_array src, dst;
        const char *words;
    } cases[] = {
        {plait_wrap(a.dist, a.type, a.data, 31), b, "ld is 31"},
        {a, plait_wrap(b.dist, b.type, NULL, 32), "data is NULL"},
        {a, plait_wrap_const(b.dist, b.type, b.data, 32), "const"},
        {plait_rows(a, 1, N), b, "64 rows"},
        {plait_rows(a, 1, N - 1), b, "63"},
        {plait_wrap(in_blocks(f.mesh, N, N, 0), a.type, a.data, 32), b, "block is 0"},
        {a, plait_wrap(b.dist, (plait_type)0, b.data, 32), "rank 2"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        plait_array src = f.odd ? cases[i].src : a;
        plait_array dst = f.odd ? cases[i].dst : b;
        const char *words = cases[i].words;
        plait_plan *plan = (plait_plan *)&f;
        expect_refused(&f, plait_copy(src, dst), PLAIT_ERR_ARGUMENT, words);
        expect_refused(&f, plait_reduce_add(2, src, 1, dst), PLAIT_ERR_ARGUMENT, words);
        expect_refused(&f, plait_plan_copy(src, dst, &plan), PLAIT_ERR_ARGUMENT, words);
        expect(plan == NULL);
        const plait_move moves[] = {plait_move_copy(plait_rows(a, 0, 0), plait_rows(b, 0, 0)),
                                    plait_move_copy(src, dst)};
        expect_refused(&f, plait_batch(2, moves), PLAIT_ERR_ARGUMENT, words);
    }
    plait_plan *plan = NULL;
    expect_refused(&f, plait_plan_copy(a, b, f.odd ? NULL : &plan), PLAIT_ERR_ARGUMENT, "NULL");
    tear_down(&f);
}

static void ranks_disagree(MPI_Comm comm)
{
    fixture f = set_up(comm);
    plait_array a = f.a;
    plait_array b = f.b;
    plait_mesh *twin = NULL;
    expect_ok(plait_mesh_create(comm, 2, 2, PLAIT_COL_MAJOR, &twin));
    const struct {
        plait_array src;
        const char *words;
    } cases[] = {
        {plait_wrap(in_blocks(f.mesh, N, N, 4), a.type, a.data, 32), "block"},
        {plait_wrap(plait_block_cyclic(f.mesh, N, N, 8, 8, 1, 0), a.type, a.data, 32), "alignment"},
        {plait_wrap(a.dist, PLAIT_INT64, a.data, 32), "type"},
        {plait_wrap(in_blocks(twin, N, N, 8), a.type, a.data, 32), "mesh"},
        {plait_transposed(a), "dealt"},
        {plait_upper(a, 0), "offset"},
    };
    const plait_status mismatch = PLAIT_ERR_MISMATCH;
    for (int i = 0; i < COUNT(cases); i++)
        expect_refused(&f, plait_copy(f.odd ? cases[i].src : a, b), mismatch, cases[i].words);
    expect_refused(&f, plait_add(f.odd ? 2 : 3, a, 0, b), mismatch, "alpha");
    expect_refused(&f, plait_add(1, a, f.odd ? 0 : 1, b), mismatch, "beta");
    expect_refused(&f, plait_reduce(a, f.odd ? PLAIT_MIN : PLAIT_MAX, b), mismatch, "op");
    plait_plan *plan = NULL;
    expect_refused(&f, f.odd ? plait_plan_copy(a, b, &plan) : plait_copy(a, b), mismatch,
                   "plait_plan_copy");
    plait_entry largest;
    expect_refused(&f, f.odd ? plait_find_largest(a, &largest) : plait_copy(a, b), mismatch,
                   "plait_find_largest");
    plait_axis cut =
        plait_cut(f.mesh, PLAIT_OVER_COLS, 4,
                  (int64_t[]){0, f.odd ? 8 : 16, 32, f.odd ? 56 : 48, N}, (int[]){0, 1, 0, 1});
    plait_dist irregular =
        plait_layout(f.mesh, plait_dist_axis(a.dist, PLAIT_ROWS), cut, PLAIT_ALL, PLAIT_ALL);
    expect_refused(&f, plait_copy(plait_wrap(irregular, a.type, a.data, 32), b), mismatch, "cuts");
    plait_mesh_free(twin);
    tear_down(&f);
}

static void meaningless_moves(MPI_Comm comm)
{
    fixture f = set_up(comm);
    plait_array a = f.a;
    plait_array b = f.b;
    const plait_status wrong = PLAIT_ERR_ARGUMENT;
    const plait_type complex_type = PLAIT_COMPLEX_FLOAT;
    expect_refused(&f, plait_copy(as(complex_type, a), as(PLAIT_DOUBLE, b)), wrong, "complex");
    expect_refused(&f, plait_copy(as(PLAIT_DOUBLE, a), as(PLAIT_INT64, b)), wrong, "int64");
    expect_refused(&f, plait_copy(as(PLAIT_BYTE, a), as(PLAIT_INT32, b)), wrong, "byte");
    expect_refused(&f, plait_copy(as(PLAIT_INT32, a), as(PLAIT_BYTE, b)), wrong, "byte");
    expect_refused(&f, plait_add(2, as(PLAIT_BYTE, a), 1, as(PLAIT_BYTE, b)), wrong, "byte");
    expect_refused(&f, plait_reduce(as(PLAIT_BYTE, a), PLAIT_SUM, as(PLAIT_BYTE, b)), wrong,
                   "byte");
    expect_refused(&f, plait_add(plait_complex(1, 1), a, 0, b), wrong, "alpha");
    expect_refused(&f, plait_add(1, as(PLAIT_INT64, a), 0.5, as(PLAIT_INT64, b)), wrong, "beta");
    expect_refused(&f, plait_reduce(as(complex_type, a), PLAIT_MIN, as(complex_type, b)), wrong,
                   "complex");
    expect_refused(&f, plait_reduce(a, (plait_op)PLAIT_DOUBLE, b), wrong, "op");
    expect_refused(&f, plait_copy(as(complex_type, a), plait_conjugated(as(complex_type, b))),
                   wrong, "conjugated");
    expect_refused(&f, plait_copy(a, plait_cols(b, 0, N - 1)), wrong, "63");
    const plait_move clashing[] = {plait_move_copy(plait_rows(a, 0, 9), plait_rows(b, 0, 9)),
                                   plait_move_copy(plait_rows(a, 0, 9), plait_rows(b, 8, 9))};
    expect_refused(&f, plait_batch(2, clashing), wrong, "overlap");
    expect_error(plait_batch(0, clashing), wrong, "not 0");
    tear_down(&f);
}

static void meshes_of_two_communicators(MPI_Comm comm)
{
    fixture f = set_up(comm);
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &other);
    fixture g = set_up(other);
    expect_refused(&f, plait_copy(g.a, f.b), PLAIT_ERR_ARGUMENT, "different communicators");
    tear_down(&g);
    tear_down(&f);
    MPI_Comm_free(&other);
}

static void a_failed_bind_keeps_the_old_arrays(MPI_Comm comm)
{
    fixture f = set_up(comm);
    plait_array other = blank(f.b.dist);
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(f.a, f.b, &plan));
    plait_array too_narrow = plait_wrap(other.dist, other.type, other.data, 3);
    expect_refused(&f, plait_plan_bind(plan, f.a, f.odd ? too_narrow : other), PLAIT_ERR_ARGUMENT,
                   "ld is 3");
    expect_refused(&f, plait_plan_bind(plan, f.a, plait_transposed(other)), PLAIT_ERR_ARGUMENT, "");
    expect_ok(plait_run(plan));
    expect_equal(misnumbered(f.b), 0);
    expect_equal(count_of(other, SENTINEL), N * N / 4);
    plait_plan_free(plan);
    plait_array_free(&other);
    tear_down(&f);
}

static void a_routine_of_ones_own_agrees(MPI_Comm comm)
{
    fixture f = set_up(comm);
    const plait_operand operands[] = {{"x", f.a, false}, {"y", f.b, true}};
    const plait_value same = {"tolerance", 0.5};
    const plait_value differing = {"tolerance", f.odd ? 0.25 : 0.5};
    bool taking_part = false;
    expect_ok(plait_agree("solve", 2, operands, 1, &same, PLAIT_OK, &taking_part));
    expect(taking_part);
    expect_refused(&f, plait_agree("solve", 2, operands, 1, &differing, PLAIT_OK, NULL),
                   PLAIT_ERR_MISMATCH, "tolerance");
    plait_status verdict = f.odd ? plait_fail(PLAIT_ERR_NUMERIC, "pivot %d is 0", 5) : PLAIT_OK;
    expect_refused(&f, plait_agree("solve", 2, operands, 1, &same, verdict, NULL),
                   PLAIT_ERR_NUMERIC, "solve: pivot 5 is 0");
    tear_down(&f);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(one_rank_is_wrong, RANKS(4), every_transport),
        TEST(ranks_disagree, RANKS(4), every_transport),
        TEST(meaningless_moves, RANKS(4), default_settings),
        TEST(meshes_of_two_communicators, RANKS(4), default_settings),
        TEST(a_failed_bind_keeps_the_old_arrays, RANKS(4), every_transport),
        TEST(a_routine_of_ones_own_agrees, RANKS(4), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
