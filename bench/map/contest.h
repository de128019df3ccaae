/* A map of doubles, and the ways to apply it that race each other. */
#ifndef BENCH_MAP_CONTEST_H
#define BENCH_MAP_CONTEST_H

#include "harness/harness.h"
#include "peers/petsc.h"

typedef enum {
    PERMUTATION, /* of all ranks' slots, in runs of `detail` */
    DRAWN,       /* with repeats, from `detail` slots of each rank */
    FACE,        /* of the next rank's slots, every `detail`-th */
    SCATTERED    /* of the next rank's slots, one in `detail` at random, in order */
} pattern_kind;

typedef struct map_case {
    const char *name;
    pattern_kind kind;
    int64_t count, detail, width;
} map_case;

typedef struct problem {
    int64_t owned, count, width;
    plait_address *from;
    bool scatters;
    double *v, *w;
    int64_t *uses; /* of each slot of v, by all ranks */
} problem;

/* Collective. */
problem problem_create(const map_case *which, uint64_t seed);
void problem_free(problem *self);

/* One library's state in a race. Each callback of a contestant gets one. */
typedef struct entrant {
    problem *problem;
    void *map, *plan;
} entrant;

/* create makes the map, move gathers or scatter-adds with it, and destroy frees what there is. */
typedef struct library {
    const char *name;
    void (*create)(entrant *self);
    void (*move)(void *entrant);
    void (*destroy)(void *entrant);
} library;

/* Only if PETSc was found. */
extern const library petsc_library;

#endif
