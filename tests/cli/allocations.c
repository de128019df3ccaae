/* Each allocation fails in turn on one rank, while a job reads its layouts. */
#include "cli/probe.h"
#include "faults/system.h"

/* Collective. Returns false if there is no such step. */
static bool survives(MPI_Comm world, int step)
{
    describe_case("step %d", step);
    if (rank_in(world) == 1)
        fail_steps(MEMORY_STEPS | POOL_STEPS, step, 1);
    bool mistaken = false;
    const plait_status status =
        read_in_job("5x5 tiles 2+3 x 3+2 owners 0,1,0,0 on 1x2 ranks 1,0 transposed",
                    "(rows slabs, whole) on 2x1", &mistaken);
    int failed = stop_failing() != NULL;
    MPI_Bcast(&failed, 1, MPI_INT, 1, world);
    if (failed)
        expect_common_error(world, status, PLAIT_ERR_MEMORY, "memory");
    else
        expect_ok(status);
    expect(!mistaken);
    return failed;
}

static void all_ranks_give_up_together(MPI_Comm world)
{
    survives(world, INT32_MAX); /* sets plait up, which lasts */
    const holdings before = held_now();
    int step = 0;
    while (survives(world, step))
        step++;
    expect(step >= 20);
    expect_no_leak_since(before);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(all_ranks_give_up_together, RANKS(2), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
