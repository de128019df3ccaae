#include "copy/plan/spare_buffer.h"

#include "copy/plan/engine.h"

memory_block plait_spare_buffer_take(const context *owner, int64_t bytes)
{
    engine *const self = owner->engine;
    if (!self || !self->spare.data || self->spare.bytes < bytes)
        return plait_memory_block_private(bytes);
    const memory_block spare = self->spare;
    self->spare = (memory_block){0};
    return spare;
}

void plait_spare_buffer_return(const context *owner, memory_block *buffer)
{
    engine *const self = owner ? owner->engine : NULL;
    if (self && buffer->bytes > self->spare.bytes && buffer->bytes <= LARGEST_SPARE_BUFFER) {
        const memory_block smaller = self->spare;
        self->spare = *buffer;
        *buffer = smaller;
    }
    plait_memory_block_release(buffer);
}
