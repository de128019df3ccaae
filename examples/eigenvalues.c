/* Builds a matrix with plait, and has ScaLAPACK's pdsyevd find its eigenvalues in place. */
#include <math.h>
#include <plait.h>
#include <plait/scalapack.h>
#include <stdlib.h>

/* ScaLAPACK has no header. */
void pdsyevd_(const char *job, const char *uplo, const int *n, double *a, const int *ia,
              const int *ja, const int *desca, double *values, double *z, const int *iz,
              const int *jz, const int *descz, double *work, const int *work_size, int *iwork,
              const int *iwork_size, int *info, size_t job_length, size_t uplo_length);
void Cblacs_gridexit(int context);

enum { N = 100, BLOCK = 8 };

static void check(plait_status status)
{
    if (status != PLAIT_OK) {
        fprintf(stderr, "%s\n", plait_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* The second difference, whose eigenvalues are 2 - 2 cos(k pi / (N + 1)). */
static void second_difference(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = row == col ? 2 : llabs(row - col) == 1 ? -1 : 0;
}

/* Returns pdsyevd's INFO. The first call only asks for the sizes of the work arrays. */
static int solve(double *a, const int *desca, double *values, double *z, const int *descz)
{
    const int n = N;
    const int first = 1;
    const int query = -1;
    int info = 0;
    int iwork_size = 0;
    double needed = 0;
    pdsyevd_("V", "L", &n, a, &first, &first, desca, values, z, &first, &first, descz, &needed,
             &query, &iwork_size, &query, &info, 1, 1);

    const int work_size = (int)needed;
    double *work = malloc((size_t)work_size * sizeof *work);
    int *iwork = malloc((size_t)iwork_size * sizeof *iwork);
    if (!work || !iwork)
        check(plait_fail(PLAIT_ERR_MEMORY, "no memory for pdsyevd's work"));
    pdsyevd_("V", "L", &n, a, &first, &first, desca, values, z, &first, &first, descz, work,
             &work_size, iwork, &iwork_size, &info, 1, 1);
    free(work);
    free(iwork);
    return info;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh;
    check(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));

    const plait_dist layout = plait_block_cyclic(mesh, N, N, BLOCK, BLOCK, 0, 0);
    plait_array a, z;
    check(plait_array_create(layout, PLAIT_DOUBLE, &a));
    check(plait_array_create(layout, PLAIT_DOUBLE, &z));
    check(plait_fill_with(a, second_difference, NULL));

    int context, desca[PLAIT_DESCRIPTOR_LENGTH], descz[PLAIT_DESCRIPTOR_LENGTH];
    double values[N];
    check(plait_blacs_grid(mesh, &context));
    check(plait_to_scalapack(a, context, desca));
    check(plait_to_scalapack(z, context, descz));
    const int info = solve(a.data, desca, values, z.data, descz);

    /* And the other way: any ScaLAPACK matrix is an array. Give every rank its first column. */
    plait_array vectors;
    double lowest[N];
    check(plait_from_scalapack(MPI_COMM_WORLD, descz, PLAIT_DOUBLE, z.data, &vectors));
    const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, N, 1);
    check(plait_copy(plait_cols(vectors, 0, 1), plait_wrap(everywhere, PLAIT_DOUBLE, lowest, N)));

    bool right = info == 0;
    for (int k = 0; k < N; k++) {
        const double angle = (k + 1) * acos(-1) / (N + 1);
        right &= fabs(values[k] - (2 - 2 * cos(angle))) < 1e-12;
        right &= fabs(fabs(lowest[k]) - sqrt(2.0 / (N + 1)) * sin(angle)) < 1e-10;
    }
    if (plait_mesh_rank(mesh) == 0)
        printf("eigenvalues from %.6f to %.6f: %s\n", values[0], values[N - 1],
               right ? "right" : "WRONG");

    Cblacs_gridexit(context);
    plait_array_free(&a);
    plait_array_free(&z);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return right ? 0 : 1;
}
