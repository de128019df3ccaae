/* Golub and Kahan's reduction of a general matrix. Step k changes A by -u y^H - x v^H, so it adds
 * the columns (u, x) to LEFT, and (y, v) to RIGHT.
 *
 * v is a multiple of a row that depends on A^H u, apart from its first entry. So each column of A
 * can join A * row as soon as it has given its entry of A^H u, while it is still in the cache. */
#include "base/tuning_linalg.h"
#include "linalg/spectral/reduce/steps.h"

#include <complex.h>

/* The vectors that a step sums. The row is conjugated, and each rank has its own entries of it. */
enum { PRODUCT, NEXT_COLUMN, ROW, VECTORS };

/* The caller's rows of RIGHT, or of a vector like it, that stand for the columns from `first` on.
 */
static plait_dense from_column(const plait_reduction *r, plait_dense beside_cols, int64_t first)
{
    const int64_t skipped = plait_columns_before(r, first);
    return plait_dense_rows(beside_cols, skipped, plait_columns_before(r, r->cols) - skipped);
}

/* The caller's part of A from row k down, right of column k. */
static plait_dense trailing(const plait_reduction *r, int64_t k)
{
    const plait_dense rows = plait_dense_rows(r->a, k, r->rows - k);
    return plait_dense_transposed(from_column(r, plait_dense_transposed(rows), k + 1));
}

/* y = -tau RIGHT LEFT^H u, and row = (A - LEFT RIGHT^H)^H e_k */
static void start_from_panel(plait_reduction *r, int64_t k, int64_t done, plait_scalar tau,
                             plait_dense y, plait_dense row)
{
    const plait_dense left = plait_dense_view(r->left, k, 0, r->rows - k, 2 * done);
    const plait_dense right = from_column(r, r->right, k + 1);
    const plait_dense factors = plait_dense_rows(r->beside_panel, 0, 2 * done);
    plait_dense_multiply(1, plait_dense_adjoint(left), plait_segment(r->left, 2 * done, k, r->rows),
                         0, factors);
    plait_dense_multiply(-tau, plait_dense_cols(right, 0, 2 * done), factors, 0, y);

    const plait_dense a = trailing(r, k);
    for (int64_t j = 0; j < row.rows; j++)
        plait_dense_set(row, j, 0, conj(plait_dense_get(a, 0, j)));
    for (int64_t j = 0; j < left.cols; j++)
        plait_dense_set(factors, j, 0, conj(plait_dense_get(left, 0, j)));
    plait_dense_multiply(-1, plait_dense_cols(right, 0, 2 * done), factors, 1, row);
}

/* y += tau A^H u, row -= y, and product = A row without A's column k + 1, in one pass over A. */
static void sweep(plait_reduction *r, int64_t k, plait_scalar tau, plait_dense u, plait_dense y,
                  plait_dense row)
{
    const plait_dense a = trailing(r, k), product = plait_segment(r->terms, PRODUCT, k, r->rows);
    const int64_t groups =
        BIDIAGONAL_STRIP_BYTES / PLAIT_COLUMN_GROUP / (a.rows * a.routines->size);
    const int64_t width = PLAIT_COLUMN_GROUP * plait_greatest(groups, 1);
    const int64_t strips = (a.cols + width - 1) / width;
    plait_dense_scale(0, product);
    for (int64_t turn = 0; turn < strips; turn++) {
        const int64_t j = width * (k % 2 ? strips - 1 - turn : turn);
        const int64_t count = plait_least(width, a.cols - j);
        plait_dense_multiply(tau, plait_dense_adjoint(plait_dense_cols(a, j, count)), u, 1,
                             plait_dense_rows(y, j, count));
        const plait_dense part = plait_dense_rows(row, j, count);
        plait_column_combine(1, part, -1, plait_dense_rows(y, j, count), part);
        const int64_t skip = j == 0 && plait_holds_column(r, k + 1);
        plait_dense_multiply(1, plait_dense_cols(a, j + skip, count - skip),
                             plait_dense_rows(row, j + skip, count - skip), 1, product);
    }
}

/* Makes the terms those of A - LEFT RIGHT^H, where the panel has `width` columns. */
static void finish_terms(plait_reduction *r, int64_t k, int64_t width)
{
    const int64_t m = r->rows;
    const plait_dense left = plait_dense_view(r->left, k + 1, 0, m - k - 1, width);
    const plait_dense right = plait_dense_cols(r->right, 0, width);
    const plait_dense factors = plait_dense_rows(r->beside_panel, 0, width);
    plait_dense_multiply(1, plait_dense_adjoint(from_column(r, right, k + 2)),
                         from_column(r, r->beside_cols, k + 2), 0, factors);
    plait_dense_multiply(-1, left, factors, 1, plait_segment(r->terms, PRODUCT, k + 1, m));

    const plait_dense next = plait_offer_column(r, k + 1, NEXT_COLUMN);
    if (plait_holds_column(r, k + 1)) {
        const int64_t local = plait_columns_before(r, k + 1);
        for (int64_t j = 0; j < width; j++)
            plait_dense_set(factors, j, 0, conj(plait_dense_get(right, local, j)));
        plait_dense_multiply(-1, left, factors, 1, next);
    }
    plait_copy_groups(r, PLAIT_PLACE, k + 1, plait_dense_cols(r->terms, ROW, 1), r->beside_cols);
}

static void step(plait_reduction *r, int64_t k, int64_t done, plait_condensed *b)
{
    const int64_t m = r->rows, n = r->cols;

    /* (I - tau u u^H)^H column = beta e1 */
    const plait_dense u = plait_segment(r->left, 2 * done, k, m);
    const plait_householder left = plait_make_reflector(plait_segment(r->column, 0, k, m), u);
    b->diagonal[k] = left.beta;
    b->left_tau[k] = left.tau;
    if (plait_holds_column(r, k))
        plait_dense_copy(u, plait_segment(r->a, plait_columns_before(r, k), k, m));
    if (k == n - 1)
        return;

    /* y = tau A^H u. Then, with A - u y^H for A: row = a12^H, product = A22 row, next = A22 e1 */
    const plait_dense y = from_column(r, plait_dense_cols(r->right, 2 * done, 1), k + 1);
    const plait_dense own_row = from_column(r, r->beside_cols, k + 1);
    start_from_panel(r, k, done, left.tau, y, own_row);
    sweep(r, k, left.tau, u, y, own_row);
    finish_terms(r, k, 2 * done + 1);
    plait_sum_terms(r, k + 1);

    /* (I - tau v v^H)^H row = beta e1 */
    const plait_dense row = plait_segment(r->sums, ROW, k + 1, n);
    const plait_householder right = plait_make_reflector(row, row);
    const plait_dense v = plait_dense_cols(r->right, 2 * done + 1, 1);
    b->off_diagonal[k] = right.beta;
    b->right_tau[k] = right.tau;
    plait_copy_groups(r, PLAIT_PICK, k + 1, plait_dense_cols(r->sums, ROW, 1), v);
    plait_dense_copy(from_column(r, v, k + 1),
                     plait_dense_transposed(plait_dense_rows(trailing(r, k), 0, 1)));

    /* x = tau A22 v = tau (next + scale * product), and column = (A22 - x v^H) e1 */
    const plait_dense x = plait_segment(r->left, 2 * done + 1, k + 1, m);
    const plait_dense next = plait_segment(r->sums, NEXT_COLUMN, k + 1, m);
    plait_column_combine(right.tau, next, right.tau * right.scale,
                         plait_segment(r->sums, PRODUCT, k + 1, m), x);
    plait_column_combine(1, next, -1, x, plait_segment(r->column, 0, k + 1, m));
}

/* A -= LEFT RIGHT^H, from row k down and right of column k */
static void update(plait_reduction *r, int64_t k, int64_t steps)
{
    const plait_dense right = from_column(r, plait_dense_cols(r->right, 0, 2 * steps), k + 1);
    plait_dense_multiply(-1, plait_dense_view(r->left, k, 0, r->rows - k, 2 * steps),
                         plait_dense_adjoint(right), 1, trailing(r, k));
}

void plait_bidiagonalise(plait_job *job, plait_condensed *condensed)
{
    const int64_t n = condensed->matrix.dist.cols;
    plait_reduction r;
    if (!plait_reduction_open(job, condensed, VECTORS, &r))
        return;
    for (int64_t k = 0; k < n && plait_job_ok(job); k += r.width) {
        const int64_t steps = plait_least(r.width, n - k);
        for (int64_t done = 0; done < steps; done++)
            step(&r, k + done, done, condensed);
        if (k + steps < n)
            update(&r, k + steps, steps);
    }
    plait_reduction_close(&r);
}
