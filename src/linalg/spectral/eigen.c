/* The Hermitian eigenproblem, standard or generalised. */
#include "linalg/spectral/divide/tree.h"
#include "linalg/spectral/pencil.h"
#include "linalg/spectral/range.h"
#include "linalg/spectral/reduce/condensed.h"

#include <inttypes.h>
#include <string.h>

#define TOO_FEW_COLUMNS "z has %" PRId64 " columns, but the range has %" PRId64 " eigenvalues"

typedef struct eigenproblem {
    bool generalised, with_vectors;
    plait_pencil pencil;
    plait_array a, b, z;
    plait_array l; /* b's triangle, seen as its factor L */
    plait_spectrum range;
    double *values;
    int64_t found;
} eigenproblem;

static void factor_b(plait_job *job, plait_array b)
{
    if (!plait_job_ok(job))
        return;
    int64_t column = -1;
    const plait_status status = plait_cholesky(b, &column);
    plait_job_record(job, status == PLAIT_ERR_NUMERIC ? PLAIT_OK : status);
    plait_job_fail_at(job, plait_job_first(job, b.dist.mesh, column < 0 ? INT64_MAX : column),
                      "b is not positive definite");
}

/* Returns the largest part of the copy. */
static double copy_checked(plait_job *job, const char *name, plait_array a, plait_array copy)
{
    plait_job_copy(job, a, copy);
    if (plait_job_ok(job))
        plait_make_diagonal_real(copy);
    return plait_check_finite(job, name, copy);
}

/* Puts the standard form in the lower triangle c. Returns its largest part. */
static double load(plait_job *job, const eigenproblem *p, plait_array c)
{
    if (!p->generalised)
        return copy_checked(job, "a", p->a, c);
    copy_checked(job, "b", p->l, c);
    copy_checked(job, "a", p->a, c);
    factor_b(job, p->b);
    plait_standardise(job, p->pencil, c, p->l);
    return plait_check_finite(job, "the pencil is out of range: its standard form", c);
}

static void find_vectors(plait_job *job, const eigenproblem *p, plait_condensed *t,
                         const plait_tree *tree, int64_t first)
{
    const int64_t n = p->a.dist.rows;
    const plait_array z = plait_cols(p->z, 0, p->found);
    /* Z = inv(L)^H Q S, or L Q S */
    plait_tree_vectors(job, tree, PLAIT_RIGHT, first, z);
    plait_transform_back(job, plait_view(t->matrix, 1, 0, n - 1, n - 1), t->left_tau, false, z);
    if (p->generalised)
        plait_pencil_vectors(job, p->pencil, p->l, z);
}

static void solve(plait_job *job, eigenproblem *p)
{
    const int64_t n = p->a.dist.rows;
    plait_condensed t;
    if (!plait_condensed_open(job, n, n, &t))
        return;
    const plait_array lower = plait_lower(t.matrix, 0);
    const int exponent = plait_normalise(lower, load(job, p, lower));

    /* A = Q T Q^H, and T = S diag(values) S^T */
    plait_tree tree = plait_tree_shape(p->a, false, n);
    plait_job part = plait_job_on_first_mesh(job);
    if (part.inside) {
        plait_tridiagonalise(&part, &t);
        plait_tree_solve(&part, t.diagonal, t.off_diagonal, &tree);
    }
    plait_job_record(job, part.status);
    double *values = t.diagonal;
    plait_tree_values(job, &tree, exponent, values);

    const plait_span wanted = plait_range_among(p->range, values, n);
    p->found = plait_job_ok(job) ? plait_span_length(wanted) : 0;
    if (p->with_vectors && p->found > 0) {
        plait_job_require(job, p->found <= p->z.dist.cols, TOO_FEW_COLUMNS, p->z.dist.cols,
                          p->found);
        if (plait_job_ok(job))
            find_vectors(job, p, &t, &tree, wanted.first);
    }
    if (plait_job_ok(job) && p->found > 0)
        memcpy(p->values, values + wanted.first, (size_t)p->found * sizeof *values);
    plait_tree_close(&tree);
    plait_condensed_close(&t);
}

static void check_arguments(plait_job *job, eigenproblem *p)
{
    const int64_t n = p->a.dist.rows;
    plait_job_reads(job, "a", p->a);
    if (p->generalised)
        plait_job_writes(job, "b", p->b);
    if (p->with_vectors)
        plait_job_writes(job, "z", p->z);
    p->a = plait_job_hermitian(job, "a", p->a);
    if (p->generalised) {
        plait_job_pencil(job, p->pencil);
        plait_job_require_shape(job, "b", p->b, n, n);
        p->l = plait_job_hermitian(job, "b", p->b);
    }
    const int64_t count = plait_job_range(job, p->range, n);
    if (p->with_vectors) {
        plait_job_require_whole(job, "z", p->z);
        plait_job_require_shape(job, "z", p->z, n, p->z.dist.cols);
        plait_job_require(job, count <= p->z.dist.cols, TOO_FEW_COLUMNS, p->z.dist.cols, count);
    }
    plait_job_require(job, p->values || n == 0 || count == 0, "values is NULL");
}

static plait_status run(const char *call, eigenproblem *p, double *values, int64_t *found,
                        int64_t *failed_at)
{
    p->values = values;
    plait_job job = plait_job_for(call);
    check_arguments(&job, p);
    if (plait_job_begin(&job) && p->a.dist.rows > 0)
        solve(&job, p);
    if (found)
        *found = p->found;
    return plait_job_end_at(&job, failed_at);
}

plait_status plait_eigenvalues(plait_array a, plait_spectrum range, double *values, int64_t *found)
{
    eigenproblem p = {.a = a, .range = range};
    return run(__func__, &p, values, found, NULL);
}

plait_status plait_eigenvectors(plait_array a, plait_spectrum range, double *values, plait_array z,
                                int64_t *found)
{
    eigenproblem p = {.with_vectors = true, .a = a, .z = z, .range = range};
    return run(__func__, &p, values, found, NULL);
}

plait_status plait_generalised_eigenvalues(plait_pencil pencil, plait_array a, plait_array b,
                                           plait_spectrum range, double *values, int64_t *found,
                                           int64_t *failed_at)
{
    eigenproblem p = {.generalised = true, .pencil = pencil, .a = a, .b = b, .range = range};
    return run(__func__, &p, values, found, failed_at);
}

plait_status plait_generalised_eigenvectors(plait_pencil pencil, plait_array a, plait_array b,
                                            plait_spectrum range, double *values, plait_array z,
                                            int64_t *found, int64_t *failed_at)
{
    eigenproblem p = {.generalised = true,
                      .with_vectors = true,
                      .pencil = pencil,
                      .a = a,
                      .b = b,
                      .z = z,
                      .range = range};
    return run(__func__, &p, values, found, failed_at);
}
