/*
 * Puts pieces into flows, and cuts them into chunks. Both ends of a flow find the same pieces and
 * sort them alike, so they reach the same cuts without a word.
 *
 * A chunk can be larger than its even share of the flow, but under three times as large, which
 * is what buffers and slots allow for.
 */
#include "copy/plan/pieces.h"

#include <stdlib.h>

enum { LONG_LINE = 128 * KIB };

static int by_flow(const void *left, const void *right)
{
    const piece *const a = *(piece *const *)left;
    const piece *const b = *(piece *const *)right;
    if (a->peer != b->peer || a->phase != b->phase)
        return a->peer != b->peer ? compare64(a->peer, b->peer) : compare64(a->phase - b->phase, 0);
    for (numbering side = SOURCE; side <= TARGET; side++)
        for (int k = COL; k >= ROW; k--)
            if (a->cells[side].part[k] != b->cells[side].part[k])
                return compare64(a->cells[side].part[k], b->cells[side].part[k]);
    return 0;
}

static int by_first_round(const void *left, const void *right)
{
    const piece *const a = *(piece *const *)left;
    const piece *const b = *(piece *const *)right;
    return a->first_round != b->first_round ? compare64(a->first_round, b->first_round)
                                            : compare64(a->order, b->order);
}

/* Chunks are whole columns where possible. Pieces with the same columns then have the same
 * chunks, and a rank's memory is walked once for all of them. */
static void cut_piece(piece *self, int64_t rounds)
{
    int64_t width = 1;
    while (width < self->phase->chunk_width && 4 * width * width <= patch_area(&self->box) / rounds)
        width *= 2;
    self->chunks[COL] = clamp64(patch_extent(&self->box, COL) / width, 1, rounds);
    self->chunks[ROW] = min64(patch_extent(&self->box, ROW), rounds / self->chunks[COL]);
}

/* Deals a phase's rounds to its pieces in one flow, in proportion to their sizes. */
static void deal_rounds(piece **pieces, int64_t count)
{
    const phase *const of = pieces[0]->phase;
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += patch_area(&pieces[i]->box);
    for (int64_t i = 0, before = 0; i < count; i++) {
        const int64_t first = fraction(of->rounds, before, total);
        before += patch_area(&pieces[i]->box);
        pieces[i]->first_round = of->first_round + first;
        cut_piece(pieces[i], max64(1, fraction(of->rounds, before, total) - first));
    }
}

/* A long line is worth a message of its own, which MPI can move from or to the array itself. */
static int64_t long_line(const piece_stage *owner, piece_list all)
{
    const piece *const only = all.pieces[0];
    const int64_t bytes =
        patch_extent(&only->box, wire_axis(only->phase)) * size_of(only->phase->wire);
    const bool banded = is_trapezoid(&move_of(*owner->bound, only->phase)->move.dst);
    return all.count == 1 && !banded && bytes >= LONG_LINE ? bytes : 0;
}

static flow schedule_flow(const piece_stage *owner, piece_list all)
{
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.pieces[end]->phase == all.pieces[first]->phase)
            end++;
        deal_rounds(all.pieces + first, end - first);
    }
    flow made = {.peer = all.pieces[0]->peer, .line_bytes = long_line(owner, all)};
    int64_t in_round = 0;
    int64_t busy_until = 0;
    for (int64_t i = 0; i < all.count; i++) {
        const piece *const each = all.pieces[i];
        const int64_t size = size_of(each->phase->wire);
        if (i > 0 && each->first_round != all.pieces[i - 1]->first_round)
            in_round = 0;
        in_round = round_up(in_round, size) +
                   size * ceil_div(patch_extent(&each->box, ROW), each->chunks[ROW]) *
                       ceil_div(patch_extent(&each->box, COL), each->chunks[COL]);
        made.largest = max64(made.largest, in_round);
        made.total = round_up(made.total, size) + size * patch_area(&each->box);
        made.busy_rounds += piece_rounds(each) - (each->first_round < busy_until);
        busy_until = each->first_round + piece_rounds(each);
    }
    return made;
}

static bool same_box(const patch *a, const patch *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static piece_list point_to(const list *found, pool *memory)
{
    piece **const pieces = plait_pool_take(memory, found->count, sizeof(piece *));
    for (int64_t i = 0; pieces && i < found->count; i++)
        pieces[i] = (piece *)found->items + i;
    return (piece_list){pieces, found->count};
}

static bool make_flows(piece_stage *self, direction way, piece_list all, bool one_each, int rank,
                       pool *memory)
{
    if (!one_each)
        qsort(all.pieces, (size_t)all.count, sizeof(piece *), by_flow);
    int64_t peers = all.count > 0;
    for (int64_t i = 1; i < all.count; i++)
        peers += all.pieces[i]->peer != all.pieces[i - 1]->peer;
    flow *const flows = plait_pool_take(memory, peers, sizeof *flows);
    piece_list *const lists = plait_pool_take(memory, peers, sizeof *lists);
    if (!flows || !lists)
        return false;

    int count = 0;
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.pieces[end]->peer == all.pieces[first]->peer)
            end++;
        const piece_list of_peer = {all.pieces + first, end - first};
        const flow made = schedule_flow(self, of_peer);
        if (made.peer == rank) {
            self->stage.bytes_kept = made.total;
            continue;
        }
        flows[count] = made;
        lists[count] = of_peer;
        flows[count].twin = one_each && way == SENT && count > 0 &&
                            same_box(&of_peer.pieces[0]->box, &lists[count - 1].pieces[0]->box);
        for (int64_t i = first; i < end; i++)
            all.pieces[i]->flow = &flows[count];
        count++;
    }
    self->stage.flows[way] = flows;
    self->stage.flow_count[way] = count;
    self->of_flow[way] = lists;
    return true;
}

piece_stage *plait_piece_stage_new(const planner *with)
{
    piece_stage *const made = plait_pool_take(with->memory, 1, sizeof *made);
    if (made)
        *made = (piece_stage){
            .stage.pack_ops = &plait_piece_cargo, .bound = with->bound, .lane_count = 1};
    return made;
}

bool plait_schedule(piece_stage *self, const list found[2], bool one_each, const planner *with)
{
    pool *const memory = with->memory;
    for (direction way = SENT; way <= RECEIVED; way++) {
        const piece_list all = point_to(&found[way], memory);
        if (!all.pieces || !make_flows(self, way, all, one_each, with->rank, memory))
            return false;
    }
    self->deliveries = point_to(&found[RECEIVED], memory);
    self->lanes = plait_pool_take(memory, self->lane_count, sizeof *self->lanes);
    if (!self->deliveries.pieces || !self->lanes)
        return false;
    for (lane *each = self->lanes; each < self->lanes + self->lane_count; each++) {
        each->under_way = point_to(&found[RECEIVED], memory);
        if (!each->under_way.pieces)
            return false;
    }
    if (!one_each)
        qsort(self->deliveries.pieces, (size_t)self->deliveries.count, sizeof(piece *),
              by_first_round);
    int64_t most = 1;
    for (int64_t i = 0; i < self->deliveries.count; i++)
        most = max64(most, self->deliveries.pieces[i]->contributions);
    self->sources = plait_pool_take(memory, most, sizeof *self->sources);
    return self->sources != NULL;
}
