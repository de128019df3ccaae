/* The problems of the tensor benchmarks. All are cubes. Peers produce plait's storage order. */
#ifndef BENCH_TENSOR_CONTEST_H
#define BENCH_TENSOR_CONTEST_H

#include "harness/harness.h"
#include "peers/petsc.h"

/* Complex numbers go from slabs of axis 0, in C's order, to slabs of another axis. */
typedef enum {
    SAME_ORDER, /* slabs of axis 1, as in mpi4py-fft */
    SWAPPED,    /* those, stored as 1, 0, 2: FFTW's */
    TURNED,     /* those, stored as 1, 2, 0, so that the whole axis is contiguous */
    CUT_ACROSS, /* slabs of the contiguous axis */
    PENCIL_FORMS
} pencil_form;

typedef struct pencils {
    int64_t n;
    pencil_form form;
    plait_boxes *boxes[2];
    plait_tensor ends[2]; /* the source and the target */
} pencils;

enum { MOST_FIELDS = 4 };

/* Doubles in C's order, on slabs of one axis. All axes are periodic. */
typedef struct stencil {
    int64_t n, width;
    int axis, field_count;
    bool corners;
    plait_tensor fields[MOST_FIELDS];
    double *memory[MOST_FIELDS]; /* from the first ghost on */
} stencil;

typedef struct entrant {
    const void *problem;
    void *own; /* whatever set_up makes */
} entrant;

/* How a contestant does it; each function is given its entrant. */
typedef struct method {
    const char *name;
    bench_role role;
    bool (*set_up)(void *state);
    void (*run)(void *state);
    void (*tear_down)(void *state);
} method;

static inline bench_contestant contestant_for(const method *how, entrant *state,
                                              void (*reset)(void *), bool (*check)(void *))
{
    return (bench_contestant){how->name, how->role, false, state,          how->set_up,
                              reset,     how->run,  check, how->tear_down, 0};
}

/* For an entrant whose own thing is a plan. In main.c, as is the next. */
void run_plan(void *state);
void free_plan(void *state);

/* Aligned as plait's own memory is. Release it with free. */
void *allocate_lines(int64_t bytes);

void race_pencils(plait_mesh *mesh, int64_t n, pencil_form form);
void race_ghosts(plait_mesh *mesh, stencil problem);

/* In fftw.c and petsc.c, if the build has those. */
extern const method by_fftw, by_dmda;
void race_fft(plait_mesh *mesh, int64_t n);
void fftw_begin(void);

#endif
