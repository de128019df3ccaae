/* Many small blocks, which every contestant adds to, or sets in, an array of doubles. */
#ifndef BENCH_ASSEMBLY_PROBLEM_H
#define BENCH_ASSEMBLY_PROBLEM_H

#include "harness/harness.h"
#include "peers/petsc.h"

enum { MOST_SIDE = 16 };

typedef struct problem {
    plait_array a;
    bool in_slabs;                        /* of rows, as PETSc keeps them */
    bool sets;                            /* else adds */
    bool by_ranges;                       /* else by lists */
    int64_t blocks;                       /* of this rank */
    int rows, cols;                       /* of each block */
    int64_t *indices;                     /* for each block, its rows and then its columns */
    double values[MOST_SIDE * MOST_SIDE]; /* of every block; symmetric, so either order will do */
    double *expected;                     /* this rank's share */
} problem;

static inline const int64_t *indices_of(const problem *p, int64_t block)
{
    return p->indices + block * (p->rows + p->cols);
}

/* The functions are given the problem. The last two may be NULL. */
typedef struct method {
    const char *name;
    bench_role role;
    void (*run)(void *state);
    bool (*set_up)(void *state);
    void (*tear_down)(void *state);
} method;

extern const method by_triplets;
extern const method by_petsc; /* only if PETSc was found */

#endif
