/* The routines that compute, on plait and on the original, which must leave the same behind. */
#include "calls.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double tolerance(const test_call *c)
{
    return 100 * (c->m + c->n + c->k) * (strchr("sc", c->letter) ? FLT_EPSILON : DBL_EPSILON);
}

static char draw_type(const routine_entry *r, uint64_t *seed)
{
    return "czsd"[random_between(seed, 0, r->real_name ? 3 : 1)];
}

static void describe(const test_call *c, const char *what)
{
    describe_case("%s: p%c%s %c%c%c%c%c %c%c%c %d, %d x %d x %d", what, c->letter,
                  c->routine->complex_name, c->side, c->uplo, c->trans, c->transb, c->diag, c->jobz,
                  c->jobvt, c->range, c->ibtype, c->m, c->n, c->k);
}

/* ---- Results ---- */

/* A vector's phase is free. */
static void align_phase(double complex *x, const double complex *to, int length, size_t step)
{
    double complex product = 0;
    for (size_t i = 0; i < (size_t)length; i++)
        product += conj(x[i * step]) * to[i * step];
    for (size_t i = 0; i < (size_t)length; i++)
        x[i * step] *= product / cabs(product);
}

static void expect_close(MPI_Comm comm, const test_call *got, const test_call *want, int operand)
{
    const routine_entry *r = got->routine;
    const bool spectral = takes(r, "w");
    const bool is_vt = takes(r, "jobvt") && operand == 2;
    const bool is_b = takes(r, "ibtype") && operand == 1;
    const bool has_vectors = spectral && !is_b && (is_vt ? got->jobvt : got->jobz) == 'V';
    if (spectral && operand == 0) /* the contract lets it be destroyed */
        return;
    const int m = rows_of(got, operand);
    const int n = has_vectors && !is_vt ? got->nz : cols_of(got, operand);
    double complex *x = gather_operand(comm, got, operand);
    double complex *y = gather_operand(comm, want, operand);
    for (size_t i = 0; has_vectors && i < (size_t)(is_vt ? m : n); i++)
        if (is_vt)
            align_phase(x + i, y + i, n, (size_t)m);
        else
            align_phase(x + i * (size_t)m, y + i * (size_t)m, m, 1);
    for (int i = 0; i < m * n; i++)
        if (!expect_that(cabs(x[i] - y[i]) <= tolerance(got) * (1 + cabs(y[i])),
                         "entry (%d, %d) of operand %d is %g%+gi, not %g%+gi", i % m, i / m,
                         operand, creal(x[i]), cimag(x[i]), creal(y[i]), cimag(y[i])))
            break;
    free(x), free(y);
}

static void expect_same_values(const test_call *got, const test_call *want)
{
    expect_equal(got->found, want->found);
    for (int i = 0; i < got->found; i++)
        expect_that(fabs(got->values[i] - want->values[i]) <= tolerance(got),
                    "value %d is %g, not %g", i, got->values[i], want->values[i]);
    if (got->jobz != 'V')
        return;
    expect_equal(got->nz, want->nz);
    expect(memcmp(got->ifail, want->ifail, (size_t)got->found * sizeof(int)) == 0);
    expect_equal(got->iclustr[0], want->iclustr[0]);
}

/* The first entries of the workspaces hold what a query gives. */
static void expect_sizes_of_query(const test_call *got)
{
    test_call query = *got;
    query.lwork = query.lrwork = query.liwork = -1;
    make_call(ORIGINAL, &query);
    test_call own_query = query;
    make_call(STAND_IN, &own_query);
    expect(query.first_work > 0 || got->routine == routine_named("getri"));
    const test_call *const both[] = {got, &own_query};
    for (int i = 0; i < COUNT(both); i++) {
        expect_equal(both[i]->first_work, query.first_work);
        expect_equal(both[i]->first_rwork, query.first_rwork);
        expect_equal(both[i]->first_iwork, query.first_iwork);
    }
}

static void compare_one_call(MPI_Comm comm, int context, test_call got, uint64_t seed)
{
    /* Several of the original eigensolvers go wrong anywhere but at the corner. */
    test_call want = got;
    const bool spectral = takes(got.routine, "w") || takes(got.routine, "ibtype");
    draw_operands(&want, context, spectral ? AT_THE_CORNER : ANYWHERE, seed);
    draw_operands(&got, context, ANYWHERE, seed);
    test_matrix before[MOST_OPERANDS] = {0};
    for (int i = 0; i < got.operand_count; i++)
        before[i] = clone_matrix(&got.operands[i]);

    describe(&got, "results");
    make_call(ORIGINAL, &want);
    make_call(STAND_IN, &got);
    expect(!got.ran_on_original);
    expect_equal(take_complaint().info, 0);
    expect_equal(got.info, 0);
    expect(got.scale == want.scale);
    /* The original solvers use the entries past the rank's rows as workspace. */
    const size_t pivots = got.routine == routine_named("getrf")
                              ? (size_t)COUNT(got.ipiv)
                              : (size_t)got.operands[0].local_rows;
    if (takes(got.routine, "ipiv"))
        expect(memcmp(got.ipiv, want.ipiv, pivots * sizeof *got.ipiv) == 0);
    if (takes(got.routine, "w"))
        expect_same_values(&got, &want);
    for (int i = 0; i < got.operand_count; i++) {
        expect_close(comm, &got, &want, i);
        expect(has_same_surroundings(&got, i, &before[i]));
        free(before[i].data);
    }
    if (takes(got.routine, "work"))
        expect_sizes_of_query(&got);
    free_operands(&got), free_operands(&want);
}

static void results_match(MPI_Comm comm)
{
    const char *soak = getenv("SOAK");
    const double rounds = (size_of(comm) <= 2 ? 8 : 1) * (soak ? strtod(soak, NULL) : 1);
    uint64_t seed = (uint64_t)size_of(comm);
    for (int round = 0; round < rounds; round++)
        for (const routine_entry *r = routines; r < routines + routine_count; r++) {
            const int context = draw_grid(comm, ALL_RANKS, &seed);
            const test_call c = draw_call(r, draw_type(r, &seed), 2, 19, &seed);
            compare_one_call(comm, context, c, random_bits(&seed));
            free_grid(context);
        }
}

/* ---- Failures ---- */

typedef void spoiler(test_call *c, MPI_Comm comm);

/* Returns the stand-in's call, without its operands. */
static test_call expect_same_info(MPI_Comm comm, int context, test_call got, spoiler *spoil)
{
    test_call want = got;
    draw_operands(&want, context, AT_THE_CORNER, 1);
    draw_operands(&got, context, AT_THE_CORNER, 1);
    spoil(&want, comm);
    spoil(&got, comm);
    make_call(ORIGINAL, &want);
    const complaint wanted = take_complaint();
    make_call(STAND_IN, &got);
    const complaint heard = take_complaint();
    expect_equal(got.info, want.info);
    expect_equal(heard.info, wanted.info);
    expect_text(heard.routine, wanted.routine);
    if (got.info > 0)
        expect_equal(got.ifail[0], want.ifail[0]);
    got.info = got.info ? got.info : heard.info;
    free_operands(&got), free_operands(&want);
    return got;
}

static void spoil_letters(test_call *c, MPI_Comm comm)
{
    (void)comm;
    c->uplo = c->trans = c->jobz = '?';
    c->n = takes(c->routine, "ipiv") ? -1 : c->n;
}

static void spoil_last_operand(test_call *c, MPI_Comm comm)
{
    (void)comm;
    c->jobz = c->jobvt = 'V';
    c->operands[c->operand_count - 1].cols.start = 1000;
}

static void spoil_leading_dimension_on_one_rank(test_call *c, MPI_Comm comm)
{
    c->operands[0].descriptor[8] = rank_in(comm) == 0 ? 0 : c->operands[0].ld;
}

static void spoil_size_on_one_rank(test_call *c, MPI_Comm comm)
{
    c->n -= rank_in(comm);
    c->il = c->iu = 1;
}

static void spoil_alignment(test_call *c, MPI_Comm comm)
{
    (void)comm;
    c->m--, c->n--;
    c->il = c->iu = 1;
    c->operands[0].rows.start++;
}

static void bad_arguments_get_the_original_info(MPI_Comm comm)
{
    uint64_t seed = 3;
    const int context = make_grid(comm, 2, 1, NULL);
    for (const routine_entry *r = routines; r < routines + routine_count; r++) {
        test_call c = draw_call(r, draw_type(r, &seed), 12, 12, &seed);
        describe(&c, "bad arguments");
        expect(expect_same_info(comm, context, c, spoil_letters).info < 0);
        if (r != routine_named("syev")) /* which then frees a grid that it has not made */
            expect(expect_same_info(comm, context, c, spoil_last_operand).info < 0);
        if (!takes(r, "info")) /* the PBLAS check alone, and take any alignment */
            continue;
        expect(expect_same_info(comm, context, c, spoil_size_on_one_rank).info < 0);
        if (!takes(r, "jobvt")) /* p?gesvd leaves that to a routine whose INFO it ignores */
            expect(expect_same_info(comm, context, c, spoil_alignment).info < 0);
        if (!takes(r, "work")) /* those originals then hang, or read what they have not set */
            expect(expect_same_info(comm, context, c, spoil_leading_dimension_on_one_rank).info <
                   0);
    }
    free_grid(context);
}

static void spoil_nothing(test_call *c, MPI_Comm comm)
{
    (void)c, (void)comm;
}

/* Halves the interval between a length that is refused and one that is taken. */
static void expect_same_least(MPI_Comm comm, int context, test_call *c, int *length)
{
    const int ample = *length;
    int refused = 0;
    int taken = 1 << 13;
    while (taken - refused > 1) {
        *length = (refused + taken) / 2;
        const test_call done = expect_same_info(comm, context, *c, spoil_nothing);
        *(done.info < 0 ? &refused : &taken) = *length;
        expect_that(done.info < 0 || !done.ran_on_original, "%d is enough", *length);
    }
    expect(refused > 0);
    *length = ample;
}

static void the_least_workspace_is_the_originals(MPI_Comm comm)
{
    uint64_t seed = 4;
    const int context = make_grid(comm, 1, 2, NULL);
    for (const routine_entry *r = routines; r < routines + routine_count; r++)
        for (int i = 0; takes(r, "work") && i < (takes(r, "range") ? 4 : 2); i++) {
            test_call c = draw_call(r, "dz"[i % 2], 8, 11, &seed);
            c.range = "AI"[random_between(&seed, 0, 1)];
            c.jobz = i < 2 ? 'V' : 'N';
            describe(&c, "workspace");
            expect_same_least(comm, context, &c, &c.lwork);
            if (i == 1 && takes(r, "lrwork"))
                expect_same_least(comm, context, &c, &c.lrwork);
            if (i == 0 && takes(r, "liwork"))
                expect_same_least(comm, context, &c, &c.liwork);
        }
    free_grid(context);
}

enum { BAD_COLUMN = 8 };

static void clear_a_column(test_call *c, MPI_Comm comm)
{
    (void)comm;
    const int operand = takes(c->routine, "ibtype");
    for (int i = 0; i < c->m; i++) {
        set_entry(c, operand, i, BAD_COLUMN, 0);
        if (takes(c->routine, "uplo"))
            set_entry(c, operand, BAD_COLUMN, i, 0);
    }
}

static void singular_matrices_get_the_original_info(MPI_Comm comm)
{
    static const struct {
        const char *name;
        int info;
    } cases[] = {{"potrf", BAD_COLUMN + 1},
                 {"posv", BAD_COLUMN + 1},
                 {"potri", BAD_COLUMN + 1},
                 {"trtri", BAD_COLUMN + 1},
                 {"getrf", BAD_COLUMN + 1},
                 {"gesv", BAD_COLUMN + 1},
                 {"getri", BAD_COLUMN + 1},
                 {"trsm", 0},
                 {"potrs", 0},
                 {"getrs", 0},
                 {"gels", 0},
                 {"sygvx", 16}};
    uint64_t seed = 5;
    const int context = draw_grid(comm, ALL_RANKS, &seed);
    for (int i = 0; i < COUNT(cases); i++) {
        test_call c = draw_call(routine_named(cases[i].name), "sdcz"[i % 4], 13, 13, &seed);
        c.diag = 'N';
        describe(&c, "singular");
        expect_equal(expect_same_info(comm, context, c, clear_a_column).info, cases[i].info);
    }
    free_grid(context);
}

static void put_a_nan(test_call *c, MPI_Comm comm)
{
    (void)comm;
    set_entry(c, 0, c->n - 1, c->n - 1, NAN);
}

static void a_nan_is_not_a_zero_pivot(MPI_Comm comm)
{
    uint64_t seed = 6;
    const int context = make_grid(comm, 1, 2, NULL);
    for (int i = 0; i < 2; i++) {
        const test_call c = draw_call(routine_named(i ? "gesv" : "getrf"), 'd', 9, 9, &seed);
        expect_equal(expect_same_info(comm, context, c, put_a_nan).info, 0);
    }
    free_grid(context);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(results_match, RANKS(1) | RANKS(2) | RANKS(4) | RANKS(6), default_settings),
        TEST(bad_arguments_get_the_original_info, RANKS(2), default_settings),
        TEST(the_least_workspace_is_the_originals, RANKS(2), default_settings),
        TEST(singular_matrices_get_the_original_info, RANKS(2) | RANKS(4), default_settings),
        TEST(a_nan_is_not_a_zero_pivot, RANKS(2), default_settings),
    };
    forbid_handing_back();
    return test_main(argc, argv, tests, COUNT(tests));
}
