/* Products on the shares. A trapezoid is covered with rectangles for BLAS, except that real ones
 * are taken column by column if the other operands are vectors. */
#include "base/settings.h"
#include "base/tuning_linalg.h"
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

/* NULL unless they suit. A large rectangle is left to BLAS, which may have threads. */
static const plait_column_kernels *kernels_for(const plait_stairs *a)
{
    const bool suit = a->share.row_stride == 1 && !plait_dense_is_empty(a->share) &&
                      (a->traits.trapezoid || a->share.rows * a->share.cols <= CACHED_ENTRIES);
    return suit ? plait_column_kernels_for(a->share.routines, plait_simd_of_process()) : NULL;
}

/* An update of rank 1 or 2. Returns false, having done nothing, unless the kernels suit. */
static bool update_by_columns(const product *p, const plait_stairs *c)
{
    const plait_column_kernels *kernels = kernels_for(c);
    const int64_t rank = p->a.cols;
    if (!kernels || rank < 1 || rank > 2 || p->beta != 1 || p->alpha == 0)
        return false;
    const plait_dense left = c->transposed ? plait_dense_transposed(p->b) : p->a;
    const plait_dense right = c->transposed ? p->a : plait_dense_transposed(p->b);
    if (left.row_stride != 1)
        return false;
    kernels->update(c, creal(p->alpha), left, right);
    return true;
}

void plait_stairs_update(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                         const plait_stairs *c)
{
    const product p = {alpha, beta, a, b, plait_stairs_share(c)};
    if (update_by_columns(&p, c))
        return;
    if (c->traits.trapezoid)
        plait_stairs_cover(c, PLAIT_WRITTEN, update_piece_of_c, &p);
    else
        plait_dense_multiply(alpha, a, b, beta, p.c);
}

/* The same for a product with a vector. */
static bool multiply_by_columns(const product *p, const plait_stairs *a)
{
    const plait_column_kernels *kernels = kernels_for(a);
    if (!kernels || p->c.cols != 1 || p->alpha == 0 ||
        (a->transposed ? p->b : p->c).row_stride != 1)
        return false;
    const plait_dense none = {0};
    plait_dense_scale(p->beta, p->c);
    kernels->add_products(a, creal(p->alpha),
                          a->transposed ? &(plait_both_ways){p->b, none, none, p->c}
                                        : &(plait_both_ways){none, p->b, p->c, none});
    return true;
}

void plait_stairs_multiply(plait_scalar alpha, const plait_stairs *a, plait_dense b,
                           plait_scalar beta, plait_dense c)
{
    const product p = {alpha, beta, plait_stairs_share(a), b, c};
    if (multiply_by_columns(&p, a))
        return;
    if (!a->traits.trapezoid) {
        plait_dense_multiply(alpha, p.a, b, beta, c);
        return;
    }
    plait_dense_scale(beta, c);
    plait_stairs_cover(a, PLAIT_READ_ONCE, add_piece_of_a, &p);
}

void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c)
{
    if (plait_traits_of(&b).trapezoid) {
        plait_share_multiply(alpha, plait_transposed(b), plait_transposed(a), beta,
                             plait_transposed(c));
    } else if (plait_traits_of(&c).trapezoid) {
        const plait_stairs stairs = plait_stairs_in(&c);
        plait_stairs_update(alpha, plait_share_of(&a), plait_share_of(&b), beta, &stairs);
    } else {
        const plait_stairs stairs = plait_stairs_in(&a);
        plait_stairs_multiply(alpha, &stairs, plait_share_of(&b), beta, plait_share_of(&c));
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
static bool add_by_columns(const symmetric_product *p, const plait_stairs *strict)
{
    const plait_column_kernels *kernels = kernels_for(strict);
    const plait_both_ways *v = &p->operands;
    if (!kernels || v->b_by_rows.cols != 1 || v->b_by_rows.row_stride != 1 ||
        v->c_by_rows.row_stride != 1)
        return false;
    kernels->add_products(strict, creal(p->alpha), v);
    return true;
}

void plait_stairs_symmetric_product(bool hermitian, plait_scalar alpha, const plait_stairs *a,
                                    plait_both_ways o)
{
    if (plait_dense_is_empty(a->share))
        return;
    symmetric_product p = {hermitian, alpha, o};
    if (!a->traits.trapezoid) { /* a triangle of order 1 */
        add_diagonal(&p, (plait_stretch){a->share, 0, 0});
        return;
    }
    /* The stairs may be those of the transpose, which is the other triangle or its conjugate. */
    plait_stairs strict = *a;
    strict.transposed = false;
    if (a->transposed) {
        p.operands = (plait_both_ways){o.b_by_cols, o.b_by_rows, o.c_by_cols, o.c_by_rows};
        if (hermitian)
            strict.share = plait_dense_conjugated(strict.share);
    }
    if (a->traits.highest <= 0)
        strict.traits.highest = -1;
    else
        strict.traits.lowest = 1;
    if (!add_by_columns(&p, &strict))
        plait_stairs_cover(&strict,
                           o.b_by_rows.cols <= FEW_MULTIPLIED ? PLAIT_READ_TWICE : PLAIT_READ_ONCE,
                           add_both_ways, &p);
    plait_stairs_visit_diagonal(a, add_diagonal, &p);
}
