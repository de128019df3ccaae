/* The solvers: each is a few substitutions, swaps or reflections. */
#include "linalg/factor/factor.h"

#include <math.h>

static void name_system(plait_job *job, const char *name, plait_array a, plait_array b)
{
    plait_job_writes(job, "b", b);
    plait_job_require_square(job, name, a);
    plait_job_require_shape(job, "b", b, a.dist.rows, b.dist.cols);
    plait_job_require_whole(job, "b", b);
}

plait_status plait_cholesky_solve(plait_array factor, plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "factor", factor);
    name_system(&job, "factor", factor, b);
    plait_array l = plait_job_lower_half(&job, "factor", factor);
    if (plait_is_lower(plait_transposed(factor)))
        l = plait_conjugated(l); /* L = U^H */
    if (plait_job_begin_ahead(&job) && plait_check_diagonal(&job, l)) {
        plait_substitute(&job, PLAIT_NON_UNIT, l, b);
        plait_substitute(&job, PLAIT_NON_UNIT, plait_adjoint(l), b);
    }
    return plait_job_end_at(&job, failed_at);
}

static void solve_with_lu(plait_job *job, plait_form form, plait_array factors,
                          const int64_t *pivots, plait_array b)
{
    if (form == PLAIT_PLAIN) {
        plait_swap_rows(job, b, pivots, b.dist.rows, false);
        plait_substitute(job, PLAIT_UNIT, plait_lower(factors, 0), b);
        plait_substitute(job, PLAIT_NON_UNIT, plait_upper(factors, 0), b);
        return;
    }
    factors = form == PLAIT_ADJOINT ? plait_adjoint(factors) : plait_transposed(factors);
    plait_substitute(job, PLAIT_NON_UNIT, plait_lower(factors, 0), b);
    plait_substitute(job, PLAIT_UNIT, plait_upper(factors, 0), b);
    plait_swap_rows(job, b, pivots, b.dist.rows, true);
}

plait_status plait_lu_solve(plait_form form, plait_array factors, const int64_t *pivots,
                            plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "factors", factors);
    name_system(&job, "factors", factors, b);
    plait_job_require_whole(&job, "factors", factors);
    plait_job_form(&job, form);
    plait_job_pivots(&job, pivots, factors.dist.rows, factors.dist.rows);
    if (plait_job_begin_ahead(&job) && plait_check_diagonal(&job, factors))
        solve_with_lu(&job, form, factors, pivots, b);
    return plait_job_end_at(&job, failed_at);
}

/* Room for a list on every rank of the job, whichever mesh it is in. */
static void *open_list(plait_workspace *space, plait_type type, int64_t count)
{
    const plait_job *job = space->job;
    plait_mesh *mine = job->operands[0].array.dist.mesh;
    for (int i = 1; plait_mesh_rank(mine) == PLAIT_NONE; i++)
        mine = job->operands[i].array.dist.mesh;
    plait_array list;
    plait_reserve_as(space, plait_everywhere(mine, count, 1), type, false, &list);
    return plait_workspace_open(space) ? list.data : NULL;
}

plait_status plait_solve(plait_array a, plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    name_system(&job, "a", a, b);
    plait_job_require_whole(&job, "a", a);
    plait_workspace space = plait_workspace_for(&job);
    int64_t *pivots = plait_job_begin(&job) ? open_list(&space, PLAIT_INT64, a.dist.rows) : NULL;
    if (pivots) {
        plait_factor_lu(&job, a, pivots);
        plait_job_share(&job, plait_list_on(a.dist.mesh, PLAIT_INT64, a.dist.rows, pivots));
        solve_with_lu(&job, PLAIT_PLAIN, a, pivots, b);
        plait_workspace_close(&space);
    }
    return plait_job_end_at(&job, failed_at);
}

/* The power of 2 that takes a's entries just far enough from the ends of the range for their norms
 * and rounding errors to have room. */
static double safe_scale(plait_job *job, plait_array a)
{
    const plait_routines *routines = plait_routines_for(a.type);
    const int limit = -ilogb(routines->tiny / routines->epsilon);
    const double largest = plait_largest_modulus(job, a);
    const int exponent = isfinite(largest) && largest > 0 ? ilogb(largest) : 0;
    return ldexp(1, exponent > limit    ? limit - exponent
                    : exponent < -limit ? -limit - exponent
                                        : 0);
}

static void least_squares(plait_job *job, plait_array a, plait_array b, plait_array x,
                          plait_scalar *tau)
{
    const bool tall = a.dist.rows >= a.dist.cols;
    const plait_array factors = tall ? a : plait_transposed(a);
    const int64_t rank = factors.dist.cols;
    const plait_array r = plait_upper(plait_rows(factors, 0, rank), 0);
    const double a_scale = safe_scale(job, a), b_scale = safe_scale(job, b);
    plait_job_scale(job, a_scale, a);
    plait_factor_qr(job, factors, tau);
    plait_job_share(job, plait_list_on(a.dist.mesh, PLAIT_COMPLEX_DOUBLE, rank, tau));
    if (!plait_check_diagonal(job, r))
        return;
    plait_job_scale(job, b_scale, b);
    if (tall) {
        /* A = Q R, so X = inv(R) (Q^H B)1 */
        plait_reflect(job, (plait_reflectors){factors, tau, true, true}, b);
        plait_job_copy(job, plait_rows(b, 0, rank), x);
        plait_substitute(job, PLAIT_NON_UNIT, r, x);
    } else {
        /* A = R^T Q^T, so X = conj(Q) [inv(R^T) B; 0] */
        plait_substitute(job, PLAIT_NON_UNIT, plait_transposed(r), b);
        plait_job_scale(job, 0, x);
        plait_job_copy(job, b, plait_rows(x, 0, rank));
        plait_reflect(job, (plait_reflectors){factors, tau, true, false}, x);
    }
    plait_job_scale(job, a_scale / b_scale, x);
}

plait_status plait_least_squares(plait_array a, plait_array b, plait_array x, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_writes(&job, "b", b);
    plait_job_writes(&job, "x", x);
    plait_job_require_shape(&job, "b", b, a.dist.rows, b.dist.cols);
    plait_job_require_shape(&job, "x", x, a.dist.cols, b.dist.cols);
    for (int i = 0; i < job.operand_count; i++)
        plait_job_require_whole(&job, job.operands[i].name, job.operands[i].array);
    plait_workspace space = plait_workspace_for(&job);
    const int64_t rank = plait_least(a.dist.rows, a.dist.cols);
    plait_scalar *tau =
        plait_job_begin(&job) ? open_list(&space, PLAIT_COMPLEX_DOUBLE, rank) : NULL;
    if (tau) {
        least_squares(&job, a, b, x, tau);
        plait_workspace_close(&space);
    }
    return plait_job_end_at(&job, failed_at);
}
