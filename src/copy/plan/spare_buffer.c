#include "copy/plan/spare_buffer.h"

#include "copy/plan/engine.h"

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
