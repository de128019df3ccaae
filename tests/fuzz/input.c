#include "fuzz/input.h"

#include <stdlib.h>

enum { MOST_PIECES = 6 };

void require_at(const char *file, int line, const char *text, bool holds)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, text);
    abort();
}

int take_choice(input *self, int count)
{
    return self->next < self->end ? *self->next++ % count : 0;
}

int64_t take_number(input *self)
{
    const int form = take_choice(self, 256);
    if (form < 224)
        return 1 + form % 14;
    if (form < 244)
        return take_choice(self, 256) * (form - 223L);
    const uint64_t power = UINT64_C(1) << take_choice(self, 64);
    return (int64_t)((form == 255 ? -power : power) + (uint64_t)take_choice(self, 5) - 2);
}

plait_mesh *take_mesh(input *self, int rank)
{
    const int rows = 1 + take_choice(self, 4);
    const int cols = 1 + take_choice(self, MOST_RANKS / rows);
    const int first = take_choice(self, MOST_RANKS);
    int ranks[MOST_RANKS];
    for (int i = 0; i < rows * cols; i++)
        ranks[i] = (first + i) % MOST_RANKS;
    const plait_order order = take_choice(self, 2) ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR;
    plait_mesh *mesh = plait_mesh_offline(MOST_RANKS, rank, rows, cols, order, ranks);
    require(mesh != NULL);
    return mesh;
}

/* Nearly always below `count`. */
static int take_index(input *self, int64_t count)
{
    const int chosen = take_choice(self, 256);
    return chosen < 254 ? (int)(chosen % count) : chosen == 254 ? -7 : (int)count;
}

static int take_cuts(input *self, int64_t length, int64_t *cuts)
{
    const int pieces = 1 + take_choice(self, MOST_PIECES);
    cuts[0] = 0;
    for (int i = 1; i < pieces; i++)
        cuts[i] = cuts[i - 1] + fraction(max64(0, length) - cuts[i - 1], take_choice(self, 5), 4);
    cuts[pieces] = length;
    return pieces;
}

static plait_axis take_axis(input *self, plait_mesh *mesh, plait_over over, int64_t length)
{
    const int64_t parts = plait_over_parts(mesh, over);
    const int kind = take_choice(self, 6);
    if (kind == 5)
        return plait_slabs(mesh, over, length);
    if (kind == 4) {
        int64_t cuts[MOST_PIECES + 1];
        int owners[MOST_PIECES];
        const int pieces = take_cuts(self, length, cuts);
        for (int i = 0; i < pieces; i++)
            owners[i] = take_index(self, parts);
        return plait_cut(mesh, over, pieces, cuts, owners);
    }
    const int64_t block = take_number(self);
    const int64_t shift = take_number(self);
    return kind == 3 ? plait_cyclic_from(over, length, block, shift, take_index(self, parts))
                     : plait_cyclic(over, length, block, kind == 2 ? shift : 0);
}

static plait_dist take_tiles(input *self, plait_mesh *mesh, int64_t rows, int64_t cols)
{
    int64_t cuts[2][MOST_PIECES + 1];
    int owners[MOST_PIECES * MOST_PIECES];
    const int down = take_cuts(self, rows, cuts[ROW]);
    const int across = take_cuts(self, cols, cuts[COL]);
    for (int i = 0; i < down * across; i++)
        owners[i] = take_index(self, mesh_size(mesh));
    return plait_tiled(mesh, down, cuts[ROW], across, cuts[COL], owners);
}

static int take_owner(input *self, int count, bool dealt)
{
    return dealt || take_choice(self, 2) == 0 ? PLAIT_ALL : take_index(self, count);
}

static plait_dist take_dist(input *self, plait_mesh *mesh, int64_t rows, int64_t cols)
{
    static const plait_over pairs[][2] = {
        {PLAIT_OVER_ROWS, PLAIT_OVER_COLS}, {PLAIT_OVER_COLS, PLAIT_OVER_ROWS},
        {PLAIT_OVER_ALL, PLAIT_WHOLE},      {PLAIT_WHOLE, PLAIT_OVER_ALL_ROW_MAJOR},
        {PLAIT_OVER_ROWS, PLAIT_WHOLE},     {PLAIT_OVER_COLS, PLAIT_WHOLE},
        {PLAIT_WHOLE, PLAIT_WHOLE}};
    const int kind = take_choice(self, 8);
    if (kind == 7)
        return take_tiles(self, mesh, rows, cols);
    const unsigned used = plait_over_uses(pairs[kind][ROW]) | plait_over_uses(pairs[kind][COL]);
    const plait_axis down = take_axis(self, mesh, pairs[kind][ROW], rows);
    const plait_axis across = take_axis(self, mesh, pairs[kind][COL], cols);
    const int owner_row = take_owner(self, mesh->extent[MESH_ROW], used & VARY_ROW);
    const int owner_col = take_owner(self, mesh->extent[MESH_COL], used & VARY_COL);
    const plait_dist made = plait_layout(mesh, down, across, owner_row, owner_col);
    const int derived = take_choice(self, 8);
    return derived == 7   ? plait_aligned_multivector(made, PLAIT_ROWS, cols)
           : derived == 6 ? plait_aligned_projected(made, PLAIT_ROWS, PLAIT_ALL, cols)
                          : made;
}

plait_array take_array(input *self, plait_mesh *mesh, int64_t rows, int64_t cols)
{
    const bool transposed = take_choice(self, 4) == 3;
    int64_t shape[] = {transposed ? cols : rows, transposed ? rows : cols};
    const bool diagonal = shape[COL] == 1 && take_choice(self, 4) == 3;
    if (diagonal)
        shape[COL] = shape[ROW];
    int64_t margins[] = {0, 0};
    for (int k = ROW; k <= COL; k++)
        margins[k] = take_choice(self, 3) == 2 ? take_number(self) : 0;
    const plait_dist whole = take_dist(self, mesh, capped_sum(shape[ROW], margins[ROW]),
                                       capped_sum(shape[COL], margins[COL]));
    plait_array a = plait_array_blank(whole, (plait_type)(PLAIT_FLOAT + take_choice(self, 2)));
    a = plait_view(a, margins[ROW], margins[COL], shape[ROW], shape[COL]);
    const int trim = take_choice(self, 16);
    if (trim >= 14)
        a = (trim == 14 ? plait_upper : plait_lower)(a, take_number(self));
    a = diagonal ? plait_diagonal(a, 0) : a;
    return transposed ? plait_transposed(a) : a;
}
