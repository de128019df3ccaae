/* The algorithms of levels 1 to 3 without their checks, for the factorisations to build on. */
#ifndef PLAIT_LINALG_ALGORITHMS_H
#define PLAIT_LINALG_ALGORITHMS_H

#include "linalg/job/pair.h"
#include "linalg/job/pipeline.h"
#include "linalg/job/working.h"

#define PLAIT_SINGULAR_TRIANGLE "the triangle is singular: its diagonal is zero or NaN"
#define PLAIT_INDEFINITE "the matrix is not positive definite"

typedef plait_array plait_mirror(plait_array a); /* plait_transposed or plait_adjoint */

/* ---- product.c ------------------------------------------------------------------------- */

/* Checks the arguments of c = alpha * a * b + beta * c. */
void plait_product_arguments(plait_job *job, plait_scalar alpha, const plait_array *a,
                             const plait_array *b, plait_scalar beta, const plait_array *c);
/* c = alpha * a * b + beta * c. Any of them may be a trapezoid. */
void plait_multiply(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                    plait_scalar beta, plait_array c);
/* The same where a is a triangle that stands for a whole matrix, and c is at least about as large.
 */
void plait_multiply_mirrored(plait_job *job, plait_mirror *mirror, plait_scalar alpha,
                             plait_array a, plait_array b, plait_scalar beta, plait_array c);
/* b = alpha * a * b + beta * b */
void plait_multiply_in_place(plait_job *job, plait_scalar alpha, plait_array a, plait_scalar beta,
                             plait_array b);

/* How much of a long axis to take at a time, so that its panels stay small, if the other two axes
 * of the product have these lengths. */
int64_t plait_product_piece(plait_dist dist, plait_along along, int64_t one, int64_t other);

/* ---- level2.c -------------------------------------------------------------------------- */

/* Each returns false, having done nothing, unless x and y are short vectors. alpha is not 0. */
bool plait_short_gemv(plait_job *job, plait_scalar alpha, const plait_array *a,
                      const plait_array *x, plait_scalar beta, const plait_array *y);
bool plait_short_symv(plait_job *job, bool hermitian, plait_scalar alpha, const plait_array *a,
                      const plait_array *x, plait_scalar beta, const plait_array *y);
bool plait_short_ger(plait_job *job, plait_scalar alpha, const plait_array *x, const plait_array *y,
                     const plait_array *a);
/* syr2 or her2; with one term, syr or her, and y is x. */
bool plait_short_syr(plait_job *job, bool hermitian, int terms, plait_scalar alpha,
                     const plait_array *x, const plait_array *y, const plait_array *a);

/* ---- triangular.c ---------------------------------------------------------------------- */

/* Checks the arguments of a product or solve with t, and transposes t and b so that t is on the
 * left. */
void plait_triangular_arguments(plait_job *job, plait_side side, plait_unit unit,
                                plait_scalar alpha, plait_array *t, plait_array *b);
/* The first zero or NaN on the diagonal, or -1, on every rank of the job. */
int64_t plait_first_unusable(plait_job *job, plait_array t);
/* Fails the job if the diagonal has a zero or a NaN. Returns plait_job_ok. */
bool plait_check_diagonal(plait_job *job, plait_array t);
/* b = alpha * t * b */
void plait_apply_triangle(plait_job *job, plait_unit unit, plait_scalar alpha, plait_array t,
                          plait_array b);
/* b = inv(t) * b */
void plait_substitute(plait_job *job, plait_unit unit, plait_array t, plait_array b);

/* ---- entrywise.c ----------------------------------------------------------------------- */

/* Both are local. */
void plait_make_identity(plait_array a);
void plait_make_diagonal_real(plait_array a);

/* ---- norm.c ---------------------------------------------------------------------------- */

/* The largest modulus, or NaN, on every rank of the job. */
double plait_largest_modulus(plait_job *job, plait_array a);

#endif
