/* The temporary arrays of one call, which are freed together. */
#ifndef PLAIT_SCRATCH_H
#define PLAIT_SCRATCH_H

#include "base/free_memory.h"

#include <assert.h>

enum { MOST_SCRATCH_ARRAYS = 8 };

typedef struct scratch {
    plait_status verdict; /* of the call so far */
    int count;
    memory_block arrays[MOST_SCRATCH_ARRAYS];
} scratch;

/* Zeroed room. Returns NULL if the verdict is or becomes a failure. */
static inline void *scratch_take(scratch *self, int64_t count, size_t size)
{
    if (self->verdict != PLAIT_OK)
        return NULL;
    assert(self->count < MOST_SCRATCH_ARRAYS);
    const memory_block made = plait_memory_block_if_free(capped_product(count, (int64_t)size));
    self->verdict = made.data ? PLAIT_OK : plait_no_memory("the map");
    self->arrays[self->count++] = made;
    return made.data;
}

/* Returns `status`. */
static inline plait_status scratch_free(scratch *self, plait_status status)
{
    while (self->count > 0)
        plait_memory_block_release(&self->arrays[--self->count]);
    return status;
}

#endif
