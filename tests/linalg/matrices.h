/* Whole matrices that every rank keeps for itself, in complex double whatever the type under test.
 * All of them last until matrices_free. */
#ifndef LINALG_MATRICES_H
#define LINALG_MATRICES_H

#include "oracle/stores.h"

#include <complex.h>

typedef struct matrix {
    int64_t rows, cols;
    plait_scalar *entries;
} matrix;

static inline plait_scalar *at(matrix a, int64_t i, int64_t j)
{
    return a.entries + i + j * a.rows;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* The entries with lowest <= j - i <= highest. */
typedef struct band {
    int64_t lowest, highest;
} band;

enum { FAR = 1 << 30 };
#define WHOLE ((band){-FAR, FAR})
#define LOWER ((band){-FAR, 0})
#define UPPER ((band){0, FAR})

void matrices_free(void);
matrix zeros(int64_t rows, int64_t cols);
matrix filled(int64_t rows, int64_t cols, plait_scalar value);
matrix identity(int64_t rows, int64_t cols);
matrix window(matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols);
matrix within(matrix a, band kept);
matrix with_unit_diagonal(matrix a);
matrix conjugated(matrix a);
matrix in_form(matrix a, plait_form form);
matrix transposed(matrix a);
matrix adjoint(matrix a);
matrix product(matrix a, matrix b);
/* s * b on the left, b * s on the right. */
matrix product_on(plait_side side, matrix s, matrix b);
matrix sum(plait_scalar alpha, matrix a, plait_scalar beta, matrix b);
matrix scaled(plait_scalar alpha, matrix a);
/* To the nearest numbers that the type has. */
matrix rounded(matrix a, plait_type type);
double one_norm(matrix a);
/* In the order of plait_norm_kind. */
void list_norms(matrix a, double norms[4]);

matrix random_matrix(uint64_t *random, plait_type type, int64_t rows, int64_t cols);
/* With singular values from 1 down to 1 / condition. If `definite`, also Hermitian. */
matrix conditioned_matrix(uint64_t *random, plait_type type, int64_t rows, int64_t cols,
                          double condition, bool definite);

#endif
