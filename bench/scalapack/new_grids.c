/*
 * The stand-in's worst case: pdgemr2d of 2 kB, with new grids of random ranks for every call, or on
 * two fixed ones. From the first call on, it follows the time that a program has spent, with
 * plait's set-up wherever that falls. Then it races batches of calls.
 */
#include "../harness/harness.h"
#include "scalapack/blacs.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

enum { SIZE = 16, WARM_UP = 8, BATCH = 200 };

static double fixed;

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

/* In one row, which spares the original a grid of its own. */
static int fixed_grid(int count)
{
    int context = 0;
    Cblacs_get(-1, BLACS_DEFAULT_SYSTEM, &context);
    Cblacs_gridinit(&context, "Row", 1, count);
    return context;
}

static void copy_between(contestant *c, int host, int inner)
{
    double a[SIZE * SIZE] = {0}, b[SIZE * SIZE] = {0}, expected[SIZE * SIZE] = {0};
    number_entries(host, a);
    number_entries(inner, expected);
    const int size = SIZE, first = 1;
    c->gemr2d.call(&size, &size, a, &first, &first, (int[]){1, host, SIZE, SIZE, 1, 1, 0, 0, SIZE},
                   b, &first, &first, (int[]){1, inner, SIZE, SIZE, 1, 1, 0, 0, SIZE}, &host);
    for (int i = 0; i < SIZE * SIZE; i++)
        c->wrong |= b[i] != expected[i];
}

static int fixed_host, fixed_inner;

static void copy_once(contestant *c)
{
    if (fixed > 0) {
        copy_between(c, fixed_host, fixed_inner);
        return;
    }
    const int host = random_grid(bench_ranks(), &c->seed);
    const int inner =
        random_grid(1 + (int)(bench_random(&c->seed) % (uint64_t)bench_ranks()), &c->seed);
    copy_between(c, host, inner);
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

/* The slowest rank's seconds. */
static double time_calls(contestant *c, int calls, uint64_t seed)
{
    c->calls = calls;
    c->seed = seed;
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    run(c);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* The BLACS and MPI set themselves up in their first calls, whoever makes them, so both totals
 * start with those. The later calls go on until plait has been set up for a good while. */
static void follow_from_the_start(bench_case which, contestant *ours, contestant *theirs)
{
    const double cold = time_calls(theirs, 1, 1);
    for (int i = 0; i < WARM_UP; i++)
        time_calls(theirs, 1, 1);
    const double warm = time_calls(theirs, 1, 1), first = time_calls(ours, 1, 1);
    double our_total = cold + first - warm, their_total = cold, worst = our_total / their_total;
    bench_note(which, "stand-in", "the first call over the original's first", worst);
    bench_note(which, "stand-in", "the first call over a later one of the original's",
               first / warm);
    for (int made = 1; made < (fixed > 0 ? 5000 : 500); made += 1 + made / 8) {
        our_total += time_calls(ours, 1 + made / 8, (uint64_t)made);
        their_total += time_calls(theirs, 1 + made / 8, (uint64_t)made);
        worst = fmax(worst, our_total / their_total);
    }
    bench_note(which, "stand-in", "the time so far over the original's, at worst", worst);
}

int main(int argc, char **argv)
{
    bench_begin(argc, argv, &(bench_option){"fixed", "1 keeps the grids", &fixed}, 1);
    void *stand_in = dlopen(STAND_IN_PATH, RTLD_NOW | RTLD_LOCAL);
    if (!stand_in)
        bench_must(plait_fail(PLAIT_ERR_ARGUMENT, "%s", dlerror()));
    contestant ours = {.gemr2d = {dlsym(stand_in, "pdgemr2d_")}};
    contestant theirs = {.gemr2d = {dlsym(RTLD_DEFAULT, "pdgemr2d_")}};
    if (fixed > 0) {
        fixed_host = fixed_grid(bench_ranks());
        fixed_inner = fixed_grid(1);
    }

    const bench_case start = {"stand-in-set-up", "from the start", 0};
    if (bench_wanted(start))
        follow_from_the_start(start, &ours, &theirs);

    const bench_case batch = {"stand-in-set-up", "200 calls", 0};
    theirs.calls = ours.calls = BATCH;
    theirs.seed = ours.seed = 1;
    bench_contestant both[] = {
        {"stand-in", BENCH_PLAIT, false, &ours, .run = run, .check = check},
        {"ScaLAPACK", BENCH_PEER, false, &theirs, .run = run, .check = check}};
    if (bench_wanted(batch))
        bench_race(batch, both, 2);
    return bench_end();
}
