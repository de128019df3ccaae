/* The layouts that the algorithms work in. */
#ifndef PLAIT_LINALG_LAYOUTS_H
#define PLAIT_LINALG_LAYOUTS_H

#include "linalg/job/job.h"

/* How many parts an axis is dealt over. */
int plait_parts_along(plait_dist dist, plait_along along);

/* An m x n block that every rank has. */
plait_dist plait_everywhere(plait_mesh *mesh, int64_t m, int64_t n);
/* k vectors that lie beside every share of dist's rows, or columns. */
plait_dist plait_beside(plait_dist dist, plait_along along, int64_t k);
/* The same vectors dealt over all ranks, so that each has a part of the work on them. */
plait_dist plait_dealt_out(plait_dist dist, plait_along along, int64_t k);

/* A panel that is copied from or to `a` is best stored the same way round. */
static inline bool plait_is_row_major(plait_array a)
{
    return a.col_stride < a.row_stride || (a.col_stride == 1 && plait_local_rows(a.dist) > 1);
}

/* The ranks that hold the same entries as the caller, and its place among them. */
typedef struct plait_duplicates {
    int index, count;
} plait_duplicates;

plait_duplicates plait_duplicates_of(plait_dist dist);
/* One duplicate of a panel whose columns are not dealt, as an array of its own. */
plait_array plait_duplicate_at(plait_array a, plait_position position);

static inline plait_array plait_first_duplicate(plait_array a)
{
    return plait_duplicate_at(a, (plait_position){0, 0});
}

/* The length of the pieces into which a long axis can be cut, so that every rank has about
 * `local` indices of each. If it cannot be cut so, its whole length. */
int64_t plait_piece_length(plait_dist dist, plait_along along, int64_t local);

/* An m x n matrix of which every rank has some whole columns. */
plait_dist plait_whole_columns(plait_mesh *mesh, int64_t m, int64_t n);
/* An even layout of the same shape on the same mesh. */
plait_dist plait_even_layout(plait_dist dist);

#endif
