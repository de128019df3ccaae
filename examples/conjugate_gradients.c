/* Solves A x = b by conjugate gradients. All communication is in copies and reductions. */
#include "product.h"

#include <math.h>

enum { N = 600, BLOCK = 16, MOST_STEPS = 200 };

/* Symmetric and positive definite. */
static void set_covariance(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = pow(0.5, fabs((double)(row - col)));
}

static void set_wave(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)col, (void)unused;
    *(double *)entry = sin((double)(row * row));
}

/* Each rank's part of the sum is one duplicate of a scalar. All ranks get the same bits, so they
 * all leave the loop below in the same step. */
static double dot(plait_array x, plait_array y)
{
    double sum = cblas_ddot((int)plait_local_rows(x.dist), x.data, 1, y.data, 1);
    plait_dist everywhere = plait_multiscalar(x.dist.mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
    plait_array scalar = plait_wrap(everywhere, PLAIT_DOUBLE, &sum, 1);
    must(plait_reduce(scalar, PLAIT_SUM, scalar));
    return sum;
}

/* Returns the number of steps. */
static int solve(const product *by_a, plait_array b, plait_array x)
{
    plait_array work;
    must(plait_array_create(plait_aligned_multivector(by_a->a.dist, PLAIT_ROWS, 3), PLAIT_DOUBLE,
                            &work));
    plait_array r = plait_cols(work, 0, 1);
    plait_array p = plait_cols(work, 1, 1);
    plait_array q = plait_cols(work, 2, 1);

    must(plait_fill(x, 0));
    must(plait_copy(b, r));
    must(plait_copy(b, p));
    double rho = dot(r, r);
    double enough = 1e-24 * rho;
    int steps = 0;
    for (; rho > enough && steps < MOST_STEPS; steps++) {
        multiply(by_a, p, q);
        double alpha = rho / dot(p, q);
        must(plait_add(alpha, p, 1, x));  /* x += alpha p */
        must(plait_add(-alpha, q, 1, r)); /* r -= alpha A p */
        double previous = rho;
        rho = dot(r, r);
        must(plait_add(1, r, rho / previous, p)); /* p = r + beta p */
    }
    plait_array_free(&work);
    return steps;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_template t = {mesh, BLOCK};

    plait_array a, vectors;
    must(plait_array_create(plait_matrix(t, N, N, 0, 0), PLAIT_DOUBLE, &a));
    must(plait_array_create(plait_multivector(t, N, 3, 0), PLAIT_DOUBLE, &vectors));
    plait_array answer = plait_cols(vectors, 0, 1);
    plait_array b = plait_cols(vectors, 1, 1);
    plait_array x = plait_cols(vectors, 2, 1);
    must(plait_fill_with(a, set_covariance, NULL));
    must(plait_fill_with(answer, set_wave, NULL));

    product by_a = product_with(a);
    multiply(&by_a, answer, b);
    int steps = solve(&by_a, b, x);

    plait_entry worst;
    must(plait_add(-1, answer, 1, x));
    must(plait_find_largest(x, &worst));
    if (plait_mesh_rank(mesh) == 0)
        printf("%d unknowns in %d steps: the largest error is %.1e\n", N, steps, worst.magnitude);

    product_free(&by_a);
    plait_array_free(&a);
    plait_array_free(&vectors);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return worst.magnitude < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
