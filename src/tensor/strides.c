#include "tensor/strides.h"

axis_order plait_order_by_stride(const box *shape, const int64_t *strides)
{
    const bool empty = box_is_empty(shape);
    axis_order made;
    int64_t keys[MOST_AXES];
    for (int k = 0; k < MOST_AXES; k++) {
        keys[k] = !empty && box_extent(shape, k) > 1 ? strides[k] : INT64_MAX;
        int place = k;
        for (; place > 0 && keys[made.axes[place - 1]] > keys[k]; place--)
            made.axes[place] = made.axes[place - 1];
        made.axes[place] = (uint8_t)k;
    }
    return made;
}

stride_check plait_strides_check(const box *shape, const int64_t *strides)
{
    if (box_is_empty(shape))
        return (stride_check){-1, 0};
    const axis_order order = plait_order_by_stride(shape, strides);
    int64_t span = 1;
    for (int i = 0; i < MOST_AXES; i++) {
        const int k = order.axes[i];
        if (box_extent(shape, k) == 1)
            continue;
        if (strides[k] < span)
            return (stride_check){k, span};
        span = capped_sum(span, capped_product(box_extent(shape, k) - 1, strides[k]));
    }
    return (stride_check){-1, span};
}

int plait_permutation_fault(int axes, const int *order)
{
    bool seen[MOST_AXES] = {false};
    for (int k = 0; k < axes; k++) {
        if (order[k] < 0 || order[k] >= axes || seen[order[k]])
            return k;
        seen[order[k]] = true;
    }
    return -1;
}
