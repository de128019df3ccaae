/* Slabs, pencils and bricks: a grid of ranks, with each axis cut as plait_slabs cuts it. */
#include "dist/dist.h"
#include "tensor/boxes.h"

static plait_axis axis_of(const plait_boxes *self, int axis)
{
    return even_slabs(self->parts[axis], self->lengths[axis]);
}

static void take_part(const plait_boxes *self, int axis, int64_t part, box *made)
{
    const plait_axis slabs = axis_of(self, axis);
    made->begin[axis] = plait_piece_start(&slabs, part);
    made->end[axis] = plait_piece_start(&slabs, part + 1);
}

box plait_even_box(const plait_boxes *self, int number)
{
    box made = box_from(MOST_AXES, NULL, self->lengths);
    for (int k = 0; k < self->axes; k++)
        if (self->parts[k] > 1)
            take_part(self, k, number / self->steps[k] % self->parts[k], &made);
    return made;
}

bool plait_even_boxes_visit(const plait_boxes *self, const box *within, box_visitor *visit,
                            void *data)
{
    box parts = box_from(0, NULL, NULL);
    for (int k = 0; k < self->axes; k++) {
        const plait_axis slabs = axis_of(self, k);
        parts.begin[k] = plait_piece_at(&slabs, within->begin[k]);
        parts.end[k] = plait_piece_at(&slabs, within->end[k] - 1) + 1;
    }
    int64_t part[MOST_AXES];
    memcpy(part, parts.begin, sizeof part);
    do {
        int number = 0;
        for (int k = 0; k < self->axes; k++)
            number += (int)part[k] * self->steps[k];
        const box held = plait_even_box(self, number);
        if (!visit(rank_numbered(self->mesh, number), &held, data))
            return false;
    } while (box_next_index(&parts, part));
    return true;
}
