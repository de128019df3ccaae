/* Maps that are large enough for two threads give the bits of the sequential model. */
#include "trial.h"

#include <stdlib.h>

#ifdef _OPENMP
static const char *const on_threads = "on 2 threads";
#else
static const char *const on_threads = NULL;
#endif

static void two_threads_give_the_same_bits(MPI_Comm comm)
{
    const map_kind kinds[] = {SOME_RUNS, WITH_GHOSTS, SHUFFLED, FEW_SWAPS};
    uint64_t random = 2;
    for (int i = 0; i < COUNT(kinds); i++) {
        model_map map = random_map(&random, comm, kinds[i], 0, (int64_t[]){25000, 20000});
        if (i == 1)
            embed_map(&random, &map);
        for (int k = 0; k < 6; k++) {
            const bool scatters = k % 2;
            const bool replaces = k < 2 && (!scatters || kinds[i] >= SORTED_SLOTS);
            play(&(trial){&map, scatters, i % 2 && k < 4, k < 4 ? PLAIT_DOUBLE : PLAIT_INT64,
                          replaces ? PLAIT_REPLACE : PLAIT_SUM, 2, (way)((i + k) % WAYS),
                          .strategy = scatters && map.count[map.me] > 0 ? on_threads : NULL},
                 kinds[i], 2);
        }
        model_free(&map);
    }
}

int main(int argc, char **argv)
{
    /* OpenMP reads these when a process starts, which the ranks do after this. */
    setenv("OMP_NUM_THREADS", "2", true);
    setenv("PLAIT_OVERSUBSCRIBE", "1", true);
    setenv("OMP_WAIT_POLICY", "passive", true);
    static const char *const both_transports[] = {"", "PLAIT_SHARED_MEMORY=0", NULL};
    const test tests[] = {TEST(two_threads_give_the_same_bits, RANKS(2), both_transports)};
    return test_main(argc, argv, tests, COUNT(tests));
}
