/* Which rank holds which cell. */
#include "dist/dist.h"

static int64_t part_at(const plait_mesh *mesh, plait_over over, coords place)
{
    if (over == PLAIT_OVER_ALL_ROW_MAJOR)
        return (int64_t)place.at[MESH_ROW] * mesh->extent[MESH_COL] + place.at[MESH_COL];
    return scope_index(mesh, scope_through(place, plait_over_uses(over)), place);
}

/* Fills in the coordinates that the part fixes. */
static void place_part(const plait_mesh *mesh, plait_over over, int part, coords *place)
{
    if (over == PLAIT_OVER_ALL_ROW_MAJOR) {
        *place = (coords){{part / mesh->extent[MESH_COL], part % mesh->extent[MESH_COL]}};
        return;
    }
    const unsigned used = plait_over_uses(over);
    const coords fixed = scope_member(mesh, scope_through((coords){{0, 0}}, used), part);
    for (unsigned d = 0; d < 2; d++)
        if (used & (1U << d))
            place->at[d] = fixed.at[d];
}

static coords owners_of(const plait_dist *dist)
{
    return (coords){{dist->owner_[MESH_ROW], dist->owner_[MESH_COL]}};
}

cell plait_stored_cell(const plait_dist *dist, int64_t row, int64_t col)
{
    return (cell){
        {plait_axis_part(&dist->axis_[ROW], row), plait_axis_part(&dist->axis_[COL], col)}};
}

int64_t plait_tile_index(const plait_dist *dist, cell stored)
{
    return stored.part[dist->swapped_] + dist->tiling_->tile_rows * stored.part[!dist->swapped_];
}

coords plait_stored_holders(const plait_dist *dist, cell stored)
{
    if (dist->tiling_)
        return mesh_coords_in_order(dist->mesh,
                                    dist->tiling_->owners[plait_tile_index(dist, stored)]);
    coords holders = owners_of(dist);
    for (int k = ROW; k <= COL; k++)
        place_part(dist->mesh, dist->axis_[k].over, (int)stored.part[k], &holders);
    return holders;
}

/* A diagonal is cut into equal stretches that cross no block of either axis. */
static plait_axis diagonal_axis(const plait_dist *dist)
{
    const int64_t length = dist->axis_[ROW].length;
    int64_t block = 0;
    int64_t first_end = 0;
    for (int k = ROW; k <= COL && length > 0; k++) {
        const plait_axis *const axis = &dist->axis_[k];
        const int64_t end = plait_axis_block_end(axis, 0);
        if (end == length)
            continue;
        first_end = first_end ? first_end : end;
        block = axis->cuts_
                    ? 1
                    : gcd64(gcd64(block, axis->block), max64(end - first_end, first_end - end));
    }
    if (block == 0)
        return plait_whole(length);
    const int64_t align = (block - first_end % block) % block;
    return (plait_axis){.length = length,
                        .block = block,
                        .align = align,
                        .over = PLAIT_WHOLE,
                        .parts_ = ceil_div(align + length, block)};
}

plait_axis plait_cell_axis(const plait_dist *dist, int along)
{
    if (!dist->diagonal_)
        return dist->axis_[along];
    return along == dist->sideways_ ? diagonal_axis(dist)
                                    : plait_whole(min64(1, along ? dist->cols : dist->rows));
}

coords plait_cell_holders(const plait_dist *dist, cell which)
{
    if (!dist->diagonal_)
        return plait_stored_holders(dist, which);
    const plait_axis stretches = diagonal_axis(dist);
    const int64_t first = plait_axis_global(&stretches, which.part[dist->sideways_], 0);
    return plait_stored_holders(dist, plait_stored_cell(dist, first, first));
}

bool plait_cell_at(const plait_dist *dist, coords place, cell *held)
{
    if (!scope_has(owners_of(dist), place))
        return false;
    for (int k = ROW; k <= COL; k++)
        held->part[k] = part_at(dist->mesh, dist->axis_[k].over, place);
    return true;
}

bool plait_next_cell(const plait_dist *dist, coords place, int64_t *cursor, cell *held)
{
    if (dist->rows == 0 || dist->cols == 0 || place.at[MESH_ROW] < 0)
        return false;
    if (dist_is_grid(dist))
        return (*cursor)++ == 0 && plait_cell_at(dist, place, held) &&
               plait_axis_count(&dist->axis_[ROW], held->part[ROW]) > 0 &&
               plait_axis_count(&dist->axis_[COL], held->part[COL]) > 0;

    /* Each part is one piece, so the parts of a view are consecutive. */
    const plait_axis rows = plait_cell_axis(dist, ROW);
    const plait_axis cols = plait_cell_axis(dist, COL);
    const int64_t top = plait_axis_part(&rows, 0);
    const int64_t left = plait_axis_part(&cols, 0);
    const int64_t height = plait_axis_part(&rows, rows.length - 1) - top + 1;
    const int64_t width = plait_axis_part(&cols, cols.length - 1) - left + 1;
    const int number = number_at(dist->mesh, place);
    for (int64_t i = *cursor % height, j = *cursor / height; j < width; i = 0, j++)
        for (; i < height; i++) {
            const cell next = {{top + i, left + j}};
            const bool is_held =
                dist->diagonal_ ? scope_has(plait_cell_holders(dist, next), place)
                                : dist->tiling_->owners[plait_tile_index(dist, next)] == number;
            if (is_held && plait_axis_count(&rows, next.part[ROW]) > 0 &&
                plait_axis_count(&cols, next.part[COL]) > 0) {
                *cursor = j * height + i + 1;
                *held = next;
                return true;
            }
        }
    *cursor = width * height;
    return false;
}

int plait_dist_duplicates(const plait_dist *dist)
{
    return dist->tiling_ ? 1 : scope_size(dist->mesh, plait_stored_holders(dist, (cell){{0, 0}}));
}

int64_t plait_dist_largest_share(const plait_dist *dist)
{
    const int64_t all = capped_product(dist->rows, dist->cols);
    return min64(all, dist->tiling_ ? dist->tiling_->largest_share
                                    : capped_product(plait_axis_largest(&dist->axis_[ROW]),
                                                     plait_axis_largest(&dist->axis_[COL])));
}
