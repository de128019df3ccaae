/* Level 1, apart from the norms. */
#include "base/tuning_linalg.h"
#include "linalg/blas/algorithms.h"

#include <complex.h>

/* Long sums are added up in double precision from pieces of this length. */
enum { SUM_PIECE = 4096 };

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
            plait_job_batch(
                job, 2, (plait_move[]){plait_move_copy(one, other), plait_move_copy(other, one)});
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

static void scale_rows(plait_job *job, plait_array d, plait_array a)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array weights;
    plait_reserve(&space, plait_beside(a.dist, PLAIT_ROWS, 1), &weights);
    if (!plait_workspace_open(&space))
        return;
    plait_small_batch batch = plait_small_batch_empty();
    const plait_array fetched = plait_small_batch_fetch(&batch, d, weights);
    plait_job_deliver(job, &batch);
    if (plait_job_confirm(job))
        plait_share_scale_rows(plait_dense_of(fetched), a);
    plait_workspace_close(&space);
}

plait_status plait_scale_by_diagonal(plait_side side, plait_array d, plait_array a)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "d", d);
    plait_job_writes(&job, "a", a);
    plait_job_side(&job, side);
    if (side == PLAIT_RIGHT)
        a = plait_transposed(a);
    plait_job_require_shape(&job, "d", d, a.dist.rows, 1);
    if (!plait_job_begin_ahead(&job))
        return plait_job_end(&job);
    plait_working grid = plait_working_grid(&job, a, PLAIT_UPDATE);
    if (plait_job_ok(&job))
        scale_rows(&job, d, grid.array);
    plait_working_close(&job, &grid);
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
static plait_scalar dot_of_shares(const plait_array *x, const plait_array *y)
{
    const plait_stairs stairs = plait_stairs_in(x);
    const plait_dense one = stairs.share, share = plait_share_of(y);
    const plait_dense other = stairs.transposed ? plait_dense_transposed(share) : share;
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

static plait_scalar dot_of_aligned(plait_job *job, const plait_array *x, const plait_array *y)
{
    plait_scalar sum = plait_is_first_duplicate(&x->dist) ? dot_of_shares(x, y) : 0;
    plait_job_combine_reals(job, x->dist.mesh, PLAIT_SUM, 2, &sum);
    return sum;
}

static plait_scalar dot_product(plait_job *job, const plait_array *x, const plait_array *y)
{
    if (plait_same_places(&x->dist, &y->dist))
        return dot_of_aligned(job, x, y);
    plait_working first = plait_working_grid(job, *x, PLAIT_READ);
    plait_working second = plait_working_copy(job, *y, first.array.dist, PLAIT_READ);
    const plait_scalar sum =
        plait_job_ok(job) ? dot_of_aligned(job, &first.array, &second.array) : 0;
    plait_working_close(job, &second);
    plait_working_close(job, &first);
    return sum;
}

static plait_status end_with(plait_job *job, plait_scalar value, plait_scalar *result)
{
    if (result && plait_job_confirm(job))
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
    if (plait_traits_of(&y).trapezoid)
        x = plait_cut_like(x, y);
    return end_with(&job, plait_job_begin_ahead(&job) ? dot_product(&job, &x, &y) : 0, dot);
}

static int64_t add_up(const void *context, plait_stretch stretch)
{
    plait_scalar *sum = *(plait_scalar *const *)context;
    for (int64_t i = 0; i < stretch.entries.rows; i++)
        *sum += plait_dense_get(stretch.entries, i, 0);
    return -1;
}

/* Duplicates of tiles and diagonals cannot be told apart, but those of a copy can. */
static void add_up_a_copy(plait_job *job, plait_array diagonal, plait_scalar *sum)
{
    plait_working grid = plait_working_grid(job, diagonal, PLAIT_READ);
    if (plait_job_ok(job)) {
        const plait_stairs stairs = plait_stairs_in(&grid.array);
        for (int64_t j = 0; j < stairs.share.cols; j++)
            add_up(&sum, (plait_stretch){.entries = plait_stairs_column(&stairs, j)});
    }
    plait_working_close(job, &grid);
}

static plait_scalar sum_of_diagonal(plait_job *job, const plait_array *a)
{
    plait_scalar sum = 0, *const total = &sum;
    if (!plait_is_grid(&a->dist))
        add_up_a_copy(job, plait_diagonal(*a, 0), &sum);
    else if (plait_is_first_duplicate(&a->dist))
        plait_visit_diagonal(*a, add_up, &total);
    plait_job_combine_reals(job, a->dist.mesh, PLAIT_SUM, 2, &sum);
    return sum;
}

plait_status plait_trace(plait_array a, plait_scalar *trace)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    plait_job_require(&job, trace != NULL, "trace is NULL");
    return end_with(&job, plait_job_begin_ahead(&job) ? sum_of_diagonal(&job, &a) : 0, trace);
}
