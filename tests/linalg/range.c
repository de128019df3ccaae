/* Matrices at both ends of each type's range. Where LAPACK gets the right answer without raising
 * overflow, invalid or division by zero, so must plait. */
#include "linalg/trial.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define expect_quiet(call)                                                                         \
    (feclearexcept(FE_ALL_EXCEPT), expect_ok(call),                                                \
     expect_that(!fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO), "%s raised %#x", #call,   \
                 (unsigned)fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO)))

static bool is_single(const trial *t)
{
    return t->epsilon > 1e-10;
}

/* Eight times below overflow, a little into the subnormals, or where only squares leave the range.
 * Subnormal numbers have fewer digits, so the trial's epsilon grows. */
static int any_extreme(trial *t)
{
    const int top = is_single(t) ? FLT_MAX_EXP : DBL_MAX_EXP;
    const int exponents[] = {top - 3, top * 2 / 3, -top * 2 / 3, -top - 6};
    const int choice = pick(&t->random, COUNT(exponents));
    if (choice == 3)
        t->epsilon *= 0x1p8;
    return exponents[choice];
}

static matrix shifted(matrix a, int exponent)
{
    a = within(a, WHOLE);
    for (plait_scalar *x = a.entries; x < a.entries + a.rows * a.cols; x++)
        *x = plait_complex(ldexp(creal(*x), exponent), ldexp(cimag(*x), exponent));
    return a;
}

/* Its singular values are between 1/2 and 1, so nothing grows by much. */
static matrix benign(trial *t, int64_t m, int64_t n, bool definite)
{
    return conditioned_matrix(&t->random, t->type, m, n, 2, definite);
}

static matrix unit_columns(trial *t, int64_t n, int64_t count)
{
    return scaled(1 / sqrt((double)n), any_matrix(t, n, count));
}

static operand *target_at(trial *t, matrix values, int exponent, band kept)
{
    return target(t, rounded(shifted(values, exponent), t->type), kept);
}

static void solvers(trial *t)
{
    const int64_t n = 1 + any_length(t), count = one_in(&t->random, 2) ? 1 : any_length(t);
    const bool definite = one_in(&t->random, 2);
    const int exponent = any_extreme(t);
    const matrix a = benign(t, n, n, definite), x = unit_columns(t, n, count);
    operand *factors = target_at(t, a, exponent, definite ? any_triangle(t) : WHOLE);
    operand *sides = target_at(t, product(a, x), exponent, WHOLE);
    if (definite) {
        expect_quiet(plait_cholesky(factors->array, NULL));
        expect_quiet(plait_cholesky_solve(factors->array, sides->array, NULL));
    } else {
        expect_quiet(plait_solve(factors->array, sides->array, NULL));
    }
    contents(t, factors);
    expect_small(t, sum(1, contents(t, sides), -1, x), n, one_norm(x));
}

static void least_squares(trial *t)
{
    const int64_t m = 1 + any_length(t), n = 1 + any_length(t), count = 1 + pick(&t->random, 3);
    const int exponent = any_extreme(t);
    const matrix a = benign(t, m, n, false), x = product(adjoint(a), unit_columns(t, m, count));
    operand *factors = target_at(t, a, exponent, WHOLE);
    operand *sides = target_at(t, product(a, x), exponent, WHOLE);
    operand *solution = target(t, filled(n, count, NAN), WHOLE);
    expect_quiet(plait_least_squares(factors->array, sides->array, solution->array, NULL));
    contents(t, factors);
    contents(t, sides);
    expect_small(t, sum(1, contents(t, solution), -1, x), m + n, one_norm(x));
}

static void qr(trial *t)
{
    const int64_t m = 1 + any_length(t), n = 1 + any_length(t), order = smaller(m, n);
    const int exponent = any_extreme(t);
    const matrix a = benign(t, m, n, false);
    plait_scalar *tau = zeros(order, 1).entries;
    operand *factors = target_at(t, a, exponent, WHOLE), *q = target(t, zeros(m, order), WHOLE);
    expect_quiet(plait_qr(factors->array, tau));
    spread(t, tau, order * 16);
    expect_quiet(plait_qr_form(factors->array, tau, q->array));
    const matrix r =
        shifted(within(window(contents(t, factors), 0, 0, order, n), UPPER), -exponent);
    expect_small(t, sum(1, product(contents(t, q), r), -1, a), m + n, one_norm(a));
}

/* The square of the second row is lost beside the first, but the row itself decides x. */
static void rows_of_unequal_weight(trial *t)
{
    const double weight = is_single(t) ? 0x1p-90 : 0x1p-700;
    const matrix a = filled(2, 2, 1), x = filled(2, 1, 1);
    *at(a, 1, 0) = weight;
    *at(a, 1, 1) = 2 * weight;
    operand *factors = target(t, a, WHOLE), *sides = target(t, product(a, x), WHOLE);
    operand *solution = target(t, zeros(2, 1), WHOLE);
    expect_quiet(plait_least_squares(factors->array, sides->array, solution->array, NULL));
    contents(t, factors);
    contents(t, sides);
    expect_small(t, sum(1, contents(t, solution), -1, x), 2, 1);
}

static void norms(trial *t)
{
    const int64_t m = 1 + any_length(t), n = 1 + any_length(t);
    const int exponent = any_extreme(t);
    const matrix a = scaled(1 / (double)(m + n), any_matrix(t, m, n));
    const plait_array array = target_at(t, a, exponent, WHOLE)->array;
    double wanted[4];
    list_norms(a, wanted);
    for (int i = 0; i < COUNT(wanted); i++) {
        double got = NAN;
        expect_quiet(plait_norm((plait_norm_kind)(PLAIT_NORM_MAX + i), array, &got));
        spread(t, &got, sizeof got);
        expect_small(t, filled(1, 1, ldexp(got, -exponent) - wanted[i]), m + n, wanted[i]);
    }
}

static void condition(trial *t)
{
    const int64_t n = 1 + any_length(t);
    const int exponent = any_extreme(t) - 2; /* room for the 1-norm */
    const matrix a = benign(t, n, n, false);
    int64_t *pivots = (int64_t *)zeros(n, 1).entries;
    operand *extreme = target_at(t, a, exponent, WHOLE);
    double reciprocal = NAN;
    expect_quiet(plait_lu(extreme->array, pivots, NULL));
    expect_quiet(plait_lu_condition(PLAIT_NORM_ONE, extreme->array, ldexp(one_norm(a), exponent),
                                    &reciprocal));
    contents(t, extreme);
    spread(t, &reciprocal, sizeof reciprocal);
    /* The condition number is between 1 and n times the ratio of the singular values. */
    expect_that(reciprocal > 0.45 / (double)n && reciprocal < 1.1, "the reciprocal is %g",
                reciprocal);
}

/* The inverse of this triangle is far out of range. */
static void condition_beyond_range(trial *t)
{
    const int64_t n = 24;
    const double small = is_single(t) ? 0x1p-20 : 0x1p-100;
    const matrix u = sum(small, identity(n, n), 1, within(filled(n, n, 1), (band){1, 1}));
    double reciprocal = NAN;
    expect_quiet(plait_lu_condition(PLAIT_NORM_ONE, source(t, u, WHOLE), 1, &reciprocal));
    expect(reciprocal == 0);
}

static void extreme_solvers(MPI_Comm comm)
{
    run_trials(comm, 30, solvers);
    run_trials(comm, 24, least_squares);
    run_trials(comm, 4, rows_of_unequal_weight);
}

static void extreme_factors(MPI_Comm comm)
{
    run_trials(comm, 20, qr);
    run_trials(comm, 10, condition);
    run_trials(comm, 3, condition_beyond_range);
}

static void extreme_norms(MPI_Comm comm)
{
    run_trials(comm, 30, norms);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(extreme_solvers, RANKS(1) | RANKS(2) | RANKS(4), default_settings),
        TEST(extreme_factors, RANKS(1) | RANKS(2) | RANKS(4), default_settings),
        TEST(extreme_norms, RANKS(1) | RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
