/*
 * An assembly writes each portion of a block straight into the message for its holders, so a flush
 * only exchanges those and walks through them. Even a rank's own portions wait for the flush:
 * that is what gives all duplicates, and all layouts, one order of summation.
 *
 *     an add or a set   mark [cell] description values   goes to every holder
 *       or              key value                        the same, for small blocks on a grid
 *     a request         mark [cell] description          goes to one holder
 *     a reply           values                           comes back, in the order of the requests
 *     a pending get     pending_get description          stays: where in the block a reply goes
 *
 * On a grid, a rank has only one cell, which is left out.
 */
#ifndef PLAIT_ASSEMBLY_PRIVATE_H
#define PLAIT_ASSEMBLY_PRIVATE_H

#include "assembly/divide.h"
#include "assembly/journal.h"

#include <plait/exchange.h>

/* An entry's local column and, in the lower bits, its local row. Or the mark before a sub-block. */
typedef uint32_t entry_key;

#define A_SUB_BLOCK_FOLLOWS UINT32_MAX

static inline int64_t entry_bytes(int64_t size)
{
    return (int64_t)sizeof(entry_key) + size;
}

static inline entry_key key_at(const byte *place)
{
    entry_key key = 0;
    memcpy(&key, place, sizeof key);
    return key;
}

/* Some rows by some columns that lie side by side in one cell. The next small block is likely to
 * lie in the same window as the last. */
typedef struct window {
    uint64_t first[2], count[2]; /* global; none while the blocks seem scattered */
    entry_key key;               /* of its first entry */
    int holder;                  /* the cell's first */
    int pause;                   /* so many more blocks pass before a window is tried again */
} window;

/* Where the next additions, or sets, in one column of the window go. While it is open, the `used`
 * of their journal is out of date. */
typedef struct cursor {
    byte *next, *limit; /* both NULL if it is closed; any small block fits at the limit */
    journal *within;
    plait_op op;
    int64_t col;
    entry_key key; /* of the column's first entry in the window */
} cursor;

typedef struct pending_get {
    factors by;
    plait_tile block;
    int holder; /* in vector order, as are all holders here */
} pending_get;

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
    window latest;      /* where the latest small block began */
    cursor cursor;
    /* A cell's holders are its first holder plus each of these steps. */
    int duplicates, *duplicate_steps;
    int nearest_duplicate; /* the step to the one that this rank asks */
    int *first_holders;    /* of a grid's cells, down the columns */

    /* All journals lie in one array, in this order. The first three have one for each holder. */
    journal *additions, *sets, *requests, *pending_gets, *arrivals, *replies;
    int64_t calls; /* that have written sub-blocks; tells what a failed one must take back */

    plait_message *outgoing;   /* room for one to each participant */
    const byte **next_replies; /* from each holder */
};

/* Collective over the participants. In flush.c, as is the list of what they must agree on. */
plait_status plait_assembly_carry_out(plait_assembly *self, const char *call);
void plait_assembly_list(signature *facts, const void *assembly);

/* The user's add, with PLAIT_SUM, or set, with PLAIT_REPLACE, of any block. In blocks.c. */
plait_status plait_block_update(plait_assembly *self, plait_op op, const plait_indices *rows,
                                const plait_indices *cols, plait_scalar alpha, const void *block,
                                int64_t ld);
/* Adds or sets the entries up to the next sub-block, and returns how many bytes they took. In
 * apply_entries.c. */
int64_t plait_entries_apply(const plait_assembly *self, plait_op op, const byte *from,
                            int64_t bytes);

static inline void close_cursor(plait_assembly *self)
{
    if (!self->cursor.next)
        return;
    journal *const open = self->cursor.within;
    open->used = self->cursor.next - open->room.data;
    self->cursor.next = self->cursor.limit = NULL;
}

static inline journal *journals_for(const plait_assembly *self, plait_op op)
{
    return op == PLAIT_SUM ? self->additions : self->sets;
}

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
    return 3 * mesh_size(self->array.dist.mesh) + 3;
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
