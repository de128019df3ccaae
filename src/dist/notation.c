/*
 * Writes a layout in the notation that src/cli/parse.c reads. A descriptor does not remember its
 * constructor, so the name is found from its structure, and views are folded into alignments.
 */
#include "dist/notation.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

const char *const plait_over_names[OVER_COUNT] = {"whole", "rows", "cols", "all", "all by rows"};

void plait_put(writer *self, const char *format, ...)
{
    const size_t room = self->length < self->size ? self->size - self->length : 0;
    va_list arguments;
    va_start(arguments, format);
    self->length +=
        (size_t)vsnprintf(room ? self->text + self->length : NULL, room, format, arguments);
    va_end(arguments);
}

void plait_put_numbers(writer *self, int count, const int64_t *numbers, const char *separator)
{
    for (int k = 0; k < count; k++)
        plait_put(self, "%s%" PRId64, k > 0 ? separator : "", numbers[k]);
}

caption plait_numbers_caption(int count, const int64_t *numbers, const char *separator)
{
    caption made = {""};
    plait_put_numbers(&(writer){.text = made.text, .size = sizeof made.text}, count, numbers,
                      separator);
    return made;
}

/* Starts an item of a list. If the list is too long, it says instead how many are `left`, and
 * returns false. */
static bool put_separator(writer *self, int64_t index, const char *separator, int64_t left)
{
    plait_put(self, "%s", index > 0 ? separator : "");
    if (index == self->most_items)
        plait_put(self, "%" PRId64 " more", left);
    return index < self->most_items;
}

/* ---- Axes ---- */

static int64_t alignment_of(const plait_axis *axis)
{
    return axis->parts_ == 1 ? 0 : axis->align % plait_axis_period(axis);
}

static void put_alignment(writer *self, const plait_axis *axis)
{
    if (alignment_of(axis) != 0)
        plait_put(self, " align %" PRId64, alignment_of(axis));
}

/* The pieces that a view meets, or for an empty one, none. */
typedef struct span {
    int64_t first, count;
} span;

static span pieces_in(const plait_axis *axis)
{
    if (axis->length == 0)
        return (span){0, 0};
    const int64_t first = plait_piece_at(axis, axis->align);
    return (span){first, plait_piece_at(axis, axis->align + axis->length - 1) + 1 - first};
}

static int64_t piece_length(const plait_axis *axis, int64_t which)
{
    return min64(plait_piece_start(axis, which + 1), axis->align + axis->length) -
           max64(plait_piece_start(axis, which), axis->align);
}

static bool is_slabs(const plait_axis *axis, span pieces)
{
    bool even = pieces.count == min64(axis->parts_, axis->length);
    for (int64_t i = 0; even && i < pieces.count; i++)
        even = plait_piece_part(axis, pieces.first + i) == i &&
               piece_length(axis, pieces.first + i) ==
                   axis->length / axis->parts_ + (i < axis->length % axis->parts_);
    return even;
}

/* A piece's part is written unless it follows that of the piece before. */
static void put_pieces(writer *self, const plait_axis *axis, span pieces, bool with_parts)
{
    int64_t expected = pieces.count == 1 ? -1 : 0; /* a lone number would be a block size */
    for (int64_t i = 0; i < pieces.count && put_separator(self, i, "+", pieces.count - i); i++) {
        const int64_t part = plait_piece_part(axis, pieces.first + i);
        plait_put(self, "%" PRId64, piece_length(axis, pieces.first + i));
        if (with_parts && part != expected)
            plait_put(self, "@%" PRId64, part);
        expected = (part + 1) % axis->parts_;
    }
}

static void put_axis(writer *self, const plait_axis *axis)
{
    plait_put(self, "%s", plait_over_names[axis->over - PLAIT_WHOLE]);
    if (axis->over == PLAIT_WHOLE)
        return;
    plait_put(self, " ");
    if (axis->cuts_ && is_slabs(axis, pieces_in(axis))) {
        plait_put(self, "slabs");
    } else if (axis->cuts_) {
        put_pieces(self, axis, pieces_in(axis), true);
    } else if (axis->lead_ > 0) {
        plait_put(self, "%" PRId64 " first %" PRId64, axis->block, axis->block + axis->lead_);
        if (plait_axis_part(axis, 0) != 0)
            plait_put(self, " from %" PRId64, plait_axis_part(axis, 0));
    } else {
        plait_put(self, "%" PRId64, axis->block);
        put_alignment(self, axis);
    }
}

/* ---- Kinds of layout ---- */

static void put_owners(writer *self, const plait_dist *dist)
{
    if (dist->owner_[MESH_ROW] == PLAIT_ALL && dist->owner_[MESH_COL] == PLAIT_ALL)
        return;
    for (int d = MESH_ROW; d <= MESH_COL; d++) {
        plait_put(self, d == MESH_ROW ? " at " : ",");
        if (dist->owner_[d] == PLAIT_ALL)
            plait_put(self, "all");
        else
            plait_put(self, "%d", dist->owner_[d]);
    }
}

static void put_projected(writer *self, const plait_axis *axis, int64_t block, const char *onto,
                          int owner)
{
    plait_put(self, "projected %" PRId64 " onto %s", block, onto);
    if (owner == PLAIT_ALL)
        plait_put(self, "s");
    else
        plait_put(self, " %d", owner);
    put_alignment(self, axis);
}

static void put_block_cyclic(writer *self, const plait_axis *rows, const plait_axis *cols)
{
    plait_put(self, "cyclic %" PRId64, rows->block);
    if (cols->block != rows->block)
        plait_put(self, "x%" PRId64, cols->block);
    const int64_t down = alignment_of(rows);
    const int64_t across = alignment_of(cols);
    if (down % rows->block != 0 || across % cols->block != 0)
        plait_put(self, " align %" PRId64 ",%" PRId64, down, across);
    else if (down != 0 || across != 0)
        plait_put(self, " from %" PRId64 ",%" PRId64, down / rows->block, across / cols->block);
}

static void put_tiles(writer *self, const plait_dist *dist)
{
    const span pieces[] = {pieces_in(&dist->axis_[ROW]), pieces_in(&dist->axis_[COL])};
    const int64_t height = max64(1, pieces[ROW].count);
    const bool empty = pieces[ROW].count == 0 || pieces[COL].count == 0;
    for (int k = ROW; k <= COL; k++) {
        plait_put(self, "%s%s", k == ROW ? "tiles " : " x ", pieces[k].count == 0 ? "0" : "");
        put_pieces(self, &dist->axis_[k], pieces[k], false);
    }
    plait_put(self, " owners ");
    const int64_t tiles = height * max64(1, pieces[COL].count);
    for (int64_t i = 0; i < tiles && put_separator(self, i, ",", tiles - i); i++) {
        const cell tile = {{pieces[ROW].first + i % height, pieces[COL].first + i / height}};
        const coords owner = empty ? (coords){{0, 0}} : plait_stored_holders(dist, tile);
        plait_put(self, "%d", number_at(dist->mesh, owner));
    }
}

static bool is_plain(const plait_axis *axis, plait_over over)
{
    return axis->over == over && !axis->cuts_ && axis->lead_ == 0;
}

static void put_grid(writer *self, const plait_dist *dist)
{
    const plait_axis *const rows = &dist->axis_[ROW];
    const plait_axis *const cols = &dist->axis_[COL];
    const bool vectors = cols->over == PLAIT_WHOLE;
    const int mesh_rows = dist->mesh->extent[MESH_ROW];
    if (vectors && rows->over == PLAIT_WHOLE) {
        plait_put(self, "multiscalar");
        put_owners(self, dist);
    } else if (vectors && is_plain(rows, PLAIT_OVER_ALL)) {
        plait_put(self, "multivector %" PRId64, rows->block);
        put_alignment(self, rows);
    } else if (vectors && is_plain(rows, PLAIT_OVER_ROWS)) {
        put_projected(self, rows, rows->block, "col", dist->owner_[MESH_COL]);
    } else if (vectors && is_plain(rows, PLAIT_OVER_COLS) && rows->block % mesh_rows == 0) {
        put_projected(self, rows, rows->block / mesh_rows, "row", dist->owner_[MESH_ROW]);
    } else if (is_plain(rows, PLAIT_OVER_ROWS) && is_plain(cols, PLAIT_OVER_COLS)) {
        put_block_cyclic(self, rows, cols);
    } else {
        plait_put(self, "(");
        put_axis(self, rows);
        plait_put(self, ", ");
        put_axis(self, cols);
        plait_put(self, ")");
        put_owners(self, dist);
    }
}

/* ---- Meshes ---- */

/* The end of the consecutive ranks from the index-th on. */
static int range_end(const plait_mesh *mesh, int index)
{
    int end = index + 1;
    while (end < mesh_size(mesh) && rank_numbered(mesh, end) == rank_numbered(mesh, end - 1) + 1)
        end++;
    return end;
}

void plait_put_mesh(writer *self, const plait_mesh *mesh)
{
    plait_put(self, " on %dx%d%s", mesh->extent[MESH_ROW], mesh->extent[MESH_COL],
              mesh->order == PLAIT_ROW_MAJOR ? " by rows" : "");
    if (rank_numbered(mesh, 0) == 0 && range_end(mesh, 0) == mesh_size(mesh))
        return;
    plait_put(self, " ranks ");
    for (int index = 0, item = 0;
         index < mesh_size(mesh) && put_separator(self, item, ",", mesh_size(mesh) - index);
         item++) {
        const int end = range_end(mesh, index);
        plait_put(self, "%d", rank_numbered(mesh, index));
        if (end > index + 1)
            plait_put(self, "-%d", rank_numbered(mesh, end - 1));
        index = end;
    }
}

static void put_layout(writer *self, const void *layout)
{
    const plait_dist *const dist = layout;
    if (!dist_is_sound(dist)) {
        plait_put(self, "faulty");
        return;
    }
    plait_put(self, "%" PRId64 "x%" PRId64 " ", dist->axis_[ROW].length, dist->axis_[COL].length);
    if (dist->tiling_)
        put_tiles(self, dist);
    else
        put_grid(self, dist);
    plait_put_mesh(self, dist->mesh);
    if (!dist->diagonal_)
        return;
    plait_put(self, " diagonal%s", dist->sideways_ ? " transposed" : "");
    if ((dist->sideways_ ? dist->rows : dist->cols) == 0)
        plait_put(self, " view %" PRId64 "x%" PRId64 " from 0,0", dist->rows, dist->cols);
}

int plait_write_whole(layout_writer *put, const void *layout, char *text, size_t size)
{
    writer self = {.size = text ? size : 0, .most_items = INT64_MAX};
    self.text = text;
    put(&self, layout);
    return (int)min64((int64_t)self.length, INT_MAX);
}

caption plait_write_caption(layout_writer *put, const void *layout)
{
    caption made;
    for (int64_t items = sizeof made.text / 2; items > 0; items /= 2) {
        writer self = {.text = made.text, .size = sizeof made.text, .most_items = items};
        put(&self, layout);
        if (self.length < self.size)
            return made;
    }
    memcpy(made.text + sizeof made.text - sizeof "...", "...", sizeof "...");
    return made;
}

int plait_dist_describe(plait_dist dist, char *text, size_t size)
{
    return plait_write_whole(put_layout, &dist, text, size);
}

caption plait_dist_caption(const plait_dist *dist)
{
    return plait_write_caption(put_layout, dist);
}
