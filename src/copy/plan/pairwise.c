/*
 * With very many peers, a part of every flow in every round would make tiny messages. Such thin
 * flows are taken out, and follow in waves: further stages, each with a few of them in full.
 *
 * Each rank forms its waves alone. But all go through their peers by increasing rank XOR peer,
 * which is the same number at both ends of a flow. So the lowest flow that is not done is under
 * way at both of its ends, and no cycle of waits can form.
 */
#include "copy/plan/pieces.h"

#include <stdlib.h>

/* A wave is as large as a round may ever be. */
enum { WAVE_ROUNDS = 3 };

typedef struct former {
    const planner *with;
    piece *next[2], *end[2]; /* the thin pieces that have no wave yet, by direction */
} former;

static int64_t bytes_of(const piece *self)
{
    return round_up(patch_area(&self->box) * size_of(self->phase->wire), CACHE_LINE);
}

static int by_order(const void *left, const void *right)
{
    return compare64(((const piece *)left)->order, ((const piece *)right)->order);
}

/* Moves the thin pieces behind the list's end, in the order of the waves. */
static void set_aside(former *self, direction way, list *found)
{
    const int rank = self->with->rank;
    piece *const all = found->items;
    int64_t kept = 0;
    for (int64_t i = 0; i < found->count; i++) {
        const piece each = all[i];
        all[i].order = each.peer ^ rank;
        if (each.peer == rank ||
            bytes_of(&each) / each.phase->rounds >= self->with->round_bytes / MOST_EVEN_FLOWS) {
            all[i] = all[kept];
            all[kept++] = each;
        }
    }
    if (kept == found->count)
        return;
    self->next[way] = all + kept;
    self->end[way] = all + found->count;
    qsort(all + kept, (size_t)(found->count - kept), sizeof *all, by_order);
    found->count = kept;
}

static int64_t next_order(const former *self, direction way)
{
    return self->next[way] != self->end[way] ? self->next[way]->order : INT64_MAX;
}

/* Takes the next peers, as many as fit. A peer whose flows need several rounds is taken alone, or
 * they would not keep their place in the order. */
static void take_wave(former *self, list taken[2], int64_t rounds[2])
{
    const int64_t round_bytes = self->with->round_bytes;
    int64_t load[2] = {0, 0};
    for (bool first = true; rounds[SENT] <= 1 && rounds[RECEIVED] <= 1; first = false) {
        const int64_t order = min64(next_order(self, SENT), next_order(self, RECEIVED));
        if (order == INT64_MAX)
            return;
        int64_t bytes[2];
        for (direction way = SENT; way <= RECEIVED; way++) {
            bytes[way] = next_order(self, way) == order ? bytes_of(self->next[way]) : 0;
            load[way] += bytes[way];
            if (!first && (bytes[way] > round_bytes || load[way] > WAVE_ROUNDS * round_bytes))
                return;
        }
        for (direction way = SENT; way <= RECEIVED; way++)
            if (bytes[way] > 0) {
                rounds[way] = ceil_div(bytes[way], round_bytes);
                taken[way].count++;
                self->next[way]++;
            }
    }
}

static piece_stage *next_wave(former *self)
{
    list taken[] = {{.items = self->next[SENT]}, {.items = self->next[RECEIVED]}};
    int64_t rounds[] = {1, 1};
    take_wave(self, taken, rounds);
    piece_stage *const made = plait_piece_stage_new(self->with);
    phase *const phases = plait_pool_take(self->with->memory, 2, sizeof *phases);
    if (!made || !phases)
        return NULL;
    made->stage.rounds = max64(rounds[SENT], rounds[RECEIVED]);
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int64_t i = 0; i < taken[way].count; i++) {
            piece *const each = (piece *)taken[way].items + i;
            phases[way] = *each->phase;
            phases[way].rounds = rounds[way];
            each->phase = &phases[way];
        }
    return plait_schedule(made, taken, true, self->with) ? made : NULL;
}

bool plait_plan_waves(const planner *with, piece_stage *first, list found[2])
{
    former self = {.with = with};
    for (direction way = SENT; way <= RECEIVED; way++)
        set_aside(&self, way, &found[way]);
    for (piece_stage *last = first;
         next_order(&self, SENT) < INT64_MAX || next_order(&self, RECEIVED) < INT64_MAX;
         last = last->next_wave) {
        last->next_wave = next_wave(&self);
        if (!last->next_wave)
            return false;
        last->next_wave->stage.counted = first->stage.counted;
    }
    return true;
}
