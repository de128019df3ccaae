/*
 * Factorisations, solvers and inverses. All are collective, under the rules of linalg.h. Factors
 * are stored in place, as LAPACK stores them. A solver overwrites b with the solution; if a
 * triangular factor has a zero or NaN on its diagonal, it gives PLAIT_ERR_NUMERIC instead and
 * leaves b untouched.
 */
#ifndef PLAIT_FACTOR_H
#define PLAIT_FACTOR_H

#include <plait/blas.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A matrix that exists only as factors has no views, so this stands in for them. */
typedef enum { PLAIT_PLAIN = 741, PLAIT_TRANSPOSE, PLAIT_ADJOINT } plait_form;

/* ---- Cholesky -------------------------------------------------------------------------- */

/* a = L * L^H, in the lower triangle; the other is not touched. Given plait_upper(a, 0), these
 * three calls use a = U^H * U instead. If a is not positive definite, the result is
 * PLAIT_ERR_NUMERIC and the triangle is partly factored. */
PLAIT_API plait_status plait_cholesky(plait_array a, int64_t *failed_at);
/* b = inv(a) * b, where `factor` is what plait_cholesky made of a. */
PLAIT_API plait_status plait_cholesky_solve(plait_array factor, plait_array b, int64_t *failed_at);
/* Replaces the factor with the same triangle of inv(a). */
PLAIT_API plait_status plait_cholesky_invert(plait_array factor, int64_t *failed_at);

/* ---- LU with partial pivoting ---------------------------------------------------------- */

/* P * a = L * U for an m x n matrix. For i = 0 .. min(m, n) - 1 in turn, row i was swapped with
 * row pivots[i]. Every rank of the mesh gets all pivots. A zero or NaN pivot gives
 * PLAIT_ERR_NUMERIC, but the factorisation is completed. */
PLAIT_API plait_status plait_lu(plait_array a, int64_t *pivots, int64_t *failed_at);

/* Where pivots or tau are passed in, all ranks of the call must pass the same values. */

/* b = inv(a) * b, or the same with a's transpose or adjoint, from the factors of a square a. */
PLAIT_API plait_status plait_lu_solve(plait_form form, plait_array factors, const int64_t *pivots,
                                      plait_array b, int64_t *failed_at);
/* Replaces the factors with inv(a). */
PLAIT_API plait_status plait_lu_invert(plait_array factors, const int64_t *pivots,
                                       int64_t *failed_at);
/* Both steps in one: b = inv(a) * b, and a is replaced with its factors. */
PLAIT_API plait_status plait_solve(plait_array a, plait_array b, int64_t *failed_at);
/* b = P * b for the first `count` pivots, or P^T * b in the other forms. */
PLAIT_API plait_status plait_apply_pivots(plait_form form, int64_t count, const int64_t *pivots,
                                          plait_array b);

/* ---- Householder QR -------------------------------------------------------------------- */

/* a = Q * R for an m x n matrix. R is on and above the diagonal. Q is the product of the
 * min(m, n) reflectors I - tau[j] * v * v^H, where v is 1 in row j and column j of a below it.
 * Every rank of the mesh gets all of tau. */
PLAIT_API plait_status plait_qr(plait_array a, plait_scalar *tau);
/* c = Q * c, or c * Q on the right, or the same with Q's transpose or adjoint. Q is m x m. */
PLAIT_API plait_status plait_qr_apply(plait_side side, plait_form form, plait_array factors,
                                      const plait_scalar *tau, plait_array c);
/* Fills q, which has m rows and at most m columns, with the first columns of Q. */
PLAIT_API plait_status plait_qr_form(plait_array factors, const plait_scalar *tau, plait_array q);
/* For a of full rank: the x that minimises |a * x - b| if m >= n, and otherwise the shortest x
 * with a * x = b. Both a and b are overwritten. A zero or NaN on R's diagonal gives
 * PLAIT_ERR_NUMERIC with a's column (for m < n, its row), and leaves b and x untouched. */
PLAIT_API plait_status plait_least_squares(plait_array a, plait_array b, plait_array x,
                                           int64_t *failed_at);

/* ---- Condition numbers ----------------------------------------------------------------- */

/* Estimates 1 / (|a| * |inv(a)|) from a's factors, in a few solves. `norm` is |a|, taken before a
 * was factored. The estimate is never too small, and seldom more than 3 times too large. It is 0 if
 * a is singular or the factors are not finite. A solution loses about -log10(*reciprocal) digits.
 * Every rank of the mesh gets the same bits, and other callers get 0. */

/* kind is PLAIT_NORM_ONE or PLAIT_NORM_INFINITY. */
PLAIT_API plait_status plait_lu_condition(plait_norm_kind kind, plait_array factors, double norm,
                                          double *reciprocal);
/* `norm` is the 1-norm of all of a, not of one triangle. */
PLAIT_API plait_status plait_cholesky_condition(plait_array factor, double norm,
                                                double *reciprocal);

/* ---- Triangles ------------------------------------------------------------------------- */

/* t = inv(t). A zero or NaN on the diagonal gives PLAIT_ERR_NUMERIC and leaves t untouched. */
PLAIT_API plait_status plait_triangular_invert(plait_unit unit, plait_array t, int64_t *failed_at);

#ifdef __cplusplus
}
#endif

#endif
