/* Norms. Each rank works on its own share, in double precision, and the results travel with the
 * agreement. */
#include "linalg/blas/algorithms.h"

#include <math.h>

/* How many of its columns this rank answers for: of duplicates, only the first counts. */
static int64_t own_columns(const plait_stairs *stairs, const plait_dist *dist)
{
    return plait_is_first_duplicate(dist) ? stairs->share.cols : 0;
}

static double frobenius_norm(plait_job *job, const plait_array *a)
{
    plait_squares sum = {0};
    const plait_stairs stairs = plait_stairs_in(a);
    for (int64_t j = 0, cols = own_columns(&stairs, &a->dist); j < cols; j++)
        plait_squares_add(&sum, plait_stairs_column(&stairs, j));
    plait_job_combine_reals(job, a->dist.mesh, PLAIT_SUM, 3, &sum);
    return plait_squares_root(sum);
}

static double largest_in_grid(plait_job *job, const plait_array *a)
{
    double largest = 0;
    const plait_stairs stairs = plait_stairs_in(a);
    for (int64_t j = 0; j < stairs.share.cols; j++)
        largest = plait_dense_largest_modulus(plait_stairs_column(&stairs, j), largest);
    plait_job_combine_reals(job, a->dist.mesh, PLAIT_MAX, 1, &largest);
    return largest;
}

static void sum_local_rows(const plait_array *a, double *sums)
{
    const plait_stairs stairs = plait_stairs_in(a);
    for (int64_t j = 0, cols = own_columns(&stairs, &a->dist); j < cols; j++) {
        const plait_span run = plait_stairs_run(&stairs, j);
        if (plait_span_length(run) > 0)
            stairs.share.routines->add_moduli(
                (int)plait_span_length(run), plait_dense_column(stairs.share, run.first, j),
                sums + (stairs.transposed ? j : run.first), stairs.transposed ? 0 : 1);
    }
}

static double sum_of_only_row(plait_job *job, const plait_array *a)
{
    double sum = 0;
    sum_local_rows(a, &sum);
    plait_job_combine_reals(job, a->dist.mesh, PLAIT_SUM, 1, &sum);
    return sum;
}

static double largest_row_sum(plait_job *job, const plait_array *a)
{
    if (a->dist.rows == 1 || a->dist.cols == 1)
        return (a->dist.rows == 1 ? sum_of_only_row : largest_in_grid)(job, a);
    const bool rows_are_whole = plait_parts_along(a->dist, PLAIT_COLS) == 1;
    plait_workspace space = plait_workspace_for(job);
    plait_array partial, sums;
    plait_reserve_as(&space, plait_beside(a->dist, PLAIT_ROWS, 1), PLAIT_DOUBLE, false, &partial);
    if (!rows_are_whole)
        plait_reserve_as(&space, plait_dealt_out(a->dist, PLAIT_ROWS, 1), PLAIT_DOUBLE, false,
                         &sums);
    if (!plait_workspace_open(&space))
        return 0;
    plait_dense_scale(0, plait_dense_of(partial));
    sum_local_rows(a, partial.data);
    if (!rows_are_whole)
        plait_job_sum(job, 1, partial, 0, sums);
    const double largest =
        plait_job_ok(job) ? largest_in_grid(job, rows_are_whole ? &partial : &sums) : 0;
    plait_workspace_close(&space);
    return largest;
}

static double on_grid(plait_job *job, double (*norm_of)(plait_job *, const plait_array *),
                      const plait_array *a)
{
    if (plait_is_grid(&a->dist))
        return norm_of(job, a);
    plait_working grid = plait_working_grid(job, *a, PLAIT_READ);
    const double norm = plait_job_ok(job) ? norm_of(job, &grid.array) : 0;
    plait_working_close(job, &grid);
    return norm;
}

double plait_largest_modulus(plait_job *job, plait_array a)
{
    return on_grid(job, largest_in_grid, &a);
}

static double norm_of(plait_job *job, plait_norm_kind kind, const plait_array *a)
{
    switch (kind) {
    case PLAIT_NORM_MAX:
        return on_grid(job, largest_in_grid, a);
    case PLAIT_NORM_ONE:
        return on_grid(job, largest_row_sum, (plait_array[]){plait_transposed(*a)});
    case PLAIT_NORM_INFINITY:
        return on_grid(job, largest_row_sum, a);
    default:
        return on_grid(job, frobenius_norm, a);
    }
}

plait_status plait_norm(plait_norm_kind kind, plait_array a, double *norm)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_require(&job, kind >= PLAIT_NORM_MAX && kind <= PLAIT_NORM_FROBENIUS,
                      "kind is %d, which is not a plait_norm_kind", (int)kind);
    plait_job_value(&job, "kind", kind);
    plait_job_require(&job, norm != NULL, "norm is NULL");
    const double value = plait_job_begin_ahead(&job) ? norm_of(&job, kind, &a) : 0;
    if (norm && plait_job_confirm(&job))
        *norm = value;
    return plait_job_end(&job);
}
