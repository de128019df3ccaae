/*
 * Puts pieces into transfers, and cuts them into chunks. Both ends of a transfer find the same
 * pieces and sort them alike, so they reach the same cuts without a word.
 *
 * A chunk can be larger than its even share of the transfer, but unless it is a single element,
 * under three times as large. That is what the buffers allow for.
 */
#include "copy/plan/pieces.h"

#include <stdlib.h>

static int by_transfer(const void *left, const void *right)
{
    const piece *const a = *(piece *const *)left;
    const piece *const b = *(piece *const *)right;
    if (a->peer != b->peer)
        return compare64(a->peer, b->peer);
    if (a->phase != b->phase)
        return compare64(a->order, b->order);
    for (int k = COL; k >= ROW; k--)
        if (a->box.common[k]->runs->at[GLOBAL] != b->box.common[k]->runs->at[GLOBAL])
            return compare64(a->box.common[k]->runs->at[GLOBAL],
                             b->box.common[k]->runs->at[GLOBAL]);
    return compare64(a->order, b->order);
}

static int by_first_round(const void *left, const void *right)
{
    const piece *const a = *(piece *const *)left;
    const piece *const b = *(piece *const *)right;
    return a->first_round != b->first_round ? compare64(a->first_round, b->first_round)
                                            : compare64(a->order, b->order);
}

/* Chunks are whole planes, or else whole columns, where possible. Pieces with the same columns then
 * have the same chunks, and a rank's memory is walked once for all of them. */
static void cut_piece(piece *self, int64_t rounds)
{
    self->chunks[PLANE] = self->planes ? min64(self->planes->count, rounds) : 1;
    rounds /= self->chunks[PLANE];
    int64_t width = 1;
    while (width < self->phase->chunk_width && 4 * width * width <= patch_area(&self->box) / rounds)
        width *= 2;
    self->chunks[COL] = clamp64(patch_extent(&self->box, COL) / width, 1, rounds);
    self->chunks[ROW] = min64(patch_extent(&self->box, ROW), rounds / self->chunks[COL]);
}

/* Deals a phase's rounds to its pieces in one transfer, in proportion to their sizes. */
static void deal_rounds(piece **pieces, int64_t count, int64_t rounds)
{
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total = capped_sum(total, piece_entries(pieces[i]));
    const phase *const of = pieces[0]->phase;
    if (of->least_part > 0)
        rounds = clamp64(capped_product(total, size_of(of->wire)) / of->least_part, 1, rounds);
    for (int64_t i = 0, before = 0; i < count; i++) {
        const int64_t first = fraction(rounds, before, total);
        before = capped_sum(before, piece_entries(pieces[i]));
        pieces[i]->first_round = pieces[i]->phase->first_round + first;
        cut_piece(pieces[i], max64(1, fraction(rounds, before, total) - first));
    }
}

static int64_t largest_chunk(const piece *self)
{
    return ceil_div(patch_extent(&self->box, ROW), self->chunks[ROW]) *
           ceil_div(patch_extent(&self->box, COL), self->chunks[COL]) *
           (self->planes ? ceil_div(self->planes->count, self->chunks[PLANE]) : 1);
}

static transfer schedule_transfer(piece_list all, const int64_t *rounds)
{
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        const phase *const of = all.pieces[first]->phase;
        while (end < all.count && all.pieces[end]->phase == of)
            end++;
        deal_rounds(all.pieces + first, end - first, rounds ? *rounds : of->rounds);
    }
    transfer made = {.peer = all.pieces[0]->peer};
    int64_t in_round = 0;
    int64_t busy_until = 0;
    for (int64_t i = 0; i < all.count; i++) {
        const piece *const each = all.pieces[i];
        const int64_t size = size_of(each->phase->wire);
        const int64_t alignment = wire_alignment(each->phase);
        if (i > 0 && each->first_round != all.pieces[i - 1]->first_round)
            in_round = 0;
        in_round = round_up(in_round, alignment) + size * largest_chunk(each);
        made.largest = max64(made.largest, in_round);
        made.total =
            min64(round_up(made.total, alignment) + size * piece_entries(each), 4 * LARGEST_EXTENT);
        made.busy_rounds += piece_rounds(each) - (each->first_round < busy_until);
        busy_until = each->first_round + piece_rounds(each);
    }
    return made;
}

static bool same_data(const piece *a, const piece *b)
{
    return memcmp(&a->box, &b->box, sizeof a->box) == 0 && a->planes == b->planes &&
           a->storage[SOURCE] == b->storage[SOURCE];
}

static piece_list copy_of(piece_list all, pool *memory)
{
    piece **const pieces = plait_pool_take(memory, all.count, sizeof(piece *));
    if (pieces && all.count > 0)
        memcpy(pieces, all.pieces, (size_t)all.count * sizeof(piece *));
    return (piece_list){pieces, all.count};
}

static bool make_transfers(piece_stage *self, direction way, piece_list all, const int64_t *rounds)
{
    pool *const memory = &self->plan->memory;
    if (!self->one_piece_per_peer && all.count > 1)
        qsort(all.pieces, (size_t)all.count, sizeof(piece *), by_transfer);
    int64_t peers = all.count > 0;
    for (int64_t i = 1; i < all.count; i++)
        peers += all.pieces[i]->peer != all.pieces[i - 1]->peer;
    transfer *const transfers = plait_pool_take(memory, peers, sizeof *transfers);
    piece_list *const lists = plait_pool_take(memory, peers, sizeof *lists);
    if (!transfers || !lists)
        return false;

    int count = 0;
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.pieces[end]->peer == all.pieces[first]->peer)
            end++;
        const piece_list of_peer = {all.pieces + first, end - first};
        const transfer made = schedule_transfer(of_peer, rounds);
        for (int64_t i = first; i < end; i++)
            self->stage.streams |= all.pieces[i]->phase->streams;
        if (made.peer == self->plan->conditions.rank) {
            self->stage.bytes_kept = made.total;
            continue;
        }
        transfers[count] = made;
        lists[count] = of_peer;
        transfers[count].same_data = self->one_piece_per_peer && way == SENT && count > 0 &&
                                     same_data(of_peer.pieces[0], lists[count - 1].pieces[0]);
        for (int64_t i = first; i < end; i++)
            all.pieces[i]->transfer = &transfers[count];
        count++;
    }
    self->stage.transfers[way] = transfers;
    self->stage.transfer_count[way] = count;
    self->of_transfer[way] = lists;
    return true;
}

piece_stage *plait_piece_stage_new(plait_plan *plan)
{
    piece_stage *const made = plait_pool_take(&plan->memory, 1, sizeof *made);
    if (made) {
        made->stage.ops = &plait_piece_ops;
        made->plan = plan;
        made->round_bytes = plait_round_bytes(&plan->conditions);
        made->section_count = 1;
    }
    return made;
}

bool plait_schedule(piece_stage *self, const piece_list found[2], const int64_t *rounds)
{
    pool *const memory = &self->plan->memory;
    self->deliveries =
        self->one_piece_per_peer ? found[RECEIVED] : copy_of(found[RECEIVED], memory);
    self->sections = plait_pool_take(memory, self->section_count, sizeof *self->sections);
    if ((!self->one_piece_per_peer && !self->deliveries.pieces) || !self->sections)
        return false;
    for (direction way = SENT; way <= RECEIVED; way++)
        if (!make_transfers(self, way, found[way], rounds ? &rounds[way] : NULL))
            return false;
    for (section *each = self->sections; each < self->sections + self->section_count; each++) {
        each->under_way = copy_of(self->deliveries, memory);
        if (!each->under_way.pieces)
            return false;
    }
    if (!self->one_piece_per_peer)
        qsort(self->deliveries.pieces, (size_t)self->deliveries.count, sizeof(piece *),
              by_first_round);
    self->most_sources = 1;
    for (int64_t i = 0; i < self->deliveries.count; i++)
        self->most_sources =
            (int)max64(self->most_sources, self->deliveries.pieces[i]->contributions);
    self->sources =
        plait_pool_take(memory, (int64_t)self->most_sources * self->plan->conditions.threads,
                        sizeof *self->sources);
    return self->sources != NULL;
}
