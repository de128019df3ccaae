/* Which CPUs a process may run on, and what that means for the placement of its memory. A CPU is
 * what the system schedules on, so a core with two hardware threads has two. */
#ifndef PLAIT_PROCESSORS_H
#define PLAIT_PROCESSORS_H

#include "base/basics.h"

enum { MOST_CPUS = 1024 };

typedef struct cpu_mask {
    uint64_t bits[MOST_CPUS / 64];
} cpu_mask;

static inline bool mask_has(const cpu_mask *mask, int cpu)
{
    return mask->bits[cpu / 64] >> (unsigned)(cpu % 64) & 1U;
}

/* What a rank has to itself; at least 1 of each. */
typedef struct cpu_count {
    int cores, cpus;
} cpu_count;

int plait_cpus_online(void);
/* The CPUs of the calling thread and of the OpenMP threads that it may start. Where the system
 * does not tell, all that are online. */
cpu_mask plait_cpus_own(void);
/* How many CPUs the job seems to have on this machine: those of `own`, and those of the process
 * that launched this one. */
int plait_cpus_of_job(const cpu_mask *own);
/* Equal for processes that may run on the same CPUs under one kernel, even from containers that MPI
 * takes for different machines. 0 where the system does not tell. */
uint64_t plait_cpus_identity(const cpu_mask *own);
/* How many of `own` make one core. */
int plait_cpus_per_core(const cpu_mask *own);

/* How the program wants its pages spread over the machine's NUMA nodes. */
typedef enum {
    PAGES_ON_ONE_NODE,
    PAGES_BY_FIRST_TOUCH, /* its threads run on several nodes */
    PAGES_INTERLEAVED     /* as with numactl --interleave */
} page_placement;

page_placement plait_page_placement(const cpu_mask *own);

#endif
