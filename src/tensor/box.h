/* Arithmetic on one box of indices. An array of fewer axes has a length of 1 along the others. */
#ifndef PLAIT_BOX_H
#define PLAIT_BOX_H

#include "base/basics.h"

/* The indices from begin[k] up to, but not including, end[k], which is never below it. */
typedef struct box {
    int64_t begin[MOST_AXES], end[MOST_AXES];
} box;

/* Told of a rank's box. Returns whether to go on. */
typedef bool box_visitor(int rank, const box *held, void *data);

/* `first` may be NULL for zeros. */
static inline box box_from(int axes, const int64_t *first, const int64_t *count)
{
    box made;
    for (int k = 0; k < MOST_AXES; k++) {
        made.begin[k] = k < axes && first ? first[k] : 0;
        made.end[k] = made.begin[k] + (k < axes ? count[k] : 1);
    }
    return made;
}

static inline box empty_box(int axes)
{
    return box_from(axes, NULL, (int64_t[MOST_AXES]){0});
}

static inline int64_t box_extent(const box *self, int axis)
{
    return self->end[axis] - self->begin[axis];
}

/* INT64_MAX if there are more. */
static inline int64_t box_entries(const box *self)
{
    int64_t entries = 1;
    for (int k = 0; k < MOST_AXES; k++)
        entries = capped_product(entries, box_extent(self, k));
    return entries;
}

static inline bool boxes_meet(const box *a, const box *b)
{
    for (int k = 0; k < MOST_AXES; k++)
        if (max64(a->begin[k], b->begin[k]) >= min64(a->end[k], b->end[k]))
            return false;
    return true;
}

static inline bool box_is_empty(const box *self)
{
    return !boxes_meet(self, self);
}

/* The indices that both have. Even if there are none, it lies within `limits`. */
static inline box box_within(box self, const box *limits)
{
    for (int k = 0; k < MOST_AXES; k++) {
        self.begin[k] = clamp64(self.begin[k], limits->begin[k], limits->end[k]);
        self.end[k] = clamp64(self.end[k], limits->begin[k], limits->end[k]);
    }
    return self;
}

/* The same indices, counted from `origin`. */
static inline box box_relative_to(box self, const int64_t *origin)
{
    for (int k = 0; k < MOST_AXES; k++) {
        self.begin[k] -= origin[k];
        self.end[k] -= origin[k];
    }
    return self;
}

/* Steps through the indices of a box from its first, along the last axis fastest. Returns false
 * after the last. */
static inline bool box_next_index(const box *self, int64_t *index)
{
    for (int k = MOST_AXES - 1; k >= 0; k--) {
        if (++index[k] < self->end[k])
            return true;
        index[k] = self->begin[k];
    }
    return false;
}

#endif
