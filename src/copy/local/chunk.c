#include "copy/local/chunk.h"

#include "copy/local/merge.h"

int64_t plait_even_planes(const chunk *self, int64_t plane)
{
    const int64_t length = self->planes ? self->planes->axes->length : 1;
    return min64(self->end_plane - plane, length - plane % length);
}

region plait_region_at_plane(const chunk *self, const region *where, int64_t plane)
{
    region made = *where;
    const plane_set *const set = self->planes;
    if (!set)
        return made;
    if (where->by[ROW] == PACKED) {
        made.data += (plane - where->origin[PLANE]) * where->stride[PLANE];
        return made;
    }
    for (const plane_axis *axis = set->axes; axis < set->axes + set->axis_count; axis++) {
        made.data += (axis->first[where->by[ROW]] + plane % axis->length) *
                     where->stride[axis->stride_index];
        plane /= axis->length;
    }
    made.stride[PLANE] = where->stride[set->axes->stride_index];
    return made;
}

chunk plait_chunk_part(const chunk *self, int part, int parts)
{
    chunk made = *self;
    if (parts <= 1)
        return made;
    const int64_t planes = chunk_planes(self);
    const int64_t cols = patch_extent(&self->patch, COL);
    const int64_t plenty = (int64_t)LINES_FOR_A_THREAD * parts;
    const bool by_planes = planes >= plenty || planes % parts == 0;
    const int axis = cols >= plenty || cols % parts == 0 ? COL : ROW;
    int64_t *const begin = by_planes ? &made.first_plane : &made.patch.begin[axis];
    int64_t *const end = by_planes ? &made.end_plane : &made.patch.end[axis];
    const int64_t length = *end - *begin;
    *end = *begin + fraction(length, part + 1, parts);
    *begin += fraction(length, part, parts);
    return made;
}

/* The region from the patch's first entry on, with other strides for the first three axes. */
static region restrided(const patch *self, const region *where, int64_t row, int64_t col,
                        int64_t plane)
{
    return (region){where->data + offset_in(where, self, ROW, self->begin[ROW]) +
                        offset_in(where, self, COL, self->begin[COL]),
                    {row, col, plane},
                    .type = where->type};
}

/* The kernels for many planes need adjacent elements along ROW. If they are adjacent along COL, the
 * two axes are swapped. Otherwise each element counts as a column, and each column as a plane. */
static void move_without_rows(const workspace *work, const patch *each, int64_t planes, region from,
                              const transform *how, region to)
{
    const bool along_cols = runs_along(each, &from, COL) && runs_along(each, &to, COL);
    const int64_t size = size_of(to.type);
    run runs[2];
    const run_list rows = plait_runs_plain(along_cols ? patch_extent(each, COL) : 1, &runs[ROW]);
    const run_list cols = plait_runs_plain(patch_extent(each, ROW), &runs[COL]);
    const patch turned = {{&rows, &cols}, {0, 0}, {rows.size, cols.size}};
    const int outer = along_cols ? PLANE : COL;
    region ends[] = {restrided(each, &from, size, from.stride[ROW], from.stride[outer]),
                     restrided(each, &to, size, to.stride[ROW], to.stride[outer])};
    for (int64_t left = along_cols ? 1 : planes; left > 0; left--) {
        plait_patch_move_indexed(work, &turned, along_cols ? planes : patch_extent(each, COL),
                                 &ends[SOURCE], how, &ends[TARGET]);
        ends[SOURCE].data += from.stride[PLANE];
        ends[TARGET].data += to.stride[PLANE];
    }
}

static bool is_transposed(const patch *each, const region *from, const region *to)
{
    const int inner = runs_along(each, from, ROW) ? ROW : COL;
    return runs_along(each, from, inner) && !runs_along(each, to, inner) &&
           runs_along(each, to, !inner) && patch_extent(each, ROW) > 1 &&
           patch_extent(each, COL) > 1;
}

/* Planes that lie evenly apart. Plain copies go to the kernels all at once. */
static void move_planes(const workspace *work, const patch *each, int64_t planes, region from,
                        const transform *how, region to)
{
    const bool along_rows = runs_along(each, &from, ROW) && runs_along(each, &to, ROW);
    const bool plain = from.type == to.type && !transform_scales(how);
    if (from.index || to.index || (along_rows && (how->accumulates || (planes > 1 && plain)))) {
        plait_patch_move_indexed(work, each, planes, &from, how, &to);
        return;
    }
    if (how->accumulates || (!along_rows && plain && !is_transposed(each, &from, &to))) {
        move_without_rows(work, each, planes, from, how, to);
        return;
    }
    const bool streams_transposed = !along_rows && how->stream && to.by[ROW] == TARGET &&
                                    plait_suits_interleaving(each, &from, true, how, &to);
    for (; planes > 0; planes--, from.data += from.stride[PLANE], to.data += to.stride[PLANE])
        if (streams_transposed)
            plait_interleave(work->kernels, &(merge){1, each, &from, &to, ROW}, true, how);
        else
            plait_patch_transform(work, each, 1, &from, how, &to);
}

void plait_chunk_move(const workspace *work, const chunk *self, int count, const region *from,
                      const transform *how, const region *to)
{
    if (chunk_entries(self) == 0)
        return;
    if (!self->planes && !from->index && !to->index && !how->accumulates) {
        plait_patch_transform(work, &self->patch, count, from, how, to);
        return;
    }
    for (int64_t plane = self->first_plane, even = 0; plane < self->end_plane; plane += even) {
        even = plait_even_planes(self, plane);
        move_planes(work, &self->patch, even, plait_region_at_plane(self, from, plane), how,
                    plait_region_at_plane(self, to, plane));
    }
}

typedef struct region_move {
    chunk all;
    const region *from, *to;
    const transform *how;
} region_move;

static void move_own_part(const workspace *work, void *data)
{
    const region_move *const job = data;
    const chunk own = plait_chunk_part(&job->all, work->thread, work->team);
    plait_chunk_move(work, &own, 1, job->from, job->how, job->to);
}

void plait_region_move(const workspace *work, int axes, const int64_t *lengths, const region *from,
                       const transform *how, const region *to, bool one_thread)
{
    plane_set planes = {.count = 1};
    for (int k = PLANE; k < axes; k++) {
        planes.count *= lengths[k];
        if (lengths[k] > 1)
            planes.axes[planes.axis_count++] = (plane_axis){k, lengths[k], {0, 0}};
    }
    if (planes.count == 0 || lengths[ROW] == 0 || lengths[COL] == 0)
        return;
    run runs[2];
    const run_list rows = plait_runs_plain(lengths[ROW], &runs[ROW]);
    const run_list cols = plait_runs_plain(lengths[COL], &runs[COL]);
    region_move job = {{{{&rows, &cols}, {0, 0}, {lengths[ROW], lengths[COL]}},
                        planes.count > 1 ? &planes : NULL,
                        0,
                        planes.count},
                       from,
                       to,
                       how};
    plait_in_parallel(work, one_thread ? 0 : chunk_entries(&job.all) * size_of(to->type),
                      move_own_part, &job);
}
