/*
 * Binding is where overlap is found. It is a fact of one rank and changes no message: a rank whose
 * targets overlap a source copies that source aside first, and sends from the copy.
 */
#include "copy/binding.h"

#include "base/free_memory.h"

#include <stdlib.h>

/* The bytes of one cell: `count` lines of `length` bytes, `step` apart. */
typedef struct footprint {
    uintptr_t start, length, step, count;
    bound_move *owner;
    numbering side;
} footprint;

static const plait_array *operand(const plait_move *move, numbering side)
{
    return side == SOURCE ? &move->src : &move->dst;
}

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
    if (self->turned) {
        move->src = plait_transposed(move->src);
        move->dst = plait_transposed(move->dst);
    }
}

static bool find_cells(const plait_dist *dist, int rank, pool *memory, holding *held)
{
    const plait_axis axes[] = {plait_cell_axis(dist, ROW), plait_cell_axis(dist, COL)};
    const coords place = mesh_coords_of(dist->mesh, rank);
    list found = {0};
    cell next;
    for (int64_t cursor = 0; plait_next_cell(dist, place, &cursor, &next);) {
        held_cell *const added = plait_list_append(&found, memory, sizeof *added);
        if (!added)
            return false;
        *added = (held_cell){next,
                             {plait_axis_count(&axes[ROW], next.part[ROW]),
                              plait_axis_count(&axes[COL], next.part[COL])}};
    }
    *held = (holding){found.items, found.count};
    return true;
}

static bool allocate_regions(binding *self, pool *memory)
{
    int64_t cells = 0;
    for (bound_move *each = self->moves; each < self->moves + self->count; each++) {
        const int64_t sources = each->held[SOURCE].count;
        const int64_t targets = each->held[TARGET].count;
        each->regions[SOURCE] = plait_pool_take(memory, 2 * sources + targets, sizeof(region));
        if (!each->regions[SOURCE])
            return false;
        each->originals = each->regions[SOURCE] + sources;
        each->regions[TARGET] = each->originals + sources;
        cells += sources + targets;
    }
    self->footprints = plait_pool_take(memory, cells, sizeof *self->footprints);
    return self->footprints != NULL;
}

bool plait_binding_init(binding *self, int count, const plait_move *moves, bool turning, int rank,
                        pool *memory)
{
    *self = (binding){.moves = plait_pool_take(memory, count, sizeof(bound_move)), .count = count};
    for (int i = 0; self->moves && i < count; i++) {
        bound_move *const each = &self->moves[i];
        each->turned = turning && moves[i].dst.row_major_;
        adopt(each, &moves[i]);
        signature layouts[2] = {{0}};
        for (numbering side = SOURCE; side <= TARGET; side++) {
            const plait_dist *const dist = &operand(&each->move, side)->dist;
            plait_dist_list(&layouts[side], dist);
            if (!find_cells(dist, rank, memory, &each->held[side]))
                return false;
        }
        each->same_layout = layouts[SOURCE].hash == layouts[TARGET].hash;
    }
    return self->moves && allocate_regions(self, memory);
}

bool plait_binding_clone(const binding *self, pool *memory, binding *clone)
{
    bound_move *const moves = plait_pool_take(memory, self->count, sizeof *moves);
    if (!moves)
        return false;
    memcpy(moves, self->moves, (size_t)self->count * sizeof *moves);
    binding made = {.moves = moves, .count = self->count};
    if (!allocate_regions(&made, memory))
        return false;
    *clone = made;
    return true;
}

region plait_cell_region(const plait_array *a, cell held, numbering by)
{
    const plait_tile tile = plait_cell_tile(a, held);
    const int64_t size = size_of(a->type);
    return (region){
        tile.data, {tile.row_stride * size, tile.col_stride * size}, {0, 0}, {by, by}, a->type};
}

/* ---- Overlap ---- */

static int inner_axis(const region *where, const held_cell *of)
{
    return where->stride[ROW] == size_of(where->type) && of->extent[ROW] > 1 ? ROW
           : where->stride[COL] == size_of(where->type)                      ? COL
                                                                             : ROW;
}

static footprint footprint_of(bound_move *owner, numbering side, int64_t index)
{
    const region *const where = &owner->regions[side][index];
    const held_cell *const of = &owner->held[side].cells[index];
    const int inner = inner_axis(where, of);
    const uintptr_t length = (uintptr_t)(of->extent[inner] * size_of(where->type));
    const uintptr_t count = (uintptr_t)of->extent[!inner];
    const uintptr_t step = count > 1 ? (uintptr_t)where->stride[!inner] : length;
    return (footprint){(uintptr_t)where->data, length, step, count, owner, side};
}

static uintptr_t end_of(const footprint *self)
{
    return self->start + (self->count - 1) * self->step + self->length;
}

/* `early` starts no later than `late`, and ends after that starts. */
static bool lines_meet(const footprint *early, const footprint *late)
{
    for (uintptr_t line = 0; line < late->count; line++) {
        const uintptr_t offset = late->start + line * late->step - early->start;
        const uintptr_t before = offset / early->step;
        const uintptr_t into = offset % early->step;
        if (before >= early->count)
            return false;
        if (into < early->length ||
            (into + late->length > early->step && before + 1 < early->count))
            return true;
        if (early->step == late->step) /* all lines lie alike, as in two views of one array */
            return false;
    }
    return false;
}

/* Each entry is read just before it is itself written, as when an array is scaled. */
static bool is_in_place(const footprint *a, const footprint *b)
{
    const bound_move *const owner = a->owner;
    const plait_move *const move = &owner->move;
    return owner == b->owner && a->side != b->side && owner->same_layout &&
           move->op == PLAIT_REPLACE && move->src.type == move->dst.type && a->start == b->start &&
           move->src.data == move->dst.data && move->src.tiles_ == move->dst.tiles_ &&
           move->src.row_stride == move->dst.row_stride &&
           move->src.col_stride == move->dst.col_stride;
}

/* Footprints know nothing of triangles. Those of one view can be told apart by their bands. */
static bool may_be_apart(const plait_array *a, const plait_array *b)
{
    const bool one_view = a->data == b->data && a->row_stride == b->row_stride &&
                          a->col_stride == b->col_stride && plait_dist_same(a->dist, b->dist);
    if (one_view)
        return max64(a->lowest_, b->lowest_) > min64(a->highest_, b->highest_);
    return is_trapezoid(a) || is_trapezoid(b);
}

static plait_status settle_overlap(const binding *self, const footprint *a, const footprint *b)
{
    if (a->side != b->side) {
        (a->side == SOURCE ? a : b)->owner->snapshot |= !is_in_place(a, b);
        return PLAIT_OK;
    }
    if (a->owner == b->owner)
        return plait_fail(PLAIT_ERR_ARGUMENT, "two tiles of dst overlap in memory");
    if (may_be_apart(&a->owner->move.dst, &b->owner->move.dst))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "the targets of moves %td and %td overlap",
                      a->owner - self->moves, b->owner - self->moves);
}

static int by_start(const void *left, const void *right)
{
    const uintptr_t a = ((const footprint *)left)->start;
    const uintptr_t b = ((const footprint *)right)->start;
    return (a > b) - (a < b);
}

static plait_status find_overlaps(const binding *self, int64_t count)
{
    footprint *const all = self->footprints;
    if (count == 2 && end_of(&all[0]) <= all[1].start)
        return PLAIT_OK;
    if (count == 2 && end_of(&all[1]) <= all[0].start)
        return PLAIT_OK;
    qsort(all, (size_t)count, sizeof *all, by_start);
    for (const footprint *a = all; a < all + count; a++)
        for (const footprint *b = a + 1; b < all + count && b->start < end_of(a); b++)
            if ((a->side == TARGET || b->side == TARGET) && lines_meet(a, b))
                TRY(settle_overlap(self, a, b));
    return PLAIT_OK;
}

/* Lays the snapshots out from `data` on, or with NULL only measures them. */
static int64_t place_snapshots(const binding *self, byte *data)
{
    int64_t bytes = 0;
    for (bound_move *each = self->moves; each < self->moves + self->count; each++)
        for (int64_t i = 0; each->snapshot && i < each->held[SOURCE].count; i++) {
            const held_cell *const of = &each->held[SOURCE].cells[i];
            region *const where = &each->regions[SOURCE][i];
            const int64_t size = size_of(where->type);
            if (data) {
                const int inner = inner_axis(where, of);
                each->originals[i] = *where;
                where->data = data + bytes;
                where->stride[inner] = size;
                where->stride[!inner] = size * of->extent[inner];
            }
            bytes += round_up(of->extent[ROW] * of->extent[COL] * size, CACHE_LINE);
        }
    return bytes;
}

plait_status plait_binding_set(binding *self, const plait_move *moves)
{
    plait_binding_release(self);
    int64_t count = 0;
    for (int m = 0; m < self->count; m++) {
        bound_move *const each = &self->moves[m];
        adopt(each, &moves[m]);
        each->snapshot = false;
        for (numbering side = SOURCE; side <= TARGET; side++)
            for (int64_t i = 0; i < each->held[side].count; i++) {
                each->regions[side][i] = plait_cell_region(operand(&each->move, side),
                                                           each->held[side].cells[i].cell, side);
                self->footprints[count++] = footprint_of(each, side, i);
            }
    }
    TRY(find_overlaps(self, count));
    const int64_t bytes = place_snapshots(self, NULL);
    if (bytes == 0)
        return PLAIT_OK;
    self->snapshots = plait_extent_if_free(bytes);
    if (!self->snapshots.data)
        return plait_no_memory("a copy of the source, which the target overlaps");
    place_snapshots(self, self->snapshots.data);
    return PLAIT_OK;
}

void plait_binding_take_snapshots(const binding *self, const workspace *work)
{
    const transform copy = plain_transform(PLAIT_REPLACE);
    for (const bound_move *each = self->moves; each < self->moves + self->count; each++)
        for (int64_t i = 0; each->snapshot && i < each->held[SOURCE].count; i++) {
            const int64_t *const extents = each->held[SOURCE].cells[i].extent;
            run runs[2];
            const run_list rows = plait_runs_plain(extents[ROW], &runs[ROW]);
            const run_list cols = plait_runs_plain(extents[COL], &runs[COL]);
            const patch all = {{&rows, &cols}, {0, 0}, {extents[ROW], extents[COL]}};
            plait_patch_transform(work, &all, 1, &each->originals[i], &copy,
                                  &each->regions[SOURCE][i]);
        }
}

void plait_binding_release(binding *self)
{
    if (self->snapshots.data)
        plait_extent_release(&self->snapshots);
}
