/*
 * What the two kinds of plan for tensors share: copies, and ghost cells. A piece of either is a
 * box. Each tensor is walked along its axes in an order that all ranks have settled on. The first
 * two are the engine's ROW and COL, and the others number the planes.
 */
#ifndef PLAIT_TENSOR_PLAN_H
#define PLAIT_TENSOR_PLAN_H

#include "copy/plan/pieces.h"
#include "tensor/moves/ghosts.h"

/* The arguments of a call. Moves have two tensors each: the source, and then the target. */
typedef struct tensor_list {
    int count; /* of the moves, or else of the fields */
    const plait_tensor_move *moves;
    const plait_tensor *fields;
    const ghost_exchange *ghosts; /* NULL for moves */
    axis_order *orders;           /* of each tensor's strides: this rank's, or those settled on */
} tensor_list;

static inline int tensor_count(const tensor_list *self)
{
    return self->ghosts ? self->count : 2 * self->count;
}

static inline const plait_tensor *given_tensor(const tensor_list *self, int index)
{
    if (self->ghosts)
        return &self->fields[index];
    return index % 2 == SOURCE ? &self->moves[index / 2].src : &self->moves[index / 2].dst;
}

/* With an alpha of 0, the source is not read, and the target is scaled where it lies. */
static inline const plait_tensor *used_tensor(const tensor_list *self, int index)
{
    const bool is_unread =
        !self->ghosts && index % 2 == SOURCE && self->moves[index / 2].alpha == 0;
    return given_tensor(self, index + is_unread);
}

/* The indices that a call reads or writes on this rank. */
static inline box used_box(const tensor_list *self, int index)
{
    const plait_tensor *const t = used_tensor(self, index);
    return self->ghosts ? ghost_hull(self->ghosts, t, tensor_own_box(t)) : tensor_own_box(t);
}

typedef struct bound_tensor {
    region array;              /* from the box's first entry, with its strides as it is walked */
    int64_t counts[MOST_AXES]; /* in that order too */
    plait_scalar factor;       /* of a source alpha, and of a target beta */
    bool overwritten;          /* it is a source that overlaps a target */
    byte *snapshot;            /* where it is then copied first */
    plait_mesh *mesh;          /* these two are held, if the binding `holds` */
    plait_storage *storage;
} bound_tensor;

typedef struct tensor_binding {
    bound_tensor *tensors;
    bool holds;
    memory_block buffer; /* for the kind's own use */
} tensor_binding;

typedef struct tensor_plan {
    plait_plan plan;
    int count; /* of tensors */
    axis_order *walks;
    tensor_binding bindings[2];
} tensor_plan;

static inline const tensor_binding *present_binding(const plait_plan *plan)
{
    return &((const tensor_plan *)plan)->bindings[plan->bound];
}

extern const plan_kind plait_tensor_copy_kind, plait_ghost_kind;

/* The exchange that a plan of the ghost kind was made for. */
const ghost_exchange *plait_ghost_plan_exchange(const plait_plan *plan);

/* ---- For the kinds: in tensor_plan.c ---- */

/* Allocates the lists, and walks each tensor in its own order. Returns false without memory. */
bool plait_tensor_plan_init(tensor_plan *self, const tensor_list *given);
/* Adds the piece that lies at these local indices in its SOURCE and its TARGET. */
bool plait_add_box_piece(piece_stage *found, direction way, piece made, axis_order walk,
                         const box ends[2]);

/* All of binding but the buffer, which comes second. */
plait_status plait_tensors_bind(tensor_plan *self, const tensor_list *given, int which);
plait_status plait_tensors_bind_buffer(tensor_plan *self, int which, int64_t bytes,
                                       const char *purpose);
void plait_tensors_unbind(plait_plan *plan, int which);

/* A buffer for so many indices along each axis of a walk. `inner` is ROW or COL. */
region plait_dense_region(byte *data, plait_type type, const int64_t *counts, int inner);

/* In tensor_overlaps.c. Marks the sources that a target overlaps, and refuses targets that overlap.
 */
plait_status plait_tensors_find_overlaps(const tensor_list *given, bound_tensor *bound);

/* ---- For the public calls: in tensor_call.c ---- */

typedef struct tensor_call {
    const char *name;
    const plan_kind *kind;
    tensor_list given;                             /* without its orders */
    plait_status (*check)(const tensor_list *all); /* on one rank */
} tensor_call;

/* As in call.h. A plan to rebind must be of the call's kind, and not an idle one. */
plait_status plait_tensor_call_perform(tensor_call call);
plait_status plait_tensor_call_plan(tensor_call call, plait_plan **made);
plait_status plait_tensor_call_rebind(tensor_call call, plait_plan *plan);

/* A plan of one move or field that can only describe itself, for any rank of any job, without MPI.
 * Each tensor is taken to be stored in C's order, before its views. */
plait_status plait_tensors_plan_offline(tensor_list given, const plan_conditions *wanted,
                                        plait_plan **made);

/* ---- Storage orders: in tensor_orders.c ---- */

/* Fills in the orders as this rank sees them, and returns their hash. */
uint64_t plait_tensors_own_order(const tensor_list *given);
/* For plan_kind.settle_order. */
plait_status plait_tensors_settle_order(const void *arguments, const group *participants,
                                        uint64_t *order);

#endif
