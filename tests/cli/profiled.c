/* For jobs.sh: known moves on short-lived communicators of ranks 0 and 1. Rank 2 stays out. */
#include <plait.h>
#include <unistd.h>

static bool succeeded = true;

static void must(plait_status status)
{
    succeeded &= status == PLAIT_OK;
}

static void gather(plait_array parts, plait_array whole)
{
    if (plait_mesh_rank(parts.dist.mesh) == 0)
        usleep(100000);
    must(plait_copy(parts, whole));
}

static void scatter_by_plan(plait_array parts, plait_array whole)
{
    plait_plan *plan = NULL;
    must(plait_plan_copy(whole, parts, &plan));
    must(plait_run(plan));
    must(plait_start(plan));
    must(plait_wait(plan));
    plait_plan_free(plan);
}

static void copy_locally(plait_array parts, plait_array whole)
{
    (void)whole;
    must(plait_copy(parts, parts));
}

static void on_new_comm(MPI_Comm from, void (*move)(plait_array parts, plait_array whole))
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(from, &comm);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(comm, 0, 1, PLAIT_COL_MAJOR, &mesh));
    double parts[100] = {0};
    double whole[100] = {0};
    move(plait_wrap(plait_multivector((plait_template){mesh, 5}, 100, 1, 0), PLAIT_DOUBLE, parts,
                    100),
         plait_wrap(plait_multiscalar(mesh, 0, 0, 100, 1), PLAIT_DOUBLE, whole, 100));
    plait_mesh_free(mesh);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &pair);
    for (int i = 0; i < 3 && rank < 2; i++)
        on_new_comm(pair, gather);
    if (rank < 2)
        on_new_comm(pair, scatter_by_plan);
    if (rank == 1)
        on_new_comm(MPI_COMM_SELF, copy_locally);
    MPI_Comm_free(&pair);
    MPI_Finalize();
    return !succeeded;
}
