/* Norms. Each rank works on its own share, in double precision. */
#include "linalg/blas/algorithms.h"

#include <complex.h>
#include <math.h>

enum { PIECE = 2048 };

/* Terms between these have squares that can be summed as they are. */
static const double SMALL = 0x1p-480, LARGE = 0x1p480, RESCALE = 0x1p600;

static void add_square(plait_squares *sum, double term)
{
    if (term > LARGE)
        sum->huge += (term / RESCALE) * (term / RESCALE);
    else if (term < SMALL)
        sum->tiny += (term * RESCALE) * (term * RESCALE);
    else
        sum->ordinary += term * term; /* or a NaN */
}

bool plait_sum_is_in_range(const plait_routines *routines, plait_scalar sum)
{
    const double size = fabs(creal(sum)) + fabs(cimag(sum));
    return size > routines->tiny * 0x1p64 && size <= routines->huge;
}

void plait_squares_add(plait_squares *sum, plait_dense column)
{
    const plait_routines *routines = column.routines;
    for (int64_t first = 0; first < column.rows && column.cols > 0; first += PIECE) {
        const int n = (int)plait_least(PIECE, column.rows - first);
        const plait_strided x = plait_dense_column(column, first, 0);
        const double square = creal(routines->dot(n, true, x, x));
        if (plait_sum_is_in_range(routines, square)) {
            add_square(sum, sqrt(square));
            continue;
        }
        for (int64_t i = first; i < first + n; i++) {
            const plait_scalar entry = plait_dense_get(column, i, 0);
            add_square(sum, fabs(creal(entry)));
            add_square(sum, fabs(cimag(entry)));
        }
    }
}

double plait_squares_root(plait_squares sum)
{
    if (isnan(sum.ordinary))
        return NAN;
    return hypot(hypot(sqrt(sum.tiny) / RESCALE, sqrt(sum.ordinary)), sqrt(sum.huge) * RESCALE);
}

static double frobenius_norm(plait_job *job, plait_array a)
{
    plait_squares sum = {0};
    const plait_stairs stairs = plait_stairs_of(a);
    const int64_t cols = plait_duplicates_of(a.dist).index == 0 ? stairs.share.cols : 0;
    for (int64_t j = 0; j < cols; j++)
        plait_squares_add(&sum, plait_stairs_column(&stairs, j));
    plait_job_combine(job, PLAIT_SUM, plait_list_on(a.dist.mesh, PLAIT_DOUBLE, 3, &sum));
    return plait_squares_root(sum);
}

static double largest_modulus(plait_job *job, plait_array a)
{
    plait_entry largest = {0};
    if (plait_job_ok(job))
        plait_job_record(job, plait_find_largest(a, &largest));
    return largest.magnitude;
}

static void sum_local_rows(plait_array a, double *sums)
{
    const plait_stairs stairs = plait_stairs_of(a);
    for (int64_t j = 0; j < stairs.share.cols; j++) {
        const plait_span run = plait_stairs_run(&stairs, j);
        if (plait_span_length(run) > 0)
            stairs.share.routines->add_moduli(
                (int)plait_span_length(run), plait_dense_column(stairs.share, run.first, j),
                sums + (stairs.transposed ? j : run.first), stairs.transposed ? 0 : 1);
    }
}

static double largest_row_sum(plait_job *job, plait_array a)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array partial, sums;
    plait_reserve_as(&space, plait_beside(a.dist, PLAIT_ROWS, 1), PLAIT_DOUBLE, false, &partial);
    plait_reserve_as(&space, plait_dealt_out(a.dist, PLAIT_ROWS, 1), PLAIT_DOUBLE, false, &sums);
    if (!plait_workspace_open(&space))
        return 0;
    plait_dense_scale(0, plait_dense_of(partial));
    if (plait_duplicates_of(a.dist).index == 0)
        sum_local_rows(a, partial.data);
    plait_job_sum(job, 1, partial, 0, sums);
    const double largest = largest_modulus(job, sums);
    plait_workspace_close(&space);
    return largest;
}

static double norm_of(plait_job *job, plait_norm_kind kind, plait_array a)
{
    if (kind == PLAIT_NORM_MAX)
        return largest_modulus(job, a);
    if (kind == PLAIT_NORM_ONE)
        a = plait_transposed(a);
    plait_working grid = plait_working_grid(job, a);
    double norm = 0;
    if (plait_job_ok(job))
        norm = (kind == PLAIT_NORM_FROBENIUS ? frobenius_norm : largest_row_sum)(job, grid.array);
    plait_working_close(job, &grid);
    return norm;
}

plait_status plait_norm(plait_norm_kind kind, plait_array a, double *norm)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_require(&job, kind >= PLAIT_NORM_MAX && kind <= PLAIT_NORM_FROBENIUS,
                      "kind is %d, which is not a plait_norm_kind", (int)kind);
    plait_job_value(&job, "kind", kind);
    plait_job_require(&job, norm != NULL, "norm is NULL");
    const double value = plait_job_begin(&job) ? norm_of(&job, kind, a) : 0;
    if (norm && plait_job_ok(&job))
        *norm = value;
    return plait_job_end(&job);
}
