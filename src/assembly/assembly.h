/*
 * An assembly writes each portion of a block straight into the message for its holders, so a flush
 * only exchanges those and walks through them. Even a rank's own portions wait for the flush:
 * that is what gives all duplicates, and all layouts, one order of summation.
 *
 *     an addition   mark [cell] description values to every holder
 *       or          row column value               the same, for small blocks on a grid
 *     a question    mark [cell] description        to one holder
 *     an answer     values                         back, in the order of the questions
 *     a claim       claim description              stays here: where in the block an answer goes
 *
 * On a grid, a rank has only one cell, which is left out.
 */
#ifndef PLAIT_ASSEMBLY_PRIVATE_H
#define PLAIT_ASSEMBLY_PRIVATE_H

#include "assembly/divide.h"
#include "assembly/journal.h"

#include <plait/exchange.h>

/* The local indices of one entry, or the mark before a piece. */
typedef struct entry_head {
    uint32_t row, col;
} entry_head;

#define A_PIECE_FOLLOWS UINT32_MAX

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
    finder *finders; /* for rows and for columns */
    divider *divider;
    bool takes_entries;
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

/* Blocks of up to this many entries are small. Ranges make cheaper pieces than lists. */
enum { SMALL_AREA = 256, SMALL_AREA_OF_RANGES = 64 };

/* Writes all of a small block's entries, or without memory none. In entries.c, like the next. */
bool plait_entries_write(plait_assembly *self, const plait_indices along[2], const factors *by,
                         plait_tile block);
/* Adds the entries up to the next piece, and returns how many bytes they took. */
int64_t plait_entries_add(plait_type type, const byte *from, int64_t bytes, plait_tile share);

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

/* What comes before a piece's description. */
static inline int64_t lead_in_bytes(const plait_assembly *self)
{
    return (int64_t)(sizeof(entry_head) + (dist_is_grid(&self->array.dist) ? 0 : sizeof(cell)));
}

#endif
