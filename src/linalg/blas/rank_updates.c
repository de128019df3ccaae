/* Symmetric and Hermitian updates of rank 1, 2, k and 2k. */
#include "linalg/blas/algorithms.h"

#include <complex.h>

enum { FEW_COLUMNS = 8 };

/* c = alpha * a * b' + alpha' * b * a' + beta * c, where ' is the mirror. With one term, b is a. */
typedef struct rank_update {
    plait_mirror *mirror;
    int terms;
    plait_scalar alpha;
    plait_array a, b;
    plait_scalar beta;
    plait_array c;
} rank_update;

static plait_scalar mirrored_alpha(const rank_update *u)
{
    return u->mirror == plait_adjoint ? conj(u->alpha) : u->alpha;
}

/* With few columns the time goes into messages and into reading c, so both terms go in one
 * exchange and one pass: C += [alpha' B, alpha A] [A, B]' */
static void update_in_one_pass(plait_job *job, const rank_update *u, plait_array c)
{
    const int64_t k = u->a.dist.cols;
    plait_workspace space = plait_workspace_for(job);
    plait_array left, right;
    plait_reserve(&space, plait_beside(c.dist, PLAIT_ROWS, u->terms * k), &left);
    plait_reserve(&space, plait_beside(c.dist, PLAIT_COLS, u->terms * k), &right);
    if (!plait_workspace_open(&space))
        return;
    plait_fetch_both_ways(job, u->terms, (plait_array[]){u->a, u->b}, left, right);
    if (plait_job_confirm(job)) {
        const plait_dense both = plait_dense_of(left);
        const plait_dense a = plait_dense_cols(both, 0, plait_least(k, both.cols));
        plait_dense_scale(u->alpha, a);
        if (u->terms == 2) {
            const plait_dense b = plait_dense_cols(both, a.cols, a.cols);
            plait_dense_scale(mirrored_alpha(u), b);
            plait_dense_swap(a, b);
        }
        plait_share_multiply(1, left, u->mirror(right), u->beta, c);
    }
    plait_workspace_close(&space);
}

static void update(plait_job *job, const rank_update *u)
{
    const int64_t k = u->a.dist.cols;
    if (u->alpha != 0 && k > 0 && k <= plait_least(FEW_COLUMNS, u->c.dist.rows)) {
        const plait_usage usage = {u->beta == 0 ? PLAIT_OVERWRITE : PLAIT_UPDATE,
                                   2 * u->terms * (double)k, true};
        plait_working kept = plait_working_open(job, u->c, usage);
        update_in_one_pass(job, u, kept.array);
        plait_working_close(job, &kept);
    } else {
        plait_multiply(job, u->alpha, u->a, u->mirror(u->b), u->beta, u->c);
        if (u->terms == 2)
            plait_multiply(job, mirrored_alpha(u), u->b, u->mirror(u->a), 1, u->c);
    }
    if (u->mirror == plait_adjoint && plait_job_confirm(job))
        plait_make_diagonal_real(u->c);
}

static plait_status checked_update(const char *call, bool on_vectors, const rank_update *u)
{
    const char *a_name = on_vectors ? "x" : "a", *b_name = on_vectors ? "y" : "b";
    const char *c_name = on_vectors ? "a" : "c";
    const int64_t n = u->a.dist.rows, k = on_vectors ? 1 : u->a.dist.cols;
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, a_name, u->a);
    if (u->terms == 2)
        plait_job_reads(&job, b_name, u->b);
    plait_job_writes(&job, c_name, u->c);
    plait_job_require_shape(&job, a_name, u->a, n, k);
    plait_job_require_shape(&job, b_name, u->b, n, k);
    plait_job_require_shape(&job, c_name, u->c, n, n);
    if (plait_array_traits(u->c).trapezoid)
        plait_job_require_triangle(&job, c_name, u->c);
    plait_job_alpha(&job, u->alpha);
    if (!on_vectors)
        plait_job_beta(&job, u->beta);
    if (plait_job_begin_ahead(&job))
        update(&job, u);
    return plait_job_end(&job);
}

plait_status plait_syr(plait_scalar alpha, plait_array x, plait_array a)
{
    return checked_update(__func__, true, &(rank_update){plait_transposed, 1, alpha, x, x, 1, a});
}

plait_status plait_her(double alpha, plait_array x, plait_array a)
{
    return checked_update(__func__, true, &(rank_update){plait_adjoint, 1, alpha, x, x, 1, a});
}

plait_status plait_syr2(plait_scalar alpha, plait_array x, plait_array y, plait_array a)
{
    return checked_update(__func__, true, &(rank_update){plait_transposed, 2, alpha, x, y, 1, a});
}

plait_status plait_her2(plait_scalar alpha, plait_array x, plait_array y, plait_array a)
{
    return checked_update(__func__, true, &(rank_update){plait_adjoint, 2, alpha, x, y, 1, a});
}

plait_status plait_syrk(plait_scalar alpha, plait_array a, plait_scalar beta, plait_array c)
{
    return checked_update(__func__, false,
                          &(rank_update){plait_transposed, 1, alpha, a, a, beta, c});
}

plait_status plait_herk(double alpha, plait_array a, double beta, plait_array c)
{
    return checked_update(__func__, false, &(rank_update){plait_adjoint, 1, alpha, a, a, beta, c});
}

plait_status plait_syr2k(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                         plait_array c)
{
    return checked_update(__func__, false,
                          &(rank_update){plait_transposed, 2, alpha, a, b, beta, c});
}

plait_status plait_her2k(plait_scalar alpha, plait_array a, plait_array b, double beta,
                         plait_array c)
{
    return checked_update(__func__, false, &(rank_update){plait_adjoint, 2, alpha, a, b, beta, c});
}
