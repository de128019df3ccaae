/*
 * Eigenvalues and singular values, with or without vectors. All calls are collective, under the
 * rules of linalg.h.
 *
 * A symmetric or Hermitian matrix is given by one triangle, plait_lower(a, 0) or plait_upper(a, 0);
 * a whole square stands for its lower one. The imaginary parts of its diagonal are ignored. Values
 * are doubles for every type, and every rank of the meshes gets the same bits. An entry that is NaN
 * or infinite gives PLAIT_ERR_NUMERIC, as does a failure to converge; values and vectors are then
 * untouched.
 */
#ifndef PLAIT_SPECTRAL_H
#define PLAIT_SPECTRAL_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Which eigenvalues ----------------------------------------------------------------- */

typedef enum { PLAIT_ALL_VALUES = 761, PLAIT_BY_INDEX, PLAIT_BY_VALUE } plait_selection;

/* A part of the spectrum. Make it with one of the three calls below. */
typedef struct plait_spectrum {
    plait_selection selection;
    int64_t first, count;
    double lower, upper;
} plait_spectrum;

PLAIT_API plait_spectrum plait_spectrum_all(void);
/* `count` eigenvalues from number `first` on, where the lowest is number 0. */
PLAIT_API plait_spectrum plait_spectrum_by_index(int64_t first, int64_t count);
/* The eigenvalues with lower < value <= upper. Either bound may be infinite. */
PLAIT_API plait_spectrum plait_spectrum_by_value(double lower, double upper);

/* ---- a * z = value * z ----------------------------------------------------------------- */

/* The eigenvalues in the range, ascending. `values` needs room for them: for a range by value, as
 * many as a has rows. *found gets their number, unless it is NULL. a is only read. */
PLAIT_API plait_status plait_eigenvalues(plait_array a, plait_spectrum range, double *values,
                                         int64_t *found);
/* The same, with orthonormal eigenvectors in the first *found columns of z. Further columns are not
 * touched, and `values` needs no more room than z has columns. If z has too few, the result is
 * PLAIT_ERR_ARGUMENT, and for a range by value *found tells how many it needs. */
PLAIT_API plait_status plait_eigenvectors(plait_array a, plait_spectrum range, double *values,
                                          plait_array z, int64_t *found);

/* ---- The generalised problem, with a positive definite b ------------------------------- */

/* LAPACK's types 1, 2 and 3. */
typedef enum {
    PLAIT_AZ_BZ = 771, /* a * z = value * b * z, with z^H * b * z = I */
    PLAIT_ABZ_Z,       /* a * b * z = value * z, with z^H * b * z = I */
    PLAIT_BAZ_Z        /* b * a * z = value * z, with z^H * inv(b) * z = I */
} plait_pencil;

/* As above, and b is replaced with its factor, as by plait_cholesky. If b is not positive definite,
 * the result is PLAIT_ERR_NUMERIC with the column in *failed_at, which is otherwise -1. */
PLAIT_API plait_status plait_generalised_eigenvalues(plait_pencil pencil, plait_array a,
                                                     plait_array b, plait_spectrum range,
                                                     double *values, int64_t *found,
                                                     int64_t *failed_at);
PLAIT_API plait_status plait_generalised_eigenvectors(plait_pencil pencil, plait_array a,
                                                      plait_array b, plait_spectrum range,
                                                      double *values, plait_array z, int64_t *found,
                                                      int64_t *failed_at);

/* Replaces a's triangle with that of a matrix whose eigenvalues are the pencil's. `factor` is what
 * plait_cholesky made of b = L * L^H, or U^H * U with U = L^H. The result is inv(L) * a * inv(L)^H
 * for PLAIT_AZ_BZ, and L^H * a * L for the others. Like a product, it passes NaNs on. Where it
 * inverts L, a zero or NaN on the diagonal gives PLAIT_ERR_NUMERIC and leaves a untouched. */
PLAIT_API plait_status plait_to_standard_form(plait_pencil pencil, plait_array a,
                                              plait_array factor, int64_t *failed_at);

/* ---- a = u * diag(values) * vh --------------------------------------------------------- */

/* The k = min(m, n) singular values of an m x n matrix, descending. a is only read. */
PLAIT_API plait_status plait_singular_values(plait_array a, double *values);
/* The same, with the orthonormal columns of u, m x k, and rows of vh, k x n. To leave a factor out,
 * pass an empty view in its place, such as plait_cols(a, 0, 0). */
PLAIT_API plait_status plait_svd(plait_array a, double *values, plait_array u, plait_array vh);

#ifdef __cplusplus
}
#endif

#endif
