/*
 * The arithmetic of one axis. Indices are relative to the view that the axis describes.
 *
 * A regular axis puts index g at position align + max(0, g - lead), so `lead` lengthens the first
 * block. An irregular axis has a list of cuts, and align is where the view starts in it.
 */
#ifndef PLAIT_AXIS_H
#define PLAIT_AXIS_H

#include "mesh/mesh.h"

#include <plait/dist.h>

#define LARGEST_EXTENT (INT64_C(1) << 60U)

typedef struct plait_cuts {
    interned kept;
    const plait_mesh *mesh;
    int64_t pieces;
    int64_t *starts;  /* pieces + 1 */
    int64_t *owners;  /* the part of each piece */
    int64_t *before;  /* for each piece, how many indices its part has before it */
    int64_t *by_part; /* the pieces, sorted by part */
    int64_t *firsts;  /* where each part begins in by_part; parts + 1 */
} plait_cuts;

int64_t plait_over_parts(const plait_mesh *mesh, plait_over over);
/* The set of mesh dimensions that `over` uses. */
unsigned plait_over_uses(plait_over over);

/* An irregular axis of `parts` parts. With NULL owners, piece i is part i. */
plait_axis plait_axis_cut(plait_mesh *mesh, int64_t parts, int64_t pieces, const int64_t *cuts,
                          const int *owners);

int64_t plait_axis_part(const plait_axis *axis, int64_t index);
/* The ends of the block that holds `index`, within the axis. */
int64_t plait_axis_block_begin(const plait_axis *axis, int64_t index);
int64_t plait_axis_block_end(const plait_axis *axis, int64_t index);
/* How many indices of the part lie below `index`: for one of its own, the local index. */
int64_t plait_axis_before(const plait_axis *axis, int64_t part, int64_t index);
int64_t plait_axis_count(const plait_axis *axis, int64_t part);
/* The inverse of plait_axis_before. Past the part's last index, the axis's length. */
int64_t plait_axis_global(const plait_axis *axis, int64_t part, int64_t local);
/* The part's first index from `index` on, or the axis's length. */
int64_t plait_axis_next(const plait_axis *axis, int64_t part, int64_t index);
/* The count of the largest part. */
int64_t plait_axis_largest(const plait_axis *axis);
/* The distance between two blocks of a part; INT64_MAX if the axis does not repeat. */
int64_t plait_axis_period(const plait_axis *axis);

plait_axis plait_axis_window(plait_axis axis, int64_t first, int64_t length);

static inline plait_axis faulty_axis(const char *format, int64_t value, int64_t limit)
{
    return (plait_axis){
        .block = 1, .over = PLAIT_WHOLE, .parts_ = 1, .fault_ = {format, value, limit}};
}

#endif
