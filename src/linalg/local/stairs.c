/* BLAS wants rectangles, so a staircase is halved until it falls into a few large ones and a
 * ragged edge. The edge goes through a small tile, so nothing outside the trapezoid is touched. */
#include "linalg/local/stairs.h"

#include <string.h>

enum { TILE_ROWS = 96, TILE_COLS = 16 };

static plait_numbering number_rows(plait_dist dist)
{
    plait_numbering n = {.dist = dist, .count = plait_local_rows(dist)};
    n.block = plait_dist_axis(dist, PLAIT_ROWS).block;
    n.first = plait_global_row(dist, 0);
    for (int64_t beyond = n.count; n.head < beyond;) {
        const int64_t middle = (n.head + beyond) / 2;
        if (plait_global_row(dist, middle) == n.first + middle)
            n.head = middle + 1;
        else
            beyond = middle;
    }
    if (n.head < n.count && n.block > 0) {
        n.second = plait_global_row(dist, n.head);
        n.period = n.second - (n.first + n.head) + n.block;
    }
    return n;
}

static int64_t global_index(const plait_numbering *n, int64_t local)
{
    if (local < n->head)
        return n->first + local;
    if (n->period == 0)
        return plait_global_row(n->dist, local);
    return n->second + (local - n->head) / n->block * n->period + (local - n->head) % n->block;
}

static int64_t count_before(const plait_numbering *n, int64_t global)
{
    if (global <= n->first || global >= n->dist.rows)
        return global <= n->first ? 0 : n->count;
    if (n->head == n->count || global <= plait_greatest(n->second, n->first + n->head))
        return plait_least(global - n->first, n->head);
    if (n->period == 0)
        return plait_local_rows(plait_dist_view(n->dist, 0, 0, global, n->dist.cols));
    const int64_t past = global - n->second;
    return n->head + past / n->period * n->block + plait_least(past % n->period, n->block);
}

plait_stairs plait_stairs_of(plait_array a)
{
    plait_stairs stairs = {.share = plait_dense_of(a)};
    stairs.transposed = !plait_dense_runs_down(stairs.share);
    if (stairs.transposed) {
        a = plait_transposed(a);
        stairs.share = plait_dense_transposed(stairs.share);
    }
    stairs.traits = plait_array_traits(a);
    if (stairs.traits.trapezoid) {
        stairs.rows = number_rows(a.dist);
        stairs.cols = number_rows(plait_dist_transposed(a.dist));
    }
    return stairs;
}

plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col)
{
    if (!stairs->traits.trapezoid)
        return (plait_span){0, stairs->share.rows};
    const int64_t j = global_index(&stairs->cols, col);
    return (plait_span){count_before(&stairs->rows, j - stairs->traits.highest),
                        count_before(&stairs->rows, j - stairs->traits.lowest + 1)};
}

int64_t plait_visit_diagonal(plait_array a, bool (*visit)(plait_dense entry))
{
    if (plait_array_traits(a).lowest > 0 || plait_array_traits(a).highest < 0)
        return INT64_MAX;
    const plait_stairs stairs = plait_stairs_of(plait_lower(plait_upper(a, 0), 0));
    const bool stepped = stairs.traits.trapezoid && plait_dist_is_grid(a.dist);
    const int64_t count = stepped ? stairs.share.cols : plait_least(a.dist.rows, a.dist.cols);
    plait_dense entry = {NULL, 1, 1, 1, 1, stairs.share.routines, false};
    for (int64_t j = 0; j < count; j++) {
        if (stepped) {
            const plait_span run = plait_stairs_run(&stairs, j);
            entry.data = run.first < run.end ? plait_dense_at(stairs.share, run.first, j) : NULL;
        } else {
            entry.data = plait_at(a, j, j);
        }
        if (entry.data && visit(entry))
            return stepped ? global_index(&stairs.cols, j) : j;
    }
    return INT64_MAX;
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

void plait_share_clear(plait_array a)
{
    const plait_stairs stairs = plait_stairs_of(a);
    for (int64_t j = 0; j < stairs.share.cols; j++)
        plait_dense_scale(0, plait_stairs_column(&stairs, j));
}

/* A product in which a or c is a staircase. */
typedef struct stepped_product {
    plait_stairs stairs;
    bool is_target;
    plait_scalar alpha, beta;
    plait_dense a, b, c;
} stepped_product;

static plait_dense window(plait_dense a, plait_span rows, plait_span cols)
{
    return plait_dense_view(a, rows.first, cols.first, plait_span_length(rows),
                            plait_span_length(cols));
}

static void multiply_piece(const stepped_product *p, plait_dense piece, int64_t row, int64_t col)
{
    const bool transposed = p->stairs.transposed;
    const int64_t i = transposed ? col : row, j = transposed ? row : col;
    if (transposed)
        piece = plait_dense_transposed(piece);
    if (p->is_target)
        plait_dense_multiply(p->alpha, plait_dense_rows(p->a, i, piece.rows),
                             plait_dense_cols(p->b, j, piece.cols), p->beta, piece);
    else
        plait_dense_multiply(p->alpha, piece, plait_dense_rows(p->b, j, piece.cols), 1,
                             plait_dense_rows(p->c, i, piece.rows));
}

static void copy_runs(plait_dense src, plait_dense dst, const plait_span *runs, int64_t first_row)
{
    const bool contiguous = src.row_stride == 1 && dst.row_stride == 1;
    for (int64_t j = 0; j < dst.cols; j++) {
        const int64_t first = plait_greatest(runs[j].first - first_row, 0);
        const int64_t end = plait_least(runs[j].end - first_row, dst.rows);
        const int64_t run = contiguous ? end - first : 1;
        for (int64_t i = first; i < end; i += run)
            memcpy(plait_dense_at(dst, i, j), plait_dense_at(src, i, j),
                   (size_t)(run * dst.routines->size));
    }
}

static void multiply_edge(const stepped_product *p, plait_span rows, plait_span cols)
{
    plait_span runs[TILE_COLS] = {0};
    for (int64_t j = cols.first; j < cols.end; j++)
        runs[j - cols.first] = plait_stairs_run(&p->stairs, j);

    _Alignas(64) char room[sizeof(plait_scalar) * TILE_ROWS * TILE_COLS];
    for (int64_t i = rows.first; i < rows.end; i += TILE_ROWS) {
        const plait_span some = {i, plait_least(i + TILE_ROWS, rows.end)};
        const plait_dense piece = window(p->stairs.share, some, cols);
        plait_dense tile = piece;
        tile.data = room;
        tile.row_stride = 1;
        tile.col_stride = tile.rows;
        memset(room, 0, (size_t)(tile.rows * tile.cols * tile.routines->size));
        copy_runs(piece, tile, runs, i);
        multiply_piece(p, tile, i, cols.first);
        if (p->is_target)
            copy_runs(tile, piece, runs, i);
    }
}

static void multiply_steps(const stepped_product *p, plait_span rows, plait_span cols)
{
    if (plait_span_length(rows) == 0 || plait_span_length(cols) == 0)
        return;
    const plait_span left = plait_stairs_run(&p->stairs, cols.first);
    const plait_span right = plait_stairs_run(&p->stairs, cols.end - 1);
    const plait_span touched = plait_span_common(rows, (plait_span){left.first, right.end});
    const plait_span full = plait_span_common(rows, (plait_span){right.first, left.end});
    if (plait_span_length(touched) == 0)
        return;

    /* A sliver is better left to the halves, whose rectangles it joins. */
    if (plait_span_length(full) >= plait_least(TILE_COLS, plait_span_length(touched))) {
        multiply_piece(p, window(p->stairs.share, full, cols), full.first, cols.first);
        multiply_steps(p, (plait_span){touched.first, full.first}, cols);
        multiply_steps(p, (plait_span){full.end, touched.end}, cols);
    } else if (plait_span_length(cols) <= TILE_COLS) {
        multiply_edge(p, touched, cols);
    } else {
        const int64_t tiles = (plait_span_length(cols) + TILE_COLS - 1) / TILE_COLS;
        const int64_t middle = cols.first + tiles / 2 * TILE_COLS;
        multiply_steps(p, touched, (plait_span){cols.first, middle});
        multiply_steps(p, touched, (plait_span){middle, cols.end});
    }
}

void plait_share_multiply(plait_scalar alpha, plait_array a, plait_array b, plait_scalar beta,
                          plait_array c)
{
    if (plait_array_traits(b).trapezoid) {
        plait_share_multiply(alpha, plait_transposed(b), plait_transposed(a), beta,
                             plait_transposed(c));
        return;
    }
    const plait_dense left = plait_dense_of(a), right = plait_dense_of(b), sum = plait_dense_of(c);
    const bool is_target = plait_array_traits(c).trapezoid;
    if (!is_target && !plait_array_traits(a).trapezoid) {
        plait_dense_multiply(alpha, left, right, beta, sum);
        return;
    }
    if (!is_target)
        plait_dense_scale(beta, sum);
    const stepped_product p = {
        plait_stairs_of(is_target ? c : a), is_target, alpha, beta, left, right, sum};
    multiply_steps(&p, (plait_span){0, p.stairs.share.rows}, (plait_span){0, p.stairs.share.cols});
}
