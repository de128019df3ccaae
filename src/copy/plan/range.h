/* A 64-bit integer that does not fit 32 bits would wrap around. So a plan that narrows integers
 * looks at all that it will read, before it writes anything. */
#ifndef PLAIT_RANGE_H
#define PLAIT_RANGE_H

#include "copy/plan/pieces.h"

static inline bool narrows_integers(const phase *self)
{
    return self->types[SOURCE] == PLAIT_INT64 && self->types[TARGET] == PLAIT_INT32;
}

/* Finds the largest value on this rank, and the complement of the smallest, so that ranks can take
 * the maximum of both. */
void plait_range_find(const plait_plan *plan, const workspace *work, int64_t extremes[2]);

static inline bool range_fits(const int64_t extremes[2])
{
    return extremes[0] <= INT32_MAX && extremes[1] <= INT32_MAX;
}

/* Fails with a value that does not fit. */
plait_status plait_range_check(const int64_t extremes[2]);

#endif
