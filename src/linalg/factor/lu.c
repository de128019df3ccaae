/* The blocked, right-looking LU factorisation with partial pivoting. The columns of L get their
 * swaps at the end, all in one pass over each. */
#include "base/tuning_linalg.h"
#include "linalg/factor/panel.h"

typedef struct lu_room {
    plait_pipeline pipe;
    plait_lu_room panels;
    plait_array diagonal; /* on every rank */
    plait_array top;      /* a block row, transposed, beside the columns */
} lu_room;

/* Returns the first column whose pivot is zero or NaN, or -1. */
static int64_t factor(plait_job *job, plait_array a, int64_t *pivots, int64_t width, lu_room *room)
{
    const int64_t m = a.dist.rows, n = a.dist.cols;
    int64_t singular_at = -1;
    for (int64_t k = 0; k < plait_least(m, n); k += width) {
        const plait_blocks p = plait_partition(a, k, width);
        const int64_t w = p.a11.dist.rows, rest = p.a22.dist.cols;
        const plait_array column = plait_view(a, k, k, m - k, w);
        const plait_array diagonal = plait_view(room->diagonal, 0, 0, w, w);
        const plait_array row = plait_pipeline_dealt(&room->pipe, k + w, rest, w);
        const plait_array beside_rows = plait_pipeline_rows(&room->pipe, k, m - k, w);

        /* P [A11; A21] = [L11; L21] U11 */
        plait_panel_lu(&room->panels, column,
                       (plait_lu_results){beside_rows, diagonal, pivots + k});
        if (!plait_job_ok(job))
            break;
        const plait_dense lu11 = plait_dense_of(diagonal);
        const int64_t unusable = plait_dense_first_unusable(plait_dense_diagonal(lu11));
        if (singular_at < 0 && unusable >= 0)
            singular_at = k + unusable;

        /* U12 = inv(L11) (P A)12, solved as a multivector so that every rank works */
        plait_pull_rows(job, plait_view(a, k, k + w, m - k, rest), pivots + k,
                        plait_transposed(plait_view(room->top, k + w, 0, rest, w)),
                        plait_transposed(row));
        plait_dense_solve(plait_dense_lower(lu11, PLAIT_UNIT),
                          plait_dense_of(plait_transposed(row)));
        for (int64_t i = k; i < k + w; i++)
            pivots[i] += k;

        /* A22 -= L21 U12 */
        plait_small_batch batch = plait_small_batch_empty();
        const plait_array l21 = plait_rows(beside_rows, w, m - k - w);
        const plait_array u12 = plait_transposed(
            plait_small_batch_fetch(&batch, row, plait_pipeline_cols(&room->pipe, k + w, rest, w)));
        plait_pipeline_send(&room->pipe, &batch);
        plait_job_copy(job, beside_rows, column);
        plait_job_copy(job, u12, p.a12);
        plait_pipeline_update(&room->pipe, (plait_update){-1, l21, u12, 1, p.a22}, width);
    }
    return singular_at;
}

static int64_t factor_with_room(plait_job *job, plait_array a, int64_t *pivots)
{
    const int64_t order = plait_least(a.dist.rows, a.dist.cols);
    const int64_t width = plait_panel_width(job, a.dist,
                                            order < MODEST_ORDER  ? 64
                                            : order < LARGE_ORDER ? 128
                                                                  : 192,
                                            order);
    plait_workspace space = plait_workspace_for(job);
    lu_room room;
    plait_pipeline_reserve(&room.pipe, &space, a.dist,
                           (plait_panel_shape){width, order, false, !plait_is_row_major(a)});
    plait_lu_reserve(&room.panels, &room.pipe, &space, a.dist, width);
    plait_reserve(&space, plait_everywhere(a.dist.mesh, width, width), &room.diagonal);
    plait_reserve_as(&space, plait_beside(a.dist, PLAIT_COLS, width), job->type,
                     !plait_is_row_major(a), &room.top);
    plait_pipeline_deal(&room.pipe, &space, plait_dealt_out(a.dist, PLAIT_COLS, width));
    if (!plait_workspace_open(&space))
        return -1;
    const int64_t singular_at = factor(job, a, pivots, width, &room);
    plait_panel_release(&room.panels.panels);
    plait_workspace_close(&space);
    plait_swap_behind(job, a, pivots, width);
    return singular_at;
}

/* If only the rows are dealt, the swaps alone move more than a copy there and back does. */
static plait_working open_matrix(plait_job *job, plait_array a)
{
    const plait_dist dist = a.dist;
    const bool helps = plait_parts_along(dist, PLAIT_ROWS) > 1 &&
                       plait_parts_along(dist, PLAIT_COLS) == 1 && dist.rows <= dist.cols;
    if (helps && plait_chosen(job->tuning.rebalance, plait_is_small(dist, a.type)))
        return plait_working_copy(job, a, plait_whole_columns(dist.mesh, dist.rows, dist.cols),
                                  PLAIT_UPDATE);
    return plait_open_for_factoring(job, a, 2.0 / 3);
}

void plait_factor_lu(plait_job *job, plait_array a, int64_t *pivots)
{
    plait_job part = plait_job_on_first_mesh(job);
    int64_t singular_at = -1;
    if (part.inside) {
        plait_working kept = open_matrix(&part, a);
        singular_at = factor_with_room(&part, kept.array, pivots);
        plait_working_close(&part, &kept);
    }
    plait_job_record(job, part.status);
    plait_job_share(job, plait_list_on(a.dist.mesh, PLAIT_INT64, 1, &singular_at));
    plait_job_fail_at(job, singular_at, "the matrix is singular: the pivot is zero or NaN");
}

plait_status plait_lu(plait_array a, int64_t *pivots, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_require_whole(&job, "a", a);
    const bool empty = a.dist.rows == 0 || a.dist.cols == 0;
    plait_job_require(&job, pivots || empty, "pivots is NULL");
    if (plait_job_begin(&job) && !empty && pivots)
        plait_factor_lu(&job, a, pivots);
    return plait_job_end_at(&job, failed_at);
}
