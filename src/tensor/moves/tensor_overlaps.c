/*
 * The memory that tensors take, for the search for overlaps. A first search takes each for evenly
 * spaced lines that include its own. That quickly tells apart separate arrays, and the components
 * of an array of structs. Only if those meet are the true lines compared.
 */
#include "copy/local/overlap.h"
#include "tensor/moves/tensor_plan.h"

#include <stdlib.h>

enum { FEW_TENSORS = 8 };

/* Lines of adjacent bytes, in nested loops with the innermost first. */
typedef struct line_loops {
    uintptr_t begin;
    int64_t line_bytes, span;
    int depth;
    int64_t count[MOST_AXES], step[MOST_AXES];
} line_loops;

typedef struct tensor_search {
    const tensor_list *given;
    bound_tensor *bound;
    line_loops *loops; /* by tensor; without a span if it is left out */
    footprint *footprints;
    bool any_overwritten;
} tensor_search;

static line_loops loops_of(const plait_tensor *t, const box *used)
{
    const int64_t size = size_of(t->type);
    const axis_order order = plait_order_by_stride(used, t->strides);
    line_loops made = {(uintptr_t)t->data + (uintptr_t)(tensor_offset(t, used->begin) * size), size,
                       size, .depth = 0};
    for (int i = 0; i < MOST_AXES && box_extent(used, order.axes[i]) > 1; i++) {
        const int64_t count = box_extent(used, order.axes[i]);
        const int64_t step = t->strides[order.axes[i]] * size;
        const int last = made.depth - 1;
        made.span += (count - 1) * step;
        if (last < 0 && step == made.line_bytes) {
            made.line_bytes *= count;
        } else if (last >= 0 && step == made.step[last] * made.count[last]) {
            made.count[last] *= count;
        } else {
            made.count[made.depth] = count;
            made.step[made.depth++] = step;
        }
    }
    return made;
}

static interval line_at(const footprint *of, int64_t index, const void *data)
{
    const line_loops *const loops = &((const tensor_search *)data)->loops[of->owner];
    uintptr_t begin = loops->begin;
    for (int i = 0; i < loops->depth; index /= loops->count[i++])
        begin += (uintptr_t)(index % loops->count[i] * loops->step[i]);
    return (interval){begin, begin + (uintptr_t)loops->line_bytes};
}

static footprint footprint_of(const line_loops *loops, bool exact)
{
    footprint made = {{loops->begin, loops->begin + (uintptr_t)loops->span}, .count = 1};
    for (int i = 0; i < loops->depth; i++) {
        made.count *= loops->count[i];
        made.step = gcd64(made.step, loops->step[i]);
    }
    if (exact && loops->depth > 1)
        made.step = 0;
    else if (made.step > 0 && made.step > loops->line_bytes)
        made.count = (loops->span - loops->line_bytes) / made.step + 1;
    else
        made.count = made.step = 1;
    return made;
}

/* Each entry is read just before it is itself written, as when a tensor is scaled. */
static bool is_in_place(const plait_tensor *src, const plait_tensor *dst)
{
    return src->data == dst->data && src->type == dst->type &&
           memcmp(src->first, dst->first, sizeof src->first) == 0 &&
           memcmp(src->count, dst->count, sizeof src->count) == 0 &&
           memcmp(src->strides, dst->strides, sizeof src->strides) == 0;
}

static bool is_written(const tensor_list *given, int index)
{
    return given->ghosts || index % 2 == TARGET;
}

static void mark_overwritten(const footprint *read, void *data)
{
    tensor_search *const self = data;
    self->bound[read->owner].overwritten = self->any_overwritten = true;
}

/* Returns false without memory. */
static bool search(tensor_search *self, bool exact, overlap_search *outcome)
{
    *outcome = (overlap_search){self->footprints, 0, line_at, mark_overwritten, .data = self};
    for (int i = 0; i < tensor_count(self->given); i++) {
        self->bound[i].overwritten = false;
        if (self->loops[i].span == 0)
            continue;
        footprint *const added = &self->footprints[outcome->count++];
        *added = footprint_of(&self->loops[i], exact);
        added->owner = i;
        added->written = is_written(self->given, i);
    }
    return plait_find_overlaps(outcome);
}

static plait_status find_overlaps(tensor_search *self)
{
    const tensor_list *const given = self->given;
    for (int i = 0; i < tensor_count(given); i++) {
        const plait_tensor *const t = used_tensor(given, i);
        const box used = used_box(given, i);
        const bool left_out = box_is_empty(&used) ||
                              (!is_written(given, i) && is_in_place(t, used_tensor(given, i + 1)));
        self->loops[i] = left_out ? (line_loops){0} : loops_of(t, &used);
    }
    overlap_search found;
    if (!search(self, false, &found) ||
        ((found.clash || self->any_overwritten) && !search(self, true, &found)))
        return plait_no_memory("the search for overlaps");
    if (!found.clash)
        return PLAIT_OK;
    return given->ghosts ? plait_fail(PLAIT_ERR_ARGUMENT, "fields %d and %d overlap",
                                      found.owners[0], found.owners[1])
                         : plait_fail(PLAIT_ERR_ARGUMENT, "the targets of moves %d and %d overlap",
                                      found.owners[0] / 2, found.owners[1] / 2);
}

plait_status plait_tensors_find_overlaps(const tensor_list *given, bound_tensor *bound)
{
    const size_t count = (size_t)tensor_count(given);
    line_loops few_loops[FEW_TENSORS];
    footprint few_footprints[FEW_TENSORS];
    if (count <= FEW_TENSORS)
        return find_overlaps(&(tensor_search){given, bound, few_loops, few_footprints, false});
    tensor_search many = {given, bound, malloc(count * sizeof(line_loops)),
                          malloc(count * sizeof(footprint)), false};
    const plait_status status = many.loops && many.footprints
                                    ? find_overlaps(&many)
                                    : plait_no_memory("the search for overlaps");
    free(many.loops);
    free(many.footprints);
    return status;
}
