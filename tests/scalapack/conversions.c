/* Descriptors to arrays and back. Entries are placed by the tests' own walk over the blocks, and
 * the original p?geadd judges what a descriptor says. */
#include "support.h"

#include <plait/scalapack.h>
#include <stdlib.h>
#include <string.h>

static plait_mesh *mesh_of(MPI_Comm comm, int rows, plait_order order)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, rows, 0, order, &mesh));
    return mesh;
}

/* Between two grids that may leave ranks out, with garbage on those. */
static void descriptors_become_arrays(MPI_Comm comm)
{
    uint64_t seed = 6;
    for (int i = 0; i < 20 && !any_failed(comm); i++) {
        describe_case("case %d", i);
        const int from = draw_grid(comm, SOME_RANKS, &seed);
        const int to = draw_grid(comm, SOME_RANKS, &seed);
        const test_matrix a = draw_matrix('z', from, 10, 10, ANY_DESCRIPTOR, &seed);
        plait_array source, target;
        expect_ok(plait_from_scalapack(comm, a.descriptor, PLAIT_COMPLEX_DOUBLE, a.data, &source));
        expect(source.data == a.data || a.local_rows * a.local_cols == 0);
        fill_matrix(&a, ANY_BITS, 1);

        const test_matrix b = make_matrix('z', to, (extent){(int)source.dist.rows, 2, 2, 0, 1},
                                          (extent){(int)source.dist.cols, 3, 3, 0, 1}, 1);
        const test_matrix expected = clone_matrix(&b);
        fill_matrix(&expected, ANY_BITS, 1);
        expect_ok(plait_from_scalapack(comm, b.descriptor, PLAIT_COMPLEX_DOUBLE, b.data, &target));
        free_grid(from), free_grid(to);
        expect_ok(plait_copy(source, target));
        expect(same_bits(&b, &expected));
        free(a.data), free(b.data), free(expected.data);
    }
}

static void equal_grids_share_a_mesh(MPI_Comm comm)
{
    const int grids[] = {make_grid(comm, 2, 1, NULL), make_grid(comm, 2, 1, NULL),
                         make_grid(comm, 2, 1, (const int[]){1, 0})};
    plait_array arrays[COUNT(grids)];
    double data[4];
    for (int i = 0; i < COUNT(grids); i++) {
        const int descriptor[] = {1, grids[i], 4, 2, 2, 2, 0, 0, 2};
        expect_ok(plait_from_scalapack(comm, descriptor, PLAIT_DOUBLE, data, &arrays[i]));
        free_grid(grids[i]);
    }
    expect(arrays[0].dist.mesh == arrays[1].dist.mesh);
    expect(arrays[0].dist.mesh != arrays[2].dist.mesh);
}

static void bad_descriptors_fail_on_all_ranks(MPI_Comm comm)
{
    const int grid = make_grid(comm, 2, 1, NULL);
    const bool wrong = rank_in(comm) == 1;
    double data[4];
    plait_array a;
    int descriptor[] = {1, grid, 4, 2, 2, 2, 0, 0, wrong ? 1 : 2};
    expect_common_error(comm, plait_from_scalapack(comm, descriptor, PLAIT_DOUBLE, data, &a),
                        PLAIT_ERR_ARGUMENT, "on rank 1, DESCA(LLD_) is 1");
    descriptor[8] = 2;
    expect_common_error(
        comm, plait_from_scalapack(comm, descriptor, PLAIT_DOUBLE, wrong ? NULL : data, &a),
        PLAIT_ERR_ARGUMENT, "NULL");
    expect_common_error(
        comm, plait_from_scalapack(comm, wrong ? NULL : descriptor, PLAIT_DOUBLE, data, &a),
        PLAIT_ERR_ARGUMENT, "descriptor is NULL");
    descriptor[1] = wrong ? -1 : grid;
    expect_common_error(comm, plait_from_scalapack(comm, descriptor, PLAIT_DOUBLE, data, &a),
                        PLAIT_ERR_ARGUMENT, "one whole grid");
    free_grid(grid);
}

static void set_entry(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(row + 100 * col);
}

/* Has ScaLAPACK give every rank all of the window at (row, col). */
static void expect_described(plait_dist dist, int row, int col, int context, int type)
{
    enum { M = 9, N = 11 };
    plait_array whole;
    expect_ok(plait_array_create(dist, PLAIT_DOUBLE, &whole));
    expect_ok(plait_fill_with(whole, set_entry, NULL));
    const plait_array window = plait_view(whole, row, col, M, N);
    int descriptor[PLAIT_DESCRIPTOR_LENGTH];
    if (expect_ok(plait_to_scalapack(window, context, descriptor))) {
        expect_that(type == 0 || descriptor[0] == type, "the type is %d", descriptor[0]);
        double copy[N][M];
        const int everywhere[] = {1, context, M, N, M, N, -1, -1, M};
        const int first = 1;
        find_routine(ORIGINAL, "p?geadd_", 'd')
            .geadd("N", &(int){M}, &(int){N}, &(double){1}, window.data, &first, &first, descriptor,
                   &(double){0}, copy, &first, &first, everywhere);
        int wrong = 0;
        for (int k = 0; k < M * N; k++) {
            const int i = k % M;
            const int j = k / M;
            wrong += copy[j][i] != row + i + 100 * (col + j);
        }
        expect_equal(wrong, 0);
    }
    plait_array_free(&whole);
}

static void arrays_become_descriptors(MPI_Comm comm)
{
    enum { SIZE = 20, ANY_TYPE = 0 };
    plait_mesh *mesh = mesh_of(comm, 0, size_of(comm) == 4 ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR);
    int context = -1;
    expect_ok(plait_blacs_grid(mesh, &context));
    const plait_template t = {mesh, 2};
    const int last_col = plait_mesh_cols(mesh) - 1;
    const plait_dist layouts[] = {
        plait_block_cyclic(mesh, SIZE, SIZE, 3, 2, 0, last_col),
        plait_block_cyclic(mesh, SIZE, SIZE, 12, 50, 0, 0),
        plait_matrix(t, SIZE, SIZE, 0, 0),
        plait_projected(t, PLAIT_ONTO_COL, last_col, SIZE, SIZE, 0),
        plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, SIZE, SIZE, 0),
        plait_multiscalar(mesh, 0, last_col, SIZE, SIZE),
        plait_matrix(t, SIZE, SIZE, 3, 5),
        plait_layout(mesh, plait_cyclic_from(PLAIT_OVER_ROWS, SIZE, 2, 7, 0),
                     plait_cyclic_from(PLAIT_OVER_COLS, SIZE, 2, 15, last_col), PLAIT_ALL,
                     PLAIT_ALL),
    };
    for (int i = 0; i < COUNT(layouts); i++) {
        describe_case("layout %d", i);
        expect_described(layouts[i], 0, 0, context, i < COUNT(layouts) - 2 ? 1 : ANY_TYPE);
        expect_described(layouts[i], 7, 5, context, ANY_TYPE);
    }
    free_grid(context);
    plait_mesh_free(mesh);
}

static void a_mesh_of_some_ranks_becomes_a_grid(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create_on(comm, 2, 1, PLAIT_COL_MAJOR, (const int[]){2, 0}, &mesh));
    int context = 0;
    expect_ok(plait_blacs_grid(mesh, &context));
    expect_equal(context < 0, rank_in(comm) == 1);
    int unmade = 0;
    if (context >= 0)
        expect_error(plait_blacs_grid(mesh, rank_in(comm) == 2 ? NULL : &unmade),
                     PLAIT_ERR_ARGUMENT, "plait_blacs_grid: context is NULL");

    plait_array a;
    int descriptor[PLAIT_DESCRIPTOR_LENGTH];
    expect_ok(plait_array_create(plait_block_cyclic(mesh, 7, 5, 2, 3, 1, 0), PLAIT_FLOAT, &a));
    expect_ok(plait_to_scalapack(a, context, descriptor));
    const int expected[] = {1, context, 7, 5, 2, 3, 1, 0};
    expect(memcmp(descriptor, expected, sizeof expected) == 0);
    plait_array_free(&a);
    free_grid(context);
    plait_mesh_free(mesh);
}

static void what_no_descriptor_says_is_refused(MPI_Comm comm)
{
    plait_mesh *mesh = mesh_of(comm, 2, PLAIT_COL_MAJOR);
    int context = -1;
    expect_ok(plait_blacs_grid(mesh, &context));
    const plait_dist cyclic = plait_block_cyclic(mesh, 4, 4, 1, 1, 0, 0);
    const plait_dist slabs =
        plait_layout(mesh, plait_slabs(mesh, PLAIT_OVER_ROWS, 5), plait_whole(2), PLAIT_ALL, 0);
    const plait_dist huge = plait_block_cyclic(mesh, (int64_t)1 << 31, 0, 1, 1, 0, 0);
    double data[16];
    const plait_array a = plait_wrap(cyclic, PLAIT_COMPLEX_DOUBLE, data, 2);
    const struct {
        plait_array array;
        const char *words;
    } cases[] = {
        {plait_transposed(a), "dealt over mesh columns"},
        {plait_wrap(plait_multivector((plait_template){mesh, 1}, 8, 1, 0), PLAIT_DOUBLE, data, 2),
         "dealt over mesh columns"},
        {plait_wrap(slabs, PLAIT_DOUBLE, data, 3), "irregular"},
        {plait_wrap_row_major(cyclic, PLAIT_DOUBLE, data, 2), "not stored by columns"},
        {plait_upper(a, 0), "triangular"},
        {plait_conjugated(a), "conjugated"},
        {plait_diagonal(a, 0), "diagonal"},
        {plait_wrap(huge, PLAIT_DOUBLE, NULL, (int64_t)1 << 31), "INT_MAX"},
    };
    int descriptor[PLAIT_DESCRIPTOR_LENGTH];
    for (int i = 0; i < COUNT(cases); i++) {
        describe_case("case %d", i);
        expect_error(plait_to_scalapack(cases[i].array, context, descriptor), PLAIT_ERR_ARGUMENT,
                     cases[i].words);
    }
    const int other = make_grid(comm, 1, 4, NULL);
    expect_error(plait_to_scalapack(a, other, descriptor), PLAIT_ERR_ARGUMENT, "does not match");
    free_grid(other), free_grid(context);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(descriptors_become_arrays, RANKS(1) | RANKS(4) | RANKS(6), default_settings),
        TEST(equal_grids_share_a_mesh, RANKS(2), default_settings),
        TEST(bad_descriptors_fail_on_all_ranks, RANKS(3), default_settings),
        TEST(arrays_become_descriptors, USUAL_RANKS, default_settings),
        TEST(a_mesh_of_some_ranks_becomes_a_grid, RANKS(3), default_settings),
        TEST(what_no_descriptor_says_is_refused, RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
