#include "common/tensors.h"

#include <inttypes.h>

plait_tensor binding_tensor_refused(plait_tensor t, const char *format, int64_t value,
                                    int64_t limit)
{
    if (!t.fault_.format)
        t.fault_ = (plait_fault){format, value, limit};
    return t;
}

/* Finds the strides in elements, and the box's first entry. */
static plait_fault check_box(const binding_memory *memory, int axes, const int64_t *count,
                             const int64_t *ghosts, int64_t *strides, char **data)
{
    if (memory->axes != axes)
        return (plait_fault){"the local array has %lld axes, but needs %lld", memory->axes, axes};
    const int64_t size = plait_type_size(memory->type);
    for (int k = 0; k < axes; k++) {
        const int64_t layers = ghosts ? ghosts[k] : 0;
        if (layers < 0 || layers > memory->extents[k])
            return (plait_fault){"the local array has %lld entries along an axis, and so cannot "
                                 "have %lld layers of ghosts",
                                 memory->extents[k], layers};
        if (memory->extents[k] != count[k] + 2 * layers)
            return (plait_fault){"the local array has %lld entries along an axis, but the box "
                                 "and its ghosts need %lld",
                                 memory->extents[k], count[k] + 2 * layers};
        if (memory->extents[k] > 1 && memory->strides[k] % size != 0)
            return (plait_fault){
                "a stride of the local array is %lld bytes, but an element has %lld",
                memory->strides[k], size};
        strides[k] = memory->strides[k] / size;
        *data += layers * memory->strides[k];
    }
    return (plait_fault){0};
}

plait_tensor binding_wrap_tensor(const plait_boxes *boxes, const binding_memory *memory,
                                 const int64_t *ghosts)
{
    const int axes = plait_boxes_axes(boxes);
    int64_t count[PLAIT_MOST_AXES] = {0};
    int64_t strides[PLAIT_MOST_AXES] = {0};
    bool is_empty = plait_boxes_own(boxes, NULL, count) != PLAIT_OK;
    for (int k = 0; k < axes; k++)
        is_empty = is_empty || count[k] == 0;

    char *data = memory->data;
    plait_fault fault = binding_check_elements(memory);
    if (!fault.format && !is_empty)
        fault = check_box(memory, axes, count, ghosts, strides, &data);
    plait_tensor t = memory->read_only ? plait_tensor_wrap_const(boxes, memory->type, data, strides)
                                       : plait_tensor_wrap(boxes, memory->type, data, strides);
    if (fault.format)
        t.fault_ = fault;
    t.room_known_ = true;
    for (int k = 0; ghosts && !is_empty && k < axes; k++)
        t.ghosts_[k] = ghosts[k];
    return t;
}

plait_status binding_tensor_share(plait_tensor t, const int64_t *ghosts, binding_memory *share)
{
    const plait_status status = plait_tensor_check(t);
    if (status != PLAIT_OK)
        return status;
    *share =
        (binding_memory){.data = t.data, .type = t.type, .axes = t.axes, .read_only = t.read_only_};
    for (int k = 0; k < t.axes; k++) {
        share->extents[k] = t.count[k];
        share->strides[k] = t.strides[k] * plait_type_size(t.type);
    }
    if (!ghosts || binding_size(share) == 0)
        return PLAIT_OK;
    for (int k = 0; k < t.axes; k++) {
        const int64_t room = t.ghosts_[t.axis_[k]];
        if (ghosts[k] < 0 || ghosts[k] > room)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "%" PRId64 " layers of ghosts are asked for, but there is room for "
                              "%" PRId64,
                              ghosts[k], room);
        share->margins[k] = ghosts[k];
        share->extents[k] += 2 * ghosts[k];
        share->data = (char *)share->data - ghosts[k] * share->strides[k];
    }
    return PLAIT_OK;
}
