/* Level 1, apart from the norms. */
#include "linalg/blas/algorithms.h"

#include <complex.h>

/* Long sums are added up in double precision from pieces of this length. */
enum { SUM_PIECE = 4096, SWAP_ENTRIES = 1 << 18 };

plait_status plait_scale(plait_scalar alpha, plait_array a)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_alpha(&job, alpha);
    if (plait_job_begin(&job))
        plait_job_scale(&job, alpha, a);
    return plait_job_end(&job);
}

/* Two moves that cross need scratch as large as their data, so take it piece by piece. */
static void swap_pieces(plait_job *job, plait_array a, plait_array b)
{
    const int64_t m = a.dist.rows, n = a.dist.cols;
    const int64_t entries = (int64_t)SWAP_ENTRIES * plait_mesh_size(a.dist.mesh);
    const int64_t height = plait_greatest(1, plait_least(m, entries)), width = entries / height;
    for (int64_t j = 0; j < n && m > 0 && plait_job_ok(job); j += width) {
        for (int64_t i = 0; i < m; i += height) {
            const int64_t rows = plait_least(height, m - i), cols = plait_least(width, n - j);
            const plait_array one = plait_view(a, i, j, rows, cols);
            const plait_array other = plait_view(b, i, j, rows, cols);
            plait_parcel parcel = {0};
            plait_parcel_add(&parcel, one, other);
            plait_parcel_add(&parcel, other, one);
            plait_job_deliver(job, &parcel);
        }
    }
}

static bool lie_together(plait_array a, plait_array b)
{
    return !plait_array_traits(a).trapezoid && !plait_array_traits(b).trapezoid &&
           plait_dist_is_grid(a.dist) && plait_dist_same(a.dist, b.dist);
}

plait_status plait_swap(plait_array a, plait_array b)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_writes(&job, "b", b);
    plait_job_require_shape(&job, "b", b, a.dist.rows, a.dist.cols);
    if (!plait_job_begin(&job))
        return plait_job_end(&job);
    if (lie_together(a, b))
        plait_dense_swap(plait_dense_of(a), plait_dense_of(b));
    else
        swap_pieces(&job, a, b);
    return plait_job_end(&job);
}

static int64_t make_ones(const void *context, plait_stretch stretch)
{
    (void)context;
    for (int64_t i = 0; i < stretch.entries.rows; i++)
        plait_dense_set(stretch.entries, i, 0, 1);
    return -1;
}

void plait_make_identity(plait_array a)
{
    if (plait_dist_is_grid(a.dist))
        plait_share_clear(a);
    else
        plait_fill(a, 0);
    plait_visit_diagonal(a, make_ones, NULL);
}

plait_status plait_set_identity(plait_array a)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    if (plait_job_begin(&job))
        plait_make_identity(a);
    return plait_job_end(&job);
}

static int64_t make_real(const void *context, plait_stretch stretch)
{
    (void)context;
    for (int64_t i = 0; i < stretch.entries.rows; i++)
        plait_dense_set(stretch.entries, i, 0, creal(plait_dense_get(stretch.entries, i, 0)));
    return -1;
}

void plait_make_diagonal_real(plait_array a)
{
    if (plait_routines_for(a.type)->is_complex)
        plait_visit_diagonal(a, make_real, NULL);
}

/* y has the layout of x, and at least its entries. */
static plait_scalar dot_of_shares(plait_array x, plait_array y)
{
    const plait_stairs stairs = plait_stairs_of(x);
    const plait_dense one = stairs.share;
    const plait_dense other = plait_dense_of(stairs.transposed ? plait_transposed(y) : y);
    plait_scalar sum = 0;
    for (int64_t j = 0; j < one.cols; j++) {
        const plait_span run = plait_stairs_run(&stairs, j);
        for (int64_t i = run.first; i < run.end; i += SUM_PIECE)
            sum += one.routines->dot(
                (int)plait_least(SUM_PIECE, run.end - i), one.conjugated != other.conjugated,
                plait_dense_column(one, i, j), plait_dense_column(other, i, j));
    }
    return other.conjugated ? conj(sum) : sum;
}

static plait_scalar dot_product(plait_job *job, plait_array x, plait_array y)
{
    const plait_traits of_y = plait_array_traits(y);
    plait_working first =
        plait_working_grid(job, plait_upper(plait_lower(x, of_y.highest), of_y.lowest));
    plait_working second = {.array = y};
    if (!plait_dist_same(first.array.dist, y.dist))
        second = plait_working_copy(job, y, first.array.dist, PLAIT_READ);
    plait_scalar sum = 0;
    if (plait_job_ok(job) && plait_duplicates_of(first.array.dist).index == 0)
        sum = dot_of_shares(first.array, second.array);
    plait_job_combine(job, PLAIT_SUM, plait_list_on(x.dist.mesh, PLAIT_COMPLEX_DOUBLE, 1, &sum));
    plait_working_close(job, &second);
    plait_working_close(job, &first);
    return sum;
}

static plait_status end_with(plait_job *job, plait_scalar value, plait_scalar *result)
{
    if (result && plait_job_ok(job))
        *result = value;
    return plait_job_end(job);
}

plait_status plait_dot(plait_array x, plait_array y, plait_scalar *dot)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "x", x);
    plait_job_reads(&job, "y", y);
    plait_job_require_shape(&job, "y", y, x.dist.rows, x.dist.cols);
    plait_job_require(&job, dot != NULL, "dot is NULL");
    return end_with(&job, plait_job_begin(&job) ? dot_product(&job, x, y) : 0, dot);
}

static plait_scalar sum_of_vector(plait_job *job, plait_array x)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array entries;
    plait_reserve(&space, plait_even_layout(x.dist), &entries);
    if (!plait_workspace_open(&space))
        return 0;
    const plait_dense mine = plait_dense_of(entries);
    plait_dense_scale(0, mine);
    plait_job_copy(job, x, entries);
    plait_scalar sum = 0;
    for (int64_t i = 0; i < mine.rows && mine.cols > 0; i++)
        sum += plait_dense_get(mine, i, 0);
    plait_workspace_close(&space);
    plait_job_combine(job, PLAIT_SUM, plait_list_on(x.dist.mesh, PLAIT_COMPLEX_DOUBLE, 1, &sum));
    return sum;
}

plait_status plait_trace(plait_array a, plait_scalar *trace)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_require(&job, trace != NULL, "trace is NULL");
    return end_with(&job, plait_job_begin(&job) ? sum_of_vector(&job, plait_diagonal(a, 0)) : 0,
                    trace);
}
