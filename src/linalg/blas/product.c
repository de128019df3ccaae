/*
 * The matrix product. The largest operand stays in place, and the others come to it in panels.
 * If that is c, the product is a sum of outer products of panels. If it is a, each panel of c is
 * a sum over the ranks. If it is b, the transposed equation makes it a.
 *
 * Panels of a trapezoid are filled out with zeros and cut down to the rows that are not all zero,
 * so products with triangles need no algorithm of their own.
 */
#include "base/tuning_linalg.h"
#include "linalg/blas/algorithms.h"

int64_t plait_product_piece(plait_dist dist, plait_along along, int64_t one, int64_t other)
{
    const int64_t longer = plait_greatest(plait_greatest(one, other), 1);
    const int64_t local = plait_greatest(PANEL_ENTRIES / longer, SHORTEST_PIECE);
    return plait_piece_length(dist, along, plait_greatest(local, 4 * longer));
}

/* c = alpha * a * b + beta * c */
typedef struct product {
    plait_scalar alpha;
    plait_array a, b;
    plait_scalar beta;
    plait_array c;
    plait_mirror *mirror; /* unless NULL, b is a triangle, and this makes the rest of it */
} product;

/* Some columns of the whole matrix that a triangle stands for. */
static plait_array fetch_mirrored(plait_small_batch *batch, plait_mirror *mirror,
                                  plait_array triangle, plait_span cols, plait_array buffer)
{
    const plait_array halves[] = {triangle, mirror(plait_without_diagonal(triangle))};
    for (int i = 0; i < 2; i++) {
        const plait_array half = plait_cols_in(halves[i], cols);
        if (plait_span_length(plait_occupied_rows(half)) > 0)
            plait_small_batch_fill(batch, half, plait_cut_like(buffer, half));
    }
    return buffer;
}

static void sum_outer_products(plait_job *job, const product *p)
{
    const plait_array bt = plait_transposed(p->b);
    const int64_t depth = p->a.dist.cols;
    const bool padded =
        plait_array_traits(p->a).trapezoid || (plait_array_traits(bt).trapezoid && !p->mirror);
    /* The zeros that fill a panel out are multiplied too, so keep them few. */
    const int64_t narrow = depth < 1000   ? PRODUCT_WIDTH / 4
                           : depth < 4000 ? PRODUCT_WIDTH / 2
                                          : PRODUCT_WIDTH;
    const int64_t width = plait_panel_width(job, p->c.dist, padded ? narrow : PRODUCT_WIDTH, depth);
    plait_workspace space = plait_workspace_for(job);
    plait_pipeline pipe;
    plait_pipeline_reserve(
        &pipe, &space, p->c.dist,
        (plait_panel_shape){width, depth, plait_is_row_major(p->a), plait_is_row_major(bt)});
    if (!plait_workspace_open(&space))
        return;
    if (padded)
        plait_job_scale(job, p->beta, p->c); /* the first step may not reach all of it */

    for (int64_t k = 0; k < depth && plait_job_ok(job); k += width) {
        const int64_t w = plait_least(width, depth - k);
        const plait_span panel = {k, k + w};
        const plait_array a1 = plait_cols_in(p->a, panel), b1 = plait_cols_in(bt, panel);
        const plait_span rows = plait_occupied_rows(a1);
        const plait_span cols = p->mirror ? (plait_span){0, depth} : plait_occupied_rows(b1);
        plait_small_batch batch = plait_small_batch_empty();
        const plait_array left = plait_small_batch_fetch(
            &batch, plait_rows_in(a1, rows),
            plait_pipeline_rows(&pipe, rows.first, plait_span_length(rows), w));
        const plait_array buffer =
            plait_pipeline_cols(&pipe, cols.first, plait_span_length(cols), w);
        const plait_array right =
            p->mirror ? fetch_mirrored(&batch, p->mirror, bt, panel, buffer)
                      : plait_small_batch_fetch(&batch, plait_rows_in(b1, cols), buffer);
        plait_pipeline_send(&pipe, &batch);
        if (p->mirror == plait_adjoint && plait_job_ok(job))
            plait_make_diagonal_real(plait_rows(right, k, w));
        /* C += alpha A1 B1 */
        plait_pipeline_update(&pipe,
                              (plait_update){p->alpha, left, plait_transposed(right),
                                             k == 0 && !padded ? p->beta : 1,
                                             plait_cols_in(plait_rows_in(p->c, rows), cols)},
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
                                  ? PRODUCT_WIDTH / 2 /* less of the diagonal blocks is wasted */
                                  : plait_greatest(2 * PRODUCT_WIDTH, PANEL_ENTRIES / 8 / longer);
    const int64_t width = plait_panel_width(job, a.dist, preferred, n);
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
        const plait_array b1 = plait_cols_in(b, panel), c1 = plait_cols_in(c, panel);
        const plait_span inner = plait_occupied_rows(b1), rows = plait_occupied_rows(c1);
        plait_small_batch batch = plait_small_batch_empty();
        const plait_array factor = plait_small_batch_fetch(
            &batch, plait_rows_in(b1, inner), plait_rows_in(plait_cols_in(factors, used), inner));
        plait_job_deliver(job, &batch);
        /* C1 = alpha (the sum of each rank's A B1) + beta C1 */
        const plait_array a1 = plait_cols_in(plait_rows_in(a, rows), inner);
        const plait_array partial = plait_rows_in(plait_cols_in(partials, used), rows);
        if (direct && plait_dist_same(partial.dist, c1.dist)) {
            if (plait_job_confirm(job))
                plait_share_multiply(alpha, a1, factor, beta, c1);
        } else if (plait_job_ok(job)) {
            plait_share_multiply(1, a1, factor, 0, partial);
            plait_job_sum(job, alpha, partial, beta, plait_rows_in(c1, rows));
        }
    }
    plait_workspace_close(&space);
}

static void keep_c(plait_job *job, const product *whole)
{
    const int64_t m = whole->c.dist.rows, k = whole->a.dist.cols;
    const plait_usage usage = {whole->beta == 0 ? PLAIT_OVERWRITE : PLAIT_UPDATE, 2 * (double)k,
                               plait_array_traits(whole->c).trapezoid};
    const int64_t piece = plait_product_piece(whole->c.dist, PLAIT_ROWS, k, whole->c.dist.cols);
    product part = *whole;
    for (int64_t i = 0; i < m && plait_job_ok(job); i += piece) {
        const plait_span rows = {i, plait_least(i + piece, m)};
        plait_working kept = plait_working_open(job, plait_rows_in(whole->c, rows), usage);
        part.a = plait_rows_in(whole->a, rows);
        part.c = kept.array;
        if (plait_job_ok(job))
            sum_outer_products(job, &part);
        plait_working_close(job, &kept);
    }
}

static void sum_with_a_kept(plait_job *job, const product *p, bool in_place)
{
    const plait_usage usage = {PLAIT_READ, 2 * (double)p->b.dist.cols,
                               plait_array_traits(p->a).trapezoid};
    plait_working kept = plait_working_open(job, p->a, usage);
    if (plait_job_ok(job))
        sum_over_ranks(job, p->alpha, kept.array, p->b, p->beta, p->c,
                       !in_place && plait_parts_along(kept.array.dist, PLAIT_COLS) == 1 &&
                           !plait_array_traits(p->c).trapezoid);
    plait_working_close(job, &kept);
}

static void keep_a(plait_job *job, const product *p)
{
    const int64_t m = p->c.dist.rows, n = p->c.dist.cols, depth = p->a.dist.cols;
    const int64_t height = plait_product_piece(p->a.dist, PLAIT_ROWS, depth, n);
    const int64_t piece = plait_product_piece(p->a.dist, PLAIT_COLS, m, n);
    for (int64_t i = 0; i < m; i += height) {
        const plait_span rows = {i, plait_least(i + height, m)};
        for (int64_t k = 0; k < depth && plait_job_ok(job); k += piece) {
            const plait_span inner = {k, plait_least(k + piece, depth)};
            const product part = {p->alpha,
                                  plait_cols_in(plait_rows_in(p->a, rows), inner),
                                  plait_rows_in(p->b, inner),
                                  k == 0 ? p->beta : 1,
                                  plait_rows_in(p->c, rows),
                                  NULL};
            sum_with_a_kept(job, &part, false);
        }
    }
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
    if (plait_short_gemv(job, alpha, &a, &b, beta, &c))
        return;
    const bool c_stays = k <= plait_least(m, n);
    /* If a and b are nearly as large, how they are dealt decides. */
    const bool close = k > plait_greatest(m, n) && m / 2 < n && n / 2 < m;
    const bool turn =
        close ? traffic_to(plait_transposed(b), plait_transposed(a)) < traffic_to(a, b) : m < n;
    const product p = turn ? (product){alpha, plait_transposed(b), plait_transposed(a),
                                       beta,  plait_transposed(c), NULL}
                           : (product){alpha, a, b, beta, c, NULL};
    (c_stays ? keep_c : keep_a)(job, &p);
}

void plait_multiply_mirrored(plait_job *job, plait_mirror *mirror, plait_scalar alpha,
                             plait_array a, plait_array b, plait_scalar beta, plait_array c)
{
    keep_c(job, &(product){alpha, plait_transposed(b), plait_transposed(a), beta,
                           plait_transposed(c), mirror});
}

void plait_multiply_in_place(plait_job *job, plait_scalar alpha, plait_array a, plait_scalar beta,
                             plait_array b)
{
    if (alpha == 0 || b.dist.rows == 0 || b.dist.cols == 0)
        plait_job_scale(job, beta, b);
    else
        sum_with_a_kept(job, &(product){alpha, a, b, beta, b, NULL}, true);
}

void plait_product_arguments(plait_job *job, plait_scalar alpha, const plait_array *a,
                             const plait_array *b, plait_scalar beta, const plait_array *c)
{
    plait_job_reads(job, "a", *a);
    plait_job_reads(job, "b", *b);
    plait_job_writes(job, "c", *c);
    plait_job_require_shape(job, "b", *b, a->dist.cols, b->dist.cols);
    plait_job_require_shape(job, "c", *c, a->dist.rows, b->dist.cols);
    plait_job_alpha(job, alpha);
    plait_job_beta(job, beta);
}

plait_status plait_gemm(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                        plait_array c)
{
    plait_job job = plait_job_for(__func__);
    plait_product_arguments(&job, alpha, &a, &b, beta, &c);
    if (plait_job_begin_ahead(&job))
        plait_multiply(&job, alpha, a, b, beta, c);
    return plait_job_end(&job);
}

plait_status plait_gemv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, "x", x);
    plait_job_writes(&job, "y", y);
    plait_job_require_shape(&job, "x", x, a.dist.cols, 1);
    plait_job_require_shape(&job, "y", y, a.dist.rows, 1);
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    if (plait_job_begin_ahead(&job))
        plait_multiply(&job, alpha, a, x, beta, y);
    return plait_job_end(&job);
}

plait_status plait_ger(plait_scalar alpha, plait_array x, plait_array y, plait_array a)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "x", x);
    plait_job_reads(&job, "y", y);
    plait_job_writes(&job, "a", a);
    plait_job_require_shape(&job, "x", x, a.dist.rows, 1);
    plait_job_require_shape(&job, "y", y, a.dist.cols, 1);
    plait_job_alpha(&job, alpha);
    if (plait_job_begin_ahead(&job) && alpha != 0 && !plait_short_ger(&job, alpha, &x, &y, &a))
        plait_multiply(&job, alpha, x, plait_transposed(y), 1, a);
    return plait_job_end(&job);
}
