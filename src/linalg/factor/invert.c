/* Inverses in place. The triangular steps halve their matrix down to a block that one rank can
 * do by itself, and leave the rest to the products and solves. */
#include "base/tuning_linalg.h"
#include "linalg/factor/factor.h"

static bool is_leaf(const plait_job *job, plait_array l)
{
    return l.dist.rows <= plait_job_width(job, RECURSION_LEAF, PLAIT_MAX_WIDTH);
}

/* Does `work` on a small lower triangle, on one rank. It gets a second square as scratch. */
static void on_one_rank(plait_job *job, plait_array l, plait_unit unit,
                        void (*work)(plait_triangle l, plait_dense scratch))
{
    plait_workspace space = plait_workspace_for(job);
    plait_array block, scratch;
    plait_reserve(&space, plait_multiscalar(l.dist.mesh, 0, 0, l.dist.rows, l.dist.rows), &block);
    plait_reserve(&space, block.dist, &scratch);
    if (!plait_workspace_open(&space))
        return;
    plait_job_copy(job, l, block);
    work(plait_dense_lower(plait_dense_of(block), unit), plait_dense_of(scratch));
    plait_job_copy(job, block, unit == PLAIT_UNIT ? plait_lower(l, -1) : l);
    plait_workspace_close(&space);
}

static void invert_block(plait_triangle l, plait_dense scratch)
{
    plait_dense_scale(0, scratch);
    for (int64_t i = 0; i < scratch.rows; i++)
        plait_dense_set(scratch, i, i, 1);
    plait_dense_solve_right(scratch, l);
    plait_dense_copy(scratch, l.square);
}

static void multiply_block(plait_triangle l, plait_dense scratch)
{
    (void)scratch;
    plait_dense_gram_of_lower(l.square);
}

static plait_quadrants halves(plait_array l)
{
    return plait_split(l, l.dist.rows / 2, l.dist.rows / 2);
}

/* Each step keeps X L = I accurate, as LAPACK's do. */
static void invert_lower(plait_job *job, plait_unit unit, plait_array l)
{
    if (is_leaf(job, l) || !plait_job_ok(job)) {
        on_one_rank(job, l, unit, invert_block);
        return;
    }
    const plait_quadrants q = halves(l);
    /* X21 = -X22 L21 inv(L11) */
    invert_lower(job, unit, q.bottom_right);
    plait_apply_triangle(job, unit, -1, q.bottom_right, q.bottom_left);
    plait_substitute(job, unit, plait_transposed(q.top_left), plait_transposed(q.bottom_left));
    invert_lower(job, unit, q.top_left);
}

/* L becomes the lower half of L^H L. */
static void gram_of_lower(plait_job *job, plait_array l)
{
    if (is_leaf(job, l) || !plait_job_ok(job)) {
        on_one_rank(job, l, PLAIT_NON_UNIT, multiply_block);
        return;
    }
    const plait_quadrants q = halves(l);
    gram_of_lower(job, q.top_left);
    plait_multiply(job, 1, plait_adjoint(q.bottom_left), q.bottom_left, 1, q.top_left);
    plait_apply_triangle(job, PLAIT_NON_UNIT, 1, plait_adjoint(q.bottom_right), q.bottom_left);
    gram_of_lower(job, q.bottom_right);
}

plait_status plait_triangular_invert(plait_unit unit, plait_array t, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "t", t);
    plait_job_unit(&job, unit);
    plait_job_require_triangle(&job, "t", t);
    if (plait_job_begin(&job) && (unit == PLAIT_UNIT || plait_check_diagonal(&job, t))) {
        plait_working kept =
            plait_open_for_factoring(&job, plait_job_lower_half(&job, "t", t), 2.0 / 3);
        invert_lower(&job, unit, kept.array);
        plait_working_close(&job, &kept);
    }
    return plait_job_end_at(&job, failed_at);
}

plait_status plait_cholesky_invert(plait_array factor, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "factor", factor);
    const plait_array l = plait_job_lower_half(&job, "factor", factor);
    if (plait_job_begin(&job) && plait_check_diagonal(&job, l)) {
        /* inv(L L^H) = inv(L)^H inv(L) */
        plait_working kept = plait_open_for_factoring(&job, l, 4.0 / 3);
        invert_lower(&job, PLAIT_NON_UNIT, kept.array);
        gram_of_lower(&job, kept.array);
        if (plait_job_ok(&job))
            plait_make_diagonal_real(kept.array);
        plait_working_close(&job, &kept);
    }
    return plait_job_end_at(&job, failed_at);
}

/* Solves X L = inv(U) from the last panel back. Each panel of L is moved out of the way first. */
static void invert_product(plait_job *job, plait_array a)
{
    const int64_t n = a.dist.rows,
                  width = plait_panel_width(job, a.dist,
                                            n < MODEST_ORDER ? RECURSION_LEAF : PRODUCT_WIDTH, n);
    plait_workspace space = plait_workspace_for(job);
    plait_array panels;
    plait_reserve(&space, plait_beside(a.dist, PLAIT_COLS, width), &panels);
    if (!plait_workspace_open(&space))
        return;
    invert_lower(job, PLAIT_NON_UNIT, plait_transposed(plait_upper(a, 0)));

    for (int64_t k = (n - 1) / width * width; k >= 0 && plait_job_ok(job); k -= width) {
        const int64_t w = plait_least(width, n - k), rest = n - k - w;
        const plait_array home = plait_view(a, k, k, n - k, w), x1 = plait_cols(a, k, w);
        const plait_array l = plait_view(panels, k, 0, n - k, w);
        plait_job_copy(job, home, l);
        plait_job_scale(job, 0, plait_lower(home, -1));
        /* X1 = (X1 - X2 L21) inv(L11) */
        plait_multiply(job, -1, plait_cols(a, k + w, rest), plait_rows(l, w, rest), 1, x1);
        plait_substitute(job, PLAIT_UNIT, plait_transposed(plait_lower(plait_rows(l, 0, w), 0)),
                         plait_transposed(x1));
    }
    plait_workspace_close(&space);
}

plait_status plait_lu_invert(plait_array factors, const int64_t *pivots, int64_t *failed_at)
{
    const int64_t n = factors.dist.rows;
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "factors", factors);
    plait_job_require_square(&job, "factors", factors);
    plait_job_require_whole(&job, "factors", factors);
    plait_job_pivots(&job, pivots, n, n);
    if (plait_job_begin(&job) && n > 0 && plait_check_diagonal(&job, factors)) {
        /* inv(A) = inv(U) inv(L) P */
        plait_working kept = plait_open_for_factoring(&job, factors, 4.0 / 3);
        invert_product(&job, kept.array);
        plait_swap_rows(&job, plait_transposed(kept.array), pivots, n, true);
        plait_working_close(&job, &kept);
    }
    return plait_job_end_at(&job, failed_at);
}
