/*
 * Fills a target from runs of a few bytes, as fine blocks make them, several to an instruction. The
 * runs repeat, so one table serves all lines: it puts each window of the target together from a few
 * windows of the sources. With one source, that packs a message.
 */
#include "copy/local/merge.h"

#include <assert.h>
#include <string.h>

/* How a list repeats, from whichever of its indices it is read. */
typedef struct repetition {
    const int64_t *period; /* by numbering; NULL if it does not repeat */
    int64_t stretches;
} repetition;

/* Whether a run is what is left of the stretch before, or after, those of another. */
static bool is_broken_end(const run *end, const run *whole)
{
    bool fits = end->count == 1 && end->length <= whole->length;
    for (numbering by = SOURCE; by < NUMBERINGS; by++)
        fits &= end < whole
                    ? end->at[by] + end->length == whole->at[by] - whole->step[by] + whole->length
                    : end->at[by] == whole->at[by] + whole->count * whole->step[by];
    return fits;
}

/* A list without a period repeats all the same if it is one strided run, perhaps between a broken
 * first and last stretch. Blocks that meet a slab, or a whole axis, give such a list. */
static repetition repetition_of(const run_list *common)
{
    if (common->period[PACKED] > 0)
        return (repetition){common->head == 0 ? common->period : NULL, common->stretches};
    const run *const last = common->runs + common->count - 1;
    const run *const whole = common->runs + (common->count > 1 && common->runs->count == 1);
    const bool repeats = whole->count > 1 && last <= whole + 1 &&
                         (whole == common->runs || is_broken_end(common->runs, whole)) &&
                         (whole == last || is_broken_end(last, whole));
    return (repetition){repeats ? whole->step : NULL, 1};
}

/* A table has whole windows, and so many that starting it again costs little. */
static int64_t periods_in_table(shuffle_shape shape, int64_t target_bytes)
{
    assert(target_bytes > 0 && shape.window > 0);
    const int64_t least = shape.window / gcd64(target_bytes, shape.window);
    return least * ceil_div((int64_t)FEWEST_SHUFFLED_WINDOWS * shape.window, least * target_bytes);
}

/* The bytes of one period of a source: its own, those that it spans, and those of the target. */
typedef struct period_bytes {
    int64_t own, read, written;
} period_bytes;

/* A source takes at most one step for each window that it reads, and one for each that is written.
 * Its share of the table's steps may be as large as its share of the target's bytes. */
static bool fits_table(shuffle_shape shape, period_bytes bytes)
{
    const int64_t periods = periods_in_table(shape, bytes.written);
    const int64_t steps = periods * (bytes.written + bytes.read) / shape.window;
    const int64_t room = min64(MOST_SHUFFLE_STEPS, MOST_SHUFFLE_LANES * shape.lane / shape.window);
    return steps <= room && steps * bytes.written <= room * bytes.own;
}

/* Within the cache, plain moves are faster for all but the shortest runs. But a large target that
 * is streamed would need a pass through a tile besides. */
bool plait_suits_shuffling(const kernel_set *kernels, const patch *self, int along,
                           const region *from, const transform *how, const region *to)
{
    const run_list *const common = self->common[along];
    const int64_t size = size_of(to->type);
    if ((size >= TINY_RUN && !how->stream) || from->type != to->type ||
        from->stride[along] != size || to->stride[along] != size ||
        (common->gapless[from->by[along]] && common->gapless[to->by[along]]))
        return false;
    const shuffle_shape shape = kernels->shuffle_shape_for(size);
    const repetition each = repetition_of(common);
    if (shape.window == 0 || !each.period || each.period[GLOBAL] > INT32_MAX / size)
        return false;
    const period_bytes bytes = {each.period[PACKED] * size, each.period[from->by[along]] * size,
                                each.period[to->by[along]] * size};
    const int64_t periods = patch_area(self) / each.period[PACKED];
    const int64_t short_run = shape.window > 16 ? SHORT_RUN : SHORT_RUN / 4;
    const bool is_large = how->stream && periods >= LARGE_SHUFFLE / bytes.written;
    return bytes.own < each.stretches * (is_large ? short_run : TINY_RUN) &&
           bytes.read <= each.stretches * short_run * SHUFFLED_SPACING &&
           patch_extent(self, along) >= SHUFFLED_STRETCHES * each.period[PACKED] / each.stretches &&
           periods >= SHUFFLE_TABLE_USES * periods_in_table(shape, bytes.written) &&
           fits_table(shape, bytes);
}

/* Lists the steps for the first `bytes` of a line, whose sources start at `starts`. */
static void fill_table(shuffle_table *table, const merge *self, merge_cursor *at,
                       const int64_t *starts, int64_t bytes)
{
    const int window = table->shape.window;
    const int lane = table->shape.lane;
    const unsigned shift = (unsigned)__builtin_ctz((unsigned)lane);
    const int lanes = window / lane;
    int latest[MOST_INTERLEAVED]; /* each source's step */
    memset(latest, -1, sizeof latest);
    table->count = 0;
    for (int64_t done = 0, first = 0, filled = 0; done < bytes;) {
        const merged_stretch next = merge_next(self, at);
        int64_t from = next.offset - starts[next.source];
        int *const step = &latest[next.source];
        for (int64_t left = min64(next.length * size_of(self->to->type), bytes - done); left > 0;) {
            if (*step < first || from >= table->steps[*step].from + window) {
                *step = table->count++;
                table->steps[*step] = (shuffle_step){(int32_t)from, (uint8_t)next.source, 0};
                memset(table->origins + *step * lanes, 0, (size_t)lanes);
            }
            const int64_t into = from - table->steps[*step].from;
            const int64_t taken = min64(left, window - max64(filled, into));
            byte *const origins = table->origins + *step * lanes + (filled >> shift);
            for (int64_t i = 0; i < taken >> shift; i++)
                origins[i] = (byte)(PICKED + (into >> shift) + i);
            left -= taken;
            from += taken;
            done += taken;
            filled += taken;
            if (filled == window || done == bytes) {
                table->steps[table->count - 1].advance = (uint8_t)window;
                first = table->count;
                filled = 0;
            }
        }
    }
}

bool plait_shuffle(const kernel_set *kernels, const merge *self, const transform *how)
{
    const int along = self->along;
    const int64_t *periods[MOST_INTERLEAVED] = {repetition_of(self->patches->common[along]).period};
    for (int i = 0; i < self->count; i++) {
        if (!plait_suits_shuffling(kernels, &self->patches[i], along, &self->from[i], how,
                                   self->to))
            return false;
        periods[i] = repetition_of(self->patches[i].common[along]).period;
        if (periods[i][self->to->by[along]] != periods[0][self->to->by[along]])
            return false;
    }
    const final_write last = final_write_for(kernels, how, self->to->type);
    const int64_t written = periods[0][self->to->by[along]] * last.size;
    shuffle_table table;
    table.shape = kernels->shuffle_shape_for(last.size);
    table.sources = self->count;
    const int64_t repeats = periods_in_table(table.shape, written);
    int64_t starts[MOST_INTERLEAVED];
    fragment sources[MOST_INTERLEAVED];
    for (int i = 0; i < self->count; i++) {
        const patch *const part = &self->patches[i];
        const region *const from = &self->from[i];
        table.periods[i] = repeats * periods[i][from->by[along]] * last.size;
        starts[i] = offset_in(from, part, along, part->begin[along]);
        sources[i] =
            (fragment){NULL, from->stride[!along],
                       offset_in(from, part, along, part->end[along] - 1) + last.size - starts[i]};
    }
    merge_cursor at;
    merge_start(self, &at);
    const int64_t position = at.position;
    const int64_t bytes = (at.end - position) * last.size;
    fill_table(&table, self, &at, starts, min64(bytes, repeats * written));

    for (int64_t line = self->patches->begin[!along]; line < self->patches->end[!along];) {
        const lines job = merge_lines(self, line, position);
        for (int i = 0; i < self->count; i++)
            sources[i].from = merge_source_line(self, i, line) + starts[i];
        kernels->shuffle(&job, bytes, &table, sources, &last);
        line += job.count;
    }
    return true;
}
