/*
 * Footprints whose hulls overlap form a cluster. The lines of a cluster are merged by address, with
 * one heap for the written ones and one for the others. If all have the same step, as the views of
 * one array do, two that meet anywhere also meet within a step of where the later one starts. Then
 * only the lines near a start are visited.
 */
#include "copy/local/overlap.h"

#include <stdlib.h>

enum { FEW_FOOTPRINTS = 8 };

typedef struct cursor {
    interval line;
    int64_t index;
    const footprint *of;
} cursor;

typedef struct heap {
    cursor *cursors;
    int64_t count;
} heap;

typedef struct cluster {
    overlap_search *search;
    const footprint *first, *end;
    int64_t step; /* of all that have several lines; 0 if they differ */
} cluster;

static interval line_of(const cluster *self, const footprint *of, int64_t index)
{
    if (of->step == 0)
        return self->search->line(of, index, self->search->data);
    return (interval){of->hull.begin + (uintptr_t)(index * of->step),
                      of->hull.end - (uintptr_t)((of->count - 1 - index) * of->step)};
}

/* The first line from `index` on that begins less than a step from the start of any footprint. */
static int64_t next_near_a_start(const cluster *self, const footprint *of, int64_t index)
{
    const uintptr_t before = of->hull.begin + (uintptr_t)((index - 1) * self->step);
    const footprint *next = self->first;
    for (int64_t left = self->end - self->first; left > 0; left /= 2)
        if (next[left / 2].hull.begin <= before) {
            next += left / 2 + 1;
            left--;
        }
    if (next == self->end)
        return of->count;
    return max64(index, (int64_t)(next->hull.begin - of->hull.begin) / self->step);
}

/* Moves on to the next line that matters. Returns false if there is none. */
static bool advance(const cluster *self, cursor *at)
{
    do {
        at->index++;
        if (self->step > 0 && at->index > 0 && at->index < at->of->count)
            at->index = next_near_a_start(self, at->of, at->index);
        if (at->index >= at->of->count)
            return false;
        at->line = line_of(self, at->of, at->index);
    } while (at->line.begin >= at->line.end);
    return true;
}

static void sift_down(heap *self, int64_t place)
{
    cursor *const all = self->cursors;
    const cursor sinking = all[place];
    for (int64_t child = 2 * place + 1; child < self->count; place = child, child = 2 * place + 1) {
        child += child + 1 < self->count && all[child + 1].line.begin < all[child].line.begin;
        if (sinking.line.begin <= all[child].line.begin)
            break;
        all[place] = all[child];
    }
    all[place] = sinking;
}

static heap heap_of(const cluster *self, bool written, cursor *room)
{
    heap made = {room, 0};
    for (const footprint *each = self->first; each < self->end; each++) {
        cursor first = {.index = -1, .of = each};
        if (each->written == written && advance(self, &first))
            room[made.count++] = first;
    }
    for (int64_t place = made.count / 2 - 1; place >= 0; place--)
        sift_down(&made, place);
    return made;
}

static cursor take_lowest(const cluster *self, heap *from)
{
    const cursor lowest = from->cursors[0];
    if (!advance(self, &from->cursors[0]))
        from->cursors[0] = from->cursors[--from->count];
    sift_down(from, 0);
    return lowest;
}

static void merge_lines(const cluster *self, cursor *room)
{
    overlap_search *const search = self->search;
    heap written = heap_of(self, true, room);
    heap read = heap_of(self, false, room + written.count);
    cursor furthest = {0}; /* of the written lines so far, the one that ends last */
    while (written.count > 0 || (read.count > 0 && read.cursors->line.begin < furthest.line.end)) {
        if (read.count > 0 &&
            (written.count == 0 || read.cursors->line.begin < written.cursors->line.begin)) {
            const cursor next = take_lowest(self, &read);
            if (next.line.begin < furthest.line.end ||
                (written.count > 0 && written.cursors->line.begin < next.line.end))
                search->is_overwritten(next.of, search->data);
            continue;
        }
        const cursor next = take_lowest(self, &written);
        if (furthest.of && next.line.begin < furthest.line.end && !search->clash) {
            search->clash = true;
            search->owners[0] = (int32_t)min64(furthest.of->owner, next.of->owner);
            search->owners[1] = (int32_t)max64(furthest.of->owner, next.of->owner);
        }
        if (next.line.end > furthest.line.end)
            furthest = next;
    }
}

static bool search_cluster(cluster *self)
{
    bool any_written = false;
    bool same_step = true;
    for (const footprint *each = self->first; each < self->end; each++) {
        any_written |= each->written;
        if (each->step == 0 || (each->count > 1 && self->step > 0 && each->step != self->step))
            same_step = false;
        else if (each->count > 1)
            self->step = each->step;
    }
    if (!any_written)
        return true;
    if (!same_step)
        self->step = 0;
    const int64_t count = self->end - self->first;
    cursor few[FEW_FOOTPRINTS];
    cursor *const room = count <= FEW_FOOTPRINTS ? few : malloc((size_t)count * sizeof *room);
    if (!room)
        return false;
    merge_lines(self, room);
    if (room != few)
        free(room);
    return true;
}

static int by_start(const void *left, const void *right)
{
    const uintptr_t a = ((const footprint *)left)->hull.begin;
    const uintptr_t b = ((const footprint *)right)->hull.begin;
    return (a > b) - (a < b);
}

bool plait_find_overlaps(overlap_search *self)
{
    footprint *const all = self->footprints;
    self->clash = false;
    if (self->count < 2 || (self->count == 2 && (all[0].hull.end <= all[1].hull.begin ||
                                                 all[1].hull.end <= all[0].hull.begin)))
        return true;
    qsort(all, (size_t)self->count, sizeof *all, by_start);
    for (const footprint *first = all, *end = all; first < all + self->count; first = end) {
        for (uintptr_t reach = first->hull.end; end < all + self->count && end->hull.begin < reach;
             end++)
            reach = end->hull.end > reach ? end->hull.end : reach;
        if (end - first > 1 && !search_cluster(&(cluster){self, first, end, 0}))
            return false;
    }
    return true;
}
