/*
 * One merge. In the basis of its halves' vectors, a tridiagonal matrix is D + z z^T. A bidiagonal
 * one is D with z^T in place of one row, where D has a 0, so its Gram matrix is D^2 + z z^T.
 *
 * Columns that hardly feel z are deflated: they keep their value and their vector. The others are
 * the poles of the secular equation, 1 + sum z_i^2 / (d_i - x) = 0, which has as many roots.
 */
#ifndef PLAIT_SPECTRAL_MERGE_H
#define PLAIT_SPECTRAL_MERGE_H

#include "linalg/job/workspace.h"
#include "linalg/spectral/kernels/kernels.h"

/* (kept, deflated) = (c kept + s deflated, c deflated - s kept) */
typedef struct plait_rotation {
    int kept, deflated;
    double c, s;
} plait_rotation;

/* Columns count from `first`. Every list has room for one entry a column. */
typedef struct plait_merge {
    int64_t first;
    int size, left_size;
    bool singular;

    /* For singular values, the first rotation mixes the null vectors, on the right side only. */
    int rotation_count;
    plait_rotation *rotations;

    int pole_count;
    int *pole_columns;
    double *poles; /* ascending, and divided by `scale`, as are the roots */
    double scale;
    /* These five follow each other, `size` apart. The vector of root j is weights / (poles - root
     * j) times right_factors[j]. A left one has poles * weights instead, and -1 for the pole at 0.
     */
    double *weights, *origins, *offsets, *right_factors, *left_factors;

    /* For each column of the result: the number of its root, or ~ the column that it was. */
    int *sources;
} plait_merge;

/* For each column of a merge: its value, and the first and last entry of its right vector. */
typedef struct plait_outline {
    double *values, *top, *bottom;
} plait_outline;

/* The entries that join the halves. */
typedef struct plait_coupling {
    double diagonal, off_diagonal;
    double epsilon; /* of the type in which the vectors are wanted */
} plait_coupling;

/* ---- deflate.c ------------------------------------------------------------------------- */

/* Finds the rotations and poles, with z in `weights`, and rotates the outline. Lists the deflated
 * columns by ascending value, a null vector last. `z` is scratch. */
void plait_deflate(plait_merge *merge, plait_coupling coupling, plait_outline outline, double *z,
                   int *deflated);

/* ---- secular.c ------------------------------------------------------------------------- */

/* Some roots of 1 + sum weights / (poles - x), for positive weights, each at its own index of the
 * lists. False if one does not converge. */
bool plait_secular_roots(const plait_spectral_kernels *kernels, plait_poles poles,
                         plait_span wanted, double *origins, double *offsets);
/* The |z_i| for which the merge's roots, as computed, are exact. Vectors made from these are
 * orthogonal however close the roots are. */
double plait_exact_weight(const plait_spectral_kernels *kernels, const plait_merge *merge, int i);

static inline plait_point plait_root_of(const plait_merge *merge, int j)
{
    return (plait_point){merge->origins[j], merge->offsets[j]};
}

#endif
