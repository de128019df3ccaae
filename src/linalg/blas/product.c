/*
 * The matrix product. The largest operand stays in place, and the others come to it in panels.
 * If that is c, the product is a sum of outer products of panels. If it is a, each panel of c is
 * a sum over the ranks. If it is b, the transposed equation makes it a.
 *
 * Panels of a trapezoid are filled out with zeros and cut down to the rows that are not all zero,
 * so the symmetric and triangular products need no algorithm of their own.
 */
#include "linalg/blas/algorithms.h"

enum {
    WIDTH = 256,
    /* A very long operand is taken in pieces, to keep its panels small. */
    PANEL_ENTRIES = 1 << 19,
    SHORTEST_PIECE = 4096
};

static plait_array rows_in(plait_array a, plait_span rows)
{
    const int64_t count = plait_span_length(rows);
    return count == a.dist.rows ? a : plait_rows(a, rows.first, count);
}

static plait_array cols_in(plait_array a, plait_span cols)
{
    const int64_t count = plait_span_length(cols);
    return count == a.dist.cols ? a : plait_cols(a, cols.first, count);
}

/* How much of a long axis to take at a time, if the other two have these lengths. */
static int64_t piece_length(plait_dist dist, plait_along along, int64_t one, int64_t other)
{
    const int64_t longer = plait_greatest(plait_greatest(one, other), 1);
    const int64_t local = plait_greatest(PANEL_ENTRIES / longer, SHORTEST_PIECE);
    return plait_piece_length(dist, along, plait_greatest(local, 4 * longer));
}

static void sum_outer_products(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                               plait_scalar beta, plait_array c)
{
    const int64_t depth = a.dist.cols;
    const bool padded = plait_array_traits(a).trapezoid || plait_array_traits(b).trapezoid;
    /* The zeros that fill a panel out are multiplied too, so keep them few. */
    const int64_t narrow = depth < 1000 ? WIDTH / 4 : depth < 4000 ? WIDTH / 2 : WIDTH;
    const int64_t width = plait_job_width(job, padded ? narrow : WIDTH, depth);
    const plait_array bt = plait_transposed(b);
    plait_workspace space = plait_workspace_for(job);
    plait_pipeline pipe;
    plait_pipeline_reserve(
        &pipe, &space, c.dist,
        (plait_panel_shape){width, depth, plait_is_row_major(a), plait_is_row_major(bt)});
    if (!plait_workspace_open(&space))
        return;
    if (padded) {
        plait_job_scale(job, beta, c); /* the first step may not reach all of it */
        beta = 1;
    }

    for (int64_t k = 0; k < depth; k += width) {
        const int64_t w = plait_least(width, depth - k);
        const plait_array a1 = cols_in(a, (plait_span){k, k + w});
        const plait_array b1 = cols_in(bt, (plait_span){k, k + w});
        const plait_span rows = plait_occupied_rows(a1), cols = plait_occupied_rows(b1);
        plait_parcel parcel = {0};
        const plait_array left =
            plait_parcel_fetch(&parcel, rows_in(a1, rows),
                               plait_pipeline_rows(&pipe, rows.first, plait_span_length(rows), w));
        const plait_array right =
            plait_parcel_fetch(&parcel, rows_in(b1, cols),
                               plait_pipeline_cols(&pipe, cols.first, plait_span_length(cols), w));
        plait_pipeline_send(&pipe, &parcel);
        /* C += alpha A1 B1 */
        plait_pipeline_update(&pipe,
                              (plait_update){alpha, left, plait_transposed(right),
                                             k == 0 ? beta : 1, cols_in(rows_in(c, rows), cols)},
                              0);
    }
    plait_pipeline_finish(&pipe);
    plait_workspace_close(&space);
}

/* Each panel of b is read in full before the same panel of c is written, so they may be one, unless
 * a rank that has whole sums may put them `direct` into c. */
static void sum_over_ranks(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                           plait_scalar beta, plait_array c, bool direct)
{
    const int64_t n = c.dist.cols;
    const int64_t longer = plait_greatest(a.dist.rows, a.dist.cols);
    const int64_t preferred = plait_array_traits(c).trapezoid
                                  ? WIDTH / 2 /* less of the diagonal blocks is wasted */
                                  : plait_greatest(2 * WIDTH, PANEL_ENTRIES / 8 / longer);
    const int64_t width = plait_job_width(job, preferred, n);
    plait_workspace space = plait_workspace_for(job);
    plait_array factors, partials;
    plait_reserve_as(&space, plait_beside(a.dist, PLAIT_COLS, width), job->type,
                     plait_is_row_major(b), &factors);
    plait_reserve_as(&space, plait_beside(a.dist, PLAIT_ROWS, width), job->type,
                     plait_is_row_major(c), &partials);
    if (!plait_workspace_open(&space))
        return;

    for (int64_t j = 0; j < n && plait_job_ok(job); j += width) {
        const plait_span panel = {j, plait_least(j + width, n)}, used = {0, panel.end - j};
        const plait_array b1 = cols_in(b, panel), c1 = cols_in(c, panel);
        const plait_span inner = plait_occupied_rows(b1), rows = plait_occupied_rows(c1);
        plait_parcel parcel = {0};
        const plait_array factor =
            plait_parcel_fetch(&parcel, rows_in(b1, inner), rows_in(cols_in(factors, used), inner));
        plait_job_deliver(job, &parcel);
        /* C1 = alpha (the sum of each rank's A B1) + beta C1 */
        const plait_array a1 = cols_in(rows_in(a, rows), inner);
        const plait_array partial = rows_in(cols_in(partials, used), rows);
        if (direct && plait_dist_same(partial.dist, c1.dist)) {
            plait_share_multiply(alpha, a1, factor, beta, c1);
        } else {
            plait_share_multiply(1, a1, factor, 0, partial);
            plait_job_sum(job, alpha, partial, beta, rows_in(c1, rows));
        }
    }
    plait_workspace_close(&space);
}

static void keep_c(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                   plait_scalar beta, plait_array c)
{
    const int64_t m = c.dist.rows, k = a.dist.cols;
    const plait_usage usage = {beta == 0 ? PLAIT_OVERWRITE : PLAIT_UPDATE, 2 * (double)k,
                               plait_array_traits(c).trapezoid};
    plait_working kept = plait_working_open(job, c, usage);
    const int64_t piece = piece_length(kept.array.dist, PLAIT_ROWS, k, c.dist.cols);
    for (int64_t i = 0; i < m && plait_job_ok(job); i += piece) {
        const plait_span rows = {i, plait_least(i + piece, m)};
        sum_outer_products(job, alpha, rows_in(a, rows), b, beta, rows_in(kept.array, rows));
    }
    plait_working_close(job, &kept);
}

static plait_working open_source(plait_job *job, plait_array a, int64_t columns_of_b)
{
    const plait_usage usage = {PLAIT_READ, 2 * (double)columns_of_b,
                               plait_array_traits(a).trapezoid};
    return plait_working_open(job, a, usage);
}

static void keep_a(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                   plait_scalar beta, plait_array c)
{
    const int64_t depth = a.dist.cols;
    plait_working kept = open_source(job, a, b.dist.cols);
    const int64_t piece = piece_length(kept.array.dist, PLAIT_COLS, c.dist.rows, c.dist.cols);
    const bool direct =
        plait_parts_along(kept.array.dist, PLAIT_COLS) == 1 && !plait_array_traits(c).trapezoid;
    for (int64_t k = 0; k < depth && plait_job_ok(job); k += piece) {
        const plait_span inner = {k, plait_least(k + piece, depth)};
        sum_over_ranks(job, alpha, cols_in(kept.array, inner), rows_in(b, inner), k == 0 ? beta : 1,
                       c, direct);
    }
    plait_working_close(job, &kept);
}

/* The entries of b that each rank must receive if a stays in place. */
static double traffic_to(plait_array a, plait_array b)
{
    return (double)b.dist.rows * (double)b.dist.cols / plait_parts_along(a.dist, PLAIT_COLS);
}

void plait_multiply(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                    plait_scalar beta, plait_array c)
{
    const int64_t m = c.dist.rows, n = c.dist.cols, k = a.dist.cols;
    if (m == 0 || n == 0)
        return;
    if (alpha == 0 || k == 0) {
        plait_job_scale(job, beta, c);
        return;
    }
    const plait_array at = plait_transposed(a), bt = plait_transposed(b);
    const bool c_stays = k <= plait_least(m, n);
    /* If a and b are nearly as large, how they are dealt decides. */
    const bool close = k > plait_greatest(m, n) && m / 2 < n && n / 2 < m;
    const bool turn = close ? traffic_to(bt, at) < traffic_to(a, b) : m < n;
    if (turn)
        (c_stays ? keep_c : keep_a)(job, alpha, bt, at, beta, plait_transposed(c));
    else
        (c_stays ? keep_c : keep_a)(job, alpha, a, b, beta, c);
}

void plait_multiply_in_place(plait_job *job, plait_scalar alpha, plait_array a, plait_scalar beta,
                             plait_array b)
{
    if (alpha == 0 || b.dist.rows == 0 || b.dist.cols == 0) {
        plait_job_scale(job, beta, b);
        return;
    }
    plait_working kept = open_source(job, a, b.dist.cols);
    sum_over_ranks(job, alpha, kept.array, b, beta, b, false);
    plait_working_close(job, &kept);
}

static plait_status checked_product(plait_job *job, const char *const names[2], plait_scalar alpha,
                                    plait_array a, plait_array b, plait_scalar beta, plait_array c)
{
    plait_job_require_shape(job, names[0], b, a.dist.cols, b.dist.cols);
    plait_job_require_shape(job, names[1], c, a.dist.rows, b.dist.cols);
    plait_job_alpha(job, alpha);
    plait_job_beta(job, beta);
    if (plait_job_begin(job))
        plait_multiply(job, alpha, a, b, beta, c);
    return plait_job_end(job);
}

plait_status plait_gemm(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                        plait_array c)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, "b", b);
    plait_job_writes(&job, "c", c);
    return checked_product(&job, (const char *[]){"b", "c"}, alpha, a, b, beta, c);
}

plait_status plait_gemv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, "x", x);
    plait_job_writes(&job, "y", y);
    plait_job_require_shape(&job, "x", x, a.dist.cols, 1);
    return checked_product(&job, (const char *[]){"x", "y"}, alpha, a, x, beta, y);
}

plait_status plait_ger(plait_scalar alpha, plait_array x, plait_array y, plait_array a)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "x", x);
    plait_job_reads(&job, "y", y);
    plait_job_writes(&job, "a", a);
    plait_job_require_shape(&job, "x", x, a.dist.rows, 1);
    plait_job_require_shape(&job, "y", y, a.dist.cols, 1);
    return checked_product(&job, (const char *[]){"y", "a"}, alpha, x, plait_transposed(y), 1, a);
}
