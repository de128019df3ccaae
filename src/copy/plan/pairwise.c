/*
 * With very many peers, a part of every transfer in every round would make tiny messages. Such thin
 * transfers are taken out, and follow in a pairwise exchange: further stages, each with a few of
 * them in full.
 *
 * Each rank forms these stages alone. But all go through their peers by increasing rank XOR peer,
 * which is the same number at both ends of a transfer. So the lowest transfer that is not done is
 * under way at both of its ends, and no cycle of waits can form.
 *
 * That holds only for MPI, which completes each message by itself. A shared buffer comes back only
 * after the receiver's whole round, so these stages use MPI between neighbours too.
 */
#include "copy/plan/pieces.h"

#include <stdlib.h>

typedef struct thin_pieces {
    const piece_stage *first;
    piece **next[2], **end[2]; /* those that have no stage yet, by direction */
} thin_pieces;

static int64_t bytes_of(const piece *self)
{
    return round_up(piece_entries(self) * size_of(self->phase->wire), CACHE_LINE);
}

static int by_order(const void *left, const void *right)
{
    return compare64((*(piece *const *)left)->order, (*(piece *const *)right)->order);
}

/* With fewer elements than rounds, every peer's first element would fall in the first round. */
static bool is_thin(const piece_stage *first, const piece *self)
{
    const int64_t rounds = self->phase->rounds;
    return self->peer != first->plan->conditions.rank &&
           (bytes_of(self) / rounds < first->round_bytes / MOST_EVEN_TRANSFERS ||
            piece_entries(self) < rounds);
}

/* Moves the thin pieces behind the list's end, in the order of the exchange. */
static void set_aside(thin_pieces *self, direction way, piece_list *found)
{
    piece **const all = found->pieces;
    int64_t kept = 0;
    for (int64_t i = 0; i < found->count; i++) {
        piece *const each = all[i];
        each->order = each->peer ^ self->first->plan->conditions.rank;
        if (!is_thin(self->first, each)) {
            all[i] = all[kept];
            all[kept++] = each;
        }
    }
    if (kept == found->count)
        return;
    self->next[way] = all + kept;
    self->end[way] = all + found->count;
    qsort(all + kept, (size_t)(found->count - kept), sizeof(piece *), by_order);
    found->count = kept;
}

static int64_t next_order(const thin_pieces *self, direction way)
{
    return self->next[way] != self->end[way] ? (*self->next[way])->order : INT64_MAX;
}

/* Takes the next peers, as many as fit. A peer whose transfers need several rounds is taken alone,
 * or they would not keep their place in the order. */
static void take_peers(thin_pieces *self, piece_list taken[2], int64_t rounds[2])
{
    const int64_t round_bytes = self->first->round_bytes;
    int64_t load[2] = {0, 0};
    for (bool first = true; rounds[SENT] <= 1 && rounds[RECEIVED] <= 1; first = false) {
        const int64_t order = min64(next_order(self, SENT), next_order(self, RECEIVED));
        if (order == INT64_MAX)
            return;
        int64_t bytes[2];
        for (direction way = SENT; way <= RECEIVED; way++) {
            bytes[way] = next_order(self, way) == order ? bytes_of(*self->next[way]) : 0;
            load[way] += bytes[way];
            if (!first && (bytes[way] > round_bytes || load[way] > ROUND_HEADROOM * round_bytes))
                return;
        }
        for (direction way = SENT; way <= RECEIVED; way++)
            if (bytes[way] > 0) {
                rounds[way] =
                    min64(ceil_div(bytes[way], round_bytes), piece_entries(*self->next[way]));
                taken[way].count++;
                self->next[way]++;
            }
    }
}

bool plait_schedule_pairwise(const piece_stage *first, piece_list found[2])
{
    thin_pieces self = {.first = first};
    for (direction way = SENT; way <= RECEIVED; way++)
        set_aside(&self, way, &found[way]);
    while (next_order(&self, SENT) < INT64_MAX || next_order(&self, RECEIVED) < INT64_MAX) {
        piece_list taken[] = {{self.next[SENT], 0}, {self.next[RECEIVED], 0}};
        int64_t rounds[] = {1, 1};
        take_peers(&self, taken, rounds);
        piece_stage *const made = plait_piece_stage_new(first->plan);
        if (!plait_plan_add_stage(first->plan, (stage *)made))
            return false;
        made->stage.rounds = max64(rounds[SENT], rounds[RECEIVED]);
        made->stage.counted = first->stage.counted;
        made->stage.mpi_only = true;
        made->one_piece_per_peer = true;
        made->phases = first->phases;
        if (!plait_schedule(made, taken, rounds))
            return false;
    }
    return true;
}
