/* ScaLAPACK's submatrices as plait's arrays. */
#ifndef PLAIT_SCALAPACK_ARRAYS_H
#define PLAIT_SCALAPACK_ARRAYS_H

#include "matrix.h"

typedef enum {
    ALL_PARTS, /* on a mesh that stands for the matrix's grid */
    OWN_PART   /* only what the calling rank has, on a mesh of that rank alone */
} coverage;

/* The m x n entries of a matrix from its starts on. */
typedef struct submatrix {
    int m, n;
    plait_type type;
    coverage covers;
} submatrix;

plait_array plait_array_of(const matrix *a, submatrix s);

enum { RECENT_ARRAYS = 8 };

/* Starts zeroed, and owns nothing. */
typedef struct recent_arrays {
    struct {
        matrix of;
        submatrix asked;
    } keys[RECENT_ARRAYS];
    plait_array made[RECENT_ARRAYS];
    int oldest;
} recent_arrays;

/* The same array, made only if it is not among the recent ones. It lasts until their next use. */
const plait_array *plait_recall_array(recent_arrays *recent, const matrix *a, submatrix s);

#endif
