/* The factorisations without their checks, and their parts. */
#ifndef PLAIT_LINALG_FACTOR_H
#define PLAIT_LINALG_FACTOR_H

#include "linalg/blas/algorithms.h"

/* A working copy for a factorisation of about `flops` times the cube of its order. */
static inline plait_working plait_open_for_factoring(plait_job *job, plait_array a, double flops)
{
    const double order = (double)plait_least(a.dist.rows, a.dist.cols);
    return plait_working_open(job, a, (plait_usage){PLAIT_UPDATE, flops * order, true});
}

/* ---- pivots.c -------------------------------------------------------------------------- */

/* Applies `count` swaps to the rows of b. */
void plait_swap_rows(plait_job *job, plait_array b, const int64_t *pivots, int64_t count,
                     bool backward);
/* Gives each panel of L, `width` columns of a, the swaps of all later panels. */
void plait_swap_behind(plait_job *job, plait_array a, const int64_t *pivots, int64_t width);
/* Applies the swaps of one panel, except that the top rows go to `pulled` instead of into a.
 * `top` is room for those rows beside the columns of a. */
void plait_pull_rows(plait_job *job, plait_array a, const int64_t *pivots, plait_array top,
                     plait_array pulled);

/* ---- lu.c and qr.c. The matrix to factor is the job's first operand. ------------------- */

/* Fails the job, after completing the factors, if a pivot is zero or NaN. */
void plait_factor_lu(plait_job *job, plait_array a, int64_t *pivots);
void plait_factor_qr(plait_job *job, plait_array a, plait_scalar *tau);

typedef struct plait_reflectors {
    plait_array vectors;
    const plait_scalar *tau;
    bool conjugated, transposed; /* what to make of Q */
} plait_reflectors;

/* c = Q * c */
void plait_reflect(plait_job *job, plait_reflectors q, plait_array c);
/* The same for a few columns, and at least one reflector. */
void plait_reflect_few(plait_job *job, plait_reflectors q, plait_array c);

/* Puts the zeros and ones that are not stored on top of a panel of vectors. */
static inline void plait_complete_vectors(plait_array v)
{
    plait_make_identity(plait_upper(plait_rows(v, 0, v.dist.cols), 0));
}

#endif
