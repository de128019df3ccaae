#include "assembly/finder.h"

/* Each entry of the cache stands for as few indices as still lets the cache cover the axis, but for
 * no more than a block. */
void plait_finder_start(finder *self, plait_axis axis)
{
    const int64_t block = axis.cuts_ || axis.parts_ == 1 ? axis.length : axis.block;
    self->axis = axis;
    while (axis.length >> self->coarseness > REMEMBERED_STRETCHES && block >> self->coarseness > 1)
        self->coarseness++;
}

const stretch *plait_finder_look_up(const finder *self, int64_t index, stretch *cached)
{
    const plait_axis *const axis = &self->axis;
    if (index < 0 || index >= axis->length)
        return NULL;
    const int64_t begin = plait_axis_block_begin(axis, index);
    const int64_t end = plait_axis_block_end(axis, index);
    const int64_t part = plait_axis_part(axis, index);
    *cached = (stretch){begin, end, part, plait_axis_before(axis, part, begin) - begin};
    return cached;
}
