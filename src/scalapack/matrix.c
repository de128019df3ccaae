/* Reads and writes both types of descriptor, and works out where they put the entries. */
#include "matrix.h"

#include "original.h"

static void find_grid(int context, grid *g)
{
    *g = (grid){context, -1, -1, -1, -1};
    if (context >= 0)
        plait_original()->gridinfo(context, &g->rows, &g->cols, &g->my_row, &g->my_col);
}

grid plait_grid_of(int context)
{
    grid g;
    find_grid(context, &g);
    return g;
}

/* Type 1 is {type, context, m, n, mb, nb, rsrc, csrc, lld}. Type 2 has the first block's two
 * sizes before mb, so the entries from there on come two later. */
static int shift_of(int descriptor_type)
{
    return descriptor_type == WITH_FIRST_BLOCK ? 2 : 0;
}

/* In place, since copying a struct that has just been filled stalls the CPU. */
void plait_read_matrix(const argument *given, matrix *a)
{
    static const int outside[] = {0, 0, 0, 0, 0, 0, 0, 0, 1};
    find_grid(given->descriptor[1], &a->grid);
    const bool member = is_member(a->grid);
    const int *first = member ? given->descriptor : outside;
    const int *later = first + shift_of(first[0]);
    a->descriptor_type = given->descriptor[0];
    a->rows = (dimension){first[2], first[4], later[4], later[6], given->row};
    a->cols = (dimension){first[3], first[5], later[5], later[7], given->col};
    a->ld = later[8];
    a->data = member ? (void *)given->data : NULL;
    a->mesh = NULL;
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
    if (d.length <= d.first_block)
        return part == d.source ? d.length : 0;
    /* After the first block, whole blocks are dealt from the next part on. */
    const int64_t first = clamp(d.first_block, d.length);
    const int64_t rest = d.length - first;
    const int64_t period = (int64_t)d.block * parts;
    const int64_t turn = (part - d.source - 1 + parts) % parts;
    return (part == d.source ? first : 0) + rest / period * d.block +
           clamp(rest % period - turn * d.block, d.block);
}

int64_t plait_share_before(dimension d, int64_t index, int part, int parts)
{
    d.length = (int)index;
    return plait_dimension_share(d, part, parts);
}

own_window plait_own_window(const matrix *a, int m, int n)
{
    const grid g = a->grid;
    const int64_t top = (int64_t)a->rows.start - 1;
    const int64_t left = (int64_t)a->cols.start - 1;
    const int64_t row = plait_share_before(a->rows, top, g.my_row, g.rows);
    const int64_t col = plait_share_before(a->cols, left, g.my_col, g.cols);
    return (own_window){row + col * a->ld,
                        plait_share_before(a->rows, top + m, g.my_row, g.rows) - row,
                        plait_share_before(a->cols, left + n, g.my_col, g.cols) - col};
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

static int only_part(dimension d, int extent, int parts)
{
    if (parts == 1)
        return 0;
    d = cut_out(d, extent, parts);
    return d.first_block == extent ? d.source : -1;
}

int plait_only_holder(const matrix *a, int m, int n)
{
    const int row = only_part(a->rows, m, a->grid.rows);
    const int col = only_part(a->cols, n, a->grid.cols);
    return row < 0 || col < 0 ? -1 : row * a->grid.cols + col;
}
