/* The lowest modes of a string, from linear finite elements: stiffness * z = value * mass * z. */
#include "must.h"

#include <math.h>

enum { N = 200, MODES = 5 };

typedef struct stencil {
    double centre, neighbour;
} stencil;

static void set_entry(int64_t row, int64_t col, void *entry, void *user)
{
    const stencil *s = user;
    *(double *)entry = row == col ? s->centre : llabs(row - col) == 1 ? s->neighbour : 0;
}

/* Mode k is a sine of k + 1 half waves. */
static bool is_mode(int k, double value, const double *shape)
{
    const double angle = (k + 1) * acos(-1) / (N + 1);
    bool right = fabs(value - 6 * (1 - cos(angle)) / (2 + cos(angle))) < 1e-12 && shape[0] != 0;
    for (int i = 0; i < N; i++)
        right &= fabs(shape[i] * sin(angle) - shape[0] * sin((i + 1) * angle)) < 1e-10;
    return right;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    const plait_dist layout = plait_block_cyclic(mesh, N, N, 16, 16, 0, 0);
    plait_array stiffness, mass;
    must(plait_array_create(layout, PLAIT_DOUBLE, &stiffness));
    must(plait_array_create(layout, PLAIT_DOUBLE, &mass));
    must(plait_fill_with(stiffness, set_entry, &(stencil){2, -1}));
    must(plait_fill_with(mass, set_entry, &(stencil){4.0 / 6, 1.0 / 6}));

    /* The vectors may have any layout. Here every rank gets all of them. */
    double values[MODES], shapes[MODES][N];
    const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, N, MODES);
    const plait_array z = plait_wrap(everywhere, PLAIT_DOUBLE, shapes, N);
    must(plait_generalised_eigenvectors(PLAIT_AZ_BZ, stiffness, mass,
                                        plait_spectrum_by_index(0, MODES), values, z, NULL, NULL));

    bool right = true;
    for (int k = 0; k < MODES; k++)
        right &= is_mode(k, values[k], shapes[k]);
    if (plait_mesh_rank(mesh) == 0)
        printf("mode %d has %.4f times the frequency of mode 1: %s\n", MODES,
               sqrt(values[MODES - 1] / values[0]), right ? "right" : "WRONG");

    plait_array_free(&stiffness);
    plait_array_free(&mass);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return right ? 0 : 1;
}
