/* Who holds what of a sound array. Short calls ask this often, so unlike the public queries these
 * neither copy the descriptor nor check it again. */
#ifndef PLAIT_LINALG_HOLDERS_H
#define PLAIT_LINALG_HOLDERS_H

#include "linalg/local/numbering.h"

/* plait_dense_of, plait_array_traits and plait_dist_is_grid */
plait_dense plait_share_of(const plait_array *a);
plait_traits plait_traits_of(const plait_array *a);
bool plait_is_grid(const plait_dist *dist);

/* How many parts the lines are dealt over; 1 for tiles and diagonals. */
int plait_parts_of(plait_lines lines);
/* True only if two grids on one mesh deal these lines, which are as many, to the same parts. */
bool plait_lines_match(plait_lines one, plait_lines other);
/* True only if each rank of a grid's mesh holds either all of `src`, or its own part of `dst`. */
bool plait_lines_cover(plait_lines src, plait_lines dst);
/* True only if both are grids that give every rank the same entries. */
bool plait_same_places(const plait_dist *one, const plait_dist *other);

/* The ranks that hold the same entries of a grid, and the place of one among them. */
typedef struct plait_duplicates {
    int index, count;
} plait_duplicates;

plait_duplicates plait_duplicates_at(const plait_dist *dist, plait_position position);

static inline plait_duplicates plait_duplicates_of(plait_dist dist)
{
    return plait_duplicates_at(&dist, plait_mesh_position(dist.mesh));
}

/* Of ranks that hold the same entries, only one may count them in a sum. */
static inline bool plait_is_first_duplicate(const plait_dist *dist)
{
    return plait_duplicates_at(dist, plait_mesh_position(dist->mesh)).index == 0;
}

/* Whether an axis is dealt over the mesh's rows, or its columns. */
bool plait_deals_over(const plait_dist *dist, plait_over dimension);

#endif
