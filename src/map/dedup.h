/* Drops the repeats from groups of indices, and keeps the order of first appearance. */
#ifndef PLAIT_DEDUP_H
#define PLAIT_DEDUP_H

#include "map/scratch.h"

typedef struct dedup {
    int64_t *indices;
    int64_t seen, kept;   /* the first `seen` indices have become the first `kept` */
    int64_t *retreats;    /* for each old position, how far before it its index now stands */
    int64_t first_repeat; /* its old position; has a meaning only if kept < seen */
    int64_t *table;
} dedup;

/* For `count` indices in all, of which no group has more than `largest` or spans more than
 * `widest`. Returns false without memory. */
bool plait_dedup_open(dedup *self, scratch *room, int64_t *indices, int64_t count, int64_t largest,
                      int64_t widest);

/* Treats the next `count` indices as a group, which lies from `lowest` to lowest + span - 1. */
void plait_dedup_group(dedup *self, int64_t count, int64_t lowest, int64_t span);
/* The same for a group that is known to have no repeats. */
void plait_dedup_keep(dedup *self, int64_t count);

/* Opens, and treats all indices as one group from 0 on. `indices` may be NULL after a failure. */
bool plait_dedup_all(dedup *self, scratch *room, int64_t *indices, int64_t count, int64_t span);

/* Where the index at an old position now stands. */
static inline int64_t deduplicated(const dedup *self, int64_t position)
{
    return position - self->retreats[position];
}

#endif
