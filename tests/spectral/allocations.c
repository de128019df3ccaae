/* Each allocation of a spectral call fails in turn, on one rank. All ranks must hear of it. */
#include "faults/system.h"

#include <math.h>
#include <string.h>

enum { M = 30, N = 14, CALLS = 3 };

typedef struct operands {
    plait_array a, b, u, vh;
    double values[N];
} operands;

static void set_definite(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = 1.0 / (double)(1 + row + col) + (row == col);
}

/* vh is on another mesh, and the tuning takes every phase of the reduction. */
static plait_status make_call(operands *o, int call)
{
    const plait_array square = plait_rows(o->a, 0, N);
    memset(o->values, 0, sizeof o->values);
    plait_fill_with(o->b, set_definite, NULL);
    if (call == 0)
        return plait_generalised_eigenvectors(PLAIT_AZ_BZ, square, o->b, plait_spectrum_all(),
                                              o->values, o->vh, NULL, NULL);
    if (call == 1)
        return plait_eigenvectors(square, plait_spectrum_by_index(0, 2), o->values, o->vh, NULL);
    return plait_svd(o->a, o->values, o->u, o->vh);
}

/* Returns how many of its allocations have failed. */
static int sweep(MPI_Comm comm, operands *o, int call)
{
    const int victim = call % size_of(comm);
    expect_ok(make_call(o, call));
    const double right = o->values[1];
    for (int step = 0;; step++) {
        describe_case("step %d of call %d", step, call);
        if (rank_in(comm) == victim)
            fail_steps(MEMORY_STEPS, step, 1);
        const plait_status status = make_call(o, call);
        int verdict[] = {stop_failing() != NULL, (int)status};
        MPI_Bcast(verdict, 2, MPI_INT, victim, comm);
        if (verdict[1] == PLAIT_OK)
            expect(status == PLAIT_OK && fabs(o->values[1] - right) < 1e-13);
        else
            expect_common_error(comm, status, PLAIT_ERR_MEMORY, "memory");
        if (!verdict[0])
            return step;
    }
}

static void one_allocation_fails(MPI_Comm parent)
{
    const holdings before = held_now();
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    plait_mesh *mesh, *other;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    expect_ok(plait_mesh_create(comm, 0, 1, PLAIT_COL_MAJOR, &other));
    expect_ok(plait_set_tuning((plait_tuning){.width = 3, .share_panels = PLAIT_NEVER}));
    operands o;
    expect_ok(plait_array_create(plait_block_cyclic(mesh, M, N, 2, 2, 0, 0), PLAIT_DOUBLE, &o.a));
    expect_ok(plait_array_create(plait_block_cyclic(mesh, N, N, 3, 3, 0, 0), PLAIT_DOUBLE, &o.b));
    expect_ok(plait_array_create(o.a.dist, PLAIT_DOUBLE, &o.u));
    expect_ok(plait_array_create(plait_block_cyclic(other, N, N, 4, 4, 0, 0), PLAIT_DOUBLE, &o.vh));
    expect_ok(plait_fill_with(o.a, set_definite, NULL));

    for (int call = 0; call < CALLS; call++)
        expect(sweep(comm, &o, call) >= 5);

    plait_array *arrays[] = {&o.a, &o.b, &o.u, &o.vh};
    for (int i = 0; i < COUNT(arrays); i++)
        plait_array_free(arrays[i]);
    plait_mesh_free(mesh);
    plait_mesh_free(other);
    MPI_Comm_free(&comm);
    expect_no_leak_since(before);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(one_allocation_fails, RANKS(2), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
