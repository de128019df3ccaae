/* A blocked Cholesky factorisation, and a check of it, from views, copies and one reduction.
 * docs/cholesky.md explains each step. */
#include "must.h"

enum { N = 300, BLOCK = 8, WIDTH = 48 };

static void cholesky(plait_array a)
{
    plait_mesh *mesh = a.dist.mesh;
    plait_array square, dealt, by_rows, by_cols;
    must(plait_array_create(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, WIDTH, WIDTH), a.type,
                            &square));
    must(plait_array_create(plait_aligned_multivector(a.dist, PLAIT_ROWS, WIDTH), a.type, &dealt));
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_ROWS, PLAIT_ALL, WIDTH), a.type,
                            &by_rows));
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_COLS, PLAIT_ALL, WIDTH), a.type,
                            &by_cols));

    for (int64_t k = 0; k < a.dist.rows; k += WIDTH) {
        plait_blocks p = plait_partition(plait_lower(a, 0), k, WIDTH);
        int64_t w = p.a11.dist.rows, rest = p.a22.dist.rows;
        plait_array l11 = plait_lower(plait_view(square, 0, 0, w, w), 0);
        plait_array panel = plait_view(dealt, k + w, 0, rest, w);
        plait_array left = plait_view(by_rows, k + w, 0, rest, w);
        plait_array right = plait_view(by_cols, k + w, 0, rest, w);

        /* A11 = chol(A11) */
        must(plait_copy(p.a11, l11));
        must(plait_local_cholesky(l11, NULL));
        must(plait_copy(l11, p.a11));

        /* A21 = A21 inv(L11)^H */
        must(plait_copy(p.a21, panel));
        must(plait_local_trsm(PLAIT_RIGHT, PLAIT_NON_UNIT, 1, plait_adjoint(l11), panel, NULL));

        /* A22 -= A21 A21^H */
        must(plait_copy(panel, left));
        must(plait_copy(panel, right));
        must(plait_copy(left, p.a21));
        must(plait_local_gemm(-1, left, plait_adjoint(right), 1, p.a22));
    }
    plait_array_free(&square);
    plait_array_free(&dealt);
    plait_array_free(&by_rows);
    plait_array_free(&by_cols);
}

/* y = alpha a x + beta y */
static void multiply(double alpha, plait_array a, plait_array x, double beta, plait_array y)
{
    plait_array spread, parts;
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_COLS, PLAIT_ALL, 1), a.type,
                            &spread));
    must(plait_array_create(plait_aligned_projected(a.dist, PLAIT_ROWS, PLAIT_ALL, 1), a.type,
                            &parts));
    must(plait_copy(x, spread));
    must(plait_local_gemm(1, a, spread, 0, parts));
    must(plait_reduce_add(alpha, parts, beta, y));
    plait_array_free(&spread);
    plait_array_free(&parts);
}

static void set_entry(int64_t row, int64_t col, void *entry, void *context)
{
    (void)context;
    *(double *)entry = 1.0 / (double)(1 + row + col) + (row == col);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_template t = {mesh, BLOCK};
    plait_array a, x, y;
    must(plait_array_create(plait_matrix(t, N, N, 0, 0), PLAIT_DOUBLE, &a));
    must(plait_array_create(plait_multivector(t, N, 1, 0), PLAIT_DOUBLE, &x));
    must(plait_array_create(x.dist, PLAIT_DOUBLE, &y));
    must(plait_fill_with(a, set_entry, NULL));
    must(plait_fill(x, 1));

    multiply(1, a, x, 0, y);
    cholesky(a);
    plait_array l = plait_lower(a, 0);
    multiply(1, plait_adjoint(l), x, 0, x);
    multiply(-1, l, x, 1, y);

    double error;
    must(plait_norm(PLAIT_NORM_MAX, y, &error));
    if (plait_mesh_rank(mesh) == 0)
        printf("The largest entry of A x - L L^H x is %.1e\n", error);
    plait_array_free(&a);
    plait_array_free(&x);
    plait_array_free(&y);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
