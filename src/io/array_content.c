#include "io/content.h"

#include <plait/groups.h>
#include <string.h>

/* The one that gives part i to the rank with number i. */
static plait_over over_ranks_in_order(const plait_mesh *mesh)
{
    const plait_position second = plait_mesh_position_of(mesh, plait_mesh_comm_rank(mesh, 1));
    return second.row == 1 ? PLAIT_OVER_ALL : PLAIT_OVER_ALL_ROW_MAJOR;
}

static plait_status copy_array_window(const io_call *call, const content *self, const window *part,
                                      direction way, plait_type type, void *slab)
{
    plait_axis axes[] = {plait_whole(part->count[0]), plait_whole(part->count[1])};
    axes[part->axis] =
        plait_slabs(call->mesh, over_ranks_in_order(call->mesh), part->count[part->axis]);
    const plait_dist dist = plait_layout(call->mesh, axes[0], axes[1], PLAIT_ALL, PLAIT_ALL);
    const plait_array slabs =
        part->order == PLAIT_COL_MAJOR
            ? plait_wrap(dist, type, slab, max64(1, plait_local_rows(dist)))
            : plait_wrap_row_major(dist, type, slab, max64(1, plait_local_cols(dist)));
    const plait_array view = plait_view(self->operand.array, part->first[0], part->first[1],
                                        part->count[0], part->count[1]);
    if (way == TO_SLABS && plait_array_traits(view).trapezoid)
        memset(slab, 0, (size_t)(part->slab_entries * plait_type_size(type)));
    return plait_blame(way == TO_SLABS ? plait_copy(view, slabs) : plait_copy(slabs, view),
                       call->label);
}

static int64_t array_index(const content *self, int axis, int64_t local)
{
    return (axis == 0 ? plait_global_row : plait_global_col)(self->operand.array.dist, local);
}

content plait_content_of_array(plait_array a, bool written)
{
    const plait_traits traits = plait_array_traits(a);
    const share mine = {.box = {2, {plait_local_rows(a.dist), plait_local_cols(a.dist)}},
                        .data = a.data,
                        .strides = {a.row_stride, a.col_stride},
                        .is_plain =
                            plait_dist_is_grid(a.dist) && !traits.trapezoid && !traits.conjugated};
    return (content){.type = a.type,
                     .shape = {2, {a.dist.rows, a.dist.cols}},
                     .share = mine,
                     .operand = {"a", a, written},
                     .copy_window = copy_array_window,
                     .global_index = array_index};
}
