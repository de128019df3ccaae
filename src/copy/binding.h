/* Plans are worked out from layouts alone. Binding gives them storage and factors. */
#ifndef PLAIT_BINDING_H
#define PLAIT_BINDING_H

#include "copy/routes/move_plan.h"

/* The cells that a position holds. Returns false without memory. */
bool plait_find_cells(const plait_dist *dist, coords place, pool *memory, holding *held);

/* Sets up for the layouts of a move, as `rank` holds them, without looking at its storage. With
 * `transposed`, the move's transpose is planned. Returns false without memory. */
bool plait_bound_move_init(bound_move *self, const plait_move *given, bool transposed, int rank,
                           pool *memory);

/* Binds to the storage and factors of `moves`. */
void plait_binding_set(binding *self, int count, const plait_move *moves);
/* Allocates a snapshot of each source that has since been marked as overwritten. */
plait_status plait_binding_reserve_snapshots(binding *self, int count);
/* Fills the snapshots, before anything is written. */
void plait_binding_take_snapshots(const binding *self, int count, const workspace *work);

static inline region tile_region(plait_tile tile, plait_type type, numbering by)
{
    const int64_t size = size_of(type);
    return (region){
        tile.data, {tile.row_stride * size, tile.col_stride * size}, .by = {by, by}, .type = type};
}

/* The one cell that a rank holds of a grid. */
static inline region share_region(const plait_array *a, numbering by)
{
    return tile_region((plait_tile){a->data, a->row_stride, a->col_stride}, a->type, by);
}

/* A held cell of an operand, or of the source's snapshot if it has one. */
region plait_bound_region(const bound_move *self, numbering operand, int64_t index);

/* In footprints.c. Marks the moves whose sources are overwritten, and fails if targets share an
 * entry. */
plait_status plait_moves_find_overlaps(bound_move *moves, int count);

/* The axis along which a cell's entries are adjacent. */
static inline int inner_axis_of(const region *where, const held_cell *of)
{
    const int64_t size = size_of(where->type);
    return where->stride[ROW] == size && of->extent[ROW] > 1 ? ROW
           : where->stride[COL] == size                      ? COL
                                                             : ROW;
}

#endif
