/* Which indices around a box are its ghosts. */
#ifndef PLAIT_GHOSTS_H
#define PLAIT_GHOSTS_H

#include "tensor/tensor.h"

typedef struct ghost_exchange {
    int axes;
    bool has_widths;           /* the user gave some */
    int64_t widths[MOST_AXES]; /* 0 from `axes` on */
    bool periodic[MOST_AXES];
    bool corners;
    bool reverse; /* the ghosts are added onto their owners */
} ghost_exchange;

/* A box that is not empty, with its ghosts along one axis. */
static inline box with_ghosts_along(const ghost_exchange *self, const plait_tensor *field, box held,
                                    int axis)
{
    held.begin[axis] -= self->widths[axis];
    held.end[axis] += self->widths[axis];
    if (!self->periodic[axis]) {
        held.begin[axis] = max64(held.begin[axis], 0);
        held.end[axis] = min64(held.end[axis], field->lengths[axis]);
    }
    return held;
}

/* A box with its ghosts along all axes, and the corners between them. */
static inline box ghost_hull(const ghost_exchange *self, const plait_tensor *field, box held)
{
    const bool empty = box_is_empty(&held);
    for (int k = 0; !empty && k < self->axes; k++)
        held = with_ghosts_along(self, field, held, k);
    return held;
}

#endif
