/* Kinds of fault that users of other redistribution libraries have met, with worked figures. */
#include "oracle/numbered.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rank's share, column by column, starts with these values. */
static void expect_share(plait_array a, const double *values, int count)
{
    int64_t rows = plait_local_rows(a.dist);
    if (!expect(rows * plait_local_cols(a.dist) >= count))
        return;
    for (int i = 0; i < count; i++)
        expect_equal(((const double *)a.data)[i % rows + i / rows * a.col_stride], values[i]);
}

static void expect_counting_from(plait_array a, int first)
{
    double values[10];
    for (int i = 0; i < COUNT(values); i++)
        values[i] = first + i;
    expect_equal(local_size(a), COUNT(values));
    expect_share(a, values, COUNT(values));
}

/* Copies into a new array, and checks all of it. */
static plait_array copied(plait_array src, plait_dist to)
{
    plait_array dst = blank(to);
    expect_ok(plait_copy(src, dst));
    expect_equal(misnumbered(dst), 0);
    return dst;
}

static void sizes_past_32_bits(MPI_Comm comm)
{
    plait_dist dist = in_blocks(new_mesh(comm, 1, 1), 65536, 32768, 64);
    expect_equal(plait_local_rows(dist) * plait_local_cols(dist), 2147483648);
    expect_equal(plait_locate(dist, 65535, 32767).col, 32767);
    plait_mesh_free(dist.mesh);
}

static void ranks_with_nothing(MPI_Comm comm)
{
    static const int64_t shapes[][2] = {{5, 5}, {0, 5}, {5, 0}};
    static const int64_t local_rows[] = {4, 1, 0, 0};
    plait_mesh *tall = new_mesh(comm, 4, 1);
    plait_mesh *wide = new_mesh(comm, 1, 4);
    expect_equal(plait_local_rows(in_blocks(tall, 5, 5, 4)), local_rows[rank_in(comm)]);
    for (int i = 0; i < COUNT(shapes); i++) {
        double data[20];
        plait_array a = plait_wrap(in_blocks(tall, shapes[i][0], shapes[i][1], 4), PLAIT_DOUBLE,
                                   i == 0 && rank_in(comm) < 2 ? data : NULL, 4);
        number_entries(a);
        plait_array b = copied(a, in_blocks(wide, shapes[i][0], shapes[i][1], 1));
        expect_ok(plait_fill(a, SENTINEL));
        expect_ok(plait_copy(b, a));
        expect_equal(misnumbered(a), 0);
        plait_array_free(&b);
    }
    plait_mesh_free(tall);
    plait_mesh_free(wide);
}

static void ragged_slabs(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 4, 1);
    plait_array a = numbered(plait_layout(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, 10),
                                          plait_whole(7), PLAIT_ALL, PLAIT_ALL));
    plait_array b =
        copied(a, plait_layout(mesh, plait_whole(10), plait_slabs(mesh, PLAIT_OVER_ALL, 7),
                               PLAIT_ALL, PLAIT_ALL));
    expect_equal(plait_local_rows(a.dist), rank_in(comm) < 2 ? 3 : 2);
    if (rank_in(comm) == 3)
        expect_counting_from(b, 60);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void disjoint_meshes(MPI_Comm comm)
{
    static const int64_t widths[] = {0, 0, 0, 0, 35, 35, 30, 0};
    plait_mesh *first = mesh_from(comm, 0, 2, 2);
    plait_mesh *second = mesh_from(comm, 4, 1, 3);
    plait_array a = numbered(in_blocks(first, 100, 100, 32));
    plait_array b = copied(a, in_blocks(second, 100, 100, 7));
    expect_equal(plait_local_cols(b.dist), widths[rank_in(comm)]);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(first);
    plait_mesh_free(second);
}

static void shrink_and_return(MPI_Comm comm)
{
    plait_mesh *meshes[] = {new_mesh(comm, 2, 4), mesh_from(comm, 0, 2, 3),
                            mesh_from(comm, 4, 2, 2)};
    plait_array a = numbered(in_blocks(meshes[0], 509, 509, 32));
    for (int step = 1; step <= 9; step++) {
        plait_array next = copied(a, in_blocks(meshes[step % 3], 509, 509, 32));
        plait_array_free(&a);
        a = next;
    }
    expect(local_size(a) > 0);
    plait_array_free(&a);
    for (int i = 0; i < COUNT(meshes); i++)
        plait_mesh_free(meshes[i]);
}

static void not_the_world_communicator(MPI_Comm comm)
{
    MPI_Comm odd = MPI_COMM_NULL;
    MPI_Comm_split(comm, rank_in(comm) % 2 ? 0 : MPI_UNDEFINED, -rank_in(comm), &odd);
    if (odd == MPI_COMM_NULL)
        return;
    plait_mesh *wide = new_mesh(odd, 1, 3);
    plait_mesh *tall = new_mesh(odd, 3, 1);
    plait_array a = numbered(in_blocks(wide, 6, 6, 2));
    plait_array b = copied(a, in_blocks(tall, 6, 6, 2));
    if (rank_in(comm) == 5)
        expect_share(b, (double[]){0, 1, 6, 7}, 4);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(wide);
    plait_mesh_free(tall);
    MPI_Comm_free(&odd);
}

static void rank_order(MPI_Comm comm)
{
    plait_mesh *by_rows = new_mesh(comm, 2, 3);
    plait_mesh *by_cols = NULL;
    expect_ok(plait_mesh_create(comm, 2, 3, PLAIT_COL_MAJOR, &by_cols));
    plait_array a = numbered(in_blocks(by_rows, 4, 6, 2));
    plait_array b = copied(a, in_blocks(by_cols, 4, 6, 2));
    if (rank_in(comm) == 1) {
        expect_share(a, (double[]){8, 9, 12, 13}, 4);
        expect_share(b, (double[]){2, 3, 6, 7}, 4);
    }
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(by_rows);
    plait_mesh_free(by_cols);
}

static void irregular_owners(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    double data[4][9];
    const plait_tile tiles[] = {{data[0], 1, 2}, {data[1], 1, 3}, {data[2], 2, 1}, {data[3], 1, 3}};
    plait_dist tiled =
        plait_tiled(mesh, 2, (int64_t[]){0, 2, 5}, 2, (int64_t[]){0, 3, 5}, (int[]){0, 1, 0, 0});
    plait_array a = plait_wrap_tiles(tiled, PLAIT_DOUBLE, tiles);
    number_entries(a);
    expect_equal(local_size(a), rank_in(comm) == 1 ? 9 : 16);
    plait_array b = copied(a, in_blocks(mesh, 5, 5, 2));
    if (rank_in(comm) == 1)
        expect_counting_from(b, 10);
    plait_array_free(&b);
    plait_mesh_free(mesh);
}

static void offsets(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array a = numbered(plait_block_cyclic(mesh, 10, 10, 3, 2, 0, 0));
    plait_array b = blank(in_blocks(mesh, 12, 12, 4));
    expect_ok(plait_copy(plait_view(a, 2, 3, 4, 5), plait_view(b, 5, 1, 4, 5)));
    expect_entry(b, 5, 1, 32);
    expect_entry(b, 8, 5, 75);
    int64_t left = count_of(b, SENTINEL);
    MPI_Allreduce(MPI_IN_PLACE, &left, 1, MPI_INT64_T, MPI_SUM, comm);
    expect_equal(left, 124);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void first_owner(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 3);
    plait_array a = numbered(in_blocks(mesh, 7, 5, 2));
    plait_array b = copied(a, plait_block_cyclic(mesh, 7, 5, 2, 2, 1, 2));
    if (rank_in(comm) == 5) {
        expect(plait_local_rows(b.dist) == 4 && plait_local_cols(b.dist) == 2);
        expect_share(b, (double[]){0, 1, 4, 5}, 4);
    }
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void leading_dimensions_differ(MPI_Comm comm)
{
    enum { ROOM = 100 };
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_dist from = in_blocks(mesh, 9, 9, 2);
    plait_dist to = in_blocks(mesh, 9, 9, 3);
    double a_data[ROOM] = {0};
    double b_data[ROOM];
    for (int i = 0; i < ROOM; i++)
        b_data[i] = SENTINEL;
    plait_array a =
        plait_wrap(from, PLAIT_DOUBLE, a_data, plait_local_rows(from) + 3 + rank_in(comm));
    plait_array b = plait_wrap(to, PLAIT_DOUBLE, b_data, plait_local_rows(to) + 7);
    number_entries(a);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    int64_t padding = 0;
    for (int i = 0; i < ROOM; i++)
        padding += b_data[i] == SENTINEL;
    expect_equal(padding, ROOM - local_size(b));
    plait_mesh_free(mesh);
}

static void beta_zero_does_not_read(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array a = numbered(in_blocks(mesh, 8, 8, 2));
    plait_array b = blank(a.dist);
    expect_ok(plait_fill(b, NAN));
    expect_ok(plait_add(2, plait_transposed(a), 0, b));
    expect_entry(b, 1, 0, 16);
    expect_ok(plait_add(-1, plait_transposed(a), 1, b));
    expect_equal(misnumbered(plait_transposed(b)), 0);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void symmetrising_in_place(MPI_Comm comm)
{
    enum { N = 500 };
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array a = numbered(in_blocks(mesh, N, N, 24));
    expect_ok(plait_copy(plait_transposed(a), a));
    expect_equal(misnumbered(plait_transposed(a)), 0);
    expect_ok(plait_add(0.5, plait_transposed(a), 0.5, a));
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            expect_entry(a, i, j, (i + j) * (N + 1) / 2.0);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

/* One buffer under two layouts: first on no rank, then on one, then on all. The later calls find
 * a plan in the cache that knew of no overlap. */
static void redistributing_in_place(MPI_Comm comm)
{
    enum { N = 480 };
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array first = blank(in_blocks(mesh, N, N, 8));
    plait_array second = blank(in_blocks(mesh, N, N, 60));
    for (int step = 0; step < 3; step++) {
        bool aliased = step == 2 || (step == 1 && rank_in(comm) == 3);
        plait_array b =
            aliased ? plait_wrap(second.dist, PLAIT_DOUBLE, first.data, first.col_stride) : second;
        number_entries(first);
        expect_ok(plait_fill(second, SENTINEL));
        expect_ok(plait_copy(first, b));
        expect_equal(misnumbered(b), 0);
    }

    plait_array narrow = plait_wrap(first.dist, PLAIT_FLOAT, first.data, N / 2);
    number_entries(first);
    expect_ok(plait_copy(first, narrow));
    expect_ok(plait_copy(narrow, first));
    expect_equal(misnumbered(first), 0);
    FREE_ARRAYS(&first, &second);
    plait_mesh_free(mesh);
}

static void thousands_of_pieces(MPI_Comm comm)
{
    enum { PIECES = 60, N = 4 * PIECES };
    int64_t cuts[PIECES * PIECES + 1];
    int owners[PIECES * PIECES];
    uint64_t random = 1;
    for (int i = 0; i < COUNT(owners); i++) {
        cuts[i + 1] = 4 * (i + 1) - ((i + 1) % PIECES ? random_between(&random, 0, 4) : 0);
        owners[i] = (int)random_between(&random, 0, size_of(comm) - 1);
    }
    cuts[0] = 0;
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_axis long_axis = plait_cut(mesh, PLAIT_OVER_ALL, COUNT(owners), cuts, owners);
    plait_array a = numbered(plait_layout(mesh, long_axis, plait_whole(N), PLAIT_ALL, PLAIT_ALL));
    plait_array top = plait_rows(a, 0, N);
    plait_array b = copied(a, in_blocks(mesh, a.dist.rows, N, 5));
    number_entries(top);
    plait_array tiles = copied(top, plait_tiled(mesh, PIECES, cuts, PIECES, cuts, owners));
    expect_ok(plait_copy(plait_transposed(tiles), tiles));
    expect_equal(misnumbered(plait_transposed(tiles)), 0);
    FREE_ARRAYS(&a, &b, &tiles);
    plait_mesh_free(mesh);
}

/* Returns how many lines a copy writes to the standard error, all of which must be traces. */
static int trace_lines(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = numbered(in_blocks(mesh, 4, 4, 1));
    FILE *capture = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    plait_array b = copied(a, plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 4, 4));
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(capture);
    int lines = 0;
    for (char line[400]; fgets(line, sizeof line, capture); lines++)
        expect_that(strncmp(line, "plait:", 6) == 0 && strstr(line, "allgather"), "%s", line);
    fclose(capture);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
    return lines;
}

static void silent_unless_tracing(MPI_Comm comm)
{
    const char *setting = getenv("PLAIT_TRACE");
    int lines = trace_lines(comm);
    if (rank_in(comm) == 0)
        expect_equal(lines, setting && *setting == '1');
}

int main(int argc, char **argv)
{
    static const char *const tracing[] = {"PLAIT_TRACE=0", "PLAIT_TRACE=1", NULL};
    const test tests[] = {
        TEST(sizes_past_32_bits, RANKS(1), default_settings),
        TEST(ranks_with_nothing, RANKS(4), every_transport),
        TEST(ragged_slabs, RANKS(4), every_transport),
        TEST(disjoint_meshes, RANKS(8), every_transport),
        TEST(shrink_and_return, RANKS(8), every_transport),
        TEST(not_the_world_communicator, RANKS(6), every_transport),
        TEST(rank_order, RANKS(6), every_transport),
        TEST(irregular_owners, RANKS(2), every_transport),
        TEST(offsets, RANKS(4), every_transport),
        TEST(first_owner, RANKS(6), every_transport),
        TEST(leading_dimensions_differ, RANKS(4), every_transport),
        TEST(beta_zero_does_not_read, RANKS(4), every_transport),
        TEST(symmetrising_in_place, RANKS(4), every_transport),
        TEST(redistributing_in_place, RANKS(4), every_transport),
        TEST(thousands_of_pieces, RANKS(3), every_transport),
        TEST(silent_unless_tracing, RANKS(2), tracing),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
