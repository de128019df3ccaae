/* Row swaps, with no move for any single row. */
#include "base/tuning_linalg.h"
#include "linalg/factor/factor.h"

enum { SWAPS_AT_ONCE = 256 };

static bool has_whole_columns(plait_dist dist)
{
    return plait_dist_is_grid(dist) && plait_parts_along(dist, PLAIT_ROWS) == 1;
}

typedef struct swap_order {
    plait_swaps swaps;
    int64_t panel_width; /* if not 0, a column takes only the swaps after its own panel */
} swap_order;

/* `whole` has whole columns, and they stand for those from `first_col` on. */
static void swap_locally(plait_array whole, int64_t first_col, swap_order order)
{
    const int64_t n = whole.dist.cols, width = order.panel_width > 0 ? order.panel_width : n;
    for (int64_t j = 0; j < n; j += width) {
        if (order.panel_width > 0)
            order.swaps.first = first_col + j + width;
        const plait_dense share = plait_dense_of(plait_cols(whole, j, plait_least(width, n - j)));
        plait_dense_swap_rows(order.swaps, share, share);
    }
}

/* The rows that some swaps touch, and for each the one whose entries end up in it. */
typedef struct touched_rows {
    int count;
    int64_t rows[2 * SWAPS_AT_ONCE];
    int sources[2 * SWAPS_AT_ONCE];
} touched_rows;

static int *source_of(touched_rows *touched, int64_t row)
{
    int at = 0;
    while (at < touched->count && touched->rows[at] != row)
        at++;
    if (at == touched->count) {
        touched->rows[at] = row;
        touched->sources[touched->count++] = at;
    }
    return &touched->sources[at];
}

static void list_touched_rows(plait_swaps swaps, touched_rows *touched)
{
    touched->count = 0;
    for (int64_t turn = swaps.first; turn < swaps.end; turn++) {
        const int64_t i = swaps.backward ? swaps.first + swaps.end - 1 - turn : turn;
        int *one = source_of(touched, i), *other = source_of(touched, swaps.with[i]);
        const int kept = *one;
        *one = *other;
        *other = kept;
    }
}

/* Each rank puts in the rows that it holds, and minus zeros, which change no sum, for the others.
 */
static void exchange_rows(plait_job *job, plait_array b, const touched_rows *touched,
                          plait_array terms, plait_array sum)
{
    const plait_dense share = plait_dense_of(b), mine = plait_dense_of(terms);
    const bool speaks = plait_duplicates_of(b.dist).index == 0;
    for (int i = 0; i < touched->count && mine.cols > 0; i++) {
        const int64_t row = speaks ? plait_local_row(b.dist, touched->rows[i]) : -1;
        if (row >= 0)
            plait_dense_copy(plait_dense_rows(share, row, 1), plait_dense_rows(mine, i, 1));
        for (int64_t j = 0; row < 0 && j < mine.cols; j++)
            plait_dense_set(mine, i, j, plait_complex(-0.0, -0.0));
    }
    plait_job_sum(job, 1, terms, 0, sum);
    for (int i = 0; i < touched->count && share.cols > 0 && plait_job_ok(job); i++) {
        const int64_t row = plait_local_row(b.dist, touched->rows[i]);
        if (row >= 0)
            plait_dense_copy(plait_dense_rows(plait_dense_of(sum), touched->sources[i], 1),
                             plait_dense_rows(share, row, 1));
    }
}

/* Few swaps in a tall matrix: only the rows that they touch travel. */
static void swap_by_rows(plait_job *job, plait_array b, plait_swaps swaps)
{
    const int64_t n = b.dist.cols, most = 2 * plait_least(SWAPS_AT_ONCE, swaps.end - swaps.first);
    plait_workspace space = plait_workspace_for(job);
    plait_array terms, sum;
    plait_reserve(&space, plait_beside(b.dist, PLAIT_COLS, most), &terms);
    plait_reserve(&space, terms.dist, &sum);
    if (!plait_workspace_open(&space))
        return;
    for (int64_t done = 0; done < swaps.end - swaps.first; done += SWAPS_AT_ONCE) {
        plait_swaps some = swaps;
        if (swaps.backward) {
            some.end = swaps.end - done;
            some.first = plait_greatest(swaps.first, some.end - SWAPS_AT_ONCE);
        } else {
            some.first = swaps.first + done;
            some.end = plait_least(swaps.end, some.first + SWAPS_AT_ONCE);
        }
        touched_rows touched;
        list_touched_rows(some, &touched);
        exchange_rows(job, b, &touched, plait_transposed(plait_view(terms, 0, 0, n, touched.count)),
                      plait_transposed(plait_view(sum, 0, 0, n, touched.count)));
    }
    plait_workspace_close(&space);
}

static void swap_few(plait_job *job, plait_array b, swap_order order)
{
    plait_working grid = plait_working_grid(job, b, PLAIT_UPDATE);
    const int64_t n = b.dist.cols, width = order.panel_width > 0 ? order.panel_width : n;
    for (int64_t j = 0; j < n && plait_job_ok(job); j += width) {
        if (order.panel_width > 0)
            order.swaps.first = j + width;
        swap_by_rows(job, plait_cols(grid.array, j, plait_least(width, n - j)), order.swaps);
    }
    plait_working_close(job, &grid);
}

/* Many swaps touch most rows, so bring whole columns together, a chunk at a time. */
static void swap_by_chunks(plait_job *job, plait_array b, swap_order order)
{
    const int64_t m = b.dist.rows, n = b.dist.cols;
    if (n == 0 || order.swaps.end == 0 || !plait_job_ok(job))
        return;
    if (has_whole_columns(b.dist)) {
        swap_locally(b, 0, order);
        return;
    }
    if (order.swaps.end <= m / 8 && n <= m) {
        swap_few(job, b, order);
        return;
    }
    const int64_t ranks = plait_mesh_size(b.dist.mesh), unit = plait_greatest(order.panel_width, 1);
    const int64_t wanted = plait_job_width(job, plait_greatest(PERMUTED_ENTRIES / m, 8), n) * ranks;
    const int64_t width = plait_least((wanted + unit - 1) / unit * unit, n);
    plait_workspace space = plait_workspace_for(job);
    plait_array chunks;
    plait_reserve(&space, plait_whole_columns(b.dist.mesh, m, width), &chunks);
    if (!plait_workspace_open(&space))
        return;
    for (int64_t j = 0; j < n && plait_job_ok(job); j += width) {
        const int64_t w = plait_least(width, n - j);
        const int64_t top = order.panel_width > 0 ? j + order.panel_width : 0;
        const plait_array home = plait_view(b, top, j, m - top, w);
        const plait_array away = plait_view(chunks, top, 0, m - top, w);
        plait_job_copy(job, home, away);
        swap_locally(plait_cols(chunks, 0, w), j, order);
        plait_job_copy(job, away, home);
    }
    plait_workspace_close(&space);
}

void plait_swap_rows(plait_job *job, plait_array b, const int64_t *pivots, int64_t count,
                     bool backward)
{
    swap_by_chunks(job, b, (swap_order){{pivots, 0, count, backward}, 0});
}

void plait_swap_behind(plait_job *job, plait_array a, const int64_t *pivots, int64_t width)
{
    const int64_t count = plait_least(a.dist.rows, a.dist.cols);
    const int64_t before_last = plait_greatest(count - 1, 0) / width * width;
    swap_by_chunks(job, plait_cols(a, 0, before_last),
                   (swap_order){{pivots, 0, count, false}, width});
}

/*
 * Every rank that has a part of some columns gets their top rows, and makes the swaps with the
 * rows that it holds. It clears the top rows that another rank will fill, so the sum over the
 * ranks is the new top. Swaps within the top can go first: no earlier swap touches their rows.
 */
void plait_pull_rows(plait_job *job, plait_array a, const int64_t *pivots, plait_array top,
                     plait_array pulled)
{
    const int64_t w = top.dist.rows;
    const plait_dense share = plait_dense_of(a);
    if (has_whole_columns(a.dist)) {
        plait_dense_swap_rows((plait_swaps){pivots, 0, w, false}, share, share);
        plait_job_copy(job, plait_rows(a, 0, w), pulled);
        return;
    }
    const bool leads = plait_duplicates_of(top.dist).index == 0;
    int64_t within[PLAIT_MAX_WIDTH], below[PLAIT_MAX_WIDTH];
    for (int64_t i = 0; i < w; i++) {
        const int64_t mine = plait_local_row(a.dist, pivots[i]);
        within[i] = pivots[i] < w && pivots[i] != i ? pivots[i] : PLAIT_SWAP_SKIP;
        if (pivots[i] < w)
            below[i] = leads ? PLAIT_SWAP_SKIP : PLAIT_SWAP_CLEAR;
        else
            below[i] = mine >= 0 ? mine : PLAIT_SWAP_CLEAR;
    }
    plait_job_copy(job, plait_rows(a, 0, w), top);
    const plait_dense rows = plait_dense_of(top);
    plait_dense_swap_rows((plait_swaps){within, 0, w, false}, rows, rows);
    plait_dense_swap_rows((plait_swaps){below, 0, w, false}, rows, share);
    plait_job_sum(job, 1, top, 0, pulled);
}

plait_status plait_apply_pivots(plait_form form, int64_t count, const int64_t *pivots,
                                plait_array b)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "b", b);
    plait_job_form(&job, form);
    plait_job_require_whole(&job, "b", b);
    plait_job_require(&job, count >= 0 && count <= b.dist.rows,
                      "count is %lld, but must be from 0 to the %lld rows of b", (long long)count,
                      (long long)b.dist.rows);
    plait_job_value(&job, "count", (double)count);
    plait_job_pivots(&job, pivots, count, b.dist.rows);
    if (plait_job_begin(&job))
        plait_swap_rows(&job, b, pivots, count, form != PLAIT_PLAIN);
    return plait_job_end(&job);
}
