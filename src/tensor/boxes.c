/* The life of boxes, and questions to them. */
#include "tensor/boxes.h"

#include "dist/dist.h"

#include <inttypes.h>

static recycler unused = {.size = sizeof(plait_boxes)};

static plait_status check_shape(int axes, const int64_t *lengths)
{
    if (axes < 1 || axes > MOST_AXES)
        return plait_fail(PLAIT_ERR_ARGUMENT, "axes is %d, but must be from 1 to %d", axes,
                          MOST_AXES);
    if (!lengths)
        return plait_fail(PLAIT_ERR_ARGUMENT, "lengths is NULL");
    for (int k = 0; k < axes; k++)
        if (lengths[k] < 0 || lengths[k] > LARGEST_EXTENT)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "lengths[%d] is %" PRId64 ", but must be from 0 to 2^60", k,
                              lengths[k]);
    const box whole = box_from(axes, NULL, lengths);
    if (box_entries(&whole) > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT, "an array of %s has more than 2^60 entries",
                          plait_numbers_caption(axes, lengths, " x ").text);
    return PLAIT_OK;
}

plait_status plait_boxes_new(plait_mesh *mesh, int axes, const int64_t *lengths, plait_boxes **made)
{
    if (!made)
        return plait_fail(PLAIT_ERR_ARGUMENT, "boxes is NULL");
    *made = NULL;
    if (!mesh_is_alive(mesh))
        return plait_fault_report(mesh_fault(mesh));
    TRY(check_shape(axes, lengths));
    plait_boxes *const self = plait_lifetime_begin(&unused);
    if (!self)
        return plait_no_memory("the boxes");
    plait_mesh_hold(mesh);
    self->mesh = mesh;
    self->mesh_serial = serial_of(&mesh->life);
    self->has_handle = true;
    self->holds = 1;
    self->axes = axes;
    for (int k = 0; k < MOST_AXES; k++) {
        self->lengths[k] = k < axes ? lengths[k] : 1;
        self->parts[k] = 1;
    }
    *made = self;
    return PLAIT_OK;
}

void plait_boxes_release(plait_boxes *self)
{
    if (--self->holds > 0)
        return;
    if (self->table)
        plait_interned_give_up(&self->table->kept);
    plait_mesh_release(self->mesh);
    plait_recycle(&unused, &self->life);
}

void plait_boxes_free(plait_boxes *boxes)
{
    if (!boxes || !boxes->has_handle)
        return;
    boxes->has_handle = false;
    plait_boxes_release(boxes);
}

void plait_boxes_list(signature *fields, const plait_boxes *self)
{
    plait_mesh_list(fields, self->mesh);
    signature_add(fields, "the number of axes", self->axes);
    signature_add(fields, "whether the boxes are ready-made", self->even);
    for (int k = 0; k < self->axes; k++) {
        signature_add(fields, "the length of an axis", self->lengths[k]);
        signature_add(fields, "the parts of an axis", self->parts[k]);
        signature_add(fields, "the step between the ranks along an axis", self->steps[k]);
    }
}

/* ---- Who holds what ---- */

box plait_box_of_rank(const plait_boxes *self, int rank)
{
    const int number = number_at(self->mesh, mesh_coords_of(self->mesh, rank));
    if (number == PLAIT_NONE)
        return empty_box(self->axes);
    return self->even ? plait_even_box(self, number)
                      : self->table->boxes[plait_group_index(&self->mesh->members, rank)];
}

box plait_own_box(const plait_boxes *self)
{
    const plait_mesh *const mesh = self->mesh;
    return plait_mesh_rank(mesh) == PLAIT_NONE
               ? empty_box(self->axes)
               : plait_box_of_rank(self, mesh_rank_at(mesh, mesh->here));
}

bool plait_boxes_visit(const plait_boxes *self, const box *within, box_visitor *visit, void *data)
{
    if (box_is_empty(within))
        return true;
    return self->even ? plait_even_boxes_visit(self, within, visit, data)
                      : plait_box_table_visit(self->table, within, visit, data);
}

box_bound plait_boxes_largest(const plait_boxes *self)
{
    if (!self->even)
        return self->table->largest;
    const box first = plait_even_box(self, 0);
    box_bound made = {.entries = box_entries(&first)};
    memcpy(made.extent, first.end, sizeof made.extent);
    return made;
}

/* ---- The public queries ---- */

int plait_boxes_axes(const plait_boxes *boxes)
{
    return boxes_are_alive(boxes) ? boxes->axes : 0;
}

static plait_status check_alive(const char *call, const plait_boxes *boxes)
{
    return boxes_are_alive(boxes)
               ? PLAIT_OK
               : plait_fail(PLAIT_ERR_ARGUMENT, "%s: %s", call,
                            boxes ? "the boxes have been freed" : "boxes is NULL");
}

static plait_status answer(int axes, box held, int64_t *first, int64_t *count)
{
    for (int k = 0; k < axes; k++) {
        if (first)
            first[k] = held.begin[k];
        if (count)
            count[k] = box_extent(&held, k);
    }
    return PLAIT_OK;
}

plait_status plait_boxes_own(const plait_boxes *boxes, int64_t *first, int64_t *count)
{
    TRY(check_alive(__func__, boxes));
    return answer(boxes->axes, plait_own_box(boxes), first, count);
}

plait_status plait_boxes_of(const plait_boxes *boxes, int number, int64_t *first, int64_t *count)
{
    TRY(check_alive(__func__, boxes));
    if (number < 0 || number >= mesh_size(boxes->mesh))
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: number is %d, but must be from 0 to %d",
                          __func__, number, mesh_size(boxes->mesh) - 1);
    if (!boxes_are_known(boxes))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: a rank outside the mesh learns the boxes only in its first move to "
                          "or from them",
                          __func__);
    return answer(boxes->axes, plait_box_of_rank(boxes, rank_numbered(boxes->mesh, number)), first,
                  count);
}

static bool note_rank(int rank, const box *held, void *found)
{
    (void)held;
    *(int *)found = rank;
    return false;
}

int plait_boxes_owner(const plait_boxes *boxes, const int64_t *index)
{
    if (!boxes_are_alive(boxes) || !boxes_are_known(boxes) || !index)
        return PLAIT_NONE;
    for (int k = 0; k < boxes->axes; k++)
        if (index[k] < 0 || index[k] >= boxes->lengths[k])
            return PLAIT_NONE;
    const box entry = box_from(boxes->axes, index, (int64_t[MOST_AXES]){1, 1, 1, 1, 1, 1});
    int rank = 0;
    plait_boxes_visit(boxes, &entry, note_rank, &rank);
    return number_at(boxes->mesh, mesh_coords_of(boxes->mesh, rank));
}
