/* Relabelling, against counting entry by entry and trying every order. */
#include "faults/system.h"
#include "groups/matching.h"
#include "groups/samples.h"
#include "mesh/mesh.h"

#include <stdlib.h>

enum { MOST = 12 };

typedef struct weights {
    int size;
    int64_t of[MOST][MOST]; /* place, rank */
    edge scratch[MOST];
} weights;

/* best[set] is the heaviest way to give the first |set| places the ranks of the set. */
static int64_t heaviest(const weights *table)
{
    int64_t best[1U << MOST] = {0};
    const unsigned all = (1U << table->size) - 1;
    for (unsigned set = 1; set <= all; set++)
        for (int rank = 0; rank < table->size; rank++)
            if (set >> rank & 1U)
                best[set] = max64(best[set], best[set ^ 1U << rank] +
                                                 table->of[__builtin_popcount(set) - 1][rank]);
    return best[all];
}

/* With NULL, of the present order. */
static int64_t weight_of(const weights *table, const int *rank_of)
{
    int64_t sum = 0;
    unsigned taken = 0;
    for (int place = 0; place < table->size; place++) {
        const int rank = rank_of ? rank_of[place] : place;
        sum += table->of[place][rank];
        taken |= 1U << rank;
    }
    expect_equal(__builtin_popcount(taken), table->size);
    return sum;
}

static edges edges_in(void *graph, int place)
{
    weights *const table = graph;
    int count = 0;
    for (int rank = 0; rank < table->size; rank++)
        if (table->of[place][rank] > 0)
            table->scratch[count++] = (edge){table->of[place][rank], rank};
    return (edges){table->scratch, count};
}

static void matchings_are_heaviest_or_say_so(MPI_Comm comm)
{
    (void)comm;
    int given_up = 0;
    for (uint64_t round = 0; round < 3000; round++) {
        describe_case("round %d", (int)round);
        uint64_t seed = round;
        weights table = {.size = (int)random_between(&seed, 1, 10)};
        const int64_t spread = round % 3 ? 1000 : 3;
        const int64_t lowest = -spread * random_between(&seed, 0, 3);
        for (int i = 0; i < table.size * table.size; i++)
            table.of[i / table.size][i % table.size] =
                max64(0, random_between(&seed, lowest, spread));
        const int64_t efforts[] = {2 * MOST * MOST * MOST, (int64_t)round % 40};
        for (int i = 0; i < COUNT(efforts); i++) {
            int rank_of[MOST];
            bool exact = false;
            expect_ok(plait_match(&(matching_problem){table.size, edges_in, &table, efforts[i]},
                                  rank_of, &exact));
            const int64_t weight = weight_of(&table, rank_of);
            expect(exact ? weight == heaviest(&table) : i == 1 && 2 * weight >= heaviest(&table));
            given_up += !exact;
        }
    }
    expect(given_up > 100);
}

static bool holds(plait_dist dist, int64_t row, int64_t col, int rank)
{
    const plait_position owner = plait_locate(dist, row, col).owner;
    const plait_position place = plait_mesh_position_of(dist.mesh, rank);
    return place.row != PLAIT_NONE && (owner.row == PLAIT_ALL || owner.row == place.row) &&
           (owner.col == PLAIT_ALL || owner.col == place.col);
}

/* Returns the entries that the places need. */
static int64_t count_entries(plait_dist src, plait_dist dst, weights *table)
{
    *table = (weights){.size = plait_mesh_size(dst.mesh)};
    int64_t needed = 0;
    for (int64_t i = 0; i < dst.rows * dst.cols; i++)
        for (int place = 0; place < table->size; place++) {
            if (!holds(dst, i % dst.rows, i / dst.rows, plait_mesh_comm_rank(dst.mesh, place)))
                continue;
            needed++;
            for (int rank = 0; rank < table->size; rank++)
                table->of[place][rank] +=
                    holds(src, i % dst.rows, i / dst.rows, plait_mesh_comm_rank(dst.mesh, rank));
        }
    return needed;
}

static plait_dist offline_layout(uint64_t *seed, int size, int64_t rows, int64_t cols)
{
    const arrangement shape = sample_arrangement(seed, size);
    plait_mesh *const mesh =
        plait_mesh_offline(size, 0, shape.rows, shape.cols, shape.order, shape.ranks);
    if (random_between(seed, 0, 1))
        return sample_layout(seed, mesh, rows, cols);
    return plait_dist_transposed(
        plait_dist_view(sample_layout(seed, mesh, cols + 4, rows + 3), 3, 2, cols, rows));
}

static void random_layouts_get_the_best_order(MPI_Comm comm)
{
    (void)comm;
    int improved = 0;
    for (uint64_t round = 0; round < 1200; round++) {
        describe_case("round %d", (int)round);
        uint64_t seed = round;
        const int size = (int)random_between(&seed, 1, MOST);
        const int64_t rows = random_between(&seed, 0, round % 4 ? 20 : 200);
        const int64_t cols = random_between(&seed, 0, round % 4 ? 20 : 3);
        const plait_dist src = offline_layout(&seed, size, rows, cols);
        const plait_dist dst = offline_layout(&seed, size, rows, cols);
        weights table;
        const int64_t needed = count_entries(src, dst, &table);
        int members[MOST];
        plait_relabelling outcome;
        if (expect_ok(plait_relabel(src, dst, PLAIT_FLOAT, members, &outcome))) {
            expect(outcome.exact);
            expect_equal(outcome.bytes_before, 4 * (needed - weight_of(&table, NULL)));
            expect_equal(outcome.bytes_after, 4 * (needed - weight_of(&table, members)));
            expect_equal(outcome.bytes_after, 4 * (needed - heaviest(&table)));
            improved += outcome.bytes_after < outcome.bytes_before;
            for (int i = 0; outcome.bytes_after == outcome.bytes_before && i < table.size; i++)
                expect_equal(members[i], i);
        }
        plait_mesh_free(src.mesh);
        plait_mesh_free(dst.mesh);
    }
    expect(improved > 300);
}

static void a_permutation_of_ten_thousand_ranks_is_undone(MPI_Comm comm)
{
    (void)comm;
    enum { SIDE = 100, SIZE = SIDE * SIDE };
    int *const ranks = allocate(2 * SIZE, sizeof *ranks);
    int *const members = ranks + SIZE;
    for (int i = 0; i < SIZE; i++)
        ranks[i] = (i * 7919 + 13) % SIZE;
    plait_mesh *const shuffled = plait_mesh_offline(SIZE, 0, SIDE, SIDE, PLAIT_ROW_MAJOR, ranks);
    plait_mesh *const plain = plait_mesh_offline(SIZE, 0, SIDE, SIDE, PLAIT_ROW_MAJOR, NULL);
    const plait_dist src = plait_block_cyclic(shuffled, 1000003, 999983, 48, 20, 0, 0);
    plait_relabelling outcome;
    expect_ok(plait_relabel(src, plait_dist_on(src, plain), PLAIT_DOUBLE, members, &outcome));
    expect(outcome.exact && outcome.bytes_before > 7000000000000);
    expect_equal(outcome.bytes_after, 0);
    expect(memcmp(members, ranks, SIZE * sizeof *ranks) == 0);
    plait_mesh_free(shuffled);
    plait_mesh_free(plain);
    free(ranks);
}

static void a_search_cut_short_still_counts_exactly(MPI_Comm comm)
{
    (void)comm;
    /* Every rank has one entry of every slab, in whatever order. */
    const int size = 2000;
    plait_mesh *const mesh = plait_mesh_offline(size, 0, size, 1, PLAIT_COL_MAJOR, NULL);
    plait_relabelling outcome;
    expect_ok(plait_relabel(plait_multivector((plait_template){mesh, 1}, size * size, 1, 0),
                            plait_multivector((plait_template){mesh, size}, size * size, 1, 0),
                            PLAIT_BYTE, NULL, &outcome));
    expect(!outcome.exact);
    expect_equal(outcome.bytes_before, size * size - size);
    expect_equal(outcome.bytes_after, size * size - size);
    plait_mesh_free(mesh);
}

static void long_first_blocks_cost_nothing(MPI_Comm comm)
{
    (void)comm;
    const int64_t half = INT64_C(1) << 40U;
    plait_mesh *const mesh = plait_mesh_offline(2, 0, 2, 1, PLAIT_COL_MAJOR, NULL);
    const plait_axis axes[] = {plait_cyclic_from(PLAIT_OVER_ROWS, 2 * half, 1, half, 0),
                               plait_cyclic(PLAIT_OVER_ROWS, 2 * half, 2, 0),
                               plait_cyclic_from(PLAIT_OVER_ROWS, 2 * half, 1, half + 1, 0)};
    plait_dist dists[COUNT(axes)];
    for (int i = 0; i < COUNT(axes); i++)
        dists[i] = plait_layout(mesh, axes[i], plait_whole(1), PLAIT_ALL, 0);
    plait_relabelling outcome;
    for (int from = 0; from < 2; from++) {
        expect_ok(plait_relabel(dists[from], dists[!from], PLAIT_BYTE, NULL, &outcome));
        expect(outcome.exact);
        expect_equal(outcome.bytes_before, half);
    }
    /* All of the second half changes ranks, and with the ranks swapped, all of the first. */
    expect_ok(plait_relabel(dists[0], dists[2], PLAIT_BYTE, NULL, &outcome));
    expect(outcome.exact);
    expect_equal(outcome.bytes_after, half);
    plait_mesh_free(mesh);
}

static int64_t bytes_received(MPI_Comm comm, plait_array src, plait_dist target)
{
    plait_array dst;
    plait_plan *plan = NULL;
    plait_plan_info info = {0};
    expect_ok(plait_array_create(target, PLAIT_DOUBLE, &dst));
    expect_ok(plait_plan_copy(src, dst, &plan));
    expect_ok(plait_run(plan));
    expect_indices(dst);
    expect_ok(plait_plan_get_info(plan, &info));
    MPI_Allreduce(MPI_IN_PLACE, &info.bytes_received, 1, MPI_INT64_T, MPI_SUM, comm);
    plait_plan_free(plan);
    plait_array_free(&dst);
    return info.bytes_received;
}

static void copies_move_what_was_predicted(MPI_Comm comm)
{
    for (uint64_t round = 0; round < 40 && !any_failed(comm); round++) {
        describe_case("round %d", (int)round);
        uint64_t seed = round;
        plait_mesh *meshes[3] = {NULL};
        for (int i = 0; i < 2; i++) {
            const arrangement shape = sample_arrangement(&seed, size_of(comm));
            expect_ok(plait_mesh_create_on(comm, shape.rows, shape.cols, shape.order, shape.ranks,
                                           &meshes[i]));
        }
        plait_array src;
        expect_ok(plait_array_create(sample_layout(&seed, meshes[0], 23, 17), PLAIT_DOUBLE, &src));
        fill_with_indices(src);
        const plait_dist dst = sample_layout(&seed, meshes[1], 23, 17);
        int members[MOST];
        plait_relabelling outcome;
        expect_ok(plait_relabel(src.dist, dst, PLAIT_DOUBLE, members, &outcome));
        expect_ok(plait_mesh_sub(dst.mesh, plait_mesh_rows(dst.mesh), plait_mesh_cols(dst.mesh),
                                 members, &meshes[2]));
        expect_equal(bytes_received(comm, src, dst), outcome.bytes_before);
        expect_equal(bytes_received(comm, src, plait_dist_on(dst, meshes[2])), outcome.bytes_after);
        plait_array_free(&src);
        for (int i = 0; i < COUNT(meshes); i++)
            plait_mesh_free(meshes[i]);
    }
}

static void expect_refusal(plait_dist src, plait_dist dst, plait_type type, const char *words)
{
    expect_error(plait_relabel(src, dst, type, NULL, NULL), PLAIT_ERR_ARGUMENT, words);
}

static void wrong_calls_are_refused(MPI_Comm comm)
{
    plait_mesh *const mesh = plait_mesh_offline(6, 0, 2, 3, PLAIT_COL_MAJOR, NULL);
    plait_mesh *alone = NULL;
    expect_ok(plait_mesh_create(comm, 1, 1, PLAIT_COL_MAJOR, &alone));
    const plait_dist a = plait_block_cyclic(mesh, 4, 4, 1, 1, 0, 0);
    double share[4];
    const plait_dist diagonal = plait_diagonal(plait_wrap(a, PLAIT_DOUBLE, share, 2), 0).dist;
    const int64_t huge = INT64_C(1) << 59U;
    const plait_dist fine = plait_multivector((plait_template){mesh, 100000007}, huge, 1, 0);
    const plait_dist coarse = plait_multivector((plait_template){mesh, 100000037}, huge, 1, 0);

    expect_refusal(a, plait_dist_view(a, 0, 0, 4, 3), PLAIT_BYTE, "dst is 4 x 3");
    expect_refusal(plait_dist_view(a, 5, 0, 0, 0), a, PLAIT_BYTE, "src: the view starts");
    expect_refusal(a, a, (plait_type)7, "type is 7");
    expect_refusal(a, plait_multiscalar(alone, 0, 0, 4, 4), PLAIT_BYTE, "different communicators");
    expect_refusal(diagonal, diagonal, PLAIT_BYTE, "a diagonal");
    expect_refusal(fine, fine, PLAIT_DOUBLE, "2^60 bytes");
    expect_refusal(fine, coarse, PLAIT_BYTE, "to repeat");
    expect_error(plait_dist_check(plait_dist_on(a, alone)), PLAIT_ERR_ARGUMENT, "mesh of 2 x 3");
    expect_error(plait_dist_check(plait_dist_on(a, NULL)), PLAIT_ERR_ARGUMENT, "NULL");
    fail_steps(MEMORY_STEPS, 0, 1);
    expect_error(plait_dist_check(plait_dist_on(a, mesh)), PLAIT_ERR_MEMORY, "no memory");
    stop_failing();
    plait_mesh_free(mesh);
    plait_mesh_free(alone);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(matchings_are_heaviest_or_say_so, RANKS(1), default_settings),
        TEST(random_layouts_get_the_best_order, RANKS(1), default_settings),
        TEST(a_permutation_of_ten_thousand_ranks_is_undone, RANKS(1), default_settings),
        TEST(a_search_cut_short_still_counts_exactly, RANKS(1), default_settings),
        TEST(long_first_blocks_cost_nothing, RANKS(1), default_settings),
        TEST(wrong_calls_are_refused, RANKS(1), default_settings),
        TEST(copies_move_what_was_predicted, RANKS(4) | RANKS(6), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
