/* Making problems and judging their outcomes, with loops and MPI alone. */
#include "problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t bytes_of(plait_array a)
{
    return sizeof(double) * (size_t)(a.col_stride * plait_local_cols(a.dist));
}

static plait_array new_array(plait_dist dist)
{
    const int64_t ld = plait_local_rows(dist) > 0 ? plait_local_rows(dist) : 1;
    return plait_wrap(dist, PLAIT_DOUBLE,
                      bench_allocate(sizeof(double) * (size_t)(ld * plait_local_cols(dist) + 1)),
                      ld);
}

static double uniform(uint64_t seed)
{
    return (double)(bench_random(&seed) >> 11) * 0x1p-53 - 0.5;
}

typedef struct filling {
    uint64_t seed;
    double diagonal; /* if not 0, the matrix is symmetric too */
} filling;

static void set_entry(int64_t row, int64_t col, void *entry, void *context)
{
    const filling *how = context;
    const bool mirrored = how->diagonal != 0 && row < col;
    const int64_t index = mirrored ? col << 24 | row : row << 24 | col;
    *(double *)entry = uniform(how->seed << 56 | (uint64_t)index) + (row == col) * how->diagonal;
}

static plait_array random_array(const problem *p, int rows, int cols, filling how)
{
    const plait_array a =
        new_array(plait_block_cyclic(p->mesh, rows, cols, p->block, p->block, 0, 0));
    bench_must(plait_fill_with(a, set_entry, &how));
    return a;
}

problem problem_open(plait_mesh *mesh, int block, int m, int n, int k, bool definite)
{
    problem p = {.mesh = mesh, .block = block, .m = m, .n = n, .k = k, .definite = definite};
    p.a = random_array(&p, m, k, (filling){1, definite ? 2 * sqrt(m) : 0});
    p.b = random_array(&p, k, n, (filling){2, 0});
    p.c = random_array(&p, m, n, (filling){3, 0});
    return p;
}

void problem_close(problem *p)
{
    free(p->a.data);
    free(p->b.data);
    free(p->c.data);
}

void restore(plait_array from, plait_array to)
{
    memcpy(to.data, from.data, bytes_of(from));
}

plait_array duplicate(plait_array a)
{
    const plait_array copy = new_array(a.dist);
    restore(a, copy);
    return copy;
}

/* A vector that every rank has. The functions that take one use it up. */
typedef struct vector {
    int64_t length;
    double *entries;
} vector;

static vector zeros(int64_t length)
{
    return (vector){length, bench_allocate(sizeof(double) * (size_t)length)};
}

static vector probe(int64_t length)
{
    const vector x = zeros(length);
    for (int64_t i = 0; i < length; i++)
        x.entries[i] = uniform((uint64_t)i);
    return x;
}

static vector times(plait_array a, vector x)
{
    const vector y = zeros(a.dist.rows);
    const plait_traits band = plait_array_traits(a);
    const int64_t rows = plait_local_rows(a.dist), cols = plait_local_cols(a.dist);
    int64_t *global = bench_allocate(sizeof(int64_t) * (size_t)(rows + cols + 1));
    for (int64_t i = 0; i < rows + cols; i++)
        global[i] = i < rows ? plait_global_row(a.dist, i) : plait_global_col(a.dist, i - rows);
    const bool down = a.row_stride == 1;
    for (int64_t outer = 0; outer < (down ? cols : rows); outer++) {
        for (int64_t inner = 0; inner < (down ? rows : cols); inner++) {
            const int64_t i = down ? inner : outer, j = down ? outer : inner;
            const int64_t row = global[i], col = global[rows + j];
            if (col - row >= band.lowest && col - row <= band.highest)
                y.entries[row] +=
                    ((double *)a.data)[i * a.row_stride + j * a.col_stride] * x.entries[col];
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, y.entries, (int)y.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(global);
    free(x.entries);
    return y;
}

static vector probed(plait_array a)
{
    return times(a, probe(a.dist.cols));
}

static vector plus(vector x, vector y)
{
    for (int64_t i = 0; i < x.length; i++)
        x.entries[i] += y.entries[i];
    free(y.entries);
    return x;
}

/* The symmetric matrix of which a has the lower half. */
static vector probed_in_full(plait_array a)
{
    return plus(probed(plait_lower(a, 0)), probed(plait_transposed(plait_lower(a, -1))));
}

static bool agree(vector got, vector wanted)
{
    double error = 0, size = 0;
    for (int64_t i = 0; i < got.length; i++) {
        error += fabs(got.entries[i] - wanted.entries[i]);
        size += fabs(wanted.entries[i]);
    }
    free(got.entries);
    free(wanted.entries);
    return error <= 1e-8 * size;
}

static bool is_lu(const workings *w)
{
    const vector wanted = probed(w->given->a), upper = probed(plait_upper(w->a, 0));
    for (int64_t i = 0; i < wanted.length; i++) {
        const double kept = wanted.entries[i];
        wanted.entries[i] = wanted.entries[w->pivots[i]];
        wanted.entries[w->pivots[i]] = kept;
    }
    return agree(plus(upper, times(plait_lower(w->a, -1), probed(plait_upper(w->a, 0)))), wanted);
}

static bool is_sum_of_products(double got, plait_array x, plait_array y)
{
    double wanted = 0;
    const int64_t count = plait_local_rows(x.dist) * plait_local_cols(x.dist);
    for (int64_t i = 0; i < count; i++)
        wanted += ((double *)x.data)[i] * ((double *)y.data)[i];
    MPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return fabs(got - wanted) <= 1e-8 * fabs(wanted);
}

/* Reflections keep the Frobenius norm. */
static bool is_tridiagonalised(const workings *w)
{
    double squares = 0;
    for (int j = 0; j < w->given->m; j++) {
        const double *entry = plait_at(w->a, j, j);
        squares += entry ? *entry * *entry + 2 * w->off_diagonal[j] * w->off_diagonal[j] : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return is_sum_of_products(squares, w->given->a, w->given->a);
}

bool is_right(const workings *w)
{
    const plait_array a = w->given->a, b = w->given->b, c = w->given->c;
    const plait_array at = plait_transposed(a), lower = plait_lower(a, 0);
    const plait_array l = plait_lower(w->a, 0), r = plait_upper(w->a, 0);
    switch (w->routine->task) {
    case CHOLESKY:
        return agree(times(l, probed(plait_transposed(l))), probed(a));
    case LU:
        return is_lu(w);
    case QR:
        return agree(times(plait_transposed(r), probed(r)), times(at, probed(a)));
    case GER:
        return agree(probed(w->a), plus(probed(a), times(c, probed(plait_transposed(b)))));
    case SYRK:
        return agree(probed_in_full(w->c), times(a, probed(at)));
    case TRMM:
        return agree(probed(w->b), times(lower, probed(b)));
    case TRSV:
    case TRSM:
        return agree(times(lower, probed(w->b)), probed(b));
    case CHOLESKY_SOLVE:
    case LU_SOLVE:
        return agree(times(a, probed(w->b)), probed(b));
    case LEAST_SQUARES:
        return agree(times(at, times(a, probed(w->b))), times(at, probed(c)));
    case CHOLESKY_INVERT:
        return agree(times(a, probed_in_full(w->a)), probe(a.dist.rows));
    case LU_INVERT:
        return agree(times(w->a, probed(a)), probe(a.dist.rows));
    case QR_APPLY:
        return agree(times(plait_transposed(r), probed(w->c)), times(at, probed(c)));
    case TRIDIAGONALISE:
        return is_tridiagonalised(w);
    case NORM:
    case VECTOR_NORM:
        return is_sum_of_products(w->value * w->value, a, a);
    case DOT:
        return is_sum_of_products(w->value, a, c);
    default:
        return agree(probed(w->c), times(a, probed(b)));
    }
}
