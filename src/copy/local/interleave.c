/*
 * Fills a target from several sources whose rows alternate in it. All are read side by side while
 * the target is written in order, which is as fast as copying one long stretch. Sources that are
 * row-major are transposed on the way.
 */
#include "copy/local/patch.h"

enum { FRAGMENTS = 256 };

/* Where one source has got to. */
typedef struct reader {
    run_cursor place;
    int64_t left, next_row; /* of the target */
    const byte *column;     /* the first of the source's columns */
} reader;

typedef struct interleaving {
    interleaver *kernel;
    final_write how;
    int count;
    const patch *patches;
    const region *from, *to;
    bool transposing; /* the sources are row-major */
} interleaving;

static int64_t offset_along(const region *where, int axis, int64_t number)
{
    return (number - where->origin[axis]) * where->stride[axis];
}

/* The rest of the source's present stretch. */
static fragment take_fragment(const run_list *rows, const region *from, bool transposing,
                              reader *source)
{
    run_cursor *const place = &source->place;
    const int64_t length = min64(source->left, rows->runs[place->run].length - place->offset);
    const fragment taken = {source->column +
                                offset_along(from, ROW, cursor_number(rows, *place, from->by[ROW])),
                            from->stride[transposing ? ROW : COL], length * size_of(from->type)};
    source->left -= length;
    cursor_skip(rows, place, 1);
    source->next_row = source->left > 0 ? cursor_number(rows, *place, TARGET) : -1;
    return taken;
}

/* Columns that are adjacent in all regions. */
static void interleave_columns(const interleaving *self, int64_t first, int64_t width)
{
    reader readers[MOST_INTERLEAVED];
    int64_t row = INT64_MAX;
    int64_t end = 0;
    for (int i = 0; i < self->count; i++) {
        const patch *const part = &self->patches[i];
        const run_cursor place = plait_runs_seek(part->shared[ROW], part->begin[ROW]);
        readers[i] = (reader){place, patch_extent(part, ROW),
                              cursor_number(part->shared[ROW], place, TARGET),
                              self->from[i].data + offset_in(&self->from[i], part, COL, first)};
        row = min64(row, readers[i].next_row);
        end += readers[i].left;
    }
    end += row;
    byte *const column = self->to->data + offset_in(self->to, self->patches, COL, first);
    for (int next = 0; row < end;) {
        const lines job = {NULL, column + offset_along(self->to, ROW, row), width, 0,
                           self->to->stride[COL]};
        fragment fragments[FRAGMENTS];
        int count = 0;
        for (; count < FRAGMENTS && row < end; count++) {
            while (readers[next].next_row != row)
                next = next + 1 < self->count ? next + 1 : 0;
            const int64_t left = readers[next].left;
            fragments[count] = take_fragment(self->patches[next].shared[ROW], &self->from[next],
                                             self->transposing, &readers[next]);
            row += left - readers[next].left;
        }
        self->kernel(&job, fragments, count, &self->how);
    }
}

/* The kernels either stream or scale, and take a source's stretches one by one. */
bool plait_suits_interleaving(const patch *self, const region *from, bool transposing,
                              const transform *how, const region *to)
{
    const int64_t size = size_of(to->type);
    const int inner = transposing ? COL : ROW;
    const run_list *const cols = self->shared[COL];
    if (transform_scales(how) == how->stream || from->type != to->type || to->stride[ROW] != size ||
        from->stride[inner] != size || (transposing && size != 4 && size != 8 && size != 16))
        return false;
    return (transposing && cols->gapless[to->by[COL]] && cols->gapless[from->by[COL]]) ||
           !has_short_runs(self->shared[inner], size);
}

void plait_patches_interleave(const kernel_set *kernels, int count, const patch *patches,
                              const region *from, bool transposing, const transform *how,
                              const region *to)
{
    const final_write last = {how->stream ? NULL : numbers_of(kernels, to->type)->scale, &how->by,
                              size_of(to->type)};
    interleaver *const kernel = transposing ? kernels->interleave_transposed : kernels->interleave;
    const interleaving self = {kernel, last, count, patches, from, to, transposing};
    const run_list *const cols = patches->shared[COL];
    bool adjacent = cols->gapless[to->by[COL]];
    for (int i = 0; i < count; i++)
        adjacent &= cols->gapless[from[i].by[COL]];
    for (int64_t col = patches->begin[COL], width = 0; col < patches->end[COL]; col += width) {
        const run_cursor place = plait_runs_seek(cols, col);
        width = min64(patches->end[COL] - col,
                      adjacent ? INT64_MAX : cols->runs[place.run].length - place.offset);
        interleave_columns(&self, col, width);
    }
}
