/*
 * LU and QR of a tall panel. The shared forms halve the columns recursively, so that most of their
 * work is in products, and keep the top square on every rank, so that they need few moves.
 */
#include "linalg/factor/factor.h"

#include <complex.h>
#include <math.h>

/* A column's small moves take as long as one rank needs for a column of a panel with this many
 * entries, for each doubling of the ranks. */
static const int64_t BREAK_EVEN[] = {[PLAIT_FOR_LU] = 400000, [PLAIT_FOR_QR] = 100000};

static int64_t shortest_shared(const plait_job *job, int ranks, int64_t width, plait_panel_use use)
{
    if (job->tuning.share_panels != PLAIT_AUTOMATIC || ranks == 1)
        return job->tuning.share_panels == PLAIT_ALWAYS ? 0 : INT64_MAX;
    return (int64_t)((double)BREAK_EVEN[use] * log2(ranks) * ranks / (ranks - 1)) / width;
}

void plait_panel_reserve(plait_panel_room *room, plait_workspace *space, plait_dist matrix,
                         int64_t width, plait_panel_use use)
{
    plait_mesh *mesh = matrix.mesh;
    room->job = space->job;
    room->shared_from = shortest_shared(space->job, plait_mesh_size(mesh), width, use);
    const int64_t longest_gathered = plait_least(matrix.rows, room->shared_from);
    const int64_t shared_width = matrix.rows >= room->shared_from ? width : 0;
    plait_reserve(space, plait_multiscalar(mesh, 0, 0, longest_gathered, width), &room->gathered);
    plait_reserve(space, plait_dealt_out(matrix, PLAIT_ROWS, shared_width), &room->dealt_out);
    plait_reserve(space, plait_everywhere(mesh, shared_width, shared_width), &room->top);
    if (use == PLAIT_FOR_LU) {
        plait_reserve_as(space, plait_everywhere(mesh, width, 1), PLAIT_INT64, false, &room->made);
        return;
    }
    plait_reserve(space, plait_everywhere(mesh, width, width), &room->made);
    plait_reserve(space, plait_everywhere(mesh, shared_width, shared_width), &room->partial);
    plait_reserve(space, plait_everywhere(mesh, shared_width, shared_width), &room->sum);
}

static bool is_shared(const plait_panel_room *room, plait_array panel)
{
    return panel.dist.rows >= room->shared_from;
}

static plait_array bring_in(const plait_panel_room *room, plait_array panel)
{
    const int64_t m = panel.dist.rows, w = panel.dist.cols;
    const plait_array place =
        is_shared(room, panel) ? plait_view(room->dealt_out, room->dealt_out.dist.rows - m, 0, m, w)
                               : plait_view(room->gathered, 0, 0, m, w);
    plait_job_copy(room->job, panel, place);
    return place;
}

static plait_array corner(plait_array a, int64_t m, int64_t n)
{
    return plait_view(a, 0, 0, m, n);
}

/* ---- LU. Row j of `top` is the pivot row of column j, once that is known. -------------- */

static void eliminate(plait_job *job, plait_array panel, plait_array top, int64_t j,
                      int64_t *pivots)
{
    const int64_t below = panel.dist.rows - j - 1;
    plait_entry largest = {0};
    plait_job_record(job, plait_find_largest(plait_view(panel, j, j, below + 1, 1), &largest));
    if (!plait_job_ok(job))
        return;
    pivots[j] = j + largest.row;

    const plait_array pivot_row = plait_rows(panel, pivots[j], 1);
    plait_parcel parcel = {0};
    plait_parcel_add(&parcel, pivot_row, plait_rows(top, j, 1));
    if (pivots[j] != j)
        plait_parcel_add(&parcel, plait_rows(panel, j, 1), pivot_row);
    plait_job_deliver(job, &parcel);
    if (largest.value != 0)
        plait_dense_divide(plait_dense_of(plait_view(panel, j + 1, j, below, 1)), largest.value);
}

static void lu_of_columns(plait_job *job, plait_array panel, plait_array top, int64_t first,
                          int64_t count, int64_t *pivots)
{
    if (!plait_job_ok(job))
        return;
    if (count == 1) {
        eliminate(job, panel, top, first, pivots);
        return;
    }
    const int64_t left = count / 2, right = count - left, middle = first + left;
    lu_of_columns(job, panel, top, first, left, pivots);

    /* U12 = inv(L11) A12, and A22 -= L21 U12 */
    const plait_dense square = plait_dense_of(top);
    const plait_dense below = plait_dense_of(plait_rows(panel, middle, panel.dist.rows - middle));
    const plait_dense u12 = plait_dense_view(square, first, middle, left, right);
    plait_dense_solve(
        plait_dense_lower(plait_dense_view(square, first, first, left, left), PLAIT_UNIT), u12);
    plait_dense_multiply(-1, plait_dense_cols(below, first, left), u12, 1,
                         plait_dense_cols(below, middle, right));

    lu_of_columns(job, panel, top, middle, right, pivots);
}

plait_array plait_panel_lu(plait_panel_room *room, plait_array panel, int64_t *pivots,
                           plait_parcel *parcel)
{
    const int64_t w = panel.dist.cols;
    const plait_array place = bring_in(room, panel), found = corner(room->made, w, 1);
    if (is_shared(room, panel)) {
        const plait_array top = corner(room->top, w, w);
        lu_of_columns(room->job, place, top, 0, w, found.data);
        plait_job_copy(room->job, top, corner(place, w, w));
    } else if (plait_job_ok(room->job)) {
        plait_dense_lu(plait_dense_of(place), found.data);
    }
    plait_parcel_add(parcel, plait_first_duplicate(found),
                     plait_list_on(panel.dist.mesh, PLAIT_INT64, w, pivots));
    return place;
}

/* ---- QR. A finished column holds its vector in full, and its part of R waits in t. ----- */

typedef struct shared_qr {
    plait_panel_room *room;
    plait_dense top, below; /* the top square, and this rank's rows of the rest */
    plait_dense t;          /* T in the upper triangle; R, transposed, below it */
    plait_scalar *r_diagonal;
    bool leads; /* this rank speaks for the top square */
} shared_qr;

typedef struct column_summary {
    plait_squares squares;
    double head[2];
} column_summary;

/* The norm of column j from the diagonal down, and the diagonal entry. */
static double measure(const shared_qr *qr, int64_t j, plait_scalar *head)
{
    column_summary all = {0};
    plait_squares_add(&all.squares, plait_dense_cols(qr->below, j, 1));
    if (qr->leads) {
        plait_squares_add(&all.squares, plait_dense_view(qr->top, j, j, qr->top.rows - j, 1));
        all.head[0] = creal(plait_dense_get(qr->top, j, j));
        all.head[1] = cimag(plait_dense_get(qr->top, j, j));
    }
    plait_job_combine(qr->room->job, PLAIT_SUM,
                      plait_list_on(qr->room->top.dist.mesh, PLAIT_DOUBLE, 5, &all));
    *head = plait_complex(all.head[0], all.head[1]);
    return plait_squares_root(all.squares);
}

static void divide_column(const shared_qr *qr, int64_t j, plait_scalar divisor)
{
    plait_dense_divide(plait_dense_view(qr->top, j, j, qr->top.rows - j, 1), divisor);
    plait_dense_divide(plait_dense_cols(qr->below, j, 1), divisor);
}

static void make_reflector(const shared_qr *qr, int64_t j)
{
    plait_scalar head = 0;
    double norm = measure(qr, j, &head), unit = 1;
    /* Near underflow the reflector would not be orthogonal. */
    if (norm > 0 && norm < qr->top.routines->tiny * 0x1p53) {
        unit = 0x1p-100;
        divide_column(qr, j, unit);
        norm = measure(qr, j, &head);
    }
    const double beta = -copysign(norm, creal(head));
    if (norm != 0)
        divide_column(qr, j, head - beta);
    qr->r_diagonal[j] = beta * unit;
    plait_dense_set(qr->t, j, j, norm != 0 ? (beta - head) / beta : 0);

    const plait_dense above = plait_dense_view(qr->top, 0, j, j, 1);
    plait_dense_copy(above, plait_dense_transposed(plait_dense_view(qr->t, j, 0, 1, j)));
    plait_dense_scale(0, above);
    plait_dense_set(qr->top, j, j, 1);
}

/* X^H Y on every rank, for `left` columns X and the `right` columns Y that follow them. */
static plait_dense inner_product(const shared_qr *qr, int64_t first, int64_t left, int64_t right)
{
    const plait_array partial = corner(qr->room->partial, left, right);
    const plait_array sum = corner(qr->room->sum, left, right);
    const plait_dense parts[] = {qr->below, qr->top};
    for (int i = 0; i <= qr->leads; i++)
        plait_dense_multiply(1, plait_dense_adjoint(plait_dense_cols(parts[i], first, left)),
                             plait_dense_cols(parts[i], first + left, right), i,
                             plait_dense_of(partial));
    plait_job_sum(qr->room->job, 1, partial, 0, sum);
    return plait_dense_of(sum);
}

static void qr_of_columns(const shared_qr *qr, int64_t first, int64_t count)
{
    if (!plait_job_ok(qr->room->job))
        return;
    if (count == 1) {
        make_reflector(qr, first);
        return;
    }
    const int64_t left = count / 2, right = count - left, middle = first + left;
    const plait_triangle t1 =
        plait_dense_upper(plait_dense_view(qr->t, first, first, left, left), PLAIT_NON_UNIT);
    const plait_triangle t2 =
        plait_dense_upper(plait_dense_view(qr->t, middle, middle, right, right), PLAIT_NON_UNIT);
    qr_of_columns(qr, first, left);

    /* A2 -= V1 T1^H V1^H A2 */
    const plait_dense w = inner_product(qr, first, left, right);
    plait_dense_apply(plait_triangle_adjoint(t1), w);
    const plait_dense parts[] = {qr->below, qr->top};
    for (int i = 0; i < 2; i++)
        plait_dense_multiply(-1, plait_dense_cols(parts[i], first, left), w, 1,
                             plait_dense_cols(parts[i], middle, right));

    qr_of_columns(qr, middle, right);

    /* T12 = -T1 V1^H V2 T2 */
    const plait_dense t12 = plait_dense_view(qr->t, first, middle, left, right);
    plait_dense_copy(inner_product(qr, first, left, right), t12);
    plait_dense_join_reflectors(t1, t12, t2);
}

static void share_qr(plait_panel_room *room, plait_array panel, plait_array t)
{
    const int64_t w = panel.dist.cols;
    const plait_array top = corner(room->top, w, w);
    plait_scalar r_diagonal[PLAIT_MAX_WIDTH];
    const shared_qr qr = {room,
                          plait_dense_of(top),
                          plait_dense_of(plait_rows(panel, w, panel.dist.rows - w)),
                          plait_dense_of(t),
                          r_diagonal,
                          plait_duplicates_of(top.dist).index == 0};
    plait_job_copy(room->job, corner(panel, w, w), top);
    qr_of_columns(&qr, 0, w);
    for (int64_t j = 0; j < w && plait_job_ok(room->job); j++) {
        plait_dense_copy(plait_dense_transposed(plait_dense_view(qr.t, j, 0, 1, j)),
                         plait_dense_view(qr.top, 0, j, j, 1));
        plait_dense_set(qr.top, j, j, r_diagonal[j]);
    }
    plait_job_copy(room->job, top, corner(panel, w, w));
}

plait_array plait_panel_qr(plait_panel_room *room, plait_array panel, plait_array t,
                           plait_parcel *parcel)
{
    const plait_array place = bring_in(room, panel);
    const plait_array made = corner(room->made, t.dist.rows, t.dist.cols);
    if (is_shared(room, panel))
        share_qr(room, place, made);
    else if (plait_job_ok(room->job))
        plait_dense_qr(plait_dense_of(place), plait_dense_of(made));
    plait_parcel_add(parcel, plait_upper(plait_first_duplicate(made), 0), t);
    return place;
}
