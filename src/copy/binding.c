/*
 * Overlap is a fact of one rank and changes no message: a rank whose targets overlap a source
 * copies that source aside first, and sends from the copy.
 */
#include "copy/binding.h"

#include "base/free_memory.h"

enum { DIST_WORDS = 64 };

static void adopt(bound_move *self, const plait_move *given)
{
    plait_move *const move = &self->move;
    *move = *given;
    move->dst.lowest_ = max64(given->dst.lowest_, given->src.lowest_);
    move->dst.highest_ = min64(given->dst.highest_, given->src.highest_);
    if (move->alpha == 0) /* the source is not read, so the target is scaled where it lies */
        *move = (plait_move){move->dst, move->dst, move->beta, 0, PLAIT_REPLACE};
    if (move->op != PLAIT_REPLACE && plait_dist_duplicates(&move->src.dist) == 1)
        move->op = PLAIT_REPLACE;
    if (self->transposed) {
        move->src = plait_transposed(move->src);
        move->dst = plait_transposed(move->dst);
    }
}

bool plait_find_cells(const plait_dist *dist, coords place, pool *memory, holding *held)
{
    const plait_axis axes[] = {plait_cell_axis(dist, ROW), plait_cell_axis(dist, COL)};
    int64_t room = dist_is_grid(dist);
    cell next;
    for (int64_t cursor = 0; !dist_is_grid(dist) && plait_next_cell(dist, place, &cursor, &next);)
        room++;
    held_cell *const cells =
        room <= INT32_MAX ? plait_pool_take(memory, room, sizeof *cells) : NULL;
    *held = (holding){cells, 0, 0};
    for (int64_t cursor = 0; cells && plait_next_cell(dist, place, &cursor, &next);) {
        const int64_t rows = plait_axis_count(&axes[ROW], next.part[ROW]);
        const int64_t cols = plait_axis_count(&axes[COL], next.part[COL]);
        cells[held->count++] = (held_cell){next, {rows, cols}, held->entries};
        held->entries = capped_sum(held->entries, capped_product(rows, cols));
    }
    return cells != NULL;
}

bool plait_bound_move_init(bound_move *self, const plait_move *given, bool transposed, int rank,
                           pool *memory)
{
    self->transposed = transposed;
    adopt(self, given);
    int64_t words[2][DIST_WORDS];
    int64_t counts[2];
    for (numbering side = SOURCE; side <= TARGET; side++) {
        const plait_dist *const dist = &operand_of(&self->move, side)->dist;
        signature fields = {.words = words[side], .room = DIST_WORDS};
        plait_dist_list(&fields, dist);
        counts[side] = fields.count;
        if (!plait_find_cells(dist, mesh_coords_of(dist->mesh, rank), memory, &self->held[side]))
            return false;
    }
    self->same_layout =
        counts[SOURCE] == counts[TARGET] && counts[SOURCE] <= DIST_WORDS &&
        memcmp(words[SOURCE], words[TARGET], (size_t)counts[SOURCE] * sizeof **words) == 0;
    return true;
}

static inline region cell_region(const bound_move *self, numbering operand, int64_t index)
{
    const plait_array *const a = operand_of(&self->move, operand);
    return dist_is_grid(&a->dist)
               ? share_region(a, operand)
               : tile_region(plait_cell_tile(a, self->held[operand].cells[index].cell), a->type,
                             operand);
}

static region snapshot_region(const bound_move *self, int64_t index)
{
    region made = cell_region(self, SOURCE, index);
    const held_cell *const of = &self->held[SOURCE].cells[index];
    const int inner = inner_axis_of(&made, of);
    const int64_t size = size_of(made.type);
    made.data = self->snapshot + of->before * size;
    made.stride[inner] = size;
    made.stride[!inner] = size * of->extent[inner];
    return made;
}

region plait_bound_region(const bound_move *self, numbering operand, int64_t index)
{
    return operand == SOURCE && self->snapshot ? snapshot_region(self, index)
                                               : cell_region(self, operand, index);
}

/* Lays the snapshots out from `data` on, or with NULL only measures them. */
static int64_t place_snapshots(const binding *self, int count, byte *data)
{
    int64_t bytes = 0;
    for (bound_move *each = self->moves; each < self->moves + count; each++) {
        if (!each->overwritten)
            continue;
        each->snapshot = data ? data + bytes : NULL;
        bytes = capped_sum(
            bytes, round_up(each->held[SOURCE].entries * size_of(each->move.src.type), CACHE_LINE));
    }
    return bytes;
}

void plait_binding_set(binding *self, int count, const plait_move *moves)
{
    for (int i = 0; i < count; i++) {
        adopt(&self->moves[i], &moves[i]);
        self->moves[i].overwritten = false;
        self->moves[i].snapshot = NULL;
    }
}

plait_status plait_binding_reserve_snapshots(binding *self, int count)
{
    const int64_t bytes = place_snapshots(self, count, NULL);
    if (bytes == 0)
        return PLAIT_OK;
    self->snapshots = plait_memory_block_if_free(bytes);
    if (!self->snapshots.data)
        return plait_no_memory("a copy of the source, which the target overlaps");
    place_snapshots(self, count, self->snapshots.data);
    return PLAIT_OK;
}

void plait_binding_take_snapshots(const binding *self, int count, const workspace *work)
{
    const transform copy = plain_transform(PLAIT_REPLACE);
    for (const bound_move *each = self->moves; each < self->moves + count; each++)
        for (int64_t i = 0; each->snapshot && i < each->held[SOURCE].count; i++) {
            const region from = cell_region(each, SOURCE, i);
            const region to = plait_bound_region(each, SOURCE, i);
            plait_region_move(work, 2, each->held[SOURCE].cells[i].extent, &from, &copy, &to,
                              false);
        }
}
