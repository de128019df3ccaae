/* Symmetric algorithms need the same panel beside the rows and beside the columns of a matrix. On a
 * mesh of one row or column, it travels only once. */
#ifndef PLAIT_LINALG_PAIR_H
#define PLAIT_LINALG_PAIR_H

#include "linalg/job/layouts.h"

/* Two buffers. They hold one source, or two side by side: [A, B] by rows, and [B, A] by columns. */
typedef struct plait_panel_pair {
    plait_array by_rows, by_cols;
    int count;
    bool conjugated; /* by_cols holds the conjugates */
} plait_panel_pair;

void plait_pair_fetch(plait_small_batch *batch, const plait_panel_pair *pair,
                      const plait_array *sources);
/* Local, once the batch has been delivered. */
void plait_pair_complete(const plait_panel_pair *pair);

#endif
