/* A rank's share of a trapezoid is a staircase: each local column has one run of rows, and the
 * runs only ever move down. */
#ifndef PLAIT_LINALG_STAIRS_H
#define PLAIT_LINALG_STAIRS_H

#include "linalg/local/dense.h"

/* If the share runs along its rows, this describes its transpose. */
typedef struct plait_stairs {
    plait_dense share;
    bool transposed;
    plait_dist dist;
    plait_traits traits;
} plait_stairs;

plait_stairs plait_stairs_of(plait_array a);
/* The local rows that a local column has. */
plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col);

/* The global rows in which a has any entry. */
plait_span plait_occupied_rows(plait_array a);

/* c = alpha * a * b + beta * c on the shares. At most one operand is a trapezoid. */
void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c);

#endif
