/* Symmetric and Hermitian products, each as one or two products of trapezoids. */
#include "linalg/blas/algorithms.h"

#include <complex.h>

enum { FEW_COLUMNS = 4, STRIP_ENTRIES = 1 << 16 };

typedef plait_array mirror(plait_array a); /* plait_transposed or plait_adjoint */

static bool is_not_real(plait_dense entry)
{
    return cimag(plait_dense_get(entry, 0, 0)) != 0;
}

static bool has_complex_diagonal(plait_job *job, plait_array a)
{
    return plait_routines_for(a.type)->is_complex &&
           plait_job_first(job, a.dist.mesh, plait_visit_diagonal(a, is_not_real)) >= 0;
}

/* With few columns the time goes into reading the triangle, so use each strip of it both ways while
 * it is in the cache. */
static void multiply_in_one_pass(plait_job *job, mirror *mirrored, plait_scalar alpha,
                                 plait_array a, plait_array b, plait_scalar beta, plait_array c)
{
    const int64_t n = b.dist.rows;
    plait_workspace space = plait_workspace_for(job);
    plait_array b_by_rows, b_by_cols, c_by_rows, c_by_cols;
    plait_reserve(&space, plait_beside(a.dist, PLAIT_ROWS, b.dist.cols), &b_by_rows);
    plait_reserve(&space, plait_beside(a.dist, PLAIT_COLS, b.dist.cols), &b_by_cols);
    plait_reserve(&space, b_by_rows.dist, &c_by_rows);
    plait_reserve(&space, b_by_cols.dist, &c_by_cols);
    if (!plait_workspace_open(&space))
        return;
    plait_parcel parcel = {0};
    b_by_rows = plait_parcel_fetch(&parcel, b, b_by_rows);
    b_by_cols = plait_parcel_fetch(&parcel, b, b_by_cols);
    plait_job_deliver(job, &parcel);
    plait_share_clear(c_by_rows);
    plait_share_clear(c_by_cols);

    const plait_array strict = plait_without_diagonal(a);
    const int64_t strip =
        plait_job_width(job, STRIP_ENTRIES / n + 16, n) * plait_mesh_size(a.dist.mesh);
    const bool down = !plait_is_row_major(a);
    for (int64_t first = 0; first < n; first += strip) {
        const int64_t count = plait_least(strip, n - first);
        const int64_t i = down ? 0 : first, rows = down ? n : count;
        const int64_t j = down ? first : 0, cols = down ? count : n;
        plait_share_multiply(1, plait_view(a, i, j, rows, cols), plait_rows(b_by_cols, j, cols), 1,
                             plait_rows(c_by_rows, i, rows));
        plait_share_multiply(1, mirrored(plait_view(strict, i, j, rows, cols)),
                             plait_rows(b_by_rows, i, rows), 1, plait_rows(c_by_cols, j, cols));
    }
    plait_job_sum(job, alpha, c_by_rows, beta, c);
    plait_job_sum(job, alpha, c_by_cols, 1, c);
    plait_workspace_close(&space);
}

static void multiply_by_halves(plait_job *job, mirror *mirrored, plait_scalar alpha, plait_array a,
                               plait_array b, plait_scalar beta, plait_array c)
{
    const bool thin = alpha != 0 && b.dist.rows > 0 && b.dist.cols <= FEW_COLUMNS;
    plait_working half = {.array = a};
    /* Imaginary parts on the diagonal are rare, and the operand is not ours to change. */
    if (mirrored == plait_adjoint && alpha != 0 && has_complex_diagonal(job, a)) {
        half = plait_working_copy(job, a, plait_even_layout(a.dist), PLAIT_READ);
        if (plait_job_ok(job))
            plait_make_diagonal_real(half.array);
    } else if (thin) {
        half = plait_working_open(job, a, (plait_usage){PLAIT_READ, 4 * (double)b.dist.cols, true});
    }
    if (thin) {
        multiply_in_one_pass(job, mirrored, alpha, half.array, b, beta, c);
    } else {
        plait_multiply(job, alpha, half.array, b, beta, c);
        plait_multiply(job, alpha, mirrored(plait_without_diagonal(half.array)), b, 1, c);
    }
    plait_working_close(job, &half);
}

static plait_status symmetric_product(const char *call, bool on_vectors, mirror *mirrored,
                                      plait_side side, plait_scalar alpha, plait_array a,
                                      plait_array b, plait_scalar beta, plait_array c)
{
    const char *b_name = on_vectors ? "x" : "b", *c_name = on_vectors ? "y" : "c";
    const int64_t m = side == PLAIT_RIGHT ? b.dist.rows : a.dist.rows;
    const int64_t n = side == PLAIT_RIGHT ? a.dist.cols : on_vectors ? 1 : b.dist.cols;
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, b_name, b);
    plait_job_writes(&job, c_name, c);
    plait_job_side(&job, side);
    plait_job_require_triangle(&job, "a", a);
    plait_job_require_shape(&job, b_name, b, m, n);
    plait_job_require_shape(&job, c_name, c, m, n);
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    if (!plait_job_begin(&job))
        return plait_job_end(&job);
    if (side == PLAIT_LEFT)
        multiply_by_halves(&job, mirrored, alpha, a, b, beta, c);
    else
        multiply_by_halves(&job, mirrored, alpha, plait_transposed(a), plait_transposed(b), beta,
                           plait_transposed(c));
    return plait_job_end(&job);
}

plait_status plait_symv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    return symmetric_product(__func__, true, plait_transposed, PLAIT_LEFT, alpha, a, x, beta, y);
}

plait_status plait_hemv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    return symmetric_product(__func__, true, plait_adjoint, PLAIT_LEFT, alpha, a, x, beta, y);
}

plait_status plait_symm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                        plait_scalar beta, plait_array c)
{
    return symmetric_product(__func__, false, plait_transposed, side, alpha, a, b, beta, c);
}

plait_status plait_hemm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                        plait_scalar beta, plait_array c)
{
    return symmetric_product(__func__, false, plait_adjoint, side, alpha, a, b, beta, c);
}

/* b is NULL for an update of rank k, rather than 2k. */
static plait_status rank_update(const char *call, mirror *mirrored, plait_scalar alpha,
                                plait_array a, const plait_array *b, plait_scalar beta,
                                plait_array c)
{
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, "a", a);
    if (b)
        plait_job_reads(&job, "b", *b);
    plait_job_writes(&job, "c", c);
    if (b)
        plait_job_require_shape(&job, "b", *b, a.dist.rows, a.dist.cols);
    plait_job_require_shape(&job, "c", c, a.dist.rows, a.dist.rows);
    plait_job_lower_half(&job, "c", c);
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    if (!plait_job_begin(&job))
        return plait_job_end(&job);

    const bool hermitian = mirrored == plait_adjoint;
    plait_multiply(&job, alpha, a, mirrored(b ? *b : a), beta, c);
    if (b)
        plait_multiply(&job, hermitian ? conj(alpha) : alpha, *b, mirrored(a), 1, c);
    if (hermitian && plait_job_ok(&job))
        plait_make_diagonal_real(c);
    return plait_job_end(&job);
}

plait_status plait_syrk(plait_scalar alpha, plait_array a, plait_scalar beta, plait_array c)
{
    return rank_update(__func__, plait_transposed, alpha, a, NULL, beta, c);
}

plait_status plait_herk(double alpha, plait_array a, double beta, plait_array c)
{
    return rank_update(__func__, plait_adjoint, alpha, a, NULL, beta, c);
}

plait_status plait_syr2k(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                         plait_array c)
{
    return rank_update(__func__, plait_transposed, alpha, a, &b, beta, c);
}

plait_status plait_her2k(plait_scalar alpha, plait_array a, plait_array b, double beta,
                         plait_array c)
{
    return rank_update(__func__, plait_adjoint, alpha, a, &b, beta, c);
}
