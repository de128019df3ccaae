/* The inner loops that BLAS lacks, compiled once for each instruction set. Their rounding depends
 * on the set, so one rank computes each result and shares it. */
#ifndef PLAIT_SPECTRAL_KERNELS_H
#define PLAIT_SPECTRAL_KERNELS_H

#include <plait/base.h>

enum {
    PLAIT_COLUMN_GROUP = 4, /* neighbouring columns that a rank holds, and a kernel takes at once */
    PLAIT_PADDING = 16,     /* the elements in the longest SIMD vector */
    PLAIT_SAMPLES = 8
};

/* Some groups of columns of a lower triangle. Its order is padded with zeros to a multiple of
 * PLAIT_PADDING, and as many entries above the diagonal are zeros too. */
typedef struct plait_column_groups {
    void *data; /* row 0 of the first column */
    int64_t ld, order;
    int64_t count, first, period; /* group g starts at column first + g * period */
    bool backward;                /* the order in which to read them */
} plait_column_groups;

/* The poles of a secular equation, each with a weight. */
typedef struct plait_poles {
    int64_t count;
    const double *at, *weights;
    bool squared; /* for singular values, the equation has the squares of `at` */
} plait_poles;

/* A point is kept as its offset from the nearest pole, so that its distance from every pole is
 * known to nearly the last bit. */
typedef struct plait_point {
    double origin, offset;
} plait_point;

/* to - from, or the difference of their squares. */
static inline double plait_gap(bool squared, double from, double to)
{
    return (to - from) * (squared ? to + from : 1);
}

/* Several points at once, one in each SIMD lane. For each: the sums of weights / (poles - x) over
 * the poles below it and over those above, and their derivatives. */
typedef struct plait_samples {
    double origins[PLAIT_SAMPLES], offsets[PLAIT_SAMPLES];
    double values[2][PLAIT_SAMPLES], slopes[2][PLAIT_SAMPLES];
} plait_samples;

/* For the vector t = weights / (poles - x): |t|^2, |at * t|^2, and its products with two rows. */
typedef struct plait_vector_sums {
    double squares, weighted_squares, top, bottom;
} plait_vector_sums;

typedef struct plait_spectral_kernels {
    /* y += H * x, where H is Hermitian and has only these columns in its lower triangle. It reads
     * each entry once. Indexed by type - PLAIT_FLOAT. */
    void (*hemv[4])(const plait_column_groups *a, const void *x, void *y);
    /* H -= v * w^T + w * v^T, and then the same, still in one pass. For real types only. */
    void (*syr2_symv[2])(const plait_column_groups *a, const void *v, const void *w, const void *x,
                         void *y);

    void (*sample)(const plait_poles *poles, plait_samples *samples);
    /* The product over j of (root j - pole) / (others.at[j] - pole). */
    double (*root_ratios)(plait_poles others, const double *origins, const double *offsets,
                          double pole);
    plait_vector_sums (*vector_sums)(plait_poles poles, plait_point x, const double *top,
                                     const double *bottom);
    /* vector = factor * weights / (poles - x), in floats or doubles. Indexed like hemv. */
    void (*secular_vector[2])(plait_poles poles, plait_point x, double factor, void *vector);
} plait_spectral_kernels;

extern const plait_spectral_kernels plait_spectral_portable, plait_spectral_avx2,
    plait_spectral_avx512;

/* The widest set that the CPU has and PLAIT_SIMD allows. */
const plait_spectral_kernels *plait_spectral_kernels_select(void);

#endif
