/*
 * The tables that distributions point to: lists of cuts, and tilings. A mesh keeps one of each
 * content, so equal tables have equal addresses. A table lives while the program claims it or
 * something of plait's holds it, and at most as long as its mesh.
 */
#ifndef PLAIT_INTERNED_H
#define PLAIT_INTERNED_H

#include "base/lifetime.h"

#include <plait/mesh.h>

/* The first member of a table's struct. */
typedef struct interned {
    lifetime life;
    recycler *kind;
    uint64_t key;              /* a hash of the content, the same on all ranks */
    void *block;               /* from malloc: the content, then whatever is derived from it */
    size_t content_bytes;      /* which tell it from the other tables of its kind */
    struct interned *needs[2]; /* other tables that it holds, or NULL */
    plait_mesh *mesh;
    int64_t claims, holds;
} interned;

/* Finds or makes the table like `wanted`, with one more claim. It takes over the block.
 * Returns NULL without memory. */
void *plait_intern(const interned *wanted, bool *is_new);

/* Giving up more claims than were made does nothing. */
void plait_interned_give_up(interned *self);
/* These do nothing to NULL. */
void plait_interned_retain(interned *self);
void plait_interned_release(interned *self);

/* At the mesh's end. */
void plait_interned_free_all(plait_mesh *mesh);

#endif
