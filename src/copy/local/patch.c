/*
 * Plain copies. The runs of each axis are turned into a short list of hvectors, which a
 * kernel applies to every line, so the work of reading the runs is shared by all lines.
 */
#include "copy/local/patch.h"

enum { LINE_HVECTORS = 128, ACROSS_HVECTORS = 32, MOST_VECTORS = 16 };

byte *plait_patch_submatrix(const patch *self, const region *where)
{
    int64_t offset = 0;
    for (int k = ROW; k <= COL; k++) {
        const run_list *const common = self->common[k];
        const int64_t first = plait_runs_number(common, self->begin[k], where->by[k]);
        if (!common->gapless[where->by[k]] &&
            plait_runs_number(common, self->end[k] - 1, where->by[k]) - first >=
                patch_extent(self, k))
            return NULL;
        offset += (first - where->origin[k]) * where->stride[k];
    }
    return where->data + offset;
}

byte *plait_patch_contiguous(const patch *self, const region *where, int inner)
{
    const bool lines_touch =
        patch_extent(self, !inner) == 1 ||
        where->stride[!inner] == patch_extent(self, inner) * size_of(where->type);
    return lines_touch && runs_along(self, where, inner) ? plait_patch_submatrix(self, where)
                                                         : NULL;
}

/* Turns one axis of a patch into hvectors, a bounded number at a time. */
typedef struct walker {
    const run_list *common;
    numbering by[2]; /* of the source's region and the target's, as are the next two */
    int64_t origin[2], stride[2];
    int64_t unit; /* what one index adds to an hvector's `bytes` */
    run_cursor place;
    int64_t left;
    hvector *out;
    int count, room;
} walker;

static inline walker walk_axis(const patch *self, int axis, const region *from, const region *to,
                               int64_t unit, hvector *out, int room)
{
    return (walker){self->common[axis],
                    {from->by[axis], to->by[axis]},
                    {from->origin[axis], to->origin[axis]},
                    {from->stride[axis], to->stride[axis]},
                    unit,
                    plait_runs_seek(self->common[axis], self->begin[axis]),
                    patch_extent(self, axis),
                    out,
                    0,
                    room};
}

/* Adds `count` stretches from the walker's place on, joined with the last where they touch. */
static inline void add(walker *self, int64_t length, int64_t count, const int64_t *steps)
{
    int64_t at[2];
    int64_t step[2];
    for (int i = 0; i < 2; i++) {
        at[i] = (cursor_number(self->common, self->place, self->by[i]) - self->origin[i]) *
                self->stride[i];
        step[i] = steps[self->by[i]];
    }
    self->left -= length * count;
    if (step[0] == length && step[1] == length) {
        length *= count;
        count = 1;
    }
    if (count == 1 && self->count > 0) {
        hvector *const last = &self->out[self->count - 1];
        if (last->count == 1 &&
            (at[0] - last->from) * self->unit == last->bytes * self->stride[0] &&
            (at[1] - last->to) * self->unit == last->bytes * self->stride[1]) {
            last->bytes += length * self->unit;
            return;
        }
    }
    self->out[self->count++] = (hvector){at[0],
                                         at[1],
                                         length * self->unit,
                                         count,
                                         step[0] * self->stride[0],
                                         step[1] * self->stride[1]};
}

/* At the start of a period, adds each of its stretches across many periods, if that makes fewer
 * hvectors. Unless there is only one, they must stay in the first cache until all are done. */
static bool add_periods(walker *self)
{
    const run_list *const common = self->common;
    if (common->period[PACKED] == 0 || common->stretches > self->room - self->count)
        return false;
    const int64_t runs = common->count - common->head;
    int64_t periods = self->left / common->period[PACKED];
    if (common->stretches > 1) {
        const int64_t bytes =
            self->unit * max64(common->period[self->by[0]], common->period[self->by[1]]);
        periods = has_short_runs(common, self->unit) ? min64(periods, FIRST_CACHE_SPAN / bytes) : 0;
    }
    if (periods * runs < 2 * common->stretches)
        return false;
    run_cursor *const place = &self->place;
    for (; place->run < common->count; place->run++)
        for (place->stretch = 0; place->stretch < common->runs[place->run].count; place->stretch++)
            add(self, common->runs[place->run].length, periods, common->period);
    *place = (run_cursor){.period = place->period + periods, .run = common->head};
    return true;
}

static inline void add_run(walker *self)
{
    run_cursor *const place = &self->place;
    const run *const current = &self->common->runs[place->run];
    const int64_t length = min64(current->length - place->offset, self->left);
    int64_t count = length == current->length ? current->count - place->stretch : 1;
    if (count * length > self->left)
        count = self->left / length;
    add(self, length, count, current->step);
    cursor_skip(self->common, place, count);
}

/* Refills the list. Returns false when nothing was left. */
static bool walk_on(walker *self)
{
    const run_list *const common = self->common;
    self->count = 0;
    if (self->left > 0 && common->gapless[self->by[0]] && common->gapless[self->by[1]])
        add(self, self->left, 1, common->period);
    while (self->left > 0 && self->count < self->room) {
        const bool period_starts =
            self->place.run == common->head && self->place.stretch == 0 && self->place.offset == 0;
        if (!period_starts || !add_periods(self))
            add_run(self);
    }
    return self->count > 0;
}

static bool is_one_stretch(const walker *along)
{
    return along->count == 1 && along->out->count == 1;
}

/* Makes each stretch of a line into a strided vector across `height` lines. Returns how many
 * vectors that gave, or 0 if the stretches are too long or too many. */
static int list_vectors(const walker *along, const lines *job, int64_t height, hvector *vectors)
{
    const bool stays_in_cache = job->count * max64(job->from_step, job->to_step) <= SMALL_PATCH;
    const int64_t longest = is_one_stretch(along) || stays_in_cache ? CACHE_LINE : LARGEST_NUMBER;
    int count = 0;
    for (const hvector *part = along->out; part < along->out + along->count; part++) {
        if (part->bytes > longest || count + part->count > min64(MOST_VECTORS, height))
            return 0;
        for (int64_t i = 0; i < part->count; i++)
            vectors[count++] = (hvector){part->from + i * part->from_step,
                                         part->to + i * part->to_step,
                                         part->bytes,
                                         height,
                                         job->from_step,
                                         job->to_step};
    }
    return count;
}

/* Lines of a few short stretches cost more to start than to move, so they go as strided
 * vectors. If there are several, each is moved for as many lines as stay in the first cache. */
static void copy_lines(copier *kernel, const walker *along, lines job)
{
    const int64_t step = max64(1, max64(job.from_step, job.to_step));
    hvector vectors[MOST_VECTORS];
    while (job.count > 0) {
        const int64_t height = is_one_stretch(along)
                                   ? job.count
                                   : min64(job.count, max64(FIRST_CACHE_SPAN / step, MOST_VECTORS));
        const int count = list_vectors(along, &job, height, vectors);
        if (count == 0) {
            kernel(&job, along->out, along->count);
            return;
        }
        const lines groups = {job.from, job.to, job.count / height, height * job.from_step,
                              height * job.to_step};
        kernel(&groups, vectors, count);
        job.from = beyond(job.from, groups.count * groups.from_step);
        job.to = (byte *)beyond(job.to, groups.count * groups.to_step);
        job.count %= height;
    }
}

/* `across` is an hvector of lines: its `bytes` counts lines. */
static void copy_groups(copier *kernel, const hvector *across, const walker *along, lines job)
{
    job.from += across->from;
    job.to += across->to;
    const hvector *const first = along->out;
    const int64_t group_bytes = across->bytes * max64(job.from_step, job.to_step);
    if (is_one_stretch(along) && first->bytes == job.from_step && first->bytes == job.to_step) {
        /* Whole lines that touch on both sides are one stretch. */
        const hvector joined = {first->from,   first->to,         first->bytes * across->bytes,
                                across->count, across->from_step, across->to_step};
        kernel(&(lines){job.from, job.to, 1, 0, 0}, &joined, 1);
    } else if (across->bytes == 1 ||
               (across->bytes < across->count && group_bytes <= SMALL_GROUP)) {
        /* One line of each group at a time makes fewer calls. */
        for (int64_t i = 0; i < across->bytes; i++)
            copy_lines(kernel, along,
                       (lines){job.from + i * job.from_step, job.to + i * job.to_step,
                               across->count, across->from_step, across->to_step});
    } else {
        for (int64_t i = 0; i < across->count; i++)
            copy_lines(kernel, along,
                       (lines){job.from + i * across->from_step, job.to + i * across->to_step,
                               across->bytes, job.from_step, job.to_step});
    }
}

void plait_patch_copy(copier *kernel, const patch *self, int inner, const region *from,
                      const region *to)
{
    hvector of_line[LINE_HVECTORS];
    hvector of_lines[ACROSS_HVECTORS];
    const lines job = {from->data, to->data, 0, from->stride[!inner], to->stride[!inner]};
    walker along = walk_axis(self, inner, from, to, size_of(to->type), of_line, LINE_HVECTORS);
    while (walk_on(&along)) {
        walker across = walk_axis(self, !inner, from, to, 1, of_lines, ACROSS_HVECTORS);
        while (walk_on(&across))
            for (int i = 0; i < across.count; i++)
                copy_groups(kernel, &of_lines[i], &along, job);
    }
}
