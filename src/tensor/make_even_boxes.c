/* The public calls that cut an array into slabs, pencils or bricks. */
#include "dist/dist.h"
#include "tensor/boxes.h"

/* Equal grids get equal steps, so that plans and ranks find them equal. */
static void cut(plait_boxes *self, int axis, int parts, int step)
{
    self->parts[axis] = parts;
    self->steps[axis] = parts > 1 ? step : 0;
}

static plait_status check_axis(const plait_boxes *self, const char *name, int axis)
{
    if (axis >= 0 && axis < self->axes)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %d, but must be from 0 to %d", name, axis,
                      self->axes - 1);
}

static plait_status cut_slabs(plait_boxes *self, int axis)
{
    TRY(check_axis(self, "axis", axis));
    cut(self, axis, mesh_size(self->mesh), 1);
    return PLAIT_OK;
}

static plait_status cut_pencils(plait_boxes *self, int row_axis, int col_axis)
{
    TRY(check_axis(self, "row_axis", row_axis));
    TRY(check_axis(self, "col_axis", col_axis));
    if (row_axis == col_axis)
        return plait_fail(PLAIT_ERR_ARGUMENT, "row_axis and col_axis are both %d", row_axis);
    const plait_mesh *const mesh = self->mesh;
    cut(self, row_axis, mesh->extent[MESH_ROW], number_at(mesh, (coords){{1, 0}}));
    cut(self, col_axis, mesh->extent[MESH_COL], number_at(mesh, (coords){{0, 1}}));
    return PLAIT_OK;
}

static int largest_prime_factor(int number)
{
    for (int factor = 2; factor <= number / factor; factor++)
        while (number % factor == 0 && number > factor)
            number /= factor;
    return number;
}

/* Of the axes that are left to plait, the one whose parts are longest; -1 if there is none. */
static int longest_free_axis(const plait_boxes *self, const int *wanted)
{
    int longest = -1;
    for (int k = 0; k < self->axes; k++)
        if ((!wanted || wanted[k] == 0) &&
            (longest < 0 || ceil_div(self->lengths[k], self->parts[k]) >
                                ceil_div(self->lengths[longest], self->parts[longest])))
            longest = k;
    return longest;
}

static plait_status cut_bricks(plait_boxes *self, const int *wanted)
{
    int64_t asked[MOST_AXES] = {0};
    int64_t fixed = 1;
    for (int k = 0; wanted && k < self->axes; k++) {
        if (wanted[k] < 0)
            return plait_fail(PLAIT_ERR_ARGUMENT, "parts[%d] is %d, but may not be negative", k,
                              wanted[k]);
        asked[k] = wanted[k];
        self->parts[k] = (int)max64(1, wanted[k]);
        fixed = capped_product(fixed, self->parts[k]);
    }
    const int ranks = mesh_size(self->mesh);
    if (ranks % fixed != 0 || (fixed < ranks && longest_free_axis(self, wanted) < 0))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "parts is %s, which does not make the %d ranks of the mesh",
                          plait_numbers_caption(self->axes, asked, " x ").text, ranks);
    for (int left = (int)(ranks / fixed); left > 1; left /= largest_prime_factor(left))
        self->parts[longest_free_axis(self, wanted)] *= largest_prime_factor(left);
    for (int k = self->axes - 1, step = 1; k >= 0; step *= self->parts[k--])
        cut(self, k, self->parts[k], step);
    return PLAIT_OK;
}

static plait_status hand_over(const char *call, plait_status status, plait_boxes **boxes)
{
    (*boxes)->even = true;
    if (status != PLAIT_OK) {
        plait_boxes_free(*boxes);
        *boxes = NULL;
    }
    return plait_blame(status, call);
}

plait_status plait_boxes_slabs(plait_mesh *mesh, int axes, const int64_t *lengths, int axis,
                               plait_boxes **boxes)
{
    TRY(plait_blame(plait_boxes_new(mesh, axes, lengths, boxes), __func__));
    return hand_over(__func__, cut_slabs(*boxes, axis), boxes);
}

plait_status plait_boxes_pencils(plait_mesh *mesh, int axes, const int64_t *lengths, int row_axis,
                                 int col_axis, plait_boxes **boxes)
{
    TRY(plait_blame(plait_boxes_new(mesh, axes, lengths, boxes), __func__));
    return hand_over(__func__, cut_pencils(*boxes, row_axis, col_axis), boxes);
}

plait_status plait_boxes_bricks(plait_mesh *mesh, int axes, const int64_t *lengths,
                                const int *parts, plait_boxes **boxes)
{
    TRY(plait_blame(plait_boxes_new(mesh, axes, lengths, boxes), __func__));
    return hand_over(__func__, cut_bricks(*boxes, parts), boxes);
}
