/* LU of a panel. For each column of a shared one, every rank offers its best row, and all take the
 * same offer. The row that it displaces is in the top, so the winner has that already. */
#include "base/tuning_linalg.h"
#include "linalg/factor/panel.h"

#include <complex.h>
#include <math.h>
#include <string.h>

void plait_lu_reserve(plait_lu_room *room, plait_pipeline *pipe, plait_workspace *space,
                      plait_dist matrix, int64_t width)
{
    plait_mesh *mesh = matrix.mesh;
    plait_panel_room *panels = &room->panels;
    plait_panel_reserve(panels, pipe, space, matrix, width, LU_PANEL_BREAK_EVEN);
    const int offers = matrix.rows >= panels->shared_from ? plait_mesh_size(mesh) : 0;
    plait_reserve(space,
                  plait_layout(mesh, plait_whole(1 + width),
                               plait_cyclic(PLAIT_OVER_ALL, offers, 1, 0), PLAIT_ALL, PLAIT_ALL),
                  &panels->said);
    plait_reserve(space, plait_everywhere(mesh, 1 + width, offers), &panels->heard);
    plait_reserve_as(space, plait_everywhere(mesh, width, 1), PLAIT_INT64, false, &room->found);
}

typedef struct elimination {
    plait_panel_room *room;
    const plait_panel *panel;
    plait_dense offer, offers; /* a row each, and after it which row of the top that is, or 0 */
    int64_t me;                /* which of the offers is this rank's */
    int64_t *found;
} elimination;

static int64_t best_offer(plait_dense offers)
{
    int64_t best = 0;
    double largest = -1;
    for (int64_t i = 0; i < offers.rows && !isnan(largest); i++) {
        const plait_scalar entry = plait_dense_get(offers, i, 0);
        const double size = fabs(creal(entry)) + fabs(cimag(entry));
        if (size > largest || isnan(size)) {
            best = i;
            largest = size;
        }
    }
    return best;
}

/* Whether this rank's row is the pivot row of column j. If not, that is put in row j. A rank that
 * has no row offers zeros, and the leader, which always has one, wins a tie. */
static bool wins(const elimination *e, int64_t row, int64_t j)
{
    const plait_dense a = e->panel->local;
    const int64_t w = a.cols;
    if (row < a.rows)
        plait_dense_copy(plait_dense_rows(a, row, 1), plait_dense_cols(e->offer, 0, w));
    else
        plait_dense_scale(0, e->offer);
    plait_dense_set(e->offer, 0, w, row < w ? row : 0);
    plait_panel_meet(e->room, PLAIT_REPLACE);
    const int64_t best = best_offer(plait_dense_cols(e->offers, j, 1));
    if (best == e->me || !plait_job_ok(e->room->job))
        return row < a.rows;
    const int64_t vacated = (int64_t)creal(plait_dense_get(e->offers, best, w));
    if (vacated > j)
        plait_dense_copy(plait_dense_rows(a, j, 1), plait_dense_rows(a, vacated, 1));
    plait_dense_copy(plait_dense_view(e->offers, best, 0, 1, w), plait_dense_rows(a, j, 1));
    return false;
}

static void eliminate(const elimination *e, int64_t j)
{
    const plait_panel *panel = e->panel;
    const plait_dense a = panel->local;
    const int64_t height = panel->top.dist.rows;
    int64_t row = panel->leads ? j : height;
    if (row < a.rows)
        row += plait_dense_largest(plait_dense_view(a, row, j, a.rows - row, 1));

    e->found[j] = 0;
    if (!panel->shared || wins(e, row, j)) {
        e->found[j] =
            row < height ? row : height + plait_global_row(panel->below.dist, row - height);
        if (row != j)
            plait_dense_swap(plait_dense_rows(a, j, 1), plait_dense_rows(a, row, 1));
    }
    const plait_scalar pivot = plait_dense_get(a, j, j);
    if (pivot != 0)
        plait_dense_divide(plait_dense_view(a, j + 1, j, a.rows - j - 1, 1), pivot);
}

static void factor_columns(const elimination *e, int64_t first, int64_t count)
{
    if (!plait_job_ok(e->room->job))
        return;
    if (count == 1) {
        eliminate(e, first);
        return;
    }
    const int64_t left = plait_first_half(count), right = count - left, middle = first + left;
    factor_columns(e, first, left);

    /* U12 = inv(L11) A12, and A22 -= L21 U12 */
    const plait_dense a = e->panel->local, below = plait_dense_rows(a, middle, a.rows - middle);
    const plait_dense u12 = plait_dense_view(a, first, middle, left, right);
    plait_dense_solve(plait_dense_lower(plait_dense_view(a, first, first, left, left), PLAIT_UNIT),
                      u12);
    plait_dense_multiply(-1, plait_dense_cols(below, first, left), u12, 1,
                         plait_dense_cols(below, middle, right));

    factor_columns(e, middle, right);
}

static plait_dense as_rows(plait_array columns, int64_t length)
{
    return plait_dense_cols(plait_dense_transposed(plait_dense_of(columns)), 0, length);
}

void plait_panel_lu(plait_lu_room *room, plait_array columns, plait_lu_results results)
{
    const int64_t w = columns.dist.cols;
    const plait_panel panel = plait_panel_fetch(&room->panels, columns);
    const elimination e = {&room->panels,
                           &panel,
                           as_rows(room->panels.said, w + 1),
                           as_rows(room->panels.heard, w + 1),
                           plait_duplicates_of(room->found.dist).index,
                           room->found.data};
    factor_columns(&e, 0, w);
    plait_job *job = room->panels.job;
    const plait_array found = plait_rows(room->found, 0, w);
    plait_small_batch batch = plait_small_batch_empty();
    if (panel.shared) {
        batch.moves[batch.count++] = plait_move_reduce(
            found, PLAIT_MAX, plait_list_on(columns.dist.mesh, PLAIT_INT64, w, results.pivots));
    } else if (plait_job_ok(job)) {
        plait_job_equalise(job, 2, (plait_array[]){panel.top, found});
        memcpy(results.pivots, found.data, (size_t)w * sizeof *results.pivots);
    }
    plait_panel_send(&panel, results.factors, &batch);
    plait_panel_send_result(&panel, plait_rows(panel.top, 0, w), results.diagonal, &batch);
    plait_pipeline_send(room->panels.pipe, &batch);
}
