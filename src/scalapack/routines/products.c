/* The level-3 PBLAS. */
#include "problem.h"

static plait_scalar alpha_of(const problem *p)
{
    return plait_element(p->call, ALPHA);
}

static plait_scalar beta_of(const problem *p)
{
    return plait_element(p->call, BETA);
}

static plait_side side_of(const problem *p)
{
    return plait_letter(p->call, SIDE) == 'L' ? PLAIT_LEFT : PLAIT_RIGHT;
}

/* Of the square matrix that stands on that side. */
static int order_of(const problem *p)
{
    return side_of(p) == PLAIT_LEFT ? p->m : p->n;
}

/* Names an operand whose op() is rows x cols. */
static bool use_with_op(problem *p, parameter which, char trans, int rows, int cols)
{
    return trans == 'N' ? plait_use(p, which, rows, cols) : plait_use(p, which, cols, rows);
}

static void count_flops(problem *p, double flops, bool alpha_is_zero)
{
    p->flops = flops;
    p->has_nothing_to_compute = flops == 0 || alpha_is_zero;
}

/* ---- C = alpha * op(A) * op(B) + beta * C ---- */

static bool describe_gemm(problem *p)
{
    count_flops(p, 2.0 * p->m * p->n * p->k, alpha_of(p) == 0);
    return plait_is_one_of(p, TRANS, "NTC") && plait_is_one_of(p, TRANSB, "NTC") &&
           use_with_op(p, A, p->trans, p->m, p->k) &&
           use_with_op(p, B, plait_letter(p->call, TRANSB), p->k, p->n) &&
           plait_use(p, C, p->m, p->n);
}

static plait_status gemm(problem *p)
{
    return plait_in_place(p, plait_gemm(alpha_of(p), with_op(p->a, p->trans),
                                        with_op(p->b, plait_letter(p->call, TRANSB)), beta_of(p),
                                        p->c));
}

const routine plait_pgemm = {{TRANS, TRANSB, M, N, K, ALPHA, A, B, BETA, C},
                             METHOD(describe_gemm, gemm, .kind = GEMM)};

/* ---- C = alpha * A * B + beta * C, or with B * A, for a symmetric or Hermitian A ---- */

static bool describe_symm(problem *p)
{
    count_flops(p, 2.0 * p->m * p->n * order_of(p), alpha_of(p) == 0);
    return plait_use(p, A, order_of(p), order_of(p)) && plait_use(p, B, p->m, p->n) &&
           plait_use(p, C, p->m, p->n);
}

static plait_status symm(problem *p)
{
    return plait_in_place(
        p, plait_symm(side_of(p), alpha_of(p), triangle_of(p->a, p->uplo), p->b, beta_of(p), p->c));
}

static plait_status hemm(problem *p)
{
    return plait_in_place(
        p, plait_hemm(side_of(p), alpha_of(p), triangle_of(p->a, p->uplo), p->b, beta_of(p), p->c));
}

const routine plait_psymm = {{SIDE, UPLO, M, N, ALPHA, A, B, BETA, C},
                             METHOD(describe_symm, symm, .kind = SYMM)};
const routine plait_phemm = {{SIDE, UPLO, M, N, ALPHA, A, B, BETA, C},
                             METHOD(describe_symm, hemm, .kind = SYMM)};

/* ---- Updates of rank k and 2k to a triangle of C ---- */

static bool describe_update(problem *p, const char *allowed_trans, bool alpha_is_zero)
{
    const bool has_b = has_parameter(p->call, B);
    count_flops(p, (has_b ? 2.0 : 1.0) * p->n * p->n * p->k, alpha_is_zero);
    return plait_is_one_of(p, TRANS, allowed_trans) && use_with_op(p, A, p->trans, p->n, p->k) &&
           (!has_b || use_with_op(p, B, p->trans, p->n, p->k)) && plait_use(p, C, p->n, p->n);
}

static bool describe_symmetric_update(problem *p)
{
    return describe_update(p, is_complex(p->call) ? "NT" : "NTC", alpha_of(p) == 0);
}

static bool describe_herk(problem *p)
{
    return describe_update(p, "NC", plait_real(p->call, ALPHA) == 0);
}

static bool describe_her2k(problem *p)
{
    return describe_update(p, "NC", alpha_of(p) == 0);
}

static plait_status syrk(problem *p)
{
    return plait_in_place(p, plait_syrk(alpha_of(p), with_op(p->a, p->trans), beta_of(p),
                                        triangle_of(p->c, p->uplo)));
}

static plait_status herk(problem *p)
{
    return plait_in_place(p, plait_herk(plait_real(p->call, ALPHA), with_op(p->a, p->trans),
                                        plait_real(p->call, BETA), triangle_of(p->c, p->uplo)));
}

static plait_status syr2k(problem *p)
{
    return plait_in_place(p,
                          plait_syr2k(alpha_of(p), with_op(p->a, p->trans), with_op(p->b, p->trans),
                                      beta_of(p), triangle_of(p->c, p->uplo)));
}

static plait_status her2k(problem *p)
{
    return plait_in_place(p,
                          plait_her2k(alpha_of(p), with_op(p->a, p->trans), with_op(p->b, p->trans),
                                      plait_real(p->call, BETA), triangle_of(p->c, p->uplo)));
}

const routine plait_psyrk = {{UPLO, TRANS, N, K, ALPHA, A, BETA, C},
                             METHOD(describe_symmetric_update, syrk, .kind = SYRK)};
const routine plait_pherk = {{UPLO, TRANS, N, K, ALPHA, A, BETA, C},
                             METHOD(describe_herk, herk, .kind = SYRK)};
const routine plait_psyr2k = {{UPLO, TRANS, N, K, ALPHA, A, B, BETA, C},
                              METHOD(describe_symmetric_update, syr2k, .kind = SYR2K)};
const routine plait_pher2k = {{UPLO, TRANS, N, K, ALPHA, A, B, BETA, C},
                              METHOD(describe_her2k, her2k, .kind = SYR2K)};

/* ---- B = alpha * op(A) * B, or with B * op(A), or with the inverse, for a triangular A ---- */

static bool describe_triangular(problem *p)
{
    count_flops(p, 1.0 * p->m * p->n * order_of(p), alpha_of(p) == 0);
    return plait_is_one_of(p, TRANS, "NTC") && plait_use(p, A, order_of(p), order_of(p)) &&
           plait_use(p, B, p->m, p->n);
}

static plait_status trmm(problem *p)
{
    return plait_in_place(p, plait_trmm(side_of(p), unit_of(p), alpha_of(p),
                                        with_op(triangle_of(p->a, p->uplo), p->trans), p->b));
}

/* plait refuses a zero on the diagonal. The original then divides by it, as its caller expects. */
static plait_status trsm(problem *p)
{
    return plait_in_place(p, plait_trsm(side_of(p), unit_of(p), alpha_of(p),
                                        with_op(triangle_of(p->a, p->uplo), p->trans), p->b, NULL));
}

const routine plait_ptrmm = {{SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, B},
                             METHOD(describe_triangular, trmm, .kind = TRMM)};
const routine plait_ptrsm = {{SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, B},
                             METHOD(describe_triangular, trsm, .kind = TRSM)};
