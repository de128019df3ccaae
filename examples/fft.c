/*
 * A real-to-complex 3D FFT on pencils. Each axis in turn is whole and contiguous on every rank, so
 * FFTW transforms it locally; between the turns, plait moves the data. No length divides evenly.
 * Every rank checks its part against FFTW's transform of the whole array.
 */
#include "must.h"

#include <complex.h>
#include <fftw3.h>

enum { NX = 22, NY = 17, NZ = 27, HALF = NZ / 2 + 1 };

static double signal_at(int64_t x, int64_t y, int64_t z)
{
    return (double)((x * x + 7 * y * z + 3 * x * z) % 31) - 15;
}

/* The tensor keeps its boxes. `order` ends with the axis that is whole. */
static plait_tensor pencils(plait_mesh *mesh, plait_type type, int64_t nz, const int *order)
{
    plait_boxes *boxes = NULL;
    plait_tensor made;
    must(plait_boxes_pencils(mesh, 3, (int64_t[]){NX, NY, nz}, order[0], order[1], &boxes));
    must(plait_tensor_create(boxes, type, order, NULL, &made));
    plait_boxes_free(boxes);
    return made;
}

static int lines_in(plait_tensor t, int axis)
{
    return (int)(t.count[(axis + 1) % 3] * t.count[(axis + 2) % 3]);
}

static void run_once(fftw_plan plan)
{
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

static void transform_in_place(plait_tensor t, int axis)
{
    const int n = (int)t.lengths[axis];
    run_once(fftw_plan_many_dft(1, &n, lines_in(t, axis), t.data, NULL, 1, n, t.data, NULL, 1, n,
                                FFTW_FORWARD, FFTW_ESTIMATE));
}

static long count_wrong(plait_tensor spectrum)
{
    static double whole[NX][NY][NZ];
    static fftw_complex wanted[NX][NY][HALF];
    for (int64_t i = 0; i < (int64_t)NX * NY * NZ; i++)
        whole[i / NZ / NY][i / NZ % NY][i % NZ] = signal_at(i / NZ / NY, i / NZ % NY, i % NZ);
    run_once(fftw_plan_dft_r2c_3d(NX, NY, NZ, &whole[0][0][0], &wanted[0][0][0], FFTW_ESTIMATE));
    long wrong = 0;
    for (int64_t i = 0; i < (int64_t)NX * NY * HALF; i++) {
        const int64_t at[] = {i / HALF / NY, i / HALF % NY, i % HALF};
        const fftw_complex *found = plait_tensor_at(spectrum, at);
        wrong += found && !(cabs(*found - wanted[at[0]][at[1]][at[2]]) < 1e-8);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_tensor real = pencils(mesh, PLAIT_DOUBLE, NZ, (int[]){0, 1, 2});
    plait_tensor along_z = pencils(mesh, PLAIT_COMPLEX_DOUBLE, HALF, (int[]){0, 1, 2});
    plait_tensor along_y = pencils(mesh, PLAIT_COMPLEX_DOUBLE, HALF, (int[]){0, 2, 1});
    plait_tensor along_x = pencils(mesh, PLAIT_COMPLEX_DOUBLE, HALF, (int[]){1, 2, 0});
    double *next = real.data;
    for (int64_t x = 0; x < real.count[0]; x++)
        for (int64_t y = 0; y < real.count[1]; y++)
            for (int64_t z = 0; z < NZ; z++)
                *next++ = signal_at(real.first[0] + x, real.first[1] + y, z);

    run_once(fftw_plan_many_dft_r2c(1, (int[]){NZ}, lines_in(real, 2), real.data, NULL, 1, NZ,
                                    along_z.data, NULL, 1, HALF, FFTW_ESTIMATE));
    must(plait_tensor_copy(along_z, along_y));
    transform_in_place(along_y, 1);
    must(plait_tensor_copy(along_y, along_x));
    transform_in_place(along_x, 0);

    const long wrong = count_wrong(along_x);
    printf("rank %d has %d coefficients, of which %ld are wrong\n", plait_mesh_rank(mesh),
           NX * lines_in(along_x, 0), wrong);

    plait_tensor_free(&real);
    plait_tensor_free(&along_z);
    plait_tensor_free(&along_y);
    plait_tensor_free(&along_x);
    plait_mesh_free(mesh);
    fftw_cleanup();
    MPI_Finalize();
    return wrong != 0;
}
