/* A patch of a trapezoid travels as strips of columns, each cut down to the rows that meet the
 * band. Only the last write follows the band's edge exactly. */
#ifndef PLAIT_TRAPEZOID_H
#define PLAIT_TRAPEZOID_H

#include "copy/local/patch.h"

/* The part of one of the patch's columns that lies in the band. */
patch plait_column_in_band(const patch *self, band entries, int64_t col);

/* How many entries travel. */
int64_t plait_trapezoid_entries(const patch *self, band entries);

/* Like plait_patch_transform, for the calling thread's share of the strips. Regions that are
 * numbered by PACKED hold all strips one after the other, along `inner`, and are used up. */
void plait_trapezoid_move(const workspace *work, const patch *self, band entries, int inner,
                          int count, region *from, const transform *how, region *to);

#endif
