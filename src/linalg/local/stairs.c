/* BLAS wants rectangles, so a staircase is halved until it falls into a few large ones and a
 * ragged edge. The edge goes through a small tile, so nothing outside the trapezoid is touched. */
#include "linalg/local/stairs.h"

enum { TILE_ROWS = 96, TILE_COLS = 16 };

plait_stairs plait_stairs_of(plait_array a)
{
    const plait_dense share = plait_dense_of(a);
    if (plait_dense_runs_down(share))
        return (plait_stairs){share, false, a.dist, plait_array_traits(a)};
    a = plait_transposed(a);
    return (plait_stairs){plait_dense_transposed(share), true, a.dist, plait_array_traits(a)};
}

static int64_t local_rows_before(const plait_stairs *stairs, int64_t row)
{
    if (row <= 0)
        return 0;
    if (row >= stairs->dist.rows)
        return stairs->share.rows;
    return plait_local_rows(plait_dist_view(stairs->dist, 0, 0, row, stairs->dist.cols));
}

plait_span plait_stairs_run(const plait_stairs *stairs, int64_t col)
{
    if (!stairs->traits.trapezoid)
        return (plait_span){0, stairs->share.rows};
    const int64_t j = plait_global_col(stairs->dist, col);
    return (plait_span){local_rows_before(stairs, j - stairs->traits.highest),
                        local_rows_before(stairs, j - stairs->traits.lowest + 1)};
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
    for (int64_t j = 0; j < dst.cols; j++) {
        const plait_span rows =
            plait_span_common((plait_span){runs[j].first - first_row, runs[j].end - first_row},
                              (plait_span){0, dst.rows});
        const plait_span col = {j, j + 1};
        plait_dense_copy(window(src, rows, col), window(dst, rows, col));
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
        plait_dense_scale(0, tile);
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
