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
} matrix;

grid plait_grid_of(int context);

static inline bool is_member(grid g)
{
    return g.my_row >= 0 && g.my_row < g.rows && g.my_col >= 0 && g.my_col < g.cols;
}

/* Outside the descriptor's grid, reads only its type and its context. */
matrix plait_read_matrix(const void *data, int row, int col, const int *descriptor);
void plait_write_descriptor(const matrix *a, int *descriptor);

/* How much of a valid dimension falls to one of `parts` grid rows or columns. */
int64_t plait_dimension_share(dimension d, int part, int parts);

/* The m x n submatrix, on a mesh that stands for a's grid. */
plait_array plait_matrix_window(const matrix *a, plait_mesh *mesh, plait_type type, int m, int n);

/* Whether two m x n submatrices on one grid plainly have each entry on the same ranks. */
bool plait_matrices_coincide(const matrix *a, const matrix *b, int m, int n);
/* The calling rank's part of the m x n submatrix, on a mesh of that rank alone. */
plait_array plait_matrix_part(const matrix *a, plait_mesh *alone, plait_type type, int m, int n);

#endif
