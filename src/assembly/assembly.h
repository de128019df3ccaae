/*
 * An assembly writes each portion of a block straight into the message for its holders, so a flush
 * only exchanges those and walks through them. Even a rank's own portions wait for the flush:
 * that is what gives all duplicates, and all layouts, one order of summation.
 *
 *     an addition   mark [cell] description values to every holder
 *       or          key value                      the same, for small blocks on a grid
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

/* An entry's local column and, in the lower bits, its local row. Or the mark before a piece. */
typedef uint32_t entry_key;

#define A_PIECE_FOLLOWS UINT32_MAX

static inline entry_key key_at(const byte *place)
{
    entry_key key = 0;
    memcpy(&key, place, sizeof key);
    return key;
}

/* Some rows by some columns of one cell, and the journal for its holders. */
typedef struct spotlight {
    stretch along[2];
    journal *additions;
    int rest; /* for so many more blocks, it is not tried */
} spotlight;

typedef struct claim {
    factors by;
    plait_tile block;
    int holder; /* in vector order, as are all holders here */
} claim;

struct plait_assembly {
    plait_array array;
    plait_mesh *guests;
    group participants;
    handling how;
    bool writable; /* on all ranks */
    pool memory;
    finder *finders; /* for rows and for columns */
    divider *divider;
    bool takes_entries; /* small blocks from this rank become keys and values */
    unsigned row_bits;  /* of a key */
    spotlight latest;   /* where the latest small block began */
    /* A cell's holders are its first holder plus each of these steps. */
    int duplicates, *duplicate_steps;
    int nearest_duplicate; /* the step to the one that this rank asks */
    int *first_holders;    /* of a grid's cells, down the columns */

    /* One block of journals: for each first holder, for each holder, and one each. */
    journal *additions, *questions, *claims, *arrivals, *replies;
    int64_t calls;

    plait_message *outgoing; /* room for one to each taker */
    const byte **answers;    /* the next from each holder */
};

/* Collective over the participants. In flush.c. */
plait_status plait_assembly_carry_out(plait_assembly *self, const char *call);

/* Writes all of a block's entries. Returns false, having written none, if the block is not small or
 * anything is amiss. In entries.c, like the next. */
bool plait_entries_write(plait_assembly *self, const plait_indices *rows, const plait_indices *cols,
                         plait_scalar alpha, const void *values, int64_t ld);
/* Adds the entries up to the next piece, and returns how many bytes they took. */
int64_t plait_entries_add(const plait_assembly *self, const byte *from, int64_t bytes);

void plait_assembly_list(signature *facts, const void *assembly);

static inline int vector_number(const plait_mesh *mesh, coords place)
{
    return place.at[MESH_ROW] + mesh->extent[MESH_ROW] * place.at[MESH_COL];
}

static inline int first_holder_of(const plait_dist *dist, cell which)
{
    return vector_number(dist->mesh, scope_member(dist->mesh, plait_cell_holders(dist, which), 0));
}

static inline int journal_count(const plait_assembly *self)
{
    return 2 * mesh_size(self->array.dist.mesh) + 3;
}

/* The mark at an offset in a message is padded, since entries leave no alignment. */
static inline int64_t mark_bytes(int64_t offset)
{
    return padded(offset + (int64_t)sizeof(entry_key)) - offset;
}

static inline int64_t cell_bytes(const plait_assembly *self)
{
    return dist_is_grid(&self->array.dist) ? 0 : sizeof(cell);
}

#endif
