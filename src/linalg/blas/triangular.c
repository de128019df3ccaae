/*
 * Triangular products and solves. As in product.c, the larger operand stays in place: the triangle
 * if there are few right-hand sides, and otherwise those.
 */
#include "linalg/blas/algorithms.h"

enum { WIDTH = 128, FEW_COLUMNS = 128 };

/* One step of a substitution: the block of w unknowns at `first`, and the others still unknown. */
typedef struct step {
    int64_t first, w;
    int64_t rest_first, rest;
    plait_array diagonal, off_diagonal;
} step;

static step step_after(plait_array t, int64_t done, int64_t width)
{
    const int64_t w = plait_least(width, t.dist.rows - done), rest = t.dist.rows - done - w;
    const int64_t first = plait_is_lower(t) ? done : rest;
    const int64_t rest_first = plait_is_lower(t) ? done + w : 0;
    return (step){first,
                  w,
                  rest_first,
                  rest,
                  plait_view(t, first, first, w, w),
                  plait_view(t, rest_first, first, rest, w)};
}

static void solve_block(plait_array t, plait_unit unit, plait_array diagonal, plait_array b)
{
    const plait_triangle block = {plait_dense_of(diagonal), plait_is_lower(t), unit == PLAIT_UNIT};
    plait_dense_solve(block, plait_dense_of(b));
}

/* Each rank keeps a running sum of what its part of t takes from b. A block of the sums is added
 * up only when its turn has come. */
static void substitute_at_triangle(plait_job *job, plait_unit unit, plait_array t, plait_array b)
{
    const int64_t n = b.dist.rows, count = b.dist.cols, width = plait_job_width(job, WIDTH, n);
    plait_workspace space = plait_workspace_for(job);
    plait_array sums, solution, diagonals, blocks;
    plait_reserve(&space, plait_beside(t.dist, PLAIT_ROWS, count), &sums);
    plait_reserve(&space, plait_beside(t.dist, PLAIT_COLS, count), &solution);
    plait_reserve_as(&space, plait_everywhere(t.dist.mesh, width, width), job->type,
                     plait_is_row_major(t), &diagonals);
    plait_reserve_as(&space, plait_everywhere(t.dist.mesh, width, count), job->type, true, &blocks);
    if (!plait_workspace_open(&space))
        return;

    plait_dense_scale(0, plait_dense_of(sums));
    plait_job_copy(job, b, plait_first_duplicate(sums));
    for (int64_t done = 0; done < n && plait_job_ok(job); done += width) {
        const step s = step_after(t, done, width);
        const plait_array diagonal = plait_view(diagonals, 0, 0, s.w, s.w);
        const plait_array block = plait_rows(blocks, 0, s.w);
        const plait_array x1 = plait_rows(solution, s.first, s.w);
        /* X1 = inv(T11) B1 */
        plait_job_copy(job, s.diagonal, diagonal);
        plait_job_sum(job, 1, plait_rows(sums, s.first, s.w), 0, block);
        solve_block(t, unit, diagonal, block);
        /* B2 -= T21 X1 */
        plait_job_copy(job, block, x1);
        plait_share_multiply(-1, s.off_diagonal, x1, 1, plait_rows(sums, s.rest_first, s.rest));
    }
    plait_job_copy(job, solution, b);
    plait_workspace_close(&space);
}

/* This works on the transpose of b, so that a block of unknowns is a panel of columns. */
static void substitute_at_sides(plait_job *job, plait_unit unit, plait_array t, plait_array bt)
{
    const int64_t count = bt.dist.rows, n = bt.dist.cols, width = plait_job_width(job, WIDTH, n);
    plait_workspace space = plait_workspace_for(job);
    plait_pipeline pipe;
    plait_array diagonals, panels;
    plait_pipeline_reserve(&pipe, &space, bt.dist,
                           (plait_panel_shape){width, n, false, plait_is_row_major(t)});
    plait_reserve(&space, plait_everywhere(bt.dist.mesh, width, width), &diagonals);
    plait_reserve(&space, plait_dealt_out(bt.dist, PLAIT_ROWS, width), &panels);
    if (!plait_workspace_open(&space))
        return;

    for (int64_t done = 0; done < n && plait_job_ok(job); done += width) {
        const step s = step_after(t, done, width);
        const plait_array diagonal = plait_view(diagonals, 0, 0, s.w, s.w);
        const plait_array panel = plait_cols(panels, 0, s.w), b1 = plait_cols(bt, s.first, s.w);
        /* X1 = inv(T11) B1, dealt out so that every rank works */
        plait_job_copy(job, s.diagonal, diagonal);
        plait_job_copy(job, b1, panel);
        solve_block(t, unit, diagonal, plait_transposed(panel));
        /* B2 -= T21 X1 */
        const plait_array x1 = plait_pipeline_rows(&pipe, 0, count, s.w);
        plait_parcel parcel = {0};
        plait_parcel_add(&parcel, panel, b1);
        plait_parcel_add(&parcel, panel, x1);
        const plait_array t21 = plait_parcel_fetch(
            &parcel, s.off_diagonal, plait_pipeline_cols(&pipe, s.rest_first, s.rest, s.w));
        plait_pipeline_send(&pipe, &parcel);
        const plait_array b2 = plait_cols(bt, s.rest_first, s.rest);
        plait_pipeline_update(&pipe, (plait_update){-1, x1, plait_transposed(t21), 1, b2},
                              plait_is_lower(t) ? width : -width);
    }
    plait_workspace_close(&space);
}

void plait_substitute(plait_job *job, plait_unit unit, plait_array t, plait_array b)
{
    const int64_t n = b.dist.rows, count = b.dist.cols;
    if (n == 0 || count == 0)
        return;
    plait_working kept;
    if (count <= n / 8) {
        kept = plait_working_open(job, t, (plait_usage){PLAIT_READ, 2 * (double)count, true});
        for (int64_t j = 0; j < count && plait_job_ok(job); j += FEW_COLUMNS)
            substitute_at_triangle(job, unit, kept.array,
                                   plait_cols(b, j, plait_least(FEW_COLUMNS, count - j)));
    } else {
        kept = plait_working_open(job, b, (plait_usage){PLAIT_UPDATE, (double)n, true});
        substitute_at_sides(job, unit, t, plait_transposed(kept.array));
    }
    plait_working_close(job, &kept);
}

static bool is_unusable(plait_dense entry)
{
    return plait_dense_first_unusable(entry) == 0;
}

bool plait_check_diagonal(plait_job *job, plait_array t)
{
    if (plait_job_ok(job))
        plait_job_fail_at(job, plait_job_first(job, t.dist.mesh, plait_visit_diagonal(t, is_unusable)),
                          PLAIT_SINGULAR_TRIANGLE);
    return plait_job_ok(job);
}

void plait_triangular_arguments(plait_job *job, const char *b_name, plait_side side,
                                plait_unit unit, plait_scalar alpha, plait_array *t, plait_array *b)
{
    plait_job_reads(job, "t", *t);
    plait_job_writes(job, b_name, *b);
    plait_job_side(job, side);
    plait_job_unit(job, unit);
    plait_job_alpha(job, alpha);
    plait_job_require_triangle(job, "t", *t);
    plait_job_require_whole(job, b_name, *b);
    if (side == PLAIT_RIGHT) {
        plait_job_require_shape(job, b_name, *b, b->dist.rows, t->dist.rows);
        *t = plait_transposed(*t);
        *b = plait_transposed(*b);
    } else {
        plait_job_require_shape(job, b_name, *b, t->dist.rows, b->dist.cols);
    }
}

plait_status plait_trmm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                        plait_array b)
{
    plait_job job = plait_job_for(__func__);
    plait_triangular_arguments(&job, "b", side, unit, alpha, &t, &b);
    if (!plait_job_begin(&job))
        return plait_job_end(&job);
    if (unit == PLAIT_UNIT)
        plait_multiply_in_place(&job, alpha, plait_without_diagonal(t), alpha, b);
    else
        plait_multiply_in_place(&job, alpha, t, 0, b);
    return plait_job_end(&job);
}

static plait_status solve(plait_job *job, plait_unit unit, plait_scalar alpha, plait_array t,
                          plait_array b, int64_t *failed_at)
{
    if (plait_job_begin(job) &&
        (alpha == 0 || unit == PLAIT_UNIT || plait_check_diagonal(job, t))) {
        plait_job_scale(job, alpha, b);
        if (alpha != 0)
            plait_substitute(job, unit, t, b);
    }
    return plait_job_end_at(job, failed_at);
}

plait_status plait_trsm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                        plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_triangular_arguments(&job, "b", side, unit, alpha, &t, &b);
    return solve(&job, unit, alpha, t, b, failed_at);
}

plait_status plait_trsv(plait_unit unit, plait_array t, plait_array x, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_triangular_arguments(&job, "x", PLAIT_LEFT, unit, 1, &t, &x);
    plait_job_require_shape(&job, "x", x, t.dist.rows, 1);
    return solve(&job, unit, 1, t, x, failed_at);
}
