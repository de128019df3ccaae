/* Bad input gives one error on all ranks, which names the cause, and changes nothing. */
#include "oracle/seeds.h"
#include "spectral/classes.h"

#include <float.h>
#include <math.h>

enum { N = 12, MOST_VALUES = 160 };

/* Ranks outside the operands' meshes hear of no failure. */
static bool takes_part(const trial *t)
{
    bool inside = false;
    for (int i = 0; i < t->count; i++)
        inside |= plait_mesh_rank(t->operands[i].array.dist.mesh) != PLAIT_NONE;
    return inside;
}

static void expect_numeric_failure(const trial *t, plait_status status, const char *words,
                                   const double *values)
{
    if (takes_part(t))
        expect_error(status, PLAIT_ERR_NUMERIC, words);
    else
        expect_ok(status);
    for (int i = 0; i < MOST_VALUES; i++)
        expect(values[i] == 0);
}

/* With a NaN or an infinity in a part of the lower triangle that counts. */
static matrix spoilt(trial *t, matrix a)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};
    const int64_t j = pick(&t->random, (int)smaller(a.rows, a.cols));
    const int64_t i = random_between(&t->random, j, a.rows - 1);
    const double part = bad[pick(&t->random, COUNT(bad))];
    const bool imaginary = is_complex(t->type) && i != j && one_in(&t->random, 2);
    a = within(a, WHOLE);
    *at(a, i, j) = imaginary ? plait_complex(0, part) : part;
    return a;
}

static void eigenproblem_not_finite(trial *t)
{
    const int64_t n = 1 + any_length(t);
    const int where = pick(&t->random, 3);
    const matrix good = conditioned_matrix(&t->random, t->type, n, n, 10, true);
    const plait_array a = source(t, where < 2 ? spoilt(t, good) : good, LOWER);
    const operand *z = target(t, filled(n, n, 1), WHOLE);
    double values[MOST_VALUES] = {0};
    int64_t found = -1, failed_at = -1;
    const plait_status status =
        where == 0
            ? plait_eigenvectors(a, plait_spectrum_all(), values, z->array, &found)
            : plait_generalised_eigenvectors(
                  PLAIT_AZ_BZ, a, target(t, where == 2 ? spoilt(t, good) : good, LOWER)->array,
                  plait_spectrum_all(), values, z->array, &found, &failed_at);
    expect_numeric_failure(t, status,
                           where < 2 ? "a has an entry that is NaN or infinite"
                                     : "b has an entry that is NaN or infinite",
                           values);
    expect_equal(found, 0);
    expect_equal(failed_at, -1);
}

static void svd_not_finite(trial *t)
{
    const int64_t m = 1 + any_length(t), n = 1 + any_length(t), k = smaller(m, n);
    const plait_array a = source(t, spoilt(t, any_matrix(t, m, n)), WHOLE);
    const operand *u = target(t, filled(m, k, 1), WHOLE), *vh = target(t, filled(k, n, 1), WHOLE);
    double values[MOST_VALUES] = {0};
    expect_numeric_failure(t, plait_svd(a, values, u->array, vh->array),
                           "a has an entry that is NaN or infinite", values);
}

static void b_indefinite(trial *t)
{
    const int64_t n = 1 + any_length(t), column = pick(&t->random, (int)n);
    const matrix b = conditioned_matrix(&t->random, t->type, n, n, 10, true);
    const plait_array a = source(t, b, LOWER);
    *at(b, column, column) = -1;
    operand *factor = target(t, b, any_triangle(t));
    const operand *z = target(t, filled(n, n, 1), WHOLE);
    double values[MOST_VALUES] = {0};
    int64_t failed_at = 0;
    expect_numeric_failure(t,
                           plait_generalised_eigenvectors(PLAIT_ABZ_Z, a, factor->array,
                                                          plait_spectrum_all(), values, z->array,
                                                          NULL, &failed_at),
                           "b is not positive definite", values);
    expect_equal(failed_at, takes_part(t) ? column : -1);
    contents(t, factor); /* it may have changed */
}

static void pencil_out_of_range(trial *t)
{
    const int64_t n = 1 + any_length(t);
    const int exponent = t->epsilon > DBL_EPSILON ? 100 : 800;
    const plait_array a = source(t, shifted(identity(n, n), exponent), LOWER);
    operand *b = target(t, shifted(identity(n, n), -exponent), LOWER);
    double values[MOST_VALUES] = {0};
    expect_numeric_failure(t,
                           plait_generalised_eigenvalues(PLAIT_AZ_BZ, a, b->array,
                                                         plait_spectrum_all(), values, NULL, NULL),
                           "the pencil is out of range", values);
    contents(t, b);
}

static void numeric_failures(MPI_Comm comm)
{
    run_trials(comm, 12, eigenproblem_not_finite);
    run_trials(comm, 6, svd_not_finite);
    run_trials(comm, 6, b_indefinite);
    run_trials(comm, 2, pencil_out_of_range);
}

static void row_number(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = row == col ? (double)row : 0;
}

static void wrong_arguments(MPI_Comm comm)
{
    plait_mesh *mesh;
    plait_array a, z;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    expect_ok(plait_array_create(plait_block_cyclic(mesh, N, N, 2, 2, 0, 0), PLAIT_DOUBLE, &a));
    expect_ok(plait_array_create(a.dist, PLAIT_DOUBLE, &z));
    expect_ok(plait_fill_with(a, row_number, NULL));
    const plait_spectrum all = plait_spectrum_all();
    const bool last = rank_in(comm) == size_of(comm) - 1;
    double values[N];
    int64_t found = 0, failed_at = 0;
#define expect_refusal(call, words) expect_common_error(comm, call, PLAIT_ERR_ARGUMENT, words)

    expect_refusal(plait_eigenvalues(plait_cols(a, 0, 5), all, values, NULL), "must be square");
    expect_refusal(plait_eigenvalues(plait_lower(a, -1), all, values, NULL), "must be a triangle");
    expect_refusal(plait_eigenvalues(a, all, last ? NULL : values, NULL), "values is NULL");
    expect_refusal(plait_eigenvalues(a, (plait_spectrum){0}, values, NULL),
                   "not a plait_selection");
    expect_refusal(plait_eigenvalues(a, plait_spectrum_by_index(8, 5), values, NULL),
                   "there are 12");
    expect_refusal(plait_eigenvalues(a, plait_spectrum_by_index(-1, 2), values, NULL), "number -1");
    expect_refusal(plait_eigenvalues(a, plait_spectrum_by_value(2, 1), values, NULL),
                   "from 2 to 1");
    expect_refusal(plait_eigenvalues(a, plait_spectrum_by_value(0, NAN), values, NULL),
                   "lower <= upper");
    expect_common_error(comm, plait_eigenvalues(a, plait_spectrum_by_index(last, 2), values, NULL),
                        PLAIT_ERR_MISMATCH, "the range's first");
    expect_refusal(plait_eigenvectors(a, all, values, a, NULL), "a and z overlap");
    expect_refusal(plait_eigenvectors(a, all, values, plait_rows(z, 0, 5), NULL), "z is 5 x 12");
    expect_refusal(plait_eigenvectors(a, all, values, plait_cols(z, 0, 5), NULL),
                   "z has 5 columns");
    expect_refusal(plait_generalised_eigenvalues(0, a, z, all, values, NULL, NULL), "plait_pencil");
    expect_refusal(plait_svd(a, values, plait_cols(z, 0, 5), plait_cols(z, 0, 0)), "u is 12 x 5");
    expect_refusal(plait_singular_values(a, last ? NULL : values), "values is NULL");
    expect_common_error(comm, plait_to_standard_form(PLAIT_AZ_BZ, z, a, &failed_at),
                        PLAIT_ERR_NUMERIC, "singular");
    expect_equal(failed_at, 0);

    /* The lower bound is left out, and the upper one is in. */
    const plait_spectrum six = plait_spectrum_by_value(2, 8);
    expect_refusal(plait_eigenvectors(a, six, values, plait_cols(z, 0, 5), &found),
                   "has 6 eigenvalues");
    expect_equal(found, 6);
    expect_ok(plait_eigenvectors(a, six, values, plait_cols(z, 0, found), NULL));
    expect(values[0] == 3 && values[5] == 8);

    plait_array_free(&a);
    plait_array_free(&z);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(numeric_failures, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
        TEST(wrong_arguments, RANKS(2) | RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
