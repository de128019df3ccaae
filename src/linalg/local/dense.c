/* BLAS knows only column-major matrices. A row-major source is passed as a transpose, and for a
 * row-major target the whole equation is transposed. */
#include "linalg/local/dense.h"

#include <complex.h>
#include <math.h>
#include <string.h>

plait_dense plait_dense_of(plait_array a)
{
    const plait_routines *routines = plait_routines_for(a.type);
    return (plait_dense){a.data,
                         plait_local_rows(a.dist),
                         plait_local_cols(a.dist),
                         a.row_stride,
                         a.col_stride,
                         routines,
                         routines->is_complex && plait_array_traits(a).conjugated};
}

static bool is_column_major(plait_dense a)
{
    return (a.rows == 1 || a.row_stride == 1) && (a.cols == 1 || a.col_stride >= a.rows);
}

/* The standard BLAS conjugates a matrix only while transposing it. OpenBLAS does so either way. */
#ifdef OPENBLAS_VERSION
#define CONJUGATE_ALONE CblasConjNoTrans
#else
#define CONJUGATE_ALONE CblasNoTrans
#endif

static bool needs_conjugate_copy(plait_dense a)
{
    return CONJUGATE_ALONE == CblasNoTrans && a.conjugated && is_column_major(a);
}

static void conjugate_entries(plait_dense a)
{
    a.conjugated = true;
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++)
            plait_dense_set(a, i, j, plait_dense_get(a, i, j));
    }
}

static plait_stored stored(plait_dense a)
{
    const bool transposed = !is_column_major(a);
    if (transposed)
        a = plait_dense_transposed(a);
    const enum CBLAS_TRANSPOSE forms[2][2] = {{CblasNoTrans, CONJUGATE_ALONE},
                                              {CblasTrans, CblasConjTrans}};
    return (plait_stored){a.data, (int)(a.cols == 1 ? a.rows : a.col_stride),
                          forms[transposed][a.conjugated]};
}

bool plait_dense_overlap(plait_dense a, plait_dense b)
{
    if (plait_dense_is_empty(a) || plait_dense_is_empty(b))
        return false;
    a = is_column_major(a) ? a : plait_dense_transposed(a);
    b = is_column_major(b) ? b : plait_dense_transposed(b);
    const int64_t size = a.routines->size;
    const int64_t a_run = a.rows * size, a_step = stored(a).ld * size;
    const int64_t b_run = b.rows * size, b_step = stored(b).ld * size;
    const int64_t b_extent = (b.cols - 1) * b_step + b_run;

    int64_t start = (int64_t)((uintptr_t)a.data - (uintptr_t)b.data);
    if (start + (a.cols - 1) * a_step + a_run <= 0)
        return false;
    for (int64_t j = 0; j < a.cols && start < b_extent; j++, start += a_step) {
        /* The first of b's columns that ends after this one starts. */
        const int64_t next = start < b_run ? 0 : (start - b_run) / b_step + 1;
        if (next * b_step < start + a_run)
            return true;
    }
    return false;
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
    if (plait_dense_is_empty(dst))
        return;
    if (!plait_dense_runs_down(dst)) {
        src = plait_dense_transposed(src);
        dst = plait_dense_transposed(dst);
    }
    const int64_t run = src.row_stride == 1 && dst.row_stride == 1 ? dst.rows : 1;
    for (int64_t j = 0; j < dst.cols; j++) {
        for (int64_t i = 0; i < dst.rows; i += run)
            memcpy(plait_dense_at(dst, i, j), plait_dense_at(src, i, j),
                   (size_t)(run * dst.routines->size));
    }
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

void plait_dense_divide(plait_dense a, plait_scalar divisor)
{
    const double size = fabs(creal(divisor)) + fabs(cimag(divisor));
    if (size >= 2 * a.routines->tiny && size * a.routines->tiny <= 1) {
        plait_dense_scale(cimag(divisor) == 0 ? 1 / creal(divisor) : 1 / divisor, a);
        return;
    }
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++)
            plait_dense_set(a, i, j, plait_dense_get(a, i, j) / divisor);
    }
}

void plait_dense_swap(plait_dense a, plait_dense b)
{
    if (!plait_dense_runs_down(a)) {
        a = plait_dense_transposed(a);
        b = plait_dense_transposed(b);
    }
    for (int64_t j = 0; j < a.cols && a.rows > 0; j++)
        a.routines->swap((int)a.rows, plait_dense_column(a, 0, j), plait_dense_column(b, 0, j));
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

/* Multiplies by tiles of a that have been conjugated on the side. */
static void multiply_by_copies(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                               plait_dense c)
{
    enum { TILE = 48 };
    plait_scalar room[TILE * TILE];
    for (int64_t k = 0; k < a.cols; k += TILE) {
        for (int64_t i = 0; i < a.rows; i += TILE) {
            const int64_t m = plait_least(TILE, a.rows - i), n = plait_least(TILE, a.cols - k);
            const plait_dense tile = {(char *)room, m, n, 1, m, a.routines, false};
            plait_dense_copy(plait_dense_view(a, i, k, m, n), tile);
            conjugate_entries(tile);
            plait_dense_multiply(alpha, tile, plait_dense_rows(b, k, n), k == 0 ? beta : 1,
                                 plait_dense_rows(c, i, m));
        }
    }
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
        multiply_by_copies(alpha, a, b, beta, c);
    } else if (needs_conjugate_copy(b)) {
        multiply_by_copies(alpha, plait_dense_transposed(b), plait_dense_transposed(a), beta,
                           plait_dense_transposed(c));
    } else if (a.cols == 1 && !a.conjugated && beta == 1) {
        for (int64_t j = 0; j < c.cols; j++)
            c.routines->axpy((int)c.rows, alpha * plait_dense_get(b, 0, j),
                             plait_dense_column(a, 0, 0), plait_dense_column(c, 0, j));
    } else if (by_gemv) {
        const plait_dense as_stored = is_column_major(a) ? a : plait_dense_transposed(a);
        c.routines->gemv((int)as_stored.rows, (int)as_stored.cols, alpha, stored(a),
                         plait_dense_column(b, 0, 0), beta, plait_dense_column(c, 0, 0));
    } else {
        c.routines->gemm((int)c.rows, (int)c.cols, (int)a.cols, alpha, stored(a), stored(b), beta,
                         stored(c));
    }
}

typedef void triangular_routine(plait_triangle_kind, int, int, plait_stored, plait_stored);

static plait_triangle_kind kind_of(plait_triangle t, enum CBLAS_SIDE side)
{
    return (plait_triangle_kind){side,
                                 t.lower == is_column_major(t.square) ? CblasLower : CblasUpper,
                                 t.unit ? CblasUnit : CblasNonUnit};
}

static void call_triangular(triangular_routine *routine, plait_triangle t, plait_dense b)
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
        conjugate_entries(b);
    routine(kind_of(t, left ? CblasLeft : CblasRight), (int)b.rows, (int)b.cols, stored(t.square),
            stored(b));
    if (around)
        conjugate_entries(b);
}

void plait_dense_apply(plait_triangle t, plait_dense b)
{
    call_triangular(b.routines->trmm, t, b);
}

void plait_dense_join_reflectors(plait_triangle t1, plait_dense t12, plait_triangle t2)
{
    plait_dense_scale(-1, t12);
    plait_dense_apply(t1, t12);
    plait_dense_apply(plait_triangle_transposed(t2), plait_dense_transposed(t12));
}

static plait_triangle on_diagonal(plait_triangle t, int64_t first, int64_t count)
{
    t.square = plait_dense_view(t.square, first, first, count, count);
    return t;
}

/* The BLAS's own trsm runs at a fraction of the rate of its gemm, so halve the triangle until
 * nearly all the work is in products. */
static void solve_by_halves(plait_triangle t, plait_dense b)
{
    /* Beyond SHORT_VECTOR, trsv would call the gemv that overruns: see routines.inc. */
    enum { SHORT_COLUMNS = 8, SHORT_VECTOR = 32 };
    const int64_t n = b.rows;
    if (n == 1) {
        if (!t.unit)
            plait_dense_divide(b, plait_dense_get(t.square, 0, 0));
        return;
    }
    if (b.cols == 1 && n <= SHORT_VECTOR && !t.square.conjugated) {
        const plait_triangle_kind kind = kind_of(t, CblasLeft);
        b.routines->trsv(kind, (int)n, stored(t.square), plait_dense_column(b, 0, 0));
        return;
    }
    if (n <= SHORT_COLUMNS && plait_dense_runs_down(b)) {
        call_triangular(b.routines->trsm, t, b);
        return;
    }
    const int64_t half = n > 16 ? (n / 2 + 7) / 8 * 8 : n / 2, rest = n - half;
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
    enum { CACHED_COLUMNS = 384 };
    for (int64_t j = 0; j < b.cols && b.rows > 0; j += CACHED_COLUMNS)
        solve_by_halves(t, plait_dense_cols(b, j, plait_least(CACHED_COLUMNS, b.cols - j)));
}

int64_t plait_dense_first_unusable(plait_dense vector)
{
    for (int64_t i = 0; i < vector.rows && vector.cols > 0; i++) {
        const plait_scalar value = plait_dense_get(vector, i, 0);
        if (value == 0 || isnan(creal(value)) || isnan(cimag(value)))
            return i;
    }
    return -1;
}

int64_t plait_dense_cholesky(plait_dense a)
{
    if (plait_dense_is_empty(a))
        return -1;
    const plait_stored s = stored(a);
    const int n = (int)a.rows;
    int info = 0;
    a.routines->potrf(is_column_major(a) ? "L" : "U", &n, s.data, &s.ld, &info, 1);
    /* OpenBLAS lets a NaN pass. */
    const int64_t factored = info > 0 ? info - 1 : n;
    const int64_t nan =
        plait_dense_first_unusable(plait_dense_rows(plait_dense_diagonal(a), 0, factored));
    return nan >= 0 ? nan : info - 1;
}

void plait_dense_gram_of_lower(plait_dense a)
{
    if (plait_dense_is_empty(a))
        return;
    const plait_stored s = stored(a);
    int info = 0;
    a.routines->lauum("L", &(int){(int)a.rows}, s.data, &s.ld, &info, 1);
}

void plait_dense_lu(plait_dense a, int64_t *pivots)
{
    if (plait_dense_is_empty(a))
        return;
    const plait_stored s = stored(a);
    int from_one[PLAIT_MAX_WIDTH], info = 0;
    a.routines->getrf(&(int){(int)a.rows}, &(int){(int)a.cols}, s.data, &s.ld, from_one, &info);
    for (int64_t j = 0; j < a.cols; j++)
        pivots[j] = from_one[j] - 1;
}

void plait_dense_qr(plait_dense a, plait_dense t)
{
    if (plait_dense_is_empty(a))
        return;
    const plait_stored s = stored(a);
    int info = 0;
    a.routines->geqrt(&(int){(int)a.rows}, &(int){(int)a.cols}, s.data, &s.ld, t.data,
                      &(int){stored(t).ld}, &info);
}
