/* Each allocation of a save or a load fails in turn, on one rank. All ranks must hear of it, and
 * no file, descriptor or memory may be left behind. */
#include "faults/system.h"
#include "io/folder.h"
#include "oracle/numbered.h"

/* Returns how many allocations have failed. */
static int sweep(MPI_Comm comm, plait_mesh *mesh, const char *path, bool saving)
{
    const int victim = saving ? 0 : size_of(comm) - 1;
    for (int step = 0;; step++) {
        describe_case("%s, step %d", path, step);
        const plait_dist dist = in_blocks(mesh, 20, 10, 2);
        plait_array a = saving ? numbered(dist) : blank(dist);
        if (rank_in(comm) == victim)
            fail_steps(MEMORY_STEPS, step, 1);
        const plait_status status = saving ? plait_save(a, path) : plait_load(path, a);
        int failed = stop_failing() != NULL;
        MPI_Bcast(&failed, 1, MPI_INT, victim, comm);
        if (status == PLAIT_OK)
            expect_equal(misnumbered(a), 0);
        else
            expect_common_error(comm, status, PLAIT_ERR_MEMORY, "memory");
        plait_array_free(&a);
        if (!failed)
            return expect_ok(status) ? step : 0;
    }
}

static void one_allocation_fails(MPI_Comm parent)
{
    const holdings before = held_now();
    enter_folder(parent);
    for (int call = 0; call < 4; call++) {
        MPI_Comm comm = MPI_COMM_NULL; /* a new one, on which nothing is cached */
        MPI_Comm_dup(parent, &comm);
        plait_mesh *const mesh = new_mesh(comm, 0, 1);
        expect(sweep(comm, mesh, call < 2 ? "a.npy" : "a.mtx", call % 2 == 0) >= 2);
        plait_mesh_free(mesh);
        MPI_Comm_free(&comm);
    }
    expect_equal(count_files(), 2);
    leave_folder(parent);
    expect_no_leak_since(before);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(one_allocation_fails, RANKS(2), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
