/*
 * The stand-in's worst case: pdgemr2d of 2 kB, with new grids of random ranks for every call. A run
 * is a batch of calls, so that the set-ups that fall into it count. The first case has a single
 * call, and its first run shows what a program pays that makes no other.
 */
#include "../harness/harness.h"
#include "scalapack/blacs.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { SIZE = 16 };

typedef struct contestant {
    union {
        void *address;
        gemr2d_routine *call;
    } gemr2d;
    int calls;
    uint64_t seed;
    bool wrong;
} contestant;

/* Of `count` ranks in a random order, as one grid row or one column. Others get -1. */
static int random_grid(int count, uint64_t *seed)
{
    int *ranks = bench_allocate((size_t)bench_ranks() * sizeof *ranks);
    for (int i = 0; i < bench_ranks(); i++) {
        const uint64_t other = bench_random(seed) % (uint64_t)(i + 1);
        ranks[i] = ranks[other];
        ranks[other] = i;
    }
    const int rows = bench_random(seed) % 2 ? count : 1;
    int context = 0;
    Cblacs_get(-1, BLACS_DEFAULT_SYSTEM, &context);
    Cblacs_gridmap(&context, ranks, rows, rows, count / rows);
    free(ranks);
    return context;
}

/* Blocks of one entry, each of which is its own number. */
static void number_entries(int context, double *entries)
{
    int rows = 0, cols = 0, my_row = -1, my_col = -1;
    Cblacs_gridinfo(context, &rows, &cols, &my_row, &my_col);
    for (int j = my_col; context >= 0 && j < SIZE; j += cols)
        for (int i = my_row; i < SIZE; i += rows)
            entries[i / rows + j / cols * SIZE] = 1 + i + j * SIZE;
}

static void copy_once(contestant *c)
{
    const int host = random_grid(bench_ranks(), &c->seed);
    const int inner =
        random_grid(1 + (int)(bench_random(&c->seed) % (uint64_t)bench_ranks()), &c->seed);
    double a[SIZE * SIZE] = {0}, b[SIZE * SIZE] = {0}, expected[SIZE * SIZE] = {0};
    number_entries(host, a);
    number_entries(inner, expected);
    const int size = SIZE, first = 1;
    c->gemr2d.call(&size, &size, a, &first, &first, (int[]){1, host, SIZE, SIZE, 1, 1, 0, 0, SIZE},
                   b, &first, &first, (int[]){1, inner, SIZE, SIZE, 1, 1, 0, 0, SIZE}, &host);
    for (int i = 0; i < SIZE * SIZE; i++)
        c->wrong |= b[i] != expected[i];
    if (inner >= 0)
        Cblacs_gridexit(inner);
    Cblacs_gridexit(host);
}

static void run(void *state)
{
    contestant *c = state;
    for (int i = 0; i < c->calls; i++)
        copy_once(c);
}

static bool check(void *state)
{
    return !((const contestant *)state)->wrong;
}

int main(int argc, char **argv)
{
    bench_begin(argc, argv, NULL, 0);
    void *stand_in = dlopen(STAND_IN_PATH, RTLD_NOW | RTLD_LOCAL);
    if (!stand_in)
        bench_must(plait_fail(PLAIT_ERR_ARGUMENT, "%s", dlerror()));
    /* The BLACS and MPI set themselves up in the first call, whoever makes it. */
    contestant theirs = {{dlsym(RTLD_DEFAULT, "pdgemr2d_")}, 1, 1, false};
    run(&theirs);

    for (int many = 0; many < 2; many++) {
        const bench_case which = {"stand-in set-up", many ? "200 calls" : "1 call", 0};
        contestant ours = {{dlsym(stand_in, "pdgemr2d_")}, many ? 200 : 1, 1, false};
        theirs.calls = ours.calls;
        theirs.seed = ours.seed;
        bench_contestant both[] = {
            {"stand-in", BENCH_PLAIT, false, &ours, .run = run, .check = check},
            {"ScaLAPACK", BENCH_PEER, false, &theirs, .run = run, .check = check}};
        if (bench_wanted(which))
            bench_race(which, both, 2);
    }
    return bench_end();
}
