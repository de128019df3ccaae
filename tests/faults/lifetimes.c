/* Before MPI starts, while it ends and afterwards; and what plait leaves of the user's own state.
 * This is a whole MPI program, which endings.sh runs. With an argument, a rank dies in mid-copy. */
#include "oracle/numbered.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int rounds_to_live = -1;
static int copied_attributes;
static plait_status while_ending = PLAIT_OK;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
plait_status __real_plait_node_send(void *stage, const void *execution, int64_t round);
plait_status __wrap_plait_node_send(void *stage, const void *execution, int64_t round);

plait_status __wrap_plait_node_send(void *stage, const void *execution, int64_t round)
{
    if (rounds_to_live >= 0 && rounds_to_live-- == 0)
        raise(SIGKILL);
    return __real_plait_node_send(stage, execution, round);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type */
static int count_copy(MPI_Comm comm, int key, void *extra, void *in, void *out, int *keep)
{
    (void)comm, (void)key, (void)extra, (void)in, (void)out;
    copied_attributes++;
    *keep = false;
    return MPI_SUCCESS;
}

/* Runs inside MPI_Finalize, after plait's own callback, since it was set before that. */
static int call_late(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    plait_mesh *mesh = NULL;
    while_ending = plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh);
    return MPI_SUCCESS;
}

static void set_attribute(MPI_Comm comm, MPI_Comm_copy_attr_function *copy,
                          MPI_Comm_delete_attr_function *remove)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(copy, remove, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free_keyval(&key);
}

int main(int argc, char **argv)
{
    plait_mesh *mesh = NULL;
    const plait_status too_early = plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh);
    MPI_Init(&argc, &argv);
    expect_error(too_early, PLAIT_ERR_MPI, "MPI is not running");
    set_attribute(MPI_COMM_SELF, MPI_COMM_NULL_COPY_FN, call_late);
    set_attribute(MPI_COMM_WORLD, count_copy, MPI_COMM_NULL_DELETE_FN);

    /* This would catch any message of plait's on the user's communicator. */
    MPI_Request stray = MPI_REQUEST_NULL;
    MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &stray);
    mesh = new_mesh(MPI_COMM_WORLD, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 600, 600, 8));
    plait_array b = blank(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 600, 600));
    plait_plan *plan = NULL;
    plait_map *map = NULL;
    expect_ok(plait_plan_copy(a, b, &plan));
    expect_ok(plait_map_create(MPI_COMM_WORLD, 0, 0, NULL, &map));
    if (argc > 1) {
        printf("process %d\n", (int)getpid());
        fflush(stdout);
        MPI_Barrier(MPI_COMM_WORLD);
        rounds_to_live = rank_in(MPI_COMM_WORLD) == 1 ? 2 : -1;
    }
    expect_ok(plait_run(plan));
    expect_equal(misnumbered(b), 0);
    expect_equal(copied_attributes, 0);

    MPI_Status outcome;
    int cancelled = false;
    MPI_Cancel(&stray);
    MPI_Wait(&stray, &outcome);
    MPI_Test_cancelled(&outcome, &cancelled);
    expect(cancelled);
    MPI_Finalize();

    /* The harness needs MPI to report. */
    const bool refused = while_ending == PLAIT_ERR_MPI && plait_run(plan) == PLAIT_ERR_MPI &&
                         plait_copy(a, b) == PLAIT_ERR_MPI &&
                         plait_map_gather(map, PLAIT_BYTE, 1, NULL, NULL) == PLAIT_ERR_MPI;
    plait_mesh_free(mesh);
    FREE_ARRAYS(&a, &b);
    plait_map_free(map);
    plait_plan_free(plan);
    return refused && take_findings() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
