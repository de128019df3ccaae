/*
 * How many entries each place of a target shares with each rank of a source. Places and ranks are
 * both numbers in the target's mesh, so the source's other ranks do not appear. No MPI is needed.
 */
#ifndef PLAIT_OVERLAP_H
#define PLAIT_OVERLAP_H

#include "base/pool.h"
#include "dist/dist.h"
#include "groups/matching.h"

typedef struct overlap overlap;

/* Returns NULL without memory. The layouts are sound, of one shape and not empty or diagonals. */
overlap *plait_overlap_create(const plait_dist *src, const plait_dist *dst, pool *memory);

/* An edge_source. All pairs may number ranks squared, so they are made on demand from one table
 * for each axis. Where even that is too much work, pairs are left out. */
edges plait_overlap_edges(void *graph, int place);
bool plait_overlap_is_complete(const overlap *self);
/* Whether memory ran out on the way, so that another rank may have left out other pairs. */
bool plait_overlap_starved(const overlap *self);

/* The blocks that two regular axes take to repeat, which is the cost of counting what they share.
 * In kept.c. */
int64_t plait_blocks_in_period(const plait_axis *a, const plait_axis *b);

/* The entries that need not travel if each place i is taken by rank_of[i]; place_of is the
 * inverse. Nothing is ever left out of this count. In kept.c. */
int64_t plait_entries_kept(const plait_dist *src, const plait_dist *dst, const int *rank_of,
                           const int *place_of);

#endif
