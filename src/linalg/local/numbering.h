/* The rows of a share, between local and global indices. A regular axis gives a rank one run of any
 * length, and then a block in each period; knowing that is much quicker than asking the
 * distribution for each index. */
#ifndef PLAIT_LINALG_NUMBERING_H
#define PLAIT_LINALG_NUMBERING_H

#include "linalg/local/dense.h"

/* The rows, or the columns, of a grid. */
typedef struct plait_lines {
    const plait_dist *dist;
    plait_along along;
} plait_lines;

static inline const plait_axis *plait_axis_of(plait_lines lines)
{
    return &lines.dist->axis_[lines.along == PLAIT_COLS];
}

typedef struct plait_numbering {
    int64_t length, count;       /* of all ranks, and of this one */
    int64_t head, first, second; /* the first run's length, and where it and the next one start */
    int64_t block, period;       /* 0 if the axis is irregular, or there is only one run */
    int64_t part;
    plait_axis axis;
} plait_numbering;

/* The lines that the rank at a position holds. */
plait_numbering plait_number_at(plait_lines lines, plait_position position);
plait_numbering plait_number(plait_lines lines);

static inline plait_numbering plait_number_rows(plait_dist dist)
{
    return plait_number((plait_lines){&dist, PLAIT_ROWS});
}

static inline plait_numbering plait_number_cols(plait_dist dist)
{
    return plait_number((plait_lines){&dist, PLAIT_COLS});
}

int64_t plait_global_index(const plait_numbering *n, int64_t local);
void plait_list_indices(const plait_numbering *n, plait_span local, int64_t *list);
/* How many local indices, from this one on, are sure to be neighbours globally. */
int64_t plait_stretch_from(const plait_numbering *n, int64_t local);
/* How many of this rank's indices are less than a global one. */
int64_t plait_count_before(const plait_numbering *n, int64_t global);

static inline plait_span plait_local_span(const plait_numbering *n, plait_span global)
{
    return (plait_span){plait_count_before(n, global.first), plait_count_before(n, global.end)};
}

/* A local index, and how many from it on are neighbours globally. */
typedef struct plait_cursor {
    int64_t local, global, stretch;
} plait_cursor;

/* The runs in turn, without a division. After the last, the stretch is 0. */
static inline plait_cursor plait_first_run(const plait_numbering *n)
{
    return (plait_cursor){0, n->first, n->head};
}

static inline plait_cursor plait_next_run(const plait_numbering *n, plait_cursor at)
{
    const int64_t local = at.local + at.stretch;
    if (local == n->count)
        return (plait_cursor){local, n->length, 0};
    if (n->period == 0)
        return (plait_cursor){local, plait_global_index(n, local), plait_stretch_from(n, local)};
    return (plait_cursor){local, at.global + at.stretch + n->period - n->block,
                          plait_least(n->block, n->count - local)};
}

#endif
