/* Which eigenvalues a call asks for. */
#ifndef PLAIT_SPECTRAL_RANGE_H
#define PLAIT_SPECTRAL_RANGE_H

#include "linalg/job/job.h"

#include <plait/spectral.h>

/* Checks the range for a matrix of order n. Returns how many values it has, or -1 if that depends
 * on the matrix. */
int64_t plait_job_range(plait_job *job, plait_spectrum range, int64_t n);
/* The numbers of the ascending values that are in the range. */
plait_span plait_range_among(plait_spectrum range, const double *values, int64_t n);

#endif
