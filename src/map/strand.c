/* Turns a stretch of a strand into calls of the kernel that suits its list. */
#include "map/strand.h"

enum {
    PIECE_BYTES = 16 * KIB, /* pass from one strand to another at a time, in the nearest cache */
    NEAR_BYTES = MIB,       /* slots within this distance are read best without prefetching */
    CACHED_BYTES = 4 * MIB, /* the same for writing, which waits less */
    WIDEST_SWEEP = 128,     /* bytes for each entry; a sparser list fetches only its own slots */
    FEWEST_COLLECTED = 128  /* short stretches that are worth streaming together */
};

/* The same slots in some lines of the array, and their place in the string. */
typedef struct pass {
    const kernel_set *kernels;
    bool reading;
    writing how;
    lines job;     /* the array's side starts at the list's lowest slot */
    int64_t step;  /* between the array's slots */
    int64_t bytes; /* of each slot */
    const strand *strand;
    const strand *source; /* takes the place of the string, if both lists are of one class */
    int64_t done;         /* bytes of each line of the string */
} pass;

static void move_picks(const pass *self, const lines *job, const picks *which)
{
    if (self->reading)
        self->kernels->take(job, which);
    else if (self->how.op == PLAIT_REPLACE)
        self->kernels->put(job, which);
    else
        self->kernels->put_combined(job, which, self->how.type, self->how.op);
}

/* Moves `count` stretches of the array, which follow each other in the string. */
static void move_stretches(pass *self, int64_t offset, int64_t bytes, int64_t count, int64_t step)
{
    /* The copying kernel does not stream short stretches. */
    const bool collects =
        self->reading && self->how.streaming && bytes <= CACHE_LINE && count >= FEWEST_COLLECTED;
    if (self->how.op == PLAIT_REPLACE && !collects) {
        const segment part = self->reading
                                 ? (segment){offset, self->done, bytes, count, step, bytes}
                                 : (segment){self->done, offset, bytes, count, bytes, step};
        (self->how.streaming ? self->kernels->stream : self->kernels->copy)(&self->job, &part, 1);
    } else {
        lines job = self->job;
        job.from += self->reading ? offset : self->done;
        job.to += self->reading ? self->done : offset;
        move_picks(self, &job,
                   &(picks){.count = count, .step = step, .bytes = bytes, .streaming = collects});
    }
    self->done += count * bytes;
}

static void move_run(pass *self, int64_t offset, int64_t length)
{
    if (self->step == self->bytes)
        move_stretches(self, offset * self->step, length * self->bytes, 1, 0);
    else
        move_stretches(self, offset * self->step, self->bytes, length, self->step);
}

/* Many lines of one stretch each, such as a face of a box, move faster as one strided line. */
static void move_contiguous(pass *self, int64_t first, int64_t length)
{
    const lines all = self->job;
    if (all.count == 1 || (length > 1 && self->step != self->bytes)) {
        move_run(self, first, length);
        return;
    }
    self->job.count = 1;
    move_stretches(self, first * self->step, length * self->bytes, all.count,
                   self->reading ? all.from_step : all.to_step);
}

static void move_strided(pass *self, const index_list *slots, int64_t first, int64_t last)
{
    const bool gapless = self->step == self->bytes || slots->length == 1;
    while (first < last) {
        const int64_t within = first % slots->length;
        const int64_t offset = first / slots->length * slots->stride + within;
        const int64_t whole = gapless && within == 0 ? (last - first) / slots->length : 0;
        const int64_t length = min64(slots->length - within, last - first);
        if (whole > 0)
            move_stretches(self, offset * self->step, length * self->bytes, whole,
                           slots->stride * self->step);
        else
            move_run(self, offset, length);
        first += max64(1, whole) * length;
    }
}

static picks picks_of(const strand *self, int64_t first, int64_t last, int64_t bytes, bool read)
{
    const index_list *const slots = self->list;
    const int64_t step = self->array.slot_step;
    const int64_t span = slots->span * step;
    picks made = {.count = last - first, .step = step, .bytes = bytes, .first = first};
    if (slots->form == RUNS) {
        made.runs = plait_index_list_find(slots, first);
        made.runs_end = runs_of(slots) + slots->run_count;
        made.far_apart = span > (slots->order == RISING ? STREAMED_FROM : NEAR_BYTES);
        return made;
    }
    made.indices = offsets_of(slots) + first;
    if (slots->order == BLOCKED && span <= WIDEST_SWEEP * slots->count) {
        /* It moves through its span at a fairly even pace. Fetching the next block in order is
         * much faster than fetching its slots as they come. */
        made.sweep_start = fraction(span, first, slots->count) + slots->block * step;
        made.sweep_pace = span * SWEEP_SLOTS / slots->count;
    } else if (slots->order != RISING && span > (read ? NEAR_BYTES : CACHED_BYTES)) {
        made.advancing = slots->order >= INTERLEAVED;
        made.far_apart = slots->order != INTERLEAVED;
    }
    return made;
}

static void move_listed(const pass *self, int64_t first, int64_t last)
{
    picks which = picks_of(self->strand, first, last, self->bytes, self->reading);
    picks source;
    which.streaming = self->how.streaming;
    if (self->source) {
        source = picks_of(self->source, first, last, self->bytes, true);
        which.source = &source;
    }
    move_picks(self, &self->job, &which);
}

static void move_slots(pass *self, const index_list *slots, int64_t first, int64_t last)
{
    self->done = 0;
    switch (slots ? slots->form : CONTIGUOUS) {
    case CONTIGUOUS:
        move_contiguous(self, first, last - first);
        break;
    case STRIDED:
        move_strided(self, slots, first, last);
        break;
    default:
        move_listed(self, first, last);
    }
}

static byte *lowest_slot(const strand *self)
{
    return self->array.data + (self->list ? self->list->lowest * self->array.slot_step : 0);
}

/* A stretch is at most: the rest of a slot, the rest of a line, whole lines, whole slots, and the
 * start of a slot. */
static void walk(pass *with, const strand *self, int64_t at, int64_t end, byte *start)
{
    const int64_t begin = at;
    const int64_t slot = self->slot_bytes;
    const int64_t line = self->count * slot;
    with->strand = self;
    with->step = self->array.slot_step;
    while (at < end) {
        const int64_t first = at % line / slot;
        const int64_t within = at % slot;
        with->bytes = min64(slot - within, end - at);
        const int64_t slots =
            with->bytes < slot ? 1 : min64(self->count - first, (end - at) / slot);
        const int64_t count = slots * with->bytes < line ? 1 : (end - at) / line;
        byte *const array = lowest_slot(self) + at / line * self->array.line_step + within;
        byte *const string = start ? start + (at - begin) : NULL;
        with->job = with->reading ? (lines){array, string, count, self->array.line_step, line}
                                  : (lines){string, array, count, line, self->array.line_step};
        if (with->source) {
            with->job.from_step = with->source->array.line_step;
            with->job.from = lowest_slot(with->source) + at / line * with->job.from_step + within;
        }
        move_slots(with, self->list, first, first + slots);
        at += count * slots * with->bytes;
    }
}

byte *plait_strand_in_place(const strand *self)
{
    const bool whole =
        strand_bytes(self) > 0 && (!self->list || self->list->form == CONTIGUOUS) &&
        (self->count == 1 || self->array.slot_step == self->slot_bytes) &&
        (self->lines == 1 || self->array.line_step == self->count * self->slot_bytes);
    return whole ? lowest_slot(self) : NULL;
}

void plait_strand_read(const kernel_set *kernels, const strand *self, stretch part, bool streaming,
                       byte *out)
{
    const writing copied = {PLAIT_REPLACE, PLAIT_BYTE, streaming};
    walk(&(pass){.kernels = kernels, .reading = true, .how = copied}, self, part.begin, part.end,
         out);
}

void plait_strand_write(const kernel_set *kernels, const strand *self, stretch part, writing how,
                        const byte *in)
{
    walk(&(pass){.kernels = kernels, .how = how}, self, part.begin, part.end, (byte *)in);
}

static bool are_listed_alike(const index_list *a, const index_list *b)
{
    return a && b && a->form == b->form && a->form >= RUNS;
}

void plait_strand_move(const workspace *work, const strand *source, const strand *target,
                       stretch part, writing how)
{
    const byte *const from = plait_strand_in_place(source);
    byte *const to = how.op == PLAIT_REPLACE ? plait_strand_in_place(target) : NULL;
    if (from) {
        plait_strand_write(work->kernels, target, part, how, from + part.begin);
    } else if (to) {
        plait_strand_read(work->kernels, source, part, how.streaming, to + part.begin);
    } else if (are_listed_alike(source->list, target->list)) {
        walk(&(pass){.kernels = work->kernels, .how = how, .source = source}, target, part.begin,
             part.end, NULL);
    } else {
        const int64_t most = min64(PIECE_BYTES, work->tile_bytes);
        for (int64_t at = part.begin; at < part.end; at += most) {
            const stretch piece = {at, min64(at + most, part.end)};
            plait_strand_read(work->kernels, source, piece, false, work->tiles);
            plait_strand_write(work->kernels, target, piece, how, work->tiles);
        }
    }
}
