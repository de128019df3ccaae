/* How much of a started transfer hides behind a computation as long as itself. Packing needs the
 * rank's own core, so only the time spent waiting, or in another core's hands, can hide. */
#include "copy/contestants.h"

#include <math.h>
#include <stdlib.h>

enum { SLICES = 32, LINK_TESTS = 8 };

typedef struct job {
    const problem *problem;
    plait_plan *plan;
    int64_t steps; /* of computation in one slice */
    bool transfers, tests;
    const bench_contestant *link; /* unless NULL, its bare messages travel in place of the plan */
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

/* Each call of MPI moves only a part of what has arrived. */
static void run_link(const job *j)
{
    MPI_Request requests[2];
    int done = false;
    link_start(j->link->state, requests);
    for (int slice = 0; slice < SLICES; slice++) {
        compute(j->steps);
        for (int calls = 0; calls < LINK_TESTS && !done; calls++)
            MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void run(void *state)
{
    const job *j = state;
    if (j->link) {
        run_link(j);
        return;
    }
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
    const job *j = state;
    if (j->link)
        j->link->reset(j->link->state);
    else
        problem_reset(j->problem);
}

/* Without a transfer, the target must stay unsolved. */
static bool check(void *state)
{
    const job *j = state;
    return j->link ? j->link->check(j->link->state) : problem_is_solved(j->problem) == j->transfers;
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
    enum { TRANSFER, COMPUTE, UNTESTED, TESTED, LINK, JOBS, TRIAL_STEPS = 10000 };
    static const char *const names[JOBS] = {"transfer", "computation", "without-test", "with-test",
                                            "bare-messages"};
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
    plait_plan_info info;
    bench_must(plait_plan_get_info(plan, &info));
    const bench_contestant link = link_contestant(&info);
    link.set_up(link.state);
    jobs[LINK] = (job){.steps = steps, .link = &link};
    const int count = bench_ranks() == 2 ? JOBS : LINK;

    bench_contestant c[JOBS];
    for (int i = 0; i < JOBS; i++)
        c[i] = (bench_contestant){names[i], .state = &jobs[i], .reset = reset, .run = run,
                                  .check = check};
    bench_race(which, c, count);
    for (int i = UNTESTED; i < count; i++)
        if (c[TRANSFER].seconds > 0 && c[COMPUTE].seconds > 0 && c[i].seconds > 0)
            bench_note(which, names[i], "hidden",
                       1 - (c[i].seconds - c[COMPUTE].seconds) / c[TRANSFER].seconds);

    link.tear_down(link.state);
    free(link.state);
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
