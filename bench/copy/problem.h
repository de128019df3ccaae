/* One move, described apart from any library, with its data and its right result. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "../harness/harness.h"

/* p x 1, 1 x p, or rank 0 alone. */
typedef enum { TALL, WIDE, SINGLE } mesh_form;
/* Slabs are uneven, and cut the rows of a tall mesh or the columns of a wide one. Tiles have
 * random owners, and random sizes around the block's. */
typedef enum { CYCLIC, SLABS, TILES } layout_kind;
typedef enum { TIGHT, ODD, POWER_OF_TWO } leading_dimension;
typedef enum { FULL, UPPER, LOWER } matrix_part;

typedef struct side {
    mesh_form mesh;
    int64_t row_block, col_block;
    layout_kind kind;
    leading_dimension ld;
    bool row_major;
    int64_t first_row, first_col; /* of the window that moves; for CYCLIC only */
    plait_type type;              /* 0 stands for double */
} side;

/* target = alpha * source + beta * target, on an m x n window of the target. */
typedef struct shape {
    const char *name;
    int64_t m, n;
    side source, target;
    bool transposed;
    bool scaled;      /* alpha and beta are 2 and 1/2, rather than 1 and 0 */
    bool new_grid;    /* for p?gemr2d alone: each call makes and frees its enclosing grid */
    matrix_part part; /* of a square target */
} shape;

/* A local matrix: all that a rank has of a cyclic layout, or one slab or tile. */
typedef struct patch {
    int64_t rows, cols, ld;
    int64_t *global_rows, *global_cols;
    int64_t tile_row, tile_col;
    size_t offset;
} patch;

typedef struct operand {
    side side;
    int64_t m, n;       /* the window */
    int64_t rows, cols; /* the array around it */
    int mesh_rows, mesh_cols;
    int64_t tile_rows, tile_cols, *row_cuts, *col_cuts; /* for slabs and tiles */
    int *owners;                                        /* of the tiles, column by column */
    patch *patches;
    int64_t patch_count;
    size_t element, bytes;
    char *data;
} operand;

typedef struct problem {
    shape shape;
    double alpha, beta;
    operand source, target;
    char *expected; /* laid out like target.data */
    size_t share;   /* the bytes that an average rank moves; both operands have this much room */
} problem;

/* Every byte of a target before a move. As a number it is an ordinary one in each type. */
enum { BACKGROUND = 0x40 };

/* The bytes that move, over all ranks. */
double shape_bytes(const shape *s);

problem problem_create(const shape *s);
void problem_free(problem *p);
void problem_reset(const problem *p);
bool problem_is_solved(const problem *p);

#endif
