/* BLAS wants rectangles, so a staircase is halved until it falls into a few large ones and a
 * ragged edge. The edge goes through a small tile, so nothing outside the trapezoid is touched. */
#include "linalg/local/stairs.h"

#include <string.h>

enum { TILE_ROWS = 96, TILE_COLS = 32, SLIVER_ROWS = 16, STRIP_ENTRIES = 1 << 15 };

plait_stairs plait_stairs_in(const plait_array *a)
{
    plait_stairs stairs; /* the numberings are large, and mostly stay unread */
    stairs.share = plait_share_of(a);
    stairs.traits = plait_traits_of(a);
    stairs.transposed = !plait_dense_runs_down(stairs.share);
    if (stairs.transposed) {
        const int64_t lowest = stairs.traits.lowest;
        stairs.share = plait_dense_transposed(stairs.share);
        stairs.traits.lowest = -stairs.traits.highest;
        stairs.traits.highest = -lowest;
    }
    if (stairs.traits.trapezoid)
        plait_stairs_number(&stairs, &a->dist);
    return stairs;
}

void plait_stairs_number(plait_stairs *stairs, const plait_dist *dist)
{
    stairs->rows = plait_number((plait_lines){dist, stairs->transposed ? PLAIT_COLS : PLAIT_ROWS});
    stairs->cols = plait_number((plait_lines){dist, stairs->transposed ? PLAIT_ROWS : PLAIT_COLS});
}

plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col)
{
    if (!stairs->traits.trapezoid)
        return (plait_span){0, stairs->share.rows};
    const int64_t j = plait_global_index(&stairs->cols, col);
    return (plait_span){plait_count_before(&stairs->rows, j - stairs->traits.highest),
                        plait_count_before(&stairs->rows, j - stairs->traits.lowest + 1)};
}

static int64_t visit_entry_by_entry(plait_array a, plait_stretch_visitor *visit,
                                    const void *context)
{
    plait_stretch one = {.entries = {NULL, 1, 1, 1, 1, plait_routines_for(a.type), false}};
    for (int64_t j = 0; j < plait_least(a.dist.rows, a.dist.cols); j++) {
        one.entries.data = plait_at(a, j, j);
        if (one.entries.data && visit(context, one) >= 0)
            return j;
    }
    return INT64_MAX;
}

int64_t plait_stairs_visit_diagonal(const plait_stairs *stairs, plait_stretch_visitor *visit,
                                    const void *context)
{
    plait_cursor row = plait_first_run(&stairs->rows), col = plait_first_run(&stairs->cols);
    while (row.stretch > 0 && col.stretch > 0) {
        const int64_t row_end = row.global + row.stretch, col_end = col.global + col.stretch;
        const int64_t first = plait_greatest(row.global, col.global);
        const int64_t n = plait_least(row_end, col_end) - first;
        if (n > 0) {
            const int64_t i = row.local + first - row.global, j = col.local + first - col.global;
            const plait_dense square = plait_dense_view(stairs->share, i, j, n, n);
            const int64_t found =
                visit(context, (plait_stretch){plait_dense_diagonal(square), i, j});
            if (found >= 0)
                return first + found;
        }
        if (row_end <= col_end)
            row = plait_next_run(&stairs->rows, row);
        else
            col = plait_next_run(&stairs->cols, col);
    }
    return INT64_MAX;
}

int64_t plait_visit_diagonal(plait_array a, plait_stretch_visitor *visit, const void *context)
{
    const plait_traits traits = plait_traits_of(&a);
    if (traits.lowest > 0 || traits.highest < 0)
        return INT64_MAX;
    if (!plait_is_grid(&a.dist))
        return visit_entry_by_entry(a, visit, context);
    plait_stairs stairs = plait_stairs_in(&a);
    if (plait_dense_is_empty(stairs.share))
        return INT64_MAX;
    if (!stairs.traits.trapezoid)
        plait_stairs_number(&stairs, &a.dist);
    return plait_stairs_visit_diagonal(&stairs, visit, context);
}

plait_span plait_occupied_rows(plait_array a)
{
    const plait_traits traits = plait_array_traits(a);
    const plait_span all = {0, a.dist.rows};
    if (!traits.trapezoid)
        return all;
    const plait_span rows =
        plait_span_common(all, (plait_span){-traits.highest, a.dist.cols - traits.lowest});
    return plait_span_length(rows) > 0 ? rows : (plait_span){0, 0};
}

typedef struct covering {
    const plait_stairs *stairs;
    bool written;
    plait_piece_visitor *visit;
    const void *context;
} covering;

static void hand_over(const covering *c, plait_dense piece, int64_t row, int64_t col)
{
    if (c->stairs->transposed)
        c->visit(c->context, plait_dense_transposed(piece), col, row);
    else
        c->visit(c->context, piece, row, col);
}

/* The runs of a tile's columns, counted from its top. */
static void list_runs(const plait_stairs *stairs, plait_span rows, plait_span cols,
                      plait_span *runs)
{
    int64_t row[TILE_ROWS], col[TILE_COLS];
    plait_list_indices(&stairs->rows, rows, row);
    plait_list_indices(&stairs->cols, cols, col);
    const int64_t m = plait_span_length(rows);
    plait_span run = {0, 0};
    for (int64_t j = 0; j < plait_span_length(cols); j++) {
        while (run.first < m && col[j] - row[run.first] > stairs->traits.highest)
            run.first++;
        while (run.end < m && col[j] - row[run.end] >= stairs->traits.lowest)
            run.end++;
        runs[j] = run;
    }
}

static void copy_runs(plait_dense src, plait_dense dst, const plait_span *runs)
{
    const bool contiguous = src.row_stride == 1 && dst.row_stride == 1;
    for (int64_t j = 0; j < dst.cols; j++) {
        const int64_t run = contiguous ? runs[j].end - runs[j].first : 1;
        for (int64_t i = runs[j].first; i < runs[j].end; i += run)
            memcpy(plait_dense_at(dst, i, j), plait_dense_at(src, i, j),
                   (size_t)(run * dst.routines->size));
    }
}

static void cover_edge(const covering *c, plait_span rows, plait_span cols)
{
    _Alignas(64) char room[sizeof(plait_scalar) * TILE_ROWS * TILE_COLS];
    plait_span runs[TILE_COLS] = {{0}};
    for (int64_t i = rows.first; i < rows.end; i += TILE_ROWS) {
        const plait_span some = {i, plait_least(i + TILE_ROWS, rows.end)};
        const plait_dense piece = plait_dense_window(c->stairs->share, some, cols);
        plait_dense tile = piece;
        tile.data = room;
        tile.row_stride = 1;
        tile.col_stride = tile.rows;
        list_runs(c->stairs, some, cols, runs);
        memset(room, 0, (size_t)(tile.rows * tile.cols * tile.routines->size));
        copy_runs(piece, tile, runs);
        hand_over(c, tile, i, cols.first);
        if (c->written)
            copy_runs(tile, piece, runs);
    }
}

static void cover_steps(const covering *c, plait_span rows, plait_span cols)
{
    if (plait_span_length(rows) == 0 || plait_span_length(cols) == 0)
        return;
    const plait_span left = plait_stairs_run(c->stairs, cols.first);
    const plait_span right = plait_stairs_run(c->stairs, cols.end - 1);
    const plait_span touched = plait_span_common(rows, (plait_span){left.first, right.end});
    const plait_span full = plait_span_common(rows, (plait_span){right.first, left.end});
    if (plait_span_length(touched) == 0)
        return;

    /* A sliver is better left to the halves, whose rectangles it joins. */
    if (plait_span_length(full) >= plait_least(SLIVER_ROWS, plait_span_length(touched))) {
        hand_over(c, plait_dense_window(c->stairs->share, full, cols), full.first, cols.first);
        cover_steps(c, (plait_span){touched.first, full.first}, cols);
        cover_steps(c, (plait_span){full.end, touched.end}, cols);
    } else if (plait_span_length(cols) <= TILE_COLS) {
        cover_edge(c, touched, cols);
    } else {
        const int64_t tiles = (plait_span_length(cols) + TILE_COLS - 1) / TILE_COLS;
        const int64_t middle = cols.first + tiles / 2 * TILE_COLS;
        cover_steps(c, touched, (plait_span){cols.first, middle});
        cover_steps(c, touched, (plait_span){middle, cols.end});
    }
}

void plait_stairs_cover(const plait_stairs *stairs, plait_piece_use use, plait_piece_visitor *visit,
                        const void *context)
{
    const covering c = {stairs, use == PLAIT_WRITTEN, visit, context};
    const int64_t m = stairs->share.rows, n = stairs->share.cols;
    const int64_t tiles = STRIP_ENTRIES / TILE_COLS / plait_greatest(m, 1) + 1;
    const int64_t strip = use == PLAIT_READ_TWICE ? tiles * TILE_COLS : n;
    for (int64_t j = 0; j < n; j += strip)
        cover_steps(&c, (plait_span){0, m}, (plait_span){j, plait_least(j + strip, n)});
}
