/* Shapes, positions, communicators, options and lifetimes of meshes. */
#include "oracle/layouts.h"
#include "oracle/numbered.h"
#include "oracle/seeds.h"

#include <limits.h>

static void expect_shape(MPI_Comm comm, int rows, int cols, int want_rows, int want_cols)
{
    plait_mesh *mesh = new_mesh(comm, rows, cols);
    expect_equal(plait_mesh_rows(mesh), want_rows);
    expect_equal(plait_mesh_cols(mesh), want_cols);
    expect_equal(plait_mesh_machine_ranks(mesh), size_of(comm));
    plait_mesh_free(mesh);
}

static void shapes_are_chosen_near_square(MPI_Comm comm)
{
    static const int rows_for[] = {0, 1, 1, 1, 2, 1, 2};
    int size = size_of(comm);
    expect_shape(comm, 0, 0, rows_for[size], size / rows_for[size]);
    expect_shape(comm, 0, 1, size, 1);
    expect_shape(comm, 1, 0, 1, size);
}

/* The communicator has the ranks at `count` positions, in that order. */
static void expect_members(MPI_Comm comm, const model_mesh *mesh, plait_scope scope, int count)
{
    MPI_Comm made = MPI_COMM_WORLD;
    expect_ok(plait_mesh_comm(mesh->handle, scope, &made));
    if (!expect_equal(made == MPI_COMM_NULL, mesh->me.row == PLAIT_NONE) || made == MPI_COMM_NULL)
        return;
    int members[MOST_MESH_RANKS];
    MPI_Allgather(&(int){rank_in(comm)}, 1, MPI_INT, members, 1, MPI_INT, made);
    expect_equal(size_of(made), count);
    for (int i = 0; i < size_of(made); i++) {
        plait_position at = scope == PLAIT_MY_ROW ? (plait_position){mesh->me.row, i}
                                                  : (plait_position){i, mesh->me.col};
        expect_equal(members[i], mesh->ranks[scope == PLAIT_MY_MESH ? i : number_at(mesh, at)]);
    }
    MPI_Comm_free(&made);
}

static void check_mesh(MPI_Comm comm, uint64_t seed, const void *context)
{
    (void)context;
    uint64_t random = seed;
    model_mesh mesh = random_mesh(&random, comm, one_in(&random, 2));
    describe_case("SEED=%llu: %s", (unsigned long long)seed, mesh.name);
    const plait_mesh *handle = mesh.handle;
    int size = mesh.rows * mesh.cols;
    expect_equal(plait_mesh_size(handle), size);
    expect_equal(plait_mesh_position(handle).row, mesh.me.row);
    expect_equal(plait_mesh_position(handle).col, mesh.me.col);
    expect_equal(plait_mesh_rank(handle),
                 mesh.me.row == PLAIT_NONE ? PLAIT_NONE : number_at(&mesh, mesh.me));
    for (int row = 0; row < mesh.rows; row++)
        for (int col = 0; col < mesh.cols; col++) {
            int rank = mesh.ranks[number_at(&mesh, (plait_position){row, col})];
            expect_equal(plait_mesh_rank_at(handle, row, col), rank);
            expect_equal(plait_mesh_position_of(handle, rank).row, row);
            expect_equal(plait_mesh_position_of(handle, rank).col, col);
        }
    for (int i = size; i < size_of(comm); i++)
        expect_equal(plait_mesh_position_of(handle, mesh.ranks[i]).row, PLAIT_NONE);
    expect_equal(plait_mesh_position_of(handle, -1).col, PLAIT_NONE);
    expect_equal(plait_mesh_position_of(handle, size_of(comm)).row, PLAIT_NONE);
    expect_equal(plait_mesh_rank_at(handle, mesh.rows, 0), PLAIT_NONE);
    expect_equal(plait_mesh_rank_at(handle, 0, -1), PLAIT_NONE);
    expect_members(comm, &mesh, PLAIT_MY_ROW, mesh.cols);
    expect_members(comm, &mesh, PLAIT_MY_COL, mesh.rows);
    expect_members(comm, &mesh, PLAIT_MY_MESH, size);
    plait_mesh_free(mesh.handle);
}

static void positions_and_communicators(MPI_Comm comm)
{
    for_seeds(comm, 20, check_mesh, NULL);
}

static void bad_meshes_are_refused(MPI_Comm comm)
{
    bool odd_one = rank_in(comm) == 2;
    const plait_order order = PLAIT_ROW_MAJOR;
    plait_mesh *mesh = NULL;
    expect_common_error(comm, plait_mesh_create(comm, 3, 0, order, &mesh), PLAIT_ERR_ARGUMENT,
                        "4 ranks");
    expect_common_error(comm, plait_mesh_create(comm, odd_one ? -2 : 2, 2, order, &mesh),
                        PLAIT_ERR_ARGUMENT, "rank 2");
    expect_common_error(comm, plait_mesh_create(comm, 2, 2, (plait_order)PLAIT_DOUBLE, &mesh),
                        PLAIT_ERR_ARGUMENT, "order");
    expect_common_error(comm, plait_mesh_create(comm, odd_one ? 1 : 2, 0, order, &mesh),
                        PLAIT_ERR_MISMATCH, "rows");
    expect_common_error(comm, plait_mesh_create_on(comm, 1, 2, order, (int[]){1, 1}, &mesh),
                        PLAIT_ERR_ARGUMENT, "twice");
    expect_common_error(comm, plait_mesh_create_on(comm, 1, 2, order, (int[]){1, 4}, &mesh),
                        PLAIT_ERR_ARGUMENT, "ranks[1]");
    expect_common_error(comm,
                        plait_mesh_create_on(comm, 1, 2, order, (int[]){1, odd_one ? 3 : 0}, &mesh),
                        PLAIT_ERR_MISMATCH, "ranks");
    expect_error(plait_mesh_create(MPI_COMM_NULL, 1, 1, order, &mesh), PLAIT_ERR_ARGUMENT,
                 "MPI_COMM_NULL");
    expect(mesh == NULL);
    expect_equal(plait_mesh_size(NULL), 0);
    plait_mesh_free(NULL);
    expect_shape(comm, 2, 2, 2, 2);
}

static void bad_settings_are_refused(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_common_error(comm, plait_mesh_create(comm, 0, 0, PLAIT_ROW_MAJOR, &mesh),
                        PLAIT_ERR_ARGUMENT, "\"many\"");
}

static void options_belong_to_the_communicator(MPI_Comm comm)
{
    plait_mesh *wide = new_mesh(comm, 1, 0);
    plait_mesh *tall = new_mesh(comm, 0, 1);
    plait_options options = plait_get_options(wide);
    expect_equal(options.scratch_limit, 32 << 20);
    expect_equal(options.message_limit, 1 << 30);
    expect(!options.exchange_only);
    options.scratch_limit = 64 << 10;
    expect_ok(plait_set_options(wide, options));
    expect_equal(plait_get_options(tall).scratch_limit, 64 << 10);

    plait_options bad = options;
    bad.scratch_limit--;
    expect_common_error(comm, plait_set_options(wide, bad), PLAIT_ERR_ARGUMENT, "scratch_limit");
    bad = options;
    bad.message_limit = (int64_t)INT_MAX + 1;
    expect_common_error(comm, plait_set_options(wide, bad), PLAIT_ERR_ARGUMENT, "message_limit");
    bad.message_limit = 1000 + rank_in(comm);
    expect_common_error(comm, plait_set_options(wide, bad), PLAIT_ERR_MISMATCH, "message_limit");
    expect_equal(plait_get_options(tall).message_limit, 1 << 30);
    plait_mesh_free(wide);
    plait_mesh_free(tall);
}

static void arrays_outlive_mesh_and_communicator(MPI_Comm comm)
{
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &own);
    plait_mesh *mesh = new_mesh(own, 0, 0);
    MPI_Comm_free(&own);
    plait_array a = numbered(in_blocks(mesh, 9, 9, 2));
    plait_array b = blank(in_blocks(mesh, 9, 9, 3));
    plait_mesh_free(mesh);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    FREE_ARRAYS(&a, &b);
}

int main(int argc, char **argv)
{
    static const char *const nonsense[] = {"PLAIT_NODE_SIZE=many", "PLAIT_SIMD=many", NULL};
    const test tests[] = {
        TEST(shapes_are_chosen_near_square, USUAL_RANKS, default_settings),
        TEST(positions_and_communicators, USUAL_RANKS, default_settings),
        TEST(bad_meshes_are_refused, RANKS(4), default_settings),
        TEST(bad_settings_are_refused, RANKS(2), nonsense),
        TEST(options_belong_to_the_communicator, RANKS(3), default_settings),
        TEST(arrays_outlive_mesh_and_communicator, RANKS(4), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
