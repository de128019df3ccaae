/* Lifting meshes, and sharing distributions and arrays, out of communicators that the user split.
 */
#include "groups/samples.h"

/* The even and the odd ranks, each in falling order. */
typedef struct world {
    plait_mesh *outer;
    MPI_Comm half;
    int colour;
} world;

static world split_world(MPI_Comm comm)
{
    world made = {.colour = rank_in(comm) % 2};
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &made.outer));
    MPI_Comm_split(comm, made.colour, -rank_in(comm), &made.half);
    return made;
}

static void free_world(world *self)
{
    plait_mesh_free(self->outer);
    MPI_Comm_free(&self->half);
}

static void lifted_meshes_keep_their_positions(MPI_Comm comm)
{
    world here = split_world(comm);
    plait_mesh *inner = NULL;
    expect_ok(plait_mesh_create(here.half, 2, 2, PLAIT_ROW_MAJOR, &inner));
    for (int colour = 0; colour < 2; colour++) {
        plait_mesh *lifted = NULL;
        expect_ok(plait_mesh_lift(colour == here.colour ? inner : NULL, here.outer, &lifted));
        for (int i = 0; i < 4; i++)
            expect_equal(plait_mesh_rank_at(lifted, i / 2, i % 2), 6 + colour - 2 * i);
        expect_equal(plait_mesh_rank(lifted),
                     colour == here.colour ? plait_mesh_rank(inner) : PLAIT_NONE);
        expect_equal(plait_mesh_translate(inner, 0, lifted), PLAIT_NONE);
        plait_mesh_free(lifted);
    }
    plait_mesh_free(inner);
    free_world(&here);
}

static void expect_same_places(plait_dist a, plait_dist b)
{
    expect(a.rows == b.rows && a.cols == b.cols);
    for (int64_t i = 0; i < a.rows * a.cols; i++) {
        const plait_location x = plait_locate(a, i % a.rows, i / a.rows);
        const plait_location y = plait_locate(b, i % a.rows, i / a.rows);
        expect(x.owner.row == y.owner.row && x.owner.col == y.owner.col && x.row == y.row &&
               x.col == y.col);
    }
}

static void copy_between_halves(const world *here, uint64_t seed, int64_t rows, int64_t cols)
{
    const arrangement shape = sample_arrangement(&seed, size_of(here->half));
    plait_mesh *inner = NULL;
    expect_ok(
        plait_mesh_create_on(here->half, shape.rows, shape.cols, shape.order, shape.ranks, &inner));
    sample own = sample_array(&seed, inner, PLAIT_DOUBLE, rows, cols);
    if (here->colour == 0)
        fill_with_indices(own.view);
    plait_array shared[2];
    for (int colour = 0; colour < 2; colour++)
        expect_ok(plait_array_share(colour == here->colour ? &own.view : NULL, here->outer,
                                    &shared[colour]));
    expect_ok(plait_copy(shared[0], shared[1]));
    expect_indices(own.view);

    /* One rank alone is enough to tell a distribution. */
    plait_dist told;
    const bool telling = here->colour == 1 && rank_in(here->half) == 0;
    expect_ok(plait_dist_share(telling ? &own.view.dist : NULL, here->outer, &told));
    expect(told.mesh == shared[1].dist.mesh);
    if (rows < 100)
        expect_same_places(told, here->colour == 1 ? own.view.dist : shared[1].dist);

    plait_mesh_free(told.mesh);
    for (int colour = 0; colour < 2; colour++)
        plait_mesh_free(shared[colour].dist.mesh);
    plait_array_free(&own.whole);
    plait_mesh_free(inner);
}

static void any_array_is_copied_between_communicators(MPI_Comm comm)
{
    world here = split_world(comm);
    for (uint64_t round = 0; round < 30 && !any_failed(comm); round++) {
        describe_case("round %d", (int)round);
        /* The large ones lie in the inner communicators' shared memory. */
        const bool large = round % 10 == 1;
        copy_between_halves(&here, 2 * round + (uint64_t)here.colour, large ? 500 : 19,
                            large       ? 400
                            : round % 3 ? 14
                                        : 1);
    }
    free_world(&here);
}

static void views_keep_their_traits(MPI_Comm comm)
{
    world here = split_world(comm);
    plait_mesh *inner = NULL;
    plait_array a;
    plait_array shared;
    expect_ok(plait_mesh_create(here.half, 0, 0, PLAIT_COL_MAJOR, &inner));
    expect_ok(
        plait_array_create(plait_block_cyclic(inner, 9, 9, 2, 2, 0, 0), PLAIT_COMPLEX_FLOAT, &a));
    const plait_array view = plait_adjoint(plait_upper(a, 2));
    expect_ok(plait_array_share(here.colour ? &view : NULL, here.outer, &shared));
    const plait_traits traits = plait_array_traits(shared);
    expect(shared.type == PLAIT_COMPLEX_FLOAT && traits.conjugated && traits.highest == -2);
    plait_mesh_free(shared.dist.mesh);
    plait_array_free(&a);
    plait_mesh_free(inner);
    free_world(&here);
}

static void others_need_not_take_part(MPI_Comm comm)
{
    plait_mesh *meshes[3] = {NULL};
    expect_ok(plait_mesh_create(comm, 1, 0, PLAIT_COL_MAJOR, &meshes[0]));
    expect_ok(plait_mesh_sub(meshes[0], 1, 2, NULL, &meshes[1]));
    expect_ok(plait_mesh_sub(meshes[0], 1, 3, NULL, &meshes[2]));
    const int me = rank_in(comm);
    plait_axis slabs;
    expect_ok(plait_slabs_from_counts(meshes[1], PLAIT_OVER_ALL, 4 + me, &slabs));
    expect_equal(slabs.length, me < 2 ? 9 : 0);
    plait_dist dist = plait_layout(meshes[1], slabs, plait_whole(1), PLAIT_ALL, PLAIT_ALL);
    expect_ok(plait_dist_share(me < 2 ? &dist : NULL, meshes[2], &dist));
    expect(dist.mesh == (me < 3 ? meshes[1] : NULL));
    expect_equal(plait_rows_at(dist, (plait_position){0, 1}), me < 3 ? 5 : 0);
    plait_mesh_free(dist.mesh);
    for (int i = 0; i < COUNT(meshes); i++)
        plait_mesh_free(meshes[i]);
}

static void one_wrong_rank_fails_all(MPI_Comm comm)
{
    world here = split_world(comm);
    const int me = rank_in(comm);
    plait_mesh *inner = NULL;
    expect_ok(plait_mesh_create(here.half, 0, 0, PLAIT_COL_MAJOR, &inner));
    plait_mesh *lifted = inner;
    expect_common_error(comm, plait_mesh_lift(NULL, here.outer, &lifted), PLAIT_ERR_ARGUMENT,
                        "NULL on every rank");
    expect(lifted == NULL);
    expect_common_error(comm, plait_mesh_lift(inner, here.outer, &lifted), PLAIT_ERR_MISMATCH,
                        "the mesh's ranks");
    expect_common_error(comm, plait_mesh_lift(here.outer, here.outer, me == 1 ? NULL : &lifted),
                        PLAIT_ERR_ARGUMENT, "lifted is NULL");
    expect_common_error(here.half, plait_mesh_lift(here.outer, inner, &lifted), PLAIT_ERR_ARGUMENT,
                        "not in the communicator");
    expect_error(plait_mesh_lift(inner, NULL, &lifted), PLAIT_ERR_ARGUMENT, "NULL");

    plait_dist shared;
    plait_dist dist = plait_block_cyclic(inner, 8, 8, me, 2, 0, 0);
    expect_common_error(comm, plait_dist_share(me % 2 ? &dist : NULL, here.outer, &shared),
                        PLAIT_ERR_MISMATCH, "the row block");
    expect_common_error(comm, plait_dist_share(me % 2 ? NULL : &dist, here.outer, &shared),
                        PLAIT_ERR_ARGUMENT, "the row block is 0");
    expect(shared.mesh == NULL);

    double entry = 0;
    plait_array view;
    const plait_array a = plait_wrap(plait_multiscalar(inner, 0, 0, 1, 1), PLAIT_DOUBLE, &entry, 1);
    expect_common_error(comm, plait_array_share(me == 3 ? &a : NULL, here.outer, &view),
                        PLAIT_ERR_ARGUMENT, "NULL on a rank of the array's mesh (on rank 1)");
    expect_ok(plait_array_share(me % 2 ? &a : NULL, here.outer, &view));
    expect_error(plait_copy(a, view), PLAIT_ERR_ARGUMENT, "plait_mesh_lift");
    plait_mesh_free(view.dist.mesh);
    plait_mesh_free(inner);
    free_world(&here);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(lifted_meshes_keep_their_positions, RANKS(8), default_settings),
        TEST(any_array_is_copied_between_communicators, RANKS(3) | RANKS(8), every_transport),
        TEST(views_keep_their_traits, RANKS(4), default_settings),
        TEST(others_need_not_take_part, RANKS(4), every_transport),
        TEST(one_wrong_rank_fails_all, RANKS(4), every_transport)};
    return test_main(argc, argv, tests, COUNT(tests));
}
