#include "linalg/job/pair.h"

/* Which of the two panels every rank gets all of, if any. It can take the other from that. */
static bool rows_suffice(const plait_panel_pair *pair)
{
    return plait_parts_along(pair->by_rows.dist, PLAIT_ROWS) == 1;
}

static bool cols_suffice(const plait_panel_pair *pair)
{
    return !rows_suffice(pair) && plait_parts_along(pair->by_cols.dist, PLAIT_ROWS) == 1;
}

static plait_array place_of(const plait_panel_pair *pair, bool by_cols, int source)
{
    const int64_t w = pair->by_rows.dist.cols / pair->count;
    const int64_t first = (by_cols ? pair->count - 1 - source : source) * w;
    return plait_cols_in(by_cols ? pair->by_cols : pair->by_rows, (plait_span){first, first + w});
}

void plait_pair_fetch(plait_small_batch *batch, const plait_panel_pair *pair,
                      const plait_array *sources)
{
    for (int by_cols = 0; by_cols < 2; by_cols++) {
        if (by_cols ? rows_suffice(pair) : cols_suffice(pair))
            continue;
        for (int i = 0; i < pair->count; i++) {
            const plait_array buffer = place_of(pair, by_cols, i);
            if (plait_array_traits(sources[i]).trapezoid)
                plait_share_clear(buffer);
            plait_small_batch_fill(
                batch, by_cols && pair->conjugated ? plait_conjugated(sources[i]) : sources[i],
                buffer);
        }
    }
}

void plait_pair_complete(const plait_panel_pair *pair)
{
    const bool from_cols = cols_suffice(pair);
    for (int i = 0; i < pair->count && (from_cols || rows_suffice(pair)); i++) {
        const plait_array whole = place_of(pair, from_cols, i);
        plait_share_take(pair->conjugated ? plait_conjugated(whole) : whole,
                         place_of(pair, !from_cols, i));
    }
}
