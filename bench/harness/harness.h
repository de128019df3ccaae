/*
 * What the benchmarks share. A case is a race: each contestant runs once and has its result
 * checked, then they take turns, so that a drifting machine slows them all alike. A time is the
 * median over the turns of the slowest rank's time. All calls are collective over MPI_COMM_WORLD.
 */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <plait.h>
#include <stddef.h>

/* A program's own --name=number, beside the options that all of them take. */
typedef struct bench_option {
    const char *name, *help;
    double *value; /* holds the default */
} bench_option;

/* Call it before bench_begin to ask for more than MPI_THREAD_SINGLE. */
void bench_need_thread_level(int level);
/* Starts MPI and reads the command line; --help describes it. */
void bench_begin(int argc, char **argv, const bench_option *options, int option_count);
/* Ends MPI. Returns the exit status, which is not 0 if a result was wrong, save a peer's. */
int bench_end(void);

int bench_rank(void);
int bench_ranks(void);
/* Whether --setting says that each rank runs on a host of its own. */
bool bench_between_hosts(void);

typedef struct bench_case {
    const char *table; /* report.py knows the targets for each table */
    const char *name;
    double size; /* bytes or flops, over all ranks */
} bench_case;

/* Whether --case selects it. Ask before setting a case up. */
bool bench_wanted(bench_case which);

typedef enum {
    BENCH_PLAIT,
    BENCH_PEER, /* plait is compared with the fastest of these that is right */
    BENCH_LIMIT /* what the hardware allows, such as a memcpy */
} bench_role;

/* Every function is given `state`. Only `run` and `check` are required. */
typedef struct bench_contestant {
    const char *name;
    bench_role role;
    bool consumes_input; /* needs a reset before every run */
    void *state;
    bool (*set_up)(void *state); /* timed once; false if it cannot do this case */
    void (*reset)(void *state);  /* untimed: restores the input, or spoils the output */
    void (*run)(void *state);
    bool (*check)(void *state); /* whether this rank's result is right, after reset and run */
    void (*tear_down)(void *state);
    double seconds; /* the outcome; 0 if it did not take part or was wrong */
} bench_contestant;

enum { BENCH_MOST_CONTESTANTS = 16 };

/* Races those that --only selects, and prints and records their figures. */
void bench_race(bench_case which, bench_contestant *contestants, int count);
/* Prints and records one more figure about plait: the largest of the ranks' values. */
void bench_note(bench_case which, const char *contestant, const char *metric, double value);

/* These end the job with a message if they fail, and are local. */
void bench_must(plait_status status);
void *bench_allocate(size_t bytes); /* zeroed; release it with free */

/* The next number of the sequence that *state seeds. */
uint64_t bench_random(uint64_t *state);

#endif
