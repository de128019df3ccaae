/*
 * A seven-point stencil on a periodic 3D grid, divided into boxes of unequal sizes. Each axis has
 * one map of just two entries: the last plane of the box before, and the first of the box after.
 * Its Kronecker product with the other two axes fetches both faces.
 */
#include "must.h"

enum { AXES = 3 };
static const int64_t grid[AXES] = {37, 30, 41}; /* the last axis is contiguous */

typedef struct box {
    MPI_Comm comm;
    int parts[AXES], place[AXES];
    int64_t first[AXES], size[AXES];
    int64_t outer[AXES], inner[AXES]; /* the products of the sizes before and after an axis */
    double *values;
    double *halo[AXES]; /* outer x 2 x inner */
} box;

static int64_t cut(const box *b, int axis, int part)
{
    return grid[axis] * part / b->parts[axis];
}

static box make_box(void)
{
    box b = {0};
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, AXES, b.parts);
    MPI_Cart_create(MPI_COMM_WORLD, AXES, b.parts, (int[]){1, 1, 1}, 0, &b.comm);
    MPI_Cart_get(b.comm, AXES, b.parts, (int[AXES]){0}, b.place);
    for (int axis = 0; axis < AXES; axis++) {
        b.first[axis] = cut(&b, axis, b.place[axis]);
        b.size[axis] = cut(&b, axis, b.place[axis] + 1) - b.first[axis];
        b.outer[axis] = axis == 0 ? 1 : b.outer[axis - 1] * b.size[axis - 1];
    }
    for (int axis = AXES - 1; axis >= 0; axis--) {
        b.inner[axis] = axis == AXES - 1 ? 1 : b.inner[axis + 1] * b.size[axis + 1];
        b.halo[axis] = must_allocate(b.outer[axis] * 2 * b.inner[axis], sizeof(double));
    }
    b.values = must_allocate(b.size[0] * b.inner[0], sizeof(double));
    return b;
}

static plait_plan *plan_halo(const box *b, int axis)
{
    int before = 0;
    int after = 0;
    MPI_Cart_shift(b->comm, axis, 1, &before, &after);
    const int part = (b->place[axis] + b->parts[axis] - 1) % b->parts[axis];
    const int64_t last = cut(b, axis, part + 1) - cut(b, axis, part) - 1;

    const plait_address ends[] = {{before, last}, {after, 0}};
    plait_map *line = NULL;
    plait_map *faces = NULL;
    plait_plan *plan = NULL;
    must(plait_map_create(b->comm, b->size[axis], 2, ends, &line));
    must(plait_map_kronecker(line, b->outer[axis], b->inner[axis], &faces));
    must(plait_plan_gather(faces, PLAIT_DOUBLE, 1, b->values, b->halo[axis], &plan));
    plait_map_free(line);
    plait_map_free(faces);
    return plan;
}

/* Adds the neighbours of each point along one axis: those in the box, or those in the halo. */
static void add_neighbours(const box *b, int axis, bool from_halo, double *sums)
{
    const int64_t n = b->size[axis];
    const int64_t inner = b->inner[axis];
    for (int64_t o = 0; o < b->outer[axis]; o++) {
        const double *u = b->values + o * n * inner;
        const double *halo = b->halo[axis] + o * 2 * inner;
        double *sum = sums + o * n * inner;
        for (int64_t i = inner; !from_halo && i < n * inner; i++) {
            sum[i] += u[i - inner];
            sum[i - inner] += u[i];
        }
        for (int64_t i = 0; from_halo && i < inner; i++) {
            sum[i] += halo[i];
            sum[(n - 1) * inner + i] += halo[inner + i];
        }
    }
}

/* The field at a point of the box, moved by `shift` along one axis. */
static double field(const box *b, int64_t point, int moved, int shift)
{
    int64_t number = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t at = b->first[axis] + point / b->inner[axis] % b->size[axis];
        number = number * grid[axis] + (at + grid[axis] + (axis == moved ? shift : 0)) % grid[axis];
    }
    return (double)(number * number % 1009);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    box b = make_box();
    const int64_t points = b.size[0] * b.inner[0];
    double *laplacian = must_allocate(points, sizeof(double));
    for (int64_t i = 0; i < points; i++) {
        b.values[i] = field(&b, i, 0, 0);
        laplacian[i] = -6 * b.values[i];
    }
    plait_plan *plans[AXES];
    for (int axis = 0; axis < AXES; axis++)
        plans[axis] = plan_halo(&b, axis);

    /* One sweep: the faces travel while the inside is worked on. */
    for (int axis = 0; axis < AXES; axis++)
        must(plait_start(plans[axis]));
    for (int axis = 0; axis < AXES; axis++)
        add_neighbours(&b, axis, false, laplacian);
    for (int axis = 0; axis < AXES; axis++) {
        must(plait_wait(plans[axis]));
        add_neighbours(&b, axis, true, laplacian);
    }

    long wrong = 0;
    for (int64_t i = 0; i < points; i++) {
        double wanted = -6 * b.values[i];
        for (int axis = 0; axis < AXES; axis++)
            wanted += field(&b, i, axis, -1) + field(&b, i, axis, 1);
        wrong += laplacian[i] != wanted;
    }
    printf("box (%d, %d, %d) has %ld points, of which %ld are wrong\n", b.place[0], b.place[1],
           b.place[2], (long)points, wrong);

    for (int axis = 0; axis < AXES; axis++) {
        plait_plan_free(plans[axis]);
        free(b.halo[axis]);
    }
    free(b.values);
    free(laplacian);
    MPI_Comm_free(&b.comm);
    MPI_Finalize();
    return wrong != 0;
}
