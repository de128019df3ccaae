/*
 * Dividing a block among the cells of an array. Rows and columns are sorted by part on their own,
 * so the work grows with the block's sides, and not with its area.
 */
#ifndef PLAIT_DIVIDE_H
#define PLAIT_DIVIDE_H

#include "assembly/finder.h"
#include "assembly/sub_block.h"
#include "base/pool.h"

/* The entries of a block that fall into one cell. */
typedef struct portion {
    cell which;
    sub_block in_cell, in_block;
} portion;

/* Returns false to stop. */
typedef bool portion_taker(void *taker, const portion *each);

typedef struct divider divider;

/* Returns NULL without memory. */
divider *plait_divider_create(const plait_array *a, finder finders[2], pool *memory);

/* Hands over the portions of a block whose indices are in range. Returns false if stopped. */
bool plait_divide(divider *self, const plait_indices block[2], portion_taker *take, void *taker);

#endif
