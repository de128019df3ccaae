/* Householder QR. A panel's reflectors act as one block, I - V T V^H, in two products. */
#include "base/tuning_linalg.h"
#include "linalg/factor/panel.h"

#include <complex.h>

/* What it takes to apply blocks of reflectors to a matrix that stays in place. */
typedef struct reflector_room {
    plait_pipeline pipe;
    plait_array t;       /* on every rank */
    plait_array partial; /* beside the columns */
} reflector_room;

static void reserve(reflector_room *room, plait_workspace *space, plait_dist target, int64_t width,
                    int64_t count)
{
    plait_pipeline_reserve(&room->pipe, space, target,
                           (plait_panel_shape){width, count, false, false});
    plait_reserve(space, plait_everywhere(target.mesh, width, width), &room->t);
    plait_reserve(space, plait_beside(target, PLAIT_COLS, width), &room->partial);
}

/* C -= V T (V^H C), where c starts at column `first` of the room's target. v is spoilt. */
static void reflect_block(reflector_room *room, plait_array v, plait_triangle t, plait_array c,
                          int64_t first, int64_t urgent)
{
    const int64_t n = c.dist.cols, w = v.dist.cols;
    const int parts = plait_parts_along(c.dist, PLAIT_ROWS);
    const plait_array sum = plait_transposed(plait_pipeline_cols(&room->pipe, first, n, w));
    const plait_array partial =
        parts > 1 ? plait_transposed(plait_view(room->partial, first, 0, n, w)) : sum;
    plait_share_multiply(1, plait_adjoint(v), c, 0, partial);
    /* T joins the factor of which a rank has less. */
    if (c.dist.rows * plait_parts_along(c.dist, PLAIT_COLS) < n * parts)
        plait_dense_apply(plait_triangle_transposed(t), plait_dense_of(plait_transposed(v)));
    else
        plait_dense_apply(t, plait_dense_of(partial));
    if (parts > 1)
        plait_job_sum(room->pipe.job, 1, partial, 0, sum);
    plait_pipeline_update(&room->pipe, (plait_update){-1, v, sum, 1, c}, urgent);
}

static void factor(plait_job *job, plait_array a, plait_scalar *tau)
{
    const int64_t m = a.dist.rows, n = a.dist.cols, order = plait_least(m, n);
    /* A narrow panel is cheap to factor, and a wide one makes fast products. The BLAS's kernels
     * work in multiples of 12 or 24. */
    const int64_t width = plait_panel_width(job, a.dist,
                                            order < MODEST_ORDER  ? 48
                                            : order < LARGE_ORDER ? 96
                                                                  : 192,
                                            order);
    plait_workspace space = plait_workspace_for(job);
    reflector_room room;
    plait_qr_room panels;
    reserve(&room, &space, a.dist, width, order);
    plait_qr_reserve(&panels, &room.pipe, &space, a.dist, width);
    if (!plait_workspace_open(&space))
        return;

    for (int64_t k = 0; k < order; k += width) {
        const int64_t w = plait_least(width, order - k);
        const plait_array column = plait_view(a, k, k, m - k, w);
        const plait_array v = plait_pipeline_rows(&room.pipe, k, m - k, w);
        const plait_array t = plait_view(room.t, 0, 0, w, w);

        /* [A11; A21] = (I - V T V^H) [R11; 0] */
        plait_panel_qr(&panels, column, v, t);
        plait_job_copy(job, v, column);
        if (!plait_job_ok(job))
            break;
        plait_complete_vectors(v);
        const plait_triangle block = plait_dense_upper(plait_dense_of(t), PLAIT_NON_UNIT);
        for (int64_t j = 0; j < w && !plait_dense_is_empty(block.square); j++)
            tau[k + j] = plait_dense_get(block.square, j, j);

        /* [A12; A22] = (I - V T V^H)^H [A12; A22] */
        reflect_block(&room, v, plait_triangle_adjoint(block),
                      plait_view(a, k, k + w, m - k, n - k - w), k + w, width);
    }
    plait_pipeline_finish(&room.pipe);
    plait_panel_release(&panels.panels);
    plait_workspace_close(&space);
}

void plait_factor_qr(plait_job *job, plait_array a, plait_scalar *tau)
{
    plait_job part = plait_job_on_first_mesh(job);
    if (part.inside) {
        plait_working kept = plait_open_for_factoring(&part, a, 4.0 / 3);
        factor(&part, kept.array, tau);
        plait_working_close(&part, &kept);
    }
    plait_job_record(job, part.status);
}

/* Turns V^H V into T. */
static void join_all(plait_dense t, const plait_scalar *tau, bool conjugated, plait_dense scratch)
{
    if (t.rows <= 1) {
        if (t.rows == 1)
            plait_dense_set(t, 0, 0, conjugated ? conj(*tau) : *tau);
        return;
    }
    const int64_t left = plait_first_half(t.rows), right = t.rows - left;
    join_all(plait_dense_view(t, 0, 0, left, left), tau, conjugated, scratch);
    join_all(plait_dense_view(t, left, left, right, right), tau + left, conjugated, scratch);
    plait_dense_scale(0, plait_dense_view(t, left, 0, right, left));
    plait_join_reflectors(t, plait_dense_view(t, 0, left, left, right),
                          plait_dense_view(scratch, 0, 0, left, right));
}

/* This rank's term of V^H V. The ranks that have the same rows of v divide them. */
static void gram_term(plait_array v, plait_array term)
{
    const plait_duplicates all = plait_duplicates_of(v.dist);
    const plait_dense share = plait_dense_of(v);
    const int64_t first = share.rows * all.index / all.count;
    const int64_t end = share.rows * (all.index + 1) / all.count;
    const plait_dense mine = plait_dense_rows(share, first, end - first);
    plait_dense_multiply(1, plait_dense_adjoint(mine), mine, 0, plait_dense_of(term));
}

/* If c starts as the identity, the columns to the left of a block are not changed by it. */
static void reflect_all(plait_job *job, plait_reflectors q, plait_array c, bool from_identity)
{
    const int64_t m = c.dist.rows, n = c.dist.cols;
    const int64_t count = plait_least(plait_least(m, q.vectors.dist.cols), from_identity ? n : m);
    const int64_t width = plait_panel_width(job, c.dist,
                                            n < 64             ? 32
                                            : n < MODEST_ORDER ? 64
                                                               : 128,
                                            count);
    plait_workspace space = plait_workspace_for(job);
    reflector_room room;
    plait_array terms;
    reserve(&room, &space, c.dist, width, count);
    plait_reserve(&space, plait_everywhere(c.dist.mesh, width, width), &terms);
    if (!plait_workspace_open(&space))
        return;
    if (from_identity)
        plait_make_identity(c);

    /* The transpose of Q is the adjoint of its conjugate. */
    const bool conjugated = q.conjugated != q.transposed;
    const plait_array vectors = conjugated ? plait_conjugated(q.vectors) : q.vectors;
    const int64_t blocks = n > 0 ? (count + width - 1) / width : 0;
    for (int64_t i = 0; i < blocks && plait_job_ok(job); i++) {
        const int64_t k = width * (q.transposed ? i : blocks - 1 - i);
        const int64_t w = plait_least(width, count - k), first = from_identity ? k : 0;
        const plait_array v = plait_pipeline_rows(&room.pipe, k, m - k, w);
        const plait_array t = plait_view(room.t, 0, 0, w, w), term = plait_view(terms, 0, 0, w, w);

        plait_small_batch batch = plait_small_batch_empty();
        plait_small_batch_fill(&batch, plait_view(vectors, k, k, m - k, w), v);
        plait_pipeline_send(&room.pipe, &batch);
        if (!plait_job_ok(job))
            break;
        plait_complete_vectors(v);
        gram_term(v, term);
        plait_job_sum(job, 1, term, 0, t);
        join_all(plait_dense_of(t), q.tau + k, conjugated, plait_dense_of(term));

        const plait_triangle block = plait_dense_upper(plait_dense_of(t), PLAIT_NON_UNIT);
        reflect_block(&room, v, q.transposed ? plait_triangle_adjoint(block) : block,
                      plait_view(c, k, first, m - k, n - first), first, 0);
    }
    plait_pipeline_finish(&room.pipe);
    plait_workspace_close(&space);
}

static void reflect_as(plait_job *job, plait_reflectors q, plait_array c, plait_access access)
{
    const double count = (double)plait_least(q.vectors.dist.rows, q.vectors.dist.cols);
    plait_working kept = plait_working_open(job, c, (plait_usage){access, 2 * count, true});
    reflect_all(job, q, kept.array, access == PLAIT_OVERWRITE);
    plait_working_close(job, &kept);
}

void plait_reflect(plait_job *job, plait_reflectors q, plait_array c)
{
    const int64_t n = c.dist.cols, count = plait_least(q.vectors.dist.rows, q.vectors.dist.cols);
    if (n > 0 && n <= FEW_REFLECTED && n < count)
        plait_reflect_few(job, q, c);
    else
        reflect_as(job, q, c, PLAIT_UPDATE);
}

plait_status plait_qr(plait_array a, plait_scalar *tau)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_require_whole(&job, "a", a);
    const bool empty = a.dist.rows == 0 || a.dist.cols == 0;
    plait_job_require(&job, tau || empty, "tau is NULL");
    if (plait_job_begin(&job) && !empty && tau)
        plait_factor_qr(&job, a, tau);
    return plait_job_end(&job);
}

static void name_operands(plait_job *job, plait_array factors, const plait_scalar *tau,
                          const char *name, plait_array target)
{
    plait_job_reads(job, "factors", factors);
    plait_job_writes(job, name, target);
    plait_job_require_whole(job, "factors", factors);
    plait_job_require_whole(job, name, target);
    plait_job_tau(job, tau, plait_least(factors.dist.rows, factors.dist.cols));
}

plait_status plait_qr_apply(plait_side side, plait_form form, plait_array factors,
                            const plait_scalar *tau, plait_array c)
{
    const int64_t m = factors.dist.rows;
    const bool right = side == PLAIT_RIGHT;
    plait_job job = plait_job_for(__func__);
    name_operands(&job, factors, tau, "c", c);
    plait_job_side(&job, side);
    plait_job_form(&job, form);
    plait_job_require_shape(&job, "c", c, right ? c.dist.rows : m, right ? m : c.dist.cols);
    const plait_reflectors q = {factors, tau, form == PLAIT_ADJOINT,
                                (form != PLAIT_PLAIN) != right};
    if (plait_job_begin(&job))
        plait_reflect(&job, q, right ? plait_transposed(c) : c);
    return plait_job_end(&job);
}

plait_status plait_qr_form(plait_array factors, const plait_scalar *tau, plait_array q)
{
    const int64_t m = factors.dist.rows;
    plait_job job = plait_job_for(__func__);
    name_operands(&job, factors, tau, "q", q);
    plait_job_require_shape(&job, "q", q, m, plait_least(m, q.dist.cols));
    if (plait_job_begin(&job))
        reflect_as(&job, (plait_reflectors){factors, tau, false, false}, q, PLAIT_OVERWRITE);
    return plait_job_end(&job);
}
