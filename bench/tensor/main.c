/* Pencils, ghost cells and a whole FFT, against MPI's derived types, FFTW-MPI and PETSc's DMDA. */
#include "contest.h"

#include <stdlib.h>
#include <string.h>

void run_plan(void *state)
{
    bench_must(plait_run(((entrant *)state)->own));
}

void free_plan(void *state)
{
    plait_plan_free(((entrant *)state)->own);
}

void *allocate_lines(int64_t bytes)
{
    const size_t size = ((size_t)bytes / 64 + 1) * 64;
    void *const made = aligned_alloc(64, size);
    if (!made) {
        bench_must(plait_fail(PLAIT_ERR_MEMORY, "there is no memory for %zu bytes", size));
        abort();
    }
    return memset(made, 0, size);
}

static void race_all(plait_mesh *mesh, int64_t n)
{
    for (pencil_form form = 0; form < PENCIL_FORMS; form++)
        race_pencils(mesh, n, form);
    race_ghosts(mesh, (stencil){n, 1, .axis = 0, .field_count = 1});
    race_ghosts(mesh, (stencil){n, 1, .axis = 2, .field_count = 1, .corners = true});
    race_ghosts(mesh, (stencil){n, 3, .axis = 1, .field_count = 1, .corners = true});
    race_ghosts(mesh, (stencil){n, 2, .axis = 0, .field_count = MOST_FIELDS});
#ifdef HAVE_FFTW_MPI
    race_fft(mesh, n);
#endif
}

int main(int argc, char **argv)
{
    static const int64_t usual[] = {40, 75, 128, 256};
    double size = 0;
    bench_begin(argc, argv, &(bench_option){"size", "one side of the cube, for 40 to 256", &size},
                1);
#ifdef HAVE_FFTW_MPI
    fftw_begin();
#endif
#ifdef HAVE_PETSC
    petsc_begin();
#endif
    plait_mesh *mesh = NULL;
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 0, 1, PLAIT_COL_MAJOR, &mesh));
    if (size > 0)
        race_all(mesh, (int64_t)size);
    for (size_t i = 0; size <= 0 && i < sizeof usual / sizeof *usual; i++)
        race_all(mesh, usual[i]);
    plait_mesh_free(mesh);
#ifdef HAVE_PETSC
    petsc_end();
#endif
    return bench_end();
}
