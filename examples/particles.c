/*
 * Particles drift round a ring, of which each rank has an equal arc. After each step, one map takes
 * every particle to the rank whose arc it is on. At the end each must be where its speed has taken
 * it, and none may be lost.
 */
#include "must.h"

#include <math.h>

enum { FIRST_COUNT = 1000, STEPS = 20 };

typedef struct particle {
    double position, speed; /* in turns of the ring, and turns a step */
    int64_t id;
} particle;

static double wrapped(double position)
{
    return position - floor(position);
}

/* Multiples of 2^-20, so that all sums are exact. */
static particle at_the_start(int64_t id)
{
    return (particle){(double)(id * 7919 % (1 << 20)) * 0x1p-20, (double)(id % 201 - 100) * 0x1p-12,
                      id};
}

/* Frees the old list of particles, and returns the new one. */
static particle *migrate(particle *old, int64_t *count, int ranks)
{
    int *owners = must_allocate(*count, sizeof *owners);
    for (int64_t i = 0; i < *count; i++)
        owners[i] = (int)(old[i].position * ranks);

    plait_map *map = NULL;
    must(plait_map_create_to_ranks(MPI_COMM_WORLD, *count, owners, &map));
    *count = plait_map_owned(map);
    particle *arrived = must_allocate(*count, sizeof *arrived);
    must(plait_map_scatter(map, PLAIT_BYTE, sizeof(particle), PLAIT_REPLACE, old, arrived));
    plait_map_free(map);

    free(owners);
    free(old);
    return arrived;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0, ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int64_t count = FIRST_COUNT;
    particle *particles = must_allocate(count, sizeof *particles);
    for (int64_t i = 0; i < count; i++)
        particles[i] = at_the_start(rank * count + i);

    for (int step = 0; step < STEPS; step++) {
        for (int64_t i = 0; i < count; i++)
            particles[i].position = wrapped(particles[i].position + particles[i].speed);
        particles = migrate(particles, &count, ranks);
    }

    int64_t right = 0;
    for (int64_t i = 0; i < count; i++) {
        particle first = at_the_start(particles[i].id);
        double position = wrapped(first.position + STEPS * first.speed);
        right += particles[i].position == position && (int)(position * ranks) == rank;
    }
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d ends with %ld particles\n", rank, (long)count);

    free(particles);
    MPI_Finalize();
    return right == (int64_t)ranks * FIRST_COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
