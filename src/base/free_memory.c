#include "base/free_memory.h"

#include "base/system_files.h"
#include "base/tuning.h"

#include <inttypes.h>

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

plait_status plait_memory_check_needs(const char *thing, const char *shape,
                                      const int64_t needs[1 + CGROUP_LEVELS])
{
    const memory_limits limits = plait_memory_limits();
    int worst = 0;
    for (int k = 1; k <= CGROUP_LEVELS; k++)
        if (needs[k] > limits.free[k] && limits.free[k] < limits.free[worst])
            worst = k;
    const int64_t available = min64(limits.free[worst], INT64_C(1) << 60U);
    if (needs[worst] <= available)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_MEMORY,
                      "%s of %s needs %s%" PRId64 " MiB on one machine, %swhich has %" PRId64
                      " MiB free",
                      thing, shape, needs[worst] == INT64_MAX ? "over " : "", needs[worst] / MIB,
                      worst > 0 ? "in a container or job " : "", available / MIB);
}
