#include "linalg/matrices.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

typedef struct allocation {
    struct allocation *earlier;
    plait_scalar entries[];
} allocation;

static allocation *latest;

void matrices_free(void)
{
    while (latest) {
        allocation *earlier = latest->earlier;
        free(latest);
        latest = earlier;
    }
}

matrix zeros(int64_t rows, int64_t cols)
{
    /* Some kernels of OpenBLAS read a little past the end, or one column past it along a row. */
    allocation *fresh = allocate(rows * cols + (cols > 0 ? rows : 0) + 8, sizeof(plait_scalar));
    fresh->earlier = latest;
    latest = fresh;
    return (matrix){rows, cols, fresh->entries};
}

matrix filled(int64_t rows, int64_t cols, plait_scalar value)
{
    const matrix a = zeros(rows, cols);
    for (int64_t i = 0; i < rows * cols; i++)
        a.entries[i] = value;
    return a;
}

matrix identity(int64_t rows, int64_t cols)
{
    return with_unit_diagonal(zeros(rows, cols));
}

matrix window(matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    const matrix part = zeros(rows, cols);
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++)
            *at(part, i, j) = *at(a, row + i, col + j);
    }
    return part;
}

matrix within(matrix a, band kept)
{
    const matrix part = zeros(a.rows, a.cols);
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++)
            *at(part, i, j) = j - i >= kept.lowest && j - i <= kept.highest ? *at(a, i, j) : 0;
    }
    return part;
}

matrix with_unit_diagonal(matrix a)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < smaller(a.rows, a.cols); i++)
        *at(a, i, i) = 1;
    return a;
}

matrix conjugated(matrix a)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        a.entries[i] = conj(a.entries[i]);
    return a;
}

matrix transposed(matrix a)
{
    const matrix turned = zeros(a.cols, a.rows);
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++)
            *at(turned, j, i) = *at(a, i, j);
    }
    return turned;
}

matrix adjoint(matrix a)
{
    return conjugated(transposed(a));
}

matrix in_form(matrix a, plait_form form)
{
    return form == PLAIT_PLAIN ? a : form == PLAIT_TRANSPOSE ? transposed(a) : adjoint(a);
}

matrix product(matrix a, matrix b)
{
    const matrix c = zeros(a.rows, b.cols);
    if (a.rows > 0 && a.cols > 0 && b.cols > 0)
        cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)a.rows, (int)b.cols,
                    (int)a.cols, &(plait_scalar){1}, a.entries, (int)a.rows, b.entries, (int)b.rows,
                    &(plait_scalar){0}, c.entries, (int)c.rows);
    return c;
}

matrix product_on(plait_side side, matrix s, matrix b)
{
    return side == PLAIT_LEFT ? product(s, b) : product(b, s);
}

matrix sum(plait_scalar alpha, matrix a, plait_scalar beta, matrix b)
{
    const matrix c = zeros(a.rows, a.cols);
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        c.entries[i] = alpha * a.entries[i] + beta * b.entries[i];
    return c;
}

matrix scaled(plait_scalar alpha, matrix a)
{
    return sum(alpha, a, 0, zeros(a.rows, a.cols));
}

matrix rounded(matrix a, plait_type type)
{
    a = within(a, WHOLE);
    for (int64_t i = 0; i < a.rows * a.cols; i++) {
        plait_scalar stored = 0;
        store_number(number_from_scalar(type, a.entries[i]), &stored);
        const number x = load_number(type, &stored);
        a.entries[i] = plait_complex(x.re, x.im);
    }
    return a;
}

double one_norm(matrix a)
{
    double largest = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double total = 0;
        for (int64_t i = 0; i < a.rows; i++)
            total += cabs(*at(a, i, j));
        largest = total > largest || isnan(total) ? total : largest;
    }
    return largest;
}

void list_norms(matrix a, double norms[4])
{
    double largest = 0, squares = 0;
    for (int64_t i = 0; i < a.rows * a.cols; i++) {
        largest = fmax(largest, cabs(a.entries[i]));
        squares += pow(cabs(a.entries[i]), 2);
    }
    norms[0] = largest;
    norms[1] = one_norm(a);
    norms[2] = one_norm(transposed(a));
    norms[3] = sqrt(squares);
}

static double uniform(uint64_t *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-52 - 1;
}

matrix random_matrix(uint64_t *random, plait_type type, int64_t rows, int64_t cols)
{
    const matrix a = zeros(rows, cols);
    for (int64_t i = 0; i < rows * cols; i++) {
        const double re = uniform(random);
        a.entries[i] = plait_complex(re, is_complex(type) ? uniform(random) : 0);
    }
    return rounded(a, type);
}

/* (I - 2 v v^H / v^H v) a */
static matrix reflected(matrix v, matrix a)
{
    const plait_scalar length = *at(product(adjoint(v), v), 0, 0);
    return sum(1, a, -2 / creal(length), product(v, product(adjoint(v), a)));
}

matrix conditioned_matrix(uint64_t *random, plait_type type, int64_t rows, int64_t cols,
                          double condition, bool definite)
{
    const int64_t order = smaller(rows, cols);
    matrix a = zeros(rows, cols);
    for (int64_t i = 0; i < order; i++)
        *at(a, i, i) = pow(condition, order > 1 ? -(double)i / (double)(order - 1) : 0);
    for (int turn = 0; turn < 4 && order > 0; turn++) {
        const matrix left = random_matrix(random, type, rows, 1);
        const matrix right = definite ? left : random_matrix(random, type, cols, 1);
        a = adjoint(reflected(right, adjoint(reflected(left, a))));
    }
    return rounded(definite ? sum(0.5, a, 0.5, adjoint(a)) : a, type);
}
