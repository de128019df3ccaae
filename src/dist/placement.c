#include "dist/placement.h"

placement plait_placement_of(const plait_dist *dist, bool tight)
{
    const plait_mesh *const mesh = dist->mesh;
    const unsigned real =
        (mesh->extent[MESH_ROW] > 1 ? VARY_ROW : 0U) | (mesh->extent[MESH_COL] > 1 ? VARY_COL : 0U);
    placement made = {.owner = plait_stored_holders(dist, plait_stored_cell(dist, 0, 0))};
    for (int k = ROW; k <= COL; k++) {
        plait_axis axis = dist->axis_[k];
        unsigned used = plait_over_uses(axis.over) & real;
        if (tight && plait_axis_block_end(&axis, 0) == axis.length)
            used = 0;
        if (used != VARY_BOTH)
            axis.over = used == 0          ? PLAIT_WHOLE
                        : used == VARY_ROW ? PLAIT_OVER_ROWS
                                           : PLAIT_OVER_COLS;
        made.axis[k] = axis;
        made.dealt |= used;
    }
    for (unsigned d = 0; d < 2; d++)
        if (made.owner.at[d] != PLAIT_ALL)
            made.pinned |= (1U << d) & real & ~made.dealt;
    return made;
}

bool plait_dealt_alike(const plait_axis *a, const plait_axis *b)
{
    return a->over == b->over &&
           (a->over == PLAIT_WHOLE || (a->block == b->block && plait_axes_cut_alike(a, b)));
}

/* Whether every rank's indices of `fine` are among its indices of `coarse`. */
static bool axis_refines(const plait_mesh *mesh, const plait_axis *fine, const plait_axis *coarse)
{
    if (coarse->over == PLAIT_WHOLE)
        return true;
    if (fine->lead_ != coarse->lead_ || (fine->align - coarse->align) % plait_axis_period(coarse))
        return false;
    if (plait_dealt_alike(fine, coarse))
        return true;
    if (plait_over_uses(fine->over) != VARY_BOTH || plait_over_uses(coarse->over) == VARY_BOTH ||
        fine->cuts_ || coarse->cuts_)
        return false;
    /* Dealing over all ranks steps through one dimension block by block, and through the other
     * once for each pass. */
    const int fast = fine->over == PLAIT_OVER_ALL ? MESH_ROW : MESH_COL;
    const bool is_fast = (coarse->over == PLAIT_OVER_ROWS) == (fast == MESH_ROW);
    return coarse->block == capped_product(fine->block, is_fast ? 1 : mesh->extent[fast]);
}

bool plait_placement_refines(const plait_mesh *mesh, const placement *fine, const placement *coarse)
{
    return axis_refines(mesh, &fine->axis[ROW], &coarse->axis[ROW]) &&
           axis_refines(mesh, &fine->axis[COL], &coarse->axis[COL]);
}

static bool is_same_axis(const plait_axis *a, const plait_axis *b)
{
    return a->align == b->align && a->lead_ == b->lead_ && plait_dealt_alike(a, b);
}

bool plait_grids_equal(const plait_dist *a, const plait_dist *b)
{
    if (!dist_is_grid(a) || !dist_is_grid(b) || a->mesh != b->mesh || a->rows != b->rows ||
        a->cols != b->cols)
        return false;
    if (a->rows == 0 || a->cols == 0 ||
        (is_same_axis(&a->axis_[ROW], &b->axis_[ROW]) &&
         is_same_axis(&a->axis_[COL], &b->axis_[COL]) &&
         memcmp(a->owner_, b->owner_, sizeof a->owner_) == 0))
        return true;
    const placement of_a = plait_placement_of(a, true);
    const placement of_b = plait_placement_of(b, true);
    for (unsigned d = 0; d < 2; d++)
        if (of_a.pinned & (1U << d) && of_a.owner.at[d] != of_b.owner.at[d])
            return false;
    return of_a.pinned == of_b.pinned && plait_placement_refines(a->mesh, &of_a, &of_b) &&
           plait_placement_refines(a->mesh, &of_b, &of_a);
}

bool plait_dist_same(plait_dist a, plait_dist b)
{
    return dist_is_sound(&a) && dist_is_sound(&b) && plait_grids_equal(&a, &b);
}
