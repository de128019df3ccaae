/* Symmetric and Hermitian updates of rank 1, 2, k and 2k. */
#include "base/tuning_linalg.h"
#include "linalg/blas/algorithms.h"

#include <complex.h>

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

/* Both terms go in one exchange and one pass over c. */
static void update_by_panels(plait_job *job, const rank_update *u, plait_array c)
{
    const int64_t n = c.dist.rows, depth = u->a.dist.cols;
    const int64_t width = plait_panel_width(job, c.dist, PRODUCT_WIDTH / u->terms, depth);
    const bool by_rows = depth > 1 && plait_is_row_major(u->a);
    const bool one_factor = u->terms == 1 || mirrored_alpha(u) == u->alpha;
    plait_workspace space = plait_workspace_for(job);
    plait_pipeline pipe;
    plait_pipeline_reserve(
        &pipe, &space, c.dist,
        (plait_panel_shape){u->terms * width, u->terms * depth, by_rows, by_rows});
    if (!plait_workspace_open(&space))
        return;
    for (int64_t k = 0; k < depth; k += width) {
        const plait_span panel = {k, plait_least(k + width, depth)};
        const int64_t w = plait_span_length(panel);
        const plait_panel_pair pair = {plait_pipeline_rows(&pipe, 0, n, u->terms * w),
                                       plait_pipeline_cols(&pipe, 0, n, u->terms * w), u->terms,
                                       u->mirror == plait_adjoint};
        plait_small_batch batch = plait_small_batch_empty();
        plait_pair_fetch(&batch, &pair,
                         (plait_array[]){plait_cols_in(u->a, panel), plait_cols_in(u->b, panel)});
        plait_pipeline_send(&pipe, &batch);
        if (!plait_job_ok(job))
            break;
        plait_pair_complete(&pair);
        /* C += [alpha A1, alpha' B1] [B1, A1]' */
        if (!one_factor) {
            plait_share_scale(u->alpha, plait_cols(pair.by_rows, 0, w));
            plait_share_scale(mirrored_alpha(u), plait_cols(pair.by_rows, w, w));
        }
        plait_pipeline_update(&pipe,
                              (plait_update){one_factor ? u->alpha : 1, pair.by_rows,
                                             plait_transposed(pair.by_cols), k == 0 ? u->beta : 1,
                                             c},
                              0);
    }
    plait_pipeline_finish(&pipe);
    plait_workspace_close(&space);
}

static void update_at_length(plait_job *job, const rank_update *u)
{
    const int64_t k = u->a.dist.cols;
    if (u->alpha != 0 && k > 0 && k <= u->c.dist.rows) {
        const plait_usage usage = {u->beta == 0 ? PLAIT_OVERWRITE : PLAIT_UPDATE,
                                   2 * u->terms * (double)k, true};
        plait_working kept = plait_working_open(job, u->c, usage);
        if (plait_job_ok(job))
            update_by_panels(job, u, kept.array);
        plait_working_close(job, &kept);
    } else {
        plait_multiply(job, u->alpha, u->a, u->mirror(u->b), u->beta, u->c);
        if (u->terms == 2)
            plait_multiply(job, mirrored_alpha(u), u->b, u->mirror(u->a), 1, u->c);
    }
}

static void update(plait_job *job, const rank_update *u)
{
    const bool hermitian = u->mirror == plait_adjoint;
    if (u->alpha == 0 || u->beta != 1 ||
        !plait_short_syr(job, hermitian, u->terms, u->alpha, &u->a, &u->b, &u->c))
        update_at_length(job, u);
    if (hermitian && plait_job_confirm(job))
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
