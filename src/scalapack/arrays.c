/*
 * Making a move's two arrays takes as long as moving a few kilobytes, so the latest are kept. They
 * cannot go stale: an array only holds its mesh's address, and what it takes from the mesh, the
 * shape and the caller's place, is in the matrix's grid, which is compared.
 */
#include "arrays.h"

#include <string.h>

static plait_axis axis_of(dimension d, plait_over over)
{
    if (d.source == REPLICATED)
        return plait_whole(d.length);
    return plait_cyclic_from(over, d.length, d.block, d.first_block, d.source);
}

static plait_array all_parts(const matrix *a, submatrix s)
{
    const plait_dist dist = plait_layout(a->mesh, axis_of(a->rows, PLAIT_OVER_ROWS),
                                         axis_of(a->cols, PLAIT_OVER_COLS), PLAIT_ALL, PLAIT_ALL);
    const int64_t row = (int64_t)a->rows.start - 1;
    const int64_t col = (int64_t)a->cols.start - 1;
    /* ScaLAPACK asks nothing of the storage on a rank that has none of the submatrix. */
    const bool unused = a->ld < 1 || (a->ld < a->rows.length && plait_local_cols(dist) == 0);
    if (!a->data || unused)
        return plait_wrap(plait_dist_view(dist, row, col, s.m, s.n), s.type, NULL,
                          (int64_t)s.m + 1);
    return plait_view(plait_wrap(dist, s.type, a->data, a->ld), row, col, s.m, s.n);
}

static plait_array own_part(const matrix *a, submatrix s)
{
    const own_window own = plait_own_window(a, s.m, s.n);
    const plait_dist dist = plait_multiscalar(a->mesh, 0, 0, own.rows, own.cols);
    if (own.rows == 0 || own.cols == 0 || !a->data)
        return plait_wrap(dist, s.type, NULL, own.rows + 1);
    return plait_wrap(dist, s.type, (char *)a->data + own.offset * plait_type_size(s.type), a->ld);
}

plait_array plait_array_of(const matrix *a, submatrix s)
{
    return s.covers == ALL_PARTS ? all_parts(a, s) : own_part(a, s);
}

static bool same_matrix(const matrix *a, const matrix *b)
{
    return a->data == b->data && a->mesh == b->mesh && a->ld == b->ld &&
           memcmp(&a->rows, &b->rows, sizeof a->rows) == 0 &&
           memcmp(&a->cols, &b->cols, sizeof a->cols) == 0 &&
           memcmp(&a->grid, &b->grid, sizeof a->grid) == 0;
}

const plait_array *plait_recall_array(recent_arrays *recent, const matrix *a, submatrix s)
{
    for (int i = 0; i < RECENT_ARRAYS; i++)
        if (same_matrix(&recent->keys[i].of, a) &&
            memcmp(&recent->keys[i].asked, &s, sizeof s) == 0)
            return &recent->made[i];
    const int at = recent->oldest;
    recent->oldest = (at + 1) % RECENT_ARRAYS;
    recent->keys[at].of = *a;
    recent->keys[at].asked = s;
    recent->made[at] = plait_array_of(a, s);
    return &recent->made[at];
}
