#include "dist/axis.h"

plait_cuts plait_even_slabs;

int64_t plait_over_parts(const plait_mesh *mesh, plait_over over)
{
    const unsigned used = plait_over_uses(over);
    return scope_size(mesh, scope_through((coords){{0, 0}}, used));
}

unsigned plait_over_uses(plait_over over)
{
    switch (over) {
    case PLAIT_OVER_ROWS:
        return VARY_ROW;
    case PLAIT_OVER_COLS:
        return VARY_COL;
    case PLAIT_OVER_ALL:
    case PLAIT_OVER_ALL_ROW_MAJOR:
        return VARY_BOTH;
    default:
        return 0;
    }
}

/* ---- Irregular axes ---- */

/* How many of the pieces pieces[low .. high), or low .. high itself, have a key <= limit. */
static int64_t count_up_to(const int64_t *keys, const int *pieces, int64_t low, int64_t high,
                           int64_t limit)
{
    const int64_t first = low;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (keys[pieces ? pieces[middle] : middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low - first;
}

int64_t plait_piece_count(const plait_axis *axis)
{
    return axis_list(axis) ? axis->cuts_->pieces : axis->parts_;
}

int64_t plait_piece_start(const plait_axis *axis, int64_t piece)
{
    if (axis_list(axis))
        return axis->cuts_->starts[min64(piece, axis->cuts_->pieces)];
    const int64_t total = axis->slabs_length_;
    return min64(piece, axis->parts_) * (total / axis->parts_) + min64(piece, total % axis->parts_);
}

int64_t plait_piece_part(const plait_axis *axis, int64_t piece)
{
    return axis->cuts_->owners ? axis->cuts_->owners[piece] : piece;
}

int64_t plait_piece_at(const plait_axis *axis, int64_t position)
{
    if (axis_list(axis))
        return max64(0,
                     count_up_to(axis->cuts_->starts, NULL, 0, axis->cuts_->pieces, position) - 1);
    if (position >= axis->slabs_length_)
        return axis->parts_ - 1;
    const int64_t shorter = axis->slabs_length_ / axis->parts_;
    const int64_t longer_slabs = axis->slabs_length_ % axis->parts_;
    return position < longer_slabs * (shorter + 1) ? position / (shorter + 1)
                                                   : (position - longer_slabs) / shorter;
}

bool plait_axes_cut_alike(const plait_axis *a, const plait_axis *b)
{
    return a->cuts_ == b->cuts_ &&
           (a->cuts_ != &plait_even_slabs ||
            (a->slabs_length_ == b->slabs_length_ && a->parts_ == b->parts_));
}

/* The part's last piece with a key <= limit, or -1. */
static int64_t last_piece(const plait_cuts *cuts, int64_t part, const int64_t *keys, int64_t limit)
{
    const int64_t first = cuts->firsts[part];
    const int64_t count = count_up_to(keys, cuts->by_part, first, cuts->firsts[part + 1], limit);
    return count ? cuts->by_part[first + count - 1] : -1;
}

/* ---- Both kinds, in positions ---- */

static int64_t position_of(const plait_axis *axis, int64_t index)
{
    return axis->align + max64(0, index - axis->lead_);
}

static int64_t owned_below(const plait_axis *axis, int64_t part, int64_t position)
{
    const plait_cuts *const cuts = axis->cuts_;
    if (cuts && !cuts->owners) {
        const int64_t start = plait_piece_start(axis, part);
        return clamp64(position, start, plait_piece_start(axis, part + 1)) - start;
    }
    if (cuts) {
        const int64_t piece = last_piece(cuts, part, cuts->starts, position);
        return piece < 0 ? 0
                         : cuts->before[piece] + min64(position, cuts->starts[piece + 1]) -
                               cuts->starts[piece];
    }
    if (position == 0)
        return 0;
    const int64_t blocks = position / axis->block;
    const int64_t current = blocks % axis->parts_;
    const int64_t whole_blocks = blocks / axis->parts_ + (part < current);
    return whole_blocks * axis->block + (part == current ? position % axis->block : 0);
}

/* The inverse of owned_below; INT64_MAX if the part has no such position. */
static int64_t owned_position(const plait_axis *axis, int64_t part, int64_t count)
{
    const plait_cuts *const cuts = axis->cuts_;
    if (cuts && !cuts->owners) {
        const int64_t position = capped_sum(plait_piece_start(axis, part), count);
        return position < plait_piece_start(axis, part + 1) ? position : INT64_MAX;
    }
    if (cuts) {
        const int64_t piece = last_piece(cuts, part, cuts->before, count);
        if (piece < 0)
            return INT64_MAX;
        const int64_t position = cuts->starts[piece] + count - cuts->before[piece];
        return position < cuts->starts[piece + 1] ? position : INT64_MAX;
    }
    const int64_t block = capped_sum(capped_product(count / axis->block, axis->parts_), part);
    return capped_sum(capped_product(block, axis->block), count % axis->block);
}

static int64_t lead_of(const plait_axis *axis, int64_t part)
{
    return axis->lead_ > 0 && plait_axis_part(axis, 0) == part ? axis->lead_ : 0;
}

int64_t plait_axis_part(const plait_axis *axis, int64_t index)
{
    if (axis->parts_ == 1)
        return 0;
    const int64_t position = position_of(axis, index);
    return axis->cuts_ ? plait_piece_part(axis, plait_piece_at(axis, position))
                       : position / axis->block % axis->parts_;
}

int64_t plait_axis_block_begin(const plait_axis *axis, int64_t index)
{
    if (axis->parts_ == 1)
        return 0;
    const int64_t position = position_of(axis, index);
    const int64_t begin = axis->cuts_ ? plait_piece_start(axis, plait_piece_at(axis, position))
                                      : position - position % axis->block;
    return begin > axis->align ? begin - axis->align + axis->lead_ : 0;
}

int64_t plait_axis_block_end(const plait_axis *axis, int64_t index)
{
    if (axis->parts_ == 1)
        return axis->length;
    const int64_t position = position_of(axis, index);
    const int64_t end = axis->cuts_ ? plait_piece_start(axis, plait_piece_at(axis, position) + 1)
                                    : position - position % axis->block + axis->block;
    return min64(axis->length, end - axis->align + axis->lead_);
}

int64_t plait_axis_before(const plait_axis *axis, int64_t part, int64_t index)
{
    if (axis->parts_ == 1 || index == 0)
        return index;
    return min64(index, lead_of(axis, part)) + owned_below(axis, part, position_of(axis, index)) -
           owned_below(axis, part, axis->align);
}

int64_t plait_axis_count(const plait_axis *axis, int64_t part)
{
    return plait_axis_before(axis, part, axis->length);
}

int64_t plait_axis_global(const plait_axis *axis, int64_t part, int64_t local)
{
    const int64_t lead = lead_of(axis, part);
    if (axis->parts_ == 1 || local < lead)
        return min64(local, axis->length);
    const int64_t position =
        owned_position(axis, part, owned_below(axis, part, axis->align) + local - lead);
    return min64(axis->length, capped_sum(position - axis->align, axis->lead_));
}

int64_t plait_axis_next(const plait_axis *axis, int64_t part, int64_t index)
{
    return plait_axis_global(axis, part, plait_axis_before(axis, part, index));
}

int64_t plait_axis_largest(const plait_axis *axis)
{
    if (axis->parts_ == 1 || axis->length == 0)
        return axis->length;
    /* Without a list, only the first block or slab can be shorter than later ones. */
    const int64_t first = plait_axis_part(axis, 0);
    const int64_t candidates = axis_list(axis) ? axis->parts_ : 2;
    int64_t largest = 0;
    for (int64_t i = 0; i < candidates; i++)
        largest = max64(largest, plait_axis_count(axis, (first + i) % axis->parts_));
    return largest;
}

int64_t plait_axis_period(const plait_axis *axis)
{
    return axis->cuts_ || axis->parts_ == 1 ? INT64_MAX : capped_product(axis->block, axis->parts_);
}

plait_axis plait_axis_window(plait_axis axis, int64_t first, int64_t length)
{
    axis.align = position_of(&axis, first);
    axis.lead_ = max64(0, axis.lead_ - first);
    axis.length = length;
    return axis;
}
