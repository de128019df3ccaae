/* Reads and writes both types of descriptor, and turns what they say into an array. */
#include "matrix.h"

#include "blacs.h"

grid plait_grid_of(int context)
{
    grid g = {context, -1, -1, -1, -1};
    if (context >= 0)
        Cblacs_gridinfo(context, &g.rows, &g.cols, &g.my_row, &g.my_col);
    return g;
}

/* Type 1 is {type, context, m, n, mb, nb, rsrc, csrc, lld}. Type 2 has the first block's two
 * sizes before mb, so the entries from there on come two later. */
static int shift_of(int descriptor_type)
{
    return descriptor_type == WITH_FIRST_BLOCK ? 2 : 0;
}

matrix plait_read_matrix(const void *data, int row, int col, const int *descriptor)
{
    matrix a = {.grid = plait_grid_of(descriptor[1]),
                .descriptor_type = descriptor[0],
                .rows.start = row,
                .cols.start = col,
                .ld = 1};
    if (!is_member(a.grid))
        return a;
    const int *later = descriptor + shift_of(descriptor[0]);
    a.rows = (dimension){descriptor[2], descriptor[4], later[4], later[6], row};
    a.cols = (dimension){descriptor[3], descriptor[5], later[5], later[7], col};
    a.ld = later[8];
    a.data = (void *)data;
    return a;
}

void plait_write_descriptor(const matrix *a, int *descriptor)
{
    int *later = descriptor + shift_of(a->descriptor_type);
    descriptor[0] = a->descriptor_type;
    descriptor[1] = a->grid.context;
    descriptor[2] = a->rows.length;
    descriptor[3] = a->cols.length;
    descriptor[4] = a->rows.first_block;
    descriptor[5] = a->cols.first_block;
    later[4] = a->rows.block;
    later[5] = a->cols.block;
    later[6] = a->rows.source;
    later[7] = a->cols.source;
    later[8] = a->ld;
}

static int64_t clamp(int64_t value, int64_t highest)
{
    return value < 0 ? 0 : value > highest ? highest : value;
}

int64_t plait_dimension_share(dimension d, int part, int parts)
{
    if (d.source == REPLICATED || parts == 1)
        return d.length;
    /* After the first block, whole blocks are dealt from the next part on. */
    const int64_t first = clamp(d.first_block, d.length);
    const int64_t rest = d.length - first;
    const int64_t period = (int64_t)d.block * parts;
    const int64_t turn = (part - d.source - 1 + parts) % parts;
    return (part == d.source ? first : 0) + rest / period * d.block +
           clamp(rest % period - turn * d.block, d.block);
}

static plait_axis axis_of(dimension d, plait_over over)
{
    if (d.source == REPLICATED)
        return plait_whole(d.length);
    return plait_cyclic_from(over, d.length, d.block, d.first_block, d.source);
}

plait_array plait_matrix_window(const matrix *a, plait_mesh *mesh, plait_type type, int m, int n)
{
    const plait_dist dist = plait_layout(mesh, axis_of(a->rows, PLAIT_OVER_ROWS),
                                         axis_of(a->cols, PLAIT_OVER_COLS), PLAIT_ALL, PLAIT_ALL);
    const int64_t row = (int64_t)a->rows.start - 1;
    const int64_t col = (int64_t)a->cols.start - 1;
    /* ScaLAPACK asks nothing of the storage on a rank that has none of the submatrix. */
    const bool unused = a->ld < 1 || (a->ld < a->rows.length && plait_local_cols(dist) == 0);
    if (!a->data || unused)
        return plait_wrap(plait_dist_view(dist, row, col, m, n), type, NULL, (int64_t)m + 1);
    return plait_view(plait_wrap(dist, type, a->data, a->ld), row, col, m, n);
}

/* The dimension of the submatrix by itself, in a form that depends only on where entries lie. */
static dimension cut_out(dimension d, int extent, int parts)
{
    if (d.source == REPLICATED || parts == 1)
        return (dimension){extent, extent, extent, REPLICATED, 1};
    const int past_first = d.start - 1 - d.first_block;
    const int left = past_first < 0 ? -past_first : d.block - past_first % d.block;
    const int blocks_passed = past_first < 0 ? 0 : 1 + past_first / d.block;
    const int first = (int)clamp(left, extent);
    const int block = d.block < extent - first ? d.block : extent;
    return (dimension){extent, first, block, (d.source + blocks_passed % parts) % parts, 1};
}

static bool coincide(dimension a, dimension b, int extent, int parts)
{
    a = cut_out(a, extent, parts);
    b = cut_out(b, extent, parts);
    return a.first_block == b.first_block && a.block == b.block && a.source == b.source;
}

bool plait_matrices_coincide(const matrix *a, const matrix *b, int m, int n)
{
    return coincide(a->rows, b->rows, m, a->grid.rows) &&
           coincide(a->cols, b->cols, n, a->grid.cols);
}

static int64_t share_before_start(dimension d, int part, int parts)
{
    d.length = d.start - 1;
    return plait_dimension_share(d, part, parts);
}

plait_array plait_matrix_part(const matrix *a, plait_mesh *alone, plait_type type, int m, int n)
{
    const grid g = a->grid;
    const int64_t rows = plait_dimension_share(cut_out(a->rows, m, g.rows), g.my_row, g.rows);
    const int64_t cols = plait_dimension_share(cut_out(a->cols, n, g.cols), g.my_col, g.cols);
    const plait_dist dist = plait_multiscalar(alone, 0, 0, rows, cols);
    if (rows == 0 || cols == 0 || !a->data)
        return plait_wrap(dist, type, NULL, rows + 1);
    const int64_t first = share_before_start(a->rows, g.my_row, g.rows) +
                          share_before_start(a->cols, g.my_col, g.cols) * a->ld;
    return plait_wrap(dist, type, (char *)a->data + first * plait_type_size(type), a->ld);
}
