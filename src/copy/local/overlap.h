/* Finding out which arrays share memory, in time that grows about as fast as their number. */
#ifndef PLAIT_OVERLAP_H
#define PLAIT_OVERLAP_H

#include "base/basics.h"

typedef struct interval {
    uintptr_t begin, end;
} interval;

/* The addresses between which a matrix lies, for steps in bytes. It may be empty. */
static inline interval hull_of_matrix(const void *data, int64_t size, const int64_t lengths[2],
                                      const int64_t steps[2])
{
    if (size == 0 || lengths[0] == 0 || lengths[1] == 0)
        return (interval){0, 0};
    const int64_t last = (lengths[0] - 1) * steps[0] + (lengths[1] - 1) * steps[1];
    return (interval){(uintptr_t)data, (uintptr_t)data + (uintptr_t)(last + size)};
}

static inline bool intervals_meet(interval a, interval b)
{
    return a.begin < b.end && b.begin < a.end;
}

/* The memory of one local array: `count` lines, by increasing address, within `hull`. */
typedef struct footprint {
    interval hull;
    int64_t count;
    int64_t step;        /* between lines of equal length; 0 if they must be asked for */
    int32_t owner, part; /* the caller's */
    bool written;
} footprint;

/* The footprint of `count` lines of `length` bytes. */
static inline footprint regular_footprint(const void *data, int64_t length, int64_t count,
                                          int64_t step)
{
    const uintptr_t begin = (uintptr_t)data;
    const interval hull = {begin, begin + (uintptr_t)((count - 1) * step + length)};
    return step == length ? (footprint){hull, .count = 1, .step = 1}
                          : (footprint){hull, .count = count, .step = max64(1, step)};
}

typedef struct overlap_search {
    footprint *footprints; /* which are reordered */
    int64_t count;
    /* A line of a footprint without a step. It may be empty. */
    interval (*line)(const footprint *of, int64_t index, const void *data);
    /* Told, maybe often, of each footprint that is only read and that a written one meets. */
    void (*is_overwritten)(const footprint *read, void *data);
    void *data;

    bool clash;        /* the outcome: two written footprints meet, */
    int32_t owners[2]; /* and these are their owners */
} overlap_search;

/* Returns false without memory. */
bool plait_find_overlaps(overlap_search *self);

#endif
