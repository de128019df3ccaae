/* The random program of world.h, without a leak. SOAK=100 makes a_long_life a million operations.
 */
#include "faults/system.h"
#include "faults/world.h"
#include "oracle/seeds.h"

static void live(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    live_randomly(comm, seed, 1000, 8);
}

static void soak(MPI_Comm parent, int thousands)
{
    const holdings before = held_now();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(parent, &comm);
    for_seeds(comm, thousands, live, NULL);
    MPI_Comm_free(&comm);
    expect_no_leak_since(before);
}

static void a_long_life(MPI_Comm comm)
{
    soak(comm, 10);
}

static void a_short_life(MPI_Comm comm)
{
    soak(comm, 1);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_long_life, RANKS(2), default_settings),
        TEST(a_short_life, RANKS(3) | RANKS(6), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
