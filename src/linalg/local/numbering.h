/* The rows of a share, between local and global indices. A regular axis gives a rank one run of any
 * length, and then a block in each period; knowing that is much quicker than asking the
 * distribution for each index. */
#ifndef PLAIT_LINALG_NUMBERING_H
#define PLAIT_LINALG_NUMBERING_H

#include "linalg/local/dense.h"

typedef struct plait_numbering {
    plait_dist dist;
    int64_t count;
    int64_t head, first, second; /* the first run's length, and where it and the next one start */
    int64_t block, period;       /* 0 if the axis is irregular */
} plait_numbering;

plait_numbering plait_number_rows(plait_dist dist);

static inline plait_numbering plait_number_cols(plait_dist dist)
{
    return plait_number_rows(plait_dist_transposed(dist));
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

#endif
