/* The code in docs/layouts.md and docs/moves.md, and what those pages say about it. */
#include "oracle/numbered.h"

static void expect_holder(plait_dist dist, int64_t row, int64_t col, plait_position want)
{
    expect_equal(plait_locate(dist, row, col).owner.row, want.row);
    expect_equal(plait_locate(dist, row, col).owner.col, want.col);
}

static void meshes_and_named_layouts(MPI_Comm comm)
{
    plait_mesh *mesh, *pair;
    plait_mesh_create(comm, 2, 3, PLAIT_COL_MAJOR, &mesh);
    plait_mesh_create_on(comm, 1, 2, PLAIT_COL_MAJOR, (int[]){5, 3}, &pair);
    expect_equal(plait_mesh_rank_at(pair, 0, 1), 3);

    plait_template t = {mesh, 2};
    plait_dist x = plait_multivector(t, 14, 1, 0);
    plait_dist x_on_col = plait_projected(t, PLAIT_ONTO_COL, 0, 14, 1, 0);
    plait_dist x_on_rows = plait_projected(t, PLAIT_ONTO_ROW, PLAIT_ALL, 14, 1, 0);
    expect_holder(x, 6, 0, (plait_position){1, 1});
    expect_holder(x_on_col, 6, 0, (plait_position){1, 0});
    expect_holder(x_on_rows, 6, 0, (plait_position){PLAIT_ALL, 1});
    plait_mesh_free(pair);
    plait_mesh_free(mesh);
}

static void other_layouts(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    /* Rows one by one over the mesh rows; columns 0-9, 10-11 and 12-39 on mesh columns 2, 0, 1. */
    plait_axis rows = plait_cyclic(PLAIT_OVER_ROWS, 100, 1, 0);
    plait_axis cols =
        plait_cut(mesh, PLAIT_OVER_COLS, 3, (int64_t[]){0, 10, 12, 40}, (int[]){2, 0, 1});
    plait_dist dist = plait_layout(mesh, rows, cols, PLAIT_ALL, PLAIT_ALL);
    expect_holder(dist, 7, 11, (plait_position){1, 0});

    /* 5 x 5, cut at row 2 and column 3. Rank 1 has the lower left tile, and rank 0 the others. */
    plait_dist tiled =
        plait_tiled(mesh, 2, (int64_t[]){0, 2, 5}, 2, (int64_t[]){0, 3, 5}, (int[]){0, 1, 0, 0});
    expect_holder(tiled, 4, 2, (plait_position){0, 1});

    plait_array a;
    plait_array_create(dist, PLAIT_DOUBLE, &a);
    double *local = a.data;
    for (int64_t j = 0; j < plait_local_cols(dist); j++)
        for (int64_t i = 0; i < plait_local_rows(dist); i++)
            local[i + j * a.col_stride] =
                (double)(plait_global_row(dist, i) + 100 * plait_global_col(dist, j));
    expect_equal(misnumbered(a), 0);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

static void views(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    plait_array a = numbered(in_blocks(mesh, 10, 10, 3));
    plait_array b = blank(in_blocks(mesh, 10, 10, 2));
    plait_array d = blank(plait_multivector((plait_template){mesh, 1}, 10, 1, 0));

    plait_copy(plait_view(a, 2, 3, 4, 5), plait_view(b, 5, 1, 4, 5)); /* a window */
    plait_copy(plait_adjoint(b), plait_upper(b, 1)); /* mirror the lower triangle */
    plait_add(0.5, plait_transposed(a), 0.5, a);     /* A = (A + A^T) / 2, in place */
    plait_copy(plait_diagonal(a, 0), d);             /* the diagonal, as a vector */

    expect_entry(b, 1, 5, 32);
    expect_entry(a, 1, 0, 5.5);
    expect_entry(d, 3, 0, 33);
    FREE_ARRAYS(&a, &b, &d);
    plait_mesh_free(mesh);
}

static void plans_batches_and_options(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    plait_array a = numbered(in_blocks(mesh, 10, 10, 3));
    plait_array b = blank(in_blocks(mesh, 10, 10, 2));
    plait_array c = blank(b.dist);

    plait_options options = plait_get_options(mesh);
    options.scratch_limit = 8 << 20;
    plait_set_options(mesh, options);
    expect_equal(plait_get_options(mesh).scratch_limit, 8 << 20);

    plait_plan *plan;
    plait_plan_copy(a, b, &plan);
    plait_run(plan); /* b = a */

    plait_plan_bind(plan, a, c); /* c has the layout and type of b */
    plait_start(plan);
    /* ... work that neither changes a nor reads c ... */
    plait_wait(plan); /* c = a */
    plait_plan_free(plan);
    expect_equal(misnumbered(b) + misnumbered(c), 0);

    expect_ok(plait_fill(b, SENTINEL));
    const plait_move swap[] = {plait_move_copy(a, b), plait_move_copy(b, a)};
    plait_batch(2, swap);
    expect_equal(misnumbered(b), 0);
    expect_equal(count_of(a, SENTINEL), local_size(a));
    FREE_ARRAYS(&a, &b, &c);
    plait_mesh_free(mesh);
}

static void the_message_of_a_mistake(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array a = numbered(in_blocks(mesh, 64, 64, 8));
    plait_array b = plait_wrap(a.dist, a.type, a.data, rank_in(comm) == 2 ? 31 : 32);
    expect_equal(plait_copy(a, b), PLAIT_ERR_ARGUMENT);
    expect_text(plait_last_error(),
                "plait_copy: dst: ld is 31, but the local share needs at least 32 (on rank 2)");
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(meshes_and_named_layouts, RANKS(6), default_settings),
        TEST(other_layouts, RANKS(6), default_settings),
        TEST(views, RANKS(6), default_settings),
        TEST(plans_batches_and_options, RANKS(6), default_settings),
        TEST(the_message_of_a_mistake, RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
