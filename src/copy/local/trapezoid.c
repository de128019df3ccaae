#include "copy/local/trapezoid.h"

#include <string.h>

/* An edge is written in blocks of so many rows. Larger elements go column by column. */
enum { EDGE_ROWS = 64, LARGEST_EDGE_ELEMENT = 64 };

/* Cuts `within` down to the rows from the band's top in one column to its bottom in another. */
static patch rows_between(patch within, band entries, int64_t for_top, int64_t for_bottom)
{
    const int64_t top = plait_runs_number(within.common[COL], for_top, GLOBAL) - entries.highest;
    const int64_t bottom =
        plait_runs_number(within.common[COL], for_bottom, GLOBAL) - entries.lowest;
    const int64_t end = within.end[ROW];
    within.begin[ROW] =
        clamp64(plait_runs_below(within.common[ROW], GLOBAL, top), within.begin[ROW], end);
    if (entries.lowest != -NO_BOUND)
        within.end[ROW] = clamp64(plait_runs_below(within.common[ROW], GLOBAL, bottom + 1),
                                  within.begin[ROW], end);
    return within;
}

patch plait_column_in_band(const patch *self, band entries, int64_t col)
{
    patch column = *self;
    column.begin[COL] = col;
    column.end[COL] = col + 1;
    return rows_between(column, entries, col, col);
}

/* The strip that starts at a column. It may have no rows. */
static patch strip_at(const patch *self, band entries, int64_t col)
{
    patch strip = *self;
    strip.begin[COL] = col;
    strip.end[COL] = min64(self->end[COL], col + STRIP_WIDTH);
    return rows_between(strip, entries, col, strip.end[COL] - 1);
}

int64_t plait_trapezoid_entries(const patch *self, band entries)
{
    int64_t count = 0;
    for (int64_t col = self->begin[COL]; col < self->end[COL]; col += STRIP_WIDTH) {
        const patch strip = strip_at(self, entries, col);
        count += patch_area(&strip);
    }
    return count;
}

/* Lists the global indices along one axis of a patch, and their offsets in a region. */
static void list_indices(const patch *self, int axis, const region *where, int64_t *globals,
                         int64_t *offsets)
{
    const run_list *const common = self->common[axis];
    for (int64_t i = 0, count = patch_extent(self, axis); i < count;) {
        const run_cursor place = plait_runs_seek(common, self->begin[axis] + i);
        const run *const current = &common->runs[place.run];
        int64_t global = cursor_number(common, place, GLOBAL);
        int64_t local = cursor_number(common, place, where->by[axis]) - where->origin[axis];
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
    else if (size == 1)
        scatter_sized(from, to, offsets, count, 1);
    else
        scatter_sized(from, to, offsets, count, (size_t)size);
}

/* A block that the band's edge crosses is put together in a tile, and written entry by entry. */
static void write_edge(const workspace *work, const patch *block, band entries, int count,
                       const region *from, const transform *how, const region *to)
{
    byte *const room = last_tile(work);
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

static void write_strip(const workspace *work, const patch *strip, band entries, int count,
                        const region *from, const transform *how, const region *to)
{
    if (size_of(to->type) > LARGEST_EDGE_ELEMENT) {
        for (int64_t col = strip->begin[COL]; col < strip->end[COL]; col++) {
            const patch column = plait_column_in_band(strip, entries, col);
            if (patch_extent(&column, ROW) > 0)
                plait_patch_transform(work, &column, count, from, how, to);
        }
        return;
    }
    const patch core = rows_between(*strip, entries, strip->end[COL] - 1, strip->begin[COL]);
    if (patch_extent(&core, ROW) > 0)
        plait_patch_transform(work, &core, count, from, how, to);
    const int64_t height = min64(EDGE_ROWS, work->tile_bytes / 2 / STRIP_WIDTH / size_of(to->type));
    const int64_t edges[][2] = {{strip->begin[ROW], core.begin[ROW]},
                                {core.end[ROW], strip->end[ROW]}};
    patch block = *strip;
    for (int i = 0; i < 2; i++)
        for (block.begin[ROW] = edges[i][0]; block.begin[ROW] < edges[i][1];
             block.begin[ROW] += height) {
            block.end[ROW] = min64(edges[i][1], block.begin[ROW] + height);
            write_edge(work, &block, entries, count, from, how, to);
        }
}

/* Makes a message's region that of a strip, which follows `skipped` entries of the one before. */
static void move_on(region *where, const patch *strip, int inner, int64_t skipped)
{
    if (where->by[ROW] == PACKED)
        *where =
            packed_region(strip, where->data + skipped * size_of(where->type), where->type, inner);
}

void plait_trapezoid_move(const workspace *work, const patch *self, band entries, int inner,
                          int count, region *from, const transform *how, region *to)
{
    int64_t skipped = 0;
    for (int64_t col = self->begin[COL]; col < self->end[COL]; col += STRIP_WIDTH) {
        const patch strip = strip_at(self, entries, col);
        for (int i = 0; i <= count; i++)
            move_on(i < count ? &from[i] : to, &strip, inner, skipped);
        skipped = patch_area(&strip);
        if (skipped == 0 || (work->team > 1 && col / STRIP_WIDTH % work->team != work->thread))
            continue;
        if (to->by[ROW] == PACKED)
            plait_patch_transform(work, &strip, count, from, how, to);
        else
            write_strip(work, &strip, entries, count, from, how, to);
    }
}
