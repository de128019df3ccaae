/* The blocked, right-looking Cholesky factorisation. */
#include "base/tuning_linalg.h"
#include "linalg/factor/factor.h"

/* Every rank factors the block itself, which is quicker than waiting for one that does. Returns the
 * column that fails, or -1. */
static int64_t factor_everywhere(plait_job *job, plait_array diagonal)
{
    int64_t failed = plait_dense_cholesky(plait_dense_of(diagonal));
    plait_job_equalise(job, 2,
                       (plait_array[]){plait_lower(diagonal, 0),
                                       plait_list_on(diagonal.dist.mesh, PLAIT_INT64, 1, &failed)});
    return failed;
}

/* Returns the column at which a proved not to be positive definite, or -1. */
static int64_t factor(plait_job *job, plait_array a, plait_pipeline *pipe, plait_array square)
{
    const int64_t width = square.dist.rows;
    for (int64_t k = 0; k < a.dist.rows && plait_job_ok(job); k += width) {
        const plait_blocks p = plait_partition(a, k, width);
        const int64_t w = p.a11.dist.rows, rest = p.a22.dist.rows;

        const plait_array diagonal = plait_view(square, 0, 0, w, w);
        const plait_array panel = plait_pipeline_dealt(pipe, k + w, rest, w);
        plait_small_batch batch = plait_small_batch_empty();
        plait_small_batch_fill(&batch, p.a11, diagonal);
        plait_small_batch_fill(&batch, p.a21, panel);
        plait_pipeline_send_first(pipe, &batch);
        if (!plait_job_ok(job))
            break;

        /* A11 = chol(A11) */
        const int64_t failed = factor_everywhere(job, diagonal);
        if (failed >= 0)
            return k + failed;

        /* A21 = A21 inv(A11)^H, solved as a multivector so that every rank works */
        const plait_triangle l11 = plait_dense_lower(plait_dense_of(diagonal), PLAIT_NON_UNIT);
        plait_dense_solve_right(plait_dense_of(panel), plait_triangle_adjoint(l11));

        /* A22 -= A21 A21^H */
        const plait_array left =
            plait_small_batch_fetch(&batch, panel, plait_pipeline_rows(pipe, k + w, rest, w));
        const plait_array right = plait_small_batch_fetch(
            &batch, plait_conjugated(panel), plait_pipeline_cols(pipe, k + w, rest, w));
        plait_pipeline_send(pipe, &batch);
        plait_job_copy(job, diagonal, p.a11);
        plait_job_copy(job, left, p.a21);
        plait_pipeline_update(pipe, (plait_update){-1, left, plait_transposed(right), 1, p.a22},
                              width);
    }
    return -1;
}

/* The BLAS's kernels work in multiples of 12 or 24, which counts once the products dominate. A step
 * takes three rounds of messages, so between machines there should be fewer steps. */
static int64_t preferred_width(plait_job *job, int64_t n)
{
    if (n >= LARGE_ORDER)
        return 192;
    return plait_job_spans_machines(job) ? 144 : n < MODEST_ORDER ? 64 : 96;
}

static int64_t factor_with_room(plait_job *job, plait_array a)
{
    const int64_t n = a.dist.rows;
    const int64_t width = plait_panel_width(job, a.dist, preferred_width(job, n), n);
    /* Dealt along the axis with more parts, the panel has less far to go. */
    const bool by_rows =
        plait_parts_along(a.dist, PLAIT_ROWS) >= plait_parts_along(a.dist, PLAIT_COLS);
    plait_workspace space = plait_workspace_for(job);
    plait_pipeline pipe;
    plait_array square;
    plait_pipeline_reserve(&pipe, &space, a.dist, (plait_panel_shape){width, n, false, by_rows});
    plait_pipeline_deal(&pipe, &space,
                        plait_dealt_out(a.dist, by_rows ? PLAIT_ROWS : PLAIT_COLS, width));
    plait_reserve(&space, plait_everywhere(a.dist.mesh, width, width), &square);
    if (!plait_workspace_open(&space))
        return -1;
    const int64_t failed = factor(job, a, &pipe, square);
    plait_workspace_close(&space);
    return failed;
}

plait_status plait_cholesky(plait_array a, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    const plait_array lower = plait_job_lower_half(&job, "a", a);
    if (plait_job_begin(&job)) {
        plait_working kept = plait_open_for_factoring(&job, lower, 2.0 / 3);
        const int64_t failed = factor_with_room(&job, kept.array);
        plait_working_close(&job, &kept);
        plait_job_fail_at(&job, failed, PLAIT_INDEFINITE);
    }
    return plait_job_end_at(&job, failed_at);
}
