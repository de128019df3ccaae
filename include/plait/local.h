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

/* This rank's terms of alpha * s * x, where s is the symmetric or Hermitian matrix of which a is a
 * triangle. Each entry of a is used both ways, so x is needed beside the rows and beside the
 * columns of a, and the terms fall into two such parts. Each part is first multiplied by beta. The
 * product is the sum of both parts over the ranks. A rank that holds all of a may pass one array as
 * both. */
PLAIT_API plait_status plait_local_symv(plait_scalar alpha, plait_array a, plait_array x_by_rows,
                                        plait_array x_by_cols, plait_scalar beta,
                                        plait_array y_by_rows, plait_array y_by_cols);
PLAIT_API plait_status plait_local_hemv(plait_scalar alpha, plait_array a, plait_array x_by_rows,
                                        plait_array x_by_cols, plait_scalar beta,
                                        plait_array y_by_rows, plait_array y_by_cols);
/* The same for several columns, of which the rank must hold all. */
PLAIT_API plait_status plait_local_symm(plait_scalar alpha, plait_array a, plait_array b_by_rows,
                                        plait_array b_by_cols, plait_scalar beta,
                                        plait_array c_by_rows, plait_array c_by_cols);
PLAIT_API plait_status plait_local_hemm(plait_scalar alpha, plait_array a, plait_array b_by_rows,
                                        plait_array b_by_cols, plait_scalar beta,
                                        plait_array c_by_rows, plait_array c_by_cols);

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
