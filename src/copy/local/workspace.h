/* What a thread works with while it moves data, and how several threads share the work. */
#ifndef PLAIT_WORKSPACE_H
#define PLAIT_WORKSPACE_H

#include "base/processors.h"
#include "copy/kernels/kernels.h"

enum { TILE_COUNT = 3 };

typedef struct workspace {
    const kernel_set *kernels;
    byte *tiles; /* TILE_COUNT for each thread; plait_patch_transform leaves the last alone */
    int64_t tile_bytes;
    byte *temporary;  /* the plan's array between two stages */
    int most_threads; /* that there are tiles for */
    int thread;       /* the caller's number among those that share a task, */
    int team;         /* and how many they are; 0 or 1 if it works alone */
} workspace;

static inline byte *last_tile(const workspace *work)
{
    return work->tiles + (TILE_COUNT - 1) * work->tile_bytes;
}

/* How many threads the program's OpenMP settings allow now, on a rank with these. */
int plait_threads_allowed(cpu_count own);

/* Calls `task` on each of the rank's threads if it moves enough bytes, and else on the caller's. A
 * task makes no MPI call, and takes its own part by work->thread and work->team. */
typedef void parallel_task(const workspace *work, void *data);
void plait_in_parallel(const workspace *work, int64_t bytes, parallel_task *task, void *data);

#endif
