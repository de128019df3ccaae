/* What distributions say about themselves, against the oracle's tables. */
#include "oracle/layouts.h"
#include "oracle/numbered.h"
#include "oracle/seeds.h"

#include <inttypes.h>

/* The local index of each index, or -1. Returns how many the position has. */
static int64_t list_share(const model_layout *layout, const model_axis *axis, plait_position at,
                          int64_t *local)
{
    int64_t count = 0;
    for (int64_t g = 0; g < axis->length; g++)
        local[g] = in_share(layout, axis, g, at) ? count++ : -1;
    return count;
}

enum { LONGEST = 30 };

static void expect_share(const model_layout *layout, plait_position at)
{
    plait_dist dist = layout->dist;
    bool grid = layout->tile_rows == 0;
    int64_t rows[LONGEST];
    int64_t cols[LONGEST];
    expect_equal(plait_rows_at(dist, at), grid * list_share(layout, &layout->rows, at, rows));
    expect_equal(plait_cols_at(dist, at), grid * list_share(layout, &layout->cols, at, cols));
    for (int64_t i = 0; i < layout->rows.length; i++)
        for (int64_t j = 0; j < layout->cols.length; j++) {
            plait_position holder = holder_of(layout, i, j);
            if (!is_among(at, holder))
                continue;
            plait_location got = plait_locate(dist, i, j);
            expect_equal(got.owner.row, holder.row);
            expect_equal(got.owner.col, holder.col);
            expect_equal(got.row, grid ? rows[i] : -1);
            expect_equal(got.col, grid ? cols[j] : -1);
        }
}

/* The rows of dist, which may be the transpose, are those of this axis. */
static void expect_own_rows(const model_layout *layout, const model_axis *axis, plait_dist dist)
{
    plait_dist flipped = plait_dist_transposed(dist);
    int64_t local[LONGEST];
    int64_t count = list_share(layout, axis, layout->mesh->me, local);
    expect_equal(plait_local_rows(dist), count);
    expect_equal(plait_local_cols(flipped), count);
    for (int64_t g = 0; g < axis->length; g++) {
        expect_equal(plait_local_row(dist, g), local[g]);
        expect_equal(plait_local_col(flipped, g), local[g]);
        expect_equal(plait_global_row(dist, local[g]), local[g] < 0 ? -1 : g);
        expect_equal(plait_global_col(flipped, local[g]), local[g] < 0 ? -1 : g);
    }
    expect_equal(plait_global_row(dist, count), -1);
    expect_equal(plait_local_row(dist, axis->length), -1);
    expect_equal(plait_local_row(dist, -1), -1);
}

/* The derived layouts hold each index where the axis does, whatever the layout's owner is. */
static void expect_aligned(const model_layout *layout, const model_axis *axis, plait_along along)
{
    model_layout unowned = *layout;
    unowned.owner = (plait_position){PLAIT_ALL, PLAIT_ALL};
    plait_dist everywhere = plait_aligned_projected(layout->dist, along, PLAIT_ALL, 3);
    expect_equal(everywhere.cols, 3);
    expect_own_rows(&unowned, axis, everywhere);

    bool rows_left = axis->over == PLAIT_WHOLE || axis->over == PLAIT_OVER_COLS;
    bool cols_left = axis->over == PLAIT_WHOLE || axis->over == PLAIT_OVER_ROWS;
    model_layout owned = *layout;
    owned.owner = (plait_position){rows_left ? 0 : PLAIT_ALL, cols_left ? 0 : PLAIT_ALL};
    if (rows_left || cols_left)
        expect_own_rows(&owned, axis, plait_aligned_projected(layout->dist, along, 0, 3));

    plait_dist spread = plait_aligned_multivector(layout->dist, along, 3);
    expect_equal(spread.rows, axis->length);
    for (int64_t g = 0; g < axis->length; g++) {
        plait_position holder = plait_locate(spread, g, 2).owner;
        expect(holder.row >= 0 && holder.col >= 0 && in_share(&unowned, axis, g, holder));
    }
}

static void expect_queries(const model_layout *layout)
{
    plait_dist dist = layout->dist;
    expect_ok(plait_dist_check(dist));
    expect_equal(dist.rows, layout->rows.length);
    expect_equal(dist.cols, layout->cols.length);
    expect_equal(plait_dist_is_grid(dist), layout->tile_rows == 0);
    expect_equal(plait_locate(dist, dist.rows, 0).owner.row, PLAIT_NONE);
    expect_equal(plait_locate(dist, 0, -1).col, -1);
    for (int row = 0; row < layout->mesh->rows; row++)
        for (int col = 0; col < layout->mesh->cols; col++)
            expect_share(layout, (plait_position){row, col});
    if (layout->tile_rows)
        return;
    expect_own_rows(layout, &layout->rows, dist);
    expect_own_rows(layout, &layout->cols, plait_dist_transposed(dist));
    expect_aligned(layout, &layout->rows, PLAIT_ROWS);
    expect_aligned(layout, &layout->cols, PLAIT_COLS);
}

static int64_t cut_down(uint64_t *random, model_axis *axis)
{
    int64_t first = random_between(random, 0, axis->length);
    axis->part += first;
    axis->length = random_between(random, 0, axis->length - first);
    return first;
}

static void check_layout(MPI_Comm comm, uint64_t seed, const void *context)
{
    (void)context;
    uint64_t random = seed;
    model_mesh mesh = random_mesh(&random, comm, !one_in(&random, 3));
    model_template t = random_template(&random);
    int64_t rows = random_between(&random, 0, LONGEST);
    int64_t cols = random_between(&random, 0, LONGEST);
    model_layout layout =
        random_layout(&random, (layout_kind)(seed % LAYOUT_KINDS), &mesh, t, rows, cols);
    describe_case("SEED=%" PRIu64 ": %s", seed, layout.name);
    expect_queries(&layout);

    model_layout view = layout;
    int64_t top = cut_down(&random, &view.rows);
    int64_t left = cut_down(&random, &view.cols);
    view.dist = plait_dist_view(layout.dist, top, left, view.rows.length, view.cols.length);
    describe_case("SEED=%" PRIu64 ": a view at (%" PRId64 ",%" PRId64 ") of %s", seed, top, left,
                  layout.name);
    expect_queries(&view);

    if (layout.tile_rows == 0) {
        plait_position owner = plait_dist_owners(view.dist);
        view.dist = plait_layout(mesh.handle, plait_dist_axis(view.dist, PLAIT_ROWS),
                                 plait_dist_axis(view.dist, PLAIT_COLS), owner.row, owner.col);
        expect_queries(&view);
    }
    layout_free(&layout);
    plait_mesh_free(mesh.handle);
}

static void queries_match_the_formula(MPI_Comm comm)
{
    for_seeds(comm, 10 * LAYOUT_KINDS, check_layout, NULL);
}

static void aligned_multivectors_use_all_ranks(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    plait_dist a = plait_block_cyclic(mesh, 600, 600, 5, 4, 1, 2);
    expect_equal(plait_local_rows(plait_aligned_multivector(a, PLAIT_ROWS, 1)), 100);
    expect_equal(plait_local_rows(plait_aligned_multivector(a, PLAIT_COLS, 1)), 100);
    plait_mesh_free(mesh);
}

static void lengths_go_up_to_2_to_the_60(MPI_Comm comm)
{
    const int64_t most = INT64_C(1) << 60;
    plait_template t = {new_mesh(comm, 2, 2), 1 << 20};
    plait_dist x = plait_multivector(t, most, 1, most);
    expect_equal(plait_local_rows(x), most / 4);
    expect_equal(plait_locate(x, most - 1, 0).row, most / 4 - 1);
    expect_equal(plait_locate(x, most - 1, 0).owner.col, 1);
    expect_error(plait_dist_check(plait_multivector(t, most + 1, 1, 0)), PLAIT_ERR_ARGUMENT,
                 "2^60");
    plait_mesh_free(t.mesh);
}

static void faults_are_remembered(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    plait_template t = {mesh, 2};
    plait_dist good = plait_matrix(t, 9, 9, 0, 0);
    plait_axis whole = plait_whole(5);
    plait_axis by_rows = plait_cyclic(PLAIT_OVER_ROWS, 5, 1, 0);
    const int64_t cuts[] = {0, 2, 5};
    const struct {
        plait_dist dist;
        const char *words;
    } faulty[] = {
        {plait_multivector(t, -1, 1, 0), "rows is -1"},
        {plait_multivector(t, 1, 1, -3), "alignment is -3"},
        {plait_multivector((plait_template){mesh, 0}, 1, 1, 0), "block is 0"},
        {plait_multivector((plait_template){NULL, 1}, 1, 1, 0), "NULL"},
        {plait_projected(t, PLAIT_ONTO_ROW, 2, 5, 1, 0), "row 2"},
        {plait_projected(t, (plait_onto)PLAIT_ROWS, 0, 5, 1, 0), "onto"},
        {plait_multiscalar(mesh, 0, 3, 1, 1), "column 3"},
        {plait_block_cyclic(mesh, 5, 5, 1, 1, 0, 3), "owner is 3"},
        {plait_layout(mesh, by_rows, by_rows, PLAIT_ALL, PLAIT_ALL), "same mesh dimension"},
        {plait_layout(mesh, by_rows, whole, 0, PLAIT_ALL), "owner_row"},
        {plait_layout(mesh, plait_cyclic_from(PLAIT_OVER_ROWS, 5, 1, 0, 0), whole, PLAIT_ALL, 0),
         "first_block"},
        {plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, 2, (int64_t[]){0, 3, 2}, NULL), whole,
                      PLAIT_ALL, 0),
         "cuts[2]"},
        {plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, 2, cuts, (int[]){0, 2}), whole,
                      PLAIT_ALL, 0),
         "owners[1]"},
        {plait_layout(mesh, plait_cut(mesh, (plait_over)7, 2, cuts, NULL), whole, PLAIT_ALL, 0),
         "over is 7"},
        {plait_layout(mesh, plait_slabs(NULL, PLAIT_OVER_ROWS, 6), whole, PLAIT_ALL, 0), "NULL"},
        {plait_tiled(mesh, 2, cuts, 2, cuts, (int[]){0, 1, 6, 2}), "owners[2]"},
        {plait_aligned_multivector(plait_tiled(mesh, 2, cuts, 2, cuts, (int[]){0, 1, 5, 2}),
                                   PLAIT_ROWS, 1),
         "tiles"},
        {plait_dist_view(good, 10, 0, 0, 0), "row 10"},
        {plait_dist_view(good, 0, 4, 1, 6), "6 columns"},
    };
    for (int i = 0; i < COUNT(faulty); i++) {
        plait_dist derived = plait_dist_transposed(plait_dist_view(faulty[i].dist, 0, 0, 0, 0));
        expect_error(plait_dist_check(faulty[i].dist), PLAIT_ERR_ARGUMENT, faulty[i].words);
        expect_error(plait_dist_check(derived), PLAIT_ERR_ARGUMENT, faulty[i].words);
        expect_equal(plait_local_rows(faulty[i].dist), 0);
    }
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(queries_match_the_formula, USUAL_RANKS, default_settings),
        TEST(aligned_multivectors_use_all_ranks, RANKS(6), default_settings),
        TEST(lengths_go_up_to_2_to_the_60, RANKS(4), default_settings),
        TEST(faults_are_remembered, RANKS(6), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
