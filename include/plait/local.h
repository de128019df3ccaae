/*
 * The computing half of a distributed algorithm: BLAS on the calling rank's share of each
 * operand. Bring the operands together with plait_copy, and sum partial results with
 * plait_reduce. These calls send nothing and fail locally. They take any view, but no tiles or
 * diagonals, and do nothing on a rank that holds none of the target. Otherwise they follow the
 * calls of the same names in blas.h and factor.h.
 */
#ifndef PLAIT_LOCAL_H
#define PLAIT_LOCAL_H

#include <plait/blas.h>

#ifdef __cplusplus
extern "C" {
#endif

/* c = alpha * a * b + beta * c, summed over the columns of a that this rank holds. It must hold
 * the same rows of a and c, the same columns of b and c, and as rows of b its columns of a:
 * plait_aligned_projected makes such layouts. One operand may be a trapezoid; with
 * plait_lower(c, 0), this is a triangular update. */
PLAIT_API plait_status plait_local_gemm(plait_scalar alpha, plait_array a, plait_array b,
                                        plait_scalar beta, plait_array c);

/* The rank must hold all of the triangle t, and whole columns of b (on the right, whole rows). */
PLAIT_API plait_status plait_local_trmm(plait_side side, plait_unit unit, plait_scalar alpha,
                                        plait_array t, plait_array b);
PLAIT_API plait_status plait_local_trsm(plait_side side, plait_unit unit, plait_scalar alpha,
                                        plait_array t, plait_array b, int64_t *failed_at);

/* The rank must hold all of a. */
PLAIT_API plait_status plait_local_cholesky(plait_array a, int64_t *failed_at);

#ifdef __cplusplus
}
#endif

#endif
