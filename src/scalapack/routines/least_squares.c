/*
 * p?gels. A tall A becomes Q * R. For a wide one, plait factors the transpose in place, which
 * leaves L = R^T and the reflectors just as p?gelqf stores them.
 */
#include "problem.h"

#include <float.h>
#include <string.h>

static bool is_tall(const problem *p)
{
    return p->m >= p->n;
}

static int rank_of(const problem *p)
{
    return plait_smallest_size(p->call, N);
}

static bool describe_gels(problem *p)
{
    const double rank = rank_of(p);
    const int length = is_tall(p) ? p->m : p->n;
    const matrix *a = &p->matrices[A];
    p->flops = 2 * rank * (rank * (length - rank / 3) + 2.0 * length * p->k);
    return plait_is_one_of(p, TRANS, is_complex(p->call) ? "NC" : "NT") &&
           plait_use(p, A, p->m, p->n) && plait_use(p, B, length, p->k) &&
           (is_tall(p) ? rows_are_aligned(p, B)
                       : plait_are_aligned(a->cols, p->matrices[B].rows, 1));
}

/* The original scales other operands first, and leaves the factors of the scaled A. */
static plait_status require_moderate_entries(const problem *p, plait_array x)
{
    const double least = is_single(p->call) ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    double largest = 0;
    const plait_status status = plait_norm(PLAIT_NORM_MAX, x, &largest);
    if (status != PLAIT_OK || (largest >= least && largest <= 1 / least))
        return status;
    return plait_fail(PLAIT_ERR_NUMERIC, "the largest entry is %g", largest);
}

/* The original does not look at the diagonal, and gives infinities for a singular triangle. */
static void divide_by_zero(const problem *p, char uplo)
{
    const call *c = p->call;
    char name[] = "p?trsm_";
    name[1] = c->symbol->name[1];
    float single_one[] = {1, 0};
    double double_one[] = {1, 0};
    int rank = rank_of(p);
    enum { FIRST_OF_A = 7, OF_BOTH_MATRICES = 8 };
    void *arguments[FIRST_OF_A + OF_BOTH_MATRICES] = {"L",
                                                      &uplo,
                                                      address_of(c, TRANS),
                                                      "N",
                                                      &rank,
                                                      address_of(c, NRHS),
                                                      is_single(c) ? (void *)single_one
                                                                   : (void *)double_one};
    memcpy(arguments + FIRST_OF_A, c->arguments + c->positions[A] - 1,
           OF_BOTH_MATRICES * sizeof *arguments);
    plait_call_original(plait_original_routine(name), FIRST_OF_A + OF_BOTH_MATRICES, arguments);
}

/* B1 = inv(op(R)) * B1, or the same with L. */
static plait_status substitute(const problem *p)
{
    const int rank = rank_of(p);
    const char uplo = is_tall(p) ? 'U' : 'L';
    const plait_array triangle = triangle_of(plait_view(p->a, 0, 0, rank, rank), uplo);
    const plait_status status =
        plait_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 1, with_op(triangle, p->trans),
                   plait_rows(p->b, 0, rank), NULL);
    if (status != PLAIT_ERR_NUMERIC)
        return status;
    divide_by_zero(p, uplo);
    return PLAIT_OK;
}

/* op(A) = Q * R or conj(Q * R), so X = inv(R) * (Q^H * B)1, or the same with conjugates. */
static plait_status minimise_residual(const problem *p, plait_array factors)
{
    const plait_status status = plait_qr_apply(
        PLAIT_LEFT, is_tall(p) ? PLAIT_ADJOINT : PLAIT_TRANSPOSE, factors, p->list, p->b);
    return status == PLAIT_OK ? substitute(p) : status;
}

/* op(A) = R^H * Q^H or R^T * Q^T, so X = Q * [inv(R^H) * B1; 0], or the same with conjugates. */
static plait_status minimise_solution(const problem *p, plait_array factors)
{
    const int rank = rank_of(p);
    plait_status status = substitute(p);
    if (status == PLAIT_OK)
        status = plait_fill(plait_rows(p->b, rank, p->b.dist.rows - rank), 0);
    if (status != PLAIT_OK)
        return status;
    return is_tall(p) ? plait_qr_apply(PLAIT_LEFT, PLAIT_PLAIN, factors, p->list, p->b)
                      : plait_qr_apply(PLAIT_RIGHT, PLAIT_ADJOINT, factors, p->list,
                                       plait_transposed(p->b));
}

static plait_status gels(problem *p)
{
    const bool plain = p->trans == 'N';
    const plait_array factors = is_tall(p) ? p->a : plait_transposed(p->a);
    plait_status status = require_moderate_entries(p, p->a);
    if (status == PLAIT_OK)
        status = require_moderate_entries(p, plait_rows(p->b, 0, plain ? p->m : p->n));
    if (status == PLAIT_OK)
        status = plait_in_place(p, plait_qr(factors, p->list));
    if (status != PLAIT_OK)
        return status;
    return is_tall(p) == plain ? minimise_residual(p, factors) : minimise_solution(p, factors);
}

const routine plait_pgels = {{TRANS, M, N, NRHS, A, B, WORK, LWORK, INFO},
                             METHOD(describe_gels, gels, .kind = LEAST_SQUARES)};
