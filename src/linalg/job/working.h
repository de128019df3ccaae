/* The operand that stays in place, or a copy of it in a layout that suits better. */
#ifndef PLAIT_LINALG_WORKING_H
#define PLAIT_LINALG_WORKING_H

#include "linalg/job/workspace.h"

typedef enum { PLAIT_READ, PLAIT_OVERWRITE, PLAIT_UPDATE } plait_access;

/* What an algorithm does to the operand that stays in place. */
typedef struct plait_usage {
    plait_access access;
    double flops_per_entry;
    bool shrinking; /* the work withdraws into a corner, as in a factorisation */
} plait_usage;

/* An operand in a layout that suits: every rank has one local matrix, and none is duplicated. */
typedef struct plait_working {
    plait_array array; /* the operand itself, or a view of the copy */
    plait_array original, copy;
    void *memory; /* of a small copy */
    bool copied, written;
} plait_working;

/* Copies the operand only if its layout is unsuitable, so uneven that a copy saves time, or so
 * lopsided that it saves memory. */
plait_working plait_working_open(plait_job *job, plait_array a, plait_usage usage);
/* With duplicates and idle ranks allowed: copies only tiles and diagonals. */
plait_working plait_working_grid(plait_job *job, plait_array a, plait_access access);
/* Always copies, into `dist`. */
plait_working plait_working_copy(plait_job *job, plait_array a, plait_dist dist,
                                 plait_access access);
/* Writes a changed copy back, and frees it. */
void plait_working_close(plait_job *job, plait_working *working);

/* Whether a copy of such an array is cheap, in time and in memory. */
bool plait_is_small(plait_dist dist, plait_type type);

#endif
