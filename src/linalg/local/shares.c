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
    plait_stairs stairs = plait_stairs_of(dst);
    const plait_dense to = stairs.share;
    if (plait_dense_is_empty(to))
        return;
    const plait_dense from = plait_dense_of(stairs.transposed ? plait_transposed(src) : src);
    const plait_dist dist = stairs.transposed ? plait_dist_transposed(dst.dist) : dst.dist;
    if (!stairs.traits.trapezoid) {
        stairs.rows.count = to.rows;
        stairs.cols.count = to.cols;
        if (from.rows != to.rows)
            stairs.rows = plait_number_rows(dist);
        if (from.cols != to.cols)
            stairs.cols = plait_number_cols(dist);
    }
    for (int64_t j = 0; j < to.cols;) {
        const matched_run cols =
            match(&stairs.cols, from.cols, j, stairs.traits.trapezoid ? j + 1 : to.cols);
        take_rows(plait_dense_cols(from, cols.in_source, cols.length), &stairs.rows,
                  plait_stairs_run(&stairs, j), plait_dense_cols(to, j, cols.length));
        j += cols.length;
    }
}

void plait_share_add_to_whole(plait_array part, plait_dense whole)
{
    const plait_dense share = plait_dense_of(part);
    const plait_numbering rows = plait_number_rows(part.dist);
    for (int64_t i = 0; i < share.rows;) {
        const matched_run run = match(&rows, whole.rows, i, share.rows);
        for (int64_t j = 0; j < share.cols; j++)
            share.routines->add((int)run.length, plait_dense_column(share, i, j),
                                plait_dense_column(whole, run.in_source, j));
        i += run.length;
    }
}

void plait_share_scale(plait_scalar alpha, plait_array a)
{
    const plait_stairs stairs = plait_stairs_of(a);
    for (int64_t j = 0; j < stairs.share.cols; j++)
        plait_dense_scale(alpha, plait_stairs_column(&stairs, j));
}

void plait_share_scale_rows(plait_dense weights, plait_array a)
{
    const plait_stairs stairs = plait_stairs_of(a);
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
