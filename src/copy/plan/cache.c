#include "copy/plan/cache.h"

static plait_plan *remove_at(plan_cache *self, int index)
{
    plait_plan *const plan = self->plans[index];
    self->count--;
    self->bytes -= plan->memory.total;
    if (index < self->count)
        memmove(&self->plans[index], &self->plans[index + 1],
                (size_t)(self->count - index) * sizeof(plait_plan *));
    return plan;
}

plait_plan *plait_cache_take(plan_cache *self, const plan_kind *kind, const plan_key *key)
{
    for (int i = self->count - 1; i >= 0; i--)
        if (self->plans[i]->kind == kind && keys_equal(&self->plans[i]->key, key))
            return remove_at(self, i);
    return NULL;
}

/* Frees all but the latest `kept` plans of a source. */
static void drop_older(plan_cache *self, const void *source_of_lists, int kept)
{
    for (int i = self->count - 1; i >= 0; i--)
        if (self->plans[i]->source_of_lists == source_of_lists && kept-- <= 0)
            plait_plan_free(remove_at(self, i));
}

/* A plan that lasts no longer than its lists may keep its buffers, whose size is that of the data.
 */
void plait_cache_put(plan_cache *self, plait_plan *plan)
{
    const int64_t bytes = plan->memory.total;
    if (bytes > CACHED_BYTES) {
        plait_plan_free(plan);
        return;
    }
    if (!plan->source_of_lists && plan->kind->unbind)
        plan->kind->unbind(plan, plan->bound);
    else if (plan->bound_bytes[plan->bound] > 0)
        drop_older(self, plan->source_of_lists, CACHED_PLANS_WITH_BUFFERS - 1);
    while (self->count == CACHED_PLANS || self->bytes + bytes > CACHED_BYTES)
        plait_plan_free(remove_at(self, 0));
    self->plans[self->count++] = plan;
    self->bytes += bytes;
}

void plait_cache_drop(plan_cache *self, const void *source_of_lists)
{
    drop_older(self, source_of_lists, 0);
}

void plait_cache_clear(plan_cache *self)
{
    while (self->count > 0)
        plait_plan_free(remove_at(self, self->count - 1));
}
