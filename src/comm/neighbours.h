/* The part of making a context that finds out where its ranks run. */
#ifndef PLAIT_NEIGHBOURS_H
#define PLAIT_NEIGHBOURS_H

#include "comm/context.h"
#include "comm/machine.h"

/* What the search needs while it lasts. It is allocated first, so that the ranks can agree that
 * all have it. */
typedef struct neighbour_search {
    MPI_Comm machine;            /* the ranks on the caller's machine */
    allotment *allotments;       /* one for each of those */
    struct introduction *others; /* one for each rank of the context */
} neighbour_search;

/* Collective over comm. A list that there is no memory for is NULL. */
plait_status plait_neighbours_prepare(MPI_Comm comm, neighbour_search *search);
/* Collective. Sets the context's localities, cores and node. If any rank cannot share memory, all
 * use MPI instead. The job has `outsiders` ranks that are not in the context. */
plait_status plait_neighbours_find(context *self, const neighbour_search *search, int outsiders);
void plait_neighbours_finish(neighbour_search *search);

#endif
