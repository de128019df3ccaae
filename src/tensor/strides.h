/* What a local array's strides say about the order of its axes, and about the memory it spans. */
#ifndef PLAIT_STRIDES_H
#define PLAIT_STRIDES_H

#include "tensor/box.h"

typedef struct axis_order {
    uint8_t axes[MOST_AXES];
} axis_order;

/* By increasing stride. Axes along which the box has one index come last, since their strides say
 * nothing; so do all axes of an empty box. */
axis_order plait_order_by_stride(const box *shape, const int64_t *strides);

typedef struct stride_check {
    int short_axis; /* whose stride does not step over the axes before it, or -1 */
    int64_t span;   /* in elements: of those axes, or else of all */
} stride_check;

stride_check plait_strides_check(const box *shape, const int64_t *strides);

/* The index in `order` that is out of range or repeats an earlier one; -1 if there is none. */
int plait_permutation_fault(int axes, const int *order);

#endif
