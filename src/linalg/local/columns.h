/* Level 2 on a real staircase whose columns are contiguous. They have all lengths, so BLAS could
 * only take them one call at a time, or in padded pieces. */
#ifndef PLAIT_LINALG_COLUMNS_H
#define PLAIT_LINALG_COLUMNS_H

#include "base/simd.h"
#include "linalg/local/stairs.h"

enum { PLAIT_SIMD_BYTES = 32 };

/* The staircase is not empty. The operands that lie beside its rows have contiguous columns too,
 * and are read fastest if they are aligned as it is. */
typedef struct plait_column_kernels {
    /* c_by_rows += alpha * A * b_by_cols and c_by_cols += alpha * A^T * b_by_rows, in one pass.
     * Either is left out if its c is empty. */
    void (*add_products)(const plait_stairs *a, double alpha, const plait_both_ways *vectors);
    /* A += alpha * left * right^T, where both have one column, or two. */
    void (*update)(const plait_stairs *a, double alpha, plait_dense left, plait_dense right);
} plait_column_kernels;

/* NULL for a complex type. The bits of the results depend neither on the level, which the CPU must
 * have, nor on where the operands lie in memory. */
const plait_column_kernels *plait_column_kernels_for(const plait_routines *routines,
                                                     simd_level level);

#endif
