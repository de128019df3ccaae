/*
 * Sums, norms, products and triangular solves. All are collective, under the rules of linalg.h.
 *
 * Entries outside a trapezoid view are never touched, and count as zero. A "triangle" is
 * plait_lower(a, 0) or plait_upper(a, 0) of a square array. With beta 0 the target is not read,
 * and with alpha 0 the sources are not. Factors must be real for real arrays.
 */
#ifndef PLAIT_BLAS_H
#define PLAIT_BLAS_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where the special matrix stands in a product. */
typedef enum { PLAIT_LEFT = 701, PLAIT_RIGHT } plait_side;
/* A unit diagonal is taken to be ones, and is not read. */
typedef enum { PLAIT_NON_UNIT = 711, PLAIT_UNIT } plait_unit;

typedef enum {
    PLAIT_NORM_MAX = 721, /* the largest modulus; plait_find_largest tells where it is */
    PLAIT_NORM_ONE,       /* the largest sum of moduli in a column */
    PLAIT_NORM_INFINITY,  /* the largest sum of moduli in a row */
    PLAIT_NORM_FROBENIUS  /* of a vector, the Euclidean norm */
} plait_norm_kind;

/* ---- Level 1: vectors and matrices alike ----------------------------------------------- */

/* a = alpha * a. See plait_add for a = alpha * b + beta * a. */
PLAIT_API plait_status plait_scale(plait_scalar alpha, plait_array a);
/* a = diag(d) * a, or a * diag(d) on the right, for a vector d. */
PLAIT_API plait_status plait_scale_by_diagonal(plait_side side, plait_array d, plait_array a);
/* Exchanges the entries that both have. */
PLAIT_API plait_status plait_swap(plait_array a, plait_array b);
/* Ones on the diagonal and zeros elsewhere; a need not be square. */
PLAIT_API plait_status plait_set_identity(plait_array a);

/* These three give the same bits to every rank of the meshes, and 0 to other callers. */

/* The sum of x(i, j) * y(i, j). For the Hermitian product, pass plait_conjugated(x). */
PLAIT_API plait_status plait_dot(plait_array x, plait_array y, plait_scalar *dot);
/* Overflows or underflows only if the result does. A NaN entry makes it NaN. */
PLAIT_API plait_status plait_norm(plait_norm_kind kind, plait_array a, double *norm);
PLAIT_API plait_status plait_trace(plait_array a, plait_scalar *trace);

/* ---- Level 2: x and y are vectors ------------------------------------------------------ */

/* y = alpha * a * x + beta * y */
PLAIT_API plait_status plait_gemv(plait_scalar alpha, plait_array a, plait_array x,
                                  plait_scalar beta, plait_array y);
/* The same for the symmetric or Hermitian matrix of which a is a triangle. */
PLAIT_API plait_status plait_symv(plait_scalar alpha, plait_array a, plait_array x,
                                  plait_scalar beta, plait_array y);
PLAIT_API plait_status plait_hemv(plait_scalar alpha, plait_array a, plait_array x,
                                  plait_scalar beta, plait_array y);
/* a += alpha * x * y^T. For y^H, pass plait_conjugated(y). */
PLAIT_API plait_status plait_ger(plait_scalar alpha, plait_array x, plait_array y, plait_array a);

/* In these four, a is a triangle or a whole square. The Hermitian ones make its diagonal real. */

/* a += alpha * x * x^T */
PLAIT_API plait_status plait_syr(plait_scalar alpha, plait_array x, plait_array a);
/* a += alpha * x * x^H */
PLAIT_API plait_status plait_her(double alpha, plait_array x, plait_array a);
/* a += alpha * x * y^T + alpha * y * x^T */
PLAIT_API plait_status plait_syr2(plait_scalar alpha, plait_array x, plait_array y, plait_array a);
/* a += alpha * x * y^H + conj(alpha) * y * x^H */
PLAIT_API plait_status plait_her2(plait_scalar alpha, plait_array x, plait_array y, plait_array a);

/* x = t * x for a triangle t. */
PLAIT_API plait_status plait_trmv(plait_unit unit, plait_array t, plait_array x);
/* x = inv(t) * x for a triangle t. A zero or NaN on its diagonal gives PLAIT_ERR_NUMERIC and
 * leaves x untouched. */
PLAIT_API plait_status plait_trsv(plait_unit unit, plait_array t, plait_array x,
                                  int64_t *failed_at);

/* ---- Level 3 --------------------------------------------------------------------------- */

/* c = alpha * a * b + beta * c. The largest operand stays where it is, and the others travel. */
PLAIT_API plait_status plait_gemm(plait_scalar alpha, plait_array a, plait_array b,
                                  plait_scalar beta, plait_array c);

/* c = alpha * s * b + beta * c, or with b * s on the right, where s is the symmetric or Hermitian
 * matrix of which a is a triangle. A Hermitian diagonal's imaginary parts are ignored. */
PLAIT_API plait_status plait_symm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                                  plait_scalar beta, plait_array c);
PLAIT_API plait_status plait_hemm(plait_side side, plait_scalar alpha, plait_array a, plait_array b,
                                  plait_scalar beta, plait_array c);

/* In these four, c is a triangle or a whole square. The Hermitian ones make its diagonal real. */

/* c = alpha * a * a^T + beta * c */
PLAIT_API plait_status plait_syrk(plait_scalar alpha, plait_array a, plait_scalar beta,
                                  plait_array c);
/* c = alpha * a * a^H + beta * c */
PLAIT_API plait_status plait_herk(double alpha, plait_array a, double beta, plait_array c);
/* c = alpha * a * b^T + alpha * b * a^T + beta * c */
PLAIT_API plait_status plait_syr2k(plait_scalar alpha, plait_array a, plait_array b,
                                   plait_scalar beta, plait_array c);
/* c = alpha * a * b^H + conj(alpha) * b * a^H + beta * c */
PLAIT_API plait_status plait_her2k(plait_scalar alpha, plait_array a, plait_array b, double beta,
                                   plait_array c);

/* b = alpha * t * b, or alpha * b * t on the right, for a triangle t. */
PLAIT_API plait_status plait_trmm(plait_side side, plait_unit unit, plait_scalar alpha,
                                  plait_array t, plait_array b);
/* The same with inv(t). A zero or NaN on t's diagonal gives PLAIT_ERR_NUMERIC and leaves b
 * untouched. */
PLAIT_API plait_status plait_trsm(plait_side side, plait_unit unit, plait_scalar alpha,
                                  plait_array t, plait_array b, int64_t *failed_at);

#ifdef __cplusplus
}
#endif

#endif
