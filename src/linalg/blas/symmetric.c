/* Symmetric and Hermitian products, each as one or two products of trapezoids. */
#include "linalg/blas/algorithms.h"

#include <complex.h>

enum { FEW_COLUMNS = 4 };

typedef plait_array mirror(plait_array a); /* plait_transposed or plait_adjoint */

static int64_t find_complex(const void *context, plait_stretch stretch)
{
    (void)context;
    for (int64_t i = 0; i < stretch.entries.rows; i++) {
        if (cimag(plait_dense_get(stretch.entries, i, 0)) != 0)
            return i;
    }
    return -1;
}

static bool has_complex_diagonal(plait_job *job, plait_array a)
{
    return plait_routines_for(a.type)->is_complex &&
           plait_job_first(job, a.dist.mesh, plait_visit_diagonal(a, find_complex, NULL)) >= 0;
}

/* The shares of b and c, beside the rows and the columns of a triangle. */
typedef struct thin_product {
    bool hermitian;
    plait_dense b_by_rows, b_by_cols, c_by_rows, c_by_cols;
} thin_product;

/* The time goes into reading the triangle, so use each strip both ways while it is in the cache. */
static void add_both_ways(const void *context, plait_dense piece, int64_t row, int64_t col)
{
    const thin_product *p = context;
    plait_dense_multiply(1, piece, plait_dense_rows(p->b_by_cols, col, piece.cols), 1,
                         plait_dense_rows(p->c_by_rows, row, piece.rows));
    plait_dense_multiply(1, (p->hermitian ? plait_dense_adjoint : plait_dense_transposed)(piece),
                         plait_dense_rows(p->b_by_rows, row, piece.rows), 1,
                         plait_dense_rows(p->c_by_cols, col, piece.cols));
}

static int64_t add_diagonal(const void *context, plait_stretch stretch)
{
    const thin_product *p = context;
    const int64_t n = stretch.entries.rows;
    plait_dense_add_weighted(stretch.entries, p->hermitian,
                             plait_dense_rows(p->b_by_rows, stretch.row, n),
                             plait_dense_rows(p->c_by_rows, stretch.row, n));
    return -1;
}

static void multiply_in_one_pass(plait_job *job, bool hermitian, plait_scalar alpha, plait_array a,
                                 plait_array b, plait_scalar beta, plait_array c)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array b_by_rows, b_by_cols, c_by_rows, c_by_cols;
    plait_reserve(&space, plait_beside(a.dist, PLAIT_ROWS, b.dist.cols), &b_by_rows);
    plait_reserve(&space, plait_beside(a.dist, PLAIT_COLS, b.dist.cols), &b_by_cols);
    plait_reserve(&space, b_by_rows.dist, &c_by_rows);
    plait_reserve(&space, b_by_cols.dist, &c_by_cols);
    if (!plait_workspace_open(&space))
        return;
    plait_parcel parcel = {0};
    const thin_product p = {hermitian, plait_dense_of(plait_parcel_fetch(&parcel, b, b_by_rows)),
                            plait_dense_of(plait_parcel_fetch(&parcel, b, b_by_cols)),
                            plait_dense_of(c_by_rows), plait_dense_of(c_by_cols)};
    plait_job_deliver(job, &parcel);
    plait_dense_scale(0, p.c_by_rows);
    plait_dense_scale(0, p.c_by_cols);
    plait_share_cover(plait_without_diagonal(a), PLAIT_READ_TWICE, add_both_ways, &p);
    plait_visit_diagonal(a, add_diagonal, &p);
    plait_job_sum(job, alpha, c_by_rows, beta, c);
    plait_job_sum(job, alpha, c_by_cols, 1, c);
    plait_workspace_close(&space);
}

static void multiply_by_halves(plait_job *job, mirror *mirrored, plait_scalar alpha, plait_array a,
                               plait_array b, plait_scalar beta, plait_array c)
{
    const bool hermitian = mirrored == plait_adjoint;
    plait_working half = {.array = a};
    if (alpha != 0 && b.dist.rows > 0 && b.dist.cols <= FEW_COLUMNS) {
        half = plait_working_open(job, a, (plait_usage){PLAIT_READ, 4 * (double)b.dist.cols, true});
        multiply_in_one_pass(job, hermitian, alpha, half.array, b, beta, c);
        plait_working_close(job, &half);
        return;
    }
    /* Imaginary parts on the diagonal are rare, and the operand is not ours to change. */
    if (hermitian && alpha != 0 && has_complex_diagonal(job, a)) {
        half = plait_working_copy(job, a, plait_even_layout(a.dist), PLAIT_READ);
        if (plait_job_ok(job))
            plait_make_diagonal_real(half.array);
    }
    plait_multiply(job, alpha, half.array, b, beta, c);
    plait_multiply(job, alpha, mirrored(plait_without_diagonal(half.array)), b, 1, c);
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
