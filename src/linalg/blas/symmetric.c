/* Products with a symmetric or Hermitian matrix, of which one triangle is stored. If that is the
 * largest operand, it stays in place, and each rank uses its share both ways. Otherwise its panels
 * are completed on their way to c. */
#include "base/tuning_linalg.h"
#include "linalg/blas/algorithms.h"

typedef struct both_ways_room {
    plait_array b_by_rows, b_by_cols, c_by_rows, c_by_cols;
} both_ways_room;

static void multiply_panel(plait_job *job, const both_ways_room *room, bool hermitian,
                           plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                           plait_array c)
{
    const plait_panel_pair pair = {room->b_by_rows, room->b_by_cols, 1, false};
    plait_small_batch batch = plait_small_batch_empty();
    plait_pair_fetch(&batch, &pair, &b);
    plait_job_deliver(job, &batch);
    if (!plait_job_ok(job))
        return;
    plait_pair_complete(&pair);
    const plait_both_ways shares = {
        plait_dense_of(room->b_by_rows), plait_dense_of(room->b_by_cols),
        plait_dense_of(room->c_by_rows), plait_dense_of(room->c_by_cols)};
    plait_dense_scale(0, shares.c_by_rows);
    plait_dense_scale(0, shares.c_by_cols);
    const plait_stairs stairs = plait_stairs_in(&a);
    plait_stairs_symmetric_product(hermitian, 1, &stairs, shares);

    /* If one part is whole on every rank, the other joins it there, and one sum does for both. */
    const bool whole_rows = plait_parts_along(a.dist, PLAIT_ROWS) == 1;
    const plait_array *whole = whole_rows ? &room->c_by_rows : &room->c_by_cols;
    const plait_array *other = whole_rows ? &room->c_by_cols : &room->c_by_rows;
    const bool joined = whole_rows || plait_parts_along(a.dist, PLAIT_COLS) == 1;
    if (joined) {
        const plait_numbering rows = plait_number_rows(other->dist);
        plait_rows_add_to_whole(plait_share_of(other), &rows, plait_share_of(whole));
    }
    plait_job_sum(job, alpha, *whole, beta, c);
    if (!joined)
        plait_job_sum(job, alpha, *other, 1, c);
}

static void keep_triangle(plait_job *job, bool hermitian, plait_scalar alpha, plait_array a,
                          plait_array b, plait_scalar beta, plait_array c)
{
    const int64_t n = c.dist.cols, width = plait_panel_width(job, a.dist, PRODUCT_WIDTH, n);
    plait_workspace space = plait_workspace_for(job);
    both_ways_room room;
    plait_reserve(&space, plait_beside(a.dist, PLAIT_ROWS, width), &room.b_by_rows);
    plait_reserve(&space, plait_beside(a.dist, PLAIT_COLS, width), &room.b_by_cols);
    plait_reserve(&space, room.b_by_rows.dist, &room.c_by_rows);
    plait_reserve(&space, room.b_by_cols.dist, &room.c_by_cols);
    if (!plait_workspace_open(&space))
        return;
    for (int64_t j = 0; j < n && plait_job_ok(job); j += width) {
        const plait_span panel = {j, plait_least(j + width, n)}, used = {0, panel.end - j};
        if (used.end < width)
            room = (both_ways_room){
                plait_cols_in(room.b_by_rows, used), plait_cols_in(room.b_by_cols, used),
                plait_cols_in(room.c_by_rows, used), plait_cols_in(room.c_by_cols, used)};
        multiply_panel(job, &room, hermitian, alpha, a, plait_cols_in(b, panel), beta,
                       plait_cols_in(c, panel));
    }
    plait_workspace_close(&space);
}

static void multiply_on_left(plait_job *job, plait_mirror *mirror, plait_scalar alpha,
                             plait_array a, plait_array b, plait_scalar beta, plait_array c)
{
    const int64_t m = c.dist.rows, n = c.dist.cols;
    if (alpha == 0 || m == 0 || n == 0) {
        plait_job_scale(job, beta, c);
    } else if (plait_short_symv(job, mirror == plait_adjoint, alpha, &a, &b, beta, &c)) {
        return;
    } else if (2 * n >= m) {
        plait_multiply_mirrored(job, mirror, alpha, a, b, beta, c);
    } else {
        plait_working kept =
            plait_working_open(job, a, (plait_usage){PLAIT_READ, 4 * (double)n, true});
        keep_triangle(job, mirror == plait_adjoint, alpha, kept.array, b, beta, c);
        plait_working_close(job, &kept);
    }
}

static plait_status symmetric_product(const char *call, bool on_vectors, plait_mirror *mirror,
                                      plait_side side, plait_scalar alpha, plait_array a,
                                      plait_array b, plait_scalar beta, plait_array c)
{
    const char *b_name = on_vectors ? "x" : "b", *c_name = on_vectors ? "y" : "c";
    const int64_t m = side == PLAIT_RIGHT ? b.dist.rows : a.dist.rows;
    const int64_t n = side == PLAIT_RIGHT ? a.dist.cols : on_vectors ? 1 : b.dist.cols;
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, "a", a);
    plait_job_reads(&job, b_name, b);
    plait_job_writes(&job, c_name, c);
    if (!on_vectors)
        plait_job_side(&job, side);
    plait_job_require_triangle(&job, "a", a);
    plait_job_require_shape(&job, b_name, b, m, n);
    plait_job_require_shape(&job, c_name, c, m, n);
    plait_job_alpha(&job, alpha);
    plait_job_beta(&job, beta);
    if (!plait_job_begin_ahead(&job))
        return plait_job_end(&job);
    if (side == PLAIT_LEFT)
        multiply_on_left(&job, mirror, alpha, a, b, beta, c);
    else
        multiply_on_left(&job, mirror, alpha, plait_transposed(a), plait_transposed(b), beta,
                         plait_transposed(c));
    return plait_job_end(&job);
}

plait_status plait_symv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    return symmetric_product(__func__, true, plait_transposed, PLAIT_LEFT, alpha, a, x, beta, y);
}

plait_status plait_hemv(plait_scalar alpha, plait_array a, plait_array x, plait_scalar beta,
                        plait_array y)
{
    return symmetric_product(__func__, true, plait_adjoint, PLAIT_LEFT, alpha, a, x, beta, y);
}

plait_status plait_symm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                        plait_scalar beta, plait_array c)
{
    return symmetric_product(__func__, false, plait_transposed, side, alpha, a, b, beta, c);
}

plait_status plait_hemm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                        plait_scalar beta, plait_array c)
{
    return symmetric_product(__func__, false, plait_adjoint, side, alpha, a, b, beta, c);
}
