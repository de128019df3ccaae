/* The settings in the environment, read when a communicator is first used. */
#ifndef PLAIT_SETTINGS_H
#define PLAIT_SETTINGS_H

#include "base/basics.h"
#include "base/simd.h"

/* All are ints, and the ranks settle each on its minimum. */
typedef struct settings {
    int node_size; /* the most ranks that may share memory */
    int simd;      /* the widest simd_level allowed */
    int silent;    /* no trace */
    int unprofiled;
    int oversubscribes; /* OMP_NUM_THREADS is followed beyond the rank's own CPUs */
} settings;

/* A value that makes no sense fails, and leaves the default in its place. */
plait_status plait_settings_read(settings *read);

/* For kernels that serve no communicator: the widest set that the CPU has, and that PLAIT_SIMD
 * allowed at the first call. */
simd_level plait_simd_of_process(void);

#endif
