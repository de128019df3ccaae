/* A whole program that never calls MPI_Init, but takes its communicators from two sessions in turn.
 * endings.sh runs it. */
#include <plait.h>
#include <stdlib.h>

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)

static void number(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(row + 200 * col);
}

static void count_wrong(int64_t row, int64_t col, void *entry, void *count)
{
    *(int *)count += *(double *)entry != (double)(row + 200 * col);
}

static bool copies(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    plait_array a = {0};
    plait_array b = {0};
    plait_plan *plan = NULL;
    int wrong = 0;
    const bool failed =
        plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh) ||
        plait_array_create(plait_block_cyclic(mesh, 200, 200, 8, 8, 0, 0), PLAIT_DOUBLE, &a) ||
        plait_array_create(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 200, 200), PLAIT_DOUBLE,
                           &b) ||
        plait_fill_with(a, number, NULL) || plait_plan_copy(a, b, &plan) || plait_start(plan) ||
        plait_wait(plan) || plait_copy(a, b) || plait_fill_with(b, count_wrong, &wrong);
    if (failed)
        puts(plait_last_error());
    plait_plan_free(plan);
    plait_array_free(&a);
    plait_array_free(&b);
    plait_mesh_free(mesh);
    return !failed && wrong == 0;
}

int main(void)
{
    MPI_Session sessions[2];
    bool right = true;
    for (int i = 0; i < 2; i++)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
    for (int i = 0; i < 2; i++) {
        MPI_Group all = MPI_GROUP_NULL;
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Group_from_session_pset(sessions[i], "mpi://WORLD", &all);
        MPI_Comm_create_from_group(all, "plait", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Group_free(&all);
        right &= copies(comm);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&sessions[i]);
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

int main(void)
{
    puts("Skipped: this MPI has no sessions.");
    return EXIT_SUCCESS;
}

#endif
