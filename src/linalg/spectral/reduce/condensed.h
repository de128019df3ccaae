/*
 * The reduction of a matrix to a real tridiagonal or bidiagonal one, by Householder reflectors.
 *
 * Each step multiplies all that is left of the matrix by a vector, so it waits for memory and for
 * the other ranks. To wait less, ranks hold whole columns and all keep the step's vectors. A step
 * then reads the matrix once, and has a single sum over the ranks.
 */
#ifndef PLAIT_SPECTRAL_CONDENSED_H
#define PLAIT_SPECTRAL_CONDENSED_H

#include "linalg/factor/factor.h"
#include "linalg/spectral/kernels/kernels.h"

typedef struct plait_condensed {
    plait_array matrix; /* a view of `padded`: first the input, and then the reflectors' vectors */
    plait_array padded;
    /* On every rank of the job, one for each column. */
    double *diagonal, *off_diagonal;
    plait_scalar *left_tau, *right_tau;
    plait_scalar *qr_tau; /* for a QR factorisation that comes first */
    plait_workspace space;
} plait_condensed;

static inline int64_t plait_padded_length(int64_t length)
{
    return (length + PLAIT_PADDING - 1) / PLAIT_PADDING * PLAIT_PADDING;
}

/* ---- condensed.c ----------------------------------------------------------------------- */

/* Collective. Makes room for an m x n matrix on the first operand's mesh, where m >= n >= 1. False,
 * with nothing to close, if the job has failed. */
bool plait_condensed_open(plait_job *job, int64_t m, int64_t n, plait_condensed *condensed);
void plait_condensed_close(plait_condensed *condensed);

/* Collective. c = Q * c, where the reflectors of Q have the columns of `vectors`, and act on as
 * many of the last rows of c as those are long. With `conjugated`, it uses the conjugate of Q. */
void plait_transform_back(plait_job *job, plait_array vectors, plait_scalar *tau, bool conjugated,
                          plait_array c);

/* ---- scaling.c: for column-major working copies ---------------------------------------- */

/* Collective. The largest real or imaginary part. If that is not finite, the job fails. */
double plait_check_finite(plait_job *job, const char *name, plait_array a);
/* Local. Divides a by the power of two that brings its largest part near 1, so that no square can
 * overflow and none that matters can underflow. Returns the exponent. */
int plait_normalise(plait_array a, double largest);

/* ---- phases.c and bidiagonal.c: collective over the matrix's mesh alone ---------------- */

/* Q^H A Q = T, from the lower triangle of a normalised A. The vectors of Q are left below the
 * diagonal, and its factors in left_tau. */
void plait_tridiagonalise(plait_job *job, plait_condensed *condensed);
/* Q^H A P = B, upper bidiagonal, for a normalised A. The vectors of Q are left in the columns from
 * the diagonal down, and those of P in the rows right of it. */
void plait_bidiagonalise(plait_job *job, plait_condensed *condensed);

#endif
