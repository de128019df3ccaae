/*
 * Condition estimates, by Hager's method with Higham's safeguards (ACM TOMS 14, 1988). The 1-norm
 * of inv(A) is the largest |inv(A) x| over the unit vectors x, and a solve with the adjoint shows
 * which of them to try next. So a few solves give a lower bound, and nearly always a close one.
 *
 * Every rank has all of the vector, with the same bits, and so takes the same decisions.
 */
#include "linalg/factor/factor.h"

#include <complex.h>
#include <fenv.h>
#include <math.h>

enum { MOST_STEPS = 5 };

/* A = L U. A permutation of its rows changes neither norm of its inverse. */
typedef struct factored {
    plait_array l, u;
    plait_unit l_unit, u_unit;
} factored;

static factored adjoint_of(factored a)
{
    return (factored){plait_adjoint(a.u), plait_adjoint(a.l), a.u_unit, a.l_unit};
}

/* x = inv(A) x. Returns its 1-norm, and where its largest entry is. */
static double solve(plait_job *job, factored a, plait_array x, int64_t *largest_at)
{
    plait_substitute(job, a.l_unit, a.l, x);
    plait_substitute(job, a.u_unit, a.u, x);
    const plait_dense entries = plait_dense_of(x);
    double sum = 0, largest = -1;
    for (int64_t i = 0; i < entries.rows; i++) {
        const double size = cabs(plait_dense_get(entries, i, 0));
        sum += size;
        if (size > largest) {
            largest = size;
            *largest_at = i;
        }
    }
    return isnan(sum) ? INFINITY : sum;
}

static void take_signs(plait_dense x, double size)
{
    for (int64_t i = 0; i < x.rows; i++) {
        const plait_scalar entry = plait_dense_get(x, i, 0);
        plait_dense_set(x, i, 0, entry == 0 ? size : size * plait_quotient(entry, cabs(entry)));
    }
}

/* Estimates size * |inv(A)|, from right-hand sides of that size. */
static double norm_of_inverse(plait_job *job, factored a, plait_array x, double size)
{
    const plait_dense entries = plait_dense_of(x);
    const int64_t n = entries.rows;
    int64_t unused = 0, column = -1;
    for (int64_t i = 0; i < n; i++)
        plait_dense_set(entries, i, 0, size / (double)n);
    double estimate = solve(job, a, x, &unused);

    for (int step = 1; step < MOST_STEPS && isfinite(estimate) && plait_job_ok(job); step++) {
        const int64_t tried = column;
        take_signs(entries, size);
        if (isinf(solve(job, adjoint_of(a), x, &column)))
            return INFINITY;
        if (column == tried)
            break;
        plait_dense_scale(0, entries);
        plait_dense_set(entries, column, 0, size);
        const double next = solve(job, a, x, &unused);
        if (next <= estimate)
            break;
        estimate = next;
    }

    /* Alternating signs and growing sizes catch the matrices that mislead those steps. */
    for (int64_t i = 0; i < n; i++)
        plait_dense_set(entries, i, 0,
                        (i % 2 ? -size : size) *
                            (1 + (double)i / (double)plait_greatest(n - 1, 1)));
    return fmax(estimate, solve(job, a, x, &unused) / (1.5 * (double)n));
}

static double reciprocal_condition(plait_job *job, factored a, double norm)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array x;
    plait_reserve(&space, plait_everywhere(a.l.dist.mesh, a.l.dist.rows, 1), &x);
    if (!plait_workspace_open(&space))
        return 0;
    /* Right-hand sides of this size keep both the solutions and their products with A in range. */
    const double size = fmin(fmax(norm, plait_routines_for(x.type)->tiny * 0x1p40), 0x1p16);
    /* If a solve overflows nevertheless, 0 is the right answer, and no cause for a trap. */
    fenv_t environment;
    feholdexcept(&environment);
    const double inverse = norm_of_inverse(job, a, x, size);
    const double reciprocal = 1 / (inverse * norm / size);
    const double result = isfinite(reciprocal) ? reciprocal : 0;
    fesetenv(&environment);
    plait_workspace_close(&space);
    return result;
}

typedef factored factor_views(plait_array stored);

static plait_status estimate_condition(plait_job *job, plait_array stored, factor_views *views,
                                       double norm, double *reciprocal)
{
    plait_job_require(job, !isnan(norm) && norm >= 0, "norm is %g, but must be 0 or more", norm);
    plait_job_value(job, "norm", norm);
    plait_job_require(job, reciprocal != NULL, "reciprocal is NULL");
    double result = 0;
    if (plait_job_begin(job)) {
        result = stored.dist.rows == 0;
        if (result == 0 && norm > 0 && isfinite(norm) && plait_first_unusable(job, stored) < 0) {
            plait_working kept =
                plait_working_open(job, stored, (plait_usage){PLAIT_READ, 2, true});
            result = reciprocal_condition(job, views(kept.array), norm);
            plait_working_close(job, &kept);
        }
    }
    if (reciprocal && plait_job_ok(job))
        *reciprocal = result;
    return plait_job_end(job);
}

static factored lu_factors(plait_array stored)
{
    return (factored){plait_lower(stored, 0), plait_upper(stored, 0), PLAIT_UNIT, PLAIT_NON_UNIT};
}

/* The infinity norm is the 1-norm of the adjoint. */
static factored adjoint_lu_factors(plait_array stored)
{
    return adjoint_of(lu_factors(stored));
}

static factored cholesky_factors(plait_array l)
{
    return (factored){l, plait_adjoint(l), PLAIT_NON_UNIT, PLAIT_NON_UNIT};
}

plait_status plait_lu_condition(plait_norm_kind kind, plait_array factors, double norm,
                                double *reciprocal)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "factors", factors);
    plait_job_require_square(&job, "factors", factors);
    plait_job_require_whole(&job, "factors", factors);
    plait_job_require(&job, kind == PLAIT_NORM_ONE || kind == PLAIT_NORM_INFINITY,
                      "kind is %d, but must be PLAIT_NORM_ONE or PLAIT_NORM_INFINITY", (int)kind);
    plait_job_value(&job, "kind", kind);
    return estimate_condition(
        &job, factors, kind == PLAIT_NORM_ONE ? lu_factors : adjoint_lu_factors, norm, reciprocal);
}

plait_status plait_cholesky_condition(plait_array factor, double norm, double *reciprocal)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "factor", factor);
    /* An upper factor comes back transposed, as that of the conjugate, which has the same norms. */
    const plait_array l = plait_job_lower_half(&job, "factor", factor);
    return estimate_condition(&job, l, cholesky_factors, norm, reciprocal);
}
