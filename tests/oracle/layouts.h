/*
 * Who holds what, worked out without the library: each index of an axis is looked up in a table
 * that the plain formula filled. Each model carries the library's value for the same thing.
 */
#ifndef ORACLE_LAYOUTS_H
#define ORACLE_LAYOUTS_H

#include "support/harness.h"

enum { MOST_MESH_RANKS = 8, MOST_PIECES = 8, NAME_SIZE = 320 };

/* Adds to a name of NAME_SIZE bytes. */
void append(char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool one_in(uint64_t *random, int chances);
/* From 0 to count - 1. */
int pick(uint64_t *random, int count);

typedef struct model_mesh {
    plait_mesh *handle;
    int rows, cols;
    plait_order order;
    int ranks[MOST_MESH_RANKS]; /* in the order in which they fill the mesh */
    plait_position me;
    char name[NAME_SIZE];
} model_mesh;

/* Collective. Any shape and order, on all ranks of comm or on some of them, shuffled. */
model_mesh random_mesh(uint64_t *random, MPI_Comm comm, bool on_all_ranks);
/* The number of a position, counted in the mesh's order. */
int number_at(const model_mesh *mesh, plait_position position);

typedef enum {
    MULTIVECTOR,
    ONTO_ONE_COL,
    ONTO_ONE_ROW,
    ONTO_EVERY_COL,
    ONTO_EVERY_ROW,
    MATRIX,
    SCALAR_ON_ONE_RANK,
    SCALAR_ON_A_ROW,
    SCALAR_ON_A_COL,
    SCALAR_EVERYWHERE,
    BLOCK_CYCLIC,
    ANY_CYCLIC_AXES,
    SLABS,
    CUT_AXES,
    TILES,
    LAYOUT_KINDS
} layout_kind;

typedef struct model_axis {
    plait_over over;
    int64_t length;
    int *part; /* of each index; for tiles, the tile's row or column */
} model_axis;

typedef struct model_layout {
    const model_mesh *mesh;
    plait_dist dist;
    model_axis rows, cols;
    plait_position owner;
    int tile_rows, tile_cols; /* 0 unless tiled */
    int tile_owners[MOST_PIECES * MOST_PIECES];
    char name[NAME_SIZE];
} model_layout;

/* Named layouts with equal templates are aligned, which the shortcuts need. */
typedef struct model_template {
    int64_t block, align;
} model_template;

model_template random_template(uint64_t *random);
model_layout random_layout(uint64_t *random, layout_kind kind, const model_mesh *mesh,
                           model_template t, int64_t rows, int64_t cols);
void layout_free(model_layout *layout);

/* The holder of an entry, with PLAIT_ALL for a mesh dimension along which it is duplicated. */
plait_position holder_of(const model_layout *layout, int64_t row, int64_t col);
bool is_among(plait_position position, plait_position holder);
/* Whether an index of the rows or columns is in the share of the rank at a position. */
bool in_share(const model_layout *layout, const model_axis *axis, int64_t index,
              plait_position position);

#endif
