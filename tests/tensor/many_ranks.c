/* Plans for single ranks of jobs of up to 65,536, without the others. */
#include "support/harness.h"
#include "tensor/planner.h"

static int64_t bytes_in(const int64_t count[3], int64_t ghosts)
{
    return 8 * (count[0] + 2 * ghosts) * (count[1] + 2 * ghosts) * (count[2] + 2 * ghosts);
}

static void expect_plan(planner_job job, planner_costs *costs)
{
    describe_case("case %d on %d x %d ranks", job.which, job.side, job.side);
    if (!expect_ok(plan_alone(job, costs)))
        return;
    const plait_plan_info *const info = &costs->info;
    const int64_t own = bytes_in(costs->counts[0], 0);
    const bool ghosts = job.which >= GHOSTS_OF_BRICKS;
    expect_equal(info->bytes_received + info->bytes_kept,
                 ghosts ? bytes_in(costs->counts[0], 2) - own : bytes_in(costs->counts[1], 0));
    if (ghosts)
        expect_equal(info->send_peers, 26);
    else
        expect_equal(info->bytes_sent + info->bytes_kept, own);
    if (job.which == PENCILS_TO_PENCILS)
        expect_equal(info->send_peers, job.side - 1);
    expect(costs->plan_bytes < 100000 + 2000L * (info->send_peers + info->receive_peers));
    expect(info->scratch <= 32 << 20);
}

static void plans_grow_only_with_their_peers(MPI_Comm comm)
{
    (void)comm;
    for (planner_case which = 0; which < PLANNER_CASES; which++)
        for (int side = 16; side <= 256; side *= 16) {
            planner_costs small;
            planner_costs large;
            const int rank = side * side / 3;
            expect_plan((planner_job){which, side, rank, 70001, 0}, &small);
            expect_plan((planner_job){which, side, rank, 700001, 0}, &large);
            expect(large.plan_bytes <= 2 * small.plan_bytes);
        }
}

/* Each rank has 256^3 entries, whose faces take several rounds. */
static void corners_are_not_cut_up(MPI_Comm comm)
{
    (void)comm;
    planner_costs costs;
    expect_plan((planner_job){GHOSTS_OF_BRICKS, 64, 7, 4096, 0}, &costs);
    expect(costs.info.messages > 26 && costs.info.messages < 150);
}

static void one_wrong_box_is_found(MPI_Comm comm)
{
    (void)comm;
    planner_costs unused;
    expect_error(plan_alone((planner_job){GIVEN_TO_PENCILS, 256, 4321, 5000, 1}, &unused),
                 PLAIT_ERR_ARGUMENT, "the boxes of ranks 4321 and");
    expect_error(plan_alone((planner_job){GIVEN_TO_PENCILS, 256, 4321, 5000, -1}, &unused),
                 PLAIT_ERR_ARGUMENT, "the boxes leave a gap");
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(plans_grow_only_with_their_peers, RANKS(1), default_settings),
        TEST(corners_are_not_cut_up, RANKS(1), default_settings),
        TEST(one_wrong_box_is_found, RANKS(1), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
