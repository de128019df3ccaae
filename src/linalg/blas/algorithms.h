/* The algorithms of levels 1 to 3 without their checks, for the factorisations to build on. */
#ifndef PLAIT_LINALG_ALGORITHMS_H
#define PLAIT_LINALG_ALGORITHMS_H

#include "linalg/job/pipeline.h"
#include "linalg/job/working.h"

#define PLAIT_SINGULAR_TRIANGLE "the triangle is singular: its diagonal is zero or NaN"
#define PLAIT_INDEFINITE "the matrix is not positive definite"

/* ---- product.c ------------------------------------------------------------------------- */

/* c = alpha * a * b + beta * c. Any of them may be a trapezoid. */
void plait_multiply(plait_job *job, plait_scalar alpha, plait_array a, plait_array b,
                    plait_scalar beta, plait_array c);
/* b = alpha * a * b + beta * b */
void plait_multiply_in_place(plait_job *job, plait_scalar alpha, plait_array a, plait_scalar beta,
                             plait_array b);

/* ---- triangular.c ---------------------------------------------------------------------- */

static inline bool plait_is_lower(plait_array triangle)
{
    return plait_array_traits(triangle).highest <= 0;
}

static inline plait_triangle plait_triangle_of(plait_array triangle, plait_unit unit)
{
    return (plait_triangle){plait_dense_of(triangle), plait_is_lower(triangle), unit == PLAIT_UNIT};
}

static inline plait_array plait_without_diagonal(plait_array triangle)
{
    return plait_is_lower(triangle) ? plait_lower(triangle, -1) : plait_upper(triangle, 1);
}

/* Checks the arguments of a product or solve with t, and transposes t and b so that t is on the
 * left. */
void plait_triangular_arguments(plait_job *job, const char *b_name, plait_side side,
                                plait_unit unit, plait_scalar alpha, plait_array *t,
                                plait_array *b);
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

/* A sum of squares that stays in range: tiny, ordinary and huge terms are summed apart, each with
 * a fixed scale. Sums of several ranks are combined by adding each of the three. */
typedef struct plait_squares {
    double tiny, ordinary, huge;
} plait_squares;

/* Whether a sum of products has neither left its type's range nor can have lost digits to it. */
bool plait_sum_is_in_range(const plait_routines *routines, plait_scalar sum);
void plait_squares_add(plait_squares *sum, plait_dense column);
double plait_squares_root(plait_squares sum);

#endif
