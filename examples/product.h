/*
 * y = A x in PLAPACK's way: bring x to the columns of A, multiply locally, and sum the parts into
 * y. The work vectors are derived from A, so A may be any matrix or view, and x and y may lie
 * anywhere.
 */
#ifndef EXAMPLES_PRODUCT_H
#define EXAMPLES_PRODUCT_H

#include "must.h"

#include <cblas.h>

typedef struct product {
    plait_array a, x_spread, y_parts;
} product;

static inline product product_with(plait_array a)
{
    product p = {.a = a};
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_COLS, PLAIT_ALL, 1), PLAIT_DOUBLE,
                            &p.x_spread));
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_ROWS, PLAIT_ALL, 1), PLAIT_DOUBLE,
                            &p.y_parts));
    return p;
}

static inline void multiply(const product *p, plait_array x, plait_array y)
{
    must(plait_copy(x, p->x_spread));
    /* On a rank without columns, BLAS leaves y_parts as it was created: zero. */
    cblas_dgemv(CblasColMajor, CblasNoTrans, (int)plait_local_rows(p->a.dist),
                (int)plait_local_cols(p->a.dist), 1, p->a.data, (int)p->a.col_stride,
                p->x_spread.data, 1, 0, p->y_parts.data, 1);
    must(plait_reduce(p->y_parts, PLAIT_SUM, y));
}

static inline void product_free(product *p)
{
    plait_array_free(&p->x_spread);
    plait_array_free(&p->y_parts);
}

#endif
