/* Questions about a distribution. */
#include "dist/notation.h"

bool plait_dist_is_grid(plait_dist dist)
{
    return dist_is_sound(&dist) && dist_is_grid(&dist);
}

plait_position plait_dist_owners(plait_dist dist)
{
    return (plait_position){dist.owner_[MESH_ROW], dist.owner_[MESH_COL]};
}

/* What stands for the cuts of an axis on all ranks, or else for its first block. */
static int64_t cuts_word(const plait_axis *axis)
{
    return axis_list(axis) ? (int64_t)axis_list(axis)->key
           : axis->cuts_   ? axis->slabs_length_
                           : axis->lead_;
}

void plait_dist_list(signature *fields, const plait_dist *dist)
{
    static const field_label labels[] = {{"the number of rows", AS_NUMBER},
                                         {"the number of columns", AS_NUMBER},
                                         {"how the rows are dealt", AS_CONSTANT},
                                         {"the row block", AS_NUMBER},
                                         {"the row alignment", AS_NUMBER},
                                         {"the row cuts", AS_NUMBER},
                                         {"how the columns are dealt", AS_CONSTANT},
                                         {"the column block", AS_NUMBER},
                                         {"the column alignment", AS_NUMBER},
                                         {"the column cuts", AS_NUMBER},
                                         {"the owner row", AS_NUMBER},
                                         {"the owner column", AS_NUMBER},
                                         {"the tiles or the diagonal", AS_NUMBER}};
    caption notation;
    if (fields->page) {
        notation = plait_dist_caption(dist);
        fields->layout = &notation;
        plait_mesh_list(fields, dist->mesh);
    } else { /* the key stands for all that plait_mesh_list would name */
        signature_add(fields, "the mesh", (int64_t)dist->mesh->key);
        signature_add_local(fields, dist->mesh_serial_);
    }
    const plait_axis *const rows = &dist->axis_[ROW];
    const plait_axis *const cols = &dist->axis_[COL];
    const uint64_t form = dist->swapped_ + 2U * dist->diagonal_ + 4U * dist->sideways_;
    const int64_t values[] = {dist->rows,
                              dist->cols,
                              rows->over,
                              rows->block,
                              rows->align,
                              cuts_word(rows),
                              cols->over,
                              cols->block,
                              cols->align,
                              cuts_word(cols),
                              dist->owner_[MESH_ROW],
                              dist->owner_[MESH_COL],
                              (int64_t)(form + (dist->tiling_ ? dist->tiling_->kept.key : 0))};
    signature_add_all(fields, sizeof labels / sizeof *labels, labels, values);
    for (const plait_axis *axis = rows; axis <= cols; axis++)
        if (axis->cuts_) /* as the block of 0 shows, so the words cannot be mistaken */
            signature_add_local(fields, dist->tiling_     ? dist->tiling_serial_
                                        : axis_list(axis) ? axis->cuts_serial_
                                                          : 0);
    fields->layout = NULL;
}

/* The part along one axis that a position holds, or -1. */
static int64_t part_held(const plait_dist *dist, int along, plait_position position)
{
    cell held;
    if (!dist_is_sound(dist) || !dist_is_grid(dist) ||
        plait_mesh_rank_at(dist->mesh, position.row, position.col) == PLAIT_NONE ||
        !plait_cell_at(dist, (coords){{position.row, position.col}}, &held))
        return -1;
    return held.part[along];
}

static int64_t count_at(const plait_dist *dist, int along, plait_position position)
{
    const int64_t part = part_held(dist, along, position);
    return part < 0 ? 0 : plait_axis_count(&dist->axis_[along], part);
}

static int64_t to_global(const plait_dist *dist, int along, int64_t local)
{
    const plait_axis *const axis = &dist->axis_[along];
    const int64_t part = part_held(dist, along, plait_mesh_position(dist->mesh));
    if (part < 0 || local < 0 || local >= axis->length)
        return -1;
    const int64_t global = plait_axis_global(axis, part, local);
    return global < axis->length ? global : -1;
}

static int64_t to_local(const plait_dist *dist, int along, int64_t global)
{
    const plait_axis *const axis = &dist->axis_[along];
    const int64_t part = part_held(dist, along, plait_mesh_position(dist->mesh));
    if (part < 0 || global < 0 || global >= axis->length || plait_axis_part(axis, global) != part)
        return -1;
    return plait_axis_before(axis, part, global);
}

int64_t plait_rows_at(plait_dist dist, plait_position position)
{
    return count_at(&dist, ROW, position);
}

int64_t plait_cols_at(plait_dist dist, plait_position position)
{
    return count_at(&dist, COL, position);
}

int64_t plait_local_rows(plait_dist dist)
{
    return count_at(&dist, ROW, plait_mesh_position(dist.mesh));
}

int64_t plait_local_cols(plait_dist dist)
{
    return count_at(&dist, COL, plait_mesh_position(dist.mesh));
}

int64_t plait_global_row(plait_dist dist, int64_t local_row)
{
    return to_global(&dist, ROW, local_row);
}

int64_t plait_global_col(plait_dist dist, int64_t local_col)
{
    return to_global(&dist, COL, local_col);
}

int64_t plait_local_row(plait_dist dist, int64_t global_row)
{
    return to_local(&dist, ROW, global_row);
}

int64_t plait_local_col(plait_dist dist, int64_t global_col)
{
    return to_local(&dist, COL, global_col);
}

plait_location plait_locate(plait_dist dist, int64_t row, int64_t col)
{
    plait_location found = {{PLAIT_NONE, PLAIT_NONE}, -1, -1};
    if (!dist_is_sound(&dist) || row < 0 || row >= dist.rows || col < 0 || col >= dist.cols)
        return found;
    if (dist.diagonal_)
        row = col = row + col;
    const cell stored = plait_stored_cell(&dist, row, col);
    const coords holders = plait_stored_holders(&dist, stored);
    found.owner = (plait_position){holders.at[MESH_ROW], holders.at[MESH_COL]};
    if (dist_is_grid(&dist)) {
        found.row = plait_axis_before(&dist.axis_[ROW], stored.part[ROW], row);
        found.col = plait_axis_before(&dist.axis_[COL], stored.part[COL], col);
    }
    return found;
}
