/*
 * Calls that first find out who holds or sends what: maps from labels, and the all-to-all whose
 * receive counts are limits. Each comes in sizes that are ten times apart, to show how time and
 * memory grow. Counts are for each rank.
 */
#include "peers/alltoallv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Labels: PetscSF would need memory for their whole range, so there is no peer ---- */

typedef struct labelling {
    int64_t count, *owned, *wanted, *gathered;
    plait_map *map;
} labelling;

static int64_t label_of(int64_t slot)
{
    return 1000000000 + 6007 * slot;
}

static void create_from_labels(void *state)
{
    labelling *const p = state;
    plait_map_free(p->map);
    bench_must(plait_map_create_from_labels(MPI_COMM_WORLD, p->count, p->owned, p->count, p->wanted,
                                            &p->map));
}

static bool finds_the_labels(void *state)
{
    const labelling *const p = state;
    bench_must(plait_map_gather(p->map, PLAIT_INT64, 1, p->owned, p->gathered));
    return memcmp(p->gathered, p->wanted, (size_t)p->count * sizeof *p->wanted) == 0;
}

/* The ranks own the labels in turn, and want them at random. */
static void race_labels(bench_case which, int64_t count)
{
    int64_t *const all = bench_allocate(3 * (size_t)count * sizeof *all);
    labelling p = {count, all, all + count, all + 2 * count, NULL};
    uint64_t random = (uint64_t)bench_rank();
    for (int64_t i = 0; i < count; i++) {
        p.owned[i] = label_of(i * bench_ranks() + bench_rank());
        p.wanted[i] =
            label_of((int64_t)(bench_random(&random) % (uint64_t)(count * bench_ranks())));
    }
    bench_race(which,
               &(bench_contestant){"one-shot", BENCH_PLAIT, .state = &p, .run = create_from_labels,
                                   .check = finds_the_labels},
               1);
    plait_map_free(p.map);
    free(all);
}

/* ---- Limits: each rank sends every rank between half of its limit and all of it ---- */

typedef struct limited {
    int64_t limit, *counts, *limits, *arrived;
    int64_t *sent, *received;
    alltoallv peer;
} limited;

static int64_t count_between(const limited *p, int from, int to)
{
    return p->limit - p->limit * ((from + 2 * to) % 3) / 4;
}

static void clear_received(void *state)
{
    const limited *const p = state;
    memset(p->received, 0, (size_t)(p->limit * bench_ranks()) * sizeof *p->received);
}

static int64_t item_of(const limited *p, int from, int to, int64_t i)
{
    return i < count_between(p, from, to) ? 1 + (i * bench_ranks() + from) * bench_ranks() + to : 0;
}

static bool all_arrived(void *state)
{
    const limited *const p = state;
    bool right = true;
    for (int from = 0; from < bench_ranks(); from++) {
        right &= p->arrived[from] == count_between(p, from, bench_rank());
        for (int64_t i = 0; i < p->limit; i++)
            right &= p->received[from * p->limit + i] == item_of(p, from, bench_rank(), i);
    }
    return right;
}

static void up_to_limits(void *state)
{
    const limited *const p = state;
    bench_must(plait_alltoall_up_to(MPI_COMM_WORLD, PLAIT_INT64, p->sent, p->counts, NULL,
                                    p->received, p->limits, NULL, p->arrived));
}

static void by_hand(void *state)
{
    const limited *const p = state;
    alltoallv_announce(p->peer);
    for (int rank = 0; rank < bench_ranks(); rank++) {
        p->arrived[rank] = p->peer.arriving[rank];
        p->peer.places[rank] = (int)(rank * p->limit);
    }
    alltoallv_deliver(p->peer, MPI_INT64_T, p->sent, p->received);
}

static void race_limits(bench_case which, int64_t count)
{
    const int ranks = bench_ranks();
    int64_t *const all = bench_allocate((size_t)(3L * ranks + 2 * count) * sizeof *all);
    limited p = {count / ranks,     all,
                 all + ranks,       all + 2L * ranks,
                 all + 3L * ranks,  all + 3L * ranks + count,
                 alltoallv_create()};
    int64_t *next = p.sent;
    for (int to = 0; to < ranks; to++) {
        p.limits[to] = p.limit;
        p.counts[to] = count_between(&p, bench_rank(), to);
        p.peer.counts[to] = (int)p.counts[to];
        for (int64_t i = 0; i < p.counts[to]; i++)
            *next++ = item_of(&p, bench_rank(), to, i);
    }
    bench_contestant contestants[] = {
        {"one-shot", BENCH_PLAIT, .state = &p, .reset = clear_received, .run = up_to_limits,
         .check = all_arrived},
        {"Alltoallv", BENCH_PEER, .state = &p, .reset = clear_received, .run = by_hand,
         .check = all_arrived}};
    bench_race(which, contestants, 2);
    free(p.peer.counts);
    free(all);
}

int main(int argc, char **argv)
{
    double scale = 1;
    bench_begin(argc, argv, &(bench_option){"scale", "multiplies every case's count", &scale}, 1);
    for (int64_t usual = 10000; usual <= 1000000; usual *= 10) {
        const int64_t count = (int64_t)((double)usual * scale);
        char name[32];
        (void)snprintf(name, sizeof name, "%lld", (long long)count);
        const double bytes = (double)(count * bench_ranks()) * sizeof(int64_t);
        if (bench_wanted((bench_case){"labels", name, bytes}))
            race_labels((bench_case){"labels", name, bytes}, count);
        if (bench_wanted((bench_case){"alltoall-up-to", name, bytes}))
            race_limits((bench_case){"alltoall-up-to", name, bytes}, count);
    }
    return bench_end();
}
