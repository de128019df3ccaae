/*
 * Boxes that each rank names for itself. All ranks gather them into a table. Each then checks only
 * its own box against the others, so no rank compares all pairs.
 */
#include "tensor/boxes.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

plait_status plait_box_check(const plait_boxes *self, const int64_t *first, const int64_t *count,
                             box *checked)
{
    if (!first || !count)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", first ? "count" : "first");
    bool empty = false;
    for (int k = 0; k < self->axes; k++) {
        if (count[k] < 0)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "count[%d] is %" PRId64 ", but may not be negative", k, count[k]);
        empty |= count[k] == 0;
    }
    *checked = empty_box(self->axes);
    for (int k = 0; k < self->axes; k++) {
        checked->begin[k] = clamp64(first[k], 0, self->lengths[k]);
        checked->end[k] = min64(capped_sum(checked->begin[k], count[k]), self->lengths[k]);
        if (!empty && (checked->begin[k] != first[k] || box_extent(checked, k) != count[k]))
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "first[%d] is %" PRId64 " and count[%d] is %" PRId64
                              ", but that axis has the length %" PRId64,
                              k, first[k], k, count[k], self->lengths[k]);
    }
    return PLAIT_OK;
}

plait_status plait_boxes_learn(plait_boxes *self, const box *all)
{
    self->table = plait_box_table_intern(self->mesh, all);
    return self->table ? PLAIT_OK : plait_no_memory("the boxes");
}

typedef struct other_box {
    int own_rank, rank;
    box held;
} other_box;

static bool find_other(int rank, const box *held, void *data)
{
    other_box *const found = data;
    found->rank = rank;
    found->held = *held;
    return rank == found->own_rank;
}

plait_status plait_boxes_check_overlap(const plait_boxes *self, int rank)
{
    const box own = plait_box_of_rank(self, rank);
    other_box other = {.own_rank = rank};
    if (plait_boxes_visit(self, &own, find_other, &other))
        return PLAIT_OK;
    const box common = box_within(other.held, &own);
    return plait_fail(PLAIT_ERR_ARGUMENT, "the boxes of ranks %d and %d overlap: both have (%s)",
                      rank, other.rank, plait_numbers_caption(self->axes, common.begin, ", ").text);
}

plait_status plait_boxes_check_gaps(const plait_boxes *self)
{
    const box whole = box_from(self->axes, NULL, self->lengths);
    int64_t index[MOST_AXES];
    if (!plait_box_table_find_gap(self->table, whole, index))
        return PLAIT_OK;
    box around;
    for (int k = 0; k < MOST_AXES; k++) {
        around.begin[k] = max64(0, index[k] - 1);
        around.end[k] = min64(self->lengths[k], index[k] + 2);
    }
    other_box next = {.own_rank = PLAIT_NONE};
    plait_fail(PLAIT_ERR_ARGUMENT, "the boxes leave a gap: no rank has (%s)",
               plait_numbers_caption(self->axes, index, ", ").text);
    if (!plait_boxes_visit(self, &around, find_other, &next))
        plait_fail(PLAIT_ERR_ARGUMENT, "%s, which is next to the box of rank %d",
                   plait_last_error(), next.rank);
    return PLAIT_ERR_ARGUMENT;
}

/* ---- Gathering them ---- */

static void list_boxes(signature *fields, const void *boxes)
{
    plait_boxes_list(fields, boxes);
}

static plait_status check_cover(plait_boxes *self, const box *all)
{
    TRY(plait_boxes_learn(self, all));
    TRY(plait_boxes_check_overlap(self, self->mesh->context->rank));
    return plait_boxes_check_gaps(self);
}

/* Collective. `all` has this rank's box, if the verdict is PLAIT_OK. */
static plait_status gather(const char *call, const group *members, plait_status verdict,
                           plait_boxes *self, box *all)
{
    TRY(plait_agree_on(members, &(collective_call){call, verdict, list_boxes, self, 0}, NULL));
    assert(self && all); /* or this rank's verdict would have failed the agreement */
    TRY(plait_blame(plait_group_allgather(members, sizeof *all, all), call));
    return plait_agree_on(
        members, &(collective_call){.call = call, .verdict = check_cover(self, all)}, NULL);
}

plait_status plait_boxes_create(plait_mesh *mesh, int axes, const int64_t *lengths,
                                const int64_t *first, const int64_t *count, plait_boxes **boxes)
{
    if (boxes)
        *boxes = NULL;
    TRY(plait_blame(plait_mesh_check(mesh), __func__));
    const group *const members = &mesh->members;
    plait_status verdict = plait_boxes_new(mesh, axes, lengths, boxes);
    if (members->me == PLAIT_NONE)
        return plait_blame(verdict, __func__);

    plait_boxes *const made = boxes ? *boxes : NULL;
    box *const all = made ? malloc((size_t)members->size * sizeof *all) : NULL;
    if (made)
        verdict = all ? plait_box_check(made, first, count, &all[members->me])
                      : plait_no_memory("the boxes");
    const plait_status status = gather(__func__, members, verdict, made, all);
    free(all);
    if (status != PLAIT_OK && made) {
        plait_boxes_free(made);
        *boxes = NULL;
    }
    return status;
}
