/* A rank's share of a trapezoid is a staircase: each local column has one run of rows, and the
 * runs only ever move down. */
#ifndef PLAIT_LINALG_STAIRS_H
#define PLAIT_LINALG_STAIRS_H

#include "linalg/local/holders.h"

/* If the share runs along its rows, this describes its transpose. */
typedef struct plait_stairs {
    plait_dense share;
    bool transposed;
    plait_traits traits;
    plait_numbering rows, cols; /* of a trapezoid only */
} plait_stairs;

plait_stairs plait_stairs_in(const plait_array *a);
/* Fills in the numberings of a share that is no trapezoid. */
void plait_stairs_number(plait_stairs *stairs, const plait_dist *dist);

static inline plait_stairs plait_stairs_of(plait_array a)
{
    return plait_stairs_in(&a);
}

/* The share as the array has it. */
static inline plait_dense plait_stairs_share(const plait_stairs *stairs)
{
    return stairs->transposed ? plait_dense_transposed(stairs->share) : stairs->share;
}

/* The local rows that a local column has. */
plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col);

/* Gives the runs of a trapezoid's columns in turn, far more quickly than asking for each. */
typedef struct plait_walk {
    plait_cursor col, first, end;
} plait_walk;

static inline plait_walk plait_walk_start(const plait_stairs *stairs)
{
    const plait_cursor top = plait_first_run(&stairs->rows);
    return (plait_walk){plait_first_run(&stairs->cols), top, top};
}

/* Moves on to the first index that is at least `global`, and returns its local number. */
static inline int64_t plait_skip_to(const plait_numbering *n, plait_cursor *at, int64_t global)
{
    while (at->stretch > 0 && at->global + at->stretch <= global)
        *at = plait_next_run(n, *at);
    return at->local + plait_least(plait_greatest(global - at->global, 0), at->stretch);
}

__attribute__((always_inline)) static inline plait_span
plait_walk_next(const plait_stairs *stairs, plait_walk *walk, int64_t col)
{
    if (col == walk->col.local + walk->col.stretch)
        walk->col = plait_next_run(&stairs->cols, walk->col);
    const int64_t j = walk->col.global + col - walk->col.local;
    return (plait_span){plait_skip_to(&stairs->rows, &walk->first, j - stairs->traits.highest),
                        plait_skip_to(&stairs->rows, &walk->end, j - stairs->traits.lowest + 1)};
}

static inline plait_dense plait_stairs_column(const plait_stairs *stairs, int64_t col)
{
    const plait_span run = plait_stairs_run(stairs, col);
    return plait_dense_view(stairs->share, run.first, col, plait_span_length(run), 1);
}

/* Some neighbouring entries of a diagonal, as a column, and the first one's place in the stairs. */
typedef struct plait_stretch {
    plait_dense entries;
    int64_t row, col;
} plait_stretch;

/* Returns the index of an entry at which to stop, or -1. */
typedef int64_t plait_stretch_visitor(const void *context, plait_stretch stretch);
/* Visits the entries (i, i) that this rank holds, in order. Returns the i at which it was stopped,
 * or INT64_MAX. */
int64_t plait_visit_diagonal(plait_array a, plait_stretch_visitor *visit, const void *context);
/* The same for stairs that are numbered. */
int64_t plait_stairs_visit_diagonal(const plait_stairs *stairs, plait_stretch_visitor *visit,
                                    const void *context);

/* Pieces are as large as can be, but those that are read twice stay small enough for the cache. */
typedef enum { PLAIT_READ_ONCE, PLAIT_READ_TWICE, PLAIT_WRITTEN } plait_piece_use;

typedef void plait_piece_visitor(const void *context, plait_dense piece, int64_t row, int64_t col);
/* Visits rectangles that cover the share, with their local places. In those on the edge, zeros
 * stand for the entries outside the trapezoid. */
void plait_stairs_cover(const plait_stairs *stairs, plait_piece_use use, plait_piece_visitor *visit,
                        const void *context);

/* The shares of b and c, beside the rows and the columns of a triangle. */
typedef struct plait_both_ways {
    plait_dense b_by_rows, b_by_cols, c_by_rows, c_by_cols;
} plait_both_ways;

/* Only the entries of a that the model, which has its shape, has too. */
static inline plait_array plait_cut_like(plait_array a, plait_array model)
{
    const plait_traits traits = plait_array_traits(model);
    return traits.trapezoid ? plait_upper(plait_lower(a, traits.highest), traits.lowest) : a;
}

static inline bool plait_is_lower(plait_array triangle)
{
    return plait_array_traits(triangle).highest <= 0;
}

static inline plait_triangle plait_triangle_of(plait_array triangle, plait_unit unit)
{
    return (plait_triangle){plait_dense_of(triangle), plait_is_lower(triangle), unit == PLAIT_UNIT};
}

static inline plait_array plait_without_diagonal(plait_array triangle)
{
    return plait_is_lower(triangle) ? plait_lower(triangle, -1) : plait_upper(triangle, 1);
}

/* The global rows in which a has any entry. */
plait_span plait_occupied_rows(plait_array a);

#endif
