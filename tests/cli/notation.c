/* The notation names real layouts, and `plait explain` foretells what real plans do. */
#include "cli/probe.h"
#include "oracle/layouts.h"
#include "oracle/seeds.h"

#include <string.h>

enum { TEXT_SIZE = 1000 };

static model_layout any_layout(uint64_t *random, const model_mesh *mesh, model_template t,
                               int64_t rows, int64_t cols)
{
    return random_layout(random, (layout_kind)pick(random, LAYOUT_KINDS), mesh, t, rows, cols);
}

static void name_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    uint64_t random = seed;
    const model_mesh mesh = random_mesh(&random, comm, false);
    const int rows = pick(&random, 20);
    const int cols = pick(&random, 20);
    model_layout model = any_layout(&random, &mesh, random_template(&random), rows, cols);
    const int top = one_in(&random, 2) ? 0 : pick(&random, rows + 1);
    const int left = one_in(&random, 2) ? 0 : pick(&random, cols + 1);
    const bool turned = one_in(&random, 3);
    const plait_dist view = plait_dist_view(model.dist, top, left, rows - top, cols - left);

    char text[TEXT_SIZE];
    plait_dist_describe(turned ? plait_dist_transposed(view) : view, text, sizeof text);
    describe_case("%s", text);
    plait_dist read;
    if (expect_ok(read_dist(text, &read))) {
        read = turned ? plait_dist_transposed(read) : read;
        expect(read.rows == view.rows && read.cols == view.cols);
        for (int k = 0; k < mesh.rows * mesh.cols; k++)
            expect_equal(plait_mesh_comm_rank(read.mesh, k), mesh.ranks[k]);
        for (int64_t k = 0; k < view.rows * view.cols; k++) {
            const plait_position got = plait_locate(read, k % view.rows, k / view.rows).owner;
            const plait_position want =
                holder_of(&model, top + k % view.rows, left + k / view.rows);
            expect(got.row == want.row && got.col == want.col);
        }
        plait_mesh_free(read.mesh);
    }
    layout_free(&model);
    plait_mesh_free(mesh.handle);
}

static void names_are_read_back(MPI_Comm comm)
{
    for_seeds(comm, 600, name_case, NULL);
}

static void compare_with_plan(const prediction *said, plait_array src, plait_op op, plait_array dst)
{
    plait_plan *plan = NULL;
    plait_plan_info info = {.route = ""};
    expect_ok(plait_plan_reduce(src, op, dst, &plan));
    expect_ok(plait_run(plan));
    expect_ok(plait_plan_get_info(plan, &info));
    expect_text(said->info.route, info.route);
    expect_equal(said->info.bytes_sent, info.total_bytes_sent);
    expect_equal(said->info.bytes_received, info.total_bytes_received);
    expect_equal(said->info.bytes_kept, info.bytes_kept);
    expect_equal(said->info.messages, info.messages);
    expect_equal(said->info.scratch, info.scratch);
    plait_plan_free(plan);
}

static bool holds(const model_layout *layout, int64_t row, int64_t col)
{
    return layout->mesh->me.row != PLAIT_NONE &&
           is_among(layout->mesh->me, holder_of(layout, row, col));
}

static void explain_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    uint64_t random = seed;
    const model_mesh meshes[] = {random_mesh(&random, comm, false),
                                 random_mesh(&random, comm, false)};
    const model_template t = random_template(&random);
    const int most = one_in(&random, 20) ? 700 : 20; /* enough for several rounds */
    const int rows = pick(&random, most);
    const int cols = pick(&random, most);
    const plait_op op = one_in(&random, 3) ? PLAIT_SUM : PLAIT_REPLACE;
    model_layout models[2];
    plait_array arrays[2];
    char texts[2][TEXT_SIZE];
    for (int i = 0; i < 2; i++) {
        models[i] = any_layout(&random, &meshes[i > 0 && one_in(&random, 3)], t, rows, cols);
        plait_dist_describe(models[i].dist, texts[i], TEXT_SIZE);
        expect_ok(plait_array_create(models[i].dist, PLAIT_DOUBLE, &arrays[i]));
    }
    describe_case("'%s' '%s'%s", texts[0], texts[1], op == PLAIT_SUM ? " --reduce" : "");
    prediction said;
    expect_ok(predict(texts[0], texts[1], op, rank_in(comm), &said));
    compare_with_plan(&said, arrays[0], op, arrays[1]);

    int64_t lacking = 0;
    for (int k = 0; k < rows * cols; k++)
        lacking += holds(&models[1], k % rows, k / rows) && !holds(&models[0], k % rows, k / rows);
    if (op == PLAIT_REPLACE)
        expect_equal(said.least_bytes, 8 * lacking);
    MPI_Allreduce(MPI_IN_PLACE, said.bytes_to, COUNT(said.bytes_to), MPI_DOUBLE, MPI_SUM, comm);
    expect_equal(said.bytes_to[rank_in(comm)], said.info.bytes_received);

    for (int i = 0; i < 2; i++) {
        plait_array_free(&arrays[i]);
        layout_free(&models[i]);
    }
    plait_mesh_free(meshes[0].handle);
    plait_mesh_free(meshes[1].handle);
}

static void explanations_match_real_plans(MPI_Comm comm)
{
    for_seeds(comm, 400, explain_case, NULL);
}

static void expect_name(plait_dist dist, const char *name)
{
    char text[TEXT_SIZE];
    expect_equal(plait_dist_describe(dist, text, sizeof text), strlen(name));
    expect_text(text, name);
}

static void names_are_the_constructors(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 2, 3, PLAIT_COL_MAJOR, &mesh));
    const plait_template t = {mesh, 2};
    expect_name(plait_multivector(t, 14, 1, 3), "14x1 multivector 2 align 3 on 2x3");
    expect_name(plait_projected(t, PLAIT_ONTO_ROW, 1, 14, 2, 0),
                "14x2 projected 2 onto row 1 on 2x3");
    expect_name(plait_matrix(t, 9, 8, 0, 0), "9x8 cyclic 2x4 on 2x3");
    expect_name(plait_block_cyclic(mesh, 9, 8, 3, 3, 1, 2), "9x8 cyclic 3 from 1,2 on 2x3");
    expect_name(plait_multiscalar(mesh, 0, PLAIT_ALL, 4, 4), "4x4 multiscalar at 0,all on 2x3");
    expect_name(plait_layout(mesh, plait_whole(3), plait_slabs(mesh, PLAIT_OVER_ALL, 7), PLAIT_ALL,
                             PLAIT_ALL),
                "3x7 (whole, all slabs) on 2x3");
    expect_name(plait_multivector(t, -1, 1, 0), "faulty");

    char cut[8] = "unset!!";
    expect_equal(plait_dist_describe(plait_matrix(t, 9, 8, 0, 0), cut, 5), 21);
    expect(strcmp(cut, "9x8 ") == 0 && cut[5] == '!');
    expect_equal(plait_dist_describe(plait_matrix(t, 9, 8, 0, 0), NULL, 5), 21);
    plait_mesh_free(mesh);
}

static void errors_name_the_layouts(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 2, 3, PLAIT_COL_MAJOR, &mesh));
    double room[64] = {0};
    const int block = rank_in(comm) == 3 ? 1 : 2;
    const plait_array a =
        plait_wrap(plait_block_cyclic(mesh, 8, 8, 2, 2, 0, 0), PLAIT_DOUBLE, room, 8);
    const plait_array b =
        plait_wrap(plait_block_cyclic(mesh, 8, 8, block, 2, 0, 0), PLAIT_DOUBLE, room, 8);
    expect_common_error(comm, plait_copy(a, plait_rows(a, 1, 7)), PLAIT_ERR_ARGUMENT,
                        "'8x8 cyclic 2 on 2x3' and '7x8 cyclic 2 align 1,0 on 2x3'");
    expect_common_error(comm, plait_copy(a, b), PLAIT_ERR_MISMATCH,
                        "rank 3 has the layout '8x8 cyclic 1x2 on 2x3'");
    plait_mesh_free(mesh);
}

static void timing_notices_one_wrong_entry(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 1, 1, PLAIT_COL_MAJOR, &mesh));
    for (plait_type type = PLAIT_FLOAT; type <= PLAIT_BYTE; type++) {
        plait_array a;
        expect_ok(plait_array_create(plait_multiscalar(mesh, 0, 0, 30, 20), type, &a));
        expect_ok(verify_spoiled(a, -1, 0));
        expect_error(verify_spoiled(a, 29, 7), PLAIT_ERR_NUMERIC, "entry (29, 7)");
        plait_array_free(&a);
    }
    plait_mesh_free(mesh);
}

/* The layout in the last error is read back with the right shape, and the right first entry. */
static void expect_pasted(plait_dist dist, const char *words)
{
    static double data[1];
    const plait_array empty =
        plait_wrap(plait_multiscalar(dist.mesh, 0, 0, 0, 0), PLAIT_DOUBLE, data, 1);
    plait_array a;
    expect_ok(plait_array_create(dist, PLAIT_DOUBLE, &a));
    expect_error(plait_copy(a, empty), PLAIT_ERR_ARGUMENT, words);
    plait_array_free(&a);
    char text[TEXT_SIZE] = "";
    plait_dist read;
    expect_equal(sscanf(plait_last_error(), "%*[^']'%999[^']", text), 1);
    if (!expect_ok(read_dist(text, &read)))
        return;
    expect(read.rows == dist.rows && read.cols == dist.cols);
    expect_equal(plait_locate(read, 3, 0).owner.col, plait_locate(dist, 3, 0).owner.col);
    plait_mesh_free(read.mesh);
}

static void long_lists_in_errors_can_be_pasted(MPI_Comm comm)
{
    enum { PIECES = 300 };
    int64_t cuts[PIECES + 1] = {0};
    int owners[3 * PIECES];
    for (int i = 0; i < PIECES; i++)
        cuts[i + 1] = cuts[i] + 2 + i % 7;
    for (int i = 0; i < COUNT(owners); i++)
        owners[i] = i * i % 6;
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 1, 6, PLAIT_COL_MAJOR, &mesh));
    for (int pieces = 10; pieces <= PIECES; pieces += PIECES - 10)
        expect_pasted(plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ALL, pieces, cuts, owners),
                                   plait_whole(2), PLAIT_ALL, PLAIT_ALL),
                      pieces == PIECES ? " more, whole)" : "+4@3, whole)");
    expect_pasted(plait_tiled(mesh, PIECES, cuts, 3, cuts, owners), " more x 2+3+4 owners 0,1,4");
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(names_are_the_constructors, RANKS(6), default_settings),
                          TEST(errors_name_the_layouts, RANKS(6), default_settings),
                          TEST(long_lists_in_errors_can_be_pasted, RANKS(6), default_settings),
                          TEST(names_are_read_back, RANKS(6), default_settings),
                          TEST(explanations_match_real_plans, RANKS(6), without_shared_memory),
                          TEST(timing_notices_one_wrong_entry, RANKS(1), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
