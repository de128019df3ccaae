/* The settings in the environment, read when a communicator is first used. */
#ifndef PLAIT_SETTINGS_H
#define PLAIT_SETTINGS_H

#include "base/basics.h"

typedef enum { SIMD_NONE, SIMD_AVX2, SIMD_AVX512 } simd_level;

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

#endif
