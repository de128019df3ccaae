/*
 * Moves that transpose, convert, combine or scale. The patch is cut into tiles that stay in the
 * cache. Each step works on a dense tile, in place in its region where that is possible, so memory
 * is still walked once however many steps there are, and no kernel needs to know about runs.
 */
#include "copy/local/merge.h"

/* The workspace is divided into scratch tiles. Sums use one more for each level of their tree. */
enum { TILE_GATHERED, TILE_TRANSPOSED, TILE_VALUE };

/* Lines of adjacent elements. */
typedef struct dense {
    byte *data;
    int64_t step;
} dense;

typedef struct transformer {
    const workspace *work;
    const region *from, *to;
    int count;
    const transform *how;
    int inner; /* the axis that the target's lines run along */
    int64_t scratch_bytes;
    patch tile;
    bool transposing;
} transformer;

static int inner_axis(const patch *self, const region *where, int preferred)
{
    return runs_along(self, where, preferred) ? preferred : !preferred;
}

static region scratch_region(const transformer *self, int scratch, plait_type type, int inner)
{
    return packed_region(&self->tile, self->work->tiles + scratch * self->scratch_bytes, type,
                         inner);
}

static dense scratch_lines(const transformer *self, int scratch, plait_type type)
{
    return (dense){self->work->tiles + scratch * self->scratch_bytes,
                   size_of(type) * patch_extent(&self->tile, self->inner)};
}

/* The tile as lines along `inner`: where it lies if it is dense there, and else in the scratch
 * tile. */
static dense gather(const transformer *self, const region *where, int inner, int scratch)
{
    byte *const in_place = plait_patch_submatrix(&self->tile, where);
    if (in_place)
        return (dense){in_place, where->stride[!inner]};
    const region room = scratch_region(self, scratch, where->type, inner);
    plait_patch_copy(self->work->kernels->copy, &self->tile, inner, where, &room);
    return (dense){room.data, room.stride[!inner]};
}

/* The lines to loop over. If those of all touch, they count as one. */
typedef struct shape {
    int64_t length, count;
} shape;

static bool is_tight(const transformer *self, dense lines_of, plait_type type)
{
    return lines_of.step == size_of(type) * patch_extent(&self->tile, self->inner);
}

static shape shape_of(const transformer *self, bool all_tight)
{
    return all_tight ? (shape){patch_area(&self->tile), 1}
                     : (shape){patch_extent(&self->tile, self->inner),
                               patch_extent(&self->tile, !self->inner)};
}

/* One source's tile, in the target's type and direction. If it has to be transposed or converted,
 * it goes to `out`; if it only has to be gathered, to the scratch tile. */
static dense fetch(const transformer *self, const region *from, int scratch, dense out)
{
    const plait_type type = self->to->type;
    const int inner = inner_axis(&self->tile, from, self->inner);
    const bool transposing = inner != self->inner;
    const bool converting = from->type != type;
    dense now = gather(self, from, inner, transposing || converting ? TILE_GATHERED : scratch);
    if (transposing) {
        const dense transposed =
            converting ? scratch_lines(self, TILE_TRANSPOSED, from->type) : out;
        const lines job = {now.data, transposed.data, patch_extent(&self->tile, !inner), now.step,
                           transposed.step};
        self->work->kernels->transpose(&job, patch_extent(&self->tile, inner), size_of(from->type));
        now = transposed;
    }
    if (!converting)
        return now;
    const shape all = shape_of(self, is_tight(self, now, from->type) && is_tight(self, out, type));
    for (int64_t i = 0; i < all.count; i++)
        numbers_of(self->work->kernels, type)
            ->convert(from->type, all.length, now.data + i * now.step, out.data + i * out.step);
    return out;
}

/* Combines `count` sources from `first` on, of which the first 2 * `pairs` count as `pairs` leaves
 * of a perfect tree. The doubling route follows the same tree. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of ranks
static dense combine(const transformer *self, int first, int count, int pairs, int scratch,
                     dense out)
{
    const plait_type type = self->to->type;
    if (count == 1)
        return fetch(self, &self->from[first], scratch, out);
    const int half = (count - pairs) / 2;
    const int left_pairs = half < pairs ? half : pairs;
    const int left = count == 2 ? 1 : half + left_pairs;
    const dense a =
        combine(self, first, left, left_pairs, scratch, scratch_lines(self, scratch, type));
    const dense b = combine(self, first + left, count - left, pairs - left_pairs, scratch + 1,
                            scratch_lines(self, scratch + 1, type));
    const shape all = shape_of(self, is_tight(self, a, type) && is_tight(self, b, type) &&
                                         is_tight(self, out, type));
    for (int64_t i = 0; i < all.count; i++)
        numbers_of(self->work->kernels, type)
            ->combine(self->how->op, all.length, a.data + i * a.step, b.data + i * b.step,
                      out.data + i * out.step);
    return out;
}

static void transform_tile(const transformer *self)
{
    const transform *const how = self->how;
    const region *const to = self->to;
    const bool scaling = transform_scales(how);
    const dense in_place = {
        how->stream && !self->transposing ? NULL : plait_patch_submatrix(&self->tile, to),
        to->stride[!self->inner]};

    const dense room = scratch_lines(self, TILE_VALUE, to->type);
    dense value = combine(self, 0, self->count, self->count - (1 << tree_height(self->count)),
                          TILE_VALUE, in_place.data && !scaling ? in_place : room);
    if (scaling) {
        const dense sum = in_place.data       ? in_place
                          : how->by.beta != 0 ? gather(self, to, self->inner, TILE_GATHERED)
                                              : room;
        const shape all =
            shape_of(self, is_tight(self, value, to->type) && is_tight(self, sum, to->type));
        for (int64_t i = 0; i < all.count; i++)
            numbers_of(self->work->kernels, to->type)
                ->scale(&how->by, all.length, value.data + i * value.step, sum.data + i * sum.step);
        value = sum;
    }
    if (value.data == in_place.data)
        return;
    region result = packed_region(&self->tile, value.data, to->type, self->inner);
    result.stride[!self->inner] = value.step;
    const kernel_set *const kernels = self->work->kernels;
    plait_patch_copy(how->stream ? kernels->stream : kernels->copy, &self->tile, self->inner,
                     &result, to);
}

/* Where the tile that starts at `begin` ends along an axis. */
static int64_t tile_end(const transformer *self, const patch *whole, int axis, int64_t most,
                        int64_t long_run)
{
    const run_list *const common = whole->common[axis];
    const int64_t begin = self->tile.begin[axis];
    const int64_t end = min64(whole->end[axis], begin + most);
    if (common->gapless[self->from->by[axis]] && common->gapless[self->to->by[axis]])
        return end;
    const run_cursor place = plait_runs_seek(common, begin);
    const int64_t length = common->runs[place.run].length;
    return length >= long_run ? min64(end, begin + length - place.offset) : end;
}

static void transform_by_tiles(transformer *self, const patch *whole)
{
    const int inner = self->inner;
    bool transposing = false;
    int64_t size = size_of(self->to->type);
    for (int i = 0; i < self->count; i++) {
        transposing |= !runs_along(whole, &self->from[i], inner);
        size = max64(size, size_of(self->from[i].type));
    }
    const int64_t scratch_tiles =
        TILE_VALUE + 1 + (self->count > 1 ? tree_height(self->count) + 1 : 0);
    const int64_t room =
        (TILE_COUNT - 1) * self->work->tile_bytes / scratch_tiles / CACHE_LINE * CACHE_LINE;
    self->scratch_bytes = min64(room, transposing ? TRANSPOSED_TILE : PLAIN_TILE);

    const int64_t area = self->scratch_bytes / size;
    const int64_t across =
        transposing ? min64(min64(area, TRANSPOSED_SIDE), patch_extent(whole, !inner)) : 1;
    const int64_t length = min64(area / across, patch_extent(whole, inner));
    const int64_t long_across = max64(LONG_RUN_ACROSS, 2 * CACHE_LINE / size);
    self->transposing = transposing;
    patch *const tile = &self->tile;
    for (tile->begin[!inner] = whole->begin[!inner]; tile->begin[!inner] < whole->end[!inner];
         tile->begin[!inner] = tile->end[!inner]) {
        tile->end[!inner] = tile_end(self, whole, !inner, area / length, long_across);
        for (tile->begin[inner] = whole->begin[inner]; tile->begin[inner] < whole->end[inner];
             tile->begin[inner] = tile->end[inner]) {
            tile->end[inner] =
                tile_end(self, whole, inner, length, transposing ? long_across : LONG_RUN);
            transform_tile(self);
        }
    }
}

static bool has_lines(const patch *self, const region *where)
{
    return runs_along(self, where, ROW) || runs_along(self, where, COL);
}

/* Tiles need adjacent elements along some axis, and gain nothing for very large elements. */
static bool suits_tiles(const patch *self, int count, const region *from, const region *to)
{
    bool suits = has_lines(self, to);
    for (int i = 0; i < count; i++)
        suits &= has_lines(self, &from[i]);
    return suits && (size_of(to->type) <= LARGEST_TILED_ELEMENT ||
                     (runs_along(self, from, ROW) && runs_along(self, to, ROW)) ||
                     (runs_along(self, from, COL) && runs_along(self, to, COL)));
}

static void transform_lines(const workspace *work, const patch *self, int count, const region *from,
                            const transform *how, const region *to)
{
    const int longer = patch_extent(self, ROW) == 1 ? COL : ROW;
    int inner = inner_axis(self, to, longer);
    if (!runs_along(self, from, inner) && runs_along(self, to, !inner))
        inner = !inner;
    const bool plain = count == 1 && from->type == to->type && !transform_scales(how) &&
                       runs_along(self, from, inner);
    const run_list *const along = self->common[inner];
    const bool gathers = along->gapless[to->by[inner]] && !along->gapless[from->by[inner]];
    if (gathers && count == 1 &&
        plait_shuffle(work->kernels, &(merge){1, self, from, to, inner}, how))
        return;
    /* Short runs that fill a streamed target are gathered first, to write whole cache lines. */
    const bool gathers_first = gathers && how->stream && has_short_runs(along, size_of(to->type));
    if (plain && !gathers_first)
        plait_patch_copy(how->stream ? work->kernels->stream : work->kernels->copy, self, inner,
                         from, to);
    else
        transform_by_tiles(&(transformer){work, from, to, count, how, inner, 0, *self, false},
                           self);
}

void plait_patch_transform(const workspace *work, const patch *self, int count, const region *from,
                           const transform *how, const region *to)
{
    if (suits_tiles(self, count, from, to)) {
        transform_lines(work, self, count, from, how, to);
        return;
    }
    /* A single row or column is a strided vector, whatever the strides and the size. */
    const int across = to->stride[COL] > to->stride[ROW] ? COL : ROW;
    patch vector = *self;
    for (; vector.begin[across] < self->end[across]; vector.begin[across]++) {
        vector.end[across] = vector.begin[across] + 1;
        transform_lines(work, &vector, count, from, how, to);
    }
}
