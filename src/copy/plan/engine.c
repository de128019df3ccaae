#include "copy/plan/engine.h"

#include <stdlib.h>

static plait_plan *remove_cached(engine *self, int index)
{
    plait_plan *const plan = self->cache[index];
    self->cached_plans--;
    self->cached_bytes -= plan->memory.total;
    memmove(&self->cache[index], &self->cache[index + 1],
            (size_t)(self->cached_plans - index) * sizeof(plait_plan *));
    return plan;
}

static void free_engine(engine *self)
{
    while (self->cached_plans > 0)
        plait_plan_free(remove_cached(self, self->cached_plans - 1));
    plait_extent_release(&self->space);
    plait_extent_release(&self->spare);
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

extent plait_spare_buffer_take(const context *owner, int64_t bytes)
{
    engine *const self = owner->engine;
    if (!self || !self->spare.data || self->spare.bytes < bytes)
        return plait_extent_private(bytes);
    const extent spare = self->spare;
    self->spare = (extent){0};
    return spare;
}

void plait_spare_buffer_return(const context *owner, extent *buffer)
{
    engine *const self = owner ? owner->engine : NULL;
    if (self && buffer->bytes > self->spare.bytes && buffer->bytes <= LARGEST_SPARE_BUFFER) {
        const extent smaller = self->spare;
        self->spare = *buffer;
        *buffer = smaller;
    }
    plait_extent_release(buffer);
}

plait_plan *plait_cache_take(const context *owner, const plan_kind *kind, const plan_key *key)
{
    for (int i = owner->engine ? owner->engine->cached_plans - 1 : -1; i >= 0; i--) {
        const plait_plan *const each = owner->engine->cache[i];
        if (each->key.hash == key->hash && each->kind == kind && each->key.count == key->count &&
            memcmp(each->key.words, key->words, (size_t)key->count * sizeof *key->words) == 0)
            return remove_cached(owner->engine, i);
    }
    return NULL;
}

/* Frees all but the latest `kept` plans of a source. */
static void drop_older(engine *self, const void *source_of_lists, int kept)
{
    for (int i = self->cached_plans - 1; i >= 0; i--)
        if (self->cache[i]->source_of_lists == source_of_lists && kept-- <= 0)
            plait_plan_free(remove_cached(self, i));
}

/* A plan that lasts no longer than its lists may keep its buffers, whose size is that of the data.
 */
void plait_cache_put(plait_plan *plan)
{
    engine *const self = plan->context->engine;
    const int64_t bytes = plan->memory.total;
    if (bytes > CACHED_BYTES) {
        plait_plan_free(plan);
        return;
    }
    if (!plan->source_of_lists && plan->kind->unbind)
        plan->kind->unbind(plan, plan->bound);
    else if (plan->bound_bytes[plan->bound] > 0)
        drop_older(self, plan->source_of_lists, CACHED_PLANS_WITH_BUFFERS - 1);
    while (self->cached_plans == CACHED_PLANS || self->cached_bytes + bytes > CACHED_BYTES)
        plait_plan_free(remove_cached(self, 0));
    self->cache[self->cached_plans++] = plan;
    self->cached_bytes += bytes;
}

void plait_cache_drop(const context *owner, const void *source_of_lists)
{
    if (owner->engine)
        drop_older(owner->engine, source_of_lists, 0);
}
