/*
 * The arithmetic of one axis. Indices are relative to the view that the axis describes.
 *
 * A regular axis puts index g at position align + max(0, g - lead), so `lead` lengthens the first
 * block. An irregular axis is cut into pieces, and align is where the view starts in them. Its
 * cuts_ is a list, or plait_even_slabs if the pieces follow from their total length.
 */
#ifndef PLAIT_AXIS_H
#define PLAIT_AXIS_H

#include "mesh/mesh.h"

#include <plait/dist.h>

#define LARGEST_EXTENT (INT64_C(1) << 60U)

typedef struct plait_cuts {
    interned kept;
    int64_t pieces;
    int64_t *starts; /* pieces + 1 */
    /* The rest is NULL if piece i belongs to part i. */
    int *owners;     /* the part of each piece */
    int *by_part;    /* the pieces, sorted by part */
    int64_t *before; /* for each piece, how many indices its part has before it */
    int64_t *firsts; /* where each part begins in by_part; parts + 1 */
} plait_cuts;

/* All zeroes. Only its address matters. */
extern plait_cuts plait_even_slabs;

static inline plait_axis even_slabs(int64_t parts, int64_t length)
{
    return (plait_axis){
        .length = length, .parts_ = parts, .cuts_ = &plait_even_slabs, .slabs_length_ = length};
}

/* NULL if the axis has none. */
static inline interned *axis_list(const plait_axis *axis)
{
    return axis->cuts_ && axis->cuts_ != &plait_even_slabs ? &axis->cuts_->kept : NULL;
}

/* Also true if the axis has none. */
static inline bool list_is_alive(const plait_axis *axis)
{
    return !axis_list(axis) || serial_of(&axis->cuts_->kept.life) == axis->cuts_serial_;
}

int64_t plait_over_parts(const plait_mesh *mesh, plait_over over);
/* The set of mesh dimensions that `over` uses. */
unsigned plait_over_uses(plait_over over);

/* An irregular axis of `parts` parts. With NULL owners, piece i is part i. It has a list,
 * which the caller gives up with plait_axis_free. */
plait_axis plait_axis_cut(plait_mesh *mesh, int64_t parts, int64_t pieces, const int64_t *cuts,
                          const int *owners);

/* The pieces of an irregular axis, in the positions of the whole axis. A piece past the last one
 * starts at the end. */
int64_t plait_piece_count(const plait_axis *axis);
int64_t plait_piece_start(const plait_axis *axis, int64_t piece);
int64_t plait_piece_part(const plait_axis *axis, int64_t piece);
int64_t plait_piece_at(const plait_axis *axis, int64_t position);
/* Whether two axes of one mesh are both regular, or are views of the same pieces. */
bool plait_axes_cut_alike(const plait_axis *a, const plait_axis *b);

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

static inline plait_axis axis_with_fault(plait_fault fault)
{
    return (plait_axis){.block = 1, .over = PLAIT_WHOLE, .parts_ = 1, .fault_ = fault};
}

static inline plait_axis faulty_axis(const char *format, int64_t value, int64_t limit)
{
    return axis_with_fault((plait_fault){format, value, limit});
}

#endif
