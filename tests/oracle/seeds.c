#include "oracle/seeds.h"

#include <stdlib.h>

static uint64_t first_seed(MPI_Comm comm)
{
    static const char *const settings[] = {"PLAIT_SHARED_MEMORY", "PLAIT_NODE_SIZE", "PLAIT_SIMD"};
    uint64_t hash = (uint64_t)size_of(comm);
    for (int i = 0; i < COUNT(settings); i++)
        for (const char *c = getenv(settings[i]); c && *c; c++)
            hash = hash * 31 + (uint64_t)(*c + i);
    return random_bits(&hash) % 1000 * 1000000;
}

void for_seeds(MPI_Comm comm, int count, seeded_case *run, const void *context)
{
    const char *only = getenv("SEED");
    const char *soak = getenv("SOAK");
    uint64_t seed = only ? strtoull(only, NULL, 10) : first_seed(comm);
    double cases = count * (soak ? strtod(soak, NULL) : 1);
    uint64_t end = seed + (only || cases < 1 ? 1 : (uint64_t)cases);
    /* While a mesh lives, so do the communicator's buffers and cached plans, as in a program. */
    plait_mesh *keeper = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &keeper));
    for (; seed < end && !any_failed(comm); seed++)
        run(comm, seed, context);
    plait_mesh_free(keeper);
}
