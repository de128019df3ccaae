#include "copy/plan/range.h"

#include "copy/local/trapezoid.h"

#include <inttypes.h>

/* Gathers the patch tile by tile, since it may have any runs and strides. */
static void scan_patch(const workspace *work, const patch *whole, const region *from,
                       int64_t *extremes)
{
    const transform copy = plain_transform(PLAIT_REPLACE);
    const int inner = runs_along(whole, from, ROW) ? ROW : COL;
    const int64_t area = min64(PLAIN_TILE, work->tile_bytes) / (int64_t)sizeof(int64_t);
    const int64_t length = min64(area, patch_extent(whole, inner));
    patch tile = *whole;
    for (; tile.begin[!inner] < whole->end[!inner]; tile.begin[!inner] = tile.end[!inner]) {
        tile.end[!inner] = min64(whole->end[!inner], tile.begin[!inner] + area / length);
        for (tile.begin[inner] = whole->begin[inner]; tile.begin[inner] < whole->end[inner];
             tile.begin[inner] = tile.end[inner]) {
            tile.end[inner] = min64(whole->end[inner], tile.begin[inner] + length);
            const region room = packed_region(&tile, last_tile(work), PLAIT_INT64, inner);
            plait_patch_transform(work, &tile, 1, from, &copy, &room);
            const int64_t *const values = (const void *)room.data;
            int64_t lowest = -1 - extremes[1];
            int64_t highest = extremes[0];
            for (int64_t i = patch_area(&tile) - 1; i >= 0; i--) {
                lowest = min64(lowest, values[i]);
                highest = max64(highest, values[i]);
            }
            extremes[0] = highest;
            extremes[1] = -1 - lowest;
        }
    }
}

static void scan_piece(const workspace *work, const piece *self, int64_t *extremes)
{
    const region whole = piece_region(self, SOURCE, work);
    const chunk all = whole_piece(self);
    for (int64_t plane = 0; !self->phase->banded && plane < all.end_plane; plane++) {
        const region from = plait_region_at_plane(&all, &whole, plane);
        scan_patch(work, &self->box, &from, extremes);
    }
    for (int64_t col = self->box.begin[COL]; self->phase->banded && col < self->box.end[COL];
         col++) {
        const patch column = plait_column_in_band(&self->box, self->phase->band, col);
        if (patch_area(&column) > 0)
            scan_patch(work, &column, &whole, extremes);
    }
}

void plait_range_find(const plait_plan *plan, const workspace *work, int64_t extremes[2])
{
    extremes[0] = extremes[1] = 0;
    for (int64_t s = 0; s < plan->stages.count; s++) {
        const piece_stage *const each = (const piece_stage *)stage_at(plan, s);
        for (direction way = SENT; each->stage.ops == &plait_piece_ops && way <= RECEIVED; way++)
            for (int64_t i = 0; i < each->found[way].count; i++) {
                const piece *const of = ((piece *const *)each->found[way].items)[i];
                const bool is_read = way == SENT ? !of->transfer->same_data : !of->transfer;
                if (is_read && narrows_integers(of->phase))
                    scan_piece(work, of, extremes);
            }
    }
}

plait_status plait_range_check(const int64_t extremes[2])
{
    if (range_fits(extremes))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "src has the value %" PRId64 ", which the target's type, int32, cannot hold",
                      extremes[0] > INT32_MAX ? extremes[0] : -1 - extremes[1]);
}
