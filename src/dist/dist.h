/*
 * The one descriptor. Its two axes divide an array into cells: a part of the rows by a part of
 * the columns. A cell is stored as one local matrix, by one rank or by a line of duplicates. On a
 * grid, a rank holds at most one cell. Tiles and diagonals have many cells for each rank, and
 * nothing else sets them apart.
 *
 * A diagonal keeps the axes of its matrix, and is a column, or if `sideways_`, a row. On tiles,
 * `swapped_` says that the axes are no longer in the order of the table of owners.
 */
#ifndef PLAIT_DIST_PRIVATE_H
#define PLAIT_DIST_PRIVATE_H

#include "dist/axis.h"

enum { ROW, COL };

typedef struct plait_tiling {
    interned kept;
    int64_t tile_rows, tile_count, largest_share;
    coords owners[];
} plait_tiling;

typedef struct cell {
    int64_t part[2];
} cell;

plait_status plait_fault_report(plait_fault fault);

static inline plait_dist faulty_dist(plait_mesh *mesh, plait_fault fault)
{
    const plait_axis empty = faulty_axis(NULL, 0, 0);
    return (plait_dist){.mesh = mesh, .axis_ = {empty, empty}, .fault_ = fault};
}

static inline bool dist_is_sound(const plait_dist *dist)
{
    return dist->mesh && !dist->fault_.format;
}

static inline bool dist_is_grid(const plait_dist *dist)
{
    return !dist->tiling_ && !dist->diagonal_;
}

/* Lists everything that makes two distributions equal. */
void plait_dist_list(signature *facts, const plait_dist *dist);

/* The axis that divides the rows (or columns) into cells. */
plait_axis plait_cell_axis(const plait_dist *dist, int along);
coords plait_cell_holders(const plait_dist *dist, cell which);
/* The cell of a grid that a position would hold. Returns whether it does. */
bool plait_cell_at(const plait_dist *dist, coords place, cell *held);
/* Steps through the cells of a position that have entries, down the columns. Start with
 * *cursor = 0. */
bool plait_next_cell(const plait_dist *dist, coords place, int64_t *cursor, cell *held);

/* The cell of the underlying matrix that holds its entry (row, col), and who holds that. */
cell plait_stored_cell(const plait_dist *dist, int64_t row, int64_t col);
coords plait_stored_holders(const plait_dist *dist, cell stored);
int64_t plait_tile_index(const plait_dist *dist, cell stored);

/* How many ranks hold each entry. */
int plait_dist_duplicates(const plait_dist *dist);
/* No rank holds more entries than this. */
int64_t plait_dist_largest_share(const plait_dist *dist);

#endif
