/* How much of a started transfer hides behind a computation as long as itself. Packing needs the
 * rank's own core, so only the time spent waiting, or in another core's hands, can hide. */
#include "copy/contestants.h"

#include <math.h>

enum { SLICES = 32 };

typedef struct job {
    const problem *problem;
    plait_plan *plan;
    int64_t steps; /* of computation in one slice */
    bool transfers, tests;
} job;

/* A chain of dependent operations, which leaves the caches to the transfer. */
static void compute(int64_t steps)
{
    static volatile double kept = 1;
    double x = kept;
    for (int64_t i = 0; i < steps; i++)
        x = 0.5 * x + 1;
    kept = x;
}

static void run(void *state)
{
    const job *j = state;
    bool done = false;
    if (j->transfers)
        bench_must(plait_start(j->plan));
    for (int slice = 0; slice < SLICES; slice++) {
        compute(j->steps);
        if (j->tests && !done)
            bench_must(plait_test(j->plan, &done));
    }
    bench_must(plait_wait(j->plan));
}

static void reset(void *state)
{
    problem_reset(((job *)state)->problem);
}

/* Without a transfer, the target must stay unsolved. */
static bool check(void *state)
{
    const job *j = state;
    return problem_is_solved(j->problem) == j->transfers;
}

static double seconds_for(job *j)
{
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        run(j);
        least = fmin(least, MPI_Wtime() - start);
    }
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return least;
}

static void race_overlap(const shape *s)
{
    enum { TRANSFER, COMPUTE, UNTESTED, TESTED, JOBS, TRIAL_STEPS = 10000 };
    static const char *const names[JOBS] = {"transfer", "computation", "without-test", "with-test"};
    const bench_case which = {"overlap", s->name, shape_bytes(s)};
    if (!bench_wanted(which))
        return;
    problem p = problem_create(s);
    described arrays = describe_in_place(&p);
    plait_plan *plan = NULL;
    bench_must(plait_plan_batch(1, &arrays.move, &plan));

    job jobs[JOBS] = {{&p, plan, .transfers = true}, {&p, plan, .steps = TRIAL_STEPS}};
    const double transfer = seconds_for(&jobs[TRANSFER]);
    const int64_t steps = (int64_t)(TRIAL_STEPS * transfer / seconds_for(&jobs[COMPUTE]));
    jobs[COMPUTE].steps = steps;
    jobs[UNTESTED] = (job){&p, plan, steps, .transfers = true};
    jobs[TESTED] = (job){&p, plan, steps, .transfers = true, .tests = true};

    bench_contestant c[JOBS];
    for (int i = 0; i < JOBS; i++)
        c[i] = (bench_contestant){names[i], .state = &jobs[i], .reset = reset, .run = run,
                                  .check = check};
    bench_race(which, c, JOBS);
    for (int i = UNTESTED; i <= TESTED; i++)
        if (c[TRANSFER].seconds > 0 && c[COMPUTE].seconds > 0 && c[i].seconds > 0)
            bench_note(which, names[i], "hidden",
                       1 - (c[i].seconds - c[COMPUTE].seconds) / c[TRANSFER].seconds);

    plait_plan_free(plan);
    described_free(&arrays);
    problem_free(&p);
}

int main(int argc, char **argv)
{
    bench_need_thread_level(MPI_THREAD_MULTIPLE); /* so that plait has its progress thread */
    bench_begin(argc, argv, NULL, 0);
    const side rows = {.mesh = TALL, .row_block = 64, .col_block = 64};
    const side cols = {.mesh = WIDE, .row_block = 64, .col_block = 64};
    race_overlap(&(shape){"256 1x2 to 2x1 b64", 256, 256, .source = cols, .target = rows});
    race_overlap(&(shape){"1000 1x2 to 2x1 b64", 1000, 1000, .source = cols, .target = rows});
    race_overlap(&(shape){"3000 1x2 to 2x1 b64", 3000, 3000, .source = cols, .target = rows});
    return bench_end();
}
