/* Factorisations, solvers and inverses on random layouts, by the residuals of LAPACK's tests. */
#include "linalg/trial.h"

#include <math.h>

static void expect_solution(trial *t, matrix a, matrix x, matrix b)
{
    expect_small(t, sum(1, product(a, x), -1, b), a.cols, one_norm(a) * one_norm(x));
}

static void expect_inverse(trial *t, matrix a, matrix inverse)
{
    expect_small(t, sum(1, product(inverse, a), -1, identity(a.rows, a.rows)), a.rows,
                 one_norm(a) * one_norm(inverse));
}

/* The estimate is a lower bound on the norm of the inverse, and within the factor that LAPACK's
 * tests allow. */
static void expect_condition(trial *t, double reciprocal, matrix a, matrix inverse)
{
    spread(t, &reciprocal, sizeof reciprocal);
    const double ratio = a.rows == 0 ? reciprocal : reciprocal * one_norm(a) * one_norm(inverse);
    expect_that(ratio > 0.9 && ratio < 10, "the estimate is off by a factor of %g", ratio);
}

/* Ranks outside the operands' meshes hear of no failure. */
static void expect_failure(const trial *t, plait_status status, const int64_t *failed_at,
                           int64_t column)
{
    bool inside = false;
    for (int i = 0; i < t->count; i++)
        inside |= plait_mesh_rank(t->operands[i].array.dist.mesh) != PLAIT_NONE;
    expect_equal(status, inside ? PLAIT_ERR_NUMERIC : PLAIT_OK);
    expect_equal(*failed_at, inside ? column : -1);
}

static void cholesky(trial *t)
{
    const int64_t n = any_length(t), count = any_length(t);
    const band half = any_triangle(t);
    const bool lower = half.highest == 0;
    const matrix a = any_regular(t, n, n, true), b = any_matrix(t, n, count);
    operand *factor = target(t, a, half), *x = target(t, b, WHOLE);
    plait_array array = factor->array;
    if (lower && one_in(&t->random, 2)) {
        model_view whole = factor->view;
        whole.highest = FAR;
        array = view_of(factor->store.array, &whole);
    }

    int64_t failed_at = 7;
    expect_ok(plait_cholesky(array, &failed_at));
    expect_equal(failed_at, -1);
    const matrix l = lower ? contents(t, factor) : adjoint(contents(t, factor));
    expect_small(t, sum(1, product(l, adjoint(l)), -1, a), n, one_norm(a));

    expect_ok(plait_cholesky_solve(array, x->array, NULL));
    expect_solution(t, a, contents(t, x), b);

    double reciprocal = NAN;
    expect_ok(plait_cholesky_condition(array, one_norm(a), &reciprocal));
    expect_ok(plait_cholesky_invert(array, NULL));
    const matrix part = contents(t, factor);
    const matrix inverse = sum(1, sum(1, part, 1, adjoint(part)), -1, within(part, (band){0, 0}));
    expect_inverse(t, a, inverse);
    expect_condition(t, reciprocal, a, inverse);
}

static void indefinite(trial *t)
{
    const int64_t n = 1 + any_length(t), column = random_between(&t->random, 0, n - 1);
    const matrix a = conditioned_matrix(&t->random, t->type, n, n, 10, true);
    const double spoilers[] = {-1, 0, NAN};
    *at(a, column, column) = spoilers[pick(&t->random, 3)];
    operand *factor = target(t, a, any_triangle(t));
    int64_t failed_at = 7;
    expect_failure(t, plait_cholesky(factor->array, &failed_at), &failed_at, column);
    contents(t, factor);
}

static int64_t *new_pivots(int64_t count)
{
    return (int64_t *)zeros(count, 1).entries;
}

static void swap_rows(matrix a, int64_t one, int64_t other)
{
    for (int64_t j = 0; j < a.cols; j++) {
        const plait_scalar kept = *at(a, one, j);
        *at(a, one, j) = *at(a, other, j);
        *at(a, other, j) = kept;
    }
}

static matrix swapped(matrix a, const int64_t *pivots, int64_t count)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < count; i++) {
        if (!expect(pivots[i] >= i && pivots[i] < a.rows))
            break;
        swap_rows(a, i, pivots[i]);
    }
    return a;
}

static void expect_lu(trial *t, matrix a, matrix factors, const int64_t *pivots)
{
    const int64_t order = smaller(a.rows, a.cols);
    const matrix l = with_unit_diagonal(within(window(factors, 0, 0, a.rows, order), LOWER));
    const matrix u = within(window(factors, 0, 0, order, a.cols), UPPER);
    expect_small(t, sum(1, product(l, u), -1, swapped(a, pivots, order)), order, one_norm(a));
    /* LAPACK compares complex numbers by |re| + |im|. */
    double largest = 0;
    for (int64_t i = 0; i < l.rows * l.cols; i++)
        largest = fmax(largest, cabs(l.entries[i]));
    expect(largest <= (is_complex(t->type) ? sqrt(2) : 1) + 8 * t->epsilon);
}

static void lu_of_any_shape(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t), order = smaller(m, n);
    const matrix a = any_matrix(t, m, n), b = any_matrix(t, m, any_length(t));
    int64_t *pivots = new_pivots(order);
    operand *factors = target(t, a, WHOLE), *rows = target(t, b, WHOLE);
    expect_ok(plait_lu(factors->array, pivots, NULL));
    spread(t, pivots, order * 8);
    expect_lu(t, a, contents(t, factors), pivots);

    expect_ok(plait_apply_pivots(PLAIT_PLAIN, order, pivots, rows->array));
    expect_unchanged(t, rows, swapped(b, pivots, order));
    expect_ok(plait_apply_pivots(PLAIT_TRANSPOSE, order, pivots, rows->array));
    expect_unchanged(t, rows, b);
}

/* Any row may be named, also an earlier one, and often the same. */
static void few_swaps(trial *t)
{
    const int64_t count = one_in(&t->random, 3) ? 300 : any_length(t),
                  m = 8 * count + any_length(t);
    const matrix b = any_matrix(t, m, 3), wanted = within(b, WHOLE);
    int64_t *pivots = new_pivots(count);
    for (int64_t i = 0; i < count; i++) {
        pivots[i] = random_between(&t->random, 0, one_in(&t->random, 2) ? count : m - 1);
        swap_rows(wanted, i, pivots[i]);
    }
    operand *rows = target(t, b, WHOLE);
    expect_ok(plait_apply_pivots(PLAIT_PLAIN, count, pivots, rows->array));
    expect_unchanged(t, rows, wanted);
    expect_ok(plait_apply_pivots(PLAIT_TRANSPOSE, count, pivots, rows->array));
    expect_unchanged(t, rows, b);
}

static void lu_solve_and_invert(trial *t)
{
    const int64_t n = any_length(t), count = any_length(t);
    const plait_form form = any_form(t);
    const matrix a = any_regular(t, n, n, false), b = any_matrix(t, n, count);
    int64_t *pivots = new_pivots(n);
    operand *factors = target(t, a, WHOLE), *x = target(t, b, WHOLE);
    expect_ok(plait_lu(factors->array, pivots, NULL));
    spread(t, pivots, n * 8);
    expect_lu(t, a, contents(t, factors), pivots);
    expect_ok(plait_lu_solve(form, factors->array, pivots, x->array, NULL));
    expect_solution(t, in_form(a, form), contents(t, x), b);
    double reciprocal = NAN;
    expect_ok(plait_lu_condition(form == PLAIT_PLAIN ? PLAIT_NORM_ONE : PLAIT_NORM_INFINITY,
                                 factors->array, one_norm(in_form(a, form)), &reciprocal));
    expect_ok(plait_lu_invert(factors->array, pivots, NULL));
    const matrix inverse = contents(t, factors);
    expect_inverse(t, a, inverse);
    expect_condition(t, reciprocal, in_form(a, form), in_form(inverse, form));
}

static void solve_in_one_call(trial *t)
{
    const int64_t n = any_length(t), count = any_length(t);
    const matrix a = any_regular(t, n, n, false), b = any_matrix(t, n, count);
    operand *factors = target(t, a, WHOLE), *x = target(t, b, WHOLE);
    expect_ok(plait_solve(factors->array, x->array, NULL));
    contents(t, factors);
    expect_solution(t, a, contents(t, x), b);
}

/* A column of zeros or of NaNs stays one through any elimination or reflection. */
static matrix spoilt_from(trial *t, int64_t m, int64_t n, int64_t column, double value)
{
    const matrix a = any_matrix(t, m, n);
    for (int64_t j = column; j < n; j += 3) {
        for (int64_t i = 0; i < m; i++)
            *at(a, i, j) = value;
    }
    return a;
}

static void singular(trial *t)
{
    const int64_t n = 1 + any_length(t), column = random_between(&t->random, 0, n - 1);
    const bool by_nan = one_in(&t->random, 3);
    const matrix a = spoilt_from(t, n, n, column, by_nan ? NAN : 0), b = any_matrix(t, n, 2);
    int64_t *pivots = new_pivots(n), failed_at = 7;
    operand *factors = target(t, a, WHOLE);
    expect_failure(t, plait_lu(factors->array, pivots, &failed_at), &failed_at, column);
    spread(t, pivots, n * 8);
    expect_failure(t, plait_lu_invert(factors->array, pivots, &failed_at), &failed_at, column);
    const plait_array u = plait_upper(factors->array, 0);
    expect_failure(t, plait_triangular_invert(PLAIT_NON_UNIT, u, &failed_at), &failed_at, column);
    expect_failure(t, plait_cholesky_invert(u, &failed_at), &failed_at, column);
    double reciprocal = NAN;
    expect_ok(plait_lu_condition(PLAIT_NORM_ONE, factors->array, 1, &reciprocal));
    expect(reciprocal == 0);
    const matrix found = contents(t, factors);
    if (!by_nan)
        expect_lu(t, a, found, pivots);

    operand *x = target(t, b, WHOLE);
    expect_failure(t, plait_lu_solve(any_form(t), factors->array, pivots, x->array, &failed_at),
                   &failed_at, column);
    expect_failure(t, plait_cholesky_solve(u, x->array, &failed_at), &failed_at, column);
    expect_failure(t, plait_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 2, u, x->array, &failed_at),
                   &failed_at, column);
    expect_unchanged(t, x, b);
}

static void singular_systems(trial *t)
{
    const bool square = one_in(&t->random, 2);
    const int64_t n = 1 + any_length(t), m = square ? n : n + any_length(t);
    const int64_t column = random_between(&t->random, 0, n - 1);
    const matrix a = spoilt_from(t, m, n, column, one_in(&t->random, 3) ? NAN : 0);
    const matrix b = any_matrix(t, m, 2);
    operand *factors = target(t, a, WHOLE), *sides = target(t, b, WHOLE);
    int64_t failed_at = 7;
    const plait_status status =
        square ? plait_solve(factors->array, sides->array, &failed_at)
               : plait_least_squares(factors->array, sides->array,
                                     target(t, zeros(n, 2), WHOLE)->array, &failed_at);
    expect_failure(t, status, &failed_at, column);
    contents(t, factors);
    expect_unchanged(t, sides, b);
}

static void triangular_inverse(trial *t)
{
    const int64_t n = any_length(t);
    const plait_unit unit = any_unit(t);
    const band half = any_triangle(t);
    const matrix stored =
        rounded(within(sum(0.25, any_matrix(t, n, n), 0.5, identity(n, n)), half), t->type);
    operand *triangle = target(t, stored, half);
    expect_ok(plait_triangular_invert(unit, triangle->array, NULL));
    const matrix got = contents(t, triangle);
    const matrix a = unit == PLAIT_UNIT ? with_unit_diagonal(stored) : stored;
    const matrix inverse = unit == PLAIT_UNIT ? with_unit_diagonal(got) : got;
    expect_inverse(t, half.highest == 0 ? a : transposed(a),
                   half.highest == 0 ? inverse : transposed(inverse));
    expect(unit != PLAIT_UNIT || one_norm(within(sum(1, got, -1, stored), (band){0, 0})) == 0);
}

/* Q from its definition, one reflector at a time. */
static matrix q_of(matrix factors, const plait_scalar *tau)
{
    const matrix vectors = with_unit_diagonal(within(factors, LOWER));
    const matrix q = identity(factors.rows, factors.rows);
    for (int64_t k = smaller(factors.rows, factors.cols) - 1; k >= 0; k--) {
        const matrix v = window(vectors, 0, k, q.rows, 1), w = product(adjoint(v), q);
        for (int64_t j = k; j < q.cols; j++) {
            for (int64_t i = k; i < q.rows; i++)
                *at(q, i, j) -= tau[k] * v.entries[i] * w.entries[j];
        }
    }
    return q;
}

static matrix any_for_qr(trial *t, int64_t m, int64_t n)
{
    const double extreme = t->epsilon > 1e-10 ? 0x1p100 : 0x1p1000;
    switch (pick(&t->random, 8)) {
    case 0: /* of rank 1: what is left of the columns sinks towards underflow */
        return filled(m, n, 1);
    case 1:
        return spoilt_from(t, m, n, 0, 0);
    case 2:
        return scaled(extreme, any_matrix(t, m, n));
    case 3:
        return scaled(1 / extreme, any_matrix(t, m, n));
    default:
        return any_regular(t, m, n, false);
    }
}

static void qr(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t), order = smaller(m, n);
    const matrix a = rounded(any_for_qr(t, m, n), t->type);
    plait_scalar *tau = zeros(order, 1).entries;
    operand *factors = target(t, a, WHOLE);
    expect_ok(plait_qr(factors->array, tau));
    spread(t, tau, order * 16);
    const matrix found = contents(t, factors), q = q_of(found, tau);
    expect_small(t, sum(1, product(q, within(found, UPPER)), -1, a), m, one_norm(a));
    expect_small(t, sum(1, product(adjoint(q), q), -1, identity(m, m)), m, 1);

    const int64_t columns = random_between(&t->random, 0, m);
    operand *formed = target(t, filled(m, columns, NAN), WHOLE);
    expect_ok(plait_qr_form(factors->array, tau, formed->array));
    expect_small(t, sum(1, contents(t, formed), -1, window(q, 0, 0, m, columns)), m, 1);

    const plait_side side = any_side(t);
    const plait_form form = any_form(t);
    const matrix tall =
        any_matrix(t, m, one_in(&t->random, 2) ? 1 + pick(&t->random, 3) : any_length(t));
    const matrix c = side == PLAIT_LEFT ? tall : transposed(tall);
    operand *applied = target(t, c, WHOLE);
    expect_ok(plait_qr_apply(side, form, factors->array, tau, applied->array));
    expect_small(t, sum(1, contents(t, applied), -1, product_on(side, in_form(q, form), c)), m,
                 one_norm(c));
}

static void least_squares(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t), count = any_length(t);
    /* The shortest solution is the one in the range of a^H. */
    const matrix a = m >= n ? any_regular(t, m, n, false)
                            : conditioned_matrix(&t->random, t->type, m, n, 2, false);
    const matrix shortest = product(adjoint(a), any_matrix(t, m, count));
    const matrix b = m >= n ? any_matrix(t, m, count) : rounded(product(a, shortest), t->type);
    operand *factors = target(t, a, WHOLE), *sides = target(t, b, WHOLE);
    operand *solution = target(t, filled(n, count, NAN), WHOLE);
    expect_ok(plait_least_squares(factors->array, sides->array, solution->array, NULL));
    contents(t, factors);
    contents(t, sides);
    const matrix x = contents(t, solution);
    if (m >= n)
        expect_small(t, product(adjoint(a), sum(1, product(a, x), -1, b)), m,
                     one_norm(a) * (one_norm(a) * one_norm(x) + one_norm(b)));
    else
        expect_small(t, sum(1, x, -1, shortest), n, one_norm(shortest));
}

/* So tall that the first panel is shared without being told to, and the second is not. */
static void tall_panels(trial *t)
{
    const int64_t n = 390;
    expect_ok(plait_set_tuning((plait_tuning){.width = 384}));
    const matrix a = any_matrix(t, 2200, n), b = any_matrix(t, 600, n);
    operand *lu = target(t, a, WHOLE), *factors = target(t, b, WHOLE);
    int64_t *pivots = new_pivots(n);
    expect_ok(plait_lu(lu->array, pivots, NULL));
    spread(t, pivots, n * 8);
    expect_lu(t, a, contents(t, lu), pivots);

    expect_ok(plait_qr(factors->array, zeros(n, 1).entries));
    const matrix r = within(contents(t, factors), UPPER), gram = product(adjoint(b), b);
    expect_small(t, sum(1, product(adjoint(r), r), -1, gram), n, one_norm(gram));
}

static void panels_of_both_kinds(MPI_Comm comm)
{
    run_trials(comm, 1, tall_panels);
}

static void cholesky_factors(MPI_Comm comm)
{
    run_trials(comm, 24, cholesky);
    run_trials(comm, 12, triangular_inverse);
}

static void lu_factors(MPI_Comm comm)
{
    run_trials(comm, 24, lu_of_any_shape);
    run_trials(comm, 6, few_swaps);
    run_trials(comm, 12, lu_solve_and_invert);
    run_trials(comm, 8, solve_in_one_call);
}

static void qr_factors(MPI_Comm comm)
{
    run_trials(comm, 24, qr);
    run_trials(comm, 12, least_squares);
}

static void numeric_failures(MPI_Comm comm)
{
    run_trials(comm, 12, indefinite);
    run_trials(comm, 10, singular);
    run_trials(comm, 8, singular_systems);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(cholesky_factors, USUAL_RANKS, default_settings),
        TEST(lu_factors, USUAL_RANKS, default_settings),
        TEST(lu_factors, RANKS(4), without_shared_memory),
        TEST(qr_factors, USUAL_RANKS, default_settings),
        TEST(panels_of_both_kinds, RANKS(2), default_settings),
        TEST(numeric_failures, USUAL_RANKS, default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
