/* Each allocation of every call in calls.c fails in turn, on one rank. */
#include "faults/fixture.h"
#include "faults/system.h"

#include <string.h>

typedef struct sweep {
    family among;
    unsigned kinds;
    int64_t in_a_row; /* how many steps fail */
} sweep;

/* Collective. Returns false if the call has no such step. */
static bool survives(fixture *f, sweep how, int index, int step, uint64_t right)
{
    const int victim = index % f->size;
    fixture_reset(f);
    const uint64_t before = fingerprint(f);
    if (f->rank == victim)
        fail_steps(how.kinds, step, how.in_a_row);
    make_call(f, how.among, index);
    const char *failed = stop_failing();
    int verdict[] = {failed != NULL, (int)f->status};
    MPI_Bcast(verdict, 2, MPI_INT, victim, f->comm);

    describe_case("step %d (%s) of rank %d in %s", step, failed ? failed : "...", victim, f->call);
    if (verdict[1] == PLAIT_OK) {
        expect_ok(f->status);
        use_products(f);
        expect(fingerprint(f) == right);
        return verdict[0];
    }
    expect(verdict[0]);
    expect_common_error(f->comm, f->status, PLAIT_ERR_MEMORY, "memory");
    expect(!has_products(f));
    if (strstr(f->call, "plait_assembly_flush")) { /* which goes on where it had to stop */
        make_call(f, how.among, index);
        expect(fingerprint(f) == right);
    } else if (how.among == CORE_CALLS) {
        expect(fingerprint(f) == before);
    }
    return verdict[0];
}

static void sweep_calls(MPI_Comm parent, sweep how, int least_failures)
{
    const holdings before = held_now();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(parent, &comm);
    fixture f;
    fixture_open(&f, comm);
    int failures = 0;
    for (int index = 0; make_call(&f, how.among, index); index++) {
        expect_ok(f.status);
        use_products(&f);
        const uint64_t right = fingerprint(&f);
        for (int step = 0; survives(&f, how, index, step, right); step++)
            failures++;
        fixture_reset(&f);
    }
    fixture_close(&f);
    MPI_Comm_free(&comm);
    describe_case("all %d failures", failures);
    expect(failures >= least_failures);
    expect_no_leak_since(before);
}

static void one_allocation_fails(MPI_Comm comm)
{
    sweep_calls(comm, (sweep){CORE_CALLS, MEMORY_STEPS | POOL_STEPS, 1}, 500);
}

static void all_further_allocations_fail(MPI_Comm comm)
{
    sweep_calls(comm, (sweep){CORE_CALLS, MEMORY_STEPS, INT32_MAX}, 200);
}

static void one_allocation_fails_in_linear_algebra(MPI_Comm comm)
{
    sweep_calls(comm, (sweep){LINALG_CALLS, MEMORY_STEPS, 1}, 100);
}

int main(int argc, char **argv)
{
    static const char *const two_nodes[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(one_allocation_fails, RANKS(2), default_settings),
        TEST(one_allocation_fails, RANKS(5), two_nodes),
        TEST(all_further_allocations_fail, RANKS(3), without_shared_memory),
        TEST(one_allocation_fails_in_linear_algebra, RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
