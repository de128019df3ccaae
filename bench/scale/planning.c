/* The planner alone, on meshes of up to 65,536 ranks: what the worst of some sampled ranks spends
 * on planning, and what it receives beside the least that any method could. */
#include "cases.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 2000, SAMPLED_RANKS = 7, REPEATS = 3 };

typedef struct costs {
    double microseconds, excess;
    int64_t plan_bytes, peers, messages, scratch;
    const char *route;
} costs;

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static plait_plan_info plan_once(const scale_case *which, int rank, bool exchange_only,
                                 costs *spent)
{
    const double start = microseconds();
    move_plan *const plan = scale_plan(which, rank, exchange_only);
    spent->microseconds = microseconds() - start;
    plait_plan_info info;
    if (!plan || plait_plan_get_info(&plan->plan, &info) != PLAIT_OK) {
        (void)fprintf(stderr, "%s\n", plait_last_error());
        exit(EXIT_FAILURE);
    }
    spent->plan_bytes = plan->plan.memory.total;
    plait_plan_free(&plan->plan);
    return info;
}

static void add_rank(const scale_case *which, int rank, costs *worst)
{
    costs spent;
    /* A rank must at least receive the entries of its target that it does not hold: for a copy,
     * that is what the exchange sends it. */
    const int64_t least = plan_once(which, rank, true, &spent).bytes_received;
    double quickest = 1e30;
    plait_plan_info info;
    for (int i = 0; i < REPEATS; i++) {
        info = plan_once(which, rank, false, &spent);
        quickest = spent.microseconds < quickest ? spent.microseconds : quickest;
    }
    const double excess =
        least > 0 && which->op == PLAIT_REPLACE ? (double)info.bytes_received / (double)least : 0;
    *worst = (costs){quickest > worst->microseconds ? quickest : worst->microseconds,
                     excess > worst->excess ? excess : worst->excess,
                     max64(worst->plan_bytes, spent.plan_bytes),
                     max64(worst->peers, info.send_peers),
                     max64(worst->messages, info.messages),
                     max64(worst->scratch, info.scratch),
                     info.route};
}

int main(void)
{
    printf("%-21s %6s %-19s %9s %8s %6s %9s %10s %s\n", "move", "ranks", "route", "plan us",
           "plan kB", "peers", "messages", "scratch MB", "received/least");
    for (int index = 0; index < SCALE_CASES; index++)
        for (int rows = 4; rows <= 256; rows *= 4) {
            const int ranks = rows * rows;
            plait_mesh *const mesh =
                plait_mesh_offline(ranks, 0, rows, rows, PLAIT_COL_MAJOR, NULL);
            if (!mesh)
                return EXIT_FAILURE;
            const scale_case which = scale_case_at(index, mesh, SIDE);
            costs worst = {0};
            for (int i = 0; i < SAMPLED_RANKS; i++)
                add_rank(&which, (int)fraction(ranks, i, SAMPLED_RANKS), &worst);
            printf("%-21s %6d %-19s %9.1f %8.0f %6" PRId64 " %9" PRId64 " %10.1f ", which.name,
                   ranks, worst.route, worst.microseconds, (double)worst.plan_bytes / 1e3,
                   worst.peers, worst.messages, (double)worst.scratch / 1e6);
            printf(worst.excess > 0 ? "%.3f\n" : "-\n", worst.excess);
            plait_mesh_free(mesh);
        }
    return EXIT_SUCCESS;
}
