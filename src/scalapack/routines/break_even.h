/* From which sizes plait computes faster than the original. */
#ifndef PLAIT_SCALAPACK_BREAK_EVEN_H
#define PLAIT_SCALAPACK_BREAK_EVEN_H

#include "scalapack/call.h"

typedef enum {
    GEMM,
    SYMM,
    SYRK,
    SYR2K,
    TRMM,
    TRSM,
    CHOLESKY,
    SUBSTITUTION,
    TRIANGLE_INVERSE,
    LU,
    LU_INVERSE,
    LEAST_SQUARES,
    STANDARD_FORM,
    EIGENPROBLEM,
    SVD
} work_kind;

/* Local, and the same on all ranks that have the same sizes. It takes the grid to be on one host
 * until plait_find_spread has looked. */
bool plait_would_win(const call *c, work_kind kind, grid g);
/* The size below which plait wins on no grid. */
int plait_least_to_win(work_kind kind);

#endif
