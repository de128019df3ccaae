/* A matrix-vector product without a single message in the program: see product.h. */
#include "product.h"

enum { M = 700, N = 500, BLOCK = 32 };

static void set_difference(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(row - col);
}

/* The sum over j of (i - j) * j. */
static void set_answer(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)col, (void)unused;
    *(double *)entry = N * (N - 1) * ((double)row / 2) - N * (N - 1) * (2 * N - 1) / 6.0;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_template t = {mesh, BLOCK};

    plait_array a, x, y, error;
    must(plait_array_create(plait_matrix(t, M, N, 0, 0), PLAIT_DOUBLE, &a));
    must(plait_array_create(plait_multivector(t, N, 1, 0), PLAIT_DOUBLE, &x));
    must(plait_array_create(plait_multivector(t, M, 1, 0), PLAIT_DOUBLE, &y));
    must(plait_array_create(y.dist, PLAIT_DOUBLE, &error));
    must(plait_fill_with(a, set_difference, NULL));
    must(plait_fill_with(x, set_difference, NULL));

    product by_a = product_with(a);
    multiply(&by_a, x, y);

    /* Whole numbers add up exactly. */
    plait_entry worst;
    must(plait_fill_with(error, set_answer, NULL));
    must(plait_add(1, y, -1, error));
    must(plait_find_largest(error, &worst));
    if (plait_mesh_rank(mesh) == 0)
        printf("y = A x for a %d x %d matrix: the largest error is %g\n", M, N, worst.magnitude);

    product_free(&by_a);
    plait_array_free(&a);
    plait_array_free(&x);
    plait_array_free(&y);
    plait_array_free(&error);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return worst.magnitude != 0;
}
