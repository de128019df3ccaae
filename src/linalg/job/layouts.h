/* The layouts that the algorithms work in. */
#ifndef PLAIT_LINALG_LAYOUTS_H
#define PLAIT_LINALG_LAYOUTS_H

#include "linalg/job/job.h"

/* How many parts an axis is dealt over. */
static inline int plait_parts_along(plait_dist dist, plait_along along)
{
    return plait_parts_of((plait_lines){&dist, along});
}

/* The entries that each holder has, on average. */
double plait_mean_share(plait_dist dist);
/* The local rows or columns, whichever are more, on average: the length of the longer panel. */
double plait_longer_side(plait_dist dist);
/* The entries that a panel beside a share may have, so that memory shrinks with the share. */
double plait_panel_allowance(plait_dist dist);
/* plait_job_width, but narrower if the panels beside dist would exceed that. */
int64_t plait_panel_width(const plait_job *job, plait_dist dist, int64_t preferred, int64_t most);

/* True only if every rank holds of src all that it holds of dst, as plait_share_take needs. */
bool plait_covers(plait_dist src, plait_dist dst);

static inline plait_array plait_rows_in(plait_array a, plait_span rows)
{
    const int64_t count = plait_span_length(rows);
    return count == a.dist.rows ? a : plait_rows(a, rows.first, count);
}

static inline plait_array plait_cols_in(plait_array a, plait_span cols)
{
    const int64_t count = plait_span_length(cols);
    return count == a.dist.cols ? a : plait_cols(a, cols.first, count);
}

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
