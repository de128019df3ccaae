/* Level 2 on a real staircase whose columns are contiguous. They have all lengths, so BLAS could
 * only take them one call at a time, or in padded pieces. */
#ifndef PLAIT_LINALG_COLUMNS_H
#define PLAIT_LINALG_COLUMNS_H

#include "linalg/local/stairs.h"

/* The operands that lie beside the rows have contiguous columns too. */
typedef struct plait_column_kernels {
    /* c_by_rows += alpha * A * b_by_cols and c_by_cols += alpha * A^T * b_by_rows, in one pass. */
    void (*add_both_ways)(const plait_stairs *a, double alpha, const plait_both_ways *vectors);
    /* A += alpha * left * right^T, where both have one column, or two. */
    void (*update)(const plait_stairs *a, double alpha, plait_dense left, plait_dense right);
} plait_column_kernels;

/* NULL for a complex type. The bits of the results do not depend on the CPU. */
const plait_column_kernels *plait_column_kernels_for(plait_type type);

#endif
