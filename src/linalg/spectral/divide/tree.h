/*
 * Divide and conquer for a real tridiagonal or bidiagonal matrix, after Cuppen, and Gu and
 * Eisenstat. The matrix is halved down to single entries. Given the halves' vectors, what joins
 * them is a diagonal matrix changed by rank one, whose values are the roots of a secular equation
 * and whose vectors have a closed form.
 *
 * The values need only the first and last row of each half's vectors, so they come first, and leave
 * a tree of merges that takes O(n log n) memory. Each rank then builds its own rows of the vectors
 * from the tree, without a message.
 */
#ifndef PLAIT_SPECTRAL_TREE_H
#define PLAIT_SPECTRAL_TREE_H

#include "linalg/spectral/divide/merge.h"

/* A bidiagonal matrix of order n gets a last column of zeros. Then every part of it has one column
 * more than it has rows, and its last right vector is a null vector. */
typedef struct plait_tree {
    plait_mesh *mesh;
    bool singular;       /* the matrix is bidiagonal */
    bool single;         /* the vectors are floats */
    int64_t order;       /* n, or for a bidiagonal matrix n + 1 */
    int64_t slab;        /* the ranks take this many rows each, in turn, until none is left */
    plait_span own_rows; /* the caller's slab */
    double *values;      /* n, ascending */
    /* The merges that change the caller's rows, each after those of its halves. */
    int64_t merge_count;
    plait_merge *merges;
} plait_tree;

/* A matrix whose rows the ranks take in slabs. */
plait_dist plait_in_slabs(plait_mesh *mesh, int64_t rows, int64_t cols);

/* Local. A tree of order n with the mesh and precision of a. Ranks outside that know no more. */
plait_tree plait_tree_shape(plait_array a, bool singular, int64_t n);
/* Collective over the tree's mesh. Finds the values of a normalised matrix. The last of the n
 * entries of off_diagonal is 0. Close the tree even if the job fails. */
void plait_tree_solve(plait_job *job, const double *diagonal, const double *off_diagonal,
                      plait_tree *tree);
void plait_tree_close(plait_tree *tree);

/* Collective over the job. Gives its ranks the n values, times 2^exponent: eigenvalues ascending,
 * and singular values descending. */
void plait_tree_values(plait_job *job, const plait_tree *tree, int exponent, double *values);
/* Collective over the job. Fills z, which has n rows, with the right or left vectors of those
 * values from number `first` on. */
void plait_tree_vectors(plait_job *job, const plait_tree *tree, plait_side side, int64_t first,
                        plait_array z);

#endif
