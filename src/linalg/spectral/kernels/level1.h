/* Arithmetic on contiguous columns that gives the same bits on every CPU, which BLAS does not. All
 * ranks compute each reflector for themselves, and would fall out of step if they rounded apart. */
#ifndef PLAIT_SPECTRAL_LEVEL1_H
#define PLAIT_SPECTRAL_LEVEL1_H

#include "linalg/local/dense.h"

/* x^H y */
plait_scalar plait_column_dot(plait_dense x, plait_dense y);
/* z = alpha * x + beta * y. Any of them may be the same column. */
void plait_column_combine(plait_scalar alpha, plait_dense x, plait_scalar beta, plait_dense y,
                          plait_dense z);
/* The largest real or imaginary part, without its sign. A NaN counts as infinite. */
double plait_column_largest(plait_dense x);
/* (x, y) = (c x + s y, c y - s x), for real columns. */
void plait_column_rotate(plait_dense x, plait_dense y, double c, double s);

#endif
