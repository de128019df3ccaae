/* The classes of matrix that are hard for eigensolvers and the SVD, and LAPACK's answers for them.
 */
#ifndef SPECTRAL_CLASSES_H
#define SPECTRAL_CLASSES_H

#include "linalg/trial.h"

typedef enum {
    RANDOM,
    ZERO,
    IDENTITY,
    GRADED_DIAGONAL,
    EVENLY_SPACED,
    GEOMETRIC,
    CLUSTERED_AT_ONE,
    CLUSTERED_AT_ZERO,
    REPEATED,
    RANK_DEFICIENT,
    ONES,
    GRADED_DOWN,
    GRADED_UP,
    GRADED_TO_UNDERFLOW,
    SECOND_DIFFERENCE,
    WILKINSON,
    GLUED_WILKINSON,
    WILD_BAND,
    SPARSE,
    CLASSES
} matrix_class;

/* A matrix of the class, with entries of the trial's type and none far above 1. One that is not
 * Hermitian is bidiagonal where the Hermitian one is tridiagonal. */
matrix of_class(trial *t, matrix_class which, int64_t rows, int64_t cols, bool hermitian);

/* Mostly 0. Otherwise the exponent of a power of two that takes a to one end of the type's range,
 * or its squares there, with its values still finite. */
int any_exponent(trial *t, matrix a);
/* a * 2^exponent, without rounding to a type. */
matrix shifted(matrix a, int exponent);

matrix diagonal_matrix(const double *values, int64_t count);
/* From LAPACK, as diagonal matrices. */
matrix reference_eigenvalues(matrix a);
matrix reference_singular_values(matrix a);

#endif
