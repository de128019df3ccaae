/* The standard form takes L from both sides, by halves. Done together, the two sides need only a
 * triangle, and half the work. */
#include "linalg/spectral/pencil.h"

#include "base/tuning_linalg.h"
#include "linalg/factor/factor.h"
#include "linalg/job/memory.h"
#include "linalg/local/library.h"

typedef void lapack_standard_form(const int *pencil, const char *half, const int *n, void *a,
                                  const int *a_ld, void *l, const int *l_ld, int *info, size_t);
lapack_standard_form ssygst_, dsygst_, chegst_, zhegst_;

void plait_job_pencil(plait_job *job, plait_pencil pencil)
{
    plait_job_require(job, pencil >= PLAIT_AZ_BZ && pencil <= PLAIT_BAZ_Z,
                      "pencil is %d, which is not a plait_pencil", (int)pencil);
    plait_job_value(job, "pencil", pencil);
}

plait_array plait_job_hermitian(plait_job *job, const char *name, plait_array a)
{
    const plait_array lower = plait_job_lower_half(job, name, a);
    return plait_array_traits(a).trapezoid && !plait_is_lower(a) ? plait_conjugated(lower) : lower;
}

static lapack_standard_form *lapack_routine(plait_type type)
{
    if (type == PLAIT_FLOAT)
        return PLAIT_FORTRAN(ssygst_);
    if (type == PLAIT_DOUBLE)
        return PLAIT_FORTRAN(dsygst_);
    return type == PLAIT_COMPLEX_FLOAT ? PLAIT_FORTRAN(chegst_) : PLAIT_FORTRAN(zhegst_);
}

typedef struct transformation {
    plait_job *job;
    bool dividing;
    plait_array leaf_a, leaf_l; /* on one rank */
    plait_array y;              /* room for any A21 */
} transformation;

static void transform_leaf(const transformation *t, plait_array a, plait_array l)
{
    const int n = (int)a.dist.rows, ld = (int)t->leaf_a.col_stride, pencil = t->dividing ? 1 : 2;
    const plait_array leaf = plait_view(t->leaf_a, 0, 0, n, n);
    plait_small_batch batch = {0};
    plait_small_batch_add(&batch, a, leaf);
    plait_small_batch_add(&batch, l, plait_view(t->leaf_l, 0, 0, n, n));
    plait_job_deliver(t->job, &batch);
    if (plait_job_ok(t->job) && plait_local_rows(leaf.dist) > 0)
        lapack_routine(a.type)(&pencil, "L", &n, leaf.data, &ld, t->leaf_l.data, &ld, &(int){0}, 1);
    plait_job_copy(t->job, leaf, a);
}

/* With Y = alpha B H / 2 for a Hermitian H: X += Y, C += alpha (X B^H + B X^H), and X += Y again.
 */
static void update(const transformation *t, double alpha, plait_array b, plait_array h,
                   plait_array y, plait_array x, plait_array c)
{
    plait_job *job = t->job;
    if (plait_job_ok(job))
        plait_job_record(job, plait_hemm(PLAIT_RIGHT, alpha / 2, h, b, 0, y));
    plait_job_sum(job, 1, y, 1, x);
    if (plait_job_ok(job))
        plait_job_record(job, plait_her2k(alpha, x, b, 1, c));
    plait_job_sum(job, 1, y, 1, x);
}

static void transform(const transformation *t, plait_array whole_a, plait_array whole_l)
{
    plait_job *job = t->job;
    const int64_t n = whole_a.dist.rows, half = plait_first_half(n);
    if (n <= t->leaf_a.dist.rows) {
        transform_leaf(t, whole_a, whole_l);
        return;
    }
    const plait_blocks a = plait_partition(whole_a, 0, half), l = plait_partition(whole_l, 0, half);
    const plait_array y = plait_view(t->y, 0, 0, n - half, half);
    transform(t, a.a11, l.a11);
    if (t->dividing) {
        /* A21 = A21 inv(L11)^H - L21 A11 / 2, A22 -= A21 L21^H + L21 A21^H, and
         * A21 = inv(L22) (A21 - L21 A11 / 2) */
        plait_substitute(job, PLAIT_NON_UNIT, plait_conjugated(l.a11), plait_transposed(a.a21));
        update(t, -1, l.a21, a.a11, y, a.a21, a.a22);
        plait_substitute(job, PLAIT_NON_UNIT, l.a22, a.a21);
    } else {
        /* A21 = A21 L11 + A22 L21 / 2, A11 += A21^H L21 + L21^H A21, and
         * A21 = L22^H (A21 + A22 L21 / 2). The update is on the transposes. */
        plait_apply_triangle(job, PLAIT_NON_UNIT, 1, plait_transposed(l.a11),
                             plait_transposed(a.a21));
        update(t, 1, plait_transposed(l.a21), plait_transposed(a.a22), plait_transposed(y),
               plait_transposed(a.a21), plait_transposed(a.a11));
        plait_apply_triangle(job, PLAIT_NON_UNIT, 1, plait_adjoint(l.a22), a.a21);
    }
    transform(t, a.a22, l.a22);
}

void plait_standardise(plait_job *job, plait_pencil pencil, plait_array a, plait_array l)
{
    const int64_t n = a.dist.rows;
    const int64_t leaf = plait_job_width(job, RECURSION_LEAF, plait_order_of_share(a.dist));
    /* Some BLAS kernels read a little past a matrix, so a leaf has a column to spare. */
    const plait_dist on_one_rank = plait_multiscalar(a.dist.mesh, 0, 0, leaf, leaf + 1);
    const int64_t room =
        n > leaf ? plait_greatest(plait_first_half(n), n - plait_first_half(n)) : 0;
    transformation t = {.job = job, .dividing = pencil == PLAIT_AZ_BZ};
    plait_workspace space = plait_workspace_for(job);
    plait_reserve(&space, on_one_rank, &t.leaf_a);
    plait_reserve(&space, on_one_rank, &t.leaf_l);
    plait_reserve(&space, plait_dist_view(a.dist, 0, 0, room, room), &t.y);
    if (!plait_workspace_open(&space))
        return;
    transform(&t, a, l);
    plait_workspace_close(&space);
}

void plait_pencil_vectors(plait_job *job, plait_pencil pencil, plait_array l, plait_array z)
{
    if (!plait_job_ok(job))
        return;
    if (pencil == PLAIT_BAZ_Z)
        plait_apply_triangle(job, PLAIT_NON_UNIT, 1, l, z);
    else
        plait_substitute(job, PLAIT_NON_UNIT, plait_adjoint(l), z);
}

/* A conjugated array cannot be written, but the conjugate of the whole equation holds too. */
static void replace_with_standard_form(plait_job *job, plait_pencil pencil, plait_array a,
                                       plait_array l)
{
    if (plait_array_traits(a).conjugated) {
        a = plait_conjugated(a);
        l = plait_conjugated(l);
    }
    plait_working kept = plait_open_for_factoring(job, a, 2);
    plait_standardise(job, pencil, kept.array, l);
    plait_working_close(job, &kept);
}

plait_status plait_to_standard_form(plait_pencil pencil, plait_array a, plait_array factor,
                                    int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_reads(&job, "factor", factor);
    plait_job_pencil(&job, pencil);
    const plait_array lower = plait_job_hermitian(&job, "a", a);
    plait_job_require_shape(&job, "factor", factor, a.dist.rows, a.dist.rows);
    const plait_array l = plait_job_hermitian(&job, "factor", factor);
    if (plait_job_begin(&job) && a.dist.rows > 0 &&
        (pencil != PLAIT_AZ_BZ || plait_check_diagonal(&job, l)))
        replace_with_standard_form(&job, pencil, lower, l);
    return plait_job_end_at(&job, failed_at);
}
