/* Every operation on every kind of layout, against the oracle. oracle/seeds.h reruns one case. */
#include "oracle/numbered.h"
#include "oracle/scenes.h"
#include "oracle/seeds.h"

static void every_pair(MPI_Comm comm)
{
    check_scenes(comm, EVERY_PAIR, (recipe){.smallest = 1, .largest = 20, .every_pair = true});
}

static void any_meshes_and_views(MPI_Comm comm)
{
    check_scenes(comm, 500, (recipe){.largest = 24});
}

static void overlapping_operands(MPI_Comm comm)
{
    check_scenes(comm, 200, (recipe){.largest = 24, .overlapping = true});
}

static void batches(MPI_Comm comm)
{
    check_scenes(comm, 150, (recipe){.largest = 16, .batches = true});
    check_scenes(comm, 50, (recipe){.largest = 16, .batches = true, .overlapping = true});
}

static void small_reductions(MPI_Comm comm)
{
    check_scenes(comm, 100, (recipe){.largest = 6, .many_duplicates = true});
}

/* Each contributor sums a slab, in slices if the scratch is small. */
static void large_reductions(MPI_Comm comm)
{
    check_scenes(
        comm, 25,
        (recipe){.smallest = 50, .largest = 150, .many_duplicates = true, .many_rounds = true});
}

static void split_messages(MPI_Comm comm)
{
    check_scenes(comm, 100, (recipe){.largest = 14, .many_rounds = true});
}

static void many_rounds(MPI_Comm comm)
{
    recipe wanted = {.smallest = 120, .largest = 300, .many_rounds = true};
    check_scenes(comm, 20, wanted);
    wanted.every_pair = true;
    check_scenes(comm, 20, wanted);
    wanted.every_pair = false;
    wanted.batches = true;
    check_scenes(comm, 5, wanted);
    wanted.overlapping = true;
    check_scenes(comm, 5, wanted);
}

/* Each rank keeps most of its slab of a vector, and owes pieces of all sizes to random others. */
static void copy_thinly(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    enum { SLAB = 30000, EACH = 5, ROOM = 6 * EACH };
    const int pieces = EACH * size_of(comm);
    int64_t cuts[ROOM + 1] = {0};
    int owners[ROOM];
    for (int i = 0; i < pieces; i++) {
        const bool kept = i % EACH == EACH - 1;
        const int64_t owed = random_between(&seed, 0, SLAB / EACH);
        cuts[i + 1] =
            kept ? (i / EACH + 1) * SLAB : cuts[i] + (owed >> random_between(&seed, 0, 10));
        owners[i] = kept ? i / EACH : (int)random_between(&seed, 0, size_of(comm) - 1);
    }
    plait_mesh *mesh = new_mesh(comm, 0, 1);
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = 64 << 10;
    expect_ok(plait_set_options(mesh, options));
    plait_array a = numbered(in_blocks(mesh, cuts[pieces], 1, SLAB));
    plait_array b = blank(plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, pieces, cuts, owners),
                                       plait_whole(1), PLAIT_ALL, PLAIT_ALL));
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void thin_transfers(MPI_Comm comm)
{
    for_seeds(comm, 10, copy_thinly, NULL);
}

/* Runs long enough for whole vectors and tiles of vectors, with ragged ends. */
static void long_runs(MPI_Comm comm)
{
    check_scenes(comm, 600, (recipe){.smallest = 20, .largest = 100});
}

/* Shares that are large enough to be copied directly between ranks. */
static void large_shares(MPI_Comm comm)
{
    check_scenes(comm, 10, (recipe){.smallest = 450, .largest = 650, .bulky = true});
}

/* Large enough for threads, with any layouts, views and operations. */
static void large_batches(MPI_Comm comm)
{
    check_scenes(comm, 30, (recipe){.smallest = 250, .largest = 350});
    check_scenes(comm, 5,
                 (recipe){.smallest = 200, .largest = 300, .batches = true, .overlapping = true});
}

/* Shares of many megabytes, which are written past the cache. */
static void huge_shares(MPI_Comm comm)
{
    check_scenes(comm, 5, (recipe){.smallest = 1400, .largest = 1700, .bulky = true});
}

static void huge_transposes(MPI_Comm comm)
{
    const recipe wanted = {.smallest = 1300, .largest = 1500, .bulky = true, .transposing = true};
    check_scenes(comm, 4, wanted);
}

/* b = 2 a^T + 3 b, where pieces interleave in the target's columns, and where they do not. */
static void huge_transposed_adds(MPI_Comm comm)
{
    enum { M = 1301, N = 1403 };
    for (int mesh_rows = 1; mesh_rows <= 2; mesh_rows++) {
        plait_mesh *mesh = new_mesh(comm, mesh_rows, 0);
        plait_array a = numbered(in_blocks(mesh, N, M, 50));
        plait_array b = numbered(in_blocks(mesh, M, N, 37));
        expect_ok(plait_add(2, plait_transposed(a), 3, b));
        int64_t wrong = 0;
        for (int64_t j = 0; j < N; j++)
            for (int64_t i = 0; i < M; i++) {
                const double *entry = plait_at(b, i, j);
                wrong += entry && *entry != (double)(2 * (j + N * i) + 3 * (i + M * j));
            }
        expect_equal(wrong, 0);
        FREE_ARRAYS(&a, &b);
        plait_mesh_free(mesh);
    }
}

int main(int argc, char **argv)
{
    static const char *const uneven_nodes[] = {"PLAIT_NODE_SIZE=1", "PLAIT_NODE_SIZE=3",
                                               "PLAIT_NODE_SIZE=4", "PLAIT_NODE_SIZE=5", NULL};
    const test tests[] = {
        TEST(every_pair, USUAL_RANKS, every_transport),
        TEST(any_meshes_and_views, USUAL_RANKS, every_transport),
        TEST(any_meshes_and_views, RANKS(6), uneven_nodes),
        TEST(overlapping_operands, USUAL_RANKS, every_transport),
        TEST(batches, USUAL_RANKS, every_transport),
        TEST(small_reductions, RANKS(5) | RANKS(6), every_transport),
        TEST(large_reductions, RANKS(4) | RANKS(6), every_transport),
        TEST(split_messages, USUAL_RANKS, every_transport),
        TEST(many_rounds, RANKS(2) | RANKS(3) | RANKS(6), every_transport),
        TEST(many_rounds, RANKS(6), uneven_nodes),
        TEST(thin_transfers, RANKS(4) | RANKS(6), uneven_nodes),
        TEST(long_runs, RANKS(1) | RANKS(2), every_kernel_set),
        TEST(large_shares, RANKS(2) | RANKS(3) | RANKS(4), every_transport),
        TEST(large_batches, RANKS(2), default_settings),
        TEST(huge_shares, RANKS(2), every_kernel_set),
        TEST(huge_transposes, RANKS(2), every_kernel_set),
        TEST(huge_transposed_adds, RANKS(2), every_kernel_set),
        TEST(huge_shares, RANKS(2), without_shared_memory),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
