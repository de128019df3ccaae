/* A matrix as ScaLAPACK's routines are given it: a descriptor, a pointer and a starting place. */
#ifndef PLAIT_SCALAPACK_MATRIX_H
#define PLAIT_SCALAPACK_MATRIX_H

#include <plait/array.h>

/* Descriptor types. */
enum { PLAIN_BLOCKS = 1, WITH_FIRST_BLOCK = 2 };
/* As a source: every grid row or column has all of this dimension. */
enum { REPLICATED = -1 };

/* Outside the grid, all but the context are -1. */
typedef struct grid {
    int context, rows, cols, my_row, my_col;
} grid;

typedef struct dimension {
    int length, first_block, block, source;
    int start; /* of the submatrix, from 1 */
} dimension;

typedef struct matrix {
    grid grid;
    int descriptor_type;
    dimension rows, cols;
    int ld;
    void *data;
    plait_mesh *mesh; /* NULL until grids.c has found it one */
} matrix;

/* As a routine gets it. The submatrix starts at (row, col), counted from 1. */
typedef struct argument {
    const void *data;
    int row, col;
    const int *descriptor;
} argument;

grid plait_grid_of(int context);

static inline bool is_member(grid g)
{
    return g.my_row >= 0 && g.my_row < g.rows && g.my_col >= 0 && g.my_col < g.cols;
}

/* Whether all of ScaLAPACK takes the descriptor, and not only the PBLAS. */
static inline bool is_plain(const matrix *a)
{
    return a->descriptor_type == PLAIN_BLOCKS && a->rows.source != REPLICATED &&
           a->cols.source != REPLICATED;
}

/* Outside the descriptor's grid, reads only its type and its context. */
void plait_read_matrix(const argument *given, matrix *a);
void plait_write_descriptor(const matrix *a, int *descriptor);

/* How much of a valid dimension falls to one of `parts` grid rows or columns. */
int64_t plait_dimension_share(dimension d, int part, int parts);
/* The same for its first `index` entries. */
int64_t plait_share_before(dimension d, int64_t index, int part, int parts);

/* What a rank of the grid has of an m x n submatrix, from element `offset` of its data on. */
typedef struct own_window {
    int64_t offset, rows, cols;
} own_window;

own_window plait_own_window(const matrix *a, int m, int n);

/* The place in the grid of the one rank that has all of an m x n submatrix, or -1. */
int plait_only_holder(const matrix *a, int m, int n);

/* Whether two m x n submatrices on one grid plainly have each entry on the same ranks. */
bool plait_matrices_coincide(const matrix *a, const matrix *b, int m, int n);

#endif
