/* What a context keeps for moving data: kernels, one work space, and recent plans. */
#include "copy/plan/plan.h"

#include <stdlib.h>

enum { CACHED_PLANS = 128, CACHED_BYTES = 8 * MIB };

typedef struct cached {
    uint64_t key;
    plait_plan *plan;
} cached;

struct engine {
    const kernel_set *kernels;
    extent space;
    plait_plan *newest;
    cached cache[CACHED_PLANS]; /* the latest last */
    int cached_plans;
    int64_t cached_bytes;
};

static plait_plan *remove_cached(engine *self, int index)
{
    plait_plan *const plan = self->cache[index].plan;
    self->cached_plans--;
    self->cached_bytes -= plan->memory.total;
    memmove(&self->cache[index], &self->cache[index + 1],
            (size_t)(self->cached_plans - index) * sizeof(cached));
    return plan;
}

static void free_engine(engine *self)
{
    while (self->cached_plans > 0)
        plait_plan_free(remove_cached(self, self->cached_plans - 1));
    plait_extent_release(&self->space);
    free(self);
}

plait_status plait_engine_reserve(context *owner, int64_t bytes)
{
    if (!owner->engine) {
        owner->engine = calloc(1, sizeof *owner->engine);
        if (!owner->engine)
            return plait_no_memory("the plan cache");
        owner->engine->kernels = plait_kernels_select((simd_level)owner->settings.simd);
        owner->free_engine = free_engine;
    }
    if (bytes <= owner->engine->space.bytes)
        return PLAIT_OK;
    /* Earlier plans count on the old space, so it stays if there is no new one. */
    const extent larger = plait_extent_private(round_up(bytes, 16L * KIB));
    if (!larger.data)
        return plait_no_memory("the buffers");
    plait_extent_release(&owner->engine->space);
    owner->engine->space = larger;
    return PLAIT_OK;
}

byte *plait_engine_space(const context *owner)
{
    return owner->engine->space.data;
}

const kernel_set *plait_engine_kernels(const context *owner)
{
    return owner->engine->kernels;
}

plait_plan **plait_engine_newest(const context *owner)
{
    return owner->engine ? &owner->engine->newest : NULL;
}

plait_plan *plait_cache_take(const context *owner, uint64_t key)
{
    for (int i = owner->engine ? owner->engine->cached_plans - 1 : -1; i >= 0; i--)
        if (owner->engine->cache[i].key == key)
            return remove_cached(owner->engine, i);
    return NULL;
}

void plait_cache_put(uint64_t key, plait_plan *plan)
{
    engine *const self = plan->context->engine;
    const int64_t bytes = plan->memory.total;
    if (bytes > CACHED_BYTES) {
        plait_plan_free(plan);
        return;
    }
    while (self->cached_plans == CACHED_PLANS || self->cached_bytes + bytes > CACHED_BYTES)
        plait_plan_free(remove_cached(self, 0));
    self->cache[self->cached_plans++] = (cached){key, plan};
    self->cached_bytes += bytes;
}
