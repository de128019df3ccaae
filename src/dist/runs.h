/*
 * The indices that a part of the source's axis shares with a part of the target's. All planning
 * comes down to this. The list covers one period of the two axes, and repeats within it are kept
 * as counts, so its size does not depend on the array's.
 */
#ifndef PLAIT_RUNS_H
#define PLAIT_RUNS_H

#include "base/pool.h"
#include "dist/axis.h"

/* An index has four numbers: in the source's part, in the target's, in the whole axis, and
 * among the common indices, which is how it lies in a message. */
typedef enum { SOURCE, TARGET, GLOBAL, PACKED, NUMBERINGS } numbering;

/* `count` stretches of `length` indices. The first starts at `at`, and they are `step` apart. */
typedef struct run {
    int64_t length, count;
    int64_t at[NUMBERINGS], step[NUMBERINGS];
    int64_t part; /* of the other axis */
} run;

typedef struct run_list {
    int64_t part; /* of the other axis */
    int64_t size; /* indices in all */
    const run *runs;
    int64_t count;
    int64_t head;      /* so many runs come first and do not repeat, as in a long first block */
    int64_t stretches; /* in the others */
    int64_t period[NUMBERINGS]; /* all 0 if the runs do not repeat */
    bool gapless[NUMBERINGS];
} run_list;

/* One list for each part of the other axis that shares an index, by increasing part. */
typedef struct meeting {
    const run_list *lists;
    int64_t count;
} meeting;

/* Meets one part of axes[side] with all parts of the other. Returns false without memory. */
bool plait_axes_meet(const plait_axis axes[2], numbering side, int64_t part, pool *memory,
                     meeting *met);

/* The indices 0 .. size, the same in every numbering. The list points to `only`. */
run_list plait_runs_plain(int64_t size, run *only);

/* A place in a list: an offset into one stretch of one run in one period. */
typedef struct run_cursor {
    int64_t period, run, stretch, offset;
} run_cursor;

run_cursor plait_runs_seek(const run_list *common, int64_t packed);

static inline int64_t cursor_number(const run_list *common, run_cursor place, numbering wanted)
{
    const run *const current = &common->runs[place.run];
    return place.period * common->period[wanted] + current->at[wanted] +
           place.stretch * current->step[wanted] + place.offset;
}

/* Moves on to the start of a later stretch, which is at most the first of the next run. */
static inline void cursor_skip(const run_list *common, run_cursor *place, int64_t stretches)
{
    place->offset = 0;
    place->stretch += stretches;
    if (place->stretch < common->runs[place->run].count)
        return;
    place->stretch = 0;
    if (++place->run == common->count)
        *place = (run_cursor){.period = place->period + 1, .run = common->head};
}

/* Another number of the packed-th common index. */
int64_t plait_runs_number(const run_list *common, int64_t packed, numbering wanted);
/* How many common indices have a number below `limit`. */
int64_t plait_runs_below(const run_list *common, numbering by, int64_t limit);

#endif
