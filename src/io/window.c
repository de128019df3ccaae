#include "io/window.h"

#include "base/tuning.h"

static void find_slab(window *w)
{
    const int cut = w->axis;
    w->count[cut] = min64(w->width * w->ranks, w->whole.lengths[cut] - w->first[cut]);
    const int64_t least = w->count[cut] / w->ranks;
    const int64_t longer_slabs = w->count[cut] % w->ranks;
    w->slab_count = least + (w->rank < longer_slabs);
    w->slab_entries = w->room / w->width * w->slab_count;
    int64_t corner[MOST_FILE_AXES];
    for (int k = 0; k < w->whole.axes; k++)
        corner[k] = w->first[k] + (k == cut ? least * w->rank + min64(w->rank, longer_slabs) : 0);
    w->slab_position = plait_shape_position(&w->whole, w->order, corner);
}

window plait_window_first(const io_call *call, const shape *whole, plait_order order,
                          int64_t entry_bytes)
{
    window w = {.whole = *whole, .order = order, .rank = call->rank, .ranks = call->ranks};
    w.exists = plait_shape_entries(whole) > 0;
    if (!w.exists)
        return w;
    for (int k = 0; k < whole->axes; k++)
        w.count[k] = 1;

    /* The rest of the limit is left for the copy. */
    const int64_t most = max64(1, min64(SLAB_BYTES, call->scratch_limit / 4) / entry_bytes);
    int64_t layer = 1; /* the entries for one index of the cut axis */
    w.axis = nth_fastest(whole, order, 0);
    for (int n = 1; n < whole->axes && whole->lengths[w.axis] <= most / layer; n++) {
        w.count[w.axis] = whole->lengths[w.axis];
        layer *= whole->lengths[w.axis];
        w.axis = nth_fastest(whole, order, n);
    }
    const int64_t length = whole->lengths[w.axis];
    const int64_t windows = ceil_div(length, most / layer * w.ranks);
    w.width = ceil_div(length, windows * w.ranks);
    w.room = w.width * layer;
    find_slab(&w);
    return w;
}

void plait_window_next(window *current)
{
    for (int n = 0; n < current->whole.axes; n++) {
        const int k = nth_fastest(&current->whole, current->order, n);
        current->first[k] += current->count[k];
        if (current->first[k] < current->whole.lengths[k]) {
            find_slab(current);
            return;
        }
        current->first[k] = 0;
    }
    current->exists = false;
}
