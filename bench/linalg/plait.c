#include "problem.h"

#include <complex.h>

static plait_array below(plait_array a, int j, int col)
{
    return plait_view(a, j + 1, col, a.dist.rows - j - 1, 1);
}

static plait_array trailing(plait_array a, int j)
{
    return plait_lower(plait_view(a, j + 1, j + 1, a.dist.rows - j - 1, a.dist.rows - j - 1), 0);
}

static double measure_v(workings *w, int j, double *head)
{
    double norm = 0;
    plait_scalar first = 0;
    bench_must(plait_norm(PLAIT_NORM_FROBENIUS, below(w->a, j, j), &norm));
    bench_must(plait_trace(below(w->a, j, j), &first));
    *head = creal(first);
    return norm;
}

static void scale_v(workings *w, int j, double factor)
{
    bench_must(plait_scale(factor, below(w->a, j, j)));
}

static void make_w(workings *w, int j)
{
    const plait_array v = below(w->a, j, j), product = below(w->c, j, j);
    plait_scalar dot = 0;
    bench_must(plait_symv(1, trailing(w->a, j), v, 0, product));
    bench_must(plait_dot(v, product, &dot));
    bench_must(plait_add(-dot, v, 1, product));
}

static void update(workings *w, int j)
{
    bench_must(plait_syr2(-2, below(w->a, j, j), below(w->c, j, j), trailing(w->a, j)));
}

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
    case VECTOR_NORM:
        return plait_norm(PLAIT_NORM_FROBENIUS, a, &w->value);
    case QR_APPLY:
        return plait_qr_apply(PLAIT_LEFT, PLAIT_TRANSPOSE, a, w->tau, c);
    case TRIDIAGONALISE:
        tridiagonalise(w, &(level_2_steps){measure_v, scale_v, make_w, update});
        return PLAIT_OK;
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
    bench_must(plait_set_tuning(w->tuning));
    bench_must(run(w, which));
}
