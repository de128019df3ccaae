/* One case of the benchmark, and what a contestant needs to solve it. */
#ifndef BENCH_SPECTRAL_PROBLEM_H
#define BENCH_SPECTRAL_PROBLEM_H

#include "../harness/harness.h"

typedef enum { STANDARD, GENERALISED, SINGULAR } task;

typedef struct problem {
    task task;
    plait_type type; /* double or complex double */
    int m, n, block;
    int wanted; /* this many of the lowest values, with their vectors */
    plait_mesh *mesh;
    /* All are block-cyclic, in the program's own memory. The contestants share them. */
    plait_array given_a, given_b;
    plait_array a, b; /* copies, which a contestant may overwrite */
    plait_array z, vh;
    double *values;
} problem;

/* Fills in the arrays, with random entries. */
void problem_open(problem *p);
void problem_close(problem *p);

/* The state of a contestant. */
typedef struct entrant {
    problem *problem;
    int variant;
    void *own;
} entrant;

/* The `reset` and `check` of every contestant. */
void restore_input(void *state);
bool is_solved(void *state);

/* These add their contestants for the problem, and return how many. */
int add_scalapack(problem *p, bench_contestant *contestants, entrant *entrants);
int add_elpa(problem *p, bench_contestant *contestants, entrant *entrants);

/* A BLACS grid like the problem's mesh, for Cblacs_gridexit. */
int grid_for(const problem *p);

#endif
