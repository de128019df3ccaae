/*
 * A tensor of one or two axes as an array. The edges of all boxes cut it into tiles. If their
 * owners follow the mesh, those cuts make a grid, on which each rank has one local matrix.
 */
#include "base/pool.h"
#include "tensor/tensor.h"

#include <stdlib.h>

enum { MOST_TILES = 1 << 20 };

static recycler unused_lists = {.size = sizeof(interned)};

typedef struct tile_grid {
    plait_mesh *mesh;
    int64_t *cuts[2];
    int64_t pieces[2];
    int *owners;   /* by tile, down the columns: its rank's number in the mesh */
    int *parts[2]; /* room for a part of the mesh for each piece */
} tile_grid;

static plait_array faulty_array(const plait_tensor *t, plait_fault fault)
{
    return plait_array_blank(faulty_dist(tensor_mesh(t), fault), t->type);
}

/* ---- The tiles ---- */

static int by_value(const void *left, const void *right)
{
    return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

static bool note_cuts(int rank, const box *held, void *data)
{
    (void)rank;
    tile_grid *const self = data;
    for (int k = ROW; k <= COL; k++)
        self->cuts[k][++self->pieces[k]] = held->end[k];
    return true;
}

static void sort_cuts(tile_grid *self, int axis)
{
    int64_t *const cuts = self->cuts[axis];
    qsort(cuts, (size_t)self->pieces[axis] + 1, sizeof *cuts, by_value);
    int64_t distinct = 0;
    for (int64_t i = 1; i <= self->pieces[axis]; i++)
        if (cuts[i] != cuts[distinct])
            cuts[++distinct] = cuts[i];
    self->pieces[axis] = distinct;
}

/* The tiles that a box is made of. */
static box tiles_in(const tile_grid *self, const box *held)
{
    box made = box_from(0, NULL, NULL);
    for (int k = ROW; k <= COL; k++) {
        const int64_t *const cuts = self->cuts[k];
        const size_t count = (size_t)self->pieces[k] + 1;
        made.begin[k] =
            (const int64_t *)bsearch(&held->begin[k], cuts, count, sizeof *cuts, by_value) - cuts;
        made.end[k] =
            (const int64_t *)bsearch(&held->end[k], cuts, count, sizeof *cuts, by_value) - cuts;
    }
    return made;
}

static bool note_owner(int rank, const box *held, void *data)
{
    tile_grid *const self = data;
    const box tiles = tiles_in(self, held);
    for (int64_t j = tiles.begin[COL]; j < tiles.end[COL]; j++)
        for (int64_t i = tiles.begin[ROW]; i < tiles.end[ROW]; i++)
            self->owners[i + self->pieces[ROW] * j] =
                number_at(self->mesh, mesh_coords_of(self->mesh, rank));
    return true;
}

/* Leaves the owners NULL if it fails. */
static plait_fault find_tiles(tile_grid *self, const plait_tensor *t, pool *memory)
{
    const box whole = tensor_whole(t);
    for (int k = ROW; k <= COL; k++) {
        self->cuts[k] = plait_pool_take(memory, mesh_size(t->mesh) + 1L, sizeof(int64_t));
        self->parts[k] = plait_pool_take(memory, mesh_size(t->mesh), sizeof(int));
        if (!self->cuts[k] || !self->parts[k])
            return plait_no_memory_fault();
    }
    plait_tensor_visit(t, &whole, note_cuts, self);
    sort_cuts(self, ROW);
    sort_cuts(self, COL);
    if (self->pieces[ROW] * self->pieces[COL] > max64(MOST_TILES, mesh_size(t->mesh)))
        return (plait_fault){"its boxes would make %lld x %lld tiles, which is more than 2^20",
                             self->pieces[ROW], self->pieces[COL]};
    self->owners = plait_pool_take(memory, self->pieces[ROW] * self->pieces[COL], sizeof(int));
    if (!self->owners)
        return plait_no_memory_fault();
    plait_tensor_visit(t, &whole, note_owner, self);
    return (plait_fault){0};
}

/* ---- A grid ---- */

static int part_of(const plait_mesh *mesh, plait_over over, int number)
{
    const coords place = mesh_coords_in_order(mesh, number);
    const unsigned used = plait_over_uses(over);
    return scope_index(mesh, scope_through(place, used), place);
}

/* Whether each piece of an axis has one part, which it then notes. */
static bool is_dealt(tile_grid *self, int axis, plait_over over)
{
    for (int64_t j = 0; j < self->pieces[COL]; j++)
        for (int64_t i = 0; i < self->pieces[ROW]; i++) {
            const int64_t piece[] = {i, j};
            const int part = part_of(self->mesh, over, self->owners[i + self->pieces[ROW] * j]);
            if (piece[!axis] > 0 && self->parts[axis][piece[axis]] != part)
                return false;
            self->parts[axis][piece[axis]] = part;
        }
    return true;
}

static plait_axis axis_over(const tile_grid *self, int axis, plait_over over)
{
    const int64_t pieces = self->pieces[axis];
    return over == PLAIT_WHOLE
               ? plait_whole(self->cuts[axis][pieces])
               : plait_cut(self->mesh, over, pieces, self->cuts[axis], self->parts[axis]);
}

static plait_dist layout_of(tile_grid *self)
{
    static const plait_over grids[][2] = {{PLAIT_OVER_ALL, PLAIT_WHOLE},
                                          {PLAIT_WHOLE, PLAIT_OVER_ALL},
                                          {PLAIT_OVER_ROWS, PLAIT_OVER_COLS},
                                          {PLAIT_OVER_COLS, PLAIT_OVER_ROWS}};
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++)
        if (is_dealt(self, ROW, grids[i][ROW]) && is_dealt(self, COL, grids[i][COL]))
            return plait_layout(self->mesh, axis_over(self, ROW, grids[i][ROW]),
                                axis_over(self, COL, grids[i][COL]), PLAIT_ALL, PLAIT_ALL);
    return plait_tiled(self->mesh, self->pieces[ROW], self->cuts[ROW], self->pieces[COL],
                       self->cuts[COL], self->owners);
}

/* ---- The storage ---- */

/* The own box with one stride of 1; without strides if neither axis is contiguous. */
static plait_tile local_matrix(const plait_tensor *t)
{
    const int64_t rows = t->count[ROW];
    const int64_t cols = t->count[COL];
    const bool empty = rows == 0 || cols == 0;
    const bool by_rows = t->strides[COL] == 1 && t->strides[ROW] != 1;
    if (!by_rows && (empty || rows == 1 || t->strides[ROW] == 1))
        return (plait_tile){t->data, 1, max64(max64(1, rows), cols > 1 ? t->strides[COL] : 0)};
    if (by_rows || cols == 1)
        return (plait_tile){t->data, max64(max64(1, cols), rows > 1 ? t->strides[ROW] : 0), 1};
    return (plait_tile){0};
}

/* The mesh keeps the list, since the array is only a value. */
static plait_array wrap_tiles(const tile_grid *grid, const plait_tensor *t, plait_dist dist,
                              plait_tile local)
{
    const size_t count = (size_t)(grid->pieces[ROW] * grid->pieces[COL]);
    plait_tile *const all = calloc(count + 1, sizeof *all);
    if (!all)
        return faulty_array(t, plait_no_memory_fault());
    const box own = tensor_own_box(t);
    const box tiles = box_is_empty(&own) ? empty_box(2) : tiles_in(grid, &own);
    for (int64_t j = tiles.begin[COL]; j < tiles.end[COL]; j++)
        for (int64_t i = tiles.begin[ROW]; i < tiles.end[ROW]; i++) {
            local.data = plait_tensor_at(*t, (int64_t[]){grid->cuts[ROW][i], grid->cuts[COL][j]});
            all[i + grid->pieces[ROW] * j] = local;
        }
    bool is_new = false;
    const interned *const kept = plait_intern(&(interned){.kind = &unused_lists,
                                                          .key = (uintptr_t)t->data,
                                                          .block = all,
                                                          .content_bytes = count * sizeof *all,
                                                          .mesh = t->mesh},
                                              &is_new);
    return kept ? plait_wrap_tiles(dist, t->type, kept->block)
                : faulty_array(t, plait_no_memory_fault());
}

/* The grid's lists are in `memory`. */
static plait_dist dist_of(const plait_tensor *t, tile_grid *grid, pool *memory)
{
    if (t->lengths[ROW] == 0 || t->lengths[COL] == 0)
        return plait_multiscalar(t->mesh, 0, 0, t->lengths[ROW], t->lengths[COL]);
    const plait_fault fault = find_tiles(grid, t, memory);
    return grid->owners ? layout_of(grid) : faulty_dist(t->mesh, fault);
}

plait_dist plait_tensor_dist(const plait_tensor *t)
{
    pool memory = {0};
    const plait_dist made = dist_of(t, &(tile_grid){.mesh = t->mesh}, &memory);
    plait_pool_free(&memory);
    return made;
}

static plait_array convert(const plait_tensor *t, pool *memory)
{
    const plait_tile local = local_matrix(t);
    if (local.row_stride == 0)
        return faulty_array(t, (plait_fault){"a matrix needs a stride of 1, but the tensor's "
                                             "strides are %lld and %lld",
                                             t->strides[ROW], t->strides[COL]});
    tile_grid grid = {.mesh = t->mesh};
    const plait_dist dist = dist_of(t, &grid, memory);
    if (grid.owners && dist.tiling_)
        return wrap_tiles(&grid, t, dist, local);
    return local.row_stride == 1 && local.col_stride >= t->count[ROW]
               ? plait_wrap(dist, t->type, t->data, local.col_stride)
               : plait_wrap_row_major(dist, t->type, t->data, local.row_stride);
}

plait_array plait_tensor_as_array(plait_tensor t)
{
    const plait_fault fault = plait_tensor_fault(&t);
    if (fault.format)
        return faulty_array(&t, fault);
    if (t.axes > 2)
        return faulty_array(
            &t, (plait_fault){"a tensor of %lld axes is neither a vector nor a matrix", t.axes, 0});
    if (!boxes_are_known(t.boxes_))
        return faulty_array(&t, (plait_fault){"a rank outside the mesh learns the boxes only in "
                                              "its first move of tensors to or from them",
                                              0, 0});
    pool memory = {0};
    plait_array made = convert(&t, &memory);
    plait_pool_free(&memory);
    made.storage_ = t.storage_;
    made.storage_serial_ = t.storage_serial_;
    made.read_only_ = t.read_only_;
    return made;
}
