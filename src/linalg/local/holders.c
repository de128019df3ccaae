#include "linalg/local/holders.h"

#include "dist/array.h"
#include "dist/placement.h"

plait_dense plait_share_of(const plait_array *a)
{
    plait_dense share = {
        a->data, 0, 0, a->row_stride, a->col_stride, plait_routines_for(a->type), a->conjugated_};
    cell held;
    if (plait_is_grid(&a->dist) && plait_cell_at(&a->dist, a->dist.mesh->here, &held)) {
        share.rows = plait_axis_count(&a->dist.axis_[ROW], held.part[ROW]);
        share.cols = plait_axis_count(&a->dist.axis_[COL], held.part[COL]);
    }
    return share;
}

plait_dense plait_dense_of(plait_array a)
{
    return plait_share_of(&a);
}

plait_traits plait_traits_of(const plait_array *a)
{
    return (plait_traits){a->read_only_, a->conjugated_, is_trapezoid(a), a->lowest_, a->highest_};
}

bool plait_is_grid(const plait_dist *dist)
{
    return dist->mesh && !dist->fault_.format && dist_is_grid(dist);
}

int plait_parts_of(plait_lines lines)
{
    return plait_is_grid(lines.dist) ? (int)plait_axis_of(lines)->parts_ : 1;
}

bool plait_lines_match(plait_lines one, plait_lines other)
{
    const plait_axis *a = plait_axis_of(one), *b = plait_axis_of(other);
    if (a->parts_ == 1 || b->parts_ == 1)
        return a->parts_ == b->parts_;
    /* A mesh of one row or column has only one way to deal over its ranks. */
    const int *sides = one.dist->mesh->extent;
    return (a->over == b->over || sides[MESH_ROW] == 1 || sides[MESH_COL] == 1) &&
           a->block == b->block && a->lead_ == b->lead_ && plait_axes_cut_alike(a, b) &&
           (a->align == b->align || (a->align - b->align) % plait_axis_period(a) == 0);
}

static bool is_on_every_rank(const plait_dist *dist)
{
    return (dist->owner_[MESH_ROW] == PLAIT_ALL || dist->mesh->extent[MESH_ROW] == 1) &&
           (dist->owner_[MESH_COL] == PLAIT_ALL || dist->mesh->extent[MESH_COL] == 1);
}

bool plait_lines_cover(plait_lines src, plait_lines dst)
{
    return is_on_every_rank(src.dist) &&
           (plait_axis_of(src)->parts_ == 1 || plait_lines_match(src, dst));
}

bool plait_same_places(const plait_dist *one, const plait_dist *other)
{
    const bool plainly =
        plait_is_grid(one) && plait_is_grid(other) && one->mesh == other->mesh &&
        one->rows == other->rows && one->cols == other->cols &&
        one->owner_[MESH_ROW] == other->owner_[MESH_ROW] &&
        one->owner_[MESH_COL] == other->owner_[MESH_COL] &&
        plait_lines_match((plait_lines){one, PLAIT_ROWS}, (plait_lines){other, PLAIT_ROWS}) &&
        ((one->cols == 1 &&
          plait_axis_part(&one->axis_[COL], 0) == plait_axis_part(&other->axis_[COL], 0) &&
          one->axis_[COL].over == other->axis_[COL].over) ||
         plait_lines_match((plait_lines){one, PLAIT_COLS}, (plait_lines){other, PLAIT_COLS}));
    return plainly || plait_dist_same(*one, *other);
}

static unsigned dealt_dimensions(const plait_dist *dist)
{
    return dist_is_grid(dist)
               ? plait_over_uses(dist->axis_[ROW].over) | plait_over_uses(dist->axis_[COL].over)
               : 0;
}

bool plait_deals_over(const plait_dist *dist, plait_over dimension)
{
    return (dealt_dimensions(dist) & plait_over_uses(dimension)) != 0;
}

plait_duplicates plait_duplicates_at(const plait_dist *dist, plait_position position)
{
    const unsigned dealt = dealt_dimensions(dist);
    plait_duplicates all = {0, 1};
    if (dist->owner_[MESH_ROW] == PLAIT_ALL && !(dealt & VARY_ROW))
        all = (plait_duplicates){position.row, dist->mesh->extent[MESH_ROW]};
    if (dist->owner_[MESH_COL] == PLAIT_ALL && !(dealt & VARY_COL))
        all = (plait_duplicates){all.index + all.count * position.col,
                                 all.count * dist->mesh->extent[MESH_COL]};
    return all;
}
