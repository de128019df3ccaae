/* Householder's reduction of a Hermitian matrix. Step k changes A by -v w^H - w v^H, so it adds the
 * columns (v, w) to LEFT, and RIGHT is LEFT with each such pair exchanged.
 *
 * Once the rest of a real matrix fits the cache, writing to it costs little. Each step then makes
 * the change of the step before as it reads the matrix, while it would otherwise wait for it. */
#include "linalg/spectral/reduce/steps.h"

#include <complex.h>

/* The vectors that a step sums. */
enum { PRODUCT, NEXT_COLUMN, VECTORS };

/* The caller's terms of A v and of A e_k, from row k down, where v starts pair `pair` of LEFT. */
typedef void multiplier(plait_reduction *r, int64_t k, int64_t pair);

/* The kernels start a little above row k. */
static void clear_above(plait_dense a, int64_t first_col, int64_t cols, int64_t k)
{
    const int64_t above = k % PLAIT_PADDING;
    plait_dense_scale(0, plait_dense_view(a, k - above, first_col, above, cols));
}

/* Turning round at each step starts with the columns that are still in the cache. */
static plait_column_groups start_product(plait_reduction *r, int64_t k, int64_t pair)
{
    clear_above(r->left, 2 * pair, 1, k);
    plait_dense_scale(0, plait_segment(r->terms, PRODUCT, k - k % PLAIT_PADDING, r->rows));
    plait_column_groups groups = plait_groups_from(r, k);
    groups.backward = k % 2;
    return groups;
}

static void exchange_pairs(plait_dense x)
{
    for (int64_t i = 0; i < x.rows; i += 2) {
        const plait_scalar first = plait_dense_get(x, i, 0);
        plait_dense_set(x, i, 0, plait_dense_get(x, i + 1, 0));
        plait_dense_set(x, i + 1, 0, first);
    }
}

/* The ranks divide the earlier pairs among themselves. */
static void multiply_in_panel(plait_reduction *r, int64_t k, int64_t pair)
{
    const int64_t n = r->rows, first = pair * r->part / r->parts;
    const int64_t count = pair * (r->part + 1) / r->parts - first;
    const plait_dense pairs = plait_dense_view(r->left, k, 2 * first, n - k, 2 * count);
    const plait_dense factors = plait_dense_rows(r->beside_panel, 0, pairs.cols);
    const plait_column_groups groups = start_product(r, k, pair);

    /* product = -LEFT RIGHT^H v */
    plait_dense_multiply(1, plait_dense_adjoint(pairs), plait_segment(r->left, 2 * pair, k, n), 0,
                         factors);
    exchange_pairs(factors);
    plait_dense_multiply(-1, pairs, factors, 1, plait_segment(r->terms, PRODUCT, k, n));

    /* next = (A - LEFT RIGHT^H) e_k */
    const plait_dense next = plait_offer_column(r, k, NEXT_COLUMN);
    for (int64_t j = 0; j < pairs.cols; j++)
        plait_dense_set(factors, j ^ 1, 0, conj(plait_dense_get(pairs, 0, j)));
    plait_dense_multiply(-1, pairs, factors, 1, next);

    /* product += A v */
    r->kernels->hemv[r->job->type - PLAIT_FLOAT](&groups, plait_dense_at(r->left, 0, 2 * pair),
                                                 r->terms.data);
}

/* The first two pairs take turns. */
static void update_and_multiply(plait_reduction *r, int64_t k, int64_t pair)
{
    const plait_column_groups groups = start_product(r, k, pair);
    const int64_t before = 2 * (1 - pair);
    clear_above(r->left, before, 2, k);
    r->kernels->syr2_symv[r->job->type - PLAIT_FLOAT](
        &groups, plait_dense_at(r->left, 0, before), plait_dense_at(r->left, 0, before + 1),
        plait_dense_at(r->left, 0, 2 * pair), r->terms.data);
    plait_offer_column(r, k, NEXT_COLUMN);
}

static void step(plait_reduction *r, int64_t k, int64_t pair, multiplier *multiply,
                 plait_condensed *t)
{
    const int64_t n = r->rows;
    const plait_dense column = plait_segment(r->column, 0, k + 1, n);
    const plait_dense v = plait_segment(r->left, 2 * pair, k + 1, n);
    const plait_dense w = plait_segment(r->left, 2 * pair + 1, k + 1, n);

    /* (I - tau v v^H)^H a21 = beta e1 */
    const plait_householder h = plait_make_reflector(column, v);
    t->off_diagonal[k] = h.beta;
    t->left_tau[k] = h.tau;
    if (plait_holds_column(r, k))
        plait_dense_copy(v, plait_segment(r->a, plait_columns_before(r, k), k + 1, n));

    /* y = A22 v, and next = A22 e1 */
    multiply(r, k + 1, pair);
    plait_sum_terms(r, k + 1);
    const plait_dense y = plait_segment(r->sums, PRODUCT, k + 1, n);
    const plait_dense next = plait_segment(r->sums, NEXT_COLUMN, k + 1, n);

    /* w = tau y - |tau|^2 (v^H y) v / 2 */
    const double tau_squared = creal(h.tau) * creal(h.tau) + cimag(h.tau) * cimag(h.tau);
    plait_column_combine(h.tau, y, -tau_squared * creal(plait_column_dot(v, y)) / 2, v, w);

    /* column = (A22 - v w^H - w v^H) e1 */
    plait_column_combine(1, next, -conj(plait_dense_get(w, 0, 0)), v, column);
    plait_column_combine(1, column, -1, w, column);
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

/* Puts the zeros around the triangle that the kernels rely on. */
static void pad(plait_array padded, int64_t n)
{
    plait_share_clear(plait_upper(plait_lower(padded, PLAIT_PADDING), 1));
    plait_share_clear(plait_rows(padded, n, padded.dist.rows - n));
}

void plait_reduce_columns(plait_job *job, plait_condensed *t, int64_t count, int64_t cached_order)
{
    const int64_t n = t->matrix.dist.rows;
    plait_reduction r;
    if (!plait_reduction_open(job, t, VECTORS, &r))
        return;
    const int64_t end = r.a.rows > 0 ? plait_least(count, n - 1) : 0;
    pad(t->padded, n);
    t->diagonal[0] = creal(plait_dense_get(r.column, 0, 0));

    int64_t k = 0;
    while (k < end && n - k > cached_order && plait_job_ok(job)) {
        const int64_t steps = plait_least(r.width, end - k);
        for (int64_t pair = 0; pair < steps; pair++)
            step(&r, k++, pair, multiply_in_panel, t);
        update(&r, k, steps);
    }
    plait_dense_scale(0, plait_dense_cols(r.left, 0, 4));
    for (; k < end && plait_job_ok(job); k++)
        step(&r, k, (end - 1 - k) % 2, update_and_multiply, t);
    if (end > 0)
        update(&r, k, 1);
    plait_reduction_close(&r);
}
