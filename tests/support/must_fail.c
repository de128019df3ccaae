/* Tests that go wrong on one rank alone, for tests/harness.sh to see that they are reported. */
#include "support/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void wrong_on_rank_two(MPI_Comm comm)
{
    expect_equal(rank_in(comm) == 2, false);
    MPI_Barrier(comm);
}

static void wrong_nowhere(MPI_Comm comm)
{
    expect_equal(size_of(comm), 2);
    expect_text(getenv("PLAIT_SHARED_MEMORY"), "0");
}

static void crashes_on_rank_zero(MPI_Comm comm)
{
    if (rank_in(comm) == 0)
        raise(SIGSEGV);
    MPI_Barrier(comm);
}

static void hangs(MPI_Comm comm)
{
    if (rank_in(comm) == 1)
        pause();
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(wrong_on_rank_two, RANKS(3), default_settings),
        TEST(wrong_nowhere, RANKS(2), without_shared_memory),
        TEST(crashes_on_rank_zero, RANKS(2), default_settings),
        TEST(hangs, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
