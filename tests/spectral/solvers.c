/* Eigenproblems and the SVD on every class of matrix, on random layouts, by LAPACK's residuals. */
#include "oracle/seeds.h"
#include "spectral/classes.h"

#include <fenv.h>
#include <float.h>
#include <malloc.h>
#include <math.h>

enum { MOST_VALUES = 400, UNWANTED_EXCEPTIONS = FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO };

/* The call succeeds, and raises no exception that a program might trap. */
#define expect_quiet(call)                                                                         \
    (feclearexcept(FE_ALL_EXCEPT), expect_ok(call),                                                \
     expect_equal(fetestexcept(UNWANTED_EXCEPTIONS), 0))

typedef struct outcome {
    int64_t found;
    double values[MOST_VALUES];
} outcome;

/* The values as a diagonal matrix, on all ranks. They must be in order. */
static matrix values_of(trial *t, outcome *o, int exponent, bool descending)
{
    spread(t, o, sizeof *o);
    for (int64_t i = 1; i < o->found; i++)
        expect(descending ? o->values[i - 1] >= o->values[i] : o->values[i - 1] <= o->values[i]);
    return shifted(diagonal_matrix(o->values, o->found), -exponent);
}

static void expect_orthonormal(trial *t, matrix z)
{
    expect_small(t, sum(1, product(adjoint(z), z), -1, identity(z.cols, z.cols)), z.rows, 1);
}

/* Orders 0 to 3 are frequent. */
static int64_t any_order(trial *t)
{
    return one_in(&t->random, 8) ? pick(&t->random, 4) : random_between(&t->random, 4, t->largest);
}

static matrix_class any_class(trial *t)
{
    return (matrix_class)pick(&t->random, CLASSES);
}

/* One triangle of a, with rubbish in the imaginary parts of the diagonal. */
static plait_array hermitian_source(trial *t, matrix a)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < a.rows && is_complex(t->type); i++)
        *at(a, i, i) = plait_complex(creal(*at(a, i, i)), 7);
    return source(t, a, any_triangle(t));
}

/* A bound with i of the values below it, or with fewer where they are too close to part. */
static double bound_below(trial *t, matrix values, int64_t *i)
{
    const double clear = 1000 * (double)values.rows * t->epsilon * one_norm(values);
    for (; *i > 0 && *i < values.rows; --*i) {
        const double below = creal(*at(values, *i - 1, *i - 1)), above = creal(*at(values, *i, *i));
        if (above - below > clear)
            return (below + above) / 2;
    }
    return *i == 0 ? -INFINITY : INFINITY;
}

/* Narrows *values to those in the range. */
static plait_spectrum any_range(trial *t, matrix *values, int exponent)
{
    int64_t first = random_between(&t->random, 0, values->rows);
    int64_t end = random_between(&t->random, first, values->rows);
    plait_spectrum range = plait_spectrum_by_index(first, end - first);
    if (one_in(&t->random, 2))
        return plait_spectrum_all();
    if (one_in(&t->random, 2)) {
        const double lower = bound_below(t, *values, &first), upper = bound_below(t, *values, &end);
        range = plait_spectrum_by_value(ldexp(lower, exponent), ldexp(upper, exponent));
    }
    *values = window(*values, first, first, end - first, end - first);
    return range;
}

/* The first `count` columns of z. The others must still be ones. */
static matrix vectors_in(trial *t, operand *z, int64_t count)
{
    const matrix all = contents(t, z);
    const matrix spare = window(all, 0, count, all.rows, all.cols - count);
    expect(one_norm(sum(1, spare, -1, filled(spare.rows, spare.cols, 1))) == 0);
    return window(all, 0, 0, all.rows, count);
}

static void eigenproblem_of(trial *t, matrix_class which, int64_t n)
{
    const matrix unscaled = of_class(t, which, n, n, true);
    const int exponent = any_exponent(t, unscaled);
    const matrix given = rounded(shifted(unscaled, exponent), t->type),
                 a = shifted(given, -exponent);
    matrix expected = reference_eigenvalues(a);
    const plait_spectrum range = any_range(t, &expected, exponent);
    const plait_array input = hermitian_source(t, given);
    outcome alone = {0}, with_vectors = {0};

    expect_quiet(plait_eigenvalues(input, range, alone.values, &alone.found));
    const matrix values = values_of(t, &alone, exponent, false);
    if (!expect_equal(values.rows, expected.rows))
        return;
    expect_small(t, sum(1, values, -1, expected), n, one_norm(a));

    operand *vectors = target(t, filled(n, values.rows + pick(&t->random, 3), 1), WHOLE);
    expect_quiet(
        plait_eigenvectors(input, range, with_vectors.values, vectors->array, &with_vectors.found));
    if (!expect_equal(values_of(t, &with_vectors, exponent, false).rows, values.rows))
        return;
    expect(one_norm(sum(1, values, -1, values_of(t, &with_vectors, exponent, false))) == 0);
    const matrix z = vectors_in(t, vectors, values.rows);
    expect_small(t, sum(1, product(a, z), -1, product(z, values)), n, one_norm(a));
    expect_orthonormal(t, z);
}

static void svd_of(trial *t, matrix_class which, int64_t m, int64_t n)
{
    const int64_t k = smaller(m, n);
    const band kept = any_band(t, m, n);
    const matrix unscaled = within(of_class(t, which, m, n, false), kept);
    const int exponent = any_exponent(t, unscaled);
    const matrix given = rounded(shifted(unscaled, exponent), t->type),
                 a = shifted(given, -exponent);
    const plait_array input = source(t, given, kept);
    const double norm = fmax(one_norm(a), one_norm(transposed(a)));
    outcome alone = {.found = k}, with_factors = {.found = k};

    expect_quiet(plait_singular_values(input, alone.values));
    const matrix values = values_of(t, &alone, exponent, true);
    expect(k == 0 || alone.values[k - 1] >= 0);
    expect_small(t, sum(1, values, -1, reference_singular_values(a)), k, norm);

    operand *left = target(t, filled(m, k, 1), WHOLE), *right = target(t, filled(k, n, 1), WHOLE);
    if (one_in(&t->random, 3)) {
        expect_quiet(
            plait_svd(input, with_factors.values, left->array, plait_rows(right->array, 0, 0)));
        expect_unchanged(t, right, filled(k, n, 1));
        expect_quiet(plait_svd(input, with_factors.values, plait_cols(input, 0, 0), right->array));
    } else {
        expect_quiet(plait_svd(input, with_factors.values, left->array, right->array));
    }
    expect(one_norm(sum(1, values, -1, values_of(t, &with_factors, exponent, true))) == 0);
    const matrix u = contents(t, left), vh = contents(t, right);
    expect_small(t, sum(1, product(u, product(values, vh)), -1, a), m + n - k, norm);
    expect_orthonormal(t, u);
    expect_orthonormal(t, adjoint(vh));
}

static void eigenproblem(trial *t)
{
    const matrix_class which = any_class(t);
    eigenproblem_of(t, which, any_order(t));
}

static void svd(trial *t)
{
    const matrix_class which = any_class(t);
    const int64_t m = any_order(t);
    svd_of(t, which, m, one_in(&t->random, 3) ? m : any_order(t));
}

/* One triangle of `given` has become the Cholesky factor of b * 2^exponent. */
static void expect_factor(trial *t, operand *given, band half, matrix b, int exponent)
{
    const matrix stored = shifted(contents(t, given), -exponent / 2);
    const matrix l = half.highest == 0 ? stored : adjoint(stored);
    expect_small(t, sum(1, product(l, adjoint(l)), -1, b), b.rows, one_norm(b));
}

/* a and b may be scaled to the ends of the range, in a way that keeps their values. */
static void generalised_eigenproblem(trial *t)
{
    const int64_t n = any_order(t);
    const plait_pencil pencil = (plait_pencil)(PLAIT_AZ_BZ + pick(&t->random, 3));
    const double condition = one_in(&t->random, 2) ? 2 : 50;
    const matrix a = of_class(t, any_class(t), n, n, true);
    const matrix b = conditioned_matrix(&t->random, t->type, n, n, condition, true);
    const int exponent = (pick(&t->random, 3) - 1) * (t->epsilon > DBL_EPSILON ? 100 : 980);
    const band half = any_triangle(t);
    const plait_array input =
        hermitian_source(t, shifted(a, pencil == PLAIT_AZ_BZ ? exponent : -exponent));
    operand *first_b = target(t, shifted(b, exponent), half);
    operand *second_b = target(t, shifted(b, exponent), half);
    outcome all = {0}, some = {0};
    int64_t failed_at = 0;

    expect_quiet(plait_generalised_eigenvalues(pencil, input, first_b->array, plait_spectrum_all(),
                                               all.values, &all.found, &failed_at));
    expect_equal(failed_at, -1);
    expect_factor(t, first_b, half, b, exponent);
    matrix expected = values_of(t, &all, 0, false);
    expect_equal(expected.rows, n);
    const plait_spectrum range = any_range(t, &expected, 0);

    operand *vectors = target(t, filled(n, expected.rows + 1, 1), WHOLE);
    expect_quiet(plait_generalised_eigenvectors(pencil, input, second_b->array, range, some.values,
                                                vectors->array, &some.found, NULL));
    expect_factor(t, second_b, half, b, exponent);
    const matrix values = values_of(t, &some, 0, false);
    if (!expect_equal(values.rows, expected.rows))
        return;
    expect_small(t, sum(1, values, -1, expected), n, one_norm(a) * condition);
    const matrix z = shifted(vectors_in(t, vectors, values.rows),
                             pencil == PLAIT_BAZ_Z ? -exponent / 2 : exponent / 2);
    const matrix bz = product(b, z);
    const double scale = one_norm(a) * one_norm(z);
    if (pencil == PLAIT_AZ_BZ)
        expect_small(t, sum(1, product(a, z), -1, product(bz, values)), n, scale * condition);
    else if (pencil == PLAIT_ABZ_Z)
        expect_small(t, sum(1, product(a, bz), -1, product(z, values)), n, scale * sqrt(condition));
    else
        expect_small(t, sum(1, product(b, product(a, z)), -1, product(z, values)), n,
                     scale * sqrt(condition));
    /* With all its columns, z^H inv(b) z = I means z z^H = b. */
    if (pencil != PLAIT_BAZ_Z)
        expect_small(t, sum(1, product(adjoint(z), bz), -1, identity(z.cols, z.cols)), n,
                     condition);
    else if (z.cols == n)
        expect_small(t, sum(1, product(z, adjoint(z)), -1, b), n, one_norm(b));
}

/* The values are in range, though a divided by b's factor from the left alone would overflow. */
static void graded_pencil(trial *t)
{
    const int64_t half = 1 + any_length(t) / 2;
    const int exponent = t->epsilon > DBL_EPSILON ? 100 : 800;
    const matrix a = zeros(2 * half, 2 * half), b = zeros(2 * half, 2 * half);
    for (int64_t i = 0; i < half; i++) {
        *at(a, half + i, i) = *at(b, i, i) = ldexp(1, exponent);
        *at(b, half + i, half + i) = ldexp(1, -exponent);
    }
    const plait_array input = source(t, a, LOWER);
    operand *factor = target(t, b, LOWER);
    outcome o = {0};
    expect_quiet(plait_generalised_eigenvalues(PLAIT_AZ_BZ, input, factor->array,
                                               plait_spectrum_all(), o.values, &o.found, NULL));
    const matrix values = values_of(t, &o, exponent, false);
    expect_small(t, sum(1, product(values, values), -1, identity(a.rows, a.rows)), a.rows, 1);
    contents(t, factor); /* it has changed */
}

static void standard_form(trial *t)
{
    const int64_t n = any_order(t);
    const plait_pencil pencil = (plait_pencil)(PLAIT_AZ_BZ + pick(&t->random, 3));
    const band half = any_triangle(t), factor_half = any_triangle(t);
    const matrix a = of_class(t, RANDOM, n, n, true);
    const matrix small = scaled(0.5 / (double)(n + 1), of_class(t, RANDOM, n, n, true));
    const matrix l = rounded(sum(1, identity(n, n), 1, within(small, LOWER)), t->type);
    operand *result = target(t, a, half);
    const plait_array factor = source(t, factor_half.highest == 0 ? l : adjoint(l), factor_half);
    expect_quiet(plait_to_standard_form(pencil, result->array, factor, NULL));
    const matrix triangle = contents(t, result);
    const matrix c =
        sum(1, sum(1, triangle, 1, adjoint(triangle)), -1, within(triangle, (band){0, 0}));
    if (pencil == PLAIT_AZ_BZ)
        expect_small(t, sum(1, product(l, product(c, adjoint(l))), -1, a), n, one_norm(a));
    else
        expect_small(t, sum(1, product(adjoint(l), product(a, l)), -1, c), n, one_norm(a));
}

/* Each class in turn, large enough for deep trees and for the panels that users get. */
static int turn;

static matrix_class next_class(trial *t)
{
    const matrix_class which = (matrix_class)(turn++ % CLASSES);
    append(t->name, ", class %d", (int)which);
    expect_ok(plait_set_tuning((plait_tuning){0}));
    return which;
}

static void large_eigenproblem(trial *t)
{
    eigenproblem_of(t, next_class(t), random_between(&t->random, 90, 130));
}

static void large_svd(trial *t)
{
    const int64_t n = random_between(&t->random, 70, 100), m = n + pick(&t->random, 3) * 30;
    svd_of(t, next_class(t), m, n);
}

static void every_class(MPI_Comm comm)
{
    run_trials(comm, CLASSES, large_eigenproblem);
    run_trials(comm, CLASSES, large_svd);
}

static void eigenproblems(MPI_Comm comm)
{
    run_trials(comm, 40, eigenproblem);
}

static void generalised_eigenproblems(MPI_Comm comm)
{
    run_trials(comm, 12, generalised_eigenproblem);
    run_trials(comm, 8, standard_form);
    run_trials(comm, 2, graded_pencil);
}

static void singular_values(MPI_Comm comm)
{
    run_trials(comm, 30, svd);
}

int main(int argc, char **argv)
{
#ifdef M_PERTURB
    /* Fresh memory is full of NaNs, so that a read of it shows. */
    mallopt(M_PERTURB, 0x100);
#endif
    const test tests[] = {
        TEST(eigenproblems, USUAL_RANKS, default_settings),
        TEST(eigenproblems, RANKS(2), every_kernel_set),
        TEST(eigenproblems, RANKS(3), without_shared_memory),
        TEST(generalised_eigenproblems, USUAL_RANKS, default_settings),
        TEST(singular_values, USUAL_RANKS, default_settings),
        TEST(every_class, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
