/*
 * Distributions and arrays are values that programs copy freely, so a copy may outlive the mesh,
 * list or storage that it points to. Each of those therefore has a serial number, which is never
 * given out again, and which the value remembers. The struct that holds the number is never
 * returned to the system, only reused for another of its kind, so comparing the two is always safe.
 */
#ifndef PLAIT_LIFETIME_H
#define PLAIT_LIFETIME_H

#include "base/basics.h"

#include <stdatomic.h>

enum { ENDED = 0 };

/* The first member of such a struct. */
typedef struct lifetime {
    _Atomic int64_t serial; /* or ENDED */
    struct lifetime *next;  /* in its recycler */
} lifetime;

/* The unused structs of one kind. Starts with only the size set. */
typedef struct recycler {
    size_t size;
    lifetime *oldest, *newest;
    int64_t count;
} recycler;

/* A zeroed struct with a new serial number, or NULL without memory. */
void *plait_lifetime_begin(recycler *kind);
/* Ends the lifetime, if it has not ended yet, and keeps the struct for reuse. */
void plait_recycle(recycler *kind, lifetime *ended);

static inline int64_t serial_of(const lifetime *self)
{
    /* C11 has no atomic load through a pointer to const. */
    return atomic_load_explicit(&((lifetime *)self)->serial, memory_order_relaxed);
}

#endif
