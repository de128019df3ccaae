/*
 * Fills a target from several sources whose rows take turns in it. All are read side by side while
 * the target is written in order, which is as fast as copying one long stretch. Sources that are
 * row-major are transposed on the way.
 */
#include "copy/local/patch.h"

enum { FRAGMENTS = 256 };

/* Where one source has got to. */
typedef struct feed {
    run_cursor place;
    int64_t left, next_row; /* of the target */
    const byte *column;     /* the first of the source's columns */
} feed;

typedef struct joiner {
    interleaver *kernel;
    finish how;
    int count;
    const patch *patches;
    const region *from, *to;
    bool turning; /* the sources are row-major */
} joiner;

static int64_t offset_along(const region *where, int axis, int64_t number)
{
    return (number - where->origin[axis]) * where->stride[axis];
}

static int64_t column_offset(const joiner *self, const region *where, int64_t col)
{
    return offset_along(where, COL,
                        plait_runs_number(self->patches->shared[COL], col, where->by[COL]));
}

/* The rest of the source's present stretch. */
static fragment take_fragment(const run_list *rows, const region *from, bool turning, feed *source)
{
    run_cursor *const place = &source->place;
    const int64_t length = min64(source->left, rows->runs[place->run].length - place->offset);
    const fragment taken = {source->column +
                                offset_along(from, ROW, cursor_number(rows, *place, from->by[ROW])),
                            from->stride[turning ? ROW : COL], length * size_of(from->type)};
    source->left -= length;
    cursor_skip(rows, place, 1);
    source->next_row = source->left > 0 ? cursor_number(rows, *place, TARGET) : -1;
    return taken;
}

/* Columns that are adjacent in all regions. */
static void interleave_columns(const joiner *self, int64_t first, int64_t width)
{
    feed feeds[MOST_INTERLEAVED];
    int64_t row = INT64_MAX;
    int64_t end = 0;
    for (int i = 0; i < self->count; i++) {
        const patch *const part = &self->patches[i];
        const run_cursor place = plait_runs_seek(part->shared[ROW], part->begin[ROW]);
        feeds[i] =
            (feed){place, patch_extent(part, ROW), cursor_number(part->shared[ROW], place, TARGET),
                   self->from[i].data + column_offset(self, &self->from[i], first)};
        row = min64(row, feeds[i].next_row);
        end += feeds[i].left;
    }
    end += row;
    byte *const column = self->to->data + column_offset(self, self->to, first);
    for (int turn = 0; row < end;) {
        const lines job = {NULL, column + offset_along(self->to, ROW, row), width, 0,
                           self->to->stride[COL]};
        fragment fragments[FRAGMENTS];
        int count = 0;
        for (; count < FRAGMENTS && row < end; count++) {
            while (feeds[turn].next_row != row)
                turn = turn + 1 < self->count ? turn + 1 : 0;
            const int64_t left = feeds[turn].left;
            fragments[count] = take_fragment(self->patches[turn].shared[ROW], &self->from[turn],
                                             self->turning, &feeds[turn]);
            row += left - feeds[turn].left;
        }
        self->kernel(&job, fragments, count, &self->how);
    }
}

/* Whether a source can be read in stretches that are worth taking one by one. */
static bool suits(const joiner *self, int index, bool adjacent)
{
    const region *const where = &self->from[index];
    const int inner = self->turning ? COL : ROW;
    const int64_t size = size_of(self->to->type);
    return where->type == self->to->type && where->stride[inner] == size &&
           ((self->turning && adjacent) ||
            !has_short_runs(self->patches[index].shared[inner], size));
}

bool plait_patches_interleave(const kernel_set *kernels, int count, const patch *patches,
                              const region *from, const transform *how, const region *to)
{
    const int64_t size = size_of(to->type);
    const bool turning = from->stride[ROW] != size;
    if (to->stride[ROW] != size || (turning && size == 1) || transform_scales(how) == how->stream)
        return false;
    const finish last = {how->stream ? NULL : numbers_of(kernels, to->type)->scale, &how->by, size};
    interleaver *const kernel = turning ? kernels->interleave_turned : kernels->interleave;
    const joiner self = {kernel, last, count, patches, from, to, turning};
    const run_list *const cols = patches->shared[COL];
    bool adjacent = cols->gapless[to->by[COL]];
    for (int i = 0; i < count; i++)
        adjacent &= cols->gapless[from[i].by[COL]];
    for (int i = 0; i < count; i++)
        if (!suits(&self, i, adjacent))
            return false;
    for (int64_t col = patches->begin[COL], width = 0; col < patches->end[COL]; col += width) {
        const run_cursor place = plait_runs_seek(cols, col);
        width = min64(patches->end[COL] - col,
                      adjacent ? INT64_MAX : cols->runs[place.run].length - place.offset);
        interleave_columns(&self, col, width);
    }
    return true;
}
