/* Keeps a reduction away from both ends of the range. Scaling by a power of two is exact. */
#include "linalg/spectral/kernels/level1.h"
#include "linalg/spectral/reduce/condensed.h"

#include <math.h>
#include <stdlib.h>

double plait_check_finite(plait_job *job, const char *name, plait_array a)
{
    if (!plait_job_ok(job))
        return 0;
    const plait_stairs stairs = plait_stairs_of(a);
    double largest = 0;
    for (int64_t j = 0; j < stairs.share.cols; j++)
        largest = fmax(largest, plait_column_largest(plait_stairs_column(&stairs, j)));
    plait_job_combine(job, PLAIT_MAX, plait_list_on(a.dist.mesh, PLAIT_DOUBLE, 1, &largest));
    if (plait_job_ok(job) && isinf(largest))
        job->status =
            plait_fail(PLAIT_ERR_NUMERIC, "%s has an entry that is NaN or infinite", name);
    return plait_job_ok(job) ? largest : 0;
}

int plait_normalise(plait_array a, double largest)
{
    enum { NEAR_ONE = 8 };
    int exponent = 0;
    frexp(largest, &exponent);
    if (abs(exponent) <= NEAR_ONE)
        return 0;
    /* The whole factor may be out of range, but its halves are not. */
    const double halves[] = {ldexp(1, -exponent / 2), ldexp(1, exponent / 2 - exponent)};
    const plait_stairs stairs = plait_stairs_of(a);
    for (int64_t j = 0; j < stairs.share.cols; j++) {
        const plait_dense column = plait_stairs_column(&stairs, j);
        plait_column_combine(halves[0], column, 0, column, column);
        plait_column_combine(halves[1], column, 0, column, column);
    }
    return exponent;
}
