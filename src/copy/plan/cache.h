/* The plans of recent one-shot calls, of all kinds. The least recently used go first. */
#ifndef PLAIT_CACHE_H
#define PLAIT_CACHE_H

#include "copy/plan/plan.h"

typedef struct plan_cache {
    plait_plan *plans[CACHED_PLANS]; /* the latest last */
    int count;
    int64_t bytes;
} plan_cache;

/* Removes a plan and returns it; NULL if there is none with this kind and key. */
plait_plan *plait_cache_take(plan_cache *self, const plan_kind *kind, const plan_key *key);
/* Keeps or frees a plan. */
void plait_cache_put(plan_cache *self, plait_plan *plan);
/* Frees the plans that have this source of lists. */
void plait_cache_drop(plan_cache *self, const void *source_of_lists);
void plait_cache_clear(plan_cache *self);

#endif
