/* QR of a panel. While it lasts, a finished column holds its vector in full, with the one and the
 * zeros, and its part of R waits aside. Only the leader's top counts. */
#include "base/tuning_linalg.h"
#include "linalg/factor/panel.h"

#include <complex.h>
#include <math.h>

void plait_qr_reserve(plait_qr_room *room, plait_pipeline *pipe, plait_workspace *space,
                      plait_dist matrix, int64_t width)
{
    const plait_dist square = plait_everywhere(matrix.mesh, width, width);
    const plait_dist products = plait_everywhere(matrix.mesh, QR_LEAF, 2);
    plait_panel_reserve(&room->panels, pipe, space, matrix, width, QR_PANEL_BREAK_EVEN);
    plait_reserve(space, products, &room->panels.said);
    plait_reserve(space, products, &room->panels.heard);
    plait_reserve(space, square, &room->r);
    plait_reserve(space, square, &room->t);
    plait_reserve(space, square, &room->term);
    plait_reserve(space, square, &room->sum);
}

typedef struct reflection {
    plait_qr_room *room;
    const plait_panel *panel;
    plait_dense r, t, term, sum, said, heard;
    bool has_huge_entries; /* their products could overflow */
} reflection;

/* This rank's part of some columns, from a row of the top down. */
static plait_dense from_row(const reflection *q, int64_t row, int64_t first, int64_t count)
{
    const plait_dense a = q->panel->local;
    if (!q->panel->leads)
        row = a.cols;
    return plait_dense_view(a, row, first, a.rows - row, count);
}

/* All that one reflector needs, from one meeting. For each column of its leaf: */
typedef struct survey {
    plait_scalar heads[QR_LEAF];    /* the entry in row j */
    plait_scalar products[QR_LEAF]; /* below that, the inner product with column j */
    bool in_range;                  /* no product can have lost digits to underflow */
} survey;

static survey survey_leaf(const reflection *q, int64_t j, int64_t first, int64_t count)
{
    const plait_panel *panel = q->panel;
    plait_dense_multiply(1, plait_dense_adjoint(from_row(q, j + 1, first, count)),
                         from_row(q, j + 1, j, 1), 0, plait_dense_view(q->said, 0, 0, count, 1));
    for (int64_t i = 0; i < count; i++)
        plait_dense_set(q->said, i, 1,
                        panel->leads ? plait_dense_get(panel->local, j, first + i) : 0);
    if (panel->shared)
        plait_panel_meet(&q->room->panels, PLAIT_SUM);

    const plait_dense all = panel->shared ? q->heard : q->said;
    survey s = {.in_range = true};
    for (int64_t i = 0; i < count; i++) {
        s.products[i] = plait_dense_get(all, i, 0);
        s.heads[i] = plait_dense_get(all, i, 1);
        s.in_range &= isgreater(fmax(fabs(creal(s.products[i])), fabs(cimag(s.products[i]))),
                                all.routines->tiny * 0x1p64);
    }
    return s;
}

/* Column j has been multiplied by 2^-exponent, from the diagonal down. */
typedef struct normalised {
    int exponent;
    double tail; /* its norm below the diagonal, whose square may be out of range */
} normalised;

/* Brings the column's norm a little below 1, so that no product exceeds the other column's norm. */
static normalised normalise(const reflection *q, int64_t j)
{
    plait_squares parts[2] = {{0}};
    plait_squares_add(&parts[0], from_row(q, j + 1, j, 1));
    if (q->panel->leads)
        plait_squares_add(&parts[1], plait_dense_view(q->panel->local, j, j, 1, 1));
    if (q->panel->shared)
        plait_job_combine_reals(q->room->panels.job, q->room->t.dist.mesh, PLAIT_SUM, 6, parts);
    const double tail = plait_squares_root(parts[0]), head = plait_squares_root(parts[1]);
    const double larger = fmax(head, tail);
    const int exponent = isgreater(larger, 0) && isfinite(larger) ? ilogb(larger) + 2 : 0;
    /* In two steps, since the type may not hold the whole factor. */
    plait_dense_scale(ldexp(1, -exponent / 2), from_row(q, j, j, 1));
    plait_dense_scale(ldexp(1, exponent / 2 - exponent), from_row(q, j, j, 1));
    return (normalised){exponent, plait_squares_scaled_root(parts[0], -exponent)};
}

/* Column j becomes the vector v of a reflector, which is then applied to the rest of its leaf. */
static void reflect_column(const reflection *q, int64_t j, int64_t first, int64_t count)
{
    const int64_t done = j - first, rest = count - done - 1;
    survey s = {.in_range = false};
    if (!q->has_huge_entries)
        s = survey_leaf(q, j, first, count);
    const normalised column =
        s.in_range ? (normalised){0, sqrt(creal(s.products[done]))} : normalise(q, j);
    if (!s.in_range)
        s = survey_leaf(q, j, first, count);

    const plait_scalar head = s.heads[done];
    const double tail = column.tail;
    const bool needed = tail != 0 || cimag(head) != 0;
    const double beta = needed ? -copysign(hypot(cabs(head), tail), creal(head)) : creal(head);
    const plait_scalar tau = needed ? (beta - head) / beta : 0;
    const plait_scalar factor = needed ? 1 / (head - beta) : 0;
    plait_dense_scale(factor, from_row(q, j + 1, j, 1));

    const plait_dense a = q->panel->local, above = plait_dense_view(a, 0, j, j, 1);
    plait_dense_copy(above, plait_dense_view(q->r, 0, j, j, 1));
    plait_dense_set(q->r, j, j, ldexp(beta, column.exponent));
    plait_dense_scale(0, above);
    plait_dense_set(a, j, j, 1);

    /* With g = A^H v: T1 = -tau T0 g0, and A2 -= conj(tau) v g2^H */
    plait_scalar g[QR_LEAF];
    for (int64_t i = 0; i < count; i++)
        g[i] = conj(s.heads[i]) + s.products[i] * factor;
    for (int64_t i = 0; i < done; i++) {
        plait_scalar sum = 0;
        for (int64_t k = i; k < done; k++)
            sum += plait_dense_get(q->t, first + i, first + k) * g[k];
        plait_dense_set(q->t, first + i, j, -tau * sum);
    }
    plait_dense_set(q->t, j, j, tau);
    const plait_dense weights = plait_dense_view(q->term, 0, 0, 1, rest);
    for (int64_t i = 0; i < rest; i++)
        plait_dense_set(weights, 0, i, conj(tau * g[done + 1 + i]));
    plait_dense_multiply(-1, from_row(q, j, j, 1), weights, 1, from_row(q, j, j + 1, rest));
}

/* X^H Y, for `left` columns X and the `right` columns Y that follow them. */
static void inner_product(const reflection *q, int64_t first, int64_t left, int64_t right)
{
    plait_dense_multiply(1, plait_dense_adjoint(from_row(q, first, first, left)),
                         from_row(q, first, first + left, right), 0,
                         plait_dense_view(q->panel->shared ? q->term : q->sum, 0, 0, left, right));
    if (q->panel->shared)
        plait_job_sum(q->room->panels.job, 1, plait_view(q->room->term, 0, 0, left, right), 0,
                      plait_view(q->room->sum, 0, 0, left, right));
}

void plait_join_reflectors(plait_dense t, plait_dense gram, plait_dense scratch)
{
    /* T12 = -T1 V1^H V2 T2 */
    const int64_t left = gram.rows, right = gram.cols;
    plait_dense_multiply(1, gram, plait_dense_view(t, left, left, right, right), 0, scratch);
    plait_dense_multiply(-1, plait_dense_view(t, 0, 0, left, left), scratch, 0,
                         plait_dense_view(t, 0, left, left, right));
}

static void factor_columns(const reflection *q, int64_t first, int64_t count)
{
    if (!plait_job_ok(q->room->panels.job))
        return;
    if (count <= QR_LEAF) {
        for (int64_t j = first; j < first + count; j++)
            reflect_column(q, j, first, count);
        return;
    }
    const int64_t left = plait_first_half(count), right = count - left, middle = first + left;
    const plait_dense t = plait_dense_view(q->t, first, first, count, count);
    const plait_dense product = plait_dense_view(q->sum, 0, 0, left, right);
    const plait_dense scratch = plait_dense_view(q->term, 0, 0, left, right);
    factor_columns(q, first, left);

    /* A2 -= V1 T1^H V1^H A2 */
    inner_product(q, first, left, right);
    plait_dense_multiply(1, plait_dense_adjoint(plait_dense_view(t, 0, 0, left, left)), product, 0,
                         scratch);
    plait_dense_multiply(-1, from_row(q, first, first, left), scratch, 1,
                         from_row(q, first, middle, right));

    factor_columns(q, middle, right);
    inner_product(q, first, left, right);
    plait_join_reflectors(t, product, scratch);
}

/* A column's norm bounds its entries through all reflections, and its products with the others. */
static bool has_huge_entries(plait_job *job, const plait_panel *panel)
{
    const plait_dense a = panel->local;
    plait_squares squares = {0};
    for (int64_t j = 0; j < a.cols && plait_job_ok(job); j++)
        plait_squares_add(&squares, plait_dense_cols(a, j, 1));
    if (panel->shared)
        plait_job_combine_reals(job, panel->top.dist.mesh, PLAIT_SUM, 3, &squares);
    return squares.huge > 0 || isgreater(squares.ordinary, a.routines->huge / 16);
}

void plait_panel_qr(plait_qr_room *room, plait_array columns, plait_array factors, plait_array t)
{
    const int64_t w = columns.dist.cols;
    plait_job *job = room->panels.job;
    const plait_panel panel = plait_panel_fetch(&room->panels, columns);
    const plait_array made = plait_view(room->t, 0, 0, w, w);
    const reflection q = {room,
                          &panel,
                          plait_dense_of(room->r),
                          plait_dense_of(made),
                          plait_dense_of(room->term),
                          plait_dense_of(room->sum),
                          plait_dense_of(room->panels.said),
                          plait_dense_of(room->panels.heard),
                          has_huge_entries(job, &panel)};
    plait_small_batch batch = plait_small_batch_empty();
    if (plait_job_ok(job)) {
        plait_dense_scale(0, q.t);
        plait_dense_scale(0, q.said);
        factor_columns(&q, 0, w);
        for (int64_t j = 0; j < w; j++)
            plait_dense_copy(plait_dense_view(q.r, 0, j, j + 1, 1),
                             plait_dense_view(panel.local, 0, j, j + 1, 1));
    }
    if (!panel.shared && plait_job_ok(job))
        plait_job_equalise(job, 2, (plait_array[]){panel.top, made});
    plait_panel_send(&panel, factors, &batch);
    plait_panel_send_result(&panel, made, t, &batch);
    plait_pipeline_send(room->panels.pipe, &batch);
}
