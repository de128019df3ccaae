/*
 * A list of indices, classed once and stored in the smallest form that suits it. It is one block
 * without pointers, so it travels as it is.
 */
#ifndef PLAIT_INDEX_LIST_H
#define PLAIT_INDEX_LIST_H

#include "base/tuning.h"
#include "copy/kernels/kernels.h"

typedef enum { CONTIGUOUS, STRIDED, RUNS, GENERAL } list_class;

/* What is known of the order of the indices, which decides how their slots are prefetched. */
typedef enum {
    UNORDERED,
    RISING,
    BLOCKED,           /* sorted into blocks of slots */
    INTERLEAVED,       /* many runs, shuffled into each other */
    MOSTLY_INTERLEAVED /* the same, with repeats */
} list_order;

/* The indices are lowest + offset, with offsets from 0 to span - 1. */
typedef struct index_list {
    list_class form;
    list_order order;
    int64_t count, lowest, span;
    int64_t length, stride; /* STRIDED: runs of one length, whose starts rise evenly */
    int64_t run_count;
    int64_t block; /* BLOCKED: the slots in each */
    /* RUNS: run_count runs and an empty one follow. GENERAL: count offsets of 32 bits. */
} index_list;

static inline const index_run *runs_of(const index_list *self)
{
    return (const index_run *)(self + 1);
}

static inline const uint32_t *offsets_of(const index_list *self)
{
    return (const uint32_t *)(self + 1);
}

/* Returns NULL without memory. Release it with free(). */
index_list *plait_index_list_make(int64_t count, const int64_t *indices);
/* The same for rising indices that the caller has only counted so far. If its form is RUNS or
 * GENERAL, the caller must then write the runs or offsets after it. It has room for some more
 * offsets, so that they can be written several at a time. */
enum { SPARE_OFFSETS = 4 };
index_list *plait_index_list_rising(int64_t count, int64_t lowest, int64_t span, int64_t runs);
int64_t plait_index_list_bytes(const index_list *self);

/* The run that has this position, in a list of RUNS. */
const index_run *plait_index_list_find(const index_list *self, int64_t position);

void plait_index_list_expand(const index_list *self, int64_t *indices);

#endif
