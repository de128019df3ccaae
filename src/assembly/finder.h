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
    unsigned coarseness; /* indices that differ only in this many bits share an entry of `known` */
    stretch known[REMEMBERED_STRETCHES];
} finder;

/* `self` starts zeroed. */
void plait_finder_start(finder *self, plait_axis axis);
/* Remembers the stretch of an index in *cached. */
const stretch *plait_finder_look_up(const finder *self, int64_t index, stretch *cached);

/* NULL if the index is out of range. */
static inline const stretch *stretch_of(finder *self, int64_t index)
{
    stretch *const cached =
        &self->known[((uint64_t)index >> self->coarseness) % REMEMBERED_STRETCHES];
    const bool known = index >= cached->begin && index < cached->end;
    return __builtin_expect(known, true) ? cached : plait_finder_look_up(self, index, cached);
}

static inline bool is_skipped(const plait_indices *indices, int64_t position)
{
    return indices->listed && indices->list[position] == PLAIT_SKIP;
}

/* The sum wraps around, so it need not have been checked. */
static inline int64_t index_at(const plait_indices *indices, int64_t position)
{
    return (int64_t)((uint64_t)indices->first +
                     (uint64_t)(indices->listed ? indices->list[position] : position));
}

#endif
