/* The matrices, and a check of the answer on a random combination of its vectors. */
#include "problem.h"

#include <complex.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

static size_t bytes_of(plait_array a)
{
    return (size_t)(a.col_stride * plait_local_cols(a.dist) * plait_type_size(a.type));
}

static plait_array new_matrix(const problem *p, int rows, int cols)
{
    const plait_dist dist = plait_block_cyclic(p->mesh, rows, cols, p->block, p->block, 0, 0);
    const int64_t ld = plait_local_rows(dist) > 0 ? plait_local_rows(dist) : 1;
    const int64_t bytes = (ld * plait_local_cols(dist) + 1) * plait_type_size(p->type);
    return plait_wrap(dist, p->type, bench_allocate((size_t)bytes), ld);
}

typedef struct recipe {
    plait_type type;
    uint64_t seed;
    bool hermitian;
    double shift, factor;
} recipe;

static double uniform(uint64_t *state)
{
    return (double)(bench_random(state) >> 11) * 0x1p-52 - 1;
}

static void random_entry(int64_t row, int64_t col, void *entry, void *user)
{
    const recipe *r = user;
    const bool mirrored = r->hermitian && row < col;
    uint64_t state = r->seed + (uint64_t)(mirrored ? col << 32 | row : row << 32 | col);
    state = bench_random(&state);
    double *parts = entry;
    parts[0] = r->factor * uniform(&state) + (row == col ? r->shift : 0);
    if (r->type == PLAIT_COMPLEX_DOUBLE)
        parts[1] =
            r->hermitian && row == col ? 0 : r->factor * uniform(&state) * (mirrored ? -1 : 1);
}

static plait_array random_matrix(const problem *p, int rows, int cols, recipe r)
{
    const plait_array a = new_matrix(p, rows, cols);
    r.type = p->type;
    bench_must(plait_fill_with(a, random_entry, &r));
    return a;
}

void problem_open(problem *p)
{
    const int b_order = p->task == GENERALISED ? p->n : 0;
    p->given_a =
        random_matrix(p, p->m, p->n, (recipe){.hermitian = p->task != SINGULAR, .factor = 1});
    p->given_b = random_matrix(
        p, b_order, b_order,
        (recipe){.seed = 1 << 30, .hermitian = true, .shift = 2, .factor = 1.0 / p->n});
    p->a = new_matrix(p, p->m, p->n);
    p->b = new_matrix(p, b_order, b_order);
    p->z = new_matrix(p, p->m, p->n);
    p->vh = new_matrix(p, p->task == SINGULAR ? p->n : 0, p->n);
    p->values = bench_allocate(sizeof(double) * (size_t)p->n);
}

void problem_close(problem *p)
{
    void *all[] = {p->given_a.data, p->given_b.data, p->a.data, p->b.data,
                   p->z.data,       p->vh.data,      p->values};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
}

void restore_input(void *state)
{
    const problem *p = ((entrant *)state)->problem;
    memcpy(p->a.data, p->given_a.data, bytes_of(p->a));
    memcpy(p->b.data, p->given_b.data, bytes_of(p->b));
    memset(p->z.data, 0, bytes_of(p->z));
    memset(p->vh.data, 0, bytes_of(p->vh));
    memset(p->values, 0, sizeof(double) * (size_t)p->n);
}

static double norm_of(plait_array a)
{
    double norm = 0;
    bench_must(plait_norm(PLAIT_NORM_FROBENIUS, a, &norm));
    return norm;
}

/* Consumes x. */
static plait_array times(const problem *p, plait_array a, plait_array x)
{
    const plait_array y = new_matrix(p, (int)a.dist.rows, 1);
    bench_must(plait_gemv(1, a, x, 0, y));
    free(x.data);
    return y;
}

/* Consumes both. */
static bool are_close(const problem *p, plait_array x, plait_array y, double scale)
{
    bench_must(plait_add(-1, x, 1, y));
    const bool close = norm_of(y) <= 100 * p->m * DBL_EPSILON * scale;
    free(x.data);
    free(y.data);
    return close;
}

static plait_array probe(const problem *p, bool times_values)
{
    const plait_array x = random_matrix(p, p->wanted, 1, (recipe){.seed = 1 << 29, .factor = 1});
    for (int i = 0; i < p->wanted && times_values; i++) {
        double *parts = plait_at(x, i, 0);
        for (int64_t k = 0; parts && k < plait_type_size(p->type) / 8; k++)
            parts[k] *= p->values[i];
    }
    return x;
}

static plait_array times_b(const problem *p, plait_array x)
{
    return p->task == GENERALISED ? times(p, p->given_b, x) : x;
}

static bool is_orthonormal(const problem *p, plait_array z)
{
    const plait_array back = times(p, plait_adjoint(z), times_b(p, times(p, z, probe(p, false))));
    return are_close(p, back, probe(p, false), norm_of(back));
}

/* A V = B Z diag(values), where V is Z for an eigenproblem, and B is I unless it is generalised. */
bool is_solved(void *state)
{
    const problem *p = ((entrant *)state)->problem;
    const plait_array z = plait_cols(p->z, 0, p->wanted);
    const plait_array v = p->task == SINGULAR ? plait_adjoint(p->vh) : z;
    bool right = is_orthonormal(p, z) && is_orthonormal(p, v);
    right &= are_close(p, times(p, p->given_a, times(p, v, probe(p, false))),
                       times_b(p, times(p, z, probe(p, true))), norm_of(p->given_a));
    for (int i = 1; i < p->wanted; i++)
        right &= p->task == SINGULAR ? p->values[i] <= p->values[i - 1]
                                     : p->values[i] >= p->values[i - 1];
    return right;
}
