#include "oracle/stores.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_ELEMENTS = 17 };

static share share_of(const model_layout *layout, const model_axis *axis)
{
    share s = {0, allocate(axis->length, sizeof(int64_t)), allocate(axis->length, sizeof(int64_t))};
    int64_t next = 0;
    for (int64_t g = 0; g < axis->length; g++) {
        if (layout->tile_rows && g > 0 && axis->part[g] != axis->part[g - 1])
            next = 0;
        if (in_share(layout, axis, g, layout->mesh->me)) {
            s.global[s.count] = g;
            s.offset[s.count++] = next++;
        }
    }
    return s;
}

static int64_t tile_length(const model_axis *axis, int tile)
{
    int64_t length = 0;
    for (int64_t g = 0; g < axis->length; g++)
        length += axis->part[g] == tile;
    return length;
}

/* Chooses a local matrix's strides, and returns how many elements it takes. */
static int64_t choose_strides(uint64_t *random, int64_t rows, int64_t cols, bool by_rows,
                              plait_tile *tile)
{
    int64_t line = by_rows ? cols : rows;
    int64_t ld = (line > 0 ? line : 1) + (one_in(random, 2) ? 0 : pick(random, 9));
    tile->row_stride = by_rows ? ld : 1;
    tile->col_stride = by_rows ? 1 : ld;
    return ld * (by_rows ? rows : cols);
}

static void wrap_tiles(store *s, uint64_t *random)
{
    const model_layout *layout = s->layout;
    int count = layout->tile_rows * layout->tile_cols;
    int me = layout->mesh->me.row == PLAIT_NONE ? -1 : number_at(layout->mesh, layout->mesh->me);
    int64_t starts[COUNT(s->tiles)] = {0};
    int64_t elements = GUARD_ELEMENTS;
    for (int t = 0; t < count; t++) {
        if (layout->tile_owners[t] != me)
            continue;
        starts[t] = elements;
        elements += choose_strides(random, tile_length(&layout->rows, t % layout->tile_rows),
                                   tile_length(&layout->cols, t / layout->tile_rows),
                                   one_in(random, 3), &s->tiles[t]);
    }
    s->bytes = (elements + GUARD_ELEMENTS) * bytes_in(s->type);
    s->memory = allocate(s->bytes, 1);
    for (int t = 0; t < count; t++)
        s->tiles[t].data = starts[t] ? s->memory + starts[t] * bytes_in(s->type) : NULL;
    s->array = plait_wrap_tiles(layout->dist, s->type, s->tiles);
}

static void wrap_matrix(store *s, uint64_t *random)
{
    bool by_rows = one_in(random, 3);
    plait_tile *local = &s->tiles[0];
    int64_t elements = choose_strides(random, s->rows.count, s->cols.count, by_rows, local);
    int64_t start = 1 + pick(random, GUARD_ELEMENTS);
    s->bytes = (start + elements + GUARD_ELEMENTS) * bytes_in(s->type);
    s->memory = allocate(s->bytes, 1);
    bool empty = s->rows.count == 0 || s->cols.count == 0;
    local->data = empty ? NULL : s->memory + start * bytes_in(s->type);
    plait_dist dist = s->layout->dist;
    int64_t ld = by_rows ? local->row_stride : local->col_stride;
    if (s->read_only)
        s->array = (by_rows ? plait_wrap_const_row_major : plait_wrap_const)(dist, s->type,
                                                                             local->data, ld);
    else
        s->array = (by_rows ? plait_wrap_row_major : plait_wrap)(dist, s->type, local->data, ld);
}

void store_open(store *s, uint64_t random)
{
    s->rows = share_of(s->layout, &s->layout->rows);
    s->cols = share_of(s->layout, &s->layout->cols);
    s->allocated &= s->layout->tile_rows == 0;
    if (s->layout->tile_rows) {
        wrap_tiles(s, &random);
    } else if (!s->allocated) {
        wrap_matrix(s, &random);
    } else {
        if (!expect_ok(plait_array_create(s->layout->dist, s->type, &s->array)))
            abort();
        s->tiles[0] = (plait_tile){s->array.data, 1, s->array.col_stride};
        s->memory = s->array.data;
        if (s->rows.count > 0 && s->cols.count > 0)
            s->bytes =
                (s->array.col_stride * (s->cols.count - 1) + s->rows.count) * bytes_in(s->type);
    }
    s->image = allocate(s->bytes, 1);
}

void store_close(store *s)
{
    plait_array_free(&s->array);
    if (!s->allocated)
        free(s->memory);
    free(s->image);
    free(s->rows.global);
    free(s->rows.offset);
    free(s->cols.global);
    free(s->cols.offset);
}

char *store_entry(const store *s, int64_t local_row, int64_t local_col)
{
    const model_layout *layout = s->layout;
    const plait_tile *tile = s->tiles;
    if (layout->tile_rows)
        tile += layout->rows.part[local_row] + layout->tile_rows * layout->cols.part[local_col];
    int64_t element =
        s->rows.offset[local_row] * tile->row_stride + s->cols.offset[local_col] * tile->col_stride;
    return tile->data ? (char *)tile->data + element * bytes_in(s->type) : NULL;
}

void *in_image(const store *s, const char *entry)
{
    return s->image + (entry - s->memory);
}

number initial_value(const store *s, int64_t row, int64_t col, plait_position position)
{
    int duplicate = s->equal_duplicates ? 0 : position.row + MOST_MESH_RANKS * position.col;
    uint64_t state = s->seed + (uint64_t)((row * s->layout->cols.length + col) * 64 + duplicate);
    uint64_t bits = random_bits(&state);
    if (s->unread && is_floating(s->type) && bits % 2)
        return (number){s->type, NAN, NAN, 0};
    return number_from_bits(s->type, bits);
}

void store_fill(store *s, uint64_t seed)
{
    s->seed = seed;
    if (s->bytes == 0)
        return;
    memset(s->memory, 0xa5, (size_t)s->bytes);
    for (int64_t j = 0; j < s->cols.count; j++)
        for (int64_t i = 0; i < s->rows.count; i++) {
            char *entry = store_entry(s, i, j);
            if (entry)
                store_number(
                    initial_value(s, s->rows.global[i], s->cols.global[j], s->layout->mesh->me),
                    entry);
        }
    memcpy(s->image, s->memory, (size_t)s->bytes);
}

void expect_image(store *s, bool after_arithmetic)
{
    if (s->bytes == 0 || memcmp(s->memory, s->image, (size_t)s->bytes) == 0)
        return;
    size_t size = (size_t)bytes_in(s->type);
    for (int64_t j = 0; j < s->cols.count; j++)
        for (int64_t i = 0; i < s->rows.count; i++) {
            const char *entry = store_entry(s, i, j);
            if (!entry || memcmp(entry, in_image(s, entry), size) == 0)
                continue;
            number got = load_number(s->type, entry);
            number want = load_number(s->type, in_image(s, entry));
            if (!expect_that(after_arithmetic && is_floating(s->type) && got.re == want.re &&
                                 got.im == want.im,
                             "(%" PRId64 ",%" PRId64 ") is %.17g%+.17gi, not %.17g%+.17gi, of %s",
                             s->rows.global[i], s->cols.global[j], got.re + (double)got.whole,
                             got.im, want.re + (double)want.whole, want.im, s->layout->name))
                return;
            memcpy(in_image(s, entry), entry, size);
        }
    expect_that(memcmp(s->memory, s->image, (size_t)s->bytes) == 0, "padding changed in %s",
                s->layout->name);
}

/* ---- Views ----------------------------------------------------------------------------- */

model_view plain_view(int64_t rows, int64_t cols)
{
    return (model_view){.rows = rows, .cols = cols, .lowest = INT64_MIN, .highest = INT64_MAX};
}

void trim_randomly(uint64_t *random, model_view *view)
{
    int64_t *limits[] = {&view->lowest, &view->highest};
    for (int i = 0; i < COUNT(limits); i++)
        if (one_in(random, 6))
            *limits[i] = one_in(random, 2) ? random_between(random, -1, 1)
                                           : random_between(random, -view->rows, view->cols);
}

indices span_of(const model_view *view)
{
    if (view->diagonal)
        return (indices){view->rows * view->cols, view->rows * view->cols};
    return view->transposed ? (indices){view->cols, view->rows} : (indices){view->rows, view->cols};
}

static plait_array trimmed(plait_array a, const model_view *view, int64_t shift)
{
    if (view->lowest != INT64_MIN)
        a = plait_upper(a, view->lowest + shift);
    return view->highest != INT64_MAX ? plait_lower(a, view->highest + shift) : a;
}

static plait_array flipped(plait_array a, const model_view *view)
{
    if (view->transposed)
        return view->conjugated ? plait_adjoint(a) : plait_transposed(a);
    return view->conjugated ? plait_conjugated(a) : a;
}

plait_array view_of(plait_array a, const model_view *view)
{
    indices span = span_of(view);
    if (!view->window_last) {
        a = plait_view(a, view->top, view->left, span.row, span.col);
        return trimmed(flipped(view->diagonal ? plait_diagonal(a, 0) : a, view), view, 0);
    }
    if (view->diagonal) {
        a = plait_diagonal(a, view->left - view->top);
        a = plait_rows(a, view->top < view->left ? view->top : view->left, span.row);
        return trimmed(flipped(a, view), view, 0);
    }
    int64_t top = view->transposed ? view->left : view->top;
    int64_t left = view->transposed ? view->top : view->left;
    a = trimmed(flipped(a, view), view, left - top);
    return plait_cols(plait_rows(a, top, view->rows), left, view->cols);
}

void append_view(char *name, const model_view *view)
{
    append(name, "%" PRId64 "x%" PRId64 " at (%" PRId64 ",%" PRId64 ")%s%s%s%s", view->rows,
           view->cols, view->top, view->left, view->diagonal ? " diagonal" : "",
           view->transposed ? " transposed" : "", view->conjugated ? " conjugated" : "",
           view->window_last ? " window last" : "");
    if (view->lowest != INT64_MIN)
        append(name, " upper %" PRId64, view->lowest);
    if (view->highest != INT64_MAX)
        append(name, " lower %" PRId64, view->highest);
}

bool view_has(const model_view *view, indices seen)
{
    return seen.row >= 0 && seen.row < view->rows && seen.col >= 0 && seen.col < view->cols &&
           seen.col - seen.row >= view->lowest && seen.col - seen.row <= view->highest;
}

indices to_array(const model_view *view, indices seen)
{
    indices at = view->transposed ? (indices){seen.col, seen.row} : seen;
    return (indices){view->top + at.row, view->left + at.col + (view->diagonal ? at.row : 0)};
}

indices to_view(const model_view *view, indices stored)
{
    indices at = {stored.row - view->top, stored.col - view->left};
    if (view->diagonal)
        at.col -= at.row;
    return view->transposed ? (indices){at.col, at.row} : at;
}
