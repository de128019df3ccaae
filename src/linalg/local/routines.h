/* Everything that depends on the element type, as one table for each type. Matrices are
 * column-major, as BLAS and LAPACK want them. */
#ifndef PLAIT_LINALG_ROUTINES_H
#define PLAIT_LINALG_ROUTINES_H

#include <plait.h>

/* An argument of BLAS: the stored matrix, and what to make of it. */
typedef struct plait_stored {
    void *data;
    int ld;
    char form; /* 'N', 'T' or 'C' */
} plait_stored;

typedef struct plait_strided {
    void *data;
    int step;
} plait_strided;

typedef struct plait_triangle_kind {
    char side, half, unit; /* 'L' or 'R'; 'L' or 'U'; 'U' or 'N' */
} plait_triangle_kind;

/* Entries of a list of swaps, beside row numbers. */
enum { PLAIT_SWAP_SKIP = -1, PLAIT_SWAP_CLEAR = -2 };

/* Row i of one matrix is swapped with row with[i] of another, or of the same, for each i in
 * [first, end). */
typedef struct plait_swaps {
    const int64_t *with;
    int64_t first, end;
    bool backward;
} plait_swaps;

/* A lower triangle, with the reciprocals of its diagonal. */
typedef struct plait_four_rows {
    plait_scalar entries[4][4];
} plait_four_rows;

typedef struct plait_weighting {
    int imaginary_sign; /* of the weights: 1, -1 or 0 */
    bool conjugate_x;
    plait_scalar alpha;
} plait_weighting;

/* A sum of squares that stays in range: tiny, ordinary and huge terms are summed apart, each with
 * a fixed scale. Sums of several ranks are combined by adding each of the three. */
typedef struct plait_squares {
    double tiny, ordinary, huge;
} plait_squares;

/* The root times 2^exponent, with all its digits even if the root itself is subnormal. */
double plait_squares_scaled_root(plait_squares sum, int exponent);

static inline double plait_squares_root(plait_squares sum)
{
    return plait_squares_scaled_root(sum, 0);
}

typedef struct plait_routines {
    int64_t size;
    bool is_complex;
    double tiny, huge; /* the range of normal numbers */
    double epsilon;

    plait_scalar (*load)(const void *entry);
    void (*store)(void *entry, plait_scalar value);
    /* sums[i * sum_step] += |x[i]| */
    void (*add_moduli)(int n, plait_strided x, double *sums, int sum_step);
    void (*add_squares)(int n, plait_strided x, plait_squares *sum);
    /* The largest of `known` and the moduli, or NaN if any is. */
    double (*largest_modulus)(int64_t n, plait_strided x, double known);
    void (*copy)(int64_t rows, int64_t cols, plait_tile src, plait_tile dst);
    /* x[i] *= factors[i] */
    void (*multiply_entries)(int64_t n, bool conjugate_factors, plait_strided factors,
                             plait_strided x);
    void (*conjugate)(int64_t n, plait_strided x);
    /* y[i] += alpha * weights[i * step] * x[i] */
    void (*add_weighted)(int64_t n, plait_weighting how, const void *weights, int64_t step,
                         plait_strided x, plait_strided y);
    /* The first zero or NaN, or -1. */
    int64_t (*first_unusable)(int64_t n, const void *x, int64_t step);
    void (*swap_rows)(plait_swaps swaps, int64_t cols, plait_tile x, plait_tile y);
    /* b = inv(t) * b, where b has four rows. */
    void (*solve_four)(const plait_four_rows *t, int64_t cols, plait_tile b);

    void (*scal)(int n, plait_scalar alpha, plait_strided x);
    /* y += x */
    void (*add)(int n, plait_strided x, plait_strided y);
    plait_scalar (*dot)(int n, bool conjugate_x, plait_strided x, plait_strided y);
    void (*swap)(int n, plait_strided x, plait_strided y);
    /* Counts from 0. */
    int64_t (*iamax)(int n, plait_strided x);
    /* a is stored as m x n. */
    void (*gemv)(int m, int n, plait_scalar alpha, plait_stored a, plait_strided x,
                 plait_scalar beta, plait_strided y);
    void (*ger)(int m, int n, plait_scalar alpha, plait_strided x, bool conjugate_y,
                plait_strided y, plait_stored a);
    void (*trsv)(plait_triangle_kind kind, int n, plait_stored t, plait_strided x);
    void (*gemm)(int m, int n, int k, plait_scalar alpha, plait_stored a, plait_stored b,
                 plait_scalar beta, plait_stored c);
    void (*trmm)(plait_triangle_kind kind, int m, int n, plait_stored t, plait_stored b);

    /* Returns LAPACK's info. */
    int (*potrf)(char half, int n, plait_stored a);
    void (*lauum)(char half, int n, plait_stored a);
} plait_routines;

/* NULL unless the type is floating-point. */
const plait_routines *plait_routines_for(plait_type type);

#endif
