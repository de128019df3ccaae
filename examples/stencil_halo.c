/*
 * Heat spreads on a periodic 3D grid, by a seven-point stencil. In each step the ghost cells travel
 * while the inside of the box is worked on; the points next to its faces follow. A sine wave keeps
 * its shape and shrinks by a known factor, which checks the result.
 */
#include "must.h"

#include <math.h>

enum { STEPS = 20 };
static const int64_t grid[] = {37, 30, 41};
static const int64_t widths[] = {1, 1, 1};
static const double rate = 0.125;

static void update(const plait_tensor *u, const plait_tensor *next, const int64_t *begin,
                   const int64_t *end)
{
    const int64_t *s = u->strides;
    for (int64_t i = begin[0]; i < end[0]; i++)
        for (int64_t j = begin[1]; j < end[1]; j++) {
            const double *in = (const double *)u->data + i * s[0] + j * s[1];
            double *out = (double *)next->data + i * s[0] + j * s[1];
            for (int64_t k = begin[2]; k < end[2]; k++)
                out[k] = in[k] + rate * (in[k - s[0]] + in[k + s[0]] + in[k - s[1]] + in[k + s[1]] +
                                         in[k - 1] + in[k + 1] - 6 * in[k]);
        }
}

static void step(const plait_tensor *u, plait_plan *ghosts, const plait_tensor *next)
{
    const int64_t *n = u->count;
    must(plait_start(ghosts));
    update(u, next, widths, (int64_t[]){n[0] - 1, n[1] - 1, n[2] - 1});
    must(plait_wait(ghosts));
    for (int face = 0; face < 6 && n[face / 2] > 0; face++) {
        int64_t begin[] = {0, 0, 0};
        int64_t end[] = {n[0], n[1], n[2]};
        begin[face / 2] = face % 2 ? n[face / 2] - 1 : 0;
        end[face / 2] = begin[face / 2] + 1;
        update(u, next, begin, end);
    }
}

static double angle(int axis, int64_t index)
{
    return 2 * acos(-1) * (double)index / (double)grid[axis];
}

/* The address of the box's point with this number, and the wave's first value there. */
static double *point_at(const plait_tensor *u, int64_t point, double *wave)
{
    int64_t index[3];
    double phase = 0;
    for (int axis = 2; axis >= 0; point /= u->count[axis--]) {
        index[axis] = u->first[axis] + point % u->count[axis];
        phase += angle(axis, index[axis]);
    }
    *wave = sin(phase);
    return plait_tensor_at(*u, index);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    plait_boxes *bricks = NULL;
    plait_tensor u[2];
    plait_plan *ghosts[2];
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    must(plait_boxes_bricks(mesh, 3, grid, NULL, &bricks));
    for (int i = 0; i < 2; i++) {
        must(plait_tensor_create(bricks, PLAIT_DOUBLE, NULL, widths, &u[i]));
        must(plait_plan_ghosts(u[i], widths, (bool[]){true, true, true}, false, &ghosts[i]));
    }
    const int64_t points = u->count[0] * u->count[1] * u->count[2];
    double wave = 0;
    for (int64_t point = 0; point < points; point++) {
        double *entry = point_at(&u[0], point, &wave);
        *entry = wave;
    }

    for (int i = 0; i < STEPS; i++)
        step(&u[i % 2], ghosts[i % 2], &u[(i + 1) % 2]);

    const double factor =
        1 + 2 * rate * (cos(angle(0, 1)) + cos(angle(1, 1)) + cos(angle(2, 1)) - 3);
    long wrong = 0;
    for (int64_t point = 0; point < points; point++) {
        const double *entry = point_at(&u[STEPS % 2], point, &wave);
        wrong += !(fabs(*entry - pow(factor, STEPS) * wave) < 1e-12);
    }
    printf("rank %d has %ld points, of which %ld are wrong\n", plait_mesh_rank(mesh), (long)points,
           wrong);

    for (int i = 0; i < 2; i++) {
        plait_plan_free(ghosts[i]);
        plait_tensor_free(&u[i]);
    }
    plait_boxes_free(bricks);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return wrong != 0;
}
