/* Work on the calling rank's shares that needs no message. */
#ifndef PLAIT_LINALG_SHARES_H
#define PLAIT_LINALG_SHARES_H

#include "linalg/local/stairs.h"

/* Copies the entries that both have. Along each axis, this rank holds of src either all, or just
 * what it holds of dst. */
void plait_share_take(plait_array src, plait_array dst);
/* Adds some rows to the same rows of a matrix that has all. */
void plait_rows_add_to_whole(plait_dense part, const plait_numbering *rows, plait_dense whole);
/* Copy what is stored, from a whole column to some of its rows, and back. */
void plait_column_pick(plait_dense whole, const plait_numbering *rows, plait_dense part);
void plait_column_spread(plait_dense part, const plait_numbering *rows, plait_dense whole);
/* With alpha 0, a is not read. */
void plait_share_scale(plait_scalar alpha, plait_array a);

static inline void plait_share_clear(plait_array a)
{
    plait_share_scale(0, a);
}

/* a = diag(weights) * a, for weights that lie beside the rows of a. */
void plait_share_scale_rows(plait_dense weights, plait_array a);

/* c = alpha * a * b + beta * c on the shares. At most one operand is a trapezoid. */
void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c);
/* The same where only a, or only c, may be one. */
void plait_stairs_multiply(plait_scalar alpha, const plait_stairs *a, plait_dense b,
                           plait_scalar beta, plait_dense c);
void plait_stairs_update(plait_scalar alpha, plait_dense a, plait_dense b, plait_scalar beta,
                         const plait_stairs *c);

/* Adds this rank's terms of alpha * S * B to the two parts of c, where S is the symmetric or
 * Hermitian matrix of which a is a triangle. */
void plait_stairs_symmetric_product(bool hermitian, plait_scalar alpha, const plait_stairs *a,
                                    plait_both_ways operands);

#endif
