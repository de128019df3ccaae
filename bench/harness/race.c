/* Checks the contestants of one case, times them in turns, and prints the outcome. */
#include "session.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TURNS = 31, FEWEST_TURNS = 3 };
/* A turn repeats a short call for this long, so that the clock and the barrier do not count. */
static const double shortest_turn = 1e-3;
/* Calls shorter than this work in the cache, so a turn first brings their data back into it. */
static const double cached_call = 5e-3;

typedef struct lane {
    bench_contestant *contestant;
    bool right;
    int turns;
    double set_up, first, memory;
    double estimate, spent;
    double times[MOST_TURNS];
} lane;

/* A figure of Linux's about this process, in bytes; 0 on other systems. */
static double memory_figure(const char *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    char line[256];
    double kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtod(line + strlen(key), NULL);
    (void)fclose(status);
    return 1024 * kibibytes;
}

/* Shared pages are left out, since mapping a neighbour's array uses no more memory. */
static double peak_private_memory(void)
{
    return memory_figure("VmHWM:") - memory_figure("RssShmem:");
}

static void forget_peak_memory(void)
{
    FILE *references = fopen("/proc/self/clear_refs", "w");
    if (references) {
        (void)fputs("5", references);
        (void)fclose(references);
    }
}

static double start_together(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static double time_runs(const bench_contestant *contestant, int runs)
{
    const double start = start_together();
    for (int i = 0; i < runs; i++)
        contestant->run(contestant->state);
    return largest_over_ranks(MPI_Wtime() - start) / runs;
}

static bool enter(lane *l, bench_contestant *contestant)
{
    contestant->seconds = 0;
    if (!session_admits(contestant->name))
        return false;
    const double start = start_together();
    if (contestant->set_up && !contestant->set_up(contestant->state))
        return false;
    *l = (lane){.contestant = contestant, .set_up = largest_over_ranks(MPI_Wtime() - start)};

    if (contestant->reset)
        contestant->reset(contestant->state);
    forget_peak_memory();
    const double memory_before = peak_private_memory();
    l->first = l->estimate = time_runs(contestant, 1);
    l->memory = largest_over_ranks(fmax(0, peak_private_memory() - memory_before));
    l->right = largest_over_ranks(!contestant->check(contestant->state)) == 0;
    return true;
}

static bool wants_a_turn(const lane *l)
{
    const double budget = session_budget();
    const int fewest = l->estimate > 5 * budget ? 1 : FEWEST_TURNS;
    return l->right && (l->turns < fewest || l->spent < budget);
}

static void take_turn(lane *l)
{
    const bench_contestant *contestant = l->contestant;
    int runs = 1;
    if (contestant->consumes_input) {
        contestant->reset(contestant->state);
    } else if (l->estimate < cached_call) {
        const double warm_up = time_runs(contestant, 1);
        l->spent += warm_up;
        runs += (int)(shortest_turn / fmax(fmin(warm_up, l->estimate), 1e-8));
    }
    l->estimate = time_runs(contestant, runs);
    l->spent += runs * l->estimate;
    l->times[l->turns++] = l->estimate;
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double fastest(const lane *lanes, int count, bench_role role)
{
    double best = INFINITY;
    for (int i = 0; i < count; i++)
        if (lanes[i].right && lanes[i].contestant->role == role)
            best = fmin(best, lanes[i].contestant->seconds);
    return best;
}

static void report(bench_case which, const lane *l, double peer, double limit)
{
    const bench_contestant *c = l->contestant;
    if (!l->right) {
        session_record(which, c->name, c->role, "wrong", 1);
        printf("  %-16s WRONG RESULT%s\n", c->name, c->role == BENCH_PEER ? ", left out" : "");
        return;
    }
    session_record(which, c->name, c->role, "seconds", c->seconds);
    session_record(which, c->name, c->role, "set-up", l->set_up);
    session_record(which, c->name, c->role, "first", l->first);
    session_record(which, c->name, c->role, "memory", l->memory);
    printf("  %-16s %10.4f ms   set-up %8.3f   first %8.3f   %+7.1f MB", c->name, 1e3 * c->seconds,
           1e3 * l->set_up, 1e3 * l->first, 1e-6 * l->memory);
    if (c->role == BENCH_PLAIT && isfinite(peer))
        printf("   %6.2fx peer", peer / c->seconds);
    if (c->role == BENCH_PLAIT && isfinite(limit))
        printf("   %5.2f limits", c->seconds / limit);
    putchar('\n');
}

void bench_race(bench_case which, bench_contestant *contestants, int count)
{
    assert(count <= BENCH_MOST_CONTESTANTS);
    lane lanes[BENCH_MOST_CONTESTANTS];
    int entered = 0;
    for (int i = 0; i < count; i++)
        entered += enter(&lanes[entered], &contestants[i]);

    /* The order rotates, so that a periodic disturbance does not always hit the same one. */
    for (int turn = 0; turn < MOST_TURNS; turn++)
        for (int i = turn; i < turn + entered; i++)
            if (wants_a_turn(&lanes[i % entered]))
                take_turn(&lanes[i % entered]);

    for (int i = 0; i < entered; i++) {
        bench_contestant *contestant = lanes[i].contestant;
        if (lanes[i].right)
            contestant->seconds = median(lanes[i].times, lanes[i].turns);
        else if (contestant->role != BENCH_PEER)
            session_mark_wrong();
        if (contestant->tear_down)
            contestant->tear_down(contestant->state);
    }

    if (bench_rank() != 0)
        return;
    printf("%s/%s\n", which.table, which.name);
    for (int i = 0; i < entered; i++)
        report(which, &lanes[i], fastest(lanes, entered, BENCH_PEER),
               fastest(lanes, entered, BENCH_LIMIT));
    (void)fflush(stdout);
}
