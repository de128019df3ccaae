#include "spectral/classes.h"

#include "oracle/seeds.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void zheev_(const char *, const char *, const int *, plait_scalar *, const int *, double *,
            plait_scalar *, const int *, double *, int *, size_t, size_t);
void zgesvd_(const char *, const char *, const int *, const int *, plait_scalar *, const int *,
             double *, plait_scalar *, const int *, plait_scalar *, const int *, plait_scalar *,
             const int *, double *, int *, size_t, size_t);

static bool is_single(const trial *t)
{
    return t->epsilon > DBL_EPSILON;
}

/* Value i of n, where `along` runs from 0 to 1. */
static double prescribed_value(trial *t, matrix_class which, int64_t i, double along)
{
    switch (which) {
    case EVENLY_SPACED:
        return 1 - along * (1 - t->epsilon);
    case CLUSTERED_AT_ONE:
        return i == 0 ? t->epsilon : 1 + (double)i * t->epsilon;
    case CLUSTERED_AT_ZERO:
        return i == 0 ? 1 : t->epsilon;
    case REPEATED:
        return (double)(1 + i % 3);
    case RANK_DEFICIENT:
        return along < 0.3 ? 1 - along : 0;
    default:
        return pow(t->epsilon, along);
    }
}

static matrix reflected(matrix v, matrix a)
{
    const double square = creal(*at(product(adjoint(v), v), 0, 0));
    return sum(1, a, -2 / square, product(v, product(adjoint(v), a)));
}

static matrix with_prescribed_values(trial *t, matrix_class which, int64_t rows, int64_t cols,
                                     bool hermitian)
{
    const int64_t n = smaller(rows, cols);
    const bool signs = one_in(&t->random, 2);
    matrix a = zeros(rows, cols);
    for (int64_t i = 0; i < n; i++) {
        const double value = prescribed_value(t, which, i, n > 1 ? (double)i / (double)(n - 1) : 0);
        *at(a, i, i) = signs && one_in(&t->random, 2) ? -value : value;
    }
    for (int turn = 0; turn < 3 && n > 0 && which != GRADED_DIAGONAL; turn++) {
        const matrix left = any_matrix(t, rows, 1),
                     right = hermitian ? left : any_matrix(t, cols, 1);
        a = adjoint(reflected(right, adjoint(reflected(left, a))));
    }
    return a;
}

/* Wilkinson's matrices have pairs of values that agree to many digits. */
static double wilkinson_entry(int64_t i, int64_t j, int64_t order, double glue)
{
    if (i == j)
        return fabs((double)(i % order) - (double)(order - 1) / 2) / (double)order;
    return j % order == 0 ? glue : 1 / (double)order;
}

/* Entry (i, j) with j >= i, or any entry of a full class. `random` is a number of modulus about 1.
 */
static plait_scalar entry_of(trial *t, matrix_class which, int64_t i, int64_t j, int64_t n,
                             plait_scalar random, double glue)
{
    const bool in_band = j == i || j == i + 1;
    const double along = (double)(i + j) / (double)(2 * n);
    switch (which) {
    case ZERO:
        return 0;
    case IDENTITY:
        return i == j;
    case ONES:
        return 1;
    case GRADED_DOWN:
        return random * pow(t->epsilon, 2 * along);
    case GRADED_UP:
        return random * pow(t->epsilon, 2 - 2 * along);
    case GRADED_TO_UNDERFLOW:
        return random * pow(is_single(t) ? FLT_MIN : DBL_MIN, 1.5 * along);
    case SECOND_DIFFERENCE:
        return in_band ? (i == j ? 2 : -1) : 0;
    case WILKINSON:
        return in_band ? wilkinson_entry(i, j, n, 0) : 0;
    case GLUED_WILKINSON:
        return in_band ? wilkinson_entry(i, j, n > 42 ? 21 : 7, glue) : 0;
    case WILD_BAND:
        return in_band ? random * pow(t->epsilon, pick(&t->random, 100) / 50.0) : 0;
    case SPARSE:
        return one_in(&t->random, (int)n) ? 1 : 0;
    default:
        return random;
    }
}

matrix of_class(trial *t, matrix_class which, int64_t rows, int64_t cols, bool hermitian)
{
    const int64_t n = rows > cols ? rows : cols;
    const bool prescribed = which >= GRADED_DIAGONAL && which <= RANK_DEFICIENT;
    const double glue = pow(t->epsilon, (1 + pick(&t->random, 4)) / 4.0);
    const matrix a = prescribed ? with_prescribed_values(t, which, rows, cols, hermitian)
                                : any_matrix(t, rows, cols);
    for (int64_t j = 0; j < cols && !prescribed; j++) {
        for (int64_t i = 0; i < rows; i++)
            *at(a, i, j) = entry_of(t, which, i, j, n, *at(a, i, j), glue);
    }
    for (int64_t j = 0; j < cols && hermitian; j++) {
        *at(a, j, j) = creal(*at(a, j, j));
        for (int64_t i = 0; i < j; i++)
            *at(a, j, i) = conj(*at(a, i, j));
    }
    return rounded(a, t->type);
}

int any_exponent(trial *t, matrix a)
{
    const double norm = fmax(one_norm(a), one_norm(transposed(a)));
    const int highest = is_single(t) ? FLT_MAX_EXP : DBL_MAX_EXP;
    const int lowest = is_single(t) ? FLT_MIN_EXP : DBL_MIN_EXP;
    const int ends[] = {highest - 2, highest / 2, lowest / 2, lowest + 8};
    const int end = ends[pick(&t->random, COUNT(ends))];
    return one_in(&t->random, 3) && norm > 0 ? end - ilogb(norm) : 0;
}

matrix shifted(matrix a, int exponent)
{
    a = within(a, WHOLE);
    for (plait_scalar *x = a.entries; x < a.entries + a.rows * a.cols; x++)
        *x = plait_complex(ldexp(creal(*x), exponent), ldexp(cimag(*x), exponent));
    return a;
}

matrix diagonal_matrix(const double *values, int64_t count)
{
    const matrix d = zeros(count, count);
    for (int64_t i = 0; i < count; i++)
        *at(d, i, i) = values[i];
    return d;
}

static matrix reference_values(matrix a, bool singular)
{
    const int m = (int)a.rows, n = (int)a.cols, room = 8 * (m + n), one = 1;
    const int64_t count = smaller(m, n);
    double *values = allocate(count + room, sizeof *values);
    plait_scalar *entries = within(a, WHOLE).entries, *work = zeros(room, 1).entries;
    int info = 0;
    if (count > 0 && singular)
        zgesvd_("N", "N", &m, &n, entries, &m, values, work, &one, work, &one, work, &room,
                values + count, &info, 1, 1);
    else if (count > 0)
        zheev_("N", "L", &n, entries, &n, values, work, &room, values + count, &info, 1, 1);
    expect_equal(info, 0);
    const matrix d = diagonal_matrix(values, count);
    free(values);
    return d;
}

matrix reference_eigenvalues(matrix a)
{
    return reference_values(a, false);
}

matrix reference_singular_values(matrix a)
{
    return reference_values(a, true);
}
