/* Slabs whose lengths only their own ranks know. */
#include "dist/dist.h"
#include "groups/collectives.h"

#include <inttypes.h>
#include <plait/groups.h>
#include <stdlib.h>

static void list_dealing(signature *fields, const void *arguments)
{
    const plait_dist *const dealing = arguments;
    plait_mesh_list(fields, dealing->mesh);
    signature_add_constant(fields, "over", dealing->axis_[ROW].over);
}

static plait_status check(const plait_dist *dealing, int64_t count, const plait_axis *axis)
{
    TRY(plait_dist_check(*dealing));
    if (count < 0 || count > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT, "count is %" PRId64 ", but must be from 0 to 2^60",
                          count);
    return axis ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "axis is NULL");
}

/* Value 1 + i of `counts` has the length of slab i. They are summed in place, into cuts. */
static plait_status cut(plait_mesh *mesh, plait_over over, maxima *counts, int64_t part,
                        int64_t own, plait_axis *axis)
{
    int64_t *const cuts = counts->values;
    const int64_t parts = counts->count - 1;
    if (cuts[1 + part] != own)
        return plait_fail(PLAIT_ERR_MISMATCH,
                          "the ranks that hold slab %" PRId64 " disagree about count: one has "
                          "%" PRId64 ", but another has %" PRId64,
                          part, cuts[1 + part], own);
    cuts[0] = 0;
    for (int64_t i = 0; i < parts; i++)
        cuts[i + 1] = capped_sum(cuts[i], cuts[i + 1]);
    if (cuts[parts] > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the counts add up to more than 2^60");
    *axis = plait_cut(mesh, over, parts, cuts, NULL);
    return plait_fault_report(axis->fault_);
}

plait_status plait_slabs_from_counts(plait_mesh *mesh, plait_over over, int64_t count,
                                     plait_axis *axis)
{
    if (axis)
        *axis = faulty_axis("plait_slabs_from_counts failed to make an axis", 0, 0);
    TRY(plait_blame(plait_mesh_check(mesh), __func__));
    plait_axis made = plait_cyclic(over, 0, 1, 0);
    const plait_dist dealing = plait_layout(mesh, made, plait_whole(0), PLAIT_ALL, PLAIT_ALL);
    plait_status verdict = check(&dealing, count, axis);
    if (mesh->members.me != PLAIT_NONE) {
        cell held = {{0, 0}};
        plait_cell_at(&dealing, mesh->here, &held);
        maxima *counts = NULL;
        TRY(plait_maxima_find(mesh, (collective_call){__func__, verdict, list_dealing, &dealing, 0},
                              1 + plait_over_parts(mesh, over), 1 + held.part[ROW], count,
                              &counts));
        verdict = cut(mesh, over, counts, held.part[ROW], count, &made);
        free(counts);
    }
    const plait_status status =
        plait_members_agree(mesh, &(collective_call){.call = __func__, .verdict = verdict});
    if (status == PLAIT_OK && axis)
        *axis = made;
    else
        plait_axis_free(&made);
    return status;
}
