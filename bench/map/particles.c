/*
 * Particles: each names the rank that it belongs to now, and is moved there. plait makes a map,
 * scatters once and frees the map. The peer counts, packs and calls MPI_Alltoallv; it keeps its
 * buffers between moves, and knows the size of a particle when it is compiled.
 */
#include "peers/alltoallv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct problem {
    int64_t count, words; /* particles on each rank, and 64-bit words in each */
    double leaving;
    int *ranks;
    int64_t *particles, *packed, *arrived, *expected;
    int64_t arrivals, expected_arrivals;
    alltoallv peer;
    MPI_Datatype particle;
} problem;

static int destination(const problem *p, int rank, uint64_t *random)
{
    const double chance = (double)(bench_random(random) >> 11U) * 0x1p-53;
    const int others = bench_ranks() - 1;
    if (chance >= p->leaving || others == 0)
        return rank;
    return (rank + 1 + (int)(bench_random(random) % (uint64_t)others)) % bench_ranks();
}

static void label(const problem *p, int rank, int64_t i, int64_t *particle)
{
    for (int64_t k = 0; k < p->words; k++)
        particle[k] = 1 + (rank * p->count + i) * p->words + k;
}

/* Every rank draws all destinations: first to count its arrivals, and then to list them. */
static void draw(problem *p)
{
    p->expected_arrivals = 0;
    for (int rank = 0; rank < bench_ranks(); rank++) {
        uint64_t random = (uint64_t)rank;
        for (int64_t i = 0; i < p->count; i++) {
            const int to = destination(p, rank, &random);
            if (rank == bench_rank())
                p->ranks[i] = to;
            if (to == bench_rank() && p->expected)
                label(p, rank, i, p->expected + p->expected_arrivals * p->words);
            p->expected_arrivals += to == bench_rank();
        }
    }
}

static size_t bytes_of(const problem *p, int64_t count)
{
    return (size_t)(count * p->words) * sizeof(int64_t);
}

static void pose(problem *p)
{
    p->ranks = bench_allocate((size_t)p->count * sizeof *p->ranks);
    p->peer = alltoallv_create();
    p->particles = bench_allocate(bytes_of(p, p->count));
    p->packed = bench_allocate(bytes_of(p, p->count));
    for (int64_t i = 0; i < p->count; i++)
        label(p, bench_rank(), i, p->particles + i * p->words);
    draw(p);
    p->arrived = bench_allocate(bytes_of(p, p->expected_arrivals));
    p->expected = bench_allocate(bytes_of(p, p->expected_arrivals));
    draw(p);
    MPI_Type_contiguous((int)p->words, MPI_INT64_T, &p->particle);
    MPI_Type_commit(&p->particle);
}

static void release(problem *p)
{
    MPI_Type_free(&p->particle);
    free(p->ranks);
    free(p->peer.counts);
    free(p->particles);
    free(p->packed);
    free(p->arrived);
    free(p->expected);
}

static void reset(void *state)
{
    problem *const p = state;
    p->arrivals = -1;
    memset(p->arrived, 0, bytes_of(p, p->expected_arrivals));
}

static bool check(void *state)
{
    const problem *const p = state;
    return p->arrivals == p->expected_arrivals &&
           memcmp(p->arrived, p->expected, bytes_of(p, p->arrivals)) == 0;
}

static void by_map(void *state)
{
    problem *const p = state;
    plait_map *map = NULL;
    bench_must(plait_map_create_to_ranks(MPI_COMM_WORLD, p->count, p->ranks, &map));
    p->arrivals = plait_map_owned(map);
    bench_must(plait_map_scatter(map, PLAIT_BYTE, (int64_t)bytes_of(p, 1), PLAIT_REPLACE,
                                 p->particles, p->arrived));
    plait_map_free(map);
}

static inline __attribute__((always_inline)) void pack(const problem p, int *next,
                                                       const int64_t words)
{
    for (int64_t i = 0; i < p.count; i++)
        memcpy(p.packed + next[p.ranks[i]]++ * words, p.particles + i * words,
               (size_t)words * sizeof(int64_t));
}

static void by_hand(void *state)
{
    problem *const p = state;
    int *const counts = memset(p->peer.counts, 0, (size_t)bench_ranks() * sizeof *counts);
    for (const int *each = p->ranks, *end = each + p->count; each < end; each++)
        counts[*each]++;
    p->arrivals = alltoallv_announce(p->peer);
    if (p->words == 1)
        pack(*p, p->peer.starts, 1);
    else if (p->words == 7)
        pack(*p, p->peer.starts, 7);
    else
        pack(*p, p->peer.starts, 25);
    alltoallv_deliver(p->peer, p->particle, p->packed, p->arrived);
}

static void race(problem p)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%lld of %zu bytes, %g%% leave", (long long)p.count,
                   bytes_of(&p, 1), 100 * p.leaving);
    const bench_case which = {"particles", name, (double)bytes_of(&p, bench_ranks() * p.count)};
    if (!bench_wanted(which))
        return;
    pose(&p);
    bench_contestant contestants[] = {
        {"one-shot", BENCH_PLAIT, .state = &p, .reset = reset, .run = by_map, .check = check},
        {"Alltoallv", BENCH_PEER, .state = &p, .reset = reset, .run = by_hand, .check = check}};
    bench_race(which, contestants, 2);
    release(&p);
}

int main(int argc, char **argv)
{
    static const int64_t shapes[][2] = {{2000, 1},    {2000, 7},    {2000, 25},
                                        {50000, 1},   {50000, 7},   {50000, 25},
                                        {3000000, 1}, {1000000, 7}, {500000, 25}};
    double scale = 1;
    bench_begin(argc, argv, &(bench_option){"scale", "multiplies every case's count", &scale}, 1);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const int64_t count = (int64_t)((double)shapes[i][0] * scale);
        race((problem){count, shapes[i][1], .leaving = 0.02});
        race((problem){count, shapes[i][1], .leaving = 0.5});
    }
    return bench_end();
}
