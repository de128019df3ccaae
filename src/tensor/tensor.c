/* Wraps and views, and who holds what in them. */
#include "tensor/tensor.h"

_Static_assert(sizeof(plait_tensor) ==
                   offsetof(plait_tensor, private_) + sizeof((plait_tensor){0}.private_),
               "the private fields must fit their block");

/* ---- Who holds what ---- */

static box in_window(const plait_tensor *t, const box *of_boxes)
{
    box made;
    for (int k = 0; k < MOST_AXES; k++) {
        made.begin[k] = clamp64(of_boxes->begin[t->axis_[k]] - t->origin_[k], 0, t->lengths[k]);
        made.end[k] = clamp64(of_boxes->end[t->axis_[k]] - t->origin_[k], 0, t->lengths[k]);
    }
    return made;
}

box plait_tensor_box_of(const plait_tensor *t, int rank)
{
    const box held = plait_box_of_rank(t->boxes_, rank);
    return in_window(t, &held);
}

typedef struct window_visit {
    const plait_tensor *tensor;
    box_visitor *visit;
    void *data;
} window_visit;

static bool visit_in_window(int rank, const box *held, void *data)
{
    const window_visit *const self = data;
    const box seen = in_window(self->tensor, held);
    return self->visit(rank, &seen, self->data);
}

bool plait_tensor_visit(const plait_tensor *t, const box *within, box_visitor *visit, void *data)
{
    box of_boxes;
    for (int k = 0; k < MOST_AXES; k++) {
        of_boxes.begin[t->axis_[k]] = t->origin_[k] + clamp64(within->begin[k], 0, t->lengths[k]);
        of_boxes.end[t->axis_[k]] = t->origin_[k] + clamp64(within->end[k], 0, t->lengths[k]);
    }
    return plait_boxes_visit(t->boxes_, &of_boxes, visit_in_window,
                             &(window_visit){t, visit, data});
}

box_bound plait_tensor_largest(const plait_tensor *t)
{
    const box_bound of_boxes = plait_boxes_largest(t->boxes_);
    box_bound made = {.entries = 1};
    for (int k = 0; k < MOST_AXES; k++) {
        made.extent[k] = min64(t->lengths[k], of_boxes.extent[t->axis_[k]]);
        made.entries = capped_product(made.entries, made.extent[k]);
    }
    made.entries = min64(made.entries, of_boxes.entries);
    return made;
}

void plait_tensor_list(signature *fields, const char *name, const plait_tensor *t)
{
    caption layout;
    if (fields->page) {
        layout = plait_tensor_caption(t);
        fields->layout = &layout;
    }
    fields->subject = name;
    plait_boxes_list(fields, t->boxes_);
    if (!t->boxes_->even) {
        const interned *const table = &t->boxes_->table->kept;
        signature_add(fields, "the boxes (as a hash)", (int64_t)table->key);
        signature_add_local(fields, serial_of(&table->life));
    }
    for (int k = 0; k < t->axes; k++) {
        signature_add(fields, "the order of the axes", t->axis_[k]);
        signature_add(fields, "the start of the view", t->origin_[k]);
        signature_add(fields, "the length of the view", t->lengths[k]);
    }
    fields->layout = NULL;
    signature_add_constant(fields, "the type", t->type);
    fields->subject = NULL;
}

/* ---- Wraps ---- */

static void set_own_box(plait_tensor *t, const box *own)
{
    for (int k = 0; k < MOST_AXES; k++) {
        t->first[k] = own->begin[k];
        t->count[k] = box_extent(own, k);
    }
}

plait_tensor plait_tensor_blank(const plait_boxes *boxes, plait_type type)
{
    plait_tensor t = {.type = type};
    if (!boxes)
        return plait_faulty_tensor(&t, (plait_fault){"boxes is NULL", 0, 0});
    t.mesh = boxes->mesh;
    t.mesh_serial_ = boxes->mesh_serial;
    if (!boxes_are_alive(boxes))
        return plait_faulty_tensor(&t, (plait_fault){"its boxes have been freed", 0, 0});
    if (!is_type(type))
        return plait_faulty_tensor(&t, (plait_fault){plait_type_fault(type), type, 0});
    t.boxes_ = (plait_boxes *)boxes; /* a move may teach them their table */
    t.boxes_serial_ = serial_of(&boxes->life);
    t.axes = boxes->axes;
    memcpy(t.lengths, boxes->lengths, sizeof t.lengths);
    for (int k = 0; k < MOST_AXES; k++)
        t.axis_[k] = (uint8_t)k;
    const box own = plait_own_box(boxes);
    set_own_box(&t, &own);
    return t;
}

static plait_fault check_memory(const plait_tensor *t, const int64_t *strides)
{
    const box own = tensor_own_box(t);
    if (box_is_empty(&own))
        return (plait_fault){0};
    if (!t->data || !strides)
        return (plait_fault){strides ? "data is NULL, but the box has %lld entries"
                                     : "strides is NULL, but the box has %lld entries",
                             box_entries(&own), 0};
    const stride_check found = plait_strides_check(&own, strides);
    if (found.short_axis >= 0)
        return (plait_fault){"strides[%lld] is %lld, but must be positive, and step over all the "
                             "entries along the axes with smaller strides",
                             found.short_axis, strides[found.short_axis]};
    if (capped_product(found.span, size_of(t->type)) > LARGEST_EXTENT)
        return (plait_fault){"with these strides, the box is larger than any memory", 0, 0};
    return (plait_fault){0};
}

plait_tensor plait_tensor_wrap(const plait_boxes *boxes, plait_type type, void *data,
                               const int64_t *strides)
{
    plait_tensor t = plait_tensor_blank(boxes, type);
    if (t.fault_.format)
        return t;
    t.data = data;
    const plait_fault fault = check_memory(&t, strides);
    if (fault.format)
        return plait_faulty_tensor(&t, fault);
    /* A stride that does not matter may be anything, but must not overflow. */
    for (int k = 0; strides && k < t.axes; k++)
        t.strides[k] = clamp64(strides[k], 0, LARGEST_EXTENT / size_of(type));
    return t;
}

plait_tensor plait_tensor_wrap_const(const plait_boxes *boxes, plait_type type, const void *data,
                                     const int64_t *strides)
{
    plait_tensor t = plait_tensor_wrap(boxes, type, (void *)data, strides);
    t.read_only_ = true;
    return t;
}

/* ---- Views ---- */

static plait_fault check_window(const plait_tensor *t, const int64_t *first, const int64_t *count)
{
    if (!first || !count)
        return (plait_fault){first ? "the view's count is NULL" : "the view's first is NULL", 0, 0};
    for (int k = 0; k < t->axes; k++) {
        if (first[k] < 0 || first[k] > t->lengths[k])
            return (plait_fault){"the view's first[%lld] is %lld, which is outside the tensor", k,
                                 first[k]};
        if (count[k] < 0 || count[k] > t->lengths[k] - first[k])
            return (plait_fault){"the view's count[%lld] is %lld, which does not fit the tensor", k,
                                 count[k]};
    }
    return (plait_fault){0};
}

plait_tensor plait_tensor_view(plait_tensor t, const int64_t *first, const int64_t *count)
{
    plait_fault fault = plait_tensor_fault(&t);
    if (!fault.format)
        fault = check_window(&t, first, count);
    if (fault.format)
        return plait_faulty_tensor(&t, fault);
    const box window = box_from(t.axes, first, count);
    box own = box_within(tensor_own_box(&t), &window);
    if (t.data && !box_is_empty(&own))
        t.data = (byte *)t.data + tensor_offset(&t, own.begin) * size_of(t.type);
    own = box_relative_to(own, window.begin);
    set_own_box(&t, &own);
    for (int k = 0; k < t.axes; k++) {
        t.origin_[k] += first[k];
        t.lengths[k] = count[k];
    }
    t.owning_ = false;
    return t;
}

plait_tensor plait_tensor_permuted(plait_tensor t, const int *order)
{
    const plait_fault fault = plait_tensor_fault(&t);
    if (fault.format || !order)
        return plait_faulty_tensor(&t, fault.format ? fault : (plait_fault){"order is NULL", 0, 0});
    const int wrong = plait_permutation_fault(t.axes, order);
    if (wrong >= 0)
        return plait_faulty_tensor(
            &t, (plait_fault){"order[%lld] is %lld, but order must name each axis once", wrong,
                              order[wrong]});
    plait_tensor made = t;
    for (int k = 0; k < t.axes; k++) {
        made.lengths[k] = t.lengths[order[k]];
        made.first[k] = t.first[order[k]];
        made.count[k] = t.count[order[k]];
        made.strides[k] = t.strides[order[k]];
        made.origin_[k] = t.origin_[order[k]];
        made.axis_[k] = t.axis_[order[k]];
    }
    made.owning_ = false;
    return made;
}

void *plait_tensor_at(plait_tensor t, const int64_t *index)
{
    if (plait_tensor_fault(&t).format || !index)
        return NULL;
    for (int k = 0; k < t.axes; k++)
        if (index[k] < t.first[k] || index[k] >= t.first[k] + t.count[k])
            return NULL;
    return (byte *)t.data + tensor_offset(&t, index) * size_of(t.type);
}
