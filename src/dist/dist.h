/*
 * The one descriptor. Its two axes divide an array into cells: a part of the rows by a part of
 * the columns. A cell is stored as one local matrix, by one rank or by each rank of a scope. On a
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
    const int *owners; /* the number of each tile's rank in the mesh */
} plait_tiling;

typedef struct cell {
    int64_t part[2];
} cell;

/* The one fault that is reported as PLAIT_ERR_MEMORY. */
plait_fault plait_no_memory_fault(void);
plait_fault plait_freed_list_fault(void);
plait_status plait_fault_report(plait_fault fault);

/* It keeps the mesh, so that a call with it can still fail on all ranks. */
static inline plait_dist faulty_dist(plait_mesh *mesh, plait_fault fault)
{
    const plait_axis empty = faulty_axis(NULL, 0, 0);
    const int64_t serial = mesh ? serial_of(&mesh->life) : ENDED;
    return (plait_dist){.mesh = serial == ENDED ? NULL : mesh,
                        .axis_ = {empty, empty},
                        .mesh_serial_ = serial,
                        .fault_ = fault};
}

/* NULL once the mesh has been freed, when dist->mesh may already be another one. */
static inline plait_mesh *dist_mesh(const plait_dist *dist)
{
    return dist->mesh && serial_of(&dist->mesh->life) == dist->mesh_serial_ ? dist->mesh : NULL;
}

static inline bool tiling_is_alive(const plait_dist *dist)
{
    return serial_of(&dist->tiling_->kept.life) == dist->tiling_serial_;
}

/* Nothing that a distribution points to may be read unless this holds. */
static inline bool dist_is_sound(const plait_dist *dist)
{
    return dist_mesh(dist) && !dist->fault_.format &&
           (dist->tiling_ ? tiling_is_alive(dist)
                          : list_is_alive(&dist->axis_[ROW]) && list_is_alive(&dist->axis_[COL]));
}

/* Why a distribution is not sound; no format if it is. */
plait_fault plait_dist_fault(const plait_dist *dist);

static inline bool dist_is_grid(const plait_dist *dist)
{
    return !dist->tiling_ && !dist->diagonal_;
}

/* plait_dist_view in place. Returns whether the result is sound. */
bool plait_dist_narrow(plait_dist *dist, int64_t row, int64_t col, int64_t m, int64_t n);

/* Lists everything that makes two distributions equal. */
void plait_dist_list(signature *fields, const plait_dist *dist);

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
