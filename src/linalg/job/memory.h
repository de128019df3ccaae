/* How much one rank may hold, and memory for lists that are not arrays. */
#ifndef PLAIT_LINALG_MEMORY_H
#define PLAIT_LINALG_MEMORY_H

#include "linalg/job/job.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The largest block of a square matrix that may go to one rank: it has the entries of a share. */
static inline int64_t plait_order_of_share(plait_dist dist)
{
    return (int64_t)((double)dist.rows / sqrt(plait_mesh_size(dist.mesh)));
}

/* Collective. Zeroed memory for free(), or NULL on all ranks if the job has failed. */
static inline void *plait_allocate_lists(plait_job *job, int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    const plait_status verdict =
        memory ? PLAIT_OK
               : plait_fail(PLAIT_ERR_MEMORY, "there is no memory for %" PRId64 " bytes of lists",
                            count * (int64_t)size);
    if (plait_job_agree(job, verdict))
        return memory;
    free(memory);
    return NULL;
}

#endif
