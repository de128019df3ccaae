/* Level 2 on short vectors: they come to lie beside the matrix, each rank makes one pass over its
 * share, and for a product the ranks' terms are summed. Longer vectors are panels of one column to
 * the algorithms of level 3. */
#include "linalg/blas/algorithms.h"
#include "linalg/job/short_vectors.h"
#include "linalg/local/columns.h"

#include <complex.h>

/* Columns that are aligned in memory as the share is. */
static plait_dense columns_beside(plait_dense share, plait_short_room *rooms, int64_t length,
                                  int64_t count)
{
    plait_dense columns = plait_short_columns(share.routines, rooms, length, count);
    columns.data += (uintptr_t)share.data % PLAIT_SIMD_BYTES;
    return columns;
}

/* Adds a term that lies beside some lines of the matrix to a whole column. */
static void add_to_whole(plait_dense term, plait_lines lines, plait_dense whole)
{
    const plait_numbering numbering = plait_number(lines);
    plait_rows_add_to_whole(term, &numbering, whole);
}

/* A rank's part in a product. Its term is made beside the matrix, and then spread over a whole
 * column. */
typedef struct local_product {
    const plait_dist *dist;
    plait_stairs stairs;
    bool hermitian;
    plait_both_ways v;
    plait_dense whole;
    plait_short_room rooms[5];
} local_product;

static void begin_product(local_product *p, const plait_array *a, bool hermitian)
{
    p->dist = &a->dist;
    p->stairs = plait_stairs_in(a);
    p->hermitian = hermitian;
    const plait_dense share = plait_stairs_share(&p->stairs);
    p->v = (plait_both_ways){columns_beside(share, &p->rooms[0], share.rows, 1),
                             columns_beside(share, &p->rooms[1], share.cols, 1),
                             columns_beside(share, &p->rooms[2], share.rows, 1),
                             columns_beside(share, &p->rooms[3], share.cols, 1)};
    p->whole = plait_short_columns(share.routines, &p->rooms[4], a->dist.rows, 1);
}

static plait_dense general_term(const void *operands)
{
    const local_product *p = operands;
    plait_stairs_multiply(1, &p->stairs, p->v.b_by_cols, 0, p->v.c_by_rows);
    if (p->v.c_by_rows.rows == p->whole.rows)
        return p->v.c_by_rows;
    plait_dense_scale(0, p->whole);
    add_to_whole(p->v.c_by_rows, (plait_lines){p->dist, PLAIT_ROWS}, p->whole);
    return p->whole;
}

static plait_dense symmetric_term(const void *operands)
{
    const local_product *p = operands;
    plait_dense_scale(0, p->v.c_by_rows);
    plait_dense_scale(0, p->v.c_by_cols);
    plait_dense_scale(0, p->whole);
    plait_stairs_symmetric_product(p->hermitian, 1, &p->stairs, p->v);
    add_to_whole(p->v.c_by_rows, (plait_lines){p->dist, PLAIT_ROWS}, p->whole);
    add_to_whole(p->v.c_by_cols, (plait_lines){p->dist, PLAIT_COLS}, p->whole);
    return p->whole;
}

bool plait_short_gemv(plait_job *job, plait_scalar alpha, const plait_array *a,
                      const plait_array *x, plait_scalar beta, const plait_array *y)
{
    if (!plait_vectors_are_short(job, a, x, y))
        return false;
    local_product p;
    begin_product(&p, a, false);
    const plait_fetch fetch = {x, NULL, &p.v.b_by_cols};
    if (plait_parts_of((plait_lines){&a->dist, PLAIT_COLS}) > 1 ||
        !plait_lines_match((plait_lines){&y->dist, PLAIT_ROWS},
                           (plait_lines){&a->dist, PLAIT_ROWS})) {
        plait_short_multiply(job, &a->dist,
                             &(plait_short_product){fetch, general_term, &p, alpha, beta, y});
        return true;
    }
    /* Each rank has whole rows, and y lies beside them, so there is nothing to sum. */
    plait_short_fetch(job, &a->dist, 1, &fetch);
    if (plait_job_confirm(job))
        plait_stairs_multiply(alpha, &p.stairs, p.v.b_by_cols, beta, plait_share_of(y));
    return true;
}

bool plait_short_symv(plait_job *job, bool hermitian, plait_scalar alpha, const plait_array *a,
                      const plait_array *x, plait_scalar beta, const plait_array *y)
{
    if (!plait_vectors_are_short(job, a, x, y))
        return false;
    local_product p;
    begin_product(&p, a, hermitian);
    const plait_fetch fetch = {x, &p.v.b_by_rows, &p.v.b_by_cols};
    plait_short_multiply(job, &a->dist,
                         &(plait_short_product){fetch, symmetric_term, &p, alpha, beta, y});
    return true;
}

bool plait_short_ger(plait_job *job, plait_scalar alpha, const plait_array *x, const plait_array *y,
                     const plait_array *a)
{
    if (!plait_vectors_are_short(job, a, x, y))
        return false;
    const plait_stairs stairs = plait_stairs_in(a);
    const plait_dense share = plait_stairs_share(&stairs);
    plait_short_room rooms[2];
    const plait_dense left = columns_beside(share, &rooms[0], share.rows, 1);
    const plait_dense right = columns_beside(share, &rooms[1], share.cols, 1);
    plait_short_fetch(job, &a->dist, 2, (plait_fetch[]){{x, &left, NULL}, {y, NULL, &right}});
    if (plait_job_confirm(job))
        plait_stairs_update(alpha, left, plait_dense_transposed(right), 1, &stairs);
    return true;
}

bool plait_short_syr(plait_job *job, bool hermitian, int terms, plait_scalar alpha,
                     const plait_array *x, const plait_array *y, const plait_array *a)
{
    if (!plait_vectors_are_short(job, a, x, y))
        return false;
    const plait_stairs stairs = plait_stairs_in(a);
    const plait_dense share = plait_stairs_share(&stairs);
    plait_short_room rooms[4];
    const plait_dense left = columns_beside(share, &rooms[0], share.rows, terms);
    const plait_dense right = columns_beside(share, &rooms[2], share.cols, terms);
    const plait_dense x_by_rows = plait_dense_cols(left, 0, 1);
    const plait_dense x_by_cols = plait_dense_cols(right, terms - 1, 1);
    const plait_dense y_by_rows = plait_dense_cols(left, terms - 1, 1);
    const plait_dense y_by_cols = plait_dense_cols(right, 0, 1);
    plait_short_fetch(job, &a->dist, terms,
                      (plait_fetch[]){{x, &x_by_rows, &x_by_cols}, {y, &y_by_rows, &y_by_cols}});
    if (!plait_job_confirm(job) || plait_dense_is_empty(share))
        return true;
    /* A += [alpha x, alpha' y] [y, x]' */
    if (hermitian)
        plait_dense_conjugate(right);
    plait_dense_scale(alpha, x_by_rows);
    if (terms == 2)
        plait_dense_scale(hermitian ? conj(alpha) : alpha, y_by_rows);
    plait_stairs_update(1, left, plait_dense_transposed(right), 1, &stairs);
    return true;
}
