/* The lengths of some axes, and the order of their entries in a file. */
#ifndef PLAIT_IO_SHAPE_H
#define PLAIT_IO_SHAPE_H

#include "base/basics.h"

#include <plait/mesh.h>

enum { MOST_FILE_AXES = 6 };
#define LONGEST_FILE_AXIS (INT64_C(1) << 60)

typedef struct shape {
    int axes;
    int64_t lengths[MOST_FILE_AXES];
} shape;

/* The axis whose index runs n-th fastest, from 0. */
static inline int nth_fastest(const shape *of, plait_order order, int n)
{
    return order == PLAIT_COL_MAJOR ? n : of->axes - 1 - n;
}

/* INT64_MAX if there are more. */
int64_t plait_shape_entries(const shape *of);

/* How many entries come before the one with these indices. */
int64_t plait_shape_position(const shape *of, plait_order order, const int64_t *indices);

shape plait_shape_without_unit_axes(const shape *of);

/* Fails unless what a file has fills a target. If they differ in their numbers of axes, those of
 * length 1 do not count, so a vector fills a row as well as a column. */
plait_status plait_shape_check(const shape *found, const shape *wanted);

#endif
