/* Trapezoids. A chunk travels as strips of columns, each cut down to the rows that meet the band,
 * and only the last write follows the band's edge exactly. Without a band, a chunk is one strip. */
#ifndef PLAIT_STRIPS_H
#define PLAIT_STRIPS_H

#include "copy/local/patch.h"

typedef struct strips {
    patch chunk, strip; /* start with a strip that ends where the chunk begins */
    band band;
    bool banded;
} strips;

bool plait_strips_next_banded(strips *self);

static inline bool plait_strips_next(strips *self)
{
    if (self->banded)
        return plait_strips_next_banded(self);
    const bool first = self->strip.end[COL] < self->chunk.end[COL];
    self->strip.end[COL] = self->chunk.end[COL];
    return first;
}

/* Like plait_patch_transform, for the entries of the present strip that lie in the band. */
void plait_strip_write(const workspace *work, const strips *self, int count, const region *from,
                       const transform *how, const region *to);

#endif
