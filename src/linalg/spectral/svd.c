/* The singular value decomposition. A wide matrix is transposed, and one much taller than wide is
 * first reduced to its triangular factor. */
#include "linalg/spectral/divide/tree.h"
#include "linalg/spectral/reduce/condensed.h"

#include <plait/spectral.h>
#include <string.h>

/* a = u diag(values) conj_v^T, where a is at least as tall as wide. An empty factor is not
 * wanted. */
typedef struct decomposition {
    plait_array a, u, conj_v;
    double *values;
} decomposition;

static bool has_entries(plait_array factor)
{
    return factor.dist.rows > 0 && factor.dist.cols > 0;
}

/* Decomposes b's matrix, which is a or its triangular factor, divided by 2^exponent. Rows of u
 * beyond those of the matrix become zero. Leaves the values in b's diagonal. */
static void decompose(plait_job *job, const decomposition *d, plait_condensed *b, int exponent)
{
    const int64_t m = b->matrix.dist.rows, n = b->matrix.dist.cols;

    /* A = Q B P^H, and B = X diag(values) Y^T */
    plait_tree tree = plait_tree_shape(d->a, true, n);
    plait_job part = plait_job_on_first_mesh(job);
    if (part.inside) {
        plait_bidiagonalise(&part, b);
        plait_tree_solve(&part, b->diagonal, b->off_diagonal, &tree);
    }
    plait_job_record(job, part.status);
    plait_tree_values(job, &tree, exponent, b->diagonal);

    /* U = Q [X; 0] */
    if (has_entries(d->u)) {
        plait_tree_vectors(job, &tree, PLAIT_LEFT, 0, plait_rows(d->u, 0, n));
        if (plait_job_ok(job))
            plait_fill(plait_rows(d->u, n, d->u.dist.rows - n), 0);
        plait_transform_back(job, b->matrix, b->left_tau, false, plait_rows(d->u, 0, m));
    }
    /* conj(V) = conj(P) Y */
    if (has_entries(d->conj_v)) {
        plait_tree_vectors(job, &tree, PLAIT_RIGHT, 0, d->conj_v);
        plait_transform_back(job, plait_transposed(plait_view(b->matrix, 0, 1, n - 1, n - 1)),
                             b->right_tau, true, d->conj_v);
    }
    plait_tree_close(&tree);
}

/* Returns the exponent of the power of two that the copy has been divided by. */
static int load(plait_job *job, plait_array a, plait_array copy)
{
    if (plait_array_traits(a).trapezoid)
        plait_share_clear(copy);
    plait_job_copy(job, a, copy);
    return plait_normalise(copy, plait_check_finite(job, "a", copy));
}

static void decompose_after_qr(plait_job *job, const decomposition *d, plait_condensed *b)
{
    const int64_t n = d->a.dist.cols;
    plait_workspace space = plait_workspace_for(job);
    plait_array factors;
    plait_reserve(&space, plait_even_layout(d->a.dist), &factors);
    if (!plait_workspace_open(&space))
        return;
    const int exponent = load(job, d->a, factors);

    /* A = Q R, and R = U' diag(values) V^H */
    if (plait_job_ok(job))
        plait_factor_qr(job, factors, b->qr_tau);
    plait_share_clear(b->matrix);
    plait_job_copy(job, plait_upper(plait_rows(factors, 0, n), 0), b->matrix);
    decompose(job, d, b, exponent);

    /* U = Q [U'; 0] */
    if (has_entries(d->u))
        plait_transform_back(job, factors, b->qr_tau, false, d->u);
    plait_workspace_close(&space);
}

static void solve(plait_job *job, decomposition d)
{
    if (d.a.dist.rows < d.a.dist.cols)
        d = (decomposition){plait_transposed(d.a), d.conj_v, d.u, d.values};
    const int64_t m = d.a.dist.rows, n = d.a.dist.cols;
    const bool tall = m > n + 2 * n / 3;
    plait_condensed b;
    if (n == 0 || !plait_condensed_open(job, tall ? n : m, n, &b))
        return;
    if (tall)
        decompose_after_qr(job, &d, &b);
    else
        decompose(job, &d, &b, load(job, d.a, b.matrix));
    if (plait_job_ok(job))
        memcpy(d.values, b.diagonal, (size_t)n * sizeof *d.values);
    plait_condensed_close(&b);
}

static plait_status run(plait_job *job, decomposition d)
{
    plait_job_require(job, d.values || !has_entries(d.a), "values is NULL");
    if (plait_job_begin(job) && d.values)
        solve(job, d);
    return plait_job_end(job);
}

plait_status plait_singular_values(plait_array a, double *values)
{
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    return run(&job, (decomposition){.a = a, .values = values});
}

static void check_factor(plait_job *job, const char *name, plait_array factor, int64_t rows,
                         int64_t cols)
{
    if (!has_entries(factor)) {
        plait_job_reads(job, name, factor);
        return;
    }
    plait_job_writes(job, name, factor);
    plait_job_require_whole(job, name, factor);
    plait_job_require_shape(job, name, factor, rows, cols);
}

plait_status plait_svd(plait_array a, double *values, plait_array u, plait_array vh)
{
    const int64_t m = a.dist.rows, n = a.dist.cols, k = plait_least(m, n);
    plait_job job = plait_job_for(__func__);
    plait_job_reads(&job, "a", a);
    check_factor(&job, "u", u, m, k);
    check_factor(&job, "vh", vh, k, n);
    return run(&job, (decomposition){a, u, plait_transposed(vh), values});
}
