/* The ways to solve a problem. Each library adds those of its ways that apply. */
#ifndef BENCH_CONTESTANTS_H
#define BENCH_CONTESTANTS_H

#include "problem.h"

/* The problem as plait sees it. */
typedef struct described {
    plait_mesh *meshes[2];
    plait_tile *tiles[2];
    plait_array whole[2]; /* source and target */
    plait_move move;
} described;

described describe_in_place(const problem *p);
void described_free(described *d);

typedef struct field {
    bench_contestant contestants[BENCH_MOST_CONTESTANTS];
    int count;
} field;

/* Adds a contestant whose state starts with a pointer to its problem. Unless it has its own, it
 * gets the reset and the check for the problem's target. The field frees the state. */
void field_add(field *f, bench_contestant contestant);

void add_plait(field *f, const problem *p, const described *in_place);
void add_scalapack(field *f, const problem *p);
void add_costa(field *f, const problem *p);

/* For two ranks: the bytes of a plan, as one message each way. The caller frees the state. */
bench_contestant link_contestant(const plait_plan_info *info);
/* Starts those messages, once the contestant has been set up. */
void link_start(void *state, MPI_Request requests[2]);

/* The type as which a library of floating-point routines can move the problem: its own, one of
 * the same size for a plain copy of integers, or 0 if there is none. */
plait_type type_for_peers(const problem *p);

/* Loads COSTA if it is there. Call it before bench_begin, while no other C++ runtime is loaded. */
void load_costa(void);

typedef enum { WITH_PEERS, WITHOUT_PEERS } peers;
/* Sets the shape up and races every way to move it, unless --case leaves it out. */
void race_shape(const char *table, const shape *s, peers company);

#endif
