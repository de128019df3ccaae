/*
 * Recursive descent. Each word that is tried in vain is noted, so that a slip can be answered
 * with all that could have stood there. After the first slip, every step does nothing.
 */
#include "cli/parse.h"

#include "dist/notation.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { MOST_EXPECTED = 12 };

typedef struct expectation {
    const char *text;
    bool literal;
} expectation;

typedef struct parser {
    layout_spec *spec;
    const char *at;
    plait_status status;
    expectation expected[MOST_EXPECTED];
    int expected_count;
} parser;

/* ---- Words and numbers ---- */

static const char *past_spaces(const char *text)
{
    while (isspace((byte)*text))
        text++;
    return text;
}

static void advance_to(parser *self, const char *place)
{
    self->at = past_spaces(place);
    self->expected_count = 0;
}

static void note(parser *self, const char *text, bool literal)
{
    if (self->expected_count < MOST_EXPECTED)
        self->expected[self->expected_count++] = (expectation){text, literal};
}

/* Call it only while all is well, or it would hide the first slip. */
static void slip_at(parser *self, const char *place, plait_status status)
{
    self->status = status;
    self->spec->slip = place;
}

static void unexpected(parser *self)
{
    if (self->status != PLAIT_OK)
        return;
    plait_fail(PLAIT_ERR_ARGUMENT, "expected");
    for (int i = 0; i < self->expected_count; i++) {
        const char *const quote = self->expected[i].literal ? "\"" : "";
        const char *const joint = i == 0 ? "" : i == self->expected_count - 1 ? " or" : ",";
        plait_fail(PLAIT_ERR_ARGUMENT, "%s%s %s%s%s", plait_last_error(), joint, quote,
                   self->expected[i].text, quote);
    }
    slip_at(self, self->at, PLAIT_ERR_ARGUMENT);
}

static bool accept(parser *self, const char *words)
{
    if (self->status != PLAIT_OK)
        return false;
    const char *place = self->at;
    for (const char *letter = words; *letter; letter++)
        if (*letter == ' ') {
            place = past_spaces(place);
        } else if (tolower((byte)*place++) != *letter) {
            note(self, words, true);
            return false;
        }
    advance_to(self, place);
    return true;
}

static void expect(parser *self, const char *words)
{
    if (!accept(self, words))
        unexpected(self);
}

static bool at_number(parser *self, const char *what)
{
    const bool found = self->status == PLAIT_OK && isdigit((byte)*self->at);
    if (!found)
        note(self, what, false);
    return found;
}

/* After a slip it returns `lowest`, which is harmless. */
static int64_t number(parser *self, const char *what, int64_t lowest, int64_t highest)
{
    if (!at_number(self, what)) {
        unexpected(self);
        return lowest;
    }
    int64_t value = 0;
    const char *end = self->at;
    for (; isdigit((byte)*end); end++)
        value = capped_sum(capped_product(value, 10), *end - '0');
    if (value < lowest || value > highest) {
        char limit[24] = "2^60";
        if (highest != LARGEST_EXTENT)
            (void)snprintf(limit, sizeof limit, "%" PRId64, highest);
        slip_at(self, self->at,
                plait_fail(PLAIT_ERR_ARGUMENT, "%s must be from %" PRId64 " to %s", what, lowest,
                           limit));
        return lowest;
    }
    advance_to(self, end);
    return value;
}

static int64_t any_number(parser *self, const char *what)
{
    return number(self, what, 0, LARGEST_EXTENT);
}

static int64_t block_size(parser *self)
{
    return number(self, "a block size", 1, LARGEST_EXTENT);
}

static int small_number(parser *self, const char *what)
{
    return (int)number(self, what, 0, MOST_RANKS - 1);
}

static void append(parser *self, list *items, const void *item, size_t size)
{
    void *const added = plait_list_append(items, &self->spec->memory, size);
    if (added)
        memcpy(added, item, size);
    else
        slip_at(self, self->at, plait_no_memory("the list"));
}

static void read_shape(parser *self, int64_t shape[2])
{
    shape[ROW] = any_number(self, "the number of rows");
    shape[COL] = accept(self, "x") ? any_number(self, "the number of columns") : 1;
}

static void read_pair(parser *self, const char *what, int64_t highest, int64_t *first,
                      int64_t *second)
{
    *first = number(self, what, 0, highest);
    expect(self, ",");
    *second = number(self, what, 0, highest);
}

/* ---- Axes ---- */

static void read_alignment(parser *self, axis_spec *axis)
{
    if (accept(self, "align"))
        axis->align = any_number(self, "an alignment");
}

static void read_pieces(parser *self, axis_spec *axis, bool with_parts)
{
    int64_t end = 0;
    axis->form = IN_PIECES;
    axis->place = self->at;
    append(self, &axis->cuts, &end, sizeof end);
    do {
        end += number(self, "a length", 0, LARGEST_EXTENT - end);
        const int part = with_parts && accept(self, "@") ? small_number(self, "a part") : NEXT_PART;
        append(self, &axis->cuts, &end, sizeof end);
        append(self, &axis->parts, &part, sizeof part);
    } while (accept(self, "+"));
}

static bool at_pieces(const parser *self)
{
    const char after = *past_spaces(self->at + strspn(self->at, "0123456789"));
    return isdigit((byte)*self->at) && (after == '+' || after == '@');
}

static void read_axis(parser *self, axis_spec *axis)
{
    int index = OVER_COUNT - 1; /* from the end, where "all by rows" comes before "all" */
    while (index >= 0 && !accept(self, plait_over_names[index]))
        index--;
    if (index < 0)
        unexpected(self);
    axis->over = (plait_over)(PLAIT_WHOLE + max64(0, index));
    axis->block = 1;
    if (axis->over == PLAIT_WHOLE)
        return;
    if (accept(self, "slabs")) {
        axis->form = IN_SLABS;
    } else if (at_pieces(self)) {
        read_pieces(self, axis, true);
    } else {
        axis->block = block_size(self);
        if (accept(self, "first"))
            axis->first_block = block_size(self);
        if (accept(self, "from"))
            axis->first_part = small_number(self, "a part");
        else if (axis->first_block == 0)
            read_alignment(self, axis);
    }
}

/* ---- Kinds of layout ---- */

static void read_owners(parser *self)
{
    if (!accept(self, "at"))
        return;
    int *const owner = self->spec->owner;
    owner[MESH_ROW] = accept(self, "all") ? PLAIT_ALL : small_number(self, "a mesh row");
    expect(self, ",");
    owner[MESH_COL] = accept(self, "all") ? PLAIT_ALL : small_number(self, "a mesh column");
}

static void read_multivector(parser *self)
{
    self->spec->axes[ROW].block = block_size(self);
    read_alignment(self, &self->spec->axes[ROW]);
}

static void read_projected(parser *self)
{
    layout_spec *const spec = self->spec;
    spec->axes[ROW].block = block_size(self);
    expect(self, "onto");
    spec->onto = PLAIT_ONTO_ROW;
    if (accept(self, "cols")) {
        spec->onto = PLAIT_ONTO_COL;
    } else if (accept(self, "col")) {
        spec->onto = PLAIT_ONTO_COL;
        spec->owner[0] = small_number(self, "the number of a mesh column");
    } else if (!accept(self, "rows")) {
        expect(self, "row");
        spec->owner[0] = small_number(self, "the number of a mesh row");
    }
    read_alignment(self, &spec->axes[ROW]);
}

static void read_alignments(parser *self)
{
    axis_spec *const axes = self->spec->axes;
    if (accept(self, "align"))
        read_pair(self, "an alignment", LARGEST_EXTENT, &axes[ROW].align, &axes[COL].align);
}

static void read_matrix(parser *self)
{
    self->spec->axes[ROW].block = block_size(self);
    read_alignments(self);
}

static void read_block_cyclic(parser *self)
{
    axis_spec *const axes = self->spec->axes;
    axes[ROW].over = PLAIT_OVER_ROWS;
    axes[COL].over = PLAIT_OVER_COLS;
    axes[ROW].block = block_size(self);
    axes[COL].block = accept(self, "x") ? block_size(self) : axes[ROW].block;
    if (accept(self, "from"))
        read_pair(self, "a mesh position", MOST_RANKS - 1, &axes[ROW].first_part,
                  &axes[COL].first_part);
    else
        read_alignments(self);
}

static void read_tiles(parser *self)
{
    layout_spec *const spec = self->spec;
    read_pieces(self, &spec->axes[ROW], false);
    expect(self, "x");
    read_pieces(self, &spec->axes[COL], false);
    expect(self, "owners");
    const int64_t tiles = spec->axes[ROW].parts.count * spec->axes[COL].parts.count;
    const char *const place = self->at;
    do {
        const int owner = small_number(self, "an owner");
        append(self, &spec->tile_owners, &owner, sizeof owner);
    } while (accept(self, ","));
    if (self->status == PLAIT_OK && spec->tile_owners.count != tiles)
        slip_at(self, place,
                plait_fail(PLAIT_ERR_ARGUMENT,
                           "the list of owners has a length of %" PRId64
                           ", but that of tiles %" PRId64,
                           spec->tile_owners.count, tiles));
}

static void read_axes(parser *self)
{
    read_axis(self, &self->spec->axes[ROW]);
    expect(self, ",");
    read_axis(self, &self->spec->axes[COL]);
    expect(self, ")");
    read_owners(self);
}

static void read_kind(parser *self)
{
    static const struct {
        const char *word;
        void (*read)(parser *);
    } kinds[] = {[MULTIVECTOR] = {"multivector", read_multivector},
                 [PROJECTED] = {"projected", read_projected},
                 [MATRIX] = {"matrix", read_matrix},
                 [MULTISCALAR] = {"multiscalar", read_owners},
                 [BLOCK_CYCLIC] = {"cyclic", read_block_cyclic},
                 [TILES] = {"tiles", read_tiles},
                 [AXES] = {"(", read_axes}};
    self->spec->place = self->at;
    for (layout_kind kind = MULTIVECTOR; kind <= AXES; kind++)
        if (accept(self, kinds[kind].word)) {
            self->spec->kind = kind;
            kinds[kind].read(self);
            return;
        }
    unexpected(self);
}

/* ---- Meshes and views ---- */

static void read_ranks(parser *self, mesh_spec *mesh)
{
    const int size = mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
    const char *const start = self->at;
    byte *const seen = plait_pool_take(&self->spec->memory, MOST_RANKS / CHAR_BIT, 1);
    mesh->ranks = plait_pool_take(&self->spec->memory, size, sizeof *mesh->ranks);
    if (!seen || !mesh->ranks) {
        slip_at(self, start, plait_no_memory("the ranks"));
        return;
    }
    int count = 0;
    mesh->highest_rank = 0;
    do {
        const char *const place = self->at;
        const int first = small_number(self, "a rank");
        const int last =
            accept(self, "-") ? (int)number(self, "a rank", first, MOST_RANKS - 1) : first;
        for (int rank = first; rank <= last && self->status == PLAIT_OK; rank++, count++) {
            const byte bit = (byte)(1U << (unsigned)(rank % CHAR_BIT));
            if (seen[rank / CHAR_BIT] & bit)
                slip_at(self, place,
                        plait_fail(PLAIT_ERR_ARGUMENT, "rank %d is named twice", rank));
            seen[rank / CHAR_BIT] |= bit;
            if (count < size)
                mesh->ranks[count] = rank;
        }
        mesh->highest_rank = (int)max64(mesh->highest_rank, last);
    } while (accept(self, ","));
    if (self->status == PLAIT_OK && count != size)
        slip_at(self, start,
                plait_fail(PLAIT_ERR_ARGUMENT, "the mesh has room for %d, but the list names %d",
                           size, count));
}

static void read_mesh(parser *self, mesh_spec *mesh)
{
    mesh->place = self->at;
    mesh->extent[MESH_ROW] = (int)number(self, "the number of mesh rows", 1, MOST_RANKS);
    expect(self, "x");
    mesh->extent[MESH_COL] = (int)number(self, "the number of mesh columns", 1, MOST_RANKS);
    const int64_t size = (int64_t)mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
    if (self->status == PLAIT_OK && size > MOST_RANKS)
        slip_at(self, mesh->place,
                plait_fail(PLAIT_ERR_ARGUMENT, "a mesh may have at most %d ranks", MOST_RANKS));
    mesh->highest_rank = (int)min64(size, MOST_RANKS) - 1;
    mesh->order = accept(self, "by rows") ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR;
    if (accept(self, "ranks"))
        read_ranks(self, mesh);
}

static bool read_view(parser *self)
{
    view_spec view = {.kind = WINDOW, .place = self->at};
    if (accept(self, "view")) {
        read_shape(self, view.shape);
        if (accept(self, "from"))
            read_pair(self, "an index", LARGEST_EXTENT, &view.corner[ROW], &view.corner[COL]);
    } else if (accept(self, "transposed")) {
        view.kind = TRANSPOSE;
    } else if (accept(self, "diagonal")) {
        view.kind = DIAGONAL;
    } else {
        return false;
    }
    append(self, &self->spec->views, &view, sizeof view);
    return true;
}

plait_status parse_layout(const char *text, unsigned optional, layout_spec *spec)
{
    *spec = (layout_spec){.text = text, .owner = {PLAIT_ALL, PLAIT_ALL}};
    parser self = {.spec = spec, .at = past_spaces(text)};
    spec->has_shape = !(optional & SHAPE_IS_OPTIONAL) || at_number(&self, "a shape");
    if (spec->has_shape)
        read_shape(&self, spec->shape);
    read_kind(&self);
    if (accept(&self, "on"))
        read_mesh(&self, &spec->mesh);
    else if (!(optional & MESH_IS_OPTIONAL))
        unexpected(&self);
    while (read_view(&self))
        continue;
    note(&self, "the end", false);
    if (*self.at)
        unexpected(&self);
    return self.status;
}
