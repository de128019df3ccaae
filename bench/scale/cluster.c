/*
 * Times each case as a one-shot call, as a plan, as a plan of the forced exchange, and as one
 * MPI_Alltoallv of the exchange's bytes. Meant for simulate.sh; the ranks must make a square.
 *
 * Usage: cluster SIDE [FIRST_CASE [LAST_CASE]]
 */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

static void must(bool succeeded)
{
    if (succeeded)
        return;
    (void)fprintf(stderr, "cluster: a step failed or a result is wrong. %s\n", plait_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static double start_clock(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static double slowest_microseconds(double start)
{
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return 1e6 * seconds;
}

static void set_entry(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(1 + row + 100000 * col);
}

static void check_and_clear(int64_t row, int64_t col, void *entry, void *terms_summed)
{
    double expected = 0;
    set_entry(row, col, &expected, NULL);
    must(*(double *)entry == expected * *(const int *)terms_summed);
    *(double *)entry = 0;
}

typedef enum { ONE_SHOT, PLAN, FORCED_EXCHANGE } way_of_calling;

static double time_plait(const scale_case *which, plait_array src, plait_array dst,
                         way_of_calling way)
{
    plait_options options = plait_get_options(src.dist.mesh);
    options.exchange_only = way == FORCED_EXCHANGE;
    plait_plan *plan = NULL;
    must(plait_set_options(src.dist.mesh, options) == PLAIT_OK);
    must(plait_plan_reduce(src, which->op, dst, &plan) == PLAIT_OK);
    const double start = start_clock();
    must((way == ONE_SHOT ? plait_reduce(src, which->op, dst) : plait_run(plan)) == PLAIT_OK);
    const double taken = slowest_microseconds(start);
    int terms_summed = which->op == PLAIT_SUM ? plait_dist_duplicates(&src.dist) : 1;
    must(plait_fill_with(dst, check_and_clear, &terms_summed) == PLAIT_OK);
    plait_plan_free(plan);
    return taken;
}

static double time_alltoallv(const scale_case *which, int rank, int ranks)
{
    move_plan *const plan = scale_plan(which, rank, true);
    int *const lists = calloc(4 * (size_t)ranks, sizeof *lists);
    must(plan && lists);
    int *const counts[] = {lists, lists + ranks};
    int *const offsets[] = {lists + 2 * ranks, lists + 3 * ranks};
    byte *buffers[2];
    for (direction way = SENT; way <= RECEIVED; way++) {
        int bytes = 0;
        for (int64_t index = 0; index < plan->plan.stages.count; index++) {
            const stage *const exchange = ((stage *const *)plan->plan.stages.items)[index];
            for (int i = 0; i < exchange->transfer_count[way]; i++) {
                const transfer *const each = &exchange->transfers[way][i];
                counts[way][each->peer] = (int)each->total;
                offsets[way][each->peer] = bytes;
                bytes += (int)each->total;
            }
        }
        buffers[way] = malloc((size_t)bytes + 1);
        must(buffers[way] && memset(buffers[way], way == SENT ? (byte)rank : 0, (size_t)bytes));
    }
    const double start = start_clock();
    MPI_Alltoallv(buffers[SENT], counts[SENT], offsets[SENT], MPI_BYTE, buffers[RECEIVED],
                  counts[RECEIVED], offsets[RECEIVED], MPI_BYTE, MPI_COMM_WORLD);
    const double taken = slowest_microseconds(start);
    for (int peer = 0; peer < ranks; peer++)
        for (int i = 0; i < counts[RECEIVED][peer]; i++)
            must(buffers[RECEIVED][offsets[RECEIVED][peer] + i] == (byte)peer);
    free(buffers[SENT]);
    free(buffers[RECEIVED]);
    free(lists);
    plait_plan_free(&plan->plan);
    return taken;
}

static int argument(int argc, char **argv, int index, int otherwise)
{
    return index < argc ? (int)strtol(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    plait_mesh *mesh = NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    must(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh) == PLAIT_OK);
    const int ranks = plait_mesh_size(mesh);
    const int side = argument(argc, argv, 1, 128);
    const int end = (int)min64(SCALE_CASES, argument(argc, argv, 3, SCALE_CASES) + 1L);
    if (rank == 0)
        printf("%-21s %6s %6s %10s %10s %10s %10s  (microseconds)\n", "move", "ranks", "side",
               "one-shot", "plan", "exchange", "Alltoallv");
    for (int index = (int)max64(0, argument(argc, argv, 2, 0)); index < end; index++) {
        const scale_case which = scale_case_at(index, mesh, side);
        plait_array src;
        plait_array dst;
        must(plait_array_create(which.src, PLAIT_DOUBLE, &src) == PLAIT_OK);
        must(plait_array_create(which.dst, PLAIT_DOUBLE, &dst) == PLAIT_OK);
        must(plait_fill_with(src, set_entry, NULL) == PLAIT_OK);
        const double one_shot = time_plait(&which, src, dst, ONE_SHOT);
        const double planned = time_plait(&which, src, dst, PLAN);
        const double forced = time_plait(&which, src, dst, FORCED_EXCHANGE);
        const double by_hand = time_alltoallv(&which, rank, ranks);
        if (rank == 0)
            printf("%-21s %6d %6d %10.1f %10.1f %10.1f %10.1f\n", which.name, ranks, side, one_shot,
                   planned, forced, by_hand);
        plait_array_free(&src);
        plait_array_free(&dst);
    }
    plait_mesh_free(mesh);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
