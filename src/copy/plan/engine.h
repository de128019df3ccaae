/* What a context keeps for moving data: its kernels, one workspace that all blocking runs share,
 * and the plans of recent one-shot calls. */
#ifndef PLAIT_ENGINE_H
#define PLAIT_ENGINE_H

#include "copy/plan/cache.h"

typedef struct engine {
    const kernel_set *kernels;
    memory_block space;
    memory_block spare; /* see spare_buffer.h */
    plan_cache cache;
    int plans_without_tags; /* the highest number that one of those has had */
    plait_plan *abandoned;  /* those that were freed after an abort */
} engine;

/* Makes sure that the context has an engine, whose space has this size. */
plait_status plait_engine_reserve(context *owner, int64_t bytes);

#endif
