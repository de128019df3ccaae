/* The grammar of layouts, by recursive descent. */
#include "cli/parse.h"

#include "dist/notation.h"

#include <inttypes.h>
#include <limits.h>

enum { MOST_LEFT_OUT = 1 << 22, USUAL_BLOCK = 64 };

/* ---- Numbers ---- */

static int64_t any_number(scanner *in, const char *what)
{
    return take_number(in, what, 0, LARGEST_EXTENT);
}

static int64_t block_size(scanner *in)
{
    return take_number(in, "a block size", 1, LARGEST_EXTENT);
}

static int small_number(scanner *in, const char *what)
{
    return (int)take_number(in, what, 0, MOST_RANKS - 1);
}

/* Returns the number of axes. */
static int read_shape(scanner *in, int64_t *shape)
{
    shape[COL] = 1;
    return take_numbers(in, "the length of an axis", "x", LARGEST_EXTENT, shape);
}

static void read_pair(scanner *in, const char *what, int64_t highest, int64_t *first,
                      int64_t *second)
{
    *first = take_number(in, what, 0, highest);
    require(in, ",");
    *second = take_number(in, what, 0, highest);
}

/* Errors and traces end a long list with the number of items left out, as in "4+3+1022 more". */
static bool at_left_out(const scanner *in)
{
    return after_number(in) == 'm';
}

static int64_t take_left_out(scanner *in, layout_spec *spec)
{
    const int64_t count = take_number(in, "the number of further items", 1, MOST_LEFT_OUT);
    require(in, "more");
    spec->abridged = true;
    return count;
}

/* ---- Axes ---- */

static void read_alignment(scanner *in, axis_spec *axis)
{
    if (take(in, "align"))
        axis->align = any_number(in, "an alignment");
}

static void keep_piece(scanner *in, axis_spec *axis, int64_t end, int part)
{
    keep_item(in, &axis->cuts, &end, sizeof end);
    keep_item(in, &axis->parts, &part, sizeof part);
}

/* The pieces that were left out share the rest of the axis evenly. */
static void fill_pieces(scanner *in, layout_spec *spec, axis_spec *axis, int64_t end)
{
    const char *const place = in->at;
    const int64_t count = take_left_out(in, spec);
    const int64_t rest = spec->shape[axis - spec->axes] - end;
    if (in->status == PLAIT_OK && (!spec->has_shape || rest < 0))
        mistake_at(in, place,
                   plait_fail(PLAIT_ERR_ARGUMENT, "more pieces need a shape with room for them"));
    for (int64_t i = 1; i <= count && in->status == PLAIT_OK; i++)
        keep_piece(in, axis, end + fraction(rest, i, count), NEXT_PART);
}

static void read_pieces(scanner *in, layout_spec *spec, axis_spec *axis, bool with_parts)
{
    int64_t end = 0;
    axis->form = IN_PIECES;
    axis->place = in->at;
    keep_item(in, &axis->cuts, &end, sizeof end);
    do {
        if (at_left_out(in)) {
            fill_pieces(in, spec, axis, end);
            return;
        }
        end += take_number(in, "a length", 0, LARGEST_EXTENT - end);
        keep_piece(in, axis, end,
                   with_parts && take(in, "@") ? small_number(in, "a part") : NEXT_PART);
    } while (take(in, "+"));
}

static void read_axis(scanner *in, layout_spec *spec, axis_spec *axis)
{
    int index = OVER_COUNT - 1; /* from the end, where "all by rows" comes before "all" */
    while (index >= 0 && !take(in, plait_over_names[index]))
        index--;
    if (index < 0)
        unexpected(in);
    axis->over = (plait_over)(PLAIT_WHOLE + max64(0, index));
    axis->block = 1;
    if (axis->over == PLAIT_WHOLE)
        return;
    if (take(in, "slabs")) {
        axis->form = IN_SLABS;
    } else if (after_number(in) == '+' || after_number(in) == '@') {
        read_pieces(in, spec, axis, true);
    } else {
        axis->block = block_size(in);
        if (take(in, "first"))
            axis->first_block = block_size(in);
        if (take(in, "from"))
            axis->first_part = small_number(in, "a part");
        else if (axis->first_block == 0)
            read_alignment(in, axis);
    }
}

/* ---- Kinds of layout ---- */

static void read_owners(scanner *in, layout_spec *spec)
{
    if (!take(in, "at"))
        return;
    int *const owner = spec->owner;
    owner[MESH_ROW] = take(in, "all") ? PLAIT_ALL : small_number(in, "a mesh row");
    require(in, ",");
    owner[MESH_COL] = take(in, "all") ? PLAIT_ALL : small_number(in, "a mesh column");
}

static void read_multivector(scanner *in, layout_spec *spec)
{
    spec->axes[ROW].block = block_size(in);
    read_alignment(in, &spec->axes[ROW]);
}

static void read_projected(scanner *in, layout_spec *spec)
{
    spec->axes[ROW].block = block_size(in);
    require(in, "onto");
    spec->onto = PLAIT_ONTO_ROW;
    if (take(in, "cols")) {
        spec->onto = PLAIT_ONTO_COL;
    } else if (take(in, "col")) {
        spec->onto = PLAIT_ONTO_COL;
        spec->owner[0] = small_number(in, "the number of a mesh column");
    } else if (!take(in, "rows")) {
        require(in, "row");
        spec->owner[0] = small_number(in, "the number of a mesh row");
    }
    read_alignment(in, &spec->axes[ROW]);
}

static void read_alignments(scanner *in, layout_spec *spec)
{
    axis_spec *const axes = spec->axes;
    if (take(in, "align"))
        read_pair(in, "an alignment", LARGEST_EXTENT, &axes[ROW].align, &axes[COL].align);
}

static void read_matrix(scanner *in, layout_spec *spec)
{
    spec->axes[ROW].block = block_size(in);
    read_alignments(in, spec);
}

static void read_blocks(scanner *in, layout_spec *spec, int64_t usual_block)
{
    axis_spec *const axes = spec->axes;
    const bool has_size = at_number(in, "a block size");
    spec->kind = BLOCK_CYCLIC;
    axes[ROW].over = PLAIT_OVER_ROWS;
    axes[COL].over = PLAIT_OVER_COLS;
    axes[ROW].block = has_size ? block_size(in) : usual_block;
    axes[COL].block = has_size && take(in, "x") ? block_size(in) : axes[ROW].block;
    if (take(in, "from"))
        read_pair(in, "a mesh position", MOST_RANKS - 1, &axes[ROW].first_part,
                  &axes[COL].first_part);
    else
        read_alignments(in, spec);
}

static void read_cyclic(scanner *in, layout_spec *spec)
{
    read_blocks(in, spec, 1);
}

/* By itself, "block" is one block for each rank. */
static void read_block(scanner *in, layout_spec *spec)
{
    if (take(in, "- cyclic") || take(in, "cyclic") || at_number(in, "a block size"))
        read_blocks(in, spec, USUAL_BLOCK);
}

/* The owners that were left out repeat those before. */
static void fill_owners(scanner *in, layout_spec *spec)
{
    const int64_t count = take_left_out(in, spec);
    for (int64_t i = 0; i < count && in->status == PLAIT_OK; i++) {
        const int owner = ((const int *)spec->tile_owners.items)[i];
        keep_item(in, &spec->tile_owners, &owner, sizeof owner);
    }
}

static void read_tiles(scanner *in, layout_spec *spec)
{
    read_pieces(in, spec, &spec->axes[ROW], false);
    require(in, "x");
    read_pieces(in, spec, &spec->axes[COL], false);
    require(in, "owners");
    const int64_t tiles = spec->axes[ROW].parts.count * spec->axes[COL].parts.count;
    const char *const place = in->at;
    do {
        if (spec->tile_owners.count > 0 && at_left_out(in)) {
            fill_owners(in, spec);
            break;
        }
        const int owner = small_number(in, "an owner");
        keep_item(in, &spec->tile_owners, &owner, sizeof owner);
    } while (take(in, ","));
    if (in->status == PLAIT_OK && spec->tile_owners.count != tiles)
        mistake_at(in, place,
                   plait_fail(PLAIT_ERR_ARGUMENT,
                              "the list of owners has a length of %" PRId64
                              ", but that of tiles %" PRId64,
                              spec->tile_owners.count, tiles));
}

static void read_axes(scanner *in, layout_spec *spec)
{
    read_axis(in, spec, &spec->axes[ROW]);
    require(in, ",");
    read_axis(in, spec, &spec->axes[COL]);
    require(in, ")");
    read_owners(in, spec);
}

static void read_kind(scanner *in, layout_spec *spec)
{
    static const struct {
        const char *word;
        void (*read)(scanner *, layout_spec *);
    } kinds[] = {[MULTIVECTOR] = {"multivector", read_multivector},
                 [PROJECTED] = {"projected", read_projected},
                 [MATRIX] = {"matrix", read_matrix},
                 [MULTISCALAR] = {"multiscalar", read_owners},
                 [BLOCK_CYCLIC] = {"cyclic", read_cyclic},
                 [TILES] = {"tiles", read_tiles},
                 [AXES] = {"(", read_axes},
                 [BLOCK] = {"block", read_block},
                 [SLABS_OF_AXIS] = {"slabs", read_slabs},
                 [PENCILS] = {"pencils", read_pencils},
                 [BRICKS] = {"bricks", read_bricks},
                 [BOXES] = {"boxes", read_boxes}};
    spec->place = in->at;
    for (layout_kind kind = MULTIVECTOR; kind <= BOXES; kind++)
        if (take(in, kinds[kind].word)) {
            spec->kind = kind;
            kinds[kind].read(in, spec);
            return;
        }
    unexpected(in);
}

/* ---- Meshes and views ---- */

static bool is_seen(const byte *seen, int rank)
{
    return (unsigned)seen[rank / CHAR_BIT] >> (unsigned)(rank % CHAR_BIT) & 1U;
}

/* The ranks that were left out are the lowest that are not among the `count` before. Returns how
 * many the list then names. */
static int fill_ranks(scanner *in, layout_spec *spec, const byte *seen, int count)
{
    mesh_spec *const mesh = &spec->mesh;
    const int named = count + (int)take_left_out(in, spec);
    const int size = mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
    for (int rank = 0; count < size && rank < MOST_RANKS; rank++)
        if (!is_seen(seen, rank)) {
            mesh->ranks[count++] = rank;
            mesh->highest_rank = (int)max64(mesh->highest_rank, rank);
        }
    return named;
}

static void read_ranks(scanner *in, layout_spec *spec)
{
    mesh_spec *const mesh = &spec->mesh;
    const int size = mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
    const char *const start = in->at;
    byte *const seen = plait_pool_take(in->memory, MOST_RANKS / CHAR_BIT, 1);
    mesh->ranks = plait_pool_take(in->memory, size, sizeof *mesh->ranks);
    if (!seen || !mesh->ranks) {
        mistake_at(in, start, plait_no_memory("the ranks"));
        return;
    }
    int count = 0;
    mesh->highest_rank = 0;
    do {
        if (at_left_out(in)) {
            count = fill_ranks(in, spec, seen, count);
            break;
        }
        const char *const place = in->at;
        const int first = small_number(in, "a rank");
        const int last =
            take(in, "-") ? (int)take_number(in, "a rank", first, MOST_RANKS - 1) : first;
        for (int rank = first; rank <= last && in->status == PLAIT_OK; rank++, count++) {
            if (is_seen(seen, rank))
                mistake_at(in, place,
                           plait_fail(PLAIT_ERR_ARGUMENT, "rank %d is named twice", rank));
            seen[rank / CHAR_BIT] |= (byte)(1U << (unsigned)(rank % CHAR_BIT));
            if (count < size)
                mesh->ranks[count] = rank;
        }
        mesh->highest_rank = (int)max64(mesh->highest_rank, last);
    } while (take(in, ","));
    if (in->status == PLAIT_OK && count != size)
        mistake_at(in, start,
                   plait_fail(PLAIT_ERR_ARGUMENT, "the mesh has room for %d, but the list names %d",
                              size, count));
}

static void read_mesh(scanner *in, layout_spec *spec)
{
    mesh_spec *const mesh = &spec->mesh;
    mesh->place = in->at;
    const int first = (int)take_number(in, "the number of ranks or mesh rows", 1, MOST_RANKS);
    const bool has_cols = take(in, "x");
    mesh->extent[MESH_ROW] = has_cols ? first : near_square_rows(first);
    mesh->extent[MESH_COL] = has_cols
                                 ? (int)take_number(in, "the number of mesh columns", 1, MOST_RANKS)
                                 : first / mesh->extent[MESH_ROW];
    const int64_t size = (int64_t)mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
    if (in->status == PLAIT_OK && size > MOST_RANKS)
        mistake_at(in, mesh->place,
                   plait_fail(PLAIT_ERR_ARGUMENT, "a mesh may have at most %d ranks", MOST_RANKS));
    mesh->highest_rank = (int)min64(size, MOST_RANKS) - 1;
    mesh->order = take(in, "by rows") ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR;
    if (take(in, "ranks"))
        read_ranks(in, spec);
}

static bool read_view(scanner *in, layout_spec *spec)
{
    view_spec view = {.kind = WINDOW, .place = in->at};
    if (take(in, "view")) {
        view.axis_count = read_shape(in, view.shape);
        const bool has_corner = take(in, "from");
        const char *const place = in->at;
        if (has_corner &&
            take_numbers(in, "an index", ",", LARGEST_EXTENT, view.corner) >
                max64(2, view.axis_count) &&
            in->status == PLAIT_OK)
            mistake_at(in, place,
                       plait_fail(PLAIT_ERR_ARGUMENT, "there are more indices than axes"));
    } else if (take(in, "permuted")) {
        view.kind = PERMUTATION;
        view.axis_count = take_numbers(in, "an axis", ",", MOST_AXES - 1, view.order);
    } else if (take(in, "transposed")) {
        view.kind = TRANSPOSE;
    } else if (take(in, "diagonal")) {
        view.kind = DIAGONAL;
    } else {
        return false;
    }
    keep_item(in, &spec->views, &view, sizeof view);
    return true;
}

plait_status parse_layout(const char *text, bool is_target, layout_spec *spec)
{
    *spec = (layout_spec){.text = text, .owner = {PLAIT_ALL, PLAIT_ALL}};
    scanner in = start_scanning(text, &spec->memory);
    spec->has_shape = !is_target || at_number(&in, "a shape");
    if (spec->has_shape)
        spec->axis_count = read_shape(&in, spec->shape);
    read_kind(&in, spec);
    if (take(&in, "on"))
        read_mesh(&in, spec);
    while (read_view(&in, spec))
        continue;
    require_end(&in);
    spec->mistake = in.status == PLAIT_ERR_ARGUMENT ? in.mistake : NULL;
    return in.status;
}
