/*
 * Linux's control groups, by which containers and batch systems limit memory and CPU time. A limit
 * may stand on any level from the root to the process's own group, and is shared by all processes
 * below it. Where the files are missing, as on other systems, there are no limits.
 */
#ifndef PLAIT_CGROUPS_H
#define PLAIT_CGROUPS_H

#include "base/basics.h"

/* Level 0 is the root. The last level stands for all deeper ones too. */
enum { CGROUP_LEVELS = 8 };

typedef enum { CGROUP_MEMORY, CGROUP_CPU, CGROUP_CONTROLLERS } cgroup_controller;

/* Names the group on each level, so that the processes of a machine can compare theirs. */
typedef struct cgroup_path {
    uint32_t names[CGROUP_LEVELS];
} cgroup_path;

cgroup_path plait_cgroup_path(cgroup_controller controller);
/* On how many levels, from the root on, two processes are in the same group. */
int plait_cgroup_common_levels(const cgroup_path *a, const cgroup_path *b);

/* What the caller's group on each level still allows: bytes of memory, or thousandths of a CPU.
 * INT64_MAX where there is no limit. */
void plait_cgroup_limits(cgroup_controller controller, int64_t limits[CGROUP_LEVELS]);

#endif
