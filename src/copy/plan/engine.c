#include "copy/plan/engine.h"

#include <stdlib.h>

static void free_engine(engine *self)
{
    plait_cache_clear(&self->cache);
    plait_memory_block_release(&self->space);
    plait_memory_block_release(&self->spare);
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
    const memory_block larger = plait_memory_block_private(round_up(bytes, WORKSPACE_GRAIN));
    if (!larger.data)
        return plait_no_memory("the buffers");
    plait_memory_block_release(&owner->engine->space);
    owner->engine->space = larger;
    return PLAIT_OK;
}
