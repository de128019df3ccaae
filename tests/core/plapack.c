/*
 * The named layouts put each entry where PLAPACK does. The figures were observed by running
 * PLAPACK 3.0 (Robert van de Geijn and others, The University of Texas at Austin) on a row-major
 * 2 x 3 mesh with blocks of 2. Digit g of a string is the holder of index g.
 */
#include "oracle/numbered.h"

#include <string.h>

enum { LENGTH = 14, VECTORS = 2 };

typedef int64_t index_map(plait_dist dist, int64_t local);

/* The caller's indices are those whose digit is `mine`, in increasing order. */
static void expect_indices(plait_dist dist, index_map *to_global, const char *holders, int mine)
{
    int64_t local = 0;
    for (int64_t g = 0; holders[g]; g++)
        if (holders[g] - '0' == mine)
            expect_equal(to_global(dist, local++), g);
    expect_equal(to_global == plait_global_row ? plait_local_rows(dist) : plait_local_cols(dist),
                 local);
}

static void expect_vectors(plait_dist dist, bool held, const char *holders, int mine)
{
    expect_indices(dist, plait_global_row, held ? holders : "", mine);
    expect_indices(dist, plait_global_col, held ? "00" : "", 0);
}

static void expect_matrix(plait_dist dist, const char *mesh_rows, const char *mesh_cols)
{
    plait_position me = plait_mesh_position(dist.mesh);
    expect_equal(dist.rows, strlen(mesh_rows));
    expect_equal(dist.cols, strlen(mesh_cols));
    expect_indices(dist, plait_global_row, mesh_rows, me.row);
    expect_indices(dist, plait_global_col, mesh_cols, me.col);
}

static void vectors_and_matrices(MPI_Comm comm)
{
    static const struct {
        int align;
        const char *rank, *mesh_row, *mesh_col;
    } observed[] = {
        {0, "00331144225500", "00110011001100", "00001111222200"},
        {1, "03311442255003", "01100110011001", "00011112222000"},
        {3, "31144225500331", "10011001100110", "01111222200001"},
        {4, "11442255003311", "00110011001100", "11112222000011"},
        {7, "42255003311442", "10011001100110", "12222000011112"},
        {12, "00331144225500", "00110011001100", "00001111222200"},
        {13, "03311442255003", "01100110011001", "00011112222000"},
    };
    plait_template t = {new_mesh(comm, 2, 3), 2};
    plait_position me = plait_mesh_position(t.mesh);
    for (int i = 0; i < COUNT(observed); i++) {
        int align = observed[i].align;
        const char *rows = observed[i].mesh_row;
        const char *cols = observed[i].mesh_col;
        describe_case("alignment %d", align);
        expect_vectors(plait_multivector(t, LENGTH, VECTORS, align), true, observed[i].rank,
                       rank_in(comm));
        expect_vectors(plait_projected(t, PLAIT_ONTO_COL, 2, LENGTH, VECTORS, align), me.col == 2,
                       rows, me.row);
        expect_vectors(plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, LENGTH, VECTORS, align), true,
                       rows, me.row);
        expect_vectors(plait_projected(t, PLAIT_ONTO_ROW, 1, LENGTH, VECTORS, align), me.row == 1,
                       cols, me.col);
        expect_vectors(plait_projected(t, PLAIT_ONTO_ROW, PLAIT_ALL, LENGTH, VECTORS, align), true,
                       cols, me.col);
        expect_matrix(plait_matrix(t, LENGTH, LENGTH, align, align), rows, cols);
    }
    plait_mesh_free(t.mesh);
}

static void views(MPI_Comm comm)
{
    plait_template t = {new_mesh(comm, 2, 3), 2};
    expect_matrix(plait_dist_view(plait_matrix(t, LENGTH, LENGTH, 0, 0), 3, 5, 7, 6), "1001100",
                  "111222");
    expect_matrix(plait_dist_view(plait_matrix(t, LENGTH, LENGTH, 3, 3), 3, 5, 7, 6), "1100110",
                  "222200");
    plait_mesh_free(t.mesh);
}

static void multiscalars(MPI_Comm comm)
{
    /* A 1 for each rank that holds it. */
    static const struct {
        int row, col;
        const char *held;
    } observed[] = {{1, 2, "000001"},
                    {PLAIT_ALL, 2, "001001"},
                    {1, PLAIT_ALL, "000111"},
                    {PLAIT_ALL, PLAIT_ALL, "111111"}};
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    for (int i = 0; i < COUNT(observed); i++)
        expect_vectors(plait_multiscalar(mesh, observed[i].row, observed[i].col, 3, VECTORS),
                       observed[i].held[rank_in(comm)] == '1', "000", 0);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(vectors_and_matrices, RANKS(6), default_settings),
        TEST(views, RANKS(6), default_settings),
        TEST(multiscalars, RANKS(6), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
