/* Where an array's cells are stored. */
#ifndef PLAIT_ARRAY_PRIVATE_H
#define PLAIT_ARRAY_PRIVATE_H

#include "base/types.h"
#include "dist/storage.h"

/* The entries (i, j) with lowest <= j - i <= highest. */
typedef struct band {
    int64_t lowest, highest;
} band;

/* Beyond every j - i, with room to add an index. */
#define NO_BOUND (2 * LARGEST_EXTENT)

static inline band band_of(const plait_array *a)
{
    return (band){a->lowest_, a->highest_};
}

/* Whether the band leaves any entries out. */
static inline bool is_trapezoid(const plait_array *a)
{
    const int64_t rows = a->dist.rows;
    const int64_t cols = a->dist.cols;
    return rows > 0 && cols > 0 && (a->lowest_ > 1 - rows || a->highest_ < cols - 1);
}

/* Also true of a wrap, of whose memory plait knows nothing. */
static inline bool storage_is_alive(const plait_array *a)
{
    return !a->storage_ || serial_of(&a->storage_->life) == a->storage_serial_;
}

static inline bool array_is_sound(const plait_array *a)
{
    return dist_is_sound(&a->dist) && storage_is_alive(a);
}

/* Keeps the mesh, the lists and any storage of plait's own, of a sound array, until the same value
 * is released. If the program frees the array meanwhile, the value is no longer sound, but its
 * cells can still be found, read and written. In storage.c. */
void plait_array_retain(const plait_array *a);
void plait_array_release(const plait_array *a);

/* An array without storage yet. */
plait_array plait_array_blank(plait_dist dist, plait_type type);

/* Fails, naming the array, if it is faulty or cannot be used in this way. */
plait_status plait_operand_check(const char *name, const plait_array *a, bool written);
/* Lists what must be equal on all ranks. */
void plait_array_list(signature *fields, const char *name, const plait_array *a);

/* The storage of a cell that this rank holds, from its first entry in the view. */
plait_tile plait_cell_tile(const plait_array *a, cell held);

#endif
