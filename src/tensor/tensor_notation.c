/* Writes a tensor's layout in the notation that the command reads. */
#include "dist/notation.h"
#include "tensor/tensor.h"

#include <inttypes.h>
#include <limits.h>

/* The axis that is cut into so many parts, for ranks whose numbers are `step` apart; or -1. */
static int axis_cut_for(const plait_boxes *boxes, int parts, int step)
{
    for (int k = 0; k < boxes->axes; k++)
        if (boxes->parts[k] == parts && (parts == 1 || boxes->steps[k] == step))
            return k;
    return -1;
}

static void put_even(writer *self, const plait_boxes *boxes)
{
    const plait_mesh *const mesh = boxes->mesh;
    const int only = axis_cut_for(boxes, mesh_size(mesh), 1);
    const int of_rows =
        axis_cut_for(boxes, mesh->extent[MESH_ROW], number_at(mesh, (coords){{1, 0}}));
    const int of_cols =
        axis_cut_for(boxes, mesh->extent[MESH_COL], number_at(mesh, (coords){{0, 1}}));
    if (only >= 0) {
        plait_put(self, "slabs %d", only);
    } else if (of_rows >= 0 && of_cols >= 0) {
        plait_put(self, "pencils %d,%d", of_rows, of_cols);
    } else {
        for (int k = 0; k < boxes->axes; k++)
            plait_put(self, "%s%d", k > 0 ? "x" : "bricks ", boxes->parts[k]);
    }
}

static void put_given(writer *self, const plait_boxes *boxes, bool listed)
{
    plait_put(self, "boxes");
    if (!listed || !boxes->table) {
        plait_put(self, " unlisted");
        return;
    }
    for (int number = 0; number < mesh_size(boxes->mesh); number++) {
        const box held = plait_box_of_rank(boxes, rank_numbered(boxes->mesh, number));
        plait_put(self, " (");
        for (int k = 0; !box_is_empty(&held) && k < boxes->axes; k++)
            plait_put(self, "%s%" PRId64 ":%" PRId64, k > 0 ? "," : "", held.begin[k], held.end[k]);
        plait_put(self, ")");
    }
}

static void put_views(writer *self, const plait_tensor *t)
{
    int64_t order[MOST_AXES] = {0};
    bool permuted = false;
    bool window = false;
    for (int k = 0; k < t->axes; k++) {
        order[k] = t->axis_[k];
        permuted |= order[k] != k;
        window |= t->lengths[k] != t->boxes_->lengths[order[k]];
    }
    if (permuted) {
        plait_put(self, " permuted ");
        plait_put_numbers(self, t->axes, order, ",");
    }
    if (window) {
        plait_put(self, " view ");
        plait_put_numbers(self, t->axes, t->lengths, "x");
        plait_put(self, " from ");
        plait_put_numbers(self, t->axes, t->origin_, ",");
    }
}

static void put_tensor(writer *self, const void *tensor)
{
    const plait_tensor *const t = tensor;
    if (plait_tensor_fault(t).format) {
        plait_put(self, "faulty");
        return;
    }
    plait_put_numbers(self, t->axes, t->boxes_->lengths, "x");
    plait_put(self, " ");
    if (t->boxes_->even)
        put_even(self, t->boxes_);
    else
        put_given(self, t->boxes_, mesh_size(t->mesh) <= self->most_items);
    plait_put_mesh(self, t->mesh);
    put_views(self, t);
}

int plait_tensor_describe(plait_tensor t, char *text, size_t size)
{
    return plait_write_whole(put_tensor, &t, text, size);
}

caption plait_tensor_caption(const plait_tensor *t)
{
    return plait_write_caption(put_tensor, t);
}
