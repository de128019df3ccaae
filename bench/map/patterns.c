/* The lists of addresses. Every rank draws all of them, to know how often its slots are used. */
#include "contest.h"

#include <stdlib.h>

static int64_t below(uint64_t *random, int64_t limit)
{
    return (int64_t)(bench_random(random) % (uint64_t)limit);
}

static int64_t *shuffled(uint64_t *random, int64_t count)
{
    int64_t *const order = bench_allocate((size_t)count * sizeof *order);
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* Slots are numbered through all ranks. */
static int64_t draw(const map_case *which, int64_t owned, const int64_t *order, uint64_t *random,
                    int rank, int64_t i)
{
    const int64_t next_rank = (rank + 1) % bench_ranks() * owned;
    switch (which->kind) {
    case PERMUTATION:
        return order[(rank * owned + i) / which->detail] * which->detail + i % which->detail;
    case DRAWN:
        return below(random, bench_ranks() * owned);
    case FACE:
        return next_rank + i * which->detail;
    default:
        return next_rank + i * which->detail + below(random, which->detail);
    }
}

problem problem_create(const map_case *which, uint64_t seed)
{
    const bool permutes = which->kind == PERMUTATION;
    const int64_t count = permutes ? which->count / which->detail * which->detail : which->count;
    const int64_t owned = permutes               ? count
                          : which->kind == DRAWN ? which->detail
                                                 : count * which->detail;
    const problem made = {.owned = owned,
                          .count = count,
                          .width = which->width,
                          .from = bench_allocate((size_t)count * sizeof(plait_address)),
                          .v = bench_allocate((size_t)(owned * which->width) * sizeof(double)),
                          .w = bench_allocate((size_t)(count * which->width) * sizeof(double)),
                          .uses = bench_allocate((size_t)owned * sizeof(int64_t))};
    int64_t *const order = permutes ? shuffled(&seed, bench_ranks() * count / which->detail) : NULL;
    for (int rank = 0; rank < bench_ranks(); rank++)
        for (int64_t i = 0; i < count; i++) {
            const int64_t slot = draw(which, owned, order, &seed, rank, i);
            const plait_address address = {(int)(slot / owned), slot % owned};
            if (rank == bench_rank())
                made.from[i] = address;
            if (address.rank == bench_rank())
                made.uses[address.index]++;
        }
    free(order);
    return made;
}

void problem_free(problem *self)
{
    free(self->from);
    free(self->v);
    free(self->w);
    free(self->uses);
}
