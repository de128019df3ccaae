/* Linux grants more memory than it has, and kills whoever touches it. So large needs ask first. */
#ifndef PLAIT_FREE_MEMORY_H
#define PLAIT_FREE_MEMORY_H

#include "base/cgroups.h"
#include "base/memory_block.h"

/* The bytes that are still free on the machine, and then within the caller's control group on each
 * level. A process that has k levels in common with the caller draws on the first k + 1 of them. */
typedef struct memory_limits {
    int64_t free[1 + CGROUP_LEVELS];
} memory_limits;

memory_limits plait_memory_limits(void);

/* The least of those. */
int64_t plait_memory_available(void);

/* Whether there are so many. Small needs are granted unasked, since asking would take longer. */
bool plait_memory_allows(int64_t bytes);

/* Fails, naming a thing and its shape, unless each limit has room for what is needed from it. */
plait_status plait_memory_check_needs(const char *thing, const char *shape,
                                      const int64_t needs[1 + CGROUP_LEVELS]);

/* Private memory that will all be touched. On failure, data is NULL. */
static inline memory_block plait_memory_block_if_free(int64_t bytes)
{
    return plait_memory_allows(bytes) ? plait_memory_block_private(bytes) : (memory_block){0};
}

#endif
