#include "dist/runs.h"

#include <stdlib.h>

/* ---- Reading a list ---- */

/* The last run that starts at or before `number`, or the first. */
static int64_t find_run(const run_list *common, numbering by, int64_t number)
{
    int64_t low = 0;
    for (int64_t span = common->count; span > 1; span -= span / 2)
        if (common->runs[low + span / 2].at[by] <= number)
            low += span / 2;
    return low;
}

static int64_t whole_periods(const run_list *common, numbering by, int64_t number)
{
    return max64(0, number - common->runs[common->head].at[by]) / common->period[by];
}

run_cursor plait_runs_seek(const run_list *common, int64_t packed)
{
    run_cursor place = {0};
    const int64_t period = common->period[PACKED];
    if (period > 0 && packed >= period) {
        place.period = whole_periods(common, PACKED, packed);
        packed -= place.period * period;
    }
    place.run = find_run(common, PACKED, packed);
    const run *const found = &common->runs[place.run];
    place.offset = packed - found->at[PACKED];
    if (place.offset >= found->length) {
        place.stretch = place.offset / found->length;
        place.offset %= found->length;
    }
    return place;
}

int64_t plait_runs_number(const run_list *common, int64_t packed, numbering wanted)
{
    if (common->gapless[wanted])
        return common->runs[0].at[wanted] + packed;
    return cursor_number(common, plait_runs_seek(common, packed), wanted);
}

int64_t plait_runs_below(const run_list *common, numbering by, int64_t limit)
{
    if (limit <= common->runs[0].at[by])
        return 0;
    int64_t earlier = 0;
    if (common->period[by] > 0) {
        const int64_t periods = whole_periods(common, by, limit);
        earlier = periods * common->period[PACKED];
        limit -= periods * common->period[by];
    }
    const run *const last = &common->runs[find_run(common, by, limit)];
    const int64_t into = max64(0, limit - last->at[by]);
    const int64_t stretch = last->count > 1 ? min64(last->count - 1, into / last->step[by]) : 0;
    return min64(common->size, earlier + last->at[PACKED] + stretch * last->length +
                                   min64(last->length, into - stretch * last->step[by]));
}

run_list plait_runs_plain(int64_t size, run *only)
{
    *only = (run){.length = size, .count = 1};
    return (run_list){.size = size,
                      .runs = only,
                      .count = 1,
                      .stretches = 1,
                      .gapless = {true, true, true, true}};
}

/* ---- Making the lists ---- */

typedef struct intersector {
    const plait_axis *mine, *other;
    numbering side;
    int64_t part;
    pool *memory;
    list runs;
    bool failed;
} intersector;

static void emit(intersector *self, int64_t other_part, int64_t first, int64_t length,
                 int64_t count, int64_t step)
{
    run *const made = plait_list_append(&self->runs, self->memory, sizeof *made);
    if (!made) {
        self->failed = true;
        return;
    }
    const numbering here = self->side;
    const numbering there = here == SOURCE ? TARGET : SOURCE;
    *made = (run){.length = length, .count = count, .part = other_part};
    made->at[GLOBAL] = first;
    made->at[here] = plait_axis_before(self->mine, self->part, first);
    made->at[there] = plait_axis_before(self->other, other_part, first);
    if (count > 1) {
        made->step[GLOBAL] = step;
        made->step[PACKED] = length;
        made->step[here] = plait_axis_before(self->mine, self->part, first + step) - made->at[here];
        made->step[there] =
            plait_axis_before(self->other, other_part, first + step) - made->at[there];
    }
}

/* Emits a part of the finer axis within [low, high), which is one block of the coarser. That is
 * at most three runs: a broken block, the whole ones, and another broken one. */
static void emit_within(intersector *self, const plait_axis *fine, int64_t fine_part,
                        int64_t other_part, int64_t low, int64_t high)
{
    const int64_t period = plait_axis_period(fine);
    for (int64_t first = plait_axis_next(fine, fine_part, low); first < high;) {
        const int64_t length = min64(plait_axis_block_end(fine, first), high) - first;
        const int64_t count = length == fine->block ? (high - first - length) / period + 1 : 1;
        emit(self, other_part, first, length, count, period);
        first = plait_axis_next(fine, fine_part, first + (count - 1) * period + length);
    }
}

static void walk_other_blocks(intersector *self, int64_t start, int64_t horizon)
{
    for (int64_t low = start, high = 0; low < horizon && !self->failed; low = high) {
        high = min64(plait_axis_block_end(self->other, low), horizon);
        emit_within(self, self->mine, self->part, plait_axis_part(self->other, low), low, high);
    }
}

static void walk_own_blocks(intersector *self, int64_t start, int64_t horizon)
{
    const plait_axis *const other = self->other;
    int64_t low = plait_axis_next(self->mine, self->part, start);
    while (low < horizon && !self->failed) {
        const int64_t high = min64(plait_axis_block_end(self->mine, low), horizon);
        if (high - low > plait_axis_period(other)) {
            for (int64_t part = 0; part < other->parts_; part++)
                emit_within(self, other, part, part, low, high);
        } else {
            for (int64_t end = 0; low < high; low = end) {
                end = min64(plait_axis_block_end(other, low), high);
                emit(self, plait_axis_part(other, low), low, end - low, 1, 0);
            }
        }
        low = plait_axis_next(self->mine, self->part, high);
    }
}

/* After how many indices both axes repeat, once past their leads; INT64_MAX if never. */
static int64_t common_period(const plait_axis *a, const plait_axis *b)
{
    const int64_t of_a = plait_axis_period(a);
    const int64_t of_b = plait_axis_period(b);
    if (of_a >= a->length || of_b >= a->length)
        return INT64_MAX;
    return capped_product(of_a / gcd64(of_a, of_b), of_b);
}

static int by_part_then_index(const void *left, const void *right)
{
    const run *const a = left;
    const run *const b = right;
    return a->part != b->part ? compare64(a->part, b->part)
                              : compare64(a->at[GLOBAL], b->at[GLOBAL]);
}

static run_list finish_list(const plait_axis axes[2], int64_t lead, int64_t period, run *runs,
                            int64_t count)
{
    run_list made = {.part = runs->part, .runs = runs, .count = count};
    for (int64_t i = 0; i < count; i++) {
        runs[i].at[PACKED] = made.size;
        made.size += runs[i].length * runs[i].count;
        if (runs[i].at[GLOBAL] < lead)
            made.head++;
        else
            made.stretches += runs[i].count;
    }
    if (made.head < count && period < axes->length - lead) {
        made.period[SOURCE] = period / axes[SOURCE].parts_;
        made.period[TARGET] = period / axes[TARGET].parts_;
        made.period[GLOBAL] = period;
        made.period[PACKED] = made.size - runs[made.head].at[PACKED];
        made.size = INT64_MAX;
        made.size = plait_runs_below(&made, GLOBAL, axes->length);
    }
    const run_cursor last = plait_runs_seek(&made, made.size - 1);
    for (numbering by = SOURCE; by < NUMBERINGS; by++)
        made.gapless[by] = cursor_number(&made, last, by) - runs->at[by] == made.size - 1;
    return made;
}

bool plait_axes_meet(const plait_axis axes[2], numbering side, int64_t part, pool *memory,
                     meeting *met)
{
    intersector self = {&axes[side], &axes[side == SOURCE], side, part, memory, {0}, false};
    const int64_t period = common_period(self.mine, self.other);
    const int64_t lead = min64(axes->length, max64(axes[SOURCE].lead_, axes[TARGET].lead_));
    const int64_t horizon = lead + min64(period, axes->length - lead);
    const int64_t own_period = plait_axis_period(self.mine);
    const bool other_is_coarse =
        self.other->parts_ == 1 || self.other->cuts_ || self.other->block >= own_period;
    if (lead > 0)
        (self.other->lead_ > self.mine->lead_ ? walk_other_blocks : walk_own_blocks)(&self, 0,
                                                                                     lead);
    (own_period < horizon && other_is_coarse ? walk_other_blocks : walk_own_blocks)(&self, lead,
                                                                                    horizon);
    if (self.failed)
        return false;

    run *const runs = self.runs.items;
    const int64_t count = self.runs.count;
    if (count > 1)
        qsort(runs, (size_t)count, sizeof *runs, by_part_then_index);
    int64_t parts = count > 0;
    for (int64_t i = 1; i < count; i++)
        parts += runs[i].part != runs[i - 1].part;
    run_list *const lists = plait_pool_take(memory, parts, sizeof *lists);
    *met = (meeting){lists, 0};
    for (int64_t first = 0, end = 0; lists && first < count; first = end) {
        while (end < count && runs[end].part == runs[first].part)
            end++;
        lists[met->count++] = finish_list(axes, lead, period, runs + first, end - first);
    }
    return lists != NULL;
}
