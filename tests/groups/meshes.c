/* Sub-meshes, pools, rank translation and slabs from counts. */
#include "groups/samples.h"

static plait_mesh *mesh_of(MPI_Comm comm, int rows, plait_order order)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, rows, 0, order, &mesh));
    return mesh;
}

static plait_array square_on(plait_mesh *mesh, int64_t n, int64_t block)
{
    plait_array a;
    expect_ok(
        plait_array_create(plait_block_cyclic(mesh, n, n, block, block, 0, 0), PLAIT_DOUBLE, &a));
    expect_ok(plait_fill(a, -1));
    return a;
}

static void free_meshes(plait_mesh **meshes, int count)
{
    for (int i = 0; i < count; i++)
        plait_mesh_free(meshes[i]);
}

static void expect_mesh(const plait_mesh *mesh, int rows, int cols, const int *ranks)
{
    expect_equal(plait_mesh_rows(mesh), rows);
    expect_equal(plait_mesh_cols(mesh), cols);
    for (int i = 0; i < rows * cols; i++) {
        expect_equal(plait_mesh_comm_rank(mesh, i), ranks[i]);
        expect_equal(plait_mesh_number_of(mesh, ranks[i]), i);
    }
}

static void sub_meshes_nest_and_translate(MPI_Comm comm)
{
    plait_mesh *meshes[4] = {mesh_of(comm, 2, PLAIT_ROW_MAJOR)};
    expect_ok(plait_mesh_rectangle(meshes[0], 0, 1, 2, 3, &meshes[1]));
    expect_ok(plait_mesh_sub(meshes[1], 2, 2, (int[]){5, 0, 3, 2}, &meshes[2]));
    expect_ok(plait_mesh_rectangle(meshes[2], 0, 1, 2, 1, &meshes[3]));
    expect_mesh(meshes[1], 2, 3, (int[]){1, 2, 3, 5, 6, 7});
    expect_mesh(meshes[2], 2, 2, (int[]){7, 1, 5, 3});
    expect_mesh(meshes[3], 2, 1, (int[]){1, 3});
    expect_equal(plait_mesh_rank_at(meshes[2], 1, 0), 5);
    expect_equal(plait_mesh_rank(meshes[2]), plait_mesh_number_of(meshes[2], rank_in(comm)));

    expect_equal(plait_mesh_translate(meshes[2], 2, meshes[1]), 3);
    expect_equal(plait_mesh_translate(meshes[1], 3, meshes[2]), 2);
    expect_equal(plait_mesh_translate(meshes[1], 1, meshes[2]), PLAIT_NONE);
    expect_equal(plait_mesh_translate(meshes[2], 4, meshes[0]), PLAIT_NONE);
    expect_equal(plait_mesh_translate(NULL, 0, meshes[0]), PLAIT_NONE);
    expect_equal(plait_mesh_comm_rank(meshes[2], -1), PLAIT_NONE);
    expect_equal(plait_mesh_number_of(meshes[2], 8), PLAIT_NONE);

    free_meshes(meshes, 2); /* the children outlive them */
    MPI_Comm own = MPI_COMM_NULL;
    expect_ok(plait_mesh_comm(meshes[2], PLAIT_MY_MESH, &own));
    expect_equal(own == MPI_COMM_NULL ? PLAIT_NONE : rank_in(own), plait_mesh_rank(meshes[2]));
    if (own != MPI_COMM_NULL)
        MPI_Comm_free(&own);
    free_meshes(meshes + 2, 2);
}

static void pools_by_count_and_by_colour(MPI_Comm comm)
{
    plait_mesh *const all = mesh_of(comm, 2, PLAIT_COL_MAJOR);
    plait_mesh *pools[3];
    int mine = 0;
    expect_ok(plait_mesh_pools(all, 3, pools, &mine));
    expect_equal(mine, rank_in(comm) / 3);
    expect_mesh(pools[0], 1, 3, (int[]){0, 1, 2});
    expect_mesh(pools[1], 1, 3, (int[]){3, 4, 5});
    expect_mesh(pools[2], 1, 2, (int[]){6, 7});

    plait_mesh *halves[2];
    expect_ok(plait_mesh_pools(pools[1], 2, halves, &mine));
    expect_equal(mine, rank_in(comm) / 3 == 1 ? rank_in(comm) == 5 : PLAIT_NONE);
    expect_mesh(halves[1], 1, 1, (int[]){5});
    free_meshes(halves, 2);
    expect_ok(plait_mesh_split(pools[2], 2, 1, halves));
    expect(!halves[0] && halves[1] == (rank_in(comm) >= 6 ? pools[2] : NULL));
    free_meshes(halves, 2);
    free_meshes(pools, 3);

    const int colours[] = {2, 0, 2, PLAIT_NONE, 2, 0, PLAIT_NONE, 2};
    expect_ok(plait_mesh_split(all, 3, colours[rank_in(comm)], pools));
    expect_mesh(pools[0], 1, 2, (int[]){1, 5});
    expect(pools[1] == NULL);
    expect_mesh(pools[2], 2, 2, (int[]){0, 2, 4, 7});
    free_meshes(pools, 3);
    plait_mesh_free(all);
}

static void disjoint_meshes(MPI_Comm comm)
{
    plait_mesh *meshes[3] = {mesh_of(comm, 1, PLAIT_ROW_MAJOR)};
    expect_ok(plait_mesh_sub(meshes[0], 2, 2, NULL, &meshes[1]));
    expect_ok(plait_mesh_rectangle(meshes[0], 0, 4, 1, 3, &meshes[2]));
    plait_array a = square_on(meshes[1], 100, 32);
    plait_array b = square_on(meshes[2], 100, 7);
    fill_with_indices(a);
    expect_ok(plait_copy(a, b));
    expect_indices(b);
    const int widths[] = {0, 0, 0, 0, 35, 35, 30, 0};
    expect_equal(plait_local_cols(b.dist), widths[rank_in(comm)]);
    plait_array_free(&a);
    plait_array_free(&b);
    free_meshes(meshes, 3);
}

static void shrink_and_return(MPI_Comm comm)
{
    plait_mesh *meshes[3] = {mesh_of(comm, 2, PLAIT_ROW_MAJOR)};
    expect_ok(plait_mesh_sub(meshes[0], 2, 3, NULL, &meshes[1]));
    expect_ok(plait_mesh_sub(meshes[0], 2, 2, (int[]){4, 5, 6, 7}, &meshes[2]));
    plait_array stops[3];
    for (int i = 0; i < 3; i++)
        stops[i] = square_on(meshes[i], 509, 32);
    fill_with_indices(stops[0]);
    for (int step = 0; step < 9; step++) {
        expect_ok(plait_copy(stops[step % 3], stops[(step + 1) % 3]));
        expect_ok(plait_fill(stops[step % 3], -1));
    }
    expect_indices(stops[0]);
    for (int i = 0; i < 3; i++)
        plait_array_free(&stops[i]);
    free_meshes(meshes, 3);
}

static void only_some_ranks_call(MPI_Comm comm)
{
    plait_mesh *meshes[3] = {mesh_of(comm, 2, PLAIT_ROW_MAJOR)};
    expect_ok(plait_mesh_sub(meshes[0], 1, 3, (int[]){5, 3, 1}, &meshes[1]));
    if (rank_in(comm) % 2 == 1) {
        expect_ok(plait_mesh_sub(meshes[1], 3, 1, NULL, &meshes[2]));
        plait_array a = square_on(meshes[1], 6, 2);
        plait_array b = square_on(meshes[2], 6, 2);
        fill_with_indices(a);
        expect_ok(plait_copy(a, b));
        expect_indices(b);
        expect_equal(plait_local_rows(b.dist), 2);
        expect_equal(plait_global_row(b.dist, 0), 5 - rank_in(comm));
        plait_array_free(&a);
        plait_array_free(&b);
    }
    free_meshes(meshes, 3);
}

static void work_alone(plait_mesh *pool, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        plait_mesh *parts[2];
        plait_axis slabs;
        expect_ok(plait_mesh_split(pool, 2, plait_mesh_rank(pool) % 2, parts));
        expect_ok(plait_slabs_from_counts(pool, PLAIT_OVER_ALL, 20, &slabs));
        plait_array a = square_on(parts[0], slabs.length, 3);
        plait_array b = square_on(pool, slabs.length, 5);
        fill_with_indices(a);
        plait_plan *plan = NULL;
        expect_ok(plait_plan_copy(a, b, &plan));
        expect_ok(plait_start(plan));
        plait_plan_free(plan);
        expect_indices(b);
        plait_array_free(&a);
        plait_array_free(&b);
        free_meshes(parts, 2);
    }
}

/* The second pool starts only when the first has finished, so any waiting would hang. */
static void pools_do_not_wait_for_each_other(MPI_Comm comm)
{
    plait_mesh *meshes[3] = {NULL, NULL, mesh_of(comm, 2, PLAIT_COL_MAJOR)};
    int mine = 0;
    expect_ok(plait_mesh_pools(meshes[2], 2, meshes, &mine));
    const int partner = (rank_in(comm) + size_of(comm) / 2) % size_of(comm);
    if (mine == 1)
        MPI_Recv(NULL, 0, MPI_BYTE, partner, 0, comm, MPI_STATUS_IGNORE);
    work_alone(meshes[mine], 1 + 2 * mine);
    if (mine == 0)
        MPI_Send(NULL, 0, MPI_BYTE, partner, 0, comm);
    work_alone(meshes[2], 1); /* after unequal numbers of calls */
    free_meshes(meshes, 3);
}

static void slabs_follow_each_count(MPI_Comm comm)
{
    plait_mesh *const mesh = mesh_of(comm, 2, PLAIT_ROW_MAJOR);
    const int64_t counts[] = {3, 0, 7, 1, 0, 2};
    const int64_t firsts[] = {0, -1, 3, 10, -1, 11};
    const int me = rank_in(comm);
    plait_axis rows;
    plait_axis cols;
    expect_ok(plait_slabs_from_counts(mesh, PLAIT_OVER_ALL_ROW_MAJOR, counts[me], &rows));
    expect_ok(plait_slabs_from_counts(mesh, PLAIT_OVER_COLS, counts[me % 3], &cols));
    const plait_dist by_rows = plait_layout(mesh, rows, plait_whole(10), PLAIT_ALL, PLAIT_ALL);
    const plait_dist by_cols = plait_layout(mesh, plait_whole(13), cols, PLAIT_ALL, PLAIT_ALL);
    expect_equal(plait_local_rows(by_rows), counts[me]);
    expect_equal(plait_global_row(by_rows, 0), firsts[me]);
    expect_equal(plait_local_cols(by_cols), counts[me % 3]);

    double mine[2][13 * 10] = {{0}};
    const plait_array a = plait_wrap(by_rows, PLAIT_DOUBLE, mine[0], 13);
    const plait_array b = plait_wrap(by_cols, PLAIT_DOUBLE, mine[1], 13);
    fill_with_indices(a);
    expect_ok(plait_copy(a, b));
    expect_indices(b);
    plait_mesh_free(mesh);
}

static void one_wrong_rank_fails_all(MPI_Comm comm)
{
    plait_mesh *const all = mesh_of(comm, 2, PLAIT_COL_MAJOR);
    const int odd = rank_in(comm) == 2;
    plait_mesh *made[4] = {all, all};
    plait_axis axis;
    const plait_status argument = PLAIT_ERR_ARGUMENT;
    const plait_status mismatch = PLAIT_ERR_MISMATCH;
    expect_common_error(comm, plait_mesh_sub(all, 1, 2, (int[]){0, 3 + odd}, made), argument,
                        "members[1] is 4");
    expect(made[0] == NULL);
    expect_common_error(comm, plait_mesh_sub(all, 1, 2, (int[]){odd, 1}, made), argument, "twice");
    expect_common_error(comm, plait_mesh_sub(all, 1, 2, (int[]){odd, 3}, made), mismatch, "ranks");
    expect_common_error(comm, plait_mesh_sub(all, 2, 2 + odd, NULL, made), argument, "2 x 3");
    expect_common_error(comm, plait_mesh_sub(all, 1, 1, NULL, odd ? NULL : made), argument, "NULL");
    expect_common_error(comm, plait_mesh_rectangle(all, odd, 0, 2, 1, made), argument, "(1, 0)");
    expect_common_error(comm, plait_mesh_rectangle(all, 0, 0, 1 + odd, 1, made), mismatch, "rows");
    expect_common_error(comm, plait_mesh_pools(all, 4 + odd, made, NULL), argument, "count is 5");
    expect_common_error(comm, plait_mesh_pools(all, 2 + odd, made, NULL), mismatch, "of pools");
    expect(made[1] == NULL);
    expect_common_error(comm, plait_mesh_split(all, 2, 1 + odd, made), argument, "colour is 2");
    expect_common_error(comm, plait_mesh_split(all, 2 + odd, 0, made), mismatch, "of pools");
    expect_common_error(comm, plait_mesh_split(all, 2, 0, odd ? NULL : made), argument, "pools is");
    expect_common_error(
        comm, odd ? plait_mesh_split(all, 2, 0, made) : plait_mesh_pools(all, 2, made, NULL),
        mismatch, "called plait_mesh_split");

    expect_common_error(comm, plait_slabs_from_counts(all, PLAIT_OVER_ALL, -odd, &axis), argument,
                        "count is -1");
    expect_common_error(comm, plait_slabs_from_counts(all, PLAIT_OVER_ROWS, odd, &axis), mismatch,
                        "slab 0");
    expect_common_error(
        comm, plait_slabs_from_counts(all, odd ? PLAIT_OVER_COLS : PLAIT_OVER_ROWS, 1, &axis),
        mismatch, "over");
    expect_common_error(comm, plait_slabs_from_counts(all, odd ? 9 : PLAIT_WHOLE, 1, &axis),
                        argument, "over is 9");
    expect_common_error(comm,
                        plait_slabs_from_counts(all, PLAIT_OVER_ALL, INT64_C(1) << 59U, &axis),
                        argument, "add up");
    expect_error(plait_mesh_sub(NULL, 1, 1, NULL, made), argument, "NULL");
    work_alone(all, 1);
    plait_mesh_free(all);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(sub_meshes_nest_and_translate, RANKS(8), default_settings),
                          TEST(pools_by_count_and_by_colour, RANKS(8), every_transport),
                          TEST(disjoint_meshes, RANKS(8), every_transport),
                          TEST(shrink_and_return, RANKS(8), every_transport),
                          TEST(only_some_ranks_call, RANKS(6), every_transport),
                          TEST(pools_do_not_wait_for_each_other, RANKS(6), every_transport),
                          TEST(slabs_follow_each_count, RANKS(6), every_transport),
                          TEST(one_wrong_rank_fails_all, RANKS(4), every_transport)};
    return test_main(argc, argv, tests, COUNT(tests));
}
