/* The local counterparts: the same checks as the collective calls, and the same local routines. */
#include "linalg/blas/algorithms.h"

#include <inttypes.h>

/* The rows or columns of an operand. */
typedef struct named_lines {
    const char *name;
    plait_dist dist;
    plait_along along;
} named_lines;

static plait_dist as_rows(const named_lines *some)
{
    return some->along == PLAIT_ROWS ? some->dist : plait_dist_transposed(some->dist);
}

static bool holds_same_rows(plait_dist one, plait_dist other)
{
    const int64_t count = plait_local_rows(one);
    bool same = plait_local_rows(other) == count;
    if (!plait_dist_same(plait_beside(one, PLAIT_ROWS, 1), plait_beside(other, PLAIT_ROWS, 1))) {
        for (int64_t i = 0; same && i < count; i++)
            same = plait_global_row(one, i) == plait_global_row(other, i);
    }
    return same;
}

/* Requires that this rank holds the same indices of both. If not, it tells how to bring the first
 * to the second. */
static void require_aligned(plait_job *job, named_lines moved, named_lines kept)
{
    if (!plait_job_ok(job) || holds_same_rows(as_rows(&moved), as_rows(&kept)))
        return;
    char layouts[2][96];
    plait_dist_describe(moved.dist, layouts[0], sizeof layouts[0]);
    plait_dist_describe(kept.dist, layouts[1], sizeof layouts[1]);
    const bool by_rows = moved.along == PLAIT_ROWS;
    job->status = plait_fail(
        PLAIT_ERR_ARGUMENT,
        "the %s of %s (%s) are not aligned with the %s of %s (%s) on this rank; copy %s into "
        "%splait_aligned_projected(%s.dist, %s, PLAIT_ALL, %" PRId64 ")%s",
        by_rows ? "rows" : "columns", moved.name, layouts[0],
        kept.along == PLAIT_ROWS ? "rows" : "columns", kept.name, layouts[1], moved.name,
        by_rows ? "" : "plait_dist_transposed(", kept.name,
        kept.along == PLAIT_ROWS ? "PLAIT_ROWS" : "PLAIT_COLS", as_rows(&moved).cols,
        by_rows ? "" : ")");
}

static void require_all_rows(plait_job *job, const char *name, plait_dist dist, const char *what)
{
    plait_job_require(job, plait_local_rows(dist) == dist.rows,
                      "this rank holds %" PRId64 " of the %" PRId64 " %s of %s, but needs all",
                      plait_local_rows(dist), dist.rows, what, name);
}

static void require_all(plait_job *job, const char *name, plait_dist dist)
{
    require_all_rows(job, name, dist, "rows");
    require_all_rows(job, name, plait_dist_transposed(dist), "columns");
}

plait_status plait_local_gemm(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                              plait_array c)
{
    plait_job job = plait_job_for(__func__);
    plait_product_arguments(&job, alpha, &a, &b, beta, &c);
    const int trapezoids = plait_array_traits(a).trapezoid + plait_array_traits(b).trapezoid +
                           plait_array_traits(c).trapezoid;
    plait_job_require(&job, trapezoids <= 1, "only one of a, b and c may be a trapezoid");
    if (!plait_job_begin_locally(&job))
        return plait_job_end(&job);

    const named_lines rows_of_a = {"a", a.dist, PLAIT_ROWS}, cols_of_a = {"a", a.dist, PLAIT_COLS};
    const named_lines rows_of_b = {"b", b.dist, PLAIT_ROWS}, cols_of_b = {"b", b.dist, PLAIT_COLS};
    const named_lines rows_of_c = {"c", c.dist, PLAIT_ROWS}, cols_of_c = {"c", c.dist, PLAIT_COLS};
    /* The advice leaves the largest operand where it is. */
    const int64_t m = c.dist.rows, n = c.dist.cols, k = a.dist.cols;
    const bool c_stays = k <= plait_least(m, n), a_stays = !c_stays && m >= n,
               b_stays = !c_stays && m < n;
    require_aligned(&job, a_stays ? rows_of_c : rows_of_a, a_stays ? rows_of_a : rows_of_c);
    require_aligned(&job, b_stays ? cols_of_c : cols_of_b, b_stays ? cols_of_b : cols_of_c);
    require_aligned(&job, b_stays ? cols_of_a : rows_of_b, b_stays ? rows_of_b : cols_of_a);
    if (plait_job_ok(&job))
        plait_share_multiply(alpha, a, b, beta, c);
    return plait_job_end(&job);
}

static bool is_same_array(plait_array one, plait_array other)
{
    return one.data == other.data && one.type == other.type && one.row_stride == other.row_stride &&
           one.col_stride == other.col_stride && plait_dist_same(one.dist, other.dist);
}

/* The operands are the two sources and the two targets, each first by rows. */
static plait_status symmetric_product(const char *call, bool on_vectors, bool hermitian,
                                      plait_scalar alpha, plait_array a, plait_scalar beta,
                                      const plait_array operands[4])
{
    static const char *const all_names[2][4] = {
        {"b_by_rows", "b_by_cols", "c_by_rows", "c_by_cols"},
        {"x_by_rows", "x_by_cols", "y_by_rows", "y_by_cols"}};
    const char *const *names = all_names[on_vectors];
    const int count = is_same_array(operands[2], operands[3]) ? 3 : 4;
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, "a", a);
    for (int i = 0; i < count; i++)
        (i < 2 ? plait_job_reads : plait_job_writes)(&job, names[i], operands[i]);
    plait_job_require_triangle(&job, "a", a);
    for (int i = 0; i < 4; i++) {
        plait_job_require_shape(&job, names[i], operands[i], a.dist.rows,
                                on_vectors ? 1 : operands[0].dist.cols);
        plait_job_require_whole(&job, names[i], operands[i]);
    }
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    if (!plait_job_begin_locally(&job))
        return plait_job_end(&job);

    const bool has_terms = !plait_dense_is_empty(plait_dense_of(a));
    for (int i = 0; i < 4 && has_terms; i++) {
        require_aligned(&job, (named_lines){names[i], operands[i].dist, PLAIT_ROWS},
                        (named_lines){"a", a.dist, i % 2 ? PLAIT_COLS : PLAIT_ROWS});
        require_all_rows(&job, names[i], plait_dist_transposed(operands[i].dist), "columns");
    }
    for (int i = 2; i < count && plait_job_ok(&job); i++)
        plait_share_scale(beta, operands[i]);
    if (plait_job_ok(&job) && has_terms && alpha != 0) {
        const plait_stairs stairs = plait_stairs_in(&a);
        plait_stairs_symmetric_product(
            hermitian, alpha, &stairs,
            (plait_both_ways){plait_dense_of(operands[0]), plait_dense_of(operands[1]),
                              plait_dense_of(operands[2]), plait_dense_of(operands[3])});
    }
    return plait_job_end(&job);
}

plait_status plait_local_symv(plait_scalar alpha, plait_array a, plait_array x_by_rows,
                              plait_array x_by_cols, plait_scalar beta, plait_array y_by_rows,
                              plait_array y_by_cols)
{
    return symmetric_product(__func__, true, false, alpha, a, beta,
                             (plait_array[]){x_by_rows, x_by_cols, y_by_rows, y_by_cols});
}

plait_status plait_local_hemv(plait_scalar alpha, plait_array a, plait_array x_by_rows,
                              plait_array x_by_cols, plait_scalar beta, plait_array y_by_rows,
                              plait_array y_by_cols)
{
    return symmetric_product(__func__, true, true, alpha, a, beta,
                             (plait_array[]){x_by_rows, x_by_cols, y_by_rows, y_by_cols});
}

plait_status plait_local_symm(plait_scalar alpha, plait_array a, plait_array b_by_rows,
                              plait_array b_by_cols, plait_scalar beta, plait_array c_by_rows,
                              plait_array c_by_cols)
{
    return symmetric_product(__func__, false, false, alpha, a, beta,
                             (plait_array[]){b_by_rows, b_by_cols, c_by_rows, c_by_cols});
}

plait_status plait_local_hemm(plait_scalar alpha, plait_array a, plait_array b_by_rows,
                              plait_array b_by_cols, plait_scalar beta, plait_array c_by_rows,
                              plait_array c_by_cols)
{
    return symmetric_product(__func__, false, true, alpha, a, beta,
                             (plait_array[]){b_by_rows, b_by_cols, c_by_rows, c_by_cols});
}

/* Whether there is work to do. t and b come back with t on the left. */
static bool begin_triangular(plait_job *job, plait_side side, plait_unit unit, plait_scalar alpha,
                             plait_array *t, plait_array *b)
{
    plait_triangular_arguments(job, side, unit, alpha, t, b);
    if (!plait_job_begin_locally(job))
        return false;
    require_all(job, "t", side == PLAIT_LEFT ? t->dist : plait_dist_transposed(t->dist));
    require_all_rows(job, "b", b->dist, side == PLAIT_LEFT ? "rows" : "columns");
    return plait_job_ok(job);
}

plait_status plait_local_trmm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                              plait_array b)
{
    plait_job job = plait_job_for(__func__);
    if (begin_triangular(&job, side, unit, alpha, &t, &b)) {
        plait_dense_scale(alpha, plait_dense_of(b));
        if (alpha != 0)
            plait_dense_apply(plait_triangle_of(t, unit), plait_dense_of(b));
    }
    return plait_job_end(&job);
}

plait_status plait_local_trsm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                              plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    if (!begin_triangular(&job, side, unit, alpha, &t, &b))
        return plait_job_end_at(&job, failed_at);
    if (alpha != 0 && unit == PLAIT_NON_UNIT)
        plait_job_fail_at(&job, plait_dense_first_unusable(plait_dense_diagonal(plait_dense_of(t))),
                          PLAIT_SINGULAR_TRIANGLE);
    if (plait_job_ok(&job)) {
        plait_dense_scale(alpha, plait_dense_of(b));
        if (alpha != 0)
            plait_dense_solve(plait_triangle_of(t, unit), plait_dense_of(b));
    }
    return plait_job_end_at(&job, failed_at);
}

plait_status plait_local_cholesky(plait_array a, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    const plait_array lower = plait_job_lower_half(&job, "a", a);
    if (plait_job_begin_locally(&job))
        require_all(&job, "a", a.dist);
    if (job.running && plait_job_ok(&job))
        plait_job_fail_at(&job, plait_dense_cholesky(plait_dense_of(lower)), PLAIT_INDEFINITE);
    return plait_job_end_at(&job, failed_at);
}
