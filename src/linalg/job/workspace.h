/* An algorithm's panels, in one allocation, so that the ranks agree only once that they have it.
 *
 *     plait_workspace space = plait_workspace_for(job);
 *     plait_reserve(&space, dist, &panel);
 *     if (!plait_workspace_open(&space))
 *         return;
 *     ... panel is an array now, with any contents ...
 *     plait_workspace_close(&space);
 */
#ifndef PLAIT_LINALG_WORKSPACE_H
#define PLAIT_LINALG_WORKSPACE_H

#include "linalg/job/layouts.h"

typedef struct plait_reservation {
    plait_array *array; /* holds the layout and the type meanwhile */
    bool row_major;
    int64_t offset, ld;
} plait_reservation;

typedef struct plait_workspace {
    plait_job *job;
    int count;
    plait_reservation reserved[16];
    int64_t bytes; /* -1 if they are too many */
    void *memory;
} plait_workspace;

static inline plait_workspace plait_workspace_for(plait_job *job)
{
    plait_workspace space;
    space.job = job;
    space.count = 0;
    space.bytes = 0;
    space.memory = NULL;
    return space;
}

void plait_reserve_as(plait_workspace *space, plait_dist dist, plait_type type, bool row_major,
                      plait_array *array);

/* Column-major, of the job's type. */
static inline void plait_reserve(plait_workspace *space, plait_dist dist, plait_array *array)
{
    plait_reserve_as(space, dist, space->job->type, false, array);
}

/* Collective. False, with nothing to close, if the job has failed, now or before. */
bool plait_workspace_open(plait_workspace *space);
void plait_workspace_close(plait_workspace *space);

#endif
