/* The plans of copies and reductions between matrices, as far as their layouts decide them. */
#ifndef PLAIT_MOVE_PLAN_H
#define PLAIT_MOVE_PLAN_H

#include "copy/plan/pieces.h"

#include <plait/move.h>

typedef struct held_cell {
    cell cell;
    int64_t extent[2];
    int64_t before; /* the entries in the rank's earlier cells */
} held_cell;

/* The cells of one operand that a rank holds, down the columns. */
typedef struct holding {
    const held_cell *cells;
    int64_t count, entries;
} holding;

/* A move as it is planned: transposed if that makes its target column-major, with the simplest op,
 * and with the target's band narrowed to the source's. */
typedef struct bound_move {
    plait_move move;
    bool transposed;
    bool same_layout;
    holding held[2];  /* by SOURCE and TARGET */
    bool overwritten; /* a target overlaps the source on this rank, */
    byte *snapshot;   /* which is therefore copied here first */
} bound_move;

typedef struct binding {
    bound_move *moves;
    memory_block snapshots;
    plait_move *given; /* the user's own moves, which a persistent plan keeps alive */
    bool holds_given;
} binding;

/* Where the collective of a route runs: in the scopes along which these mesh coordinates vary. */
typedef struct route_scope {
    unsigned varying;
    coords root; /* pinned coordinates of those scopes, and of their roots */
} route_scope;

typedef struct move_plan {
    plait_plan plan;
    int count;
    binding bindings[2];
    const struct route *route;
    route_scope scope;
    collective_kind collective; /* of its last stage, if that is one on any rank */
} move_plan;

static inline const bound_move *bound_move_at(const move_plan *self, int index)
{
    return &self->bindings[self->plan.bound].moves[index];
}

static inline const plait_array *operand_of(const plait_move *move, numbering side)
{
    return side == SOURCE ? &move->src : &move->dst;
}

/* Chooses the route and adds its stages. The first binding has the layouts. In route.c. */
bool plait_plan_route(move_plan *self);

/* ---- Phases, for the routes: in phases.c. All that return bool fail only without memory. ---- */

/* The temporary has the source's layout and the target's type. */
typedef enum { IN_SOURCE, IN_TARGET, IN_TEMPORARY } store;

/* What the duplicates of a cell are to a phase. */
typedef enum {
    COPIES,        /* equal: one is read, all are written */
    CONTRIBUTIONS, /* all are read, and combined */
    SLABS          /* each has, or gets, only its own slab of the cell */
} duplicate_role;

typedef struct move_phase {
    phase phase;
    store stores[2]; /* by SOURCE and TARGET, as is the next */
    duplicate_role roles[2];
    bool scales;           /* applies the move's factors */
    int64_t slice, slices; /* of each slab, to bound the temporary */

    /* Worked out by the planner. */
    int slab_axis;
    int64_t temporary_origin[2], temporary_rows;
} move_phase;

/* The phase that does all of a move. */
move_phase plait_whole_phase(const move_plan *self, int index);
/* The phase that takes the first move on from another store to its target. */
move_phase plait_onward_phase(store from, duplicate_role role);
/* The bytes of the temporary that a phase fills, at most. */
int64_t plait_phase_temporary(const move_plan *self, const move_phase *filling);

/* Adds a stage with just this phase. */
bool plait_add_phase_stage(move_plan *self, move_phase only);
/* A piece_finder for the whole phases of all moves. Its data is the move_plan. */
bool plait_find_exchange(piece_stage *found, const void *data);

#endif
