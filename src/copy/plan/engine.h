/* What a context keeps for moving data: its kernels, one workspace that all blocking runs share,
 * and the plans of recent one-shot calls. */
#ifndef PLAIT_ENGINE_H
#define PLAIT_ENGINE_H

#include "copy/plan/plan.h"

typedef struct engine {
    const kernel_set *kernels;
    extent space;
    extent spare;                    /* a buffer of a plan or assembly that has been freed */
    plait_plan *cache[CACHED_PLANS]; /* the latest last */
    int cached_plans;
    int64_t cached_bytes;
    int plans_without_tags; /* the highest number that one of those has had */
    plait_plan *abandoned;  /* those that were freed after an abort */
} engine;

/* Makes sure that the context has an engine, whose space has this size. */
plait_status plait_engine_reserve(context *owner, int64_t bytes);

/* Algorithms with look-ahead make and free a started plan in every step, and fresh pages would cost
 * them more than the overlap gains. So the engine keeps one buffer for the next plan, or assembly.
 */
extent plait_spare_buffer_take(const context *owner, int64_t bytes);
void plait_spare_buffer_return(const context *owner, extent *buffer);

/* Removes a plan from the cache and returns it; NULL if there is none with this kind and key. */
plait_plan *plait_cache_take(const context *owner, const plan_kind *kind, const plan_key *key);
/* Keeps or frees a plan. */
void plait_cache_put(plait_plan *plan);
/* Frees the plans that have this source of lists. */
void plait_cache_drop(const context *owner, const void *source_of_lists);

#endif
