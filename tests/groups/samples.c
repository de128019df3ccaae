#include "groups/samples.h"

enum { MOST_PIECES = 7 };

static int below(uint64_t *seed, int limit)
{
    return (int)random_between(seed, 0, limit - 1);
}

arrangement sample_arrangement(uint64_t *seed, int size)
{
    arrangement made = {.order = below(seed, 2) ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR};
    const int used = below(seed, 3) ? size : 1 + below(seed, size);
    do
        made.rows = 1 + below(seed, used);
    while (used % made.rows != 0);
    made.cols = used / made.rows;
    for (int i = 0; i < size; i++) {
        const int other = below(seed, i + 1);
        made.ranks[i] = made.ranks[other];
        made.ranks[other] = i;
    }
    return made;
}

static int sample_cuts(uint64_t *seed, int64_t length, int64_t *cuts)
{
    const int pieces = 1 + below(seed, MOST_PIECES);
    cuts[0] = 0;
    for (int i = 1; i < pieces; i++) {
        const int64_t cut = cuts[i - 1] + random_between(seed, 0, 2 * length / pieces);
        cuts[i] = cut < length ? cut : length;
    }
    cuts[pieces] = length;
    return pieces;
}

static plait_axis sample_axis(uint64_t *seed, plait_mesh *mesh, plait_over over, int64_t length)
{
    const int parts = over == PLAIT_WHOLE       ? 1
                      : over == PLAIT_OVER_ROWS ? plait_mesh_rows(mesh)
                      : over == PLAIT_OVER_COLS ? plait_mesh_cols(mesh)
                                                : plait_mesh_size(mesh);
    const int block = 1 + below(seed, 6);
    const int offset = below(seed, 12);
    switch (below(seed, 5)) {
    case 0:
        return plait_slabs(mesh, over, length);
    case 1:
        return plait_cyclic_from(over, length, block, 1 + offset, below(seed, parts));
    case 2: {
        int64_t cuts[MOST_PIECES + 1];
        int owners[MOST_PIECES];
        const int pieces = sample_cuts(seed, length, cuts);
        for (int i = 0; i < pieces; i++)
            owners[i] = below(seed, parts);
        return plait_cut(mesh, over, pieces, cuts, owners);
    }
    default:
        return plait_cyclic(over, length, block, offset);
    }
}

static plait_dist sample_tiles(uint64_t *seed, plait_mesh *mesh, int64_t rows, int64_t cols)
{
    int64_t row_cuts[MOST_PIECES + 1];
    int64_t col_cuts[MOST_PIECES + 1];
    int owners[MOST_PIECES * MOST_PIECES];
    const int down = sample_cuts(seed, rows, row_cuts);
    const int across = sample_cuts(seed, cols, col_cuts);
    for (int i = 0; i < down * across; i++)
        owners[i] = below(seed, plait_mesh_size(mesh));
    return plait_tiled(mesh, down, row_cuts, across, col_cuts, owners);
}

static int sample_owner(uint64_t *seed, const plait_over *over, plait_over other_dimension,
                        int extent)
{
    const bool is_free = (over[0] == PLAIT_WHOLE || over[0] == other_dimension) &&
                         (over[1] == PLAIT_WHOLE || over[1] == other_dimension);
    return is_free && below(seed, 2) ? below(seed, extent) : PLAIT_ALL;
}

plait_dist sample_layout(uint64_t *seed, plait_mesh *mesh, int64_t rows, int64_t cols)
{
    static const plait_over pairs[][2] = {
        {PLAIT_OVER_ROWS, PLAIT_OVER_COLS}, {PLAIT_OVER_COLS, PLAIT_OVER_ROWS},
        {PLAIT_OVER_ALL, PLAIT_WHOLE},      {PLAIT_WHOLE, PLAIT_OVER_ALL_ROW_MAJOR},
        {PLAIT_OVER_ROWS, PLAIT_WHOLE},     {PLAIT_WHOLE, PLAIT_OVER_COLS},
        {PLAIT_WHOLE, PLAIT_WHOLE}};
    if (below(seed, 4) == 0)
        return sample_tiles(seed, mesh, rows, cols);
    const plait_over *const over = pairs[below(seed, COUNT(pairs))];
    const plait_axis down = sample_axis(seed, mesh, over[0], rows);
    const plait_axis across = sample_axis(seed, mesh, over[1], cols);
    const int owner_row = sample_owner(seed, over, PLAIT_OVER_COLS, plait_mesh_rows(mesh));
    const int owner_col = sample_owner(seed, over, PLAIT_OVER_ROWS, plait_mesh_cols(mesh));
    return plait_layout(mesh, down, across, owner_row, owner_col);
}

sample sample_array(uint64_t *seed, plait_mesh *mesh, plait_type type, int64_t rows, int64_t cols)
{
    const bool turned = below(seed, 2);
    const int64_t m = turned ? cols : rows;
    const int64_t n = turned ? rows : cols;
    const bool diagonal = n == 1 && below(seed, 2);
    const int64_t width = diagonal ? m : n;
    const int top = below(seed, 4);
    const int left = below(seed, 4);
    sample made;
    expect_ok(plait_array_create(sample_layout(seed, mesh, m + top + 1, width + left + 1), type,
                                 &made.whole));
    made.view = plait_view(made.whole, top, left, m, width);
    if (diagonal)
        made.view = plait_diagonal(made.view, 0);
    if (turned)
        made.view = plait_transposed(made.view);
    return made;
}

static void set_index(int64_t row, int64_t col, void *entry, void *rows)
{
    *(double *)entry = (double)(row + *(const int64_t *)rows * col);
}

void fill_with_indices(plait_array a)
{
    expect_ok(plait_fill_with(a, set_index, &a.dist.rows));
}

void expect_indices(plait_array a)
{
    int wrong = 0;
    for (int64_t j = 0; j < a.dist.cols; j++)
        for (int64_t i = 0; i < a.dist.rows; i++) {
            const double *const entry = plait_at(a, i, j);
            wrong += entry && *entry != (double)(i + a.dist.rows * j);
        }
    expect_ok(plait_array_check(a));
    expect_equal(wrong, 0);
}
