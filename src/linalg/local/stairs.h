/* A rank's share of a trapezoid is a staircase: each local column has one run of rows, and the
 * runs only ever move down. */
#ifndef PLAIT_LINALG_STAIRS_H
#define PLAIT_LINALG_STAIRS_H

#include "linalg/local/dense.h"

/* The rows of a share. A regular axis gives a rank one run of any length, and then a block in each
 * period; knowing that is much quicker than asking the distribution for each index. */
typedef struct plait_numbering {
    plait_dist dist;
    int64_t count;
    int64_t head, first, second; /* the first run's length, and where it and the next one start */
    int64_t block, period;       /* 0 if the axis is irregular */
} plait_numbering;

/* If the share runs along its rows, this describes its transpose. */
typedef struct plait_stairs {
    plait_dense share;
    bool transposed;
    plait_traits traits;
    plait_numbering rows, cols; /* of a trapezoid only */
} plait_stairs;

plait_stairs plait_stairs_of(plait_array a);
/* The local rows that a local column has. */
plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col);

static inline plait_dense plait_stairs_column(const plait_stairs *stairs, int64_t col)
{
    const plait_span run = plait_stairs_run(stairs, col);
    return plait_dense_view(stairs->share, run.first, col, plait_span_length(run), 1);
}

/* Calls `visit` for each entry (i, i) that this rank holds, in order, until it returns true.
 * Returns that i, or INT64_MAX. */
int64_t plait_visit_diagonal(plait_array a, bool (*visit)(plait_dense entry));

/* The global rows in which a has any entry. */
plait_span plait_occupied_rows(plait_array a);

void plait_share_clear(plait_array a);
/* c = alpha * a * b + beta * c on the shares. At most one operand is a trapezoid. */
void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c);

#endif
