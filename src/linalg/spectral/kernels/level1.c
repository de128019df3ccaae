#include "linalg/spectral/kernels/level1.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#define REAL float
#define BITS uint32_t
#define NAME(name) name##_float
#include "linalg/spectral/kernels/level1.inc"

#define REAL double
#define BITS uint64_t
#define NAME(name) name##_double
#include "linalg/spectral/kernels/level1.inc"

static int64_t reals_in(plait_dense x)
{
    return x.routines->is_complex ? 2 * x.rows : x.rows;
}

static bool is_single(plait_dense x)
{
    return x.routines->size == (x.routines->is_complex ? 2 : 1) * (int64_t)sizeof(float);
}

plait_scalar plait_column_dot(plait_dense x, plait_dense y)
{
    const void *left = x.data, *right = y.data;
    return is_single(x) ? dot_float(reals_in(x), x.routines->is_complex, left, right)
                        : dot_double(reals_in(x), x.routines->is_complex, left, right);
}

void plait_column_combine(plait_scalar alpha, plait_dense x, plait_scalar beta, plait_dense y,
                          plait_dense z)
{
    const void *left = x.data, *right = y.data;
    if (is_single(x))
        combine_float(reals_in(x), alpha, left, beta, right, (void *)z.data);
    else
        combine_double(reals_in(x), alpha, left, beta, right, (void *)z.data);
}

double plait_column_largest(plait_dense x)
{
    const void *entries = x.data;
    return is_single(x) ? largest_float(reals_in(x), entries)
                        : largest_double(reals_in(x), entries);
}

void plait_column_rotate(plait_dense x, plait_dense y, double c, double s)
{
    if (is_single(x))
        rotate_float(x.rows, (void *)x.data, (void *)y.data, (float)c, (float)s);
    else
        rotate_double(x.rows, (void *)x.data, (void *)y.data, c, s);
}
