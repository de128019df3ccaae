/* A block for which memory runs out half way leaves no trace. The linker routes the journals'
 * growth through this file. */
#include "assembly/journal.h"
#include "support/harness.h"

enum { SIDE = 24 };

static int growths_left = -1; /* negative for any number */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
bool __real_plait_journal_grow(journal *self, int64_t bytes);
bool __wrap_plait_journal_grow(journal *self, int64_t bytes);

bool __wrap_plait_journal_grow(journal *self, int64_t bytes)
{
    if (growths_left == 0)
        return false;
    growths_left -= growths_left > 0;
    return __real_plait_journal_grow(self, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

/* Returns whether the call in the middle failed. */
static bool fail_once(MPI_Comm comm, plait_array a, int64_t side, bool getting, int growths)
{
    double block[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        block[i] = 1;
    const plait_indices corner = plait_range(0, 2);
    const plait_indices all = plait_range(0, side);
    plait_assembly *assembly = NULL;
    expect_ok(plait_fill(a, 0));
    expect_ok(plait_assembly_open(a, &assembly));
    expect_ok(plait_assembly_add(assembly, corner, corner, 10, block, SIDE));
    growths_left = growths;
    const plait_status status = getting ? plait_assembly_get(assembly, all, all, 1, 0, block, SIDE)
                                        : plait_assembly_add(assembly, all, all, 1, block, SIDE);
    growths_left = -1;
    const bool failed = status != PLAIT_OK;
    expect_equal(status, failed ? PLAIT_ERR_MEMORY : PLAIT_OK);
    expect_ok(plait_assembly_add(assembly, corner, corner, 10, block, SIDE));
    expect_ok(plait_assembly_close(assembly));

    for (int64_t j = 0; j < side; j++)
        for (int64_t i = 0; i < side; i++) {
            const int sum = size_of(comm) * ((i < 2 && j < 2 ? 20 : 0) + (!failed && !getting));
            const double *const entry = plait_at(a, i, j);
            expect(!entry || *entry == sum);
            expect(block[i + SIDE * j] == (getting && !failed ? sum : 1));
        }
    return failed;
}

static void a_block_is_kept_whole_or_not_at_all(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    plait_array a;
    expect_ok(plait_mesh_create(comm, 2, 2, PLAIT_COL_MAJOR, &mesh));
    expect_ok(
        plait_array_create(plait_block_cyclic(mesh, SIDE, SIDE, 1, 1, 0, 0), PLAIT_DOUBLE, &a));
    for (int kind = 0; kind < 3; kind++) {
        describe_case("kind %d", kind);
        int growths = 0;
        while (fail_once(comm, a, kind == 0 ? 6 : SIDE, kind == 2, growths))
            growths++;
        expect(growths >= 4);
    }
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(a_block_is_kept_whole_or_not_at_all, RANKS(4), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
