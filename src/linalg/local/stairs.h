/* A rank's share of a trapezoid is a staircase: each local column has one run of rows, and the
 * runs only ever move down. */
#ifndef PLAIT_LINALG_STAIRS_H
#define PLAIT_LINALG_STAIRS_H

#include "linalg/local/numbering.h"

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

/* Some neighbouring entries of a diagonal, as a column, and in a grid the first one's local place.
 */
typedef struct plait_stretch {
    plait_dense entries;
    int64_t row, col;
} plait_stretch;

/* Returns the index of an entry at which to stop, or -1. */
typedef int64_t plait_stretch_visitor(const void *context, plait_stretch stretch);
/* Visits the entries (i, i) that this rank holds, in order. Returns the i at which it was stopped,
 * or INT64_MAX. */
int64_t plait_visit_diagonal(plait_array a, plait_stretch_visitor *visit, const void *context);

/* Pieces are as large as can be, but those that are read twice stay small enough for the cache. */
typedef enum { PLAIT_READ_ONCE, PLAIT_READ_TWICE, PLAIT_WRITTEN } plait_piece_use;

typedef void plait_piece_visitor(const void *context, plait_dense piece, int64_t row, int64_t col);
/* Visits rectangles that cover the share, with their local places. In those on the edge, zeros
 * stand for the entries outside the trapezoid. */
void plait_share_cover(plait_array a, plait_piece_use use, plait_piece_visitor *visit,
                       const void *context);

/* The global rows in which a has any entry. */
plait_span plait_occupied_rows(plait_array a);

void plait_share_clear(plait_array a);
/* c = alpha * a * b + beta * c on the shares. At most one operand is a trapezoid. */
void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c);

#endif
