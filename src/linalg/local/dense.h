/* Matrices in one rank's memory. With two strides and a flag, transposes and conjugates are
 * views here too, and dense.c alone turns them into the flags of BLAS. One stride is always 1,
 * and a matrix that is written is never conjugated. */
#ifndef PLAIT_LINALG_DENSE_H
#define PLAIT_LINALG_DENSE_H

#include "linalg/local/routines.h"

typedef struct plait_dense {
    char *data;
    int64_t rows, cols, row_stride, col_stride;
    const plait_routines *routines;
    bool conjugated;
} plait_dense;

/* The indices in [first, end). */
typedef struct plait_span {
    int64_t first, end;
} plait_span;

typedef struct plait_triangle {
    plait_dense square;
    bool lower, unit;
} plait_triangle;

static inline int64_t plait_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t plait_greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t plait_span_length(plait_span span)
{
    return plait_greatest(span.end - span.first, 0);
}

static inline plait_span plait_span_common(plait_span a, plait_span b)
{
    return (plait_span){plait_greatest(a.first, b.first), plait_least(a.end, b.end)};
}

/* About half of n >= 2, in the multiples that vector kernels like. */
static inline int64_t plait_first_half(int64_t n)
{
    const int64_t unit = n > 16 ? 8 : n > 4 ? 4 : 1;
    return (n / 2 + unit - 1) / unit * unit;
}

/* ---- Views ----------------------------------------------------------------------------- */

/* The calling rank's share, whatever trapezoid the array has. */
plait_dense plait_dense_of(plait_array a);

static inline bool plait_dense_is_empty(plait_dense a)
{
    return a.rows == 0 || a.cols == 0;
}

static inline char *plait_dense_at(plait_dense a, int64_t row, int64_t col)
{
    return a.data + (row * a.row_stride + col * a.col_stride) * a.routines->size;
}

static inline plait_dense plait_dense_view(plait_dense a, int64_t row, int64_t col, int64_t m,
                                           int64_t n)
{
    a.data = m > 0 && n > 0 ? plait_dense_at(a, row, col) : NULL;
    a.rows = m;
    a.cols = n;
    return a;
}

static inline plait_dense plait_dense_window(plait_dense a, plait_span rows, plait_span cols)
{
    return plait_dense_view(a, rows.first, cols.first, plait_span_length(rows),
                            plait_span_length(cols));
}

static inline plait_dense plait_dense_rows(plait_dense a, int64_t first, int64_t count)
{
    return plait_dense_view(a, first, 0, count, a.cols);
}

static inline plait_dense plait_dense_cols(plait_dense a, int64_t first, int64_t count)
{
    return plait_dense_view(a, 0, first, a.rows, count);
}

static inline plait_dense plait_dense_transposed(plait_dense a)
{
    return (plait_dense){a.data,       a.cols,     a.rows,      a.col_stride,
                         a.row_stride, a.routines, a.conjugated};
}

static inline plait_dense plait_dense_conjugated(plait_dense a)
{
    a.conjugated = a.routines->is_complex && !a.conjugated;
    return a;
}

static inline plait_dense plait_dense_adjoint(plait_dense a)
{
    return plait_dense_transposed(plait_dense_conjugated(a));
}

static inline plait_triangle plait_triangle_transposed(plait_triangle t)
{
    return (plait_triangle){plait_dense_transposed(t.square), !t.lower, t.unit};
}

static inline plait_triangle plait_triangle_adjoint(plait_triangle t)
{
    return (plait_triangle){plait_dense_adjoint(t.square), !t.lower, t.unit};
}

static inline plait_triangle plait_dense_lower(plait_dense square, plait_unit unit)
{
    return (plait_triangle){square, true, unit == PLAIT_UNIT};
}

static inline plait_triangle plait_dense_upper(plait_dense square, plait_unit unit)
{
    return (plait_triangle){square, false, unit == PLAIT_UNIT};
}

/* Whether walking down the columns follows memory, in runs as long as can be. */
static inline bool plait_dense_runs_down(plait_dense a)
{
    return a.cols == 1 || (a.rows != 1 && a.row_stride == 1);
}

static inline plait_strided plait_dense_column(plait_dense a, int64_t first_row, int64_t col)
{
    return (plait_strided){plait_dense_at(a, first_row, col), (int)a.row_stride};
}

/* ---- Arithmetic ------------------------------------------------------------------------ */

plait_scalar plait_dense_get(plait_dense a, int64_t row, int64_t col);
void plait_dense_set(plait_dense a, int64_t row, int64_t col, plait_scalar value);
/* Copies what is stored, without conjugating. */
void plait_dense_copy(plait_dense src, plait_dense dst);
void plait_dense_conjugate(plait_dense a);
/* With alpha 0, a is not read. */
void plait_dense_scale(plait_scalar alpha, plait_dense a);
/* Overflows or underflows only if the result does. */
plait_scalar plait_quotient(plait_scalar dividend, plait_scalar divisor);
/* Right even if the reciprocal of the divisor is out of range. */
void plait_dense_divide(plait_dense a, plait_scalar divisor);
void plait_dense_swap(plait_dense a, plait_dense b);
void plait_dense_swap_rows(plait_swaps swaps, plait_dense x, plait_dense y);

/* c = alpha * a * b + beta * c */
void plait_dense_multiply(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                          plait_dense c);
/* c += alpha * diag(weights) * b. With `real`, the imaginary parts of the weights are ignored. */
void plait_dense_add_weighted(plait_scalar alpha, plait_dense weights, bool real, plait_dense b,
                              plait_dense c);
/* b = t * b */
void plait_dense_apply(plait_triangle t, plait_dense b);
/* b = inv(t) * b. It is fastest if the rows of b are contiguous. */
void plait_dense_solve(plait_triangle t, plait_dense b);
/* b = b * inv(t) */
static inline void plait_dense_solve_right(plait_dense b, plait_triangle t)
{
    plait_dense_solve(plait_triangle_transposed(t), plait_dense_transposed(b));
}

/* The largest of `known` and the moduli in a column, or NaN if any is. */
double plait_dense_largest_modulus(plait_dense column, double known);
void plait_squares_add(plait_squares *sum, plait_dense column);
/* The first zero or NaN in a column vector, or -1. */
int64_t plait_dense_first_unusable(plait_dense vector);
/* Where a column vector, which is not empty, has its largest |real part| + |imaginary part|. */
int64_t plait_dense_largest(plait_dense vector);

static inline plait_dense plait_dense_diagonal(plait_dense a)
{
    a.rows = plait_least(a.rows, a.cols);
    a.cols = 1;
    a.row_stride += a.col_stride;
    return a;
}

/* ---- LAPACK ---------------------------------------------------------------------------- */

/* Factors the lower triangle. Returns the first column whose pivot is not positive, or -1. */
int64_t plait_dense_cholesky(plait_dense a);
/* The lower triangle L becomes that of L^H * L. It must be column-major. */
void plait_dense_gram_of_lower(plait_dense a);

#endif
