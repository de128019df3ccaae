/* What one rank spends on boxes and plans, in jobs of up to 65,536 ranks with 256^3 entries each.
 */
#include "tensor/planner.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REPEATS = 3 };

static planner_costs quickest(planner_job job)
{
    planner_costs best = {.plan_seconds = 1e30};
    for (int i = 0; i < REPEATS; i++) {
        planner_costs costs;
        if (plan_alone(job, &costs) != PLAIT_OK) {
            (void)fprintf(stderr, "%s\n", plait_last_error());
            exit(EXIT_FAILURE);
        }
        best = costs.plan_seconds < best.plan_seconds ? costs : best;
    }
    return best;
}

int main(void)
{
    static const char *const names[PLANNER_CASES] = {"pencils to pencils", "bricks to pencils",
                                                     "slabs to slabs",     "given to pencils",
                                                     "ghosts of bricks",   "ghosts of given"};
    static const struct {
        int side;
        int64_t length;
    } jobs[] = {{4, 645}, {16, 1625}, {64, 4096}, {256, 10321}};
    printf("%-19s %6s %9s %9s %8s %6s %9s %10s\n", "move", "ranks", "boxes us", "plan us",
           "plan kB", "peers", "messages", "scratch MB");
    for (planner_case which = 0; which < PLANNER_CASES; which++)
        for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
            const int side = jobs[i].side;
            const planner_costs costs = quickest((planner_job){which, side, 7, jobs[i].length, 0});
            printf("%-19s %6d %9.1f %9.1f %8.0f %6d %9" PRId64 " %10.1f\n", names[which],
                   side * side, 1e6 * costs.boxes_seconds, 1e6 * costs.plan_seconds,
                   (double)costs.plan_bytes / 1e3, costs.info.send_peers, costs.info.messages,
                   (double)costs.info.scratch / 1e6);
        }
    return EXIT_SUCCESS;
}
