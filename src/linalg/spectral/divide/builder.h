/* The vectors of a tree are a product: Q = diag(Q1, Q2) G U, with a merge's rotations G, the
 * vectors U of its roots, and Q1 and Q2 made likewise. A rank multiplies out its own slab of rows,
 * and computes the entries of U as it meets them. */
#ifndef PLAIT_SPECTRAL_BUILDER_H
#define PLAIT_SPECTRAL_BUILDER_H

#include "linalg/spectral/divide/tree.h"
#include "linalg/spectral/kernels/level1.h"

#include <string.h>

typedef struct plait_builder {
    const plait_spectral_kernels *kernels;
    const plait_tree *tree;
    plait_type type; /* real */
    bool left;
    int64_t count;
    const int *wanted; /* the sources of `count` columns of the last merge */

    plait_dense result, spare; /* of one shape */
    plait_dense panel;         /* one long column: room for some of U */
    /* Scratch, with an entry for each column of the tree. */
    double *poles, *weights;
    int *nonzero, *roots;
} plait_builder;

/* ---- upward.c and downward.c ----------------------------------------------------------- */

/* From the leaves up, the factors' zeros save work. `result` is the slab, and gets the wanted
 * columns first. */
void plait_build_upward(const plait_builder *b);
/* From the top down, all work is on the wanted columns. `result` is their transpose, and is right
 * in the slab. */
void plait_build_downward(const plait_builder *b);

/* ---- root_vectors.c -------------------------------------------------------------------- */

/* The poles of a merge, weighted for the builder's side: all, or those whose columns are marked. */
plait_poles plait_poles_of(const plait_builder *b, const plait_merge *merge, const int *marks);
/* U in the rows of some poles and the columns of some roots, as many as fit the panel. */
plait_dense plait_root_vectors(const plait_builder *b, const plait_merge *merge, plait_poles poles,
                               const int *roots, int64_t count);

/* The rotations before this one act on the other side only. */
static inline int plait_first_rotation(const plait_builder *b, const plait_merge *merge)
{
    return merge->singular && b->left;
}

static inline plait_dense plait_column_of(plait_dense a, int64_t col)
{
    return plait_dense_cols(a, col, 1);
}

/* Most columns are too short to repay a call of BLAS. */
static inline void plait_copy_column(plait_dense from, int64_t i, plait_dense to, int64_t j)
{
    memcpy(plait_dense_at(to, 0, j), plait_dense_at(from, 0, i),
           (size_t)(to.rows * to.routines->size));
}

#endif
