/* What the two ways to fill a target from several sources share: interleaving and shuffling. The
 * sources' patches have the same lines, and along those, together leave no gap in the target. */
#ifndef PLAIT_MERGE_H
#define PLAIT_MERGE_H

#include "copy/local/patch.h"

typedef struct merge {
    int count;
    const patch *patches;
    const region *from, *to;
    int along; /* the axis of the target's lines */
} merge;

/* Walks the sources' stretches in the order of a target line. Positions are in its numbering. */
typedef struct merge_cursor {
    int64_t position, end;
    int next;
    struct {
        run_cursor place;
        int64_t left, position;
    } sources[MOST_INTERLEAVED];
} merge_cursor;

typedef struct merged_stretch {
    int source;
    int64_t offset, length; /* in bytes from the start of the source's line, and in elements */
} merged_stretch;

static inline void merge_start(const merge *self, merge_cursor *at)
{
    at->position = INT64_MAX;
    at->end = at->next = 0;
    for (int i = 0; i < self->count; i++) {
        const patch *const part = &self->patches[i];
        const run_list *const common = part->common[self->along];
        at->sources[i].place = plait_runs_seek(common, part->begin[self->along]);
        at->sources[i].left = patch_extent(part, self->along);
        at->sources[i].position =
            cursor_number(common, at->sources[i].place, self->to->by[self->along]);
        at->position = min64(at->position, at->sources[i].position);
        at->end += at->sources[i].left;
    }
    at->end += at->position;
}

static inline merged_stretch merge_next(const merge *self, merge_cursor *at)
{
    while (at->sources[at->next].position != at->position)
        at->next = at->next + 1 < self->count ? at->next + 1 : 0;
    const int axis = self->along;
    const run_list *const common = self->patches[at->next].common[axis];
    const region *const from = &self->from[at->next];
    run_cursor *const place = &at->sources[at->next].place;
    int64_t *const left = &at->sources[at->next].left;
    const merged_stretch taken = {
        at->next,
        (cursor_number(common, *place, from->by[axis]) - from->origin[axis]) * from->stride[axis],
        min64(*left, common->runs[place->run].length - place->offset)};
    *left -= taken.length;
    at->position += taken.length;
    cursor_skip(common, place, 1);
    at->sources[at->next].position =
        *left > 0 ? cursor_number(common, *place, self->to->by[axis]) : -1;
    return taken;
}

/* The target's lines from `first` on that are adjacent in all regions, from `position` on. */
static inline lines merge_lines(const merge *self, int64_t first, int64_t position)
{
    const int across = !self->along;
    const region *const to = self->to;
    const run_list *const common = self->patches->common[across];
    bool adjacent = common->gapless[to->by[across]];
    for (int i = 0; i < self->count; i++)
        adjacent &= common->gapless[self->from[i].by[across]];
    int64_t count = self->patches->end[across] - first;
    if (!adjacent) {
        const run_cursor place = plait_runs_seek(common, first);
        count = min64(count, common->runs[place.run].length - place.offset);
    }
    return (lines){.to = to->data + offset_in(to, self->patches, across, first) +
                         (position - to->origin[self->along]) * to->stride[self->along],
                   .count = count,
                   .to_step = to->stride[across]};
}

static inline const byte *merge_source_line(const merge *self, int source, int64_t line)
{
    const region *const from = &self->from[source];
    return from->data + offset_in(from, &self->patches[source], !self->along, line);
}

static inline final_write final_write_for(const kernel_set *kernels, const transform *how,
                                          plait_type type)
{
    return (final_write){transform_scales(how) ? numbers_of(kernels, type)->scale : NULL, &how->by,
                         size_of(type), how->stream};
}

/* ---- Stretch by stretch, along the rows: in interleave.c ---- */

/* Whether the interleaving kernels can take this source, and it would pay. */
bool plait_suits_interleaving(const patch *self, const region *from, bool transposing,
                              const transform *how, const region *to);
void plait_interleave(const kernel_set *kernels, const merge *self, bool transposing,
                      const transform *how);

/* ---- Several short stretches to an instruction: in shuffle.c ---- */

bool plait_suits_shuffling(const kernel_set *kernels, const patch *self, int along,
                           const region *from, const transform *how, const region *to);
/* Returns false, having done nothing, unless all sources suit it and repeat alike. */
bool plait_shuffle(const kernel_set *kernels, const merge *self, const transform *how);

#endif
