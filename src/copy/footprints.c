/* The memory that the operands of moves take, for the search for overlaps. A footprint's owner is
 * twice its move's index, plus its side; its part is the index of its cell. */
#include "copy/binding.h"
#include "copy/local/overlap.h"

#include <stdlib.h>

enum { FEW_CELLS = 8 };

typedef struct operands {
    bound_move *moves;
    int count;
    unsigned sides; /* the set of those that are searched */
    bool by_bands;  /* a trapezoid takes only its own entries, and not its whole rectangle */
} operands;

/* Each entry is read just before it is itself written, as when an array is scaled. */
static bool is_in_place(const bound_move *self)
{
    const plait_move *const move = &self->move;
    return self->same_layout && move->op == PLAIT_REPLACE && move->src.type == move->dst.type &&
           move->src.data == move->dst.data && move->src.tiles_ == move->dst.tiles_ &&
           move->src.row_stride == move->dst.row_stride &&
           move->src.col_stride == move->dst.col_stride;
}

static int64_t cells_searched(const operands *self, int owner)
{
    const bound_move *const bound = &self->moves[owner / 2];
    const numbering side = (numbering)(owner % 2);
    const bool skipped = !(self->sides & (1U << side)) || (side == SOURCE && is_in_place(bound));
    return skipped ? 0 : bound->held[side].count;
}

static footprint footprint_of(const operands *self, int owner, int32_t part)
{
    const bound_move *const bound = &self->moves[owner / 2];
    const numbering side = (numbering)(owner % 2);
    const held_cell *const of = &bound->held[side].cells[part];
    const region where = plait_bound_region(bound, side, part);
    const int inner = inner_axis_of(&where, of);
    footprint made = regular_footprint(where.data, of->extent[inner] * size_of(where.type),
                                       of->extent[!inner], where.stride[!inner]);
    if (self->by_bands && is_trapezoid(operand_of(&bound->move, side)))
        made = (footprint){made.hull, .count = of->extent[!inner]};
    made.owner = owner;
    made.part = part;
    made.written = side == TARGET;
    return made;
}

/* The entries of a cell's column, or row, that lie in the band. */
static interval line_in_band(const footprint *self, int64_t index, const void *data)
{
    const bound_move *const bound = &((const operands *)data)->moves[self->owner / 2];
    const numbering side = (numbering)(self->owner % 2);
    const plait_array *const a = operand_of(&bound->move, side);
    const held_cell *const of = &bound->held[side].cells[self->part];
    const region where = plait_bound_region(bound, side, self->part);
    const int inner = inner_axis_of(&where, of);
    const plait_axis along = plait_cell_axis(&a->dist, inner);
    const plait_axis across = plait_cell_axis(&a->dist, !inner);
    const int64_t global = plait_axis_global(&across, of->cell.part[!inner], index);
    const int64_t ends[] = {inner == ROW ? global - a->highest_ : global + a->lowest_,
                            inner == ROW ? global - a->lowest_ + 1 : global + a->highest_ + 1};
    uintptr_t bytes[2];
    for (int i = 0; i < 2; i++)
        bytes[i] =
            (uintptr_t)(index * where.stride[!inner] +
                        size_of(where.type) * plait_axis_before(&along, of->cell.part[inner],
                                                                clamp64(ends[i], 0, along.length)));
    return (interval){self->hull.begin + bytes[0], self->hull.begin + bytes[1]};
}

static void mark_overwritten(const footprint *read, void *data)
{
    ((operands *)data)->moves[read->owner / 2].overwritten = true;
}

/* Returns false without memory. */
static bool search(operands *self, overlap_search *outcome)
{
    int64_t count = 0;
    for (int owner = 0; owner < 2 * self->count; owner++)
        count += cells_searched(self, owner);
    footprint few[FEW_CELLS];
    footprint *const all = count <= FEW_CELLS ? few : malloc((size_t)count * sizeof *all);
    *outcome = (overlap_search){all, 0, line_in_band, mark_overwritten, .data = self};
    for (int owner = 0; all && owner < 2 * self->count; owner++)
        for (int64_t part = 0, parts = cells_searched(self, owner); part < parts; part++)
            all[outcome->count++] = footprint_of(self, owner, (int32_t)part);
    const bool searched = all && plait_find_overlaps(outcome);
    outcome->footprints = NULL;
    if (all != few)
        free(all);
    return searched;
}

/* A trapezoid's strips are read beyond its band, so sources are judged by whole rectangles. Targets
 * are written exactly, and if their rectangles meet, their bands decide. */
plait_status plait_moves_find_overlaps(bound_move *moves, int count)
{
    overlap_search found;
    if (!search(&(operands){moves, count, 1U << SOURCE | 1U << TARGET, false}, &found) ||
        (found.clash && !search(&(operands){moves, count, 1U << TARGET, true}, &found)))
        return plait_no_memory("the search for overlaps");
    if (!found.clash)
        return PLAIT_OK;
    if (found.owners[0] == found.owners[1])
        return plait_fail(PLAIT_ERR_ARGUMENT, "two tiles of dst overlap in memory");
    return plait_fail(PLAIT_ERR_ARGUMENT, "the targets of moves %d and %d overlap",
                      found.owners[0] / 2, found.owners[1] / 2);
}

bool plait_overlap(plait_array a, plait_array b)
{
    if (plait_array_check(a) != PLAIT_OK || plait_array_check(b) != PLAIT_OK)
        return false;
    pool memory = {0};
    bound_move pair = {.move = {.src = a, .dst = b}};
    overlap_search unused;
    bool searched = plait_find_cells(&a.dist, a.dist.mesh->here, &memory, &pair.held[SOURCE]) &&
                    plait_find_cells(&b.dist, b.dist.mesh->here, &memory, &pair.held[TARGET]);
    const bool banded = is_trapezoid(&a) || is_trapezoid(&b);
    searched =
        searched && search(&(operands){&pair, 1, 1U << SOURCE | 1U << TARGET, false}, &unused);
    if (searched && pair.overwritten && banded) {
        pair.overwritten = false;
        searched = search(&(operands){&pair, 1, 1U << SOURCE | 1U << TARGET, true}, &unused);
    }
    plait_pool_free(&memory);
    return !searched || pair.overwritten;
}
