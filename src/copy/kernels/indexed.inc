/*
 * The kernels that follow a list of indices. They inline the moves and the arithmetic above.
 *
 * Short slots go in unrolled groups, and runs one by one. Either way, the loops ask for memory well
 * before they use it, since the hardware cannot guess where a list leads.
 */

/* So many slots of a fixed size, or twice as many, fill whole cache lines. */
enum { GROUP = 8 };

typedef void combiner(plait_op op, int64_t n, const void *left, const void *right, void *out);

/* What is done to each slot. With constant fields, it becomes a few instructions. */
typedef struct operation {
    bool taking; /* the source is picked, not the target */
    bool fixed;  /* `bytes` is a constant */
    int64_t bytes;
    combiner *combine; /* NULL to copy */
    plait_op op;
    int64_t size; /* of the elements that are combined */
    bool few;     /* they fill less than a cache line, and go in parts of constant sizes */
    bool streams; /* for copies whose size is not fixed: picks.streaming, as a constant */
} operation;

/* Which of the two lines follow a list of indices. */
typedef enum { NEITHER, ONE, BOTH } listing;

/* Streams the stretches that are taken, which follow each other. Short ones are collected. */
typedef struct stream_writer {
    write_buffer *combining;
    byte *collected; /* room for COLLECTED + STREAMED_RUN bytes */
    int64_t filled;
    byte *end; /* of where they belong */
} stream_writer;

__attribute__((noinline)) static void stream_out(write_buffer *combining, const byte *from,
                                                 byte *to, int64_t bytes)
{
    write_buffer held = *combining;
    stream_on(&held, from, to, bytes);
    *combining = held;
}

ALWAYS_INLINE void flush(stream_writer *self)
{
    if (self->filled > 0)
        stream_out(self->combining, self->collected, self->end - self->filled, self->filled);
    self->filled = 0;
}

ALWAYS_INLINE void move_any(const byte *from, byte *to, int64_t bytes)
{
    if (bytes <= 32)
        move_by_ends(from, to, bytes);
    else
        move_bytes(from, to, bytes);
}

/* The cache lines at a slot's two ends are shared with other slots. They are stored normally, since
 * streaming a part of a line is slow. */
ALWAYS_INLINE void stream_whole_lines(const byte *from, byte *to, int64_t bytes)
{
    int64_t done = (int64_t)(-(uintptr_t)to % CACHE_LINE);
    if (done > 0)
        move_any(from, to, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        stream_line(from + done, to + done);
    if (done < bytes)
        move_any(from + done, to + done, bytes - done);
}

/* Applies the operation to picked bytes, with their partners in the other line. */
ALWAYS_INLINE void apply(const operation how, stream_writer *out, byte *picked, byte *partner,
                         const int64_t bytes)
{
    const byte *const from = how.taking ? picked : partner;
    byte *const to = how.taking ? partner : picked;
    if (how.few) {
#pragma GCC unroll 4
        for (int64_t part = CACHE_LINE / 2; part >= how.size; part /= 2) {
            const int64_t at = bytes & -2 * part;
            if (bytes & part)
                how.combine(how.op, part / how.size, to + at, from + at, to + at);
        }
    } else if (how.combine) {
        how.combine(how.op, bytes / how.size, to, from, to);
    } else if (how.fixed) {
        memcpy(to, from, (size_t)bytes);
    } else if (how.streams && bytes >= STREAMED_RUN && !how.taking) {
        stream_whole_lines(from, to, bytes);
    } else if (how.streams && bytes >= STREAMED_RUN) {
        flush(out);
        stream_out(out->combining, from, to, bytes);
    } else if (how.streams && how.taking) {
        move_any(from, out->collected + out->filled, bytes);
        out->filled += bytes;
        out->end = to + bytes;
        if (out->filled >= COLLECTED)
            flush(out);
    } else {
        move_any(from, to, bytes);
    }
}

/* Of a streamed target, only the broken lines at the ends are read. GCC drops a call that only
 * prefetches, unless it is inlined. */
ALWAYS_INLINE void fetch(const operation how, const byte *start, const int64_t bytes)
{
    const bool streamed = !how.taking && how.streams && bytes >= STREAMED_RUN;
    prefetch(start, 1);
    if (!streamed)
        prefetch(beyond(start, CACHE_LINE), min64(bytes, RUN_HEAD) - CACHE_LINE);
    if (!how.fixed || bytes > LARGEST_NUMBER)
        prefetch(beyond(start, bytes - 1), 1);
}

/* ---- Slot by slot ---- */

/* Listed slots of a fixed size have no gaps, so the processor can scale their indices itself. */
ALWAYS_INLINE byte *slot_at(const operation how, const picks *side, const bool listed, byte *slots,
                            int64_t k)
{
    return slots +
           (!listed ? k * side->step : side->indices[k] * (how.fixed ? how.bytes : side->step));
}

/* Asks for the bytes at `offset` from each of a batch of slots. */
ALWAYS_INLINE void fetch_batch(const operation how, const picks *side, byte *slots, int64_t k,
                               const int64_t batch, int64_t offset)
{
#pragma GCC unroll 4
    for (int64_t i = k; i < k + batch; i++)
        fetch(how, beyond(slot_at(how, side, true, slots, i), offset), how.bytes);
}

/* Asks for what later batches than that of slot k will need. */
ALWAYS_INLINE void fetch_ahead(const operation how, const picks *side, byte *slots, int64_t k,
                               const int64_t batch, const int64_t ahead)
{
    prefetch(beyond((const byte *)(side->indices + k), BYTES_AHEAD),
             batch * (int64_t)sizeof *side->indices);
    if (side->sweep_pace > 0)
        prefetch(beyond(slots, side->sweep_start + k * side->sweep_pace / SWEEP_SLOTS),
                 batch * side->sweep_pace / SWEEP_SLOTS);
    if (k + ahead + batch > side->count)
        return;
    if (side->advancing)
        fetch_batch(how, side, slots, k + ahead, batch, max64(CACHE_LINE, how.bytes));
    if (side->far_apart)
        fetch_batch(how, side, slots, k + ahead, batch, 0);
}

/* Puts a group of slots together in registers. Whole vectors can be written past the caches, and
 * take less room in the queue of stores while a cache line comes back from its last reader. */
ALWAYS_INLINE void take_group(const operation how, const picks *side, const bool listed,
                              byte *slots, int64_t k, byte *to, const int64_t group, bool streams)
{
    const int64_t bytes = how.bytes;
    typedef uint32_t narrow __attribute__((vector_size(VECTOR_BYTES)));
    typedef uint64_t wide __attribute__((vector_size(VECTOR_BYTES)));
    const int64_t size = bytes % 8 == 0 ? 8 : 4;
#pragma GCC unroll 16
    for (int64_t start = 0; start < group * bytes; start += VECTOR_BYTES) {
        narrow narrow_words = {0};
        wide wide_words = {0};
#pragma GCC unroll 16
        for (int64_t i = 0; i < VECTOR_BYTES / size; i++) {
            const int64_t at = start + i * size;
            union {
                uint32_t narrow;
                uint64_t wide;
            } word;
            memcpy(&word, slot_at(how, side, listed, slots, k + at / bytes) + at % bytes,
                   (size_t)size);
            if (size == 8)
                wide_words[i] = word.wide;
            else
                narrow_words[i] = word.narrow;
        }
        const vector words = size == 8 ? (vector)wide_words : (vector)narrow_words;
        if (streams)
            store_past_cache(to + start, words);
        else
            store(to + start, words);
    }
}

/* How many slots lie before the first that starts a cache line; `group` if none does. */
static int64_t slots_before_line(const byte *dense, int64_t bytes, int64_t group)
{
    int64_t count = 0;
    while (count < group && (uintptr_t)(dense + count * bytes) % CACHE_LINE != 0)
        count++;
    return count;
}

/* All of a group's indices are read before anything is written. A processor that does not let loads
 * overtake stores to unknown addresses would otherwise wait for each index in turn. */
ALWAYS_INLINE void apply_to_group(const operation how, const listing lists, const picks *side,
                                  const picks *other, stream_writer *out, byte *slots, byte *others,
                                  int64_t k)
{
    byte *picked[GROUP];
#pragma GCC unroll 8
    for (int64_t i = 0; i < GROUP; i++)
        picked[i] = slot_at(how, side, lists, slots, k + i);
    if (how.fixed)
#pragma GCC unroll 8
        for (int64_t i = 0; i < GROUP; i++)
            apply(how, out, picked[i], slot_at(how, other, lists == BOTH, others, k + i),
                  how.bytes);
    else
        for (int64_t i = 0; i < GROUP; i++)
            apply(how, out, picked[i], slot_at(how, other, lists == BOTH, others, k + i),
                  how.bytes);
}

ALWAYS_INLINE void apply_to_slots(const operation how, const listing lists, const picks *which,
                                  stream_writer *out, byte *slots, byte *others)
{
    const picks side = *which;
    const picks other = lists == BOTH ? *which->source : (picks){.step = how.bytes};
    const int64_t group = how.fixed && how.bytes % 8 != 0 ? 2 * GROUP : GROUP;
    const int64_t batch = how.fixed ? SLOTS_IN_A_BATCH
                          : how.few ? GROUP
                                    : clamp64(BYTES_IN_A_BATCH / how.bytes, 1, GROUP);
    const int64_t ahead = how.fixed || how.few
                              ? SLOTS_AHEAD
                              : clamp64(PREFETCH_DISTANCE / how.bytes, GROUP / 2, SLOTS_AHEAD);
    const bool may_stream = how.taking && how.fixed && side.streaming;
    const int64_t head = may_stream ? slots_before_line(others, how.bytes, batch) : batch;
    for (int64_t k = 0, end = head; k < side.count; k = end, end += batch) {
        const bool whole = end - k == batch && end <= side.count;
        if (whole && lists)
            fetch_ahead(how, which, slots, k, batch, ahead);
        if (whole && lists == BOTH)
            fetch_ahead(how, which->source, others, k, batch, ahead);
        else if (!how.taking && how.bytes <= CACHE_LINE)
            prefetch(beyond(others, k * how.bytes + BYTES_AHEAD), batch * how.bytes);
        if (whole && how.taking && how.fixed)
            for (int64_t i = k; i < end; i += group)
                take_group(how, &side, lists, slots, i, others + i * how.bytes, group,
                           head < batch);
        else if (whole && (how.fixed || batch == GROUP))
            for (int64_t i = k; i < end; i += GROUP)
                apply_to_group(how, lists, &side, &other, out, slots, others, i);
        else
            for (int64_t i = k; i < min64(end, side.count); i++)
                apply(how, out, slot_at(how, &side, lists, slots, i),
                      slot_at(how, &other, lists == BOTH, others, i), how.bytes);
    }
}

/* ---- Run by run ---- */

/* Where position k of the list is, if it lies in the side's first run. */
ALWAYS_INLINE byte *run_at(const picks *side, byte *slots, int64_t k)
{
    return slots + (side->runs->offset + k - side->runs->position) * side->step;
}

ALWAYS_INLINE void fetch_run(const operation how, const picks *side, const byte *slots)
{
    if (!side->far_apart || side->runs_end - side->runs <= RUNS_AHEAD)
        return;
    const index_run *const later = side->runs + RUNS_AHEAD;
    fetch(how, slots + later->offset * side->step,
          (later[1].position - later->position) * how.bytes);
}

ALWAYS_INLINE void apply_to_runs(const operation how, const bool paired, const picks *which,
                                 stream_writer *out, byte *slots, byte *others)
{
    picks side = *which;
    picks other = paired ? *which->source : (picks){.step = how.bytes};
    const bool gapless = side.step == how.bytes && other.step == how.bytes;
    const int64_t last = side.first + side.count;
    for (int64_t k = side.first, end = 0; k < last; k = end) {
        end = gapless ? min64(side.runs[1].position, last) : k + 1;
        end = paired ? min64(other.runs[1].position, end) : end;
        byte *const partner =
            paired ? run_at(&other, others, k) : others + (k - side.first) * how.bytes;
        const int64_t bytes = (end - k) * how.bytes;
        fetch_run(how, &side, slots);
        if (paired)
            fetch_run(how, &other, others);
        else if (!how.taking)
            prefetch(beyond(partner, BYTES_AHEAD), min64(bytes, RUN_HEAD));
        apply(how, out, run_at(&side, slots, k), partner, bytes);
        side.runs += (gapless && !paired) || end == side.runs[1].position;
        if (paired)
            other.runs += end == other.runs[1].position;
    }
}

/* ---- The kernels ---- */

ALWAYS_INLINE void apply_to_lines(const operation how, const bool by_runs, const lines *job,
                                  const picks *which)
{
    const lines all = *job;
    const bool paired = !how.taking && which->source;
    /* Across the end of a page, its unaligned stores would take up to twice as long. */
    _Static_assert(COLLECTED + STREAMED_RUN <= KIB, "its alignment keeps it within a page");
    _Alignas(KIB) byte collected[COLLECTED + STREAMED_RUN];
    write_buffer combining = {0};
    stream_writer out = {&combining, collected, 0, NULL};
    for (int64_t line = 0; line < all.count; line++) {
        byte *const from = (byte *)all.from + line * all.from_step;
        byte *const to = all.to + line * all.to_step;
        byte *const slots = how.taking ? from : to;
        byte *const others = how.taking ? to : from;
        if (by_runs && paired)
            apply_to_runs(how, true, which, &out, slots, others);
        else if (by_runs)
            apply_to_runs(how, false, which, &out, slots, others);
        else if (paired)
            apply_to_slots(how, BOTH, which, &out, slots, others);
        else if (which->indices)
            apply_to_slots(how, ONE, which, &out, slots, others);
        else
            apply_to_slots(how, NEITHER, which, &out, slots, others);
        flush(&out);
    }
    close_write_buffer(&combining);
}

static bool have_size(const picks *which, int64_t bytes)
{
    const picks *const source = which->source;
    return !which->runs && which->bytes == bytes && (!which->indices || which->step == bytes) &&
           (!source || source->step == bytes);
}

/* Returns false, having done nothing, unless the slots have this constant size. */
ALWAYS_INLINE bool apply_fixed(operation how, const int64_t bytes, const lines *job,
                               const picks *which)
{
    if (!have_size(which, bytes))
        return false;
    how.fixed = true;
    how.bytes = bytes;
    apply_to_lines(how, false, job, which);
    return true;
}

/* Slots of one to four numbers get loops of their own. */
ALWAYS_INLINE void copy_picked(const bool taking, const lines *job, const picks *which)
{
    const operation copying = {taking, .bytes = which->bytes};
    if (apply_fixed(copying, 8, job, which) || apply_fixed(copying, 4, job, which) ||
        apply_fixed(copying, 16, job, which) || apply_fixed(copying, 12, job, which) ||
        apply_fixed(copying, 24, job, which) || apply_fixed(copying, 32, job, which))
        return;
    if (which->streaming && (taking || which->runs || which->bytes >= STREAMED_RUN))
        apply_to_lines((operation){taking, .bytes = which->bytes, .streams = true}, which->runs,
                       job, which);
    else
        apply_to_lines(copying, which->runs, job, which);
}

static void take(const lines *job, const picks *which)
{
    copy_picked(true, job, which);
}

static void put(const lines *job, const picks *which)
{
    copy_picked(false, job, which);
}

/* Sums of one or a few numbers are by far the most common, and get loops of their own. */
ALWAYS_INLINE void add_picked(combiner *combine, const int64_t size, const lines *job,
                              const picks *which)
{
    operation adding = {.bytes = which->bytes, .combine = combine, .op = PLAIT_SUM, .size = size};
    if (which->runs) {
        apply_to_lines(adding, true, job, which);
        return;
    }
    adding.few = true;
    if (!(apply_fixed(adding, size, job, which) || apply_fixed(adding, 2 * size, job, which) ||
          apply_fixed(adding, 3 * size, job, which)))
        apply_to_lines(adding, false, job, which);
}

static void put_combined(const lines *job, const picks *which, plait_type type, plait_op op)
{
    if (op != PLAIT_SUM || which->bytes >= CACHE_LINE) {
        combiner *const combine = numbers_of(&KERNEL_SET, type)->combine;
        apply_to_lines(
            (operation){.bytes = which->bytes, .combine = combine, .op = op, .size = size_of(type)},
            which->runs, job, which);
    } else if (type == PLAIT_DOUBLE || type == PLAIT_COMPLEX_DOUBLE) {
        add_picked(combine_double, sizeof(double), job, which);
    } else if (type == PLAIT_FLOAT || type == PLAIT_COMPLEX_FLOAT) {
        add_picked(combine_float, sizeof(float), job, which);
    } else if (type == PLAIT_INT32) {
        add_picked(combine_int32, sizeof(int32_t), job, which);
    } else {
        add_picked(combine_int64, sizeof(int64_t), job, which);
    }
}
