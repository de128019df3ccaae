#include "oracle/layouts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void append(char *name, const char *format, ...)
{
    size_t used = strlen(name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name + used, NAME_SIZE - used, format, arguments);
    va_end(arguments);
}

int pick(uint64_t *random, int count)
{
    return (int)random_between(random, 0, count - 1);
}

bool one_in(uint64_t *random, int chances)
{
    return pick(random, chances) == 0;
}

/* ---- Meshes ---------------------------------------------------------------------------- */

int number_at(const model_mesh *mesh, plait_position position)
{
    return mesh->order == PLAIT_COL_MAJOR ? position.row + mesh->rows * position.col
                                          : position.row * mesh->cols + position.col;
}

model_mesh random_mesh(uint64_t *random, MPI_Comm comm, bool on_all_ranks)
{
    model_mesh mesh = {.order = one_in(random, 2) ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR,
                       .me = {PLAIT_NONE, PLAIT_NONE}};
    int size = on_all_ranks ? size_of(comm) : 1 + pick(random, size_of(comm));
    do
        mesh.rows = 1 + pick(random, size);
    while (size % mesh.rows != 0);
    mesh.cols = size / mesh.rows;

    bool in_order = on_all_ranks && one_in(random, 2);
    for (int i = 0; i < size_of(comm); i++) {
        int other = in_order ? i : pick(random, i + 1);
        mesh.ranks[i] = mesh.ranks[other];
        mesh.ranks[other] = i;
    }
    for (int row = 0; row < mesh.rows; row++)
        for (int col = 0; col < mesh.cols; col++)
            if (mesh.ranks[number_at(&mesh, (plait_position){row, col})] == rank_in(comm))
                mesh.me = (plait_position){row, col};

    append(mesh.name, "%dx%d %s-major mesh of ranks", mesh.rows, mesh.cols,
           mesh.order == PLAIT_COL_MAJOR ? "column" : "row");
    for (int i = 0; i < size; i++)
        append(mesh.name, " %d", mesh.ranks[i]);
    if (in_order)
        expect_ok(plait_mesh_create(comm, mesh.rows, mesh.cols, mesh.order, &mesh.handle));
    else
        expect_ok(
            plait_mesh_create_on(comm, mesh.rows, mesh.cols, mesh.order, mesh.ranks, &mesh.handle));
    return mesh;
}

/* ---- Ownership ------------------------------------------------------------------------- */

static int parts_of(const model_mesh *mesh, plait_over over)
{
    if (over == PLAIT_WHOLE)
        return 1;
    return (over == PLAIT_OVER_COLS ? 1 : mesh->rows) * (over == PLAIT_OVER_ROWS ? 1 : mesh->cols);
}

/* Narrows the holder to the ranks that have an index of an axis. */
static plait_position narrowed(plait_position holder, const model_mesh *mesh,
                               const model_axis *axis, int64_t index)
{
    int part = axis->part[index];
    switch (axis->over) {
    case PLAIT_OVER_ROWS:
        return (plait_position){part, holder.col};
    case PLAIT_OVER_COLS:
        return (plait_position){holder.row, part};
    case PLAIT_OVER_ALL:
        return (plait_position){part % mesh->rows, part / mesh->rows};
    case PLAIT_OVER_ALL_ROW_MAJOR:
        return (plait_position){part / mesh->cols, part % mesh->cols};
    default:
        return holder;
    }
}

plait_position holder_of(const model_layout *layout, int64_t row, int64_t col)
{
    const model_mesh *mesh = layout->mesh;
    if (layout->tile_rows == 0)
        return narrowed(narrowed(layout->owner, mesh, &layout->rows, row), mesh, &layout->cols,
                        col);
    int number =
        layout->tile_owners[layout->rows.part[row] + layout->tile_rows * layout->cols.part[col]];
    return mesh->order == PLAIT_COL_MAJOR
               ? (plait_position){number % mesh->rows, number / mesh->rows}
               : (plait_position){number / mesh->cols, number % mesh->cols};
}

bool is_among(plait_position position, plait_position holder)
{
    return position.row != PLAIT_NONE && (holder.row == PLAIT_ALL || holder.row == position.row) &&
           (holder.col == PLAIT_ALL || holder.col == position.col);
}

bool in_share(const model_layout *layout, const model_axis *axis, int64_t index,
              plait_position position)
{
    return is_among(position, narrowed(layout->owner, layout->mesh, axis, index));
}

/* ---- Axes ------------------------------------------------------------------------------ */

static int64_t random_block(uint64_t *random)
{
    switch (pick(random, 4)) {
    case 0:
        return 1 << pick(random, 8);
    case 1:
        return random_between(random, 1, 40);
    default:
        return random_between(random, 1, 4);
    }
}

model_template random_template(uint64_t *random)
{
    int64_t block = random_block(random);
    return (model_template){block, one_in(random, 3) ? 0 : random_between(random, 0, 13 * block)};
}

static void deal(const model_mesh *mesh, model_axis *axis, plait_over over, int64_t block,
                 int64_t align)
{
    axis->over = over;
    for (int64_t g = 0; g < axis->length; g++)
        axis->part[g] = (int)((align + g) / block % parts_of(mesh, over));
}

static plait_axis random_cyclic(uint64_t *random, model_layout *layout, model_axis *axis)
{
    if (axis->over == PLAIT_WHOLE && one_in(random, 2))
        return plait_whole(axis->length);
    model_template t = random_template(random);
    if (one_in(random, 2)) {
        append(layout->name, " block %" PRId64 " align %" PRId64, t.block, t.align);
        deal(layout->mesh, axis, axis->over, t.block, t.align);
        return plait_cyclic(axis->over, axis->length, t.block, t.align);
    }
    int parts = parts_of(layout->mesh, axis->over);
    int first_part = pick(random, parts);
    int64_t first = random_between(random, 1, 3 * t.block);
    append(layout->name, " block %" PRId64 " after %" PRId64 " on part %d", t.block, first,
           first_part);
    for (int64_t g = 0; g < axis->length; g++)
        axis->part[g] = (int)((first_part + (g < first ? 0 : 1 + (g - first) / t.block)) % parts);
    return plait_cyclic_from(axis->over, axis->length, t.block, first, first_part);
}

static plait_axis slabs(model_layout *layout, model_axis *axis)
{
    int parts = parts_of(layout->mesh, axis->over);
    int64_t g = 0;
    for (int part = 0; part < parts; part++)
        for (int64_t left = axis->length / parts + (part < axis->length % parts); left > 0; left--)
            axis->part[g++] = part;
    append(layout->name, " slabs");
    return plait_slabs(layout->mesh->handle, axis->over, axis->length);
}

/* Fills the pieces + 1 cuts, and makes each index's part the number of its piece. */
static void cut_randomly(uint64_t *random, model_axis *axis, int pieces, int64_t *cuts, char *name)
{
    append(name, " cuts 0");
    cuts[0] = 0;
    for (int piece = 0; piece < pieces; piece++) {
        int64_t left = axis->length - cuts[piece];
        int64_t size =
            piece == pieces - 1 ? left : random_between(random, 0, 2 * left / (pieces - piece));
        cuts[piece + 1] = cuts[piece] + size;
        for (int64_t g = cuts[piece]; g < cuts[piece + 1]; g++)
            axis->part[g] = piece;
        append(name, ",%" PRId64, cuts[piece + 1]);
    }
}

static void pick_owners(uint64_t *random, int *owners, int count, int parts, char *name)
{
    append(name, " owners ");
    for (int i = 0; i < count; i++) {
        owners[i] = pick(random, parts);
        append(name, "%d", owners[i]);
    }
}

static plait_axis random_cut(uint64_t *random, model_layout *layout, model_axis *axis)
{
    int parts = parts_of(layout->mesh, axis->over);
    bool in_order = one_in(random, 3);
    int pieces = in_order ? parts : 1 + pick(random, MOST_PIECES);
    int64_t cuts[MOST_PIECES + 1];
    int owners[MOST_PIECES] = {0};
    cut_randomly(random, axis, pieces, cuts, layout->name);
    if (in_order)
        return plait_cut(layout->mesh->handle, axis->over, pieces, cuts, NULL);
    pick_owners(random, owners, pieces, parts, layout->name);
    for (int64_t g = 0; g < axis->length; g++)
        axis->part[g] = owners[axis->part[g]];
    return plait_cut(layout->mesh->handle, axis->over, pieces, cuts, owners);
}

static plait_axis random_axis(uint64_t *random, layout_kind kind, model_layout *layout,
                              model_axis *axis)
{
    static const char *const names[] = {"whole", "over rows", "over cols", "over all",
                                        "over all row-major"};
    append(layout->name, " [%s", names[axis->over - PLAIT_WHOLE]);
    plait_axis made;
    if (kind == ANY_CYCLIC_AXES || one_in(random, 5))
        made = random_cyclic(random, layout, axis);
    else
        made = kind == SLABS ? slabs(layout, axis) : random_cut(random, layout, axis);
    append(layout->name, "]");
    return made;
}

/* ---- Layouts --------------------------------------------------------------------------- */

static plait_dist from_two_axes(uint64_t *random, layout_kind kind, model_layout *layout,
                                plait_position somewhere)
{
    static const plait_over pairs[][2] = {
        {PLAIT_OVER_ROWS, PLAIT_OVER_COLS}, {PLAIT_OVER_ROWS, PLAIT_OVER_COLS},
        {PLAIT_OVER_ALL, PLAIT_WHOLE},      {PLAIT_OVER_ALL_ROW_MAJOR, PLAIT_WHOLE},
        {PLAIT_OVER_ROWS, PLAIT_WHOLE},     {PLAIT_OVER_COLS, PLAIT_WHOLE}};
    const plait_over *pair = pairs[pick(random, COUNT(pairs))];
    int first = pick(random, 2);
    layout->rows.over = pair[first];
    layout->cols.over = pair[1 - first];
    if (pair[1] == PLAIT_WHOLE && one_in(random, 2)) {
        if (pair[0] == PLAIT_OVER_ROWS)
            layout->owner.col = somewhere.col;
        if (pair[0] == PLAIT_OVER_COLS)
            layout->owner.row = somewhere.row;
    }
    plait_axis rows = random_axis(random, kind, layout, &layout->rows);
    plait_axis cols = random_axis(random, kind, layout, &layout->cols);
    return plait_layout(layout->mesh->handle, rows, cols, layout->owner.row, layout->owner.col);
}

static plait_dist block_cyclic(uint64_t *random, model_layout *layout, plait_position first)
{
    int64_t row_block = random_block(random);
    int64_t col_block = random_block(random);
    deal(layout->mesh, &layout->rows, PLAIT_OVER_ROWS, row_block, first.row * row_block);
    deal(layout->mesh, &layout->cols, PLAIT_OVER_COLS, col_block, first.col * col_block);
    append(layout->name, " blocks %" PRId64 "x%" PRId64 " from (%d,%d)", row_block, col_block,
           first.row, first.col);
    return plait_block_cyclic(layout->mesh->handle, layout->rows.length, layout->cols.length,
                              row_block, col_block, first.row, first.col);
}

static plait_dist tiled(uint64_t *random, model_layout *layout)
{
    int64_t row_cuts[MOST_PIECES + 1];
    int64_t col_cuts[MOST_PIECES + 1];
    layout->tile_rows = 1 + pick(random, 5);
    layout->tile_cols = 1 + pick(random, 5);
    cut_randomly(random, &layout->rows, layout->tile_rows, row_cuts, layout->name);
    cut_randomly(random, &layout->cols, layout->tile_cols, col_cuts, layout->name);
    pick_owners(random, layout->tile_owners, layout->tile_rows * layout->tile_cols,
                parts_of(layout->mesh, PLAIT_OVER_ALL), layout->name);
    return plait_tiled(layout->mesh->handle, layout->tile_rows, row_cuts, layout->tile_cols,
                       col_cuts, layout->tile_owners);
}

static plait_dist from_template(uint64_t *random, layout_kind kind, model_layout *layout,
                                model_template t)
{
    const model_mesh *mesh = layout->mesh;
    plait_template handle = {mesh->handle, t.block};
    int64_t m = layout->rows.length;
    int64_t n = layout->cols.length;
    append(layout->name, " block %" PRId64 " align %" PRId64, t.block, t.align);
    if (kind == MULTIVECTOR) {
        deal(mesh, &layout->rows, PLAIT_OVER_ALL, t.block, t.align);
        return plait_multivector(handle, m, n, t.align);
    }
    if (kind == ONTO_ONE_ROW || kind == ONTO_EVERY_ROW) {
        deal(mesh, &layout->rows, PLAIT_OVER_COLS, mesh->rows * t.block, t.align);
        return plait_projected(handle, PLAIT_ONTO_ROW, layout->owner.row, m, n, t.align);
    }
    deal(mesh, &layout->rows, PLAIT_OVER_ROWS, t.block, t.align);
    if (kind != MATRIX)
        return plait_projected(handle, PLAIT_ONTO_COL, layout->owner.col, m, n, t.align);
    int64_t col_align = one_in(random, 2) ? t.align : random_between(random, 0, 50);
    append(layout->name, ",%" PRId64, col_align);
    deal(mesh, &layout->cols, PLAIT_OVER_COLS, mesh->rows * t.block, col_align);
    return plait_matrix(handle, m, n, t.align, col_align);
}

model_layout random_layout(uint64_t *random, layout_kind kind, const model_mesh *mesh,
                           model_template t, int64_t rows, int64_t cols)
{
    static const char *const names[LAYOUT_KINDS] = {
        "multivector",  "onto a column", "onto a row",  "onto columns", "onto rows",
        "matrix",       "multiscalar",   "multiscalar", "multiscalar",  "multiscalar",
        "block-cyclic", "axes",          "axes",        "axes",         "tiles"};
    model_layout layout = {.mesh = mesh,
                           .rows = {PLAIT_WHOLE, rows, allocate(rows, sizeof(int))},
                           .cols = {PLAIT_WHOLE, cols, allocate(cols, sizeof(int))},
                           .owner = {PLAIT_ALL, PLAIT_ALL}};
    append(layout.name, "%" PRId64 "x%" PRId64 " %s", rows, cols, names[kind]);
    plait_position somewhere = {pick(random, mesh->rows), 0};
    somewhere.col = pick(random, mesh->cols);
    if (kind == ONTO_ONE_ROW || kind == SCALAR_ON_A_ROW || kind == SCALAR_ON_ONE_RANK)
        layout.owner.row = somewhere.row;
    if (kind == ONTO_ONE_COL || kind == SCALAR_ON_A_COL || kind == SCALAR_ON_ONE_RANK)
        layout.owner.col = somewhere.col;

    if (kind <= MATRIX)
        layout.dist = from_template(random, kind, &layout, t);
    else if (kind <= SCALAR_EVERYWHERE)
        layout.dist =
            plait_multiscalar(mesh->handle, layout.owner.row, layout.owner.col, rows, cols);
    else if (kind == BLOCK_CYCLIC)
        layout.dist = block_cyclic(random, &layout, somewhere);
    else if (kind == TILES)
        layout.dist = tiled(random, &layout);
    else
        layout.dist = from_two_axes(random, kind, &layout, somewhere);
    append(layout.name, " owner (%d,%d) on a %s", layout.owner.row, layout.owner.col, mesh->name);
    return layout;
}

void layout_free(model_layout *layout)
{
    free(layout->rows.part);
    free(layout->cols.part);
}
