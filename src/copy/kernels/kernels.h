/*
 * The loops that touch the data, once for each instruction set. Moves know only bytes; arithmetic
 * works on contiguous elements. All sets give the same bits.
 */
#ifndef PLAIT_KERNELS_H
#define PLAIT_KERNELS_H

#include "base/settings.h"
#include "base/types.h"

/* As in MPI: `count` stretches of `bytes` bytes, a step apart. It starts at offsets into a line of
 * the source and of the target. */
typedef struct hvector {
    int64_t from, to, bytes, count, from_step, to_step;
} hvector;

/* `count` pairs of lines, such as the columns of two matrices. Steps are in bytes. */
typedef struct lines {
    const byte *from;
    byte *to;
    int64_t count, from_step, to_step;
} lines;

/* Consecutive indices from `offset` on. They last until the next run's position in the list. */
typedef struct index_run {
    int64_t position, offset;
} index_run;

/* `count` slots of `bytes` bytes in a line, each at its index times `step`. The other line of the
 * pair has them without gaps. With neither indices nor runs, they are slots 0, 1, 2 ... */
typedef struct picks {
    const uint32_t *indices;
    int64_t count, step, bytes;
    const index_run *runs, *runs_end;
    int64_t first; /* the position to start at, in the first of the runs */
    /* For putting: the source's slots are picked too, by the same kind of list. */
    const struct picks *source;

    bool streaming; /* the target is better written past the caches */
    /* What is worth prefetching: */
    bool far_apart; /* the slots that come soon */
    bool advancing; /* what lies just after each slot */
    /* A sweep through the line, from an offset on, and of so many bytes for SWEEP_SLOTS slots. */
    int64_t sweep_start, sweep_pace;
} picks;

enum { SWEEP_SLOTS = 4096 };

/* A stretch of each line of a source, the first at `from`. */
typedef struct fragment {
    const byte *from;
    int64_t line_step, bytes;
} fragment;

/* y = alpha * x + beta * y, with x conjugated first if asked. An operand whose factor is 0 is not
 * read. If alpha is 0, beta must be too. */
typedef struct factors {
    plait_scalar alpha, beta;
    bool conjugate;
} factors;

/* An output may be one of the inputs, but may not overlap it otherwise. */
typedef struct arithmetic {
    void (*combine)(plait_op op, int64_t n, const void *left, const void *right, void *out);
    void (*scale)(const factors *by, int64_t n, const void *x, void *y);
    void (*convert)(plait_type from, int64_t n, const void *x, void *out);
} arithmetic;

/* How a kernel that merges sources writes its target. An interleaver either scales or streams. */
typedef struct final_write {
    void (*scale)(const factors *by, int64_t n, const void *x, void *y); /* or NULL */
    const factors *by;
    int64_t size; /* of an element */
    bool streams;
} final_write;

typedef void interleaver(const lines *job, const fragment *fragments, int count,
                         const final_write *how);

typedef void copier(const lines *job, const hvector *hvectors, int count);

enum { MOST_INTERLEAVED = 16, MOST_SHUFFLE_STEPS = 1024, MOST_SHUFFLE_LANES = 32 * KIB };
enum { PICKED = 0x80 };

/* What one instruction permutes: a window of lanes. Both are in bytes, and 0 if there is none. */
typedef struct shuffle_shape {
    int window, lane;
} shuffle_shape;

/* Loads a window of one source, and picks some of its lanes for a window of the target. */
typedef struct shuffle_step {
    int32_t from;
    uint8_t source;
    uint8_t advance; /* the window's bytes if this completes the target's, and else 0 */
} shuffle_step;

typedef struct shuffle_table {
    shuffle_shape shape;
    int sources, count;
    int64_t
        periods[MOST_INTERLEAVED]; /* the steps repeat so many bytes further on in each source */
    shuffle_step steps[MOST_SHUFFLE_STEPS];
    /* For each step and each lane of the target: PICKED plus a lane of the source, or 0. */
    byte origins[MOST_SHUFFLE_LANES];
} shuffle_table;

typedef struct kernel_set {
    const char *name;
    /* Applies all hvectors to each pair of lines. */
    copier *copy;
    /* The same, writing long stretches past the caches. */
    copier *stream;
    /* Fills each target line from the fragments, one after the other. job->from is not used. */
    interleaver *interleave;
    /* The same from transposed sources: a fragment's step is between its elements, and the next
     * target line has the elements next to them. Their size is 4, 8 or 16. */
    interleaver *interleave_transposed;
    /* Element j of source line i becomes element i of target line j, for j < length. */
    void (*transpose)(const lines *job, int64_t length, int64_t element_size);
    shuffle_shape (*shuffle_shape_for)(int64_t element_size);
    /* Fills so many bytes of each target line. A source's fragment is all that may be read of it.
     */
    void (*shuffle)(const lines *job, int64_t bytes, const shuffle_table *table,
                    const fragment *sources, const final_write *how);
    /* `take` picks in the source, the others in the target, one slot after the other. */
    void (*take)(const lines *job, const picks *which);
    void (*put)(const lines *job, const picks *which);
    void (*put_combined)(const lines *job, const picks *which, plait_type type, plait_op op);
    arithmetic numbers[TYPE_COUNT - 1]; /* bytes have none */
} kernel_set;

extern const kernel_set plait_kernels_portable, plait_kernels_avx2, plait_kernels_avx512;

/* The widest set that is allowed and that this CPU can run. */
const kernel_set *plait_kernels_select(simd_level widest);

/* An address to prefetch, which may lie outside any array. */
static inline const byte *beyond(const byte *base, int64_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const byte *)((uintptr_t)base + (uintptr_t)offset);
}

/* The hardware follows long stretches, but loses its way among short ones. */
static inline void prefetch(const byte *from, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += CACHE_LINE)
        __builtin_prefetch(beyond(from, done));
}

/* Other cores may not see what has been written past the caches until after a fence. It waits for
 * memory, so kernels leave it to whoever hands the data over. */
static inline void store_fence(void)
{
#ifdef __SSE2__
    __builtin_ia32_sfence();
#endif
}

static inline const arithmetic *numbers_of(const kernel_set *kernels, plait_type type)
{
    return &kernels->numbers[type - PLAIT_FLOAT];
}

#endif
