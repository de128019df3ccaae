#include "problem.h"

#include <complex.h>

static plait_status run(workings *w, task which)
{
    const plait_array a = w->a, b = w->b, c = w->c, lower = plait_lower(a, 0);
    switch (which) {
    case GEMM:
        return plait_gemm(1, a, b, 0, c);
    case CHOLESKY:
        return plait_cholesky(a, NULL);
    case LU:
        return plait_lu(a, w->pivots, NULL);
    case QR:
        return plait_qr(a, w->tau);
    case GEMV:
        return plait_gemv(1, a, b, 0, c);
    case SYMV:
        return plait_symv(1, lower, b, 0, c);
    case GER:
        return plait_ger(1, c, b, a);
    case TRSV:
        return plait_trsv(PLAIT_NON_UNIT, lower, b, NULL);
    case SYMM:
        return plait_symm(PLAIT_LEFT, 1, lower, b, 0, c);
    case SYRK:
        return plait_syrk(1, a, 0, plait_lower(c, 0));
    case TRMM:
        return plait_trmm(PLAIT_LEFT, PLAIT_NON_UNIT, 1, lower, b);
    case TRSM:
        return plait_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 1, lower, b, NULL);
    case CHOLESKY_SOLVE:
        return plait_cholesky_solve(a, b, NULL);
    case LU_SOLVE:
        return plait_lu_solve(PLAIT_PLAIN, a, w->pivots, b, NULL);
    case LEAST_SQUARES:
        return plait_least_squares(a, c, b, NULL);
    case CHOLESKY_INVERT:
        return plait_cholesky_invert(a, NULL);
    case LU_INVERT:
        return plait_lu_invert(a, w->pivots, NULL);
    case NORM:
        return plait_norm(PLAIT_NORM_FROBENIUS, a, &w->value);
    case DOT: {
        plait_scalar dot = 0;
        const plait_status status = plait_dot(a, c, &dot);
        w->value = creal(dot);
        return status;
    }
    default:
        return PLAIT_OK;
    }
}

void run_plait(workings *w, task which)
{
    bench_must(run(w, which));
}
