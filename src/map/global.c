/* Maps from global indices. A rank's slots are its cells, one after the other. */
#include "dist/dist.h"
#include "map/map.h"

#include <inttypes.h>

typedef struct cell_table {
    const plait_dist *dist;
    plait_axis axes[2];
    int64_t first[2], parts[2]; /* the parts that have entries, unless it is a grid */
    int64_t *starts;            /* of those cells among their holder's slots; NULL for a grid */
    int64_t owned;
    scratch room;
} cell_table;

static int64_t cell_slots(const cell_table *self, cell which)
{
    return capped_product(plait_axis_count(&self->axes[ROW], which.part[ROW]),
                          plait_axis_count(&self->axes[COL], which.part[COL]));
}

/* The caller if it is among the holders. Others spread over them. */
static int holder_for(const plait_mesh *mesh, coords holders)
{
    const int rank = mesh->context->rank;
    if (scope_has(holders, mesh->here))
        return rank;
    return mesh_rank_at(mesh, scope_member(mesh, holders, rank % scope_size(mesh, holders)));
}

static plait_status list_cells(cell_table *self)
{
    const plait_mesh *const mesh = self->dist->mesh;
    for (int k = ROW; k <= COL; k++) {
        self->first[k] = plait_axis_part(&self->axes[k], 0);
        self->parts[k] =
            plait_axis_part(&self->axes[k], self->axes[k].length - 1) - self->first[k] + 1;
    }
    const int64_t cells = capped_product(self->parts[ROW], self->parts[COL]);
    self->starts =
        scratch_take(&self->room, capped_sum(cells, mesh->comm_size), sizeof *self->starts);
    if (!self->starts)
        return self->room.verdict;
    int64_t *const totals = self->starts + cells;
    for (int64_t i = 0; i < cells; i++) {
        const cell each = {
            {self->first[ROW] + i % self->parts[ROW], self->first[COL] + i / self->parts[ROW]}};
        const int64_t slots = cell_slots(self, each);
        if (slots == 0)
            continue;
        int64_t *const total = &totals[holder_for(mesh, plait_cell_holders(self->dist, each))];
        self->starts[i] = *total;
        *total += slots;
    }
    self->owned = totals[mesh->context->rank];
    return PLAIT_OK;
}

static plait_status open_table(cell_table *self)
{
    const plait_dist *const dist = self->dist;
    TRY(plait_blame(plait_dist_check(*dist), "dist"));
    if (plait_dist_largest_share(dist) > MOST_SLOTS)
        return plait_fail(PLAIT_ERR_ARGUMENT, "dist gives a rank more than 2^60 entries");
    for (int k = ROW; k <= COL; k++)
        self->axes[k] = plait_cell_axis(dist, k);
    self->owned = plait_local_rows(*dist) * plait_local_cols(*dist);
    return dist_is_grid(dist) || dist->rows == 0 || dist->cols == 0 ? PLAIT_OK : list_cells(self);
}

static plait_address look_up(const cell_table *self, int64_t row, int64_t col)
{
    const plait_axis *const axes = self->axes;
    const cell found = {{plait_axis_part(&axes[ROW], row), plait_axis_part(&axes[COL], col)}};
    int64_t index = plait_axis_before(&axes[ROW], found.part[ROW], row);
    if (col > 0)
        index += plait_axis_count(&axes[ROW], found.part[ROW]) *
                 plait_axis_before(&axes[COL], found.part[COL], col);
    if (self->starts)
        index += self->starts[found.part[ROW] - self->first[ROW] +
                              self->parts[ROW] * (found.part[COL] - self->first[COL])];
    return (plait_address){holder_for(self->dist->mesh, plait_cell_holders(self->dist, found)),
                           index};
}

static plait_status translate(cell_table *self, int64_t count, const int64_t *rows,
                              const int64_t *cols, plait_address **from)
{
    TRY(open_table(self));
    TRY(plait_check_entries(count, rows, "rows"));
    *from = scratch_take(&self->room, count, sizeof **from);
    for (int64_t i = 0; *from && i < count; i++) {
        const int64_t col = cols ? cols[i] : 0;
        if (rows[i] < 0 || rows[i] >= self->dist->rows || col < 0 || col >= self->dist->cols)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "entry %" PRId64 " names (%" PRId64 ", %" PRId64
                              "), but dist is %" PRId64 " x %" PRId64,
                              i, rows[i], col, self->dist->rows, self->dist->cols);
        (*from)[i] = look_up(self, rows[i], col);
    }
    return self->room.verdict;
}

static void list_dist(signature *facts, const void *dist)
{
    plait_dist_list(facts, dist);
}

plait_status plait_map_create_global(plait_dist dist, int64_t count, const int64_t *rows,
                                     const int64_t *cols, plait_map **map)
{
    if (map)
        *map = NULL;
    TRY(plait_blame(plait_mesh_check(dist_mesh(&dist)), __func__));
    cell_table places = {.dist = &dist};
    plait_address *from = NULL;
    const plait_status verdict = translate(&places, count, rows, cols, &from);
    const plait_status status = plait_map_make(
        dist.mesh->context, (collective_call){__func__, verdict, list_dist, &dist, 0},
        &(map_spec){LENGTH_GIVEN, places.owned, count, .from = from}, map);
    return scratch_free(&places.room, status);
}
