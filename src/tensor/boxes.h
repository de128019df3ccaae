/* Even boxes are a formula, and take no memory for each rank. Given ones are a table. */
#ifndef PLAIT_BOXES_PRIVATE_H
#define PLAIT_BOXES_PRIVATE_H

#include "dist/notation.h"
#include "tensor/box_table.h"

#include <plait/boxes.h>

_Static_assert((int)PLAIT_MOST_AXES == (int)MOST_AXES, "the engine moves every tensor");

struct plait_boxes {
    lifetime life;
    /* These two stay when the boxes end, so that a call with them can still fail on all ranks. */
    plait_mesh *mesh;
    int64_t mesh_serial;
    bool has_handle;
    int64_t holds; /* by the handle and by allocated tensors */

    int axes;
    int64_t lengths[MOST_AXES];
    bool even;
    /* If even: the rank with part i[k] of each axis k has the number sum(i[k] * steps[k]). */
    int parts[MOST_AXES], steps[MOST_AXES];
    box_table *table; /* if not; NULL on a rank outside the mesh that has not learnt it yet */
};

static inline bool boxes_are_alive(const plait_boxes *self)
{
    return self && serial_of(&self->life) != ENDED;
}

static inline bool boxes_are_known(const plait_boxes *self)
{
    return self->even || self->table;
}

/* Local. Checks the arguments, and makes boxes that are neither even nor known yet. The mesh may be
 * offline. */
plait_status plait_boxes_new(plait_mesh *mesh, int axes, const int64_t *lengths,
                             plait_boxes **made);
void plait_boxes_release(plait_boxes *self);

/* Lists what must be equal on all ranks, except for a table. */
void plait_boxes_list(signature *fields, const plait_boxes *self);

/* These take and give ranks of the communicator. Except for a rank outside the mesh, whose box is
 * empty, the boxes must be known. */
box plait_box_of_rank(const plait_boxes *self, int rank);
box plait_own_box(const plait_boxes *self);
/* `within` lies in the array. Returns false if it was stopped. */
bool plait_boxes_visit(const plait_boxes *self, const box *within, box_visitor *visit, void *data);
box_bound plait_boxes_largest(const plait_boxes *self);

/* ---- In even_boxes.c ---- */

box plait_even_box(const plait_boxes *self, int number);
bool plait_even_boxes_visit(const plait_boxes *self, const box *within, box_visitor *visit,
                            void *data);

/* ---- In given_boxes.c ---- */

/* Fails unless the box lies in the array. An empty one need not, and is moved there. */
plait_status plait_box_check(const plait_boxes *self, const int64_t *first, const int64_t *count,
                             box *checked);
/* Local. Takes the boxes of all the mesh's members. */
plait_status plait_boxes_learn(plait_boxes *self, const box *all);
/* Local. Each fails with an index: that this rank's box has in common with another, or that no box
 * has. If the first passes for every rank and the second does too, each entry has one holder. */
plait_status plait_boxes_check_overlap(const plait_boxes *self, int rank);
plait_status plait_boxes_check_gaps(const plait_boxes *self);

#endif
