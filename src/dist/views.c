/* Views: other descriptions of the same storage. */
#include "dist/array.h"

/* Bounds stay near the array, so that they cannot overflow and equal views are equal. */
static void set_band(plait_array *a, int64_t lowest, int64_t highest)
{
    a->lowest_ = lowest <= 1 - a->dist.rows ? -NO_BOUND : min64(lowest, a->dist.cols);
    a->highest_ = highest >= a->dist.cols - 1 ? NO_BOUND : max64(highest, -a->dist.rows);
}

/* Moves `data` to the underlying matrix's entry (row, col), or to where that would be. */
static void advance(plait_array *a, const plait_dist *before, int64_t row, int64_t col)
{
    cell held;
    if (!a->data || before->tiling_ || !plait_cell_at(before, before->mesh->here, &held))
        return;
    const int64_t rows = plait_axis_before(&before->axis_[ROW], held.part[ROW], row);
    const int64_t cols = plait_axis_before(&before->axis_[COL], held.part[COL], col);
    /* An empty share may still be very long. */
    const int64_t entries =
        capped_sum(capped_product(rows, a->row_stride), capped_product(cols, a->col_stride));
    const int64_t bytes = capped_product(entries, size_of(a->type));
    if (bytes <= 2 * LARGEST_EXTENT)
        a->data = (byte *)a->data + bytes;
}

plait_array plait_view(plait_array a, int64_t row, int64_t col, int64_t m, int64_t n)
{
    plait_array view = a;
    if (!plait_dist_narrow(&view.dist, row, col, m, n))
        return plait_array_blank(view.dist, a.type);
    view.owning_ = false;
    set_band(&view, a.lowest_ + row - col, a.highest_ + row - col);
    if (a.dist.diagonal_)
        row = col = a.dist.sideways_ ? col : row;
    advance(&view, &a.dist, row, col);
    return view;
}

plait_array plait_rows(plait_array a, int64_t first, int64_t count)
{
    return plait_view(a, first, 0, count, a.dist.cols);
}

plait_array plait_cols(plait_array a, int64_t first, int64_t count)
{
    return plait_view(a, 0, first, a.dist.rows, count);
}

plait_array plait_transposed(plait_array a)
{
    plait_array view = a;
    view.owning_ = false;
    view.dist = plait_dist_transposed(a.dist);
    view.row_stride = a.col_stride;
    view.col_stride = a.row_stride;
    view.row_major_ = !a.row_major_;
    view.lowest_ = -a.highest_;
    view.highest_ = -a.lowest_;
    return view;
}

plait_array plait_conjugated(plait_array a)
{
    a.owning_ = false;
    a.conjugated_ = !a.conjugated_ && is_type(a.type) && kind_of(a.type) == KIND_COMPLEX;
    return a;
}

plait_array plait_adjoint(plait_array a)
{
    return plait_conjugated(plait_transposed(a));
}

plait_array plait_upper(plait_array a, int64_t offset)
{
    a.owning_ = false;
    set_band(&a, max64(a.lowest_, offset), a.highest_);
    return a;
}

plait_array plait_lower(plait_array a, int64_t offset)
{
    a.owning_ = false;
    set_band(&a, a.lowest_, min64(a.highest_, offset));
    return a;
}

plait_array plait_diagonal(plait_array a, int64_t offset)
{
    const int64_t reach = clamp64(offset, -NO_BOUND, NO_BOUND);
    const int64_t row = clamp64(-reach, 0, a.dist.rows);
    const int64_t col = clamp64(reach, 0, a.dist.cols);
    const int64_t length = min64(a.dist.rows - row, a.dist.cols - col);
    plait_array view = plait_view(a, row, col, length, length);
    if (!dist_is_sound(&view.dist))
        return view;
    const bool left_out = offset < a.lowest_ || offset > a.highest_;
    view.dist.diagonal_ = true;
    view.dist.sideways_ = false;
    view.dist.cols = 1;
    set_band(&view, left_out ? NO_BOUND : -NO_BOUND, NO_BOUND);
    return view;
}

plait_quadrants plait_split(plait_array a, int64_t row, int64_t col)
{
    const plait_array top_left = plait_view(a, 0, 0, row, col);
    if (!dist_is_sound(&top_left.dist))
        return (plait_quadrants){top_left, top_left, top_left, top_left};
    const int64_t m = a.dist.rows - row;
    const int64_t n = a.dist.cols - col;
    return (plait_quadrants){top_left, plait_view(a, 0, col, row, n), plait_view(a, row, 0, m, col),
                             plait_view(a, row, col, m, n)};
}

plait_blocks plait_partition(plait_array a, int64_t k, int64_t width)
{
    plait_array a11 = plait_view(a, k, k, 0, 0);
    if (dist_is_sound(&a11.dist)) {
        width = min64(width, min64(a.dist.rows, a.dist.cols) - k);
        a11 = plait_view(a, k, k, width, width);
    }
    if (!dist_is_sound(&a11.dist))
        return (plait_blocks){a11, a11, a11, a11, a11, a11, a11, a11, a11};
    const int64_t end = k + width;
    const int64_t m = a.dist.rows - end;
    const int64_t n = a.dist.cols - end;
    return (plait_blocks){.a00 = plait_view(a, 0, 0, k, k),
                          .a01 = plait_view(a, 0, k, k, width),
                          .a02 = plait_view(a, 0, end, k, n),
                          .a10 = plait_view(a, k, 0, width, k),
                          .a11 = a11,
                          .a12 = plait_view(a, k, end, width, n),
                          .a20 = plait_view(a, end, 0, m, k),
                          .a21 = plait_view(a, end, k, m, width),
                          .a22 = plait_view(a, end, end, m, n)};
}
