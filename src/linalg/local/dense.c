/* BLAS knows only column-major matrices. A row-major source is passed as a transpose, and for a
 * row-major target the whole equation is transposed. */
#include "linalg/local/dense.h"

#include "base/tuning_linalg.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_column_major(plait_dense a)
{
    return (a.rows == 1 || a.row_stride == 1) && (a.cols == 1 || a.col_stride >= a.rows);
}

/* BLAS conjugates a matrix only while transposing it. */
static bool needs_conjugate_copy(plait_dense a)
{
    return a.conjugated && is_column_major(a);
}

void plait_dense_conjugate(plait_dense a)
{
    if (!plait_dense_runs_down(a))
        a = plait_dense_transposed(a);
    for (int64_t j = 0; j < a.cols; j++)
        a.routines->conjugate(a.rows, plait_dense_column(a, 0, j));
}

static plait_stored stored(plait_dense a)
{
    const bool transposed = !is_column_major(a);
    if (transposed)
        a = plait_dense_transposed(a);
    const char *form = !transposed ? "N" : a.conjugated ? "C" : "T";
    return (plait_stored){a.data, (int)(a.cols == 1 ? a.rows : a.col_stride), *form};
}

plait_scalar plait_dense_get(plait_dense a, int64_t row, int64_t col)
{
    const plait_scalar value = a.routines->load(plait_dense_at(a, row, col));
    return a.conjugated ? conj(value) : value;
}

void plait_dense_set(plait_dense a, int64_t row, int64_t col, plait_scalar value)
{
    a.routines->store(plait_dense_at(a, row, col), value);
}

void plait_dense_copy(plait_dense src, plait_dense dst)
{
    if (!plait_dense_runs_down(dst)) {
        src = plait_dense_transposed(src);
        dst = plait_dense_transposed(dst);
    }
    dst.routines->copy(dst.rows, dst.cols, (plait_tile){src.data, src.row_stride, src.col_stride},
                       (plait_tile){dst.data, dst.row_stride, dst.col_stride});
}

void plait_dense_swap(plait_dense a, plait_dense b)
{
    if (!plait_dense_runs_down(b)) {
        a = plait_dense_transposed(a);
        b = plait_dense_transposed(b);
    }
    for (int64_t j = 0; j < b.cols && b.rows > 0; j++)
        b.routines->swap((int)b.rows, plait_dense_column(a, 0, j), plait_dense_column(b, 0, j));
}

void plait_dense_scale(plait_scalar alpha, plait_dense a)
{
    if (alpha == 1 || plait_dense_is_empty(a))
        return;
    if (!plait_dense_runs_down(a))
        a = plait_dense_transposed(a);
    const int64_t run = a.row_stride == 1 ? a.rows : 1;
    for (int64_t j = 0; j < a.cols; j++) {
        if (alpha != 0)
            a.routines->scal((int)a.rows, alpha, plait_dense_column(a, 0, j));
        for (int64_t i = 0; alpha == 0 && i < a.rows; i += run)
            memset(plait_dense_at(a, i, j), 0, (size_t)(run * a.routines->size));
    }
}

static double larger_part(plait_scalar value)
{
    const double re = fabs(creal(value)), im = fabs(cimag(value));
    return isgreater(im, re) ? im : re;
}

static plait_scalar times_power_of_2(plait_scalar value, int exponent)
{
    return plait_complex(scalbn(creal(value), exponent), scalbn(cimag(value), exponent));
}

plait_scalar plait_quotient(plait_scalar dividend, plait_scalar divisor)
{
    if (cimag(divisor) == 0)
        return dividend / creal(divisor);
    if (!isfinite(larger_part(dividend)) || !isfinite(larger_part(divisor)))
        return dividend / divisor;
    int above = 0, below = 0;
    frexp(larger_part(dividend), &above);
    frexp(larger_part(divisor), &below);
    return times_power_of_2(times_power_of_2(dividend, -above) / times_power_of_2(divisor, -below),
                            above - below);
}

static bool has_reciprocal(const plait_routines *routines, plait_scalar value)
{
    const double size = larger_part(value);
    return isgreaterequal(size, 2 * routines->tiny) && size <= routines->huge / 16;
}

static plait_scalar reciprocal(plait_scalar value)
{
    return cimag(value) == 0 ? 1 / creal(value) : 1 / value;
}

void plait_dense_divide(plait_dense a, plait_scalar divisor)
{
    if (has_reciprocal(a.routines, divisor)) {
        plait_dense_scale(reciprocal(divisor), a);
        return;
    }
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++)
            plait_dense_set(a, i, j, plait_quotient(plait_dense_get(a, i, j), divisor));
    }
}

void plait_dense_swap_rows(plait_swaps swaps, plait_dense x, plait_dense y)
{
    if (plait_dense_is_empty(x))
        return;
    if (plait_dense_is_empty(y))
        y = x; /* no swap names a row of it */
    x.routines->swap_rows(swaps, x.cols, (plait_tile){x.data, x.row_stride, x.col_stride},
                          (plait_tile){y.data, y.row_stride, y.col_stride});
}

/* Multiplies by tiles of a that have been conjugated on the side. Large tiles keep gemm at its full
 * rate; small ones do if memory is short. */
static void multiply_by_copies(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                               plait_dense c)
{
    enum { SMALL_TILE = 48, LARGE_TILE = 384 };
    plait_scalar room[SMALL_TILE * SMALL_TILE];
    const int64_t entries = plait_least(LARGE_TILE, a.rows) * plait_least(LARGE_TILE, a.cols);
    char *large = entries > (int64_t)SMALL_TILE * SMALL_TILE
                      ? malloc((size_t)(entries * a.routines->size))
                      : NULL;
    const int64_t side =
        large || entries <= (int64_t)SMALL_TILE * SMALL_TILE ? LARGE_TILE : SMALL_TILE;
    for (int64_t k = 0; k < a.cols; k += side) {
        for (int64_t i = 0; i < a.rows; i += side) {
            const int64_t m = plait_least(side, a.rows - i), n = plait_least(side, a.cols - k);
            const plait_dense tile = {large ? large : (char *)room, m, n, 1, m, a.routines, false};
            plait_dense_copy(plait_dense_view(a, i, k, m, n), tile);
            plait_dense_conjugate(tile);
            plait_dense_multiply(alpha, tile, plait_dense_rows(b, k, n), k == 0 ? beta : 1,
                                 plait_dense_rows(c, i, m));
        }
    }
    free(large);
}

/* conj(C) = conj(alpha) conj(A) conj(B) + conj(beta) conj(C), for when A is the largest by far. */
static void multiply_conjugates(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                                plait_dense c)
{
    if (beta != 0)
        plait_dense_conjugate(c);
    plait_dense_multiply(conj(alpha), plait_dense_conjugated(a), plait_dense_conjugated(b),
                         conj(beta), c);
    plait_dense_conjugate(c);
}

void plait_dense_multiply(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                          plait_dense c)
{
    const bool by_gemv = c.cols == 1 && !b.conjugated;
    if (alpha == 0 || plait_dense_is_empty(a) || plait_dense_is_empty(b)) {
        plait_dense_scale(beta, c);
    } else if (!by_gemv && ((c.rows == 1 && !a.conjugated) || !is_column_major(c))) {
        plait_dense_multiply(alpha, plait_dense_transposed(b), plait_dense_transposed(a), beta,
                             plait_dense_transposed(c));
    } else if (needs_conjugate_copy(a)) {
        (4 * b.cols <= plait_least(a.rows, a.cols) ? multiply_conjugates
                                                   : multiply_by_copies)(alpha, a, b, beta, c);
    } else if (a.cols == 1 && !a.conjugated && beta == 1 && is_column_major(c)) {
        c.routines->ger((int)c.rows, (int)c.cols, alpha, plait_dense_column(a, 0, 0), b.conjugated,
                        plait_dense_column(plait_dense_transposed(b), 0, 0), stored(c));
    } else if (needs_conjugate_copy(b)) {
        multiply_by_copies(alpha, plait_dense_transposed(b), plait_dense_transposed(a), beta,
                           plait_dense_transposed(c));
    } else if (by_gemv) {
        const plait_dense as_stored = is_column_major(a) ? a : plait_dense_transposed(a);
        c.routines->gemv((int)as_stored.rows, (int)as_stored.cols, alpha, stored(a),
                         plait_dense_column(b, 0, 0), beta, plait_dense_column(c, 0, 0));
    } else {
        c.routines->gemm((int)c.rows, (int)c.cols, (int)a.cols, alpha, stored(a), stored(b), beta,
                         stored(c));
    }
}

void plait_dense_add_weighted(plait_scalar alpha, plait_dense weights, bool real, plait_dense b,
                              plait_dense c)
{
    const plait_weighting how = {real ? 0 : weights.conjugated ? -1 : 1, b.conjugated, alpha};
    for (int64_t j = 0; j < c.cols; j++)
        c.routines->add_weighted(c.rows, how, weights.data, weights.row_stride,
                                 plait_dense_column(b, 0, j), plait_dense_column(c, 0, j));
}

static plait_triangle_kind kind_of(plait_triangle t, char side)
{
    return (plait_triangle_kind){side, t.lower == is_column_major(t.square) ? 'L' : 'U',
                                 t.unit ? 'U' : 'N'};
}

void plait_dense_apply(plait_triangle t, plait_dense b)
{
    if (plait_dense_is_empty(b))
        return;
    const bool left = is_column_major(b);
    if (!left) {
        t = plait_triangle_transposed(t);
        b = plait_dense_transposed(b);
    }
    /* conj(T) B = conj(T conj(B)) */
    const bool around = needs_conjugate_copy(t.square);
    if (around)
        plait_dense_conjugate(b);
    b.routines->trmm(kind_of(t, left ? 'L' : 'R'), (int)b.rows, (int)b.cols, stored(t.square),
                     stored(b));
    if (around)
        plait_dense_conjugate(b);
}

static plait_triangle on_diagonal(plait_triangle t, int64_t first, int64_t count)
{
    t.square = plait_dense_view(t.square, first, first, count, count);
    return t;
}

/* Returns false, having done nothing, if the diagonal is too near the ends of the range. */
static bool solve_four_rows(plait_triangle t, plait_dense b)
{
    const int first = t.lower ? 0 : 3, step = t.lower ? 1 : -1;
    plait_four_rows lower;
    for (int i = 0; i < 4; i++) {
        const int row = first + i * step;
        for (int j = 0; j < i; j++)
            lower.entries[i][j] = plait_dense_get(t.square, row, first + j * step);
        const plait_scalar pivot = t.unit ? 1 : plait_dense_get(t.square, row, row);
        if (!has_reciprocal(b.routines, pivot))
            return false;
        lower.entries[i][i] = reciprocal(pivot);
    }
    const plait_tile rows = {plait_dense_at(b, first, 0), step * b.row_stride, b.col_stride};
    b.routines->solve_four(&lower, b.cols, rows);
    return true;
}

/* Some libraries' trsv multiplies by them, whatever their size. */
static bool has_reciprocals(plait_triangle t)
{
    for (int64_t i = 0; i < t.square.rows && !t.unit; i++) {
        if (!has_reciprocal(t.square.routines, plait_dense_get(t.square, i, i)))
            return false;
    }
    return true;
}

/* The BLAS's own trsm runs at a fraction of the rate of its gemm, so halve the triangle until
 * nearly all the work is in products. */
static void solve_by_halves(plait_triangle t, plait_dense b)
{
    /* Beyond SHORT_VECTOR, trsv would call the gemv that overruns: see routines.inc. */
    enum { SHORT_VECTOR = 32 };
    const int64_t n = b.rows;
    if (n == 1) {
        if (!t.unit)
            plait_dense_divide(b, plait_dense_get(t.square, 0, 0));
        return;
    }
    if (b.cols == 1 && n <= SHORT_VECTOR && !t.square.conjugated && has_reciprocals(t)) {
        const plait_triangle_kind kind = kind_of(t, 'L');
        b.routines->trsv(kind, (int)n, stored(t.square), plait_dense_column(b, 0, 0));
        return;
    }
    if (n == 4 && solve_four_rows(t, b))
        return;
    const int64_t half = plait_first_half(n), rest = n - half;
    const int64_t early = t.lower ? 0 : rest, late = t.lower ? half : 0;
    const plait_dense solved = plait_dense_rows(b, early, half);
    const plait_dense waiting = plait_dense_rows(b, late, rest);
    solve_by_halves(on_diagonal(t, early, half), solved);
    plait_dense_multiply(-1, plait_dense_view(t.square, late, early, rest, half), solved, 1,
                         waiting);
    solve_by_halves(on_diagonal(t, late, rest), waiting);
}

void plait_dense_solve(plait_triangle t, plait_dense b)
{
    for (int64_t j = 0; j < b.cols && b.rows > 0; j += CACHED_COLUMNS)
        solve_by_halves(t, plait_dense_cols(b, j, plait_least(CACHED_COLUMNS, b.cols - j)));
}

int64_t plait_dense_first_unusable(plait_dense vector)
{
    return vector.routines->first_unusable(vector.rows * vector.cols, vector.data,
                                           vector.row_stride);
}

int64_t plait_dense_largest(plait_dense vector)
{
    const int64_t at = vector.routines->iamax((int)vector.rows, plait_dense_column(vector, 0, 0));
    return at >= 0 && at < vector.rows ? at : 0; /* BLAS promises nothing about NaNs */
}

double plait_dense_largest_modulus(plait_dense column, double known)
{
    return plait_dense_is_empty(column) ? known
                                        : column.routines->largest_modulus(
                                              column.rows, plait_dense_column(column, 0, 0), known);
}

void plait_squares_add(plait_squares *sum, plait_dense column)
{
    enum { PIECE = 2048 }; /* a piece near the ends of the range is read twice */
    for (int64_t first = 0; first < column.rows && column.cols > 0; first += PIECE)
        column.routines->add_squares((int)plait_least(PIECE, column.rows - first),
                                     plait_dense_column(column, first, 0), sum);
}

static bool may_have_subnormal_pivots(plait_dense a)
{
    for (int64_t j = 0; j < a.rows; j++) {
        const double entry = creal(plait_dense_get(a, j, j));
        if (isgreater(entry, 0) && entry < a.routines->tiny / a.routines->epsilon)
            return true;
    }
    return false;
}

/* MKL's potrf takes a subnormal pivot for one that is not positive. */
static int64_t cholesky_by_columns(plait_dense a)
{
    for (int64_t j = 0; j < a.rows; j++) {
        const plait_dense done = plait_dense_view(a, j, 0, a.rows - j, j);
        const plait_dense column = plait_dense_view(a, j, j, a.rows - j, 1);
        plait_dense_multiply(-1, done, plait_dense_adjoint(plait_dense_rows(done, 0, 1)), 1,
                             column);
        const double pivot = creal(plait_dense_get(column, 0, 0));
        if (!isgreater(pivot, 0))
            return j;
        plait_dense_divide(column, sqrt(pivot));
        plait_dense_set(column, 0, 0, sqrt(pivot));
    }
    return -1;
}

int64_t plait_dense_cholesky(plait_dense a)
{
    if (plait_dense_is_empty(a))
        return -1;
    if (may_have_subnormal_pivots(a))
        return cholesky_by_columns(a);
    const int n = (int)a.rows;
    const int info = a.routines->potrf(is_column_major(a) ? 'L' : 'U', n, stored(a));
    /* OpenBLAS lets a NaN pass. */
    const int64_t factored = info > 0 ? info - 1 : n;
    const int64_t nan =
        plait_dense_first_unusable(plait_dense_rows(plait_dense_diagonal(a), 0, factored));
    return nan >= 0 ? nan : info - 1;
}

void plait_dense_gram_of_lower(plait_dense a)
{
    if (!plait_dense_is_empty(a))
        a.routines->lauum('L', (int)a.rows, stored(a));
}
