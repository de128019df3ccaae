/*
 * An assembly writes each portion of a block straight into the message for its holders, so a flush
 * only exchanges those and walks through them. Even a rank's own portions wait for the flush:
 * that is what gives all duplicates, and all layouts, one order of summation.
 *
 *     an addition   [cell] description values      to every holder
 *     a question    [cell] description             to one holder
 *     an answer     values                         back, in the order of the questions
 *     a claim       claim description              stays here: where in the block an answer goes
 *
 * On a grid, a rank has only one cell, which is left out.
 */
#ifndef PLAIT_ASSEMBLY_PRIVATE_H
#define PLAIT_ASSEMBLY_PRIVATE_H

#include "assembly/divide.h"

#include <plait/exchange.h>

typedef struct journal {
    byte *data;
    int64_t used, room;
    int64_t writer, used_before; /* the last call that wrote here, and what it found */
} journal;

typedef struct claim {
    factors by;
    plait_tile block;
    int holder; /* in vector order, as are all holders here */
} claim;

struct plait_assembly {
    plait_array array;
    plait_mesh *guests;
    group takers;
    handling how;
    bool writable; /* on all ranks */
    pool memory;
    divider *divider;
    /* A cell's holders are its first holder plus each of these steps. */
    int duplicates, *duplicate_steps;
    int nearest_duplicate; /* the step to the one that this rank asks */
    int *first_holders;    /* of a grid's cells, down the columns */

    /* One block of journals: for each first holder, for each holder, and one. */
    journal *additions, *questions, *claims;
    int64_t calls;

    plait_message *outgoing; /* room for one to each taker */
    const byte **answers;    /* the next from each holder */
};

/* Collective over the takers. In flush.c. */
plait_status plait_assembly_carry_out(plait_assembly *self, const char *call);

void plait_assembly_list(ledger *facts, const void *assembly);

static inline int vector_number(const plait_mesh *mesh, spot place)
{
    return place.at[MESH_ROW] + mesh->extent[MESH_ROW] * place.at[MESH_COL];
}

static inline int first_holder_of(const plait_dist *dist, cell which)
{
    return vector_number(dist->mesh, line_member(dist->mesh, plait_cell_holders(dist, which), 0));
}

static inline int journal_count(const plait_assembly *self)
{
    return 2 * mesh_size(self->array.dist.mesh) + 1;
}

static inline int64_t cell_bytes(const plait_assembly *self)
{
    return dist_is_grid(&self->array.dist) ? 0 : sizeof(cell);
}

#endif
