/* The two operations behind all of the stand-in's routines. */
#ifndef PLAIT_SCALAPACK_ROUTINES_H
#define PLAIT_SCALAPACK_ROUTINES_H

#include "checks.h"

/* B = A. uplo and diag are NULL for p?gemr2d, which lacks them. */
void plait_redistribute_matrix(routine r, const char *uplo, const char *diag, int m, int n,
                               const argument *a, const argument *b, int context);

/* The options that a routine has come first among its arguments; the others are NULL. */
typedef struct add_options {
    const char *uplo, *trans;
    char fixed_trans; /* for the routines without a `trans` */
} add_options;

/* C = alpha * op(A) + beta * C. */
void plait_add_matrix(routine r, add_options options, int m, int n, plait_scalar alpha,
                      const argument *a, plait_scalar beta, const argument *c);

#endif
