/*
 * Finding an index's part, and its place there. Doing that anew takes several divisions or
 * searches, but blocks keep coming back to the same stretches of an axis, so those are remembered.
 */
#ifndef PLAIT_FINDER_H
#define PLAIT_FINDER_H

#include "dist/axis.h"

#include <plait/assembly.h>

/* Indices that lie side by side in one part, at their own value plus `shift`. */
typedef struct stretch {
    int64_t begin, end, part, shift;
} stretch;

enum { REMEMBERED_STRETCHES = 2048 };

typedef struct finder {
    plait_axis axis;
    unsigned coarseness; /* indices that differ only in this many bits share a slot */
    stretch known[REMEMBERED_STRETCHES];
} finder;

/* `self` starts zeroed. */
void plait_finder_start(finder *self, plait_axis axis);
stretch plait_finder_look_up(const finder *self, int64_t index);

static inline const stretch *stretch_of(finder *self, int64_t index)
{
    stretch *const found =
        &self->known[((uint64_t)index >> self->coarseness) % REMEMBERED_STRETCHES];
    if (index < found->begin || index >= found->end)
        *found = plait_finder_look_up(self, index);
    return found;
}

static inline int64_t index_at(const plait_indices *indices, int64_t position)
{
    return indices->first + (indices->listed ? indices->list[position] : position);
}

#endif
