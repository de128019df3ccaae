/* Levels 1 to 3 on random layouts, against the same arithmetic on whole matrices. */
#include "linalg/trial.h"

#include <math.h>

/* With a factor of 0 the operand must not be read, so it holds NaNs. */
static matrix if_read(plait_scalar factor, matrix values)
{
    return factor == 0 ? filled(values.rows, values.cols, NAN) : values;
}

static void expect_update(trial *t, operand *result, band kept, plait_scalar alpha, matrix a,
                          matrix b, plait_scalar beta, matrix c)
{
    const matrix wanted = within(sum(alpha, product(a, b), beta, c), kept);
    expect_small(t, sum(1, contents(t, result), -1, wanted), a.cols,
                 one_norm(a) * one_norm(b) + one_norm(c));
}

static void check_gemm(trial *t, int64_t m, int64_t n, int64_t k)
{
    const plait_scalar alpha = any_factor(t), beta = any_factor(t);
    const band of_a = any_band(t, m, k), of_b = any_band(t, k, n), of_c = any_band(t, m, n);
    const matrix a = any_matrix(t, m, k), b = any_matrix(t, k, n), c = any_matrix(t, m, n);
    const plait_array left = source(t, if_read(alpha, a), of_a);
    const plait_array right = source(t, if_read(alpha, b), of_b);
    operand *result = target(t, if_read(beta, c), of_c);
    expect_ok((n == 1 ? plait_gemv : plait_gemm)(alpha, left, right, beta, result->array));
    expect_update(t, result, of_c, alpha, within(a, of_a), within(b, of_b), beta, c);
}

static void gemm(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t), k = any_length(t);
    check_gemm(t, m, n, k);
}

/* Long enough to be taken in pieces. */
static void long_gemm(trial *t)
{
    int64_t lengths[] = {130, 2, 3};
    lengths[1 + pick(&t->random, 2)] = 9000;
    const int turn = pick(&t->random, 3);
    plait_set_tuning((plait_tuning){0});
    check_gemm(t, lengths[turn], lengths[(turn + 1) % 3], lengths[(turn + 2) % 3]);
}

static void gemv(trial *t)
{
    const int64_t m = any_length(t), k = any_length(t);
    check_gemm(t, m, 1, k);
}

static void ger(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t);
    const plait_scalar alpha = any_factor(t);
    const band kept = any_band(t, m, n);
    const matrix x = any_matrix(t, m, 1), y = any_matrix(t, n, 1), a = any_matrix(t, m, n);
    const plait_array left = source(t, x, WHOLE), right = source(t, y, WHOLE);
    operand *result = target(t, a, kept);
    expect_ok(plait_ger(alpha, left, right, result->array));
    expect_update(t, result, kept, alpha, x, transposed(y), 1, a);
}

static matrix with_real_diagonal(matrix a)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, i) = creal(*at(a, i, i));
    return a;
}

static void check_symm(trial *t, bool vectors)
{
    const bool hermitian = one_in(&t->random, 2);
    const plait_side side = vectors ? PLAIT_LEFT : any_side(t);
    const int64_t m = any_length(t), n = vectors ? 1 : any_length(t);
    const int64_t order = side == PLAIT_LEFT ? m : n;
    const plait_scalar alpha = any_factor(t), beta = any_factor(t);
    const matrix half = any_matrix(t, order, order);
    const matrix s = sum(0.5, half, 0.5, hermitian ? adjoint(half) : transposed(half));
    matrix stored = within(s, WHOLE);
    if (hermitian && order > 0 && one_in(&t->random, 2))
        *at(stored, order / 2, order / 2) += 5 * I;
    const matrix b = any_matrix(t, m, n), c = any_matrix(t, m, n);

    const plait_array one = source(t, stored, any_triangle(t)), other = source(t, b, WHOLE);
    operand *result = target(t, if_read(beta, c), WHOLE);
    if (vectors)
        expect_ok((hermitian ? plait_hemv : plait_symv)(alpha, one, other, beta, result->array));
    else
        expect_ok(
            (hermitian ? plait_hemm : plait_symm)(side, alpha, one, other, beta, result->array));
    expect_update(t, result, WHOLE, alpha, side == PLAIT_LEFT ? s : b, side == PLAIT_LEFT ? b : s,
                  beta, c);
}

static void symm(trial *t)
{
    check_symm(t, one_in(&t->random, 3));
}

static void check_rank_update(trial *t, bool vectors)
{
    const bool hermitian = one_in(&t->random, 2), two = one_in(&t->random, 2);
    const int64_t n = any_length(t), k = vectors ? 1 : any_length(t);
    const plait_scalar first = any_factor(t), second = vectors ? 1 : any_factor(t);
    const plait_scalar alpha = hermitian && !two ? creal(first) : first;
    const plait_scalar beta = hermitian ? creal(second) : second;
    const band kept = one_in(&t->random, 5) ? WHOLE : any_triangle(t);
    const matrix a = any_matrix(t, n, k), b = two ? any_matrix(t, n, k) : a;
    const matrix c = any_matrix(t, n, n);

    const plait_array x = source(t, a, WHOLE), y = two ? source(t, b, WHOLE) : x;
    operand *result = target(t, if_read(beta, c), kept);
    if (vectors && two)
        expect_ok((hermitian ? plait_her2 : plait_syr2)(alpha, x, y, result->array));
    else if (vectors)
        expect_ok(hermitian ? plait_her(creal(alpha), x, result->array)
                            : plait_syr(alpha, x, result->array));
    else if (two)
        expect_ok(hermitian ? plait_her2k(alpha, x, y, creal(beta), result->array)
                            : plait_syr2k(alpha, x, y, beta, result->array));
    else
        expect_ok(hermitian ? plait_herk(creal(alpha), x, creal(beta), result->array)
                            : plait_syrk(alpha, x, beta, result->array));

    const plait_form mirror = hermitian ? PLAIT_ADJOINT : PLAIT_TRANSPOSE;
    const matrix term = scaled(alpha, product(a, in_form(b, mirror)));
    const matrix wanted = sum(1, sum(1, term, two, in_form(term, mirror)), beta, c);
    const matrix got = contents(t, result);
    expect_small(t, sum(1, got, -1, within(hermitian ? with_real_diagonal(wanted) : wanted, kept)),
                 k, one_norm(a) * one_norm(transposed(b)) + one_norm(c));
    expect(!hermitian || one_norm(sum(1, got, -1, with_real_diagonal(got))) == 0);
}

static void rank_update(trial *t)
{
    check_rank_update(t, one_in(&t->random, 3));
}

/* Vectors on the matrix's own mesh, which travel without a plan if the matrix is on all of it. */
static void level_2_on_one_mesh(trial *t)
{
    t->one_mesh = true;
    plait_set_tuning((plait_tuning){0});
    const int call = pick(&t->random, 4);
    if (call < 2)
        (call == 0 ? gemv : ger)(t);
    else
        (call == 2 ? check_symm : check_rank_update)(t, true);
}

/* Random triangles are very badly conditioned, which a backward stable solve must not mind. */
static void triangular(trial *t)
{
    const bool solving = !one_in(&t->random, 3), vectors = one_in(&t->random, 3);
    const plait_side side = vectors ? PLAIT_LEFT : any_side(t);
    const plait_unit unit = any_unit(t);
    const plait_scalar alpha = vectors ? 1 : any_factor(t);
    const int64_t m = any_length(t), n = vectors ? 1 : any_length(t);
    const int64_t order = side == PLAIT_LEFT ? m : n;
    const band half = any_triangle(t);
    matrix a = within(any_matrix(t, order, order), half);
    if (order > 24) /* or the solution would overflow */
        a = rounded(sum(0.25, a, 1, identity(order, order)), t->type);
    matrix stored = a;
    if (unit == PLAIT_UNIT) {
        a = with_unit_diagonal(a);
        stored = sum(1, a, 1, within(filled(order, order, NAN), (band){0, 0}));
    }
    const matrix b = any_matrix(t, m, n);

    const plait_array triangle = source(t, if_read(alpha, stored), half);
    operand *result = target(t, if_read(alpha, b), WHOLE);
    if (!solving) {
        expect_ok(vectors ? plait_trmv(unit, triangle, result->array)
                          : plait_trmm(side, unit, alpha, triangle, result->array));
        expect_update(t, result, WHOLE, alpha, side == PLAIT_LEFT ? a : b,
                      side == PLAIT_LEFT ? b : a, 0, b);
        return;
    }
    int64_t failed_at = 7;
    expect_ok(vectors ? plait_trsv(unit, triangle, result->array, &failed_at)
                      : plait_trsm(side, unit, alpha, triangle, result->array, &failed_at));
    expect_equal(failed_at, -1);
    const matrix x = contents(t, result);
    expect_small(t, sum(1, product_on(side, a, x), -alpha, b), order, one_norm(a) * one_norm(x));
}

static void scale_swap_and_identity(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t);
    const plait_scalar alpha = any_factor(t);
    const band kept = any_band(t, m, n);
    const matrix a = within(any_matrix(t, m, n), kept), b = any_matrix(t, m, n);
    operand *one = target(t, a, kept), *other = target(t, b, WHOLE);
    expect_ok(plait_swap(one->array, other->array));
    expect_unchanged(t, one, within(b, kept));
    expect_unchanged(t, other, sum(1, sum(1, b, -1, within(b, kept)), 1, a));
    expect_ok(plait_scale(alpha, one->array));
    expect_small(t, sum(1, contents(t, one), -alpha, within(b, kept)), 0, one_norm(b));
    expect_ok(plait_set_identity(one->array));
    expect_unchanged(t, one, within(identity(m, n), kept));
}

static void scale_by_diagonal(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t);
    const plait_side side = any_side(t);
    const int64_t order = side == PLAIT_LEFT ? m : n;
    const band kept = any_band(t, m, n), of_d = any_band(t, order, 1);
    const matrix a = any_matrix(t, m, n), d = any_matrix(t, order, 1);
    const matrix diagonal = within(product(within(d, of_d), filled(1, order, 1)), (band){0, 0});
    operand *result = target(t, a, kept);
    expect_ok(plait_scale_by_diagonal(side, source(t, d, of_d), result->array));
    expect_small(t, sum(1, contents(t, result), -1, within(product_on(side, diagonal, a), kept)), 0,
                 one_norm(a));
}

static void expect_scalar(trial *t, plait_scalar got, plait_scalar wanted, int64_t length,
                          double scale)
{
    spread(t, &got, sizeof got);
    expect_small(t, scaled(got - wanted, identity(1, 1)), length, scale);
}

static void dot_and_trace(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t);
    const band of_x = any_band(t, m, n), of_y = any_band(t, m, n);
    const matrix x = within(any_matrix(t, m, n), of_x), y = within(any_matrix(t, m, n), of_y);
    plait_scalar dot = 0, trace = 0, got = NAN;
    for (int64_t i = 0; i < m * n; i++)
        dot += x.entries[i] * y.entries[i];
    for (int64_t i = 0; i < smaller(m, n); i++)
        trace += *at(x, i, i);
    const plait_array one = source(t, x, of_x), other = source(t, y, of_y);
    expect_ok(plait_dot(one, other, &got));
    expect_scalar(t, got, dot, m * n, 1);
    expect_ok(plait_trace(one, &got));
    expect_scalar(t, got, trace, m, 1);
}

/* At scales where the squares of the entries overflow or underflow, too. */
static void norms(trial *t)
{
    const int64_t m = any_length(t), n = any_length(t);
    const int reach = t->epsilon > 1e-10 ? 100 : 1000;
    const double scale = ldexp(1, (pick(&t->random, 5) - 2) * reach / 2);
    const band kept = any_band(t, m, n);
    const matrix a = within(any_matrix(t, m, n), kept);
    double wanted[4];
    list_norms(a, wanted);
    const matrix spoilt = within(a, WHOLE);
    if (m > 0 && n > 0)
        *at(spoilt, m / 2, n / 3) = NAN;

    const plait_array array = source(t, scaled(scale, a), kept);
    for (int i = 0; i < COUNT(wanted); i++) {
        double got = NAN;
        expect_ok(plait_norm((plait_norm_kind)(PLAIT_NORM_MAX + i), array, &got));
        expect_scalar(t, got / scale, wanted[i], 1, wanted[i]);
    }
    const plait_array with_nan = source(t, spoilt, WHOLE);
    const bool holder = plait_mesh_rank(with_nan.dist.mesh) != PLAIT_NONE;
    for (int i = 0; i < COUNT(wanted); i++) {
        double got = 1;
        expect_ok(plait_norm((plait_norm_kind)(PLAIT_NORM_MAX + i), with_nan, &got));
        expect(holder && m > 0 && n > 0 ? isnan(got) : got == 0);
    }
}

static void level_1(MPI_Comm comm)
{
    run_trials(comm, 20, scale_swap_and_identity);
    run_trials(comm, 15, scale_by_diagonal);
    run_trials(comm, 20, dot_and_trace);
    run_trials(comm, 20, norms);
}

static void general_products(MPI_Comm comm)
{
    run_trials(comm, 60, gemm);
    run_trials(comm, 10, ger);
}

static void short_vectors(MPI_Comm comm)
{
    run_trials(comm, 60, level_2_on_one_mesh);
}

static void long_products(MPI_Comm comm)
{
    run_trials(comm, 6, long_gemm);
}

static void symmetric_products(MPI_Comm comm)
{
    run_trials(comm, 30, symm);
    run_trials(comm, 40, rank_update);
}

static void triangular_products_and_solves(MPI_Comm comm)
{
    run_trials(comm, 60, triangular);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(level_1, USUAL_RANKS, default_settings),
        TEST(general_products, USUAL_RANKS, default_settings),
        TEST(general_products, RANKS(4), without_shared_memory),
        TEST(short_vectors, RANKS(2) | RANKS(4) | RANKS(6), every_transport),
        TEST(long_products, RANKS(2), default_settings),
        TEST(symmetric_products, USUAL_RANKS, default_settings),
        TEST(triangular_products_and_solves, USUAL_RANKS, default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
