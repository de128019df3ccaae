#include "linalg/spectral/range.h"

#include <inttypes.h>
#include <math.h>

plait_spectrum plait_spectrum_all(void)
{
    return (plait_spectrum){.selection = PLAIT_ALL_VALUES};
}

plait_spectrum plait_spectrum_by_index(int64_t first, int64_t count)
{
    return (plait_spectrum){.selection = PLAIT_BY_INDEX, .first = first, .count = count};
}

plait_spectrum plait_spectrum_by_value(double lower, double upper)
{
    return (plait_spectrum){.selection = PLAIT_BY_VALUE, .lower = lower, .upper = upper};
}

int64_t plait_job_range(plait_job *job, plait_spectrum range, int64_t n)
{
    plait_job_value(job, "the range's selection", range.selection);
    plait_job_value(job, "the range's first", (double)range.first);
    plait_job_value(job, "the range's count", (double)range.count);
    plait_job_value(job, "the range's lower", range.lower);
    plait_job_value(job, "the range's upper", range.upper);
    if (range.selection == PLAIT_BY_INDEX) {
        plait_job_require(job,
                          range.first >= 0 && range.count >= 0 && range.count <= n - range.first,
                          "the range has %" PRId64 " eigenvalues from number %" PRId64
                          " on, but there are %" PRId64,
                          range.count, range.first, n);
        return range.count;
    }
    if (range.selection == PLAIT_BY_VALUE) {
        plait_job_require(job, islessequal(range.lower, range.upper),
                          "the range is from %g to %g, but must have lower <= upper", range.lower,
                          range.upper);
        return -1;
    }
    plait_job_require(job, range.selection == PLAIT_ALL_VALUES,
                      "the range's selection is %d, which is not a plait_selection",
                      (int)range.selection);
    return n;
}

static int64_t count_up_to(double bound, const double *values, int64_t n)
{
    int64_t count = 0;
    while (count < n && values[count] <= bound)
        count++;
    return count;
}

plait_span plait_range_among(plait_spectrum range, const double *values, int64_t n)
{
    if (range.selection == PLAIT_BY_INDEX)
        return (plait_span){range.first, range.first + range.count};
    if (range.selection == PLAIT_BY_VALUE)
        return (plait_span){count_up_to(range.lower, values, n),
                            count_up_to(range.upper, values, n)};
    return (plait_span){0, n};
}
