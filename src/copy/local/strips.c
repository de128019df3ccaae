#include "copy/local/strips.h"

#include <string.h>

/* Along the edge of a trapezoid, about STRIP_WIDTH / 2 entries of a column travel in vain. */
enum { STRIP_WIDTH = 32, EDGE_ROWS = 64 };

/* Cuts `within` down to the rows from the band's top in one column to its bottom in another. */
static patch rows_between(patch within, band entries, int64_t for_top, int64_t for_bottom)
{
    const int64_t top = plait_runs_number(within.shared[COL], for_top, GLOBAL) - entries.highest;
    const int64_t bottom =
        plait_runs_number(within.shared[COL], for_bottom, GLOBAL) - entries.lowest;
    const int64_t end = within.end[ROW];
    within.begin[ROW] =
        clamp64(plait_runs_below(within.shared[ROW], GLOBAL, top), within.begin[ROW], end);
    if (entries.lowest != -NO_BOUND)
        within.end[ROW] = clamp64(plait_runs_below(within.shared[ROW], GLOBAL, bottom + 1),
                                  within.begin[ROW], end);
    return within;
}

bool plait_strips_next_banded(strips *self)
{
    while (self->strip.end[COL] < self->chunk.end[COL]) {
        patch next = self->chunk;
        next.begin[COL] = self->strip.end[COL];
        next.end[COL] = min64(next.end[COL], next.begin[COL] + STRIP_WIDTH);
        self->strip = rows_between(next, self->band, next.begin[COL], next.end[COL] - 1);
        if (patch_extent(&self->strip, ROW) > 0)
            return true;
    }
    return false;
}

/* Lists the global indices along one axis of a patch, and their offsets in a region. */
static void list_indices(const patch *self, int axis, const region *where, int64_t *globals,
                         int64_t *offsets)
{
    const run_list *const shared = self->shared[axis];
    for (int64_t i = 0, count = patch_extent(self, axis); i < count;) {
        const run_cursor place = plait_runs_seek(shared, self->begin[axis] + i);
        const run *const current = &shared->runs[place.run];
        int64_t global = cursor_number(shared, place, GLOBAL);
        int64_t local = cursor_number(shared, place, where->by[axis]) - where->origin[axis];
        for (int64_t k = place.offset; k < current->length && i < count; k++, i++) {
            globals[i] = global++;
            offsets[i] = local++ * where->stride[axis];
        }
    }
}

static inline void scatter_sized(const byte *from, byte *to, const int64_t *offsets, int64_t count,
                                 size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + offsets[i], from + (size_t)i * size, size);
}

static void scatter(const byte *from, byte *to, const int64_t *offsets, int64_t count, int64_t size)
{
    if (size == sizeof(double))
        scatter_sized(from, to, offsets, count, sizeof(double));
    else if (size == sizeof(float))
        scatter_sized(from, to, offsets, count, sizeof(float));
    else if (size == LARGEST_NUMBER)
        scatter_sized(from, to, offsets, count, LARGEST_NUMBER);
    else
        scatter_sized(from, to, offsets, count, 1);
}

/* A block that the band's edge crosses is put together in a tile, and written entry by entry. */
static void write_edge(const workspace *work, const patch *block, band entries, int count,
                       const region *from, const transform *how, const region *to)
{
    byte *const room = work->tiles + (TILE_COUNT - 1) * work->tile_bytes;
    const region values = packed_region(block, room, to->type, ROW);
    const region sums =
        packed_region(block, how->by.beta == 0 ? room : room + work->tile_bytes / 2, to->type, ROW);
    const transform assembling = plain_transform(how->op);
    plait_patch_transform(work, block, count, from, &assembling, &values);
    if (how->by.beta != 0)
        plait_patch_transform(work, block, 1, to, &assembling, &sums);

    int64_t rows[EDGE_ROWS] = {0};
    int64_t row_offsets[EDGE_ROWS] = {0};
    int64_t cols[STRIP_WIDTH] = {0};
    int64_t col_offsets[STRIP_WIDTH] = {0};
    list_indices(block, ROW, to, rows, row_offsets);
    list_indices(block, COL, to, cols, col_offsets);
    const int64_t height = patch_extent(block, ROW);
    const int64_t size = size_of(to->type);
    for (int64_t j = 0, top = 0, end = 0; j < patch_extent(block, COL); j++) {
        while (top < height && cols[j] - rows[top] > entries.highest)
            top++;
        while (end < height && cols[j] - rows[end] >= entries.lowest)
            end++;
        const int64_t offset = (j * height + top) * size;
        if (end > top && transform_scales(how))
            numbers_of(work->kernels, to->type)
                ->scale(&how->by, end - top, values.data + offset, sums.data + offset);
        scatter(sums.data + offset, to->data + col_offsets[j], row_offsets + top, end - top, size);
    }
}

void plait_strip_write(const workspace *work, const strips *self, int count, const region *from,
                       const transform *how, const region *to)
{
    const patch *const strip = &self->strip;
    const patch core =
        self->banded ? rows_between(*strip, self->band, strip->end[COL] - 1, strip->begin[COL])
                     : *strip;
    if (patch_extent(&core, ROW) > 0)
        plait_patch_transform(work, &core, count, from, how, to);
    if (!self->banded)
        return;
    const int64_t height = min64(EDGE_ROWS, work->tile_bytes / 2 / STRIP_WIDTH / size_of(to->type));
    const int64_t edges[][2] = {{strip->begin[ROW], core.begin[ROW]},
                                {core.end[ROW], strip->end[ROW]}};
    patch block = *strip;
    for (int i = 0; i < 2; i++)
        for (block.begin[ROW] = edges[i][0]; block.begin[ROW] < edges[i][1];
             block.begin[ROW] += height) {
            block.end[ROW] = min64(edges[i][1], block.begin[ROW] + height);
            write_edge(work, &block, self->band, count, from, how, to);
        }
}
