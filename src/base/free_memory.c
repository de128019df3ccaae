#include "base/free_memory.h"

#include "base/system_files.h"
#include "base/tuning.h"

memory_limits plait_memory_limits(void)
{
    memory_limits limits = {
        {capped_product(plait_system_figure("/proc", "meminfo", "MemAvailable:", INT64_MAX), KIB)}};
    plait_cgroup_limits(CGROUP_MEMORY, limits.free + 1);
    return limits;
}

int64_t plait_memory_available(void)
{
    const memory_limits limits = plait_memory_limits();
    int64_t least = INT64_MAX;
    for (int i = 0; i <= CGROUP_LEVELS; i++)
        least = min64(least, limits.free[i]);
    return least;
}

bool plait_memory_allows(int64_t bytes)
{
    return bytes < BUFFER_CHECKED_FROM || bytes <= plait_memory_available();
}
