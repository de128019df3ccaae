/* The storage that a plan runs on. Plans are worked out from layouts alone, and bound later. */
#ifndef PLAIT_BINDING_H
#define PLAIT_BINDING_H

#include "copy/local/patch.h"

#include <plait/move.h>

typedef struct held_cell {
    cell cell;
    int64_t extent[2];
} held_cell;

/* The cells of one operand that a rank holds, down the columns. */
typedef struct holding {
    const held_cell *cells;
    int64_t count;
} holding;

/* A move as it is planned: turned so that its target is column-major, with the simplest op, and
 * with the target's band narrowed to the source's. */
typedef struct bound_move {
    plait_move move;
    bool turned;
    bool same_layout;
    holding held[2];    /* by SOURCE and TARGET, as is the next */
    region *regions[2]; /* of each held cell */
    region *originals;  /* the source's regions, if `regions` are those of a snapshot */
    bool snapshot;
} bound_move;

typedef struct binding {
    bound_move *moves;
    int count;
    extent snapshots; /* of the sources that targets overlap on this rank */
    struct footprint *footprints;
} binding;

/* Sets up for the layouts of `moves`, as `rank` holds them, without looking at their storage. If
 * `turning`, row-major targets are planned transposed. Returns false without memory. */
bool plait_binding_init(binding *self, int count, const plait_move *moves, bool turning, int rank,
                        pool *memory);
/* A second binding for the same layouts. */
bool plait_binding_clone(const binding *self, pool *memory, binding *clone);

/* Binds to the storage and factors of `moves`, and allocates snapshots where they overlap. */
plait_status plait_binding_set(binding *self, const plait_move *moves);
/* Fills the snapshots, before anything is written. */
void plait_binding_take_snapshots(const binding *self, const workspace *work);
void plait_binding_release(binding *self);

/* The region of one held cell. */
region plait_cell_region(const plait_array *a, cell held, numbering by);

#endif
