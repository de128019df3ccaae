/* How the ranks of one machine share its CPUs and its limits on memory. */
#ifndef PLAIT_MACHINE_H
#define PLAIT_MACHINE_H

#include "base/cgroups.h"
#include "base/processors.h"

/* What a rank tells the others on its machine. */
typedef struct allotment {
    cpu_mask cpus;
    cgroup_path cgroups[CGROUP_CONTROLLERS];
} allotment;

allotment plait_allotment_own(void);

typedef struct cpu_share {
    cpu_count own;
    bool crowded; /* it has less than one CPU */
} cpu_share;

/* Of the rank with all[me], among the `count` ranks of a communicator that are on its machine. The
 * job has `outsiders` more ranks in all, some of which may be here too. So many `contained` ranks
 * of the communicator have the same CPUs, but in other containers. */
cpu_share plait_cpu_share(const allotment *all, int count, int me, int outsiders, int contained);

#endif
