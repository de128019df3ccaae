/* From a generalised eigenproblem with B = L L^H to a standard one, and back. */
#ifndef PLAIT_SPECTRAL_PENCIL_H
#define PLAIT_SPECTRAL_PENCIL_H

#include "linalg/blas/algorithms.h"

#include <plait/spectral.h>

void plait_job_pencil(plait_job *job, plait_pencil pencil);
/* Checks a like plait_job_lower_half. Returns the lower triangle of the Hermitian matrix, or of the
 * Cholesky factor L, that a stands for. */
plait_array plait_job_hermitian(plait_job *job, const char *name, plait_array a);

/* All collective. `a` and `l` are lower triangles. */

/* Replaces a, a grid without duplicates, with the standard form. */
void plait_standardise(plait_job *job, plait_pencil pencil, plait_array a, plait_array l);
/* Turns eigenvectors of the standard form into the pencil's. */
void plait_pencil_vectors(plait_job *job, plait_pencil pencil, plait_array l, plait_array z);

#endif
