/*
 * The eigensolvers and the SVD. plait has one method for all of ScaLAPACK's drivers. It only reads
 * A, so after a failure the original can still take over, and its vectors are always orthogonal, so
 * ABSTOL and ORFAC have nothing to choose and no cluster is reported.
 */
#include "problem.h"

#include <plait/spectral.h>

/* The bits of INFO in the expert drivers. */
enum { VALUES_FAILED = 8, NOT_DEFINITE = 16 };

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool wants_vectors(const problem *p)
{
    return plait_letter(p->call, JOBZ) == 'V';
}

static void return_values(const problem *p, int64_t count)
{
    const double *values = p->list;
    for (int64_t i = 0; i < count; i++)
        plait_return_real(p->call, W, i, values[i]);
}

/* ---- What the eigensolvers accept ---- */

static bool has_valid_range(const problem *p)
{
    const call *c = p->call;
    if (!plait_is_one_of(p, RANGE, "AVI"))
        return false;
    if (plait_letter(c, RANGE) == 'V')
        return plait_real(c, VL) < plait_real(c, VU);
    return plait_letter(c, RANGE) != 'I' ||
           (plait_integer(c, IL) >= 1 && plait_integer(c, IL) <= plait_integer(c, IU) &&
            plait_integer(c, IU) <= p->n);
}

static plait_spectrum range_of(const problem *p)
{
    const call *c = p->call;
    if (plait_letter(c, RANGE) == 'V')
        return plait_spectrum_by_value(plait_real(c, VL), plait_real(c, VU));
    if (plait_letter(c, RANGE) == 'I')
        return plait_spectrum_by_index(plait_integer(c, IL) - 1,
                                       plait_integer(c, IU) - plait_integer(c, IL) + 1);
    return plait_spectrum_all();
}

static int64_t most_found(const problem *p)
{
    return plait_letter(p->call, RANGE) == 'I' ? range_of(p).count : p->n;
}

static bool has_valid_pencil(const problem *p)
{
    return plait_integer(p->call, IBTYPE) >= 1 && plait_integer(p->call, IBTYPE) <= 3;
}

static plait_pencil pencil_of(const problem *p)
{
    const int type = plait_integer(p->call, IBTYPE);
    return type == 3 ? PLAIT_BAZ_Z : type == 2 ? PLAIT_ABZ_Z : PLAIT_AZ_BZ;
}

/* Names an n x n operand, which must have the blocks of A and its rows on the same ranks. */
static bool use_square(problem *p, parameter which)
{
    return plait_use(p, which, p->n, p->n) && plait_has_square_blocks(&p->matrices[which]) &&
           rows_are_aligned(p, which);
}

/* The drivers ask the same of the whole matrices around the operands. */
static bool use_like_a(problem *p, parameter which)
{
    const matrix *a = &p->matrices[A];
    const matrix *x = &p->matrices[which];
    return use_square(p, which) && x->rows.length == a->rows.length &&
           x->cols.length == a->cols.length && x->rows.source == a->rows.source &&
           x->cols.source == a->cols.source;
}

static bool describe_standard(problem *p)
{
    p->flops =
        (wants_vectors(p) ? 10.0 : 4.0) * p->n * p->n * p->n; /* as if at a product's speed */
    return plait_is_one_of(p, JOBZ, "NV") && has_valid_range(p) && use_square(p, A) &&
           (!wants_vectors(p) || use_like_a(p, Z));
}

/* ---- The least workspace, for the drivers whose query gives more ---- */

typedef struct shares {
    int64_t n, block, ranks;
    int64_t rows, cols, found_cols; /* on the first rank, of n x n and of n x most_found */
} shares;

static int64_t first_share(int64_t length, int block, int parts)
{
    return plait_dimension_share((dimension){(int)length, block, block, 0, 1}, 0, parts);
}

/* Lengths count as at least `shortest`. */
static shares shares_of(const problem *p, int64_t shortest)
{
    const grid g = p->matrices[A].grid;
    const int block = p->matrices[A].rows.block;
    const int64_t n = greater(p->n, shortest);
    return (shares){p->n,
                    block,
                    (int64_t)g.rows * g.cols,
                    first_share(n, block, g.rows),
                    first_share(n, block, g.cols),
                    first_share(greater(most_found(p), shortest), block, g.cols)};
}

static int64_t vectors_per_rank(const problem *p, shares s)
{
    return (most_found(p) + s.ranks - 1) / s.ranks;
}

static int64_t least_work_of_heevx(const problem *p)
{
    const int64_t shortest = greater(p->matrices[A].rows.block, 2);
    const int64_t padded_n = greater(p->n, shortest);
    const shares s = shares_of(p, shortest);
    const int64_t panel = s.block * (s.rows + 1);
    if (is_complex(p->call))
        return s.n + (wants_vectors(p) ? (s.rows + s.cols + s.block) * s.block : greater(panel, 3));
    if (!wants_vectors(p))
        return 5 * s.n + greater(5 * padded_n, panel);
    return 5 * s.n + greater(5 * padded_n, s.rows * s.found_cols + 2 * s.block * s.block) +
           vectors_per_rank(p, s) * padded_n;
}

static int64_t least_work_of_heevr(const problem *p)
{
    const shares s = shares_of(p, 0);
    if (is_complex(p->call))
        return s.n + s.block * greater(3, s.rows + (wants_vectors(p) ? s.found_cols + s.block : 1));
    if (!wants_vectors(p))
        return 17 * s.n + 2;
    return 5 * s.n + 2 + greater(18 * s.n, s.rows * s.found_cols + 2 * s.block * s.block) +
           (vectors_per_rank(p, s) + 2) * s.n;
}

/* MKL's query asks for more than this, which is what the manual asks of the real routine. */
static int64_t least_work_of_syevd(const problem *p)
{
    const int64_t n = p->n;
    const int64_t block = p->matrices[A].rows.block;
    const own_window own = plait_own_window(&p->matrices[A], p->n, p->n);
    return 2 * n +
           greater(1 + 6 * n + 2 * own.rows * own.cols, 3 * n + block * greater(own.rows + 1, 3));
}

/* ---- A * z = value * z ---- */

static bool describe_heevd(problem *p)
{
    if (!wants_vectors(p) || !describe_standard(p))
        return false;
    p->least.work = is_complex(p->call) ? 0 : (double)least_work_of_syevd(p);
    return true;
}

static bool describe_heevr(problem *p)
{
    if (!describe_standard(p))
        return false;
    p->least.work = (double)least_work_of_heevr(p);
    return true;
}

static bool describe_heevx(problem *p)
{
    if (!describe_standard(p))
        return false;
    p->least.work = (double)least_work_of_heevx(p);
    p->least.iwork = 6.0 * (double)greater(greater(p->n, shares_of(p, 0).ranks + 1), 4);
    return true;
}

static void return_eigenvalues(const problem *p, int64_t found)
{
    const call *c = p->call;
    const grid g = p->matrices[A].grid;
    return_values(p, found);
    plait_return_integer(c, FOUND, 0, found);
    if (!wants_vectors(p))
        return;
    plait_return_integer(c, NZ, 0, found);
    for (int64_t i = 0; i < found; i++)
        plait_return_integer(c, IFAIL, i, 0);
    for (int64_t i = 0; i < (int64_t)g.rows * g.cols; i++) {
        plait_return_integer(c, ICLUSTR, 2 * i, 0);
        plait_return_integer(c, ICLUSTR, 2 * i + 1, 0);
        plait_return_real(c, GAP, i, -1);
    }
}

static plait_array room_for_vectors(const problem *p)
{
    return plait_cols(p->c, 0, most_found(p));
}

static plait_status heev(problem *p)
{
    const plait_array a = triangle_of(p->a, p->uplo);
    int64_t found = 0;
    const plait_status status =
        wants_vectors(p) ? plait_eigenvectors(a, range_of(p), p->list, room_for_vectors(p), &found)
                         : plait_eigenvalues(a, range_of(p), p->list, &found);
    if (status == PLAIT_OK)
        return_eigenvalues(p, found);
    return status;
}

const routine plait_pheev = {
    {JOBZ, UPLO, N, A, W, Z, WORK, LWORK, RWORK, LRWORK, INFO},
    METHOD(describe_standard, heev, .kind = EIGENPROBLEM, .returns_at_once_if_empty = true)};
const routine plait_pheevd = {
    {JOBZ, UPLO, N, A, W, Z, WORK, LWORK, RWORK, LRWORK, IWORK, LIWORK, INFO},
    METHOD(describe_heevd, heev, .kind = EIGENPROBLEM, .returns_at_once_if_empty = true)};
const routine plait_pheevr = {{JOBZ, RANGE, UPLO, N,    A,     VL,    VU,     IL,    IU,     FOUND,
                               NZ,   W,     Z,    WORK, LWORK, RWORK, LRWORK, IWORK, LIWORK, INFO},
                              METHOD(describe_heevr, heev, .kind = EIGENPROBLEM)};
// clang-format off
const routine plait_pheevx = {{JOBZ, RANGE, UPLO, N, A, VL, VU, IL, IU, ABSTOL, FOUND, NZ, W, ORFAC,
                               Z, WORK, LWORK, RWORK, LRWORK, IWORK, LIWORK, IFAIL, ICLUSTR, GAP,
                               INFO},
                              METHOD(describe_heevx, heev, .kind = EIGENPROBLEM)};
// clang-format on

/* ---- The generalised problem ---- */

/* The original looks at Z even if it computes no vectors. */
static bool describe_hegvx(problem *p)
{
    return has_valid_pencil(p) && describe_heevx(p) && use_like_a(p, B) && cols_are_aligned(p, B) &&
           use_like_a(p, Z);
}

static plait_status hegvx(problem *p)
{
    const plait_array a = triangle_of(p->a, p->uplo);
    const plait_array b = triangle_of(p->b, p->uplo);
    int64_t found = 0;
    int64_t failed_at = -1;
    const plait_status status =
        wants_vectors(p) ? plait_generalised_eigenvectors(pencil_of(p), a, b, range_of(p), p->list,
                                                          room_for_vectors(p), &found, &failed_at)
                         : plait_generalised_eigenvalues(pencil_of(p), a, b, range_of(p), p->list,
                                                         &found, &failed_at);
    if (status != PLAIT_OK && status != PLAIT_ERR_NUMERIC)
        return plait_in_place(p, status);
    if (failed_at >= 0) {
        plait_return_integer(p->call, IFAIL, 0, failed_at + 1);
        p->info = NOT_DEFINITE;
    } else {
        return_eigenvalues(p, status == PLAIT_OK ? found : 0);
        p->info = status == PLAIT_OK ? 0 : VALUES_FAILED;
    }
    return PLAIT_OK;
}

static bool describe_hegst(problem *p)
{
    p->flops = 1.0 * p->n * p->n * p->n;
    return has_valid_pencil(p) && use_square(p, A) && use_square(p, B) && cols_are_aligned(p, B);
}

static bool describe_hengst(problem *p)
{
    if (!describe_hegst(p))
        return false;
    const shares s = shares_of(p, 0);
    p->least.work = (double)(s.block * greater(s.rows + 1, 3));
    return true;
}

static plait_status hegst(problem *p)
{
    plait_return_real(p->call, SCALE, 0, 1);
    return plait_in_place(p, plait_to_standard_form(pencil_of(p), triangle_of(p->a, p->uplo),
                                                    triangle_of(p->b, p->uplo), NULL));
}

// clang-format off
const routine plait_phegvx = {{IBTYPE, JOBZ, RANGE, UPLO, N, A, B, VL, VU, IL, IU, ABSTOL, FOUND,
                               NZ, W, ORFAC, Z, WORK, LWORK, RWORK, LRWORK, IWORK, LIWORK, IFAIL,
                               ICLUSTR, GAP, INFO},
                              METHOD(describe_hegvx, hegvx, .kind = EIGENPROBLEM)};
// clang-format on
const routine plait_phegst = {{IBTYPE, UPLO, N, A, B, SCALE, INFO},
                              METHOD(describe_hegst, hegst, .kind = STANDARD_FORM)};
const routine plait_phengst = {{IBTYPE, UPLO, N, A, B, SCALE, WORK, LWORK, INFO},
                               METHOD(describe_hengst, hegst, .kind = STANDARD_FORM)};

/* ---- A = U * diag(S) * VT ---- */

static bool describe_gesvd(problem *p)
{
    const int count = plait_smallest_size(p->call, N);
    const bool wants_u = plait_letter(p->call, JOBU) == 'V';
    const bool wants_vt = plait_letter(p->call, JOBVT) == 'V';
    p->flops = (8.0 + 6 * (wants_u + wants_vt)) * p->m * p->n * count;
    return plait_is_one_of(p, JOBU, "NV") && plait_is_one_of(p, JOBVT, "NV") &&
           plait_use(p, A, p->m, p->n) && plait_has_square_blocks(&p->matrices[A]) &&
           (!wants_u || (plait_use(p, U, p->m, count) && rows_are_aligned(p, U))) &&
           (!wants_vt || (plait_use(p, VT, count, p->n) && cols_are_aligned(p, VT)));
}

static plait_status gesvd(problem *p)
{
    const plait_status status = plait_svd(p->a, p->list, p->b, p->c);
    if (status == PLAIT_OK)
        return_values(p, plait_smallest_size(p->call, N));
    return status;
}

const routine plait_pgesvd = {{JOBU, JOBVT, M, N, A, S, U, VT, WORK, LWORK, RWORK, INFO},
                              METHOD(describe_gesvd, gesvd, .kind = SVD)};
