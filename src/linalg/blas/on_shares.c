/* The local counterparts: the same checks as the collective calls, and the same local routines. */
#include "linalg/blas/algorithms.h"

#include <inttypes.h>

/* Requires that this rank holds the same rows of both. */
static void require_aligned(plait_job *job, plait_dist one, plait_dist other, const char *what)
{
    const int64_t count = plait_local_rows(one);
    bool aligned = plait_local_rows(other) == count;
    if (!plait_dist_same(plait_beside(one, PLAIT_ROWS, 1), plait_beside(other, PLAIT_ROWS, 1))) {
        for (int64_t i = 0; aligned && i < count; i++)
            aligned = plait_global_row(one, i) == plait_global_row(other, i);
    }
    plait_job_require(job, aligned, "%s are not aligned on this rank", what);
}

static void require_all_rows(plait_job *job, const char *name, plait_dist dist, const char *lines)
{
    plait_job_require(job, plait_local_rows(dist) == dist.rows,
                      "this rank holds %" PRId64 " of the %" PRId64 " %s of %s, but needs all",
                      plait_local_rows(dist), dist.rows, lines, name);
}

static void require_all(plait_job *job, const char *name, plait_dist dist)
{
    require_all_rows(job, name, dist, "rows");
    require_all_rows(job, name, plait_dist_transposed(dist), "columns");
}

plait_status plait_local_gemm(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                              plait_array c)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, "b", b);
    plait_job_writes(&job, "c", c);
    plait_job_require_shape(&job, "b", b, a.dist.cols, b.dist.cols);
    plait_job_require_shape(&job, "c", c, a.dist.rows, b.dist.cols);
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    const int trapezoids = plait_array_traits(a).trapezoid + plait_array_traits(b).trapezoid +
                           plait_array_traits(c).trapezoid;
    plait_job_require(&job, trapezoids <= 1, "only one of a, b and c may be a trapezoid");
    if (!plait_job_begin_locally(&job))
        return plait_job_end(&job);

    require_aligned(&job, a.dist, c.dist, "the rows of a and c");
    require_aligned(&job, plait_dist_transposed(b.dist), plait_dist_transposed(c.dist),
                    "the columns of b and c");
    require_aligned(&job, plait_dist_transposed(a.dist), b.dist,
                    "the columns of a and the rows of b");
    if (plait_job_ok(&job))
        plait_share_multiply(alpha, a, b, beta, c);
    return plait_job_end(&job);
}

/* Whether there is work to do. t and b come back with t on the left. */
static bool begin_triangular(plait_job *job, plait_side side, plait_unit unit, plait_scalar alpha,
                             plait_array *t, plait_array *b)
{
    plait_triangular_arguments(job, "b", side, unit, alpha, t, b);
    if (!plait_job_begin_locally(job))
        return false;
    require_all(job, "t", side == PLAIT_LEFT ? t->dist : plait_dist_transposed(t->dist));
    require_all_rows(job, "b", b->dist, side == PLAIT_LEFT ? "rows" : "columns");
    return plait_job_ok(job);
}

plait_status plait_local_trmm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                              plait_array b)
{
    plait_job job = plait_job_for(__func__);
    if (begin_triangular(&job, side, unit, alpha, &t, &b)) {
        plait_dense_scale(alpha, plait_dense_of(b));
        if (alpha != 0)
            plait_dense_apply(plait_triangle_of(t, unit), plait_dense_of(b));
    }
    return plait_job_end(&job);
}

plait_status plait_local_trsm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                              plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    if (!begin_triangular(&job, side, unit, alpha, &t, &b))
        return plait_job_end_at(&job, failed_at);
    if (alpha != 0 && unit == PLAIT_NON_UNIT)
        plait_job_fail_at(&job, plait_dense_first_unusable(plait_dense_diagonal(plait_dense_of(t))),
                          PLAIT_SINGULAR_TRIANGLE);
    if (plait_job_ok(&job)) {
        plait_dense_scale(alpha, plait_dense_of(b));
        if (alpha != 0)
            plait_dense_solve(plait_triangle_of(t, unit), plait_dense_of(b));
    }
    return plait_job_end_at(&job, failed_at);
}

plait_status plait_local_cholesky(plait_array a, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    const plait_array lower = plait_job_lower_half(&job, "a", a);
    if (plait_job_begin_locally(&job))
        require_all(&job, "a", a.dist);
    if (job.running && plait_job_ok(&job))
        plait_job_fail_at(&job, plait_dense_cholesky(plait_dense_of(lower)), PLAIT_INDEFINITE);
    return plait_job_end_at(&job, failed_at);
}
