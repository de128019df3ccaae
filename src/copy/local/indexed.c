/*
 * Moves columns that are short and contiguous: a map's entries, or the rows of a tensor's face. On
 * either side they lie evenly apart, or where an index list says.
 */
#include "copy/local/patch.h"

/* `count` columns of `bytes` bytes, in each of some planes. */
typedef struct extents {
    int64_t bytes, count, planes;
} extents;

/* Where the columns lie on one side. With a list, `data` is at its lowest index, and the columns
 * are the list's from `first` on. */
typedef struct side {
    byte *data;
    int64_t step, plane_step;
    const index_list *list;
    int64_t first;
} side;

typedef struct mover {
    const workspace *work;
    plait_op op; /* each element of the target becomes op(itself, the source's) */
    plait_type type;
    bool stream;
} mover;

static side side_of(const patch *self, const region *where)
{
    side made = {where->data + offset_in(where, self, ROW, self->begin[ROW]), where->stride[COL],
                 where->stride[PLANE], where->index, 0};
    if (!made.list) {
        made.data += offset_in(where, self, COL, self->begin[COL]);
        return made;
    }
    made.data += made.list->lowest * made.step;
    made.first = plait_runs_number(self->common[COL], self->begin[COL], where->by[COL]);
    if (made.list->form == CONTIGUOUS || (made.list->form == STRIDED && made.list->length == 1)) {
        made.step *= made.list->form == STRIDED ? made.list->stride : 1;
        made = (side){made.data + made.first * made.step, made.step, made.plane_step, NULL, 0};
    }
    return made;
}

/* The side from a later plane, column and byte of a column on. */
static side later(side self, int64_t planes, int64_t columns, int64_t bytes)
{
    self.data += planes * self.plane_step + bytes + (self.list ? 0 : columns * self.step);
    self.first += columns;
    return self;
}

static bool is_dense(const side *self, extents size)
{
    return !self->list && (self->step == size.bytes || size.count == 1);
}

static lines planes_of(extents size, const side *from, const side *to)
{
    return (lines){from->data, to->data, size.planes, from->plane_step, to->plane_step};
}

static picks picks_of(const side *self, extents size, numbering end)
{
    const index_list *const index = self->list;
    picks made = {.count = size.count, .step = self->step, .bytes = size.bytes};
    if (!index)
        return made;
    const int64_t span = index->span * self->step;
    made.first = self->first;
    if (index->form == RUNS) {
        made.runs = plait_index_list_find(index, self->first);
        made.runs_end = runs_of(index) + index->run_count;
        made.far_apart = span > (index->order == RISING ? STREAMED_TARGET : UNPREFETCHED_SPAN);
        return made;
    }
    made.indices = offsets_of(index) + self->first;
    const bool is_sparse = index->span > SPARSEST_SWEPT * index->count;
    if (index->order == BLOCKED && span <= WIDEST_SWEEP * index->count) {
        /* It moves through its span at a fairly even pace. Fetching the next block in order is
         * much faster than fetching its entries as they come. */
        made.sweep_start = fraction(span, self->first, index->count) + index->block * self->step;
        made.sweep_pace = span * SWEEP_SLOTS / index->count;
    } else if (index->order == RISING && !is_sparse && end == SOURCE && span > STREAMED_TARGET &&
               self->step <= RUN_HEAD && size.count > 0) {
        /* Other lists are likely to want the slots in between, as with particles. */
        const int64_t covered = made.indices[size.count - 1] - made.indices[0] + 1L;
        made.sweep_start = made.indices[0] * self->step + SWEEP_AHEAD;
        made.sweep_pace =
            min64(covered * SWEEP_SLOTS / size.count, SPARSEST_SWEPT * SWEEP_SLOTS) * self->step;
    } else if (index->order == RISING) {
        /* The hardware follows it only while it skips no cache lines. */
        made.far_apart = span > (is_sparse ? UNPREFETCHED_SPAN : STREAMED_TARGET) &&
                         span >= CACHE_LINE * index->count;
    } else if (span > UNPREFETCHED_SPAN) {
        /* Single numbers that come one by one stay in a cache line for so long that the hardware
         * follows them. */
        const bool wide = size.bytes > (int64_t)sizeof(double);
        const bool leaves_lines_soon = wide || index->run_count < index->count / 2;
        made.advancing = index->order == MOSTLY_INTERLEAVED ||
                         (index->order == INTERLEAVED && leaves_lines_soon);
        made.far_apart =
            index->order != INTERLEAVED && span > (wide ? UNPREFETCHED_WIDE : UNPREFETCHED_NUMBERS);
    }
    return made;
}

/* The target is dense, and is replaced. */
static void take(const mover *self, extents size, const side *from, const side *to)
{
    const lines job = planes_of(size, from, to);
    picks which = picks_of(from, size, SOURCE);
    which.streaming = self->stream;
    self->work->kernels->take(&job, &which);
}

/* The source is dense, or has the same form of list as the target. */
static void put(const mover *self, extents size, const side *from, const side *to)
{
    const lines job = planes_of(size, from, to);
    const picks source = picks_of(from, size, SOURCE);
    picks which = picks_of(to, size, TARGET);
    which.streaming = self->stream;
    which.source = from->list ? &source : NULL;
    if (self->op == PLAIT_REPLACE)
        self->work->kernels->put(&job, &which);
    else
        self->work->kernels->put_combined(&job, &which, self->type, self->op);
}

/* NOLINTBEGIN(misc-no-recursion): each call leaves a side with a simpler form */
static void move(const mover *self, extents size, side from, side to);

/* A list of equal runs that lie evenly apart: the rest of a run, whole runs, and the start of one.
 */
static void move_strided(const mover *self, extents size, const side sides[2], numbering listed)
{
    const index_list *const index = sides[listed].list;
    const bool gapless = sides[SOURCE].step == size.bytes && sides[TARGET].step == size.bytes;
    for (int64_t done = 0, length = 0, runs = 0; done < size.count; done += runs * length) {
        const int64_t position = sides[listed].first + done;
        const int64_t within = position % index->length;
        length = min64(index->length - within, size.count - done);
        runs = gapless && length == index->length ? (size.count - done) / length : 1;
        side now[2];
        now[!listed] = later(sides[!listed], 0, done, 0);
        now[listed] =
            (side){sides[listed].data, sides[listed].step, sides[listed].plane_step, NULL, 0};
        now[listed] = later(now[listed], 0, position / index->length * index->stride + within, 0);
        if (gapless) {
            now[listed].step *= index->stride;
            now[!listed].step *= length;
        }
        move(self,
             gapless ? (extents){length * size.bytes, runs, size.planes}
                     : (extents){size.bytes, length, size.planes},
             now[SOURCE], now[TARGET]);
    }
}

/* Neither side suits the other, so the columns pass through a tile that stays in the first cache.
 */
static void move_through_tile(const mover *self, extents size, side from, side to)
{
    const mover gathering = {self->work, PLAIT_REPLACE, self->type, false};
    const int64_t room = min64(INDEXED_TILE, self->work->tile_bytes);
    const int64_t bytes = min64(size.bytes, room);
    const int64_t count = min64(size.count, room / bytes);
    const int64_t planes = room / (bytes * count);
    for (int64_t k = 0; k < size.planes; k += planes)
        for (int64_t j = 0; j < size.count; j += count)
            for (int64_t i = 0; i < size.bytes; i += bytes) {
                const extents part = {min64(bytes, size.bytes - i), min64(count, size.count - j),
                                      min64(planes, size.planes - k)};
                const side tile = {self->work->tiles, part.bytes, part.bytes * part.count, NULL, 0};
                move(&gathering, part, later(from, k, j, i), tile);
                move(self, part, tile, later(to, k, j, i));
            }
}

/* Joins columns that touch on both sides, and takes planes of one column for columns. */
static void simplify(extents *size, side *from, side *to)
{
    for (int i = 0; i < 2 && is_dense(from, *size) && is_dense(to, *size); i++) {
        *size = (extents){size->bytes * size->count, size->planes, 1};
        from->step = from->plane_step;
        to->step = to->plane_step;
    }
}

static void move(const mover *self, extents size, side from, side to)
{
    simplify(&size, &from, &to);
    const bool replaces = self->op == PLAIT_REPLACE;
    const bool takes = replaces && is_dense(&to, size);
    /* The copying kernel does not stream short columns. */
    const bool collects =
        takes && self->stream && size.bytes <= CACHE_LINE && size.count >= FEWEST_COLLECTED;
    const index_list *const only = !from.list ? to.list : !to.list ? from.list : NULL;
    if (!from.list && !to.list && replaces && !collects) {
        const lines job = planes_of(size, &from, &to);
        const hvector columns = {0, 0, size.bytes, size.count, from.step, to.step};
        (self->stream ? self->work->kernels->stream : self->work->kernels->copy)(&job, &columns, 1);
    } else if (only && only->form == STRIDED) {
        move_strided(self, size, (side[]){from, to}, from.list ? SOURCE : TARGET);
    } else if (takes) {
        take(self, size, &from, &to);
    } else if (is_dense(&from, size) || (from.list && to.list && from.list->form == to.list->form &&
                                         to.list->form >= RUNS)) {
        put(self, size, &from, &to);
    } else {
        move_through_tile(self, size, from, to);
    }
}
/* NOLINTEND(misc-no-recursion) */

void plait_patch_move_indexed(const workspace *work, const patch *self, int64_t planes,
                              const region *from, const transform *how, const region *to)
{
    if (from->index && from->index == to->index && from->data == to->data && !how->accumulates)
        return; /* each column would be copied onto itself */
    const extents size = {patch_extent(self, ROW) * size_of(to->type), patch_extent(self, COL),
                          planes};
    move(&(mover){work, how->accumulates ? how->op : PLAIT_REPLACE, to->type, how->stream}, size,
         side_of(self, from), side_of(self, to));
}
