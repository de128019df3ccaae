/* Householder's reduction of a Hermitian matrix. Step k changes A by -v w^H - w v^H, so it adds the
 * columns (v, w) to LEFT, and RIGHT is LEFT with each such pair exchanged. */
#include "linalg/spectral/reduce/steps.h"

#include <complex.h>

/* The vectors that a step sums. */
enum { PRODUCT, NEXT_COLUMN, VECTORS };

static void exchange_pairs(plait_dense x)
{
    for (int64_t i = 0; i < x.rows; i += 2) {
        const plait_scalar first = plait_dense_get(x, i, 0);
        plait_dense_set(x, i, 0, plait_dense_get(x, i + 1, 0));
        plait_dense_set(x, i + 1, 0, first);
    }
}

/* The caller's terms of A v and of A e_k, from row k down, after `done` steps of the panel. */
static void multiply(plait_reduction *r, int64_t k, int64_t done, plait_dense whole_v)
{
    const int64_t n = r->rows, above = k / PLAIT_PADDING * PLAIT_PADDING;
    const plait_dense v = plait_segment(whole_v, 0, k, n);
    const plait_dense product = plait_segment(r->terms, PRODUCT, k, n);
    const plait_dense next = plait_segment(r->terms, NEXT_COLUMN, k, n);
    plait_dense_scale(0, plait_segment(whole_v, 0, above, k));
    plait_dense_scale(0, plait_segment(r->terms, PRODUCT, above, n));
    if (plait_holds_column(r, k))
        plait_dense_copy(plait_segment(r->a, plait_columns_before(r, k), k, n), next);
    else
        plait_dense_scale(0, next);

    /* The ranks divide the pairs of LEFT RIGHT^H among themselves. */
    const int64_t first = done * r->part / r->parts, end = done * (r->part + 1) / r->parts;
    const plait_dense pairs = plait_dense_view(r->left, k, 2 * first, n - k, 2 * (end - first));
    const plait_dense factors = plait_dense_rows(r->beside_panel, 0, pairs.cols);
    plait_dense_multiply(1, plait_dense_adjoint(pairs), v, 0, factors);
    exchange_pairs(factors);
    plait_dense_multiply(-1, pairs, factors, 1, product);
    for (int64_t j = 0; j < pairs.cols; j++)
        plait_dense_set(factors, j ^ 1, 0, conj(plait_dense_get(pairs, 0, j)));
    plait_dense_multiply(-1, pairs, factors, 1, next);

    /* Turning round at each step starts with the columns that are still in the cache. */
    plait_column_groups groups = plait_groups_from(r, k);
    groups.backward = k % 2;
    r->kernels->hemv[r->job->type - PLAIT_FLOAT](&groups, whole_v.data, r->terms.data);
}

static void step(plait_reduction *r, int64_t k, int64_t done, plait_condensed *t)
{
    const int64_t n = r->rows;
    const plait_dense column = plait_segment(r->column, 0, k + 1, n);
    const plait_dense v = plait_segment(r->left, 2 * done, k + 1, n);
    const plait_dense w = plait_segment(r->left, 2 * done + 1, k + 1, n);

    /* (I - tau v v^H)^H a21 = beta e1 */
    plait_dense_copy(column, v);
    const plait_householder h = plait_make_reflector(v);
    t->off_diagonal[k] = h.beta;
    t->left_tau[k] = h.tau;
    if (plait_holds_column(r, k))
        plait_dense_copy(v, plait_segment(r->a, plait_columns_before(r, k), k + 1, n));

    /* y = A22 v, and column = A22 e1 */
    multiply(r, k + 1, done, plait_dense_cols(r->left, 2 * done, 1));
    plait_sum_terms(r, k + 1);
    plait_dense_copy(plait_segment(r->sums, PRODUCT, k + 1, n), w);
    plait_dense_copy(plait_segment(r->sums, NEXT_COLUMN, k + 1, n), column);

    /* w = tau y - |tau|^2 (v^H y) v / 2 */
    const double tau_squared = creal(h.tau) * creal(h.tau) + cimag(h.tau) * cimag(h.tau);
    plait_column_add(-tau_squared * creal(plait_column_dot(v, w)) / 2, v, h.tau, w);

    /* column = (A22 - v w^H - w v^H) e1 */
    plait_column_add(-conj(plait_dense_get(w, 0, 0)), v, 1, column);
    plait_column_add(-1, w, 1, column);
    t->diagonal[k + 1] = creal(plait_dense_get(column, 0, 0));
}

/* A -= LEFT RIGHT^H, from row and column k on */
static void update(plait_reduction *r, int64_t k, int64_t steps)
{
    const int64_t rest = r->rows - k;
    for (int64_t j = 0; j < 2 * steps; j++)
        plait_copy_groups(r, PLAIT_PICK, k, plait_dense_cols(r->left, j, 1),
                          plait_dense_cols(r->right, j ^ 1, 1));
    plait_share_multiply(-1, plait_view(r->arrays.left, k, 0, rest, 2 * steps),
                         plait_adjoint(plait_view(r->arrays.right, k, 0, rest, 2 * steps)), 1,
                         plait_lower(plait_view(r->arrays.a, k, k, rest, rest), 0));
}

/* Puts the zeros around the triangle that the kernel relies on. */
static void pad(plait_array padded, int64_t n)
{
    plait_share_clear(plait_upper(plait_lower(padded, PLAIT_PADDING), 1));
    plait_share_clear(plait_rows(padded, n, padded.dist.rows - n));
}

void plait_tridiagonalise(plait_job *job, plait_condensed *condensed)
{
    const int64_t n = condensed->matrix.dist.rows;
    plait_reduction r;
    if (!plait_reduction_open(job, condensed, VECTORS, &r))
        return;
    pad(condensed->padded, n);
    condensed->diagonal[0] = creal(plait_dense_get(r.column, 0, 0));
    for (int64_t k = 0; k < n - 1 && plait_job_ok(job); k += r.width) {
        const int64_t steps = plait_least(r.width, n - 1 - k);
        for (int64_t done = 0; done < steps; done++)
            step(&r, k + done, done, condensed);
        update(&r, k + steps + 1, steps);
    }
    plait_reduction_close(&r);
}
