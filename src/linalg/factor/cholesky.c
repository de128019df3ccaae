/* The blocked, right-looking Cholesky factorisation. */
#include "linalg/factor/factor.h"

typedef struct cholesky_room {
    plait_pipeline pipe;
    plait_array diagonal; /* on every rank */
    plait_array panel;    /* dealt over all ranks */
} cholesky_room;

/* Every rank factors the block itself, which is quicker than waiting for one that does. They
 * compare outcomes, since unlike processors may round differently. */
static int64_t factor_everywhere(plait_job *job, plait_array diagonal)
{
    const int64_t failed = plait_dense_cholesky(plait_dense_of(diagonal));
    return plait_job_first(job, diagonal.dist.mesh, failed < 0 ? INT64_MAX : failed);
}

/* Returns the column at which a proved not to be positive definite, or -1. */
static int64_t factor(plait_job *job, plait_array a, int64_t width, cholesky_room *room)
{
    for (int64_t k = 0; k < a.dist.rows && plait_job_ok(job); k += width) {
        const plait_blocks p = plait_partition(a, k, width);
        const int64_t w = p.a11.dist.rows, rest = p.a22.dist.rows;
        const plait_array diagonal = plait_view(room->diagonal, 0, 0, w, w);
        const plait_array panel = plait_view(room->panel, k + w, 0, rest, w);
        const plait_array beside_rows = plait_pipeline_rows(&room->pipe, k + w, rest, w);
        const plait_array beside_cols = plait_pipeline_cols(&room->pipe, k + w, rest, w);

        /* A11 = chol(A11) */
        plait_job_copy(job, p.a11, diagonal);
        const int64_t failed = factor_everywhere(job, diagonal);
        if (failed >= 0)
            return k + failed;

        /* A21 = A21 inv(A11)^H, solved as a multivector so that every rank works */
        plait_job_copy(job, p.a21, panel);
        const plait_triangle l11 = plait_dense_lower(plait_dense_of(diagonal), PLAIT_NON_UNIT);
        plait_dense_solve_right(plait_dense_of(panel), plait_triangle_adjoint(l11));

        /* A22 -= A21 A21^H */
        plait_parcel parcel = {0};
        plait_parcel_add(&parcel, diagonal, p.a11);
        plait_parcel_add(&parcel, panel, p.a21);
        plait_parcel_add(&parcel, panel, beside_rows);
        plait_parcel_add(&parcel, panel, beside_cols);
        plait_pipeline_send(&room->pipe, &parcel);
        plait_pipeline_update(&room->pipe,
                              (plait_update){-1, beside_rows, plait_adjoint(beside_cols), 1, p.a22},
                              width);
    }
    return -1;
}

static int64_t factor_with_room(plait_job *job, plait_array a)
{
    const int64_t n = a.dist.rows, width = plait_job_width(job, n < 1500 ? 64 : 128, n);
    plait_workspace space = plait_workspace_for(job);
    cholesky_room room;
    plait_pipeline_reserve(&room.pipe, &space, a.dist, (plait_panel_shape){width, n, false, false});
    plait_reserve(&space, plait_everywhere(a.dist.mesh, width, width), &room.diagonal);
    plait_reserve(&space, plait_dealt_out(a.dist, PLAIT_ROWS, width), &room.panel);
    if (!plait_workspace_open(&space))
        return -1;
    const int64_t failed = factor(job, a, width, &room);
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
