#include "comm/machine.h"

#include <stdlib.h>

/* Fractions of a CPU are counted in thousandths, as plait_cgroup_limits does. */
enum { WHOLE_CPU = 1000 };

allotment plait_allotment_own(void)
{
    return (allotment){plait_cpus_own(),
                       {plait_cgroup_path(CGROUP_MEMORY), plait_cgroup_path(CGROUP_CPU)}};
}

/* Each CPU is divided among the ranks that may run on it. */
static int64_t share_by_affinity(const allotment *all, int count, int me, int contained)
{
    double cpus = 0;
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!mask_has(&all[me].cpus, cpu))
            continue;
        int sharers = contained;
        for (int i = 0; i < count; i++)
            sharers += mask_has(&all[i].cpus, cpu);
        cpus += 1.0 / sharers;
    }
    return (int64_t)(WHOLE_CPU * cpus + 0.5);
}

/* Unseen ranks are taken to be in every group that is not one rank's alone among several. */
static int64_t share_by_quota(const allotment *all, int count, int me, int unseen)
{
    int64_t quotas[CGROUP_LEVELS];
    plait_cgroup_limits(CGROUP_CPU, quotas);
    int64_t least = INT64_MAX;
    for (int level = 0; level < CGROUP_LEVELS; level++) {
        if (quotas[level] == INT64_MAX)
            continue;
        int64_t sharers = 0;
        for (int i = 0; i < count; i++)
            sharers += level < plait_cgroup_common_levels(&all[me].cgroups[CGROUP_CPU],
                                                          &all[i].cgroups[CGROUP_CPU]);
        sharers += sharers > 1 || count == 1 ? unseen : 0;
        least = min64(least, quotas[level] / max64(1, sharers));
    }
    return least;
}

/* How many ranks the launcher says that it has started on this machine, or 0. */
static int launched_here(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "MV2_COMM_WORLD_LOCAL_SIZE", "PMI_LOCAL_SIZE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *const text = getenv(names[i]);
        if (text)
            return (int)clamp64(strtol(text, NULL, 10), 0, INT32_MAX);
    }
    return 0;
}

cpu_share plait_cpu_share(const allotment *all, int count, int me, int outsiders, int contained)
{
    const cpu_mask *const own = &all[me].cpus;
    const int launched = launched_here();
    const int unseen = launched > 0 ? (int)max64(0, launched - count) : outsiders;
    int64_t share = share_by_affinity(all, count, me, contained);
    const bool crowded = share < WHOLE_CPU || launched > plait_cpus_online();
    if (unseen > 0)
        share = min64(share, (int64_t)WHOLE_CPU * plait_cpus_of_job(own) / (count + unseen));
    if (share < 2 * WHOLE_CPU)
        return (cpu_share){{1, 1}, crowded};
    const int64_t quota = share_by_quota(all, count, me, unseen);
    const int64_t cores = min64(share / plait_cpus_per_core(own), quota) / WHOLE_CPU;
    const int64_t cpus = min64(share, quota) / WHOLE_CPU;
    return (cpu_share){{(int)max64(1, cores), (int)max64(1, cpus)}, crowded};
}
