/* Wrapping the user's memory, and finding entries in it. */
#include "dist/array.h"

static plait_array with_fault(plait_array a, const char *format, int64_t value, int64_t limit)
{
    return plait_array_blank(faulty_dist(a.dist.mesh, (plait_fault){format, value, limit}), a.type);
}

plait_array plait_array_blank(plait_dist dist, plait_type type)
{
    if (dist_is_sound(&dist) && !is_type(type))
        dist = faulty_dist(dist.mesh, (plait_fault){plait_type_fault(type), type, 0});
    return (plait_array){.dist = dist,
                         .type = type,
                         .row_stride = 1,
                         .col_stride = 1,
                         .lowest_ = -NO_BOUND,
                         .highest_ = NO_BOUND};
}

/* `count` columns or rows of `length` elements, `ld` apart. */
static plait_fault check_storage(plait_type type, const void *data, int64_t length, int64_t count,
                                 int64_t ld)
{
    if (length == 0 || count == 0)
        return (plait_fault){ld < 0 ? "ld is %lld, but must not be negative" : NULL, ld, 0};
    if (ld < length)
        return (plait_fault){"ld is %lld, but the local share needs at least %lld", ld, length};
    if (capped_product(capped_product(ld, count), size_of(type)) > LARGEST_EXTENT)
        return (plait_fault){"the local share of %lld x %lld is larger than any memory", ld, count};
    if (!data)
        return (plait_fault){"data is NULL, but the local share has %lld entries", length * count,
                             0};
    return (plait_fault){0};
}

static plait_array wrap(const plait_dist *dist, plait_type type, void *data, int64_t ld,
                        bool row_major)
{
    plait_array a = plait_array_blank(*dist, type);
    if (!dist_is_sound(&a.dist))
        return a;
    if (!dist_is_grid(dist))
        return with_fault(a, "tiles and diagonals are not one local matrix; see plait_wrap_tiles",
                          0, 0);
    cell held;
    int64_t share[] = {0, 0};
    if (plait_cell_at(dist, dist->mesh->here, &held))
        for (int k = ROW; k <= COL; k++)
            share[k] = plait_axis_count(&dist->axis_[k], held.part[k]);
    const plait_fault fault = check_storage(type, data, share[row_major], share[!row_major], ld);
    if (fault.format)
        return with_fault(a, fault.format, fault.value, fault.limit);
    a.data = data;
    a.row_major_ = row_major;
    *(row_major ? &a.row_stride : &a.col_stride) = clamp64(ld, 1, LARGEST_EXTENT / size_of(type));
    return a;
}

static plait_array wrap_const(const plait_dist *dist, plait_type type, const void *data, int64_t ld,
                              bool row_major)
{
    /* One struct serves for sources and targets; the flag takes the place of const. */
    const union {
        const void *constant;
        void *plain;
    } pointer = {data};
    plait_array a = wrap(dist, type, pointer.plain, ld, row_major);
    a.read_only_ = true;
    return a;
}

plait_array plait_wrap(plait_dist dist, plait_type type, void *data, int64_t ld)
{
    return wrap(&dist, type, data, ld, false);
}

plait_array plait_wrap_row_major(plait_dist dist, plait_type type, void *data, int64_t ld)
{
    return wrap(&dist, type, data, ld, true);
}

plait_array plait_wrap_const(plait_dist dist, plait_type type, const void *data, int64_t ld)
{
    return wrap_const(&dist, type, data, ld, false);
}

plait_array plait_wrap_const_row_major(plait_dist dist, plait_type type, const void *data,
                                       int64_t ld)
{
    return wrap_const(&dist, type, data, ld, true);
}

/* As the tile was cut, whatever the view. */
static int64_t tile_extent(const plait_axis *axis, int64_t part)
{
    return plait_piece_start(axis, part + 1) - plait_piece_start(axis, part);
}

plait_array plait_wrap_tiles(plait_dist dist, plait_type type, const plait_tile *tiles)
{
    plait_array a = plait_array_blank(dist, type);
    if (!dist_is_sound(&a.dist))
        return a;
    if (!dist.tiling_ || dist.diagonal_)
        return with_fault(a, "plait_wrap_tiles needs a distribution from plait_tiled", 0, 0);
    cell held;
    for (int64_t cursor = 0; plait_next_cell(&dist, dist.mesh->here, &cursor, &held);) {
        if (!tiles)
            return with_fault(a, "tiles is NULL", 0, 0);
        const int64_t index = plait_tile_index(&dist, held);
        const plait_tile *const tile = &tiles[index];
        const int64_t rows = tile_extent(&dist.axis_[dist.swapped_], held.part[dist.swapped_]);
        const int64_t cols = tile_extent(&dist.axis_[!dist.swapped_], held.part[!dist.swapped_]);
        const bool by_cols = tile->row_stride == 1 &&
                             !check_storage(type, tile->data, rows, cols, tile->col_stride).format;
        const bool by_rows = tile->col_stride == 1 &&
                             !check_storage(type, tile->data, cols, rows, tile->row_stride).format;
        if (!by_cols && !by_rows)
            return with_fault(a,
                              "tiles[%lld] needs data, one stride of 1, and another that spans "
                              "its rows or columns",
                              index, 0);
        a.row_major_ = !by_cols != dist.swapped_;
    }
    a.tiles_ = tiles;
    return a;
}

void plait_array_list(signature *fields, const char *name, const plait_array *a)
{
    fields->subject = name;
    plait_dist_list(fields, &a->dist);
    static const field_label labels[] = {{"the type", AS_CONSTANT},
                                         {"the conjugation", AS_NUMBER},
                                         {"the upper offset", AS_NUMBER},
                                         {"the lower offset", AS_NUMBER}};
    signature_add_all(fields, sizeof labels / sizeof *labels, labels,
                      (int64_t[]){a->type, a->conjugated_, a->lowest_, a->highest_});
    fields->subject = NULL;
}

plait_traits plait_array_traits(plait_array a)
{
    return (plait_traits){a.read_only_, a.conjugated_, is_trapezoid(&a), a.lowest_, a.highest_};
}

static plait_tile shifted(plait_tile tile, plait_type type, int64_t rows, int64_t cols)
{
    tile.data =
        (byte *)tile.data + (rows * tile.row_stride + cols * tile.col_stride) * size_of(type);
    return tile;
}

static plait_tile whole_tile(const plait_array *a, cell stored)
{
    const int64_t index = plait_tile_index(&a->dist, stored);
    const plait_storage *const own = a->storage_;
    if (!own || !own->tile_offsets) /* the storage may be a tensor's */
        return a->tiles_[index];
    return (plait_tile){own->memory.data + own->tile_offsets[index], 1,
                        plait_axis_count(&own->dist.axis_[ROW], stored.part[a->dist.swapped_])};
}

/* A cell of the underlying matrix. Tiles start where they were cut, not at the view. */
static plait_tile stored_tile(const plait_array *a, cell stored)
{
    if (!a->dist.tiling_)
        return (plait_tile){a->data, a->row_stride, a->col_stride};
    plait_tile tile = whole_tile(a, stored);
    if (a->dist.swapped_)
        tile = (plait_tile){tile.data, tile.col_stride, tile.row_stride};
    int64_t skipped[2];
    for (int k = ROW; k <= COL; k++) {
        const plait_axis *const axis = &a->dist.axis_[k];
        skipped[k] = max64(0, axis->align - plait_piece_start(axis, stored.part[k]));
    }
    return shifted(tile, a->type, skipped[ROW], skipped[COL]);
}

/* The storage from an entry of the underlying matrix on; without data if it is not held here. */
static plait_tile stored_from(const plait_array *a, int64_t row, int64_t col)
{
    const plait_dist *const dist = &a->dist;
    const cell stored = plait_stored_cell(dist, row, col);
    if (!scope_has(plait_stored_holders(dist, stored), dist->mesh->here))
        return (plait_tile){0};
    return shifted(stored_tile(a, stored), a->type,
                   plait_axis_before(&dist->axis_[ROW], stored.part[ROW], row),
                   plait_axis_before(&dist->axis_[COL], stored.part[COL], col));
}

plait_tile plait_cell_tile(const plait_array *a, cell held)
{
    if (!a->dist.diagonal_)
        return stored_tile(a, held);
    const plait_axis stretches = plait_cell_axis(&a->dist, a->dist.sideways_);
    const int64_t first = plait_axis_global(&stretches, held.part[a->dist.sideways_], 0);
    const plait_tile tile = stored_from(a, first, first);
    const int64_t step = tile.row_stride + tile.col_stride;
    return a->dist.sideways_ ? (plait_tile){tile.data, 1, step} : (plait_tile){tile.data, step, 1};
}

void *plait_at(plait_array a, int64_t row, int64_t col)
{
    if (!array_is_sound(&a) || row < 0 || row >= a.dist.rows || col < 0 || col >= a.dist.cols)
        return NULL;
    return (a.dist.diagonal_ ? stored_from(&a, row + col, row + col) : stored_from(&a, row, col))
        .data;
}
