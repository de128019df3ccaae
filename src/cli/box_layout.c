/* From text to boxes, and to a tensor. */
#include "cli/layout.h"

#include <stdlib.h>

plait_status at_place(layout_spec *spec, const char *place, plait_status status)
{
    if (status == PLAIT_ERR_ARGUMENT)
        spec->mistake = place;
    return status;
}

static plait_status check_axes(layout_spec *spec, const char *place, const char *what, int count)
{
    if (count == spec->axis_count)
        return PLAIT_OK;
    return at_place(spec, place,
                    plait_fail(PLAIT_ERR_ARGUMENT, "the array has %d axes, but %s has %d",
                               spec->axis_count, what, count));
}

/* ---- Boxes ---- */

static plait_status list_boxes(layout *self, box *all)
{
    layout_spec *const spec = &self->spec;
    for (int number = 0; number < spec->boxes.count; number++) {
        const box_spec *const each = (const box_spec *)spec->boxes.items + number;
        const int rank = rank_numbered(self->mesh, number);
        if (each->axis_count > 0)
            TRY(check_axes(spec, each->place, "the box", each->axis_count));
        TRY(at_place(spec, each->place,
                     plait_box_check(self->boxes, each->first, each->count,
                                     &all[plait_group_index(&self->mesh->members, rank)])));
    }
    return plait_boxes_learn(self->boxes, all);
}

static plait_status make_given_boxes(layout *self)
{
    layout_spec *const spec = &self->spec;
    const int ranks = mesh_size(self->mesh);
    if (spec->boxes.count != ranks)
        return plait_fail(PLAIT_ERR_ARGUMENT, "there are %d boxes, but the mesh has %d ranks",
                          (int)spec->boxes.count, ranks);
    TRY(plait_boxes_new(self->mesh, spec->axis_count, spec->shape, &self->boxes));
    box *const all = malloc((size_t)ranks * sizeof *all);
    const plait_status status = all ? list_boxes(self, all) : plait_no_memory("the boxes");
    free(all);
    TRY(status);
    for (int number = 0; number < ranks; number++)
        TRY(plait_boxes_check_overlap(self->boxes, rank_numbered(self->mesh, number)));
    return plait_boxes_check_gaps(self->boxes);
}

static plait_status make_bricks(layout *self)
{
    layout_spec *const spec = &self->spec;
    int parts[MOST_AXES];
    for (int k = 0; k < MOST_AXES; k++)
        parts[k] = (int)spec->parts[k];
    if (spec->part_count > 0)
        TRY(check_axes(spec, spec->place, "the list of parts", spec->part_count));
    return plait_boxes_bricks(self->mesh, spec->axis_count, spec->shape, parts, &self->boxes);
}

static plait_status make_any_boxes(layout *self)
{
    const layout_spec *const spec = &self->spec;
    const int axes = spec->axis_count;
    const bool is_block = spec->kind == BLOCK;
    if (spec->kind == BOXES)
        return make_given_boxes(self);
    if (spec->kind == BRICKS || (is_block && is_tensor(self)))
        return make_bricks(self);
    if (spec->kind == SLABS_OF_AXIS || (is_block && spec->shape[COL] == 1))
        return plait_boxes_slabs(self->mesh, axes, spec->shape, (int)spec->cut_axes[0],
                                 &self->boxes);
    return plait_boxes_pencils(self->mesh, axes, spec->shape, (int)spec->cut_axes[0],
                               is_block ? 1 : (int)spec->cut_axes[1], &self->boxes);
}

plait_status make_boxes(layout *self)
{
    const plait_status status = make_any_boxes(self);
    return self->spec.mistake ? status : at_place(&self->spec, self->spec.place, status);
}

/* ---- Tensors ---- */

static plait_tensor apply_view(const view_spec *view, plait_tensor t)
{
    if (view->kind == WINDOW)
        return plait_tensor_view(t, view->corner, view->shape);
    int order[MOST_AXES];
    for (int k = 0; k < MOST_AXES; k++)
        order[k] = view->kind == TRANSPOSE ? t.axes - 1 - k : (int)view->order[k];
    return plait_tensor_permuted(t, order);
}

plait_tensor layout_tensor_view(const layout *self, plait_tensor stored)
{
    const view_spec *const views = self->spec.views.items;
    for (int64_t i = 0; i < self->spec.views.count; i++)
        stored = apply_view(&views[i], stored);
    return stored;
}

/* The two axes that are cut into the most parts are drawn, at index 0 of the others. */
static plait_dist drawn_plane(layout *self)
{
    const plait_tensor *const t = &self->tensor;
    if (self->entries == 0)
        return plait_multiscalar(self->mesh, 0, 0, 0, 0);
    const box_bound largest = plait_tensor_largest(t);
    int64_t fewness[MOST_AXES];
    for (int k = 0; k < MOST_AXES; k++)
        fewness[k] = -ceil_div(t->lengths[k], largest.extent[k]);
    const box every_axis = box_from(t->axes, NULL, (int64_t[MOST_AXES]){2, 2, 2, 2, 2, 2});
    const axis_order by_parts = plait_order_by_stride(&every_axis, fewness);
    int order[MOST_AXES];
    for (int k = 0; k < MOST_AXES; k++)
        order[k] = by_parts.axes[k < 2 && by_parts.axes[0] > by_parts.axes[1] ? !k : k];
    memcpy(self->drawn_axes, order, sizeof self->drawn_axes);
    const int64_t shape[MOST_AXES] = {t->lengths[order[0]], t->lengths[order[1]], 1, 1, 1, 1};
    const plait_tensor plane =
        plait_tensor_view(plait_tensor_permuted(*t, order), (int64_t[MOST_AXES]){0}, shape);
    return plait_tensor_dist(&plane);
}

plait_status make_tensor(layout *self)
{
    layout_spec *const spec = &self->spec;
    self->tensor = plait_tensor_blank(self->boxes, PLAIT_BYTE);
    for (int64_t i = 0; i < spec->views.count; i++) {
        const view_spec *const view = (const view_spec *)spec->views.items + i;
        if (view->kind == DIAGONAL)
            return at_place(spec, view->place,
                            plait_fail(PLAIT_ERR_ARGUMENT, "only a matrix has a diagonal"));
        if (view->kind != TRANSPOSE)
            TRY(check_axes(spec, view->place, "the view", view->axis_count));
        self->tensor = apply_view(view, self->tensor);
        TRY(at_place(spec, view->place, plait_tensor_check(self->tensor)));
    }
    const box whole = tensor_whole(&self->tensor);
    self->entries = box_entries(&whole);
    self->stored = self->dist = drawn_plane(self);
    return at_place(spec, spec->place, plait_dist_check(self->dist));
}
