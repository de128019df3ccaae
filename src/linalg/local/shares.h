/* Work on the calling rank's shares that needs no message. */
#ifndef PLAIT_LINALG_SHARES_H
#define PLAIT_LINALG_SHARES_H

#include "linalg/local/stairs.h"

/* Copies the entries that both have. Along each axis, this rank holds of src either all, or just
 * what it holds of dst. */
void plait_share_take(plait_array src, plait_array dst);
/* Adds the rows that this rank holds to the same rows of a matrix of which it has all. */
void plait_share_add_to_whole(plait_array part, plait_dense whole);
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

/* Adds this rank's terms of alpha * S * B to the two parts of c, where S is the symmetric or
 * Hermitian matrix of which a is a triangle. */
void plait_share_symmetric_product(bool hermitian, plait_scalar alpha, plait_array a,
                                   plait_both_ways operands);

#endif
