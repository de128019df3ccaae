/*
 * Copies runs of a few bytes, as fine blocks of small elements make them, several to an
 * instruction. The runs repeat, so one table of byte shuffles serves all lines: it fills each
 * window of the target from a few windows of the source.
 */
#include "copy/local/patch.h"

#include <string.h>

/* For each byte of one period of the target, its offset in the source, or -1. */
static void list_origins(const patch *self, int inner, const region *from, const region *to,
                         int64_t period_bytes, int32_t *origins)
{
    const run_list *const shared = self->shared[inner];
    const int64_t size = size_of(to->type);
    run_cursor place = plait_runs_seek(shared, self->begin[inner]);
    const int64_t source_start = cursor_number(shared, place, from->by[inner]);
    const int64_t target_start = cursor_number(shared, place, to->by[inner]);
    memset(origins, -1, (size_t)period_bytes * sizeof *origins);
    for (int64_t left = shared->period[PACKED]; left > 0; cursor_skip(shared, &place, 1)) {
        const int64_t length = min64(left, shared->runs[place.run].length - place.offset);
        const int64_t source =
            (cursor_number(shared, place, from->by[inner]) - source_start) * size;
        const int64_t target = (cursor_number(shared, place, to->by[inner]) - target_start) * size;
        for (int64_t i = 0; i < length * size; i++)
            origins[target + i] = (int32_t)(source + i);
        left -= length;
    }
}

/* Returns false if some window would need more loads than there is room for. */
static bool fill_table(shuffle_table *table, const int32_t *origins, int64_t source_period,
                       int64_t target_period)
{
    int64_t within = 0;
    int64_t passed = 0; /* bytes of the source in whole periods */
    for (shuffle_step *step = table->steps; step < table->steps + table->count; step++) {
        int load = -1;
        memset(step->masks, UNSHUFFLED, sizeof step->masks);
        memset(step->from, 0, sizeof step->from);
        for (int i = 0; i < SHUFFLE_BYTES; i++) {
            const int64_t origin = origins[within] < 0 ? -1 : passed + origins[within];
            if (++within == target_period) {
                within = 0;
                passed += source_period;
            }
            if (origin < 0)
                continue;
            if (load < 0 || origin >= step->from[load] + SHUFFLE_BYTES) {
                if (++load == MOST_SHUFFLE_LOADS)
                    return false;
                step->from[load] = (int32_t)origin;
            }
            step->masks[load][i] = (byte)(origin - step->from[load]);
        }
        table->loads = (int)max64(table->loads, load + 1);
    }
    table->source_bytes = passed;
    return true;
}

int64_t plait_patch_shuffle(const kernel_set *kernels, const patch *self, int inner,
                            const region *from, const region *to)
{
    const run_list *const shared = self->shared[inner];
    const int64_t size = size_of(to->type);
    const int64_t length = patch_extent(self, inner);
    /* A window with gaps is read and written back, which only scratch memory allows. */
    const bool has_gaps = !shared->gapless[to->by[inner]];
    if (!kernels->shuffle || shared->period[PACKED] == 0 || shared->head > 0 ||
        length * size < SHUFFLED_LINE || (has_gaps && to->by[!inner] != PACKED) ||
        (!has_gaps && shared->gapless[from->by[inner]]) ||
        shared->period[GLOBAL] > MOST_SHUFFLE_STEPS * SHUFFLE_BYTES ||
        shared->period[PACKED] * size >= SHUFFLED_RUN * shared->stretches)
        return 0;
    const int64_t source_period = shared->period[from->by[inner]] * size;
    const int64_t target_period = shared->period[to->by[inner]] * size;
    const int64_t common = gcd64(target_period, SHUFFLE_BYTES);
    shuffle_table table;
    table.count = target_period / common;
    table.loads = 1;
    table.has_gaps = has_gaps;
    /* The last loads reach a window beyond what they need, which must still be in the line. */
    const int64_t periods = (length - ceil_div(SHUFFLE_BYTES, size)) / shared->period[PACKED];
    const int64_t done =
        (periods - ceil_div(SHUFFLE_BYTES, target_period)) * shared->period[PACKED];
    if (table.count > MOST_SHUFFLE_STEPS || done <= 0 ||
        patch_area(self) * size < SHUFFLE_TABLE_USES * table.count * SHUFFLE_BYTES)
        return 0;
    int32_t origins[MOST_SHUFFLE_STEPS * SHUFFLE_BYTES];
    list_origins(self, inner, from, to, target_period, origins);
    const int64_t stretches = shared->stretches * (SHUFFLE_BYTES / common);
    if (!fill_table(&table, origins, source_period, target_period) ||
        stretches < table.count * table.loads)
        return 0;

    const byte *const source = from->data + offset_in(from, self, inner, self->begin[inner]);
    byte *const target = to->data + offset_in(to, self, inner, self->begin[inner]);
    for (int64_t line = self->begin[!inner]; line < self->end[!inner]; line++)
        kernels->shuffle(&table, source + offset_in(from, self, !inner, line),
                         target + offset_in(to, self, !inner, line),
                         periods * target_period / SHUFFLE_BYTES);
    return done;
}
