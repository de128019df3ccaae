/* The constructors of distributions. All named layouts are calls of plait_layout. */
#include "dist/array.h"

/* The sizes of the public structs are part of the binary interface. */
#define ENDS_WITH_PRIVATE_BLOCK(type)                                                              \
    (sizeof(type) == offsetof(type, private_) + sizeof((type){0}.private_))
_Static_assert(ENDS_WITH_PRIVATE_BLOCK(plait_axis) && ENDS_WITH_PRIVATE_BLOCK(plait_dist) &&
                   ENDS_WITH_PRIVATE_BLOCK(plait_array),
               "the private fields must fit their blocks");
_Static_assert(sizeof(plait_dist) <= 256, "compilers pass a larger value with a slow block copy");

plait_axis plait_cyclic(plait_over over, int64_t length, int64_t block, int64_t align)
{
    return (plait_axis){
        .length = length, .block = block, .align = align, .over = over, .parts_ = 1};
}

plait_axis plait_whole(int64_t length)
{
    return plait_cyclic(PLAIT_WHOLE, length, 1, 0);
}

plait_axis plait_cyclic_from(plait_over over, int64_t length, int64_t block, int64_t first_block,
                             int first_part)
{
    if (block < 1 || block > LARGEST_EXTENT)
        return plait_cyclic(over, length, block, 0); /* which plait_layout refuses */
    if (first_block < 1 || first_block > LARGEST_EXTENT)
        return faulty_axis("first_block is %lld, but must be from 1 to 2^60", first_block, 0);
    if (first_part < 0)
        return faulty_axis("the first block's owner is %lld, but must not be negative", first_part,
                           0);
    /* Blocks that reach past the end act alike, and a huge one would overflow the alignment. */
    const int64_t step = block > LARGEST_EXTENT / INT32_MAX ? clamp64(length, 1, block) : block;
    plait_axis axis =
        plait_cyclic(over, length, step,
                     capped_sum(capped_product(first_part, step), max64(0, step - first_block)));
    axis.lead_ = max64(0, first_block - step);
    axis.parts_ = (int64_t)first_part + 1; /* the least that plait_layout must find */
    return axis;
}

static plait_fault out_of_range(const char *format, int64_t value, int64_t lowest)
{
    const bool wrong = value < lowest || value > LARGEST_EXTENT;
    return (plait_fault){wrong ? format : NULL, value, 0};
}

static plait_fault check_axis(const plait_mesh *mesh, const plait_axis *axis, int along)
{
    static const char *const formats[][2] = {
        {"the number of rows is %lld, but must be from 0 to 2^60",
         "the number of columns is %lld, but must be from 0 to 2^60"},
        {"the row block is %lld, but must be from 1 to 2^60",
         "the column block is %lld, but must be from 1 to 2^60"},
        {"the row alignment is %lld, but must be from 0 to 2^60",
         "the column alignment is %lld, but must be from 0 to 2^60"},
        {"the first block's row owner is %lld, but must be below %lld",
         "the first block's column owner is %lld, but must be below %lld"}};
    if (axis->fault_.format)
        return axis->fault_;
    if (axis->over < PLAIT_WHOLE || axis->over > PLAIT_OVER_ALL_ROW_MAJOR)
        return (plait_fault){"over is %lld, which is not a plait_over", axis->over, 0};
    const int64_t parts = plait_over_parts(mesh, axis->over);
    if (!list_is_alive(axis))
        return plait_freed_list_fault();
    if (axis->cuts_) {
        const bool fits =
            (!axis_list(axis) || axis_list(axis)->mesh == mesh) && axis->parts_ == parts;
        return (plait_fault){fits ? NULL : "an irregular axis was made for another mesh, or tiles",
                             0, 0};
    }
    if (axis->parts_ > parts)
        return (plait_fault){formats[3][along], axis->parts_ - 1, parts};
    plait_fault fault = out_of_range(formats[0][along], axis->length, 0);
    if (!fault.format)
        fault = out_of_range(formats[1][along], axis->block, 1);
    return fault.format ? fault : out_of_range(formats[2][along], axis->align, 0);
}

static plait_fault check_owner(const plait_mesh *mesh, unsigned used, unsigned dimension, int owner)
{
    static const char *const taken[] = {
        "owner_row is %lld, but must be PLAIT_ALL since an axis is dealt over the mesh rows",
        "owner_col is %lld, but must be PLAIT_ALL since an axis is dealt over the mesh columns"};
    static const char *const outside[] = {
        "the owner is mesh row %lld, but must be PLAIT_ALL or from 0 to %lld",
        "the owner is mesh column %lld, but must be PLAIT_ALL or from 0 to %lld"};
    if (owner == PLAIT_ALL)
        return (plait_fault){0};
    if (used & (1U << dimension))
        return (plait_fault){taken[dimension], owner, 0};
    const int last = mesh->extent[dimension] - 1;
    return (plait_fault){owner < 0 || owner > last ? outside[dimension] : NULL, owner, last};
}

plait_dist plait_layout(plait_mesh *mesh, plait_axis rows, plait_axis cols, int owner_row,
                        int owner_col)
{
    if (!mesh_is_alive(mesh))
        return faulty_dist(NULL, mesh_fault(mesh));
    const unsigned by_rows = plait_over_uses(rows.over);
    const unsigned by_cols = plait_over_uses(cols.over);
    const plait_fault faults[] = {
        check_axis(mesh, &rows, ROW),
        check_axis(mesh, &cols, COL),
        {by_rows & by_cols ? "both axes are dealt over the same mesh dimension" : NULL, 0, 0},
        check_owner(mesh, by_rows | by_cols, MESH_ROW, owner_row),
        check_owner(mesh, by_rows | by_cols, MESH_COL, owner_col)};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (faults[i].format)
            return faulty_dist(mesh, faults[i]);
    rows.parts_ = plait_over_parts(mesh, rows.over);
    cols.parts_ = plait_over_parts(mesh, cols.over);
    return (plait_dist){.mesh = mesh,
                        .rows = rows.length,
                        .cols = cols.length,
                        .axis_ = {rows, cols},
                        .owner_ = {owner_row, owner_col},
                        .mesh_serial_ = serial_of(&mesh->life)};
}

/* ---- Named layouts ---- */

/* Projected onto a row, the template's blocks for one mesh column join into one. */
static plait_axis template_axis(plait_template t, plait_over over, int64_t length, int64_t align)
{
    const bool joined = over == PLAIT_OVER_COLS && t.block > 0;
    return plait_cyclic(over, length,
                        joined ? capped_product(t.block, plait_mesh_rows(t.mesh)) : t.block, align);
}

plait_dist plait_multivector(plait_template t, int64_t n, int64_t k, int64_t align)
{
    return plait_layout(t.mesh, template_axis(t, PLAIT_OVER_ALL, n, align), plait_whole(k),
                        PLAIT_ALL, PLAIT_ALL);
}

plait_dist plait_projected(plait_template t, plait_onto onto, int owner, int64_t n, int64_t k,
                           int64_t align)
{
    if (onto == PLAIT_ONTO_COL)
        return plait_layout(t.mesh, template_axis(t, PLAIT_OVER_ROWS, n, align), plait_whole(k),
                            PLAIT_ALL, owner);
    if (onto == PLAIT_ONTO_ROW)
        return plait_layout(t.mesh, template_axis(t, PLAIT_OVER_COLS, n, align), plait_whole(k),
                            owner, PLAIT_ALL);
    return faulty_dist(
        t.mesh,
        (plait_fault){"onto is %lld, but must be PLAIT_ONTO_COL or PLAIT_ONTO_ROW", onto, 0});
}

plait_dist plait_matrix(plait_template t, int64_t m, int64_t n, int64_t row_align,
                        int64_t col_align)
{
    return plait_layout(t.mesh, template_axis(t, PLAIT_OVER_ROWS, m, row_align),
                        template_axis(t, PLAIT_OVER_COLS, n, col_align), PLAIT_ALL, PLAIT_ALL);
}

plait_dist plait_multiscalar(plait_mesh *mesh, int owner_row, int owner_col, int64_t m, int64_t n)
{
    return plait_layout(mesh, plait_whole(m), plait_whole(n), owner_row, owner_col);
}

plait_dist plait_block_cyclic(plait_mesh *mesh, int64_t m, int64_t n, int64_t row_block,
                              int64_t col_block, int first_row, int first_col)
{
    return plait_layout(mesh,
                        plait_cyclic_from(PLAIT_OVER_ROWS, m, row_block, row_block, first_row),
                        plait_cyclic_from(PLAIT_OVER_COLS, n, col_block, col_block, first_col),
                        PLAIT_ALL, PLAIT_ALL);
}

/* ---- Derived layouts ---- */

plait_axis plait_dist_axis(plait_dist dist, plait_along along)
{
    if (!dist_is_sound(&dist))
        return axis_with_fault(plait_dist_fault(&dist));
    if (along != PLAIT_ROWS && along != PLAIT_COLS)
        return faulty_axis("along is %lld, but must be PLAIT_ROWS or PLAIT_COLS", along, 0);
    if (!dist_is_grid(&dist))
        return faulty_axis("tiles and diagonals have no axis to align with", 0, 0);
    plait_axis axis = dist.axis_[along == PLAIT_COLS];
    if (!axis.cuts_)
        axis.parts_ = 1; /* it may be used on a mesh of any shape */
    return axis;
}

plait_dist plait_aligned_projected(plait_dist dist, plait_along along, int owner, int64_t k)
{
    if (!dist_is_sound(&dist))
        return faulty_dist(dist_mesh(&dist), plait_dist_fault(&dist));
    const plait_axis axis = plait_dist_axis(dist, along);
    const unsigned used = plait_over_uses(axis.over);
    return plait_layout(dist.mesh, axis, plait_whole(k), used & VARY_ROW ? PLAIT_ALL : owner,
                        used & VARY_COL ? PLAIT_ALL : owner);
}

plait_dist plait_aligned_multivector(plait_dist dist, plait_along along, int64_t k)
{
    plait_axis axis = plait_dist_axis(dist, along);
    if (axis.cuts_ || axis.fault_.format)
        return plait_aligned_projected(dist, along, 0, k);
    const int rows = dist.mesh->extent[MESH_ROW];
    if (axis.over == PLAIT_WHOLE) {
        axis = plait_cyclic(PLAIT_OVER_ALL, axis.length,
                            max64(1, ceil_div(axis.length, mesh_size(dist.mesh))), 0);
    } else if (axis.over == PLAIT_OVER_ROWS) {
        axis.over = PLAIT_OVER_ALL;
    } else if (axis.over == PLAIT_OVER_COLS && axis.block % rows == 0) {
        axis.over = PLAIT_OVER_ALL; /* the template that the axis is a projection of */
        axis.block /= rows;
    } else if (axis.over == PLAIT_OVER_COLS) {
        axis.over = PLAIT_OVER_ALL_ROW_MAJOR;
    }
    return plait_layout(dist.mesh, axis, plait_whole(k), PLAIT_ALL, PLAIT_ALL);
}

static plait_fault check_window(int along, int64_t first, int64_t length, int64_t whole)
{
    static const char *const formats[][2] = {
        {"the view starts at row %lld, but the array has %lld rows",
         "the view starts at column %lld, but the array has %lld columns"},
        {"the view has %lld rows, but there is room for 0 to %lld",
         "the view has %lld columns, but there is room for 0 to %lld"}};
    if (first < 0 || first > whole)
        return (plait_fault){formats[0][along], first, whole};
    const bool fits = length >= 0 && length <= whole - first;
    return (plait_fault){fits ? NULL : formats[1][along], length, whole - first};
}

bool plait_dist_narrow(plait_dist *dist, int64_t row, int64_t col, int64_t m, int64_t n)
{
    if (!dist_is_sound(dist))
        return false;
    const plait_fault of_rows = check_window(ROW, row, m, dist->rows);
    const plait_fault of_cols = check_window(COL, col, n, dist->cols);
    if (of_rows.format || of_cols.format) {
        *dist = faulty_dist(dist->mesh, of_rows.format ? of_rows : of_cols);
        return false;
    }
    const int64_t first[] = {row, col};
    const int64_t length[] = {m, n};
    for (int k = ROW; k <= COL; k++) {
        const int along = dist->diagonal_ ? dist->sideways_ : k;
        dist->axis_[k] = plait_axis_window(dist->axis_[k], first[along], length[along]);
    }
    dist->rows = m;
    dist->cols = n;
    return true;
}

plait_dist plait_dist_view(plait_dist dist, int64_t row, int64_t col, int64_t m, int64_t n)
{
    plait_dist_narrow(&dist, row, col, m, n);
    return dist;
}

plait_dist plait_dist_transposed(plait_dist dist)
{
    plait_dist transposed = dist;
    transposed.rows = dist.cols;
    transposed.cols = dist.rows;
    transposed.axis_[ROW] = dist.axis_[COL];
    transposed.axis_[COL] = dist.axis_[ROW];
    transposed.swapped_ = dist.tiling_ && !dist.swapped_;
    transposed.sideways_ = dist.diagonal_ && !dist.sideways_;
    return transposed;
}
