/*
 * Cholesky and LU, their solvers and inverses. The factors are stored as ScaLAPACK stores them, so
 * either library can use the other's. A singular factor leaves plait's operands untouched, and the
 * original then gives its own INFO.
 */
#include "problem.h"
#include "scalapack/records.h"

#include <limits.h>
#include <plait/move.h>

/* A is m x n. Any right-hand sides have the same rows on the same ranks. */
static bool describe_system(problem *p, double flops_on_a)
{
    const bool has_b = has_parameter(p->call, B);
    p->flops = flops_on_a + 2.0 * p->n * p->n * p->k;
    return plait_use(p, A, p->m, p->n) && plait_has_square_blocks(&p->matrices[A]) &&
           (!has_b || (plait_use(p, B, p->n, p->k) && rows_are_aligned(p, B)));
}

static double cube(const problem *p)
{
    return (double)p->n * p->n * p->n;
}

static bool describe_substitution(problem *p)
{
    return plait_is_one_of(p, TRANS, "NTC") && describe_system(p, 0);
}

/* ---- Cholesky, and triangles ---- */

static bool describe_triangle(problem *p)
{
    return describe_system(p, cube(p) / 3);
}

static bool describe_potri(problem *p)
{
    return describe_system(p, 2 * cube(p) / 3);
}

static plait_status potrf(problem *p)
{
    int64_t failed_at = -1;
    const plait_status status = plait_cholesky(triangle_of(p->a, p->uplo), &failed_at);
    p->info = (int)failed_at + 1;
    return plait_in_place(p, status == PLAIT_ERR_NUMERIC ? PLAIT_OK : status);
}

static plait_status potrs(problem *p)
{
    return plait_in_place(p, plait_cholesky_solve(triangle_of(p->a, p->uplo), p->b, NULL));
}

static plait_status posv(problem *p)
{
    const plait_status status = potrf(p);
    return status == PLAIT_OK && p->info == 0 ? potrs(p) : status;
}

static plait_status potri(problem *p)
{
    return plait_in_place(p, plait_cholesky_invert(triangle_of(p->a, p->uplo), NULL));
}

static plait_status trtri(problem *p)
{
    return plait_in_place(p, plait_triangular_invert(unit_of(p), triangle_of(p->a, p->uplo), NULL));
}

const routine plait_ppotrf = {{UPLO, N, A, INFO},
                              METHOD(describe_triangle, potrf, .kind = CHOLESKY)};
const routine plait_ppotrs = {{UPLO, N, NRHS, A, B, INFO},
                              METHOD(describe_substitution, potrs, .kind = SUBSTITUTION)};
const routine plait_pposv = {{UPLO, N, NRHS, A, B, INFO},
                             METHOD(describe_triangle, posv, .kind = CHOLESKY)};
const routine plait_ppotri = {{UPLO, N, A, INFO},
                              METHOD(describe_potri, potri, .kind = TRIANGLE_INVERSE)};
const routine plait_ptrtri = {{UPLO, DIAG, N, A, INFO},
                              METHOD(describe_triangle, trtri, .kind = TRIANGLE_INVERSE)};

/* ---- Pivots ---- */

/* IPIV lies like a column of A, in every grid column, and counts rows of the whole matrix from 1.
 * plait has all pivots on every rank, and counts rows of the submatrix from 0. */

static int64_t own_rows_before(const matrix *a, int64_t row)
{
    return plait_share_before(a->rows, a->rows.start - 1 + row, a->grid.my_row, a->grid.rows);
}

/* Like the original, every rank writes each block's pivots where its next rows begin, and its own
 * block overwrites the others'. p?laswp reads them there, and IPIV has a block of room for that. */
static void return_pivots(const problem *p, const int64_t *pivots, int64_t count)
{
    const matrix *a = &p->matrices[A];
    for (int64_t first = 0; first < count; first += a->rows.block) {
        const int64_t place = own_rows_before(a, first);
        for (int64_t i = 0; i < a->rows.block && first + i < count; i++)
            plait_return_integer(p->call, IPIV, place + i, pivots[first + i] + a->rows.start);
    }
}

static plait_status gather_pivots(const problem *p, int64_t *pivots)
{
    const plait_dist own = plait_aligned_projected(p->a.dist, PLAIT_ROWS, PLAIT_ALL, 1);
    const plait_dist all = plait_multiscalar(p->a.dist.mesh, PLAIT_ALL, PLAIT_ALL, p->n, 1);
    const int *ipiv = address_of(p->call, IPIV);
    const plait_status status = plait_copy(
        plait_wrap_const(own, PLAIT_INT32, ipiv + own_rows_before(&p->matrices[A], 0), p->n),
        plait_wrap(all, PLAIT_INT64, pivots, p->n));
    for (int i = 0; status == PLAIT_OK && i < p->n; i++)
        pivots[i] -= p->matrices[A].rows.start;
    return status;
}

/* ---- LU ---- */

static bool is_zero(const call *c, const void *entry)
{
    bool zero = true;
    for (int part = 0; part <= is_complex(c); part++)
        zero &= (is_single(c) ? ((const float *)entry)[part] : ((const double *)entry)[part]) == 0;
    return zero;
}

/* Collective. From 1, or 0 if there is none. For plait a NaN is singular too, but not for INFO. */
static int first_zero_pivot(const problem *p, int count)
{
    int first = INT_MAX;
    for (int i = count - 1; i >= 0; i--) {
        const void *pivot = plait_at(p->a, i, i);
        if (pivot && is_zero(p->call, pivot))
            first = i + 1;
    }
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN,
                  plait_comm_of_grid(p->matrices[A].grid.context));
    return first == INT_MAX ? 0 : first;
}

static bool describe_lu(problem *p)
{
    const double least = plait_smallest_size(p->call, N);
    /* The original takes a matrix of one row for factored, without looking at it. */
    p->has_nothing_to_compute = p->matrices[A].rows.length == 1;
    return describe_system(p, least * ((double)p->m * p->n - least * least / 3));
}

static bool describe_getri(problem *p)
{
    return describe_system(p, 4 * cube(p) / 3);
}

static plait_status getrf(problem *p)
{
    const int count = plait_smallest_size(p->call, N);
    plait_status status = plait_lu(p->a, p->list, NULL);
    if (status == PLAIT_ERR_NUMERIC) {
        p->info = first_zero_pivot(p, count);
        status = PLAIT_OK;
    }
    if (status == PLAIT_OK)
        return_pivots(p, p->list, count);
    return plait_in_place(p, status);
}

static plait_status getrs(problem *p)
{
    const plait_form form = p->trans == 'N'   ? PLAIT_PLAIN
                            : p->trans == 'T' ? PLAIT_TRANSPOSE
                                              : PLAIT_ADJOINT;
    const plait_status status = gather_pivots(p, p->list);
    return status == PLAIT_OK ? plait_in_place(p, plait_lu_solve(form, p->a, p->list, p->b, NULL))
                              : status;
}

static plait_status gesv(problem *p)
{
    plait_status status = getrf(p);
    if (status == PLAIT_OK && p->info == 0)
        status = plait_lu_solve(PLAIT_PLAIN, p->a, p->list, p->b, NULL);
    /* A pivot is NaN, which substitution would spread over the solution. */
    return status == PLAIT_ERR_NUMERIC ? plait_fill(p->b, __builtin_nan("")) : status;
}

static plait_status getri(problem *p)
{
    const plait_status status = gather_pivots(p, p->list);
    return status == PLAIT_OK ? plait_in_place(p, plait_lu_invert(p->a, p->list, NULL)) : status;
}

const routine plait_pgetrf = {{M, N, A, IPIV, INFO}, METHOD(describe_lu, getrf, .kind = LU)};
const routine plait_pgetrs = {{TRANS, N, NRHS, A, IPIV, B, INFO},
                              METHOD(describe_substitution, getrs, .kind = SUBSTITUTION)};
const routine plait_pgesv = {{N, NRHS, A, IPIV, B, INFO}, METHOD(describe_lu, gesv, .kind = LU)};
const routine plait_pgetri = {{N, A, IPIV, WORK, LWORK, IWORK, LIWORK, INFO},
                              METHOD(describe_getri, getri, .kind = LU_INVERSE)};
