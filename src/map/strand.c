/* Turns a stretch of a strand into calls of the kernel that suits its list. */
#include "map/strand.h"

enum {
    BATCH = 16,            /* segments for one call of the copying kernel */
    PIECE_BYTES = 16 * KIB /* pass from one strand to another at a time, in the nearest cache */
};

/* The same slots in some lines of the array, and their place in the string. */
typedef struct pass {
    const kernel_set *kernels;
    bool reading;
    writing how;
    lines job;        /* the array's side starts at the list's lowest slot */
    int64_t step;     /* between the array's slots */
    int64_t bytes;    /* of each slot */
    int64_t done;     /* bytes of each line of the string */
    segment *waiting; /* for the copying kernel */
    int waiting_count;
} pass;

static void flush(pass *self)
{
    copier *const copy = self->how.streaming ? self->kernels->stream : self->kernels->copy;
    if (self->waiting_count > 0)
        copy(&self->job, self->waiting, self->waiting_count);
    self->waiting_count = 0;
}

/* Moves `count` stretches of the array, which follow each other in the string. */
static void move_stretches(pass *self, int64_t offset, int64_t bytes, int64_t count, int64_t step)
{
    if (self->how.op != PLAIT_REPLACE) {
        lines job = self->job;
        job.from += self->done;
        job.to += offset;
        self->kernels->put_combined(&job, &(picks){NULL, count, step, bytes}, self->how.type,
                                    self->how.op);
    } else {
        if (self->waiting_count == BATCH)
            flush(self);
        self->waiting[self->waiting_count++] =
            self->reading ? (segment){offset, self->done, bytes, count, step, bytes}
                          : (segment){self->done, offset, bytes, count, bytes, step};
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

static void move_runs(pass *self, const index_list *slots, int64_t first, int64_t last)
{
    for (const index_run *each = plait_index_list_find(slots, first); first < last; each++) {
        const int64_t stop = min64(each[1].position, last);
        move_run(self, each->offset + (first - each->position), stop - first);
        first = stop;
    }
}

static void move_general(const pass *self, const index_list *slots, int64_t first, int64_t last)
{
    const picks which = {offsets_of(slots) + first, last - first, self->step, self->bytes};
    if (self->reading)
        self->kernels->take(&self->job, &which);
    else if (self->how.op == PLAIT_REPLACE)
        self->kernels->put(&self->job, &which);
    else
        self->kernels->put_combined(&self->job, &which, self->how.type, self->how.op);
}

static void move_slots(pass *self, const index_list *slots, int64_t first, int64_t last)
{
    self->done = 0;
    switch (slots ? slots->form : CONTIGUOUS) {
    case CONTIGUOUS:
        move_run(self, first, last - first);
        break;
    case STRIDED:
        move_strided(self, slots, first, last);
        break;
    case RUNS:
        move_runs(self, slots, first, last);
        break;
    default:
        move_general(self, slots, first, last);
    }
    flush(self);
}

static byte *lowest_slot(const strand *self)
{
    return self->array.data + (self->list ? self->list->lowest * self->array.slot_step : 0);
}

/* A stretch is at most: the rest of a slot, the rest of a line, whole lines, whole slots, and the
 * start of a slot. */
static void walk(pass *with, const strand *self, int64_t at, int64_t end, byte *string)
{
    const int64_t slot = self->slot_bytes;
    const int64_t line = self->count * slot;
    segment waiting[BATCH];
    with->waiting = waiting;
    with->step = self->array.slot_step;
    while (at < end) {
        const int64_t first = at % line / slot;
        const int64_t within = at % slot;
        with->bytes = min64(slot - within, end - at);
        const int64_t slots =
            with->bytes < slot ? 1 : min64(self->count - first, (end - at) / slot);
        const int64_t count = slots * with->bytes < line ? 1 : (end - at) / line;
        byte *const array = lowest_slot(self) + at / line * self->array.line_step + within;
        with->job = with->reading ? (lines){array, string, count, self->array.line_step, line}
                                  : (lines){string, array, count, line, self->array.line_step};
        move_slots(with, self->list, first, first + slots);
        at += count * slots * with->bytes;
        string += count * slots * with->bytes;
    }
    with->waiting = NULL;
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

void plait_strand_move(const tools *kit, const strand *source, const strand *target, stretch part,
                       writing how)
{
    const byte *const from = plait_strand_in_place(source);
    byte *const to = how.op == PLAIT_REPLACE ? plait_strand_in_place(target) : NULL;
    if (from) {
        plait_strand_write(kit->kernels, target, part, how, from + part.begin);
    } else if (to) {
        plait_strand_read(kit->kernels, source, part, how.streaming, to + part.begin);
    } else {
        const int64_t most = min64(PIECE_BYTES, kit->tile_bytes);
        for (int64_t at = part.begin; at < part.end; at += most) {
            const stretch piece = {at, min64(at + most, part.end)};
            plait_strand_read(kit->kernels, source, piece, false, kit->tiles);
            plait_strand_write(kit->kernels, target, piece, how, kit->tiles);
        }
    }
}
