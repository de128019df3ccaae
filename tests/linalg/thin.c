/* Long, thin operands that are dealt across their short side. A panel beside such a matrix would be
 * all of it, so each routine must find another way. The program is linked so that it sees the
 * library's allocations. */
#include "support/harness.h"

#include <math.h>
#include <stdlib.h>

enum { LONG = 120000, SHORT = 24, MESH_SIZE = 6 };

static size_t largest_allocation;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    largest_allocation = bytes > largest_allocation ? bytes : largest_allocation;
    return __real_malloc(bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* A copy and its panels may take a few shares, but not the matrix's six. */
#define expect_frugal(call)                                                                        \
    (largest_allocation = 0, expect_ok(call),                                                      \
     expect_that(largest_allocation < 4 * sizeof(float) * LONG * SHORT / MESH_SIZE,                \
                 "%s allocated %zu bytes at once", #call, largest_allocation))

typedef struct operands {
    plait_mesh *mesh;
    plait_array original, a, other, square;
    double norm;
} operands;

static void set_random(int64_t row, int64_t col, void *entry, void *user)
{
    uint64_t state = (uint64_t)(row * SHORT + col);
    (void)user;
    *(float *)entry = (float)random_between(&state, -1000, 1000) / 1000;
}

static operands operands_open(MPI_Comm comm)
{
    operands o;
    expect_ok(plait_mesh_create(comm, 1, 0, PLAIT_COL_MAJOR, &o.mesh));
    const plait_dist tall = plait_block_cyclic(o.mesh, LONG, SHORT, 4, 4, 0, 0);
    expect_ok(plait_array_create(tall, PLAIT_FLOAT, &o.original));
    expect_ok(plait_array_create(tall, PLAIT_FLOAT, &o.a));
    expect_ok(plait_array_create(tall, PLAIT_FLOAT, &o.other));
    expect_ok(
        plait_array_create(plait_dist_view(tall, 0, 0, SHORT, SHORT), PLAIT_FLOAT, &o.square));
    expect_ok(plait_fill_with(o.original, set_random, NULL));
    expect_ok(plait_copy(o.original, o.a));
    expect_ok(plait_norm(PLAIT_NORM_FROBENIUS, o.original, &o.norm));
    return o;
}

static void expect_original(const operands *o, plait_array got)
{
    double error = NAN;
    expect_ok(plait_add(-1, o->original, 1, got));
    expect_ok(plait_norm(PLAIT_NORM_FROBENIUS, got, &error));
    expect_that(error < 1e-4 * o->norm, "the relative error is %g", error / o->norm);
}

static void operands_close(operands *o)
{
    plait_array *const arrays[] = {&o->original, &o->a, &o->other, &o->square};
    for (int i = 0; i < COUNT(arrays); i++)
        plait_array_free(arrays[i]);
    plait_mesh_free(o->mesh);
}

static void triangles_and_products(MPI_Comm comm)
{
    operands o = operands_open(comm);
    const plait_array t = plait_lower(o.square, 0);
    expect_ok(plait_fill(t, 0.125));
    expect_frugal(plait_trmm(PLAIT_LEFT, PLAIT_UNIT, 2, t, plait_transposed(o.a)));
    expect_frugal(plait_trsm(PLAIT_LEFT, PLAIT_UNIT, 0.5, t, plait_transposed(o.a), NULL));
    expect_ok(plait_set_identity(o.square));
    expect_frugal(plait_symm(PLAIT_RIGHT, 1, t, o.a, 0, o.other));
    expect_ok(plait_fill(plait_cols(o.a, 0, SHORT - 1), 0));
    expect_frugal(plait_gemm(1, o.other, plait_cols(o.square, 0, SHORT - 1), 0,
                             plait_cols(o.a, 0, SHORT - 1)));
    expect_original(&o, o.a);
    operands_close(&o);
}

static void lu(MPI_Comm comm)
{
    operands o = operands_open(comm);
    int64_t pivots[SHORT];
    const plait_array top = plait_rows(o.a, 0, SHORT);
    expect_frugal(plait_lu(o.a, pivots, NULL));
    expect_ok(plait_copy(plait_upper(top, 0), o.square));
    expect_ok(plait_set_identity(plait_upper(top, 0)));
    expect_frugal(plait_gemm(1, o.a, o.square, 0, o.other));
    expect_frugal(plait_apply_pivots(PLAIT_TRANSPOSE, SHORT, pivots, o.other));
    expect_original(&o, o.other);
    operands_close(&o);
}

static void qr(MPI_Comm comm)
{
    operands o = operands_open(comm);
    plait_scalar tau[SHORT];
    expect_frugal(plait_qr(o.a, tau));
    expect_ok(plait_copy(plait_upper(o.a, 0), o.other));
    expect_frugal(plait_qr_apply(PLAIT_LEFT, PLAIT_PLAIN, o.a, tau, plait_cols(o.other, 0, 1)));
    expect_frugal(
        plait_qr_apply(PLAIT_LEFT, PLAIT_PLAIN, o.a, tau, plait_cols(o.other, 1, SHORT - 1)));
    expect_original(&o, o.other);
    operands_close(&o);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(triangles_and_products, RANKS(MESH_SIZE), default_settings),
        TEST(lu, RANKS(MESH_SIZE), default_settings),
        TEST(qr, RANKS(MESH_SIZE), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
