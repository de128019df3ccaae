/* Linux grants more memory than it has, and kills whoever touches it. So large needs ask first. */
#ifndef PLAIT_FREE_MEMORY_H
#define PLAIT_FREE_MEMORY_H

#include "comm/node/shared_file.h"

/* The bytes that this machine can still provide, within the limits of a container or batch job. */
int64_t plait_memory_available(void);

/* Whether there are so many. Small needs are granted unasked, since asking would take longer. */
bool plait_memory_allows(int64_t bytes);

/* Private memory that will all be touched. On failure, data is NULL. */
static inline extent plait_extent_if_free(int64_t bytes)
{
    return plait_memory_allows(bytes) ? plait_extent_private(bytes) : (extent){0};
}

#endif
