/* Products on the shares. A trapezoid is covered with rectangles for BLAS, except that real ones
 * are taken column by column if the other operands are vectors. */
#include "linalg/local/columns.h"
#include "linalg/local/shares.h"

#include <complex.h>

typedef struct product {
    plait_scalar alpha, beta;
    plait_dense a, b, c;
} product;

static void update_piece_of_c(const void *context, plait_dense piece, int64_t row, int64_t col)
{
    const product *p = context;
    plait_dense_multiply(p->alpha, plait_dense_rows(p->a, row, piece.rows),
                         plait_dense_cols(p->b, col, piece.cols), p->beta, piece);
}

static void add_piece_of_a(const void *context, plait_dense piece, int64_t row, int64_t col)
{
    const product *p = context;
    plait_dense_multiply(p->alpha, piece, plait_dense_rows(p->b, col, piece.cols), 1,
                         plait_dense_rows(p->c, row, piece.rows));
}

/* An update of rank 1 or 2. Returns false, having done nothing, unless the kernels suit. */
static bool update_by_columns(const product *p, plait_array c)
{
    const plait_column_kernels *kernels = plait_column_kernels_for(c.type);
    const int64_t rank = p->a.cols;
    if (!kernels || rank < 1 || rank > 2 || p->beta != 1 || p->alpha == 0)
        return false;
    const plait_stairs stairs = plait_stairs_of(c);
    const plait_dense left = stairs.transposed ? plait_dense_transposed(p->b) : p->a;
    const plait_dense right = stairs.transposed ? p->a : plait_dense_transposed(p->b);
    if (left.row_stride != 1 || stairs.share.row_stride != 1)
        return false;
    if (!plait_dense_is_empty(stairs.share))
        kernels->update(&stairs, creal(p->alpha), left, right);
    return true;
}

void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c)
{
    if (plait_array_traits(b).trapezoid) {
        plait_share_multiply(alpha, plait_transposed(b), plait_transposed(a), beta,
                             plait_transposed(c));
        return;
    }
    const product p = {alpha, beta, plait_dense_of(a), plait_dense_of(b), plait_dense_of(c)};
    if (plait_array_traits(c).trapezoid) {
        if (!update_by_columns(&p, c))
            plait_share_cover(c, PLAIT_WRITTEN, update_piece_of_c, &p);
    } else if (plait_array_traits(a).trapezoid) {
        plait_dense_scale(beta, p.c);
        plait_share_cover(a, PLAIT_READ_ONCE, add_piece_of_a, &p);
    } else {
        plait_dense_multiply(alpha, p.a, p.b, beta, p.c);
    }
}

typedef struct symmetric_product {
    bool hermitian;
    plait_scalar alpha;
    plait_both_ways operands;
} symmetric_product;

/* With few columns the time goes into reading the triangle, so each strip is used both ways while
 * it is in the cache. */
static void add_both_ways(const void *context, plait_dense piece, int64_t row, int64_t col)
{
    const symmetric_product *p = context;
    const plait_both_ways *o = &p->operands;
    plait_dense_multiply(p->alpha, piece, plait_dense_rows(o->b_by_cols, col, piece.cols), 1,
                         plait_dense_rows(o->c_by_rows, row, piece.rows));
    plait_dense_multiply(p->alpha,
                         (p->hermitian ? plait_dense_adjoint : plait_dense_transposed)(piece),
                         plait_dense_rows(o->b_by_rows, row, piece.rows), 1,
                         plait_dense_rows(o->c_by_cols, col, piece.cols));
}

static int64_t add_diagonal(const void *context, plait_stretch stretch)
{
    const symmetric_product *p = context;
    const int64_t n = stretch.entries.rows;
    plait_dense_add_weighted(p->alpha, stretch.entries, p->hermitian,
                             plait_dense_rows(p->operands.b_by_rows, stretch.row, n),
                             plait_dense_rows(p->operands.c_by_rows, stretch.row, n));
    return -1;
}

/* Returns false, having done nothing, unless the kernels suit. */
static bool add_by_columns(const symmetric_product *p, plait_array strict)
{
    const plait_column_kernels *kernels = plait_column_kernels_for(strict.type);
    const plait_both_ways *o = &p->operands;
    if (!kernels || o->b_by_rows.cols != 1)
        return false;
    const plait_stairs stairs = plait_stairs_of(strict);
    const plait_both_ways v = stairs.transposed ? (plait_both_ways){o->b_by_cols, o->b_by_rows,
                                                                    o->c_by_cols, o->c_by_rows}
                                                : *o;
    if (stairs.share.row_stride != 1 || v.b_by_rows.row_stride != 1 || v.c_by_rows.row_stride != 1)
        return false;
    if (!plait_dense_is_empty(stairs.share))
        kernels->add_both_ways(&stairs, creal(p->alpha), &v);
    return true;
}

void plait_share_symmetric_product(bool hermitian, plait_scalar alpha, plait_array a,
                                   plait_both_ways operands)
{
    enum { FEW_COLUMNS = 4 };
    const symmetric_product p = {hermitian, alpha, operands};
    const plait_array strict = plait_without_diagonal(a);
    if (!add_by_columns(&p, strict))
        plait_share_cover(
            strict, operands.b_by_rows.cols <= FEW_COLUMNS ? PLAIT_READ_TWICE : PLAIT_READ_ONCE,
            add_both_ways, &p);
    plait_visit_diagonal(a, add_diagonal, &p);
}
