#include "linalg/local/shares.h"

/* Neighbouring local indices of a target, and where a source has the first of them. */
typedef struct matched_run {
    int64_t in_source, length;
} matched_run;

static matched_run match(const plait_numbering *target, int64_t source_count, int64_t first,
                         int64_t end)
{
    if (source_count == target->count)
        return (matched_run){first, end - first};
    return (matched_run){plait_global_index(target, first),
                         plait_least(plait_stretch_from(target, first), end - first)};
}

static void take_rows(plait_dense src, const plait_numbering *numbering, plait_span rows,
                      plait_dense dst)
{
    for (int64_t i = rows.first; i < rows.end;) {
        const matched_run run = match(numbering, src.rows, i, rows.end);
        const plait_dense part = plait_dense_rows(dst, i, run.length);
        plait_dense_copy(plait_dense_rows(src, run.in_source, run.length), part);
        if (src.conjugated)
            plait_dense_conjugate(part);
        i += run.length;
    }
}

void plait_share_take(plait_array src, plait_array dst)
{
    dst = plait_cut_like(dst, src);
    plait_stairs stairs = plait_stairs_in(&dst);
    const plait_dense to = stairs.share;
    if (plait_dense_is_empty(to))
        return;
    const plait_dense held = plait_share_of(&src);
    const plait_dense from = stairs.transposed ? plait_dense_transposed(held) : held;
    if (!stairs.traits.trapezoid)
        plait_stairs_number(&stairs, &dst.dist);
    for (int64_t j = 0; j < to.cols;) {
        const matched_run cols =
            match(&stairs.cols, from.cols, j, stairs.traits.trapezoid ? j + 1 : to.cols);
        take_rows(plait_dense_cols(from, cols.in_source, cols.length), &stairs.rows,
                  plait_stairs_run(&stairs, j), plait_dense_cols(to, j, cols.length));
        j += cols.length;
    }
}

void plait_rows_add_to_whole(plait_dense part, const plait_numbering *rows, plait_dense whole)
{
    for (int64_t j = 0; j < part.cols; j++) {
        for (plait_cursor at = plait_first_run(rows); at.stretch > 0; at = plait_next_run(rows, at))
            part.routines->add((int)at.stretch, plait_dense_column(part, at.local, j),
                               plait_dense_column(whole, at.global, j));
    }
}

static void copy_run(plait_dense src, int64_t from, plait_dense dst, int64_t to, int64_t length)
{
    dst.routines->copy(length, 1, (plait_tile){plait_dense_at(src, from, 0), src.row_stride, 0},
                       (plait_tile){plait_dense_at(dst, to, 0), dst.row_stride, 0});
}

void plait_column_pick(plait_dense whole, const plait_numbering *rows, plait_dense part)
{
    for (plait_cursor at = plait_first_run(rows); at.stretch > 0; at = plait_next_run(rows, at))
        copy_run(whole, at.global, part, at.local, at.stretch);
}

void plait_column_spread(plait_dense part, const plait_numbering *rows, plait_dense whole)
{
    for (plait_cursor at = plait_first_run(rows); at.stretch > 0; at = plait_next_run(rows, at))
        copy_run(part, at.local, whole, at.global, at.stretch);
}

void plait_share_scale(plait_scalar alpha, plait_array a)
{
    const plait_stairs stairs = plait_stairs_in(&a);
    for (int64_t j = 0; j < stairs.share.cols; j++)
        plait_dense_scale(alpha, plait_stairs_column(&stairs, j));
}

void plait_share_scale_rows(plait_dense weights, plait_array a)
{
    const plait_stairs stairs = plait_stairs_in(&a);
    for (int64_t j = 0; j < stairs.share.cols; j++) {
        const plait_span run = plait_stairs_run(&stairs, j);
        if (plait_span_length(run) == 0)
            continue;
        plait_strided factors = plait_dense_column(weights, stairs.transposed ? j : run.first, 0);
        if (stairs.transposed)
            factors.step = 0;
        weights.routines->multiply_entries(plait_span_length(run), weights.conjugated, factors,
                                           plait_dense_column(stairs.share, run.first, j));
    }
}
