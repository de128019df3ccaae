/* The kernels that follow a list of indices. They inline the moves and the arithmetic above. */

enum {
    GROUP = 64,        /* slots, which fill whole cache lines whatever their size */
    RUNS_AHEAD = 8,    /* are being fetched */
    RUN_HEAD = 1024,   /* bytes, after which the hardware follows a run by itself */
    STREAMED_RUN = 256 /* bytes; a shorter run has too few whole cache lines */
};

typedef void combiner(plait_op op, int64_t n, const void *left, const void *right, void *out);

/* What is done to each slot. With constant fields, it becomes a few instructions. */
typedef struct treatment {
    bool taking; /* the source is indexed, not the target */
    int64_t bytes;
    combiner *combine; /* NULL to copy */
    plait_op op;
    int64_t elements;
    int64_t few; /* unless 0, the size of the elements, which are too few for vectors */
} treatment;

ALWAYS_INLINE void treat(const treatment how, byte *slot, byte *dense)
{
    const byte *const from = how.taking ? slot : dense;
    byte *const to = how.taking ? dense : slot;
    if (how.few)
        for (int64_t at = 0; at < how.bytes; at += how.few)
            how.combine(how.op, 1, to + at, from + at, to + at);
    else if (how.combine)
        how.combine(how.op, how.elements, to, from, to);
    else if (__builtin_constant_p(how.bytes))
        memcpy(to, from, (size_t)how.bytes);
    else if (how.bytes <= 32)
        move_by_ends(from, to, how.bytes);
    else
        move_bytes(from, to, how.bytes);
}

/* Asks for what the group after slot k will need. GCC drops a call that only prefetches, unless it
 * is inlined. */
ALWAYS_INLINE void fetch_ahead(const picks *which, const byte *slots, int64_t k)
{
    if (which->sweep_pace > 0) {
        prefetch(slots + which->sweep_start + k * which->sweep_pace / SWEEP_SLOTS,
                 GROUP * which->sweep_pace / SWEEP_SLOTS);
    } else if (which->far_apart && k + 2L * GROUP <= which->count) {
#pragma GCC unroll 4
        for (int64_t i = k + GROUP; i < k + 2L * GROUP; i++)
            __builtin_prefetch(slots + which->indices[i] * which->step);
        for (int64_t i = k + GROUP; which->bytes > LARGEST_ELEMENT && i < k + 2L * GROUP; i++)
            __builtin_prefetch(slots + which->indices[i] * which->step + which->bytes - 1);
    }
}

/* How many slots lie before the first that starts a cache line; GROUP if none does. */
static int64_t slots_before_line(const byte *dense, int64_t bytes)
{
    int64_t count = 0;
    while (count < GROUP && (uintptr_t)(dense + count * bytes) % CACHE_LINE != 0)
        count++;
    return count;
}

ALWAYS_INLINE void treat_indices(const treatment how, const picks *which, byte *slots, byte *dense)
{
    _Alignas(CACHE_LINE) byte collected[GROUP * CACHE_LINE];
    const int64_t step = which->step;
    const bool may_stream =
        how.taking && which->streaming && how.bytes <= CACHE_LINE && which->count > GROUP;
    const int64_t head = may_stream ? slots_before_line(dense, how.bytes) : GROUP;
    for (int64_t k = 0, count = head; k < which->count; k += count, count = GROUP) {
        count = min64(count, which->count - k);
        const bool streams = how.taking && head < GROUP && count == GROUP;
        const uint32_t *const indices = which->indices ? which->indices + k : NULL;
        byte *const group = streams ? collected : dense + k * how.bytes;
        fetch_ahead(which, slots, k);
#pragma GCC unroll 4
        for (int64_t i = 0; indices && i < count; i++)
            treat(how, slots + indices[i] * step, group + i * how.bytes);
        for (int64_t i = 0; !indices && i < count; i++)
            treat(how, slots + (k + i) * step, group + i * how.bytes);
        for (int64_t at = 0; streams && at < GROUP * how.bytes; at += VECTOR_BYTES)
            store_past_cache(dense + k * how.bytes + at, load(collected + at));
    }
}

ALWAYS_INLINE void treat_pairs(const treatment how, const picks *which, byte *slots, byte *source)
{
    const picks all = *which;
#pragma GCC unroll 4
    for (int64_t k = 0; k < all.count; k++)
        treat(how, slots + all.indices[k] * all.step, source + all.sources[k] * all.source_step);
}

/* A run takes long enough that one copy of this loop serves all treatments. */
static void treat_runs(treatment how, const picks *which, byte *slots, byte *dense)
{
    const picks all = *which;
    const bool may_stream = !how.taking && !how.combine && all.streaming;
    const int64_t last = all.first + all.count;
    const index_run *each = all.runs;
    for (int64_t k = all.first; k < last; k = (++each)->position) {
        if (all.far_apart && all.runs_end - each > RUNS_AHEAD) {
            const index_run *const later = each + RUNS_AHEAD;
            const byte *const start = slots + later->offset * how.bytes;
            const int64_t bytes = (later[1].position - later->position) * how.bytes;
            prefetch(start, may_stream && bytes >= STREAMED_RUN ? 1 : min64(bytes, RUN_HEAD));
            prefetch(start + bytes - 1, 1);
        }
        const int64_t length = min64(each[1].position, last) - k;
        byte *const run_slots = slots + (each->offset + k - each->position) * how.bytes;
        byte *const run_dense = dense + (k - all.first) * how.bytes;
        const int64_t bytes = length * how.bytes;
        if (how.combine)
            how.combine(how.op, length * how.elements, run_slots, run_dense, run_slots);
        else if (may_stream && bytes >= STREAMED_RUN)
            stream_bytes(run_dense, run_slots, bytes);
        else
            move_bytes(how.taking ? run_slots : run_dense, how.taking ? run_dense : run_slots,
                       bytes);
    }
}

ALWAYS_INLINE void treat_lines(const treatment how, const lines *job, const picks *which)
{
    const lines all = *job;
    for (int64_t line = 0; line < all.count; line++) {
        byte *const from = (byte *)all.from + line * all.from_step;
        byte *const to = all.to + line * all.to_step;
        byte *const slots = how.taking ? from : to;
        byte *const dense = how.taking ? to : from;
        if (!how.taking && which->sources)
            treat_pairs(how, which, slots, dense);
        else if (which->runs)
            treat_runs(how, which, slots, dense);
        else
            treat_indices(how, which, slots, dense);
    }
    if (which->streaming)
        fence();
}

ALWAYS_INLINE void copy_picked(const bool taking, const lines *job, const picks *which)
{
    switch (which->bytes) {
    case 4:
        treat_lines((treatment){.taking = taking, .bytes = 4}, job, which);
        break;
    case 8:
        treat_lines((treatment){.taking = taking, .bytes = 8}, job, which);
        break;
    case 16:
        treat_lines((treatment){.taking = taking, .bytes = 16}, job, which);
        break;
    default:
        treat_lines((treatment){.taking = taking, .bytes = which->bytes}, job, which);
    }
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
    if (which->bytes == size)
        treat_lines((treatment){false, size, combine, PLAIT_SUM, 1, 0}, job, which);
    else
        treat_lines((treatment){false, which->bytes, combine, PLAIT_SUM, which->bytes / size, size},
                    job, which);
}

static void put_combined(const lines *job, const picks *which, plait_type type, plait_op op)
{
    if (op != PLAIT_SUM || which->bytes >= CACHE_LINE) {
        combiner *const combine = numbers_of(&KERNEL_SET, type)->combine;
        treat_lines((treatment){false, which->bytes, combine, op, which->bytes / size_of(type), 0},
                    job, which);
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
