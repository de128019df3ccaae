/*
 * A trial is one seeded case: a random type, tuning and pair of meshes, and operands in random
 * layouts and views. Every byte around an operand is a NaN that must still be there at the end.
 * Entries go in and come out without the library's help.
 */
#ifndef LINALG_TRIAL_H
#define LINALG_TRIAL_H

#include "linalg/matrices.h"

typedef struct operand {
    plait_array array;
    model_layout layout;
    store store;
    model_view view;
} operand;

typedef struct trial {
    MPI_Comm comm;
    uint64_t random; /* in step on all ranks */
    plait_type type;
    double epsilon;
    int64_t largest; /* of the lengths */
    model_mesh meshes[2];
    bool inside;   /* in the first mesh, which has the first operand */
    bool one_mesh; /* all operands are on that */
    int count;
    operand operands[8];
    char name[NAME_SIZE];
} trial;

typedef void trial_body(trial *t);
void run_trials(MPI_Comm comm, int count, trial_body *body);

/* From 0 to the trial's largest, and often 0 or 1. */
int64_t any_length(trial *t);
/* Often 0 or 1. */
plait_scalar any_factor(trial *t);
band any_band(trial *t, int64_t rows, int64_t cols);
band any_triangle(trial *t);
plait_side any_side(trial *t);
plait_unit any_unit(trial *t);
plait_form any_form(trial *t);
matrix any_matrix(trial *t, int64_t rows, int64_t cols);
/* Well or badly conditioned, but far from singular in the trial's precision. */
matrix any_regular(trial *t, int64_t rows, int64_t cols, bool definite);

/* Collective. A source must not change at all; it may be const or conjugated. */
plait_array source(trial *t, matrix values, band kept);
operand *target(trial *t, matrix values, band kept);
/* Collective. What a target holds now, and zeros outside its band. Duplicates must be equal. */
matrix contents(trial *t, operand *o);
/* Collective. Gives every rank the bytes of the first mesh's ranks, which must all be equal. */
void spread(trial *t, void *values, int64_t bytes);

/* LAPACK's test: |difference| / (length * scale * epsilon) must stay below 30. */
#define expect_small(t, difference, length, scale)                                                 \
    check_small(HERE, #difference, t, difference, length, scale)
void check_small(source_line line, const char *what, const trial *t, matrix difference,
                 int64_t length, double scale);
#define expect_unchanged(t, o, values) expect(one_norm(sum(1, contents(t, o), -1, values)) == 0)

#endif
