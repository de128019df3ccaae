/* What a comparison with the originals cannot show: lifetimes, who waits, and their fatal errors.
 */
#include "support.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 13 };

static test_matrix square(int context, int block)
{
    const extent e = {SIZE, block, block, 0, 1};
    return make_matrix('d', context, e, e, 0);
}

/* Copies all of a matrix on one grid to another, and checks it against the formula. */
static void expect_copy(int from, int to, int host)
{
    const test_matrix a = square(from, 2);
    const test_matrix b = square(to, 3);
    const test_matrix expected = clone_matrix(&b);
    fill_matrix(&a, ANY_BITS, 1);
    fill_matrix(&expected, ANY_BITS, 1);
    redistribute(STAND_IN, SIZE, SIZE, &a, &b, host);
    expect_equal(take_complaint().info, 0);
    expect(same_bits(&b, &expected));
    free(a.data), free(b.data), free(expected.data);
}

/* The host lives on, and ranks outside the inner grid never learn that it was replaced. */
static void a_reused_context_number_is_a_new_grid(MPI_Comm comm)
{
    static const int ranks[][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 2, 1}};
    static const int shapes[][2] = {{2, 2}, {1, 4}, {2, 1}, {1, 2}};
    const int host = make_grid(comm, 4, 1, NULL);
    int first_number = -1;
    for (int i = 0; i < COUNT(shapes) * COUNT(ranks); i++) {
        const int *shape = shapes[i / COUNT(ranks)];
        const int inner = make_grid(comm, shape[0], shape[1], ranks[i % COUNT(ranks)]);
        first_number = i == 0 ? inner : first_number;
        describe_case("grid %d", i);
        expect(inner == -1 || inner == first_number);
        expect_copy(host, inner, host);
        expect_copy(inner, host, host);
        free_grid(inner);
    }
    free_grid(host);
}

static void more_grids_than_are_cached(MPI_Comm comm)
{
    enum { GRIDS = 20 };
    uint64_t seed = 5;
    const int host = draw_grid(comm, ALL_RANKS, &seed);
    int grids[GRIDS];
    for (int i = 0; i < GRIDS; i++)
        grids[i] = draw_grid(comm, SOME_RANKS, &seed);
    for (int i = 0; i < 3 * GRIDS; i++)
        expect_copy(grids[i % GRIDS], grids[random_between(&seed, 0, GRIDS - 1)], host);
    for (int i = 0; i < GRIDS; i++)
        free_grid(grids[i]);
    free_grid(host);
}

typedef struct usage {
    int64_t heap, files, communicators;
} usage;

static usage usage_now(void)
{
    usage u = {.heap = (int64_t)mallinfo2().uordblks};
    DIR *files = opendir("/proc/self/fd");
    while (files && readdir(files))
        u.files++;
    if (files)
        closedir(files);
    /* Handles are the lowest that are free, so leaked ones push the last of many up. */
    MPI_Comm probes[64];
    for (int i = 0; i < COUNT(probes); i++)
        MPI_Comm_dup(MPI_COMM_SELF, &probes[i]);
    u.communicators = MPI_Comm_c2f(probes[COUNT(probes) - 1]);
    for (int i = 0; i < COUNT(probes); i++)
        MPI_Comm_free(&probes[i]);
    return u;
}

static void expect_no_leak(MPI_Comm comm, const int order[2])
{
    enum { WARM_UP = 150, ROUNDS = 600, HEAP_PER_ROUND = 100 };
    const int lasting_host = make_grid(comm, 1, 2, order);
    usage before = {0};
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        if (round == WARM_UP)
            before = usage_now();
        const int whole = make_grid(comm, 2, 1, order);
        const int single = make_grid(comm, 1, 1, &(int){round % 2});
        expect_copy(whole, single, lasting_host);
        expect_copy(single, whole, whole);
        free_grid(single);
        free_grid(whole);
    }
    const usage after = usage_now();
    expect_equal(after.files, before.files);
    expect_equal(after.communicators, before.communicators);
    expect_that(after.heap - before.heap < ROUNDS * HEAP_PER_ROUND, "the heap grew by %lld bytes",
                (long long)(after.heap - before.heap));
    free_grid(lasting_host);
}

static void grids_come_and_go_without_a_leak(MPI_Comm comm)
{
    expect_no_leak(comm, (const int[]){0, 1});
}

/* Ranks that have run out of room for lasting communicators meet ranks that have not. */
static void more_sets_of_ranks_than_are_kept(MPI_Comm comm)
{
    uint64_t seed = 7;
    for (int i = 0; i < 40; i++) {
        const int grid = draw_grid(comm, SOME_RANKS, &seed);
        if (grid >= 0)
            expect_copy(grid, grid, grid);
        free_grid(grid);
    }
}

/* After that test, the moves of ranks that have not met before run on their grids' communicators.
 */
static void grids_that_are_not_kept_leak_nothing(MPI_Comm comm)
{
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(comm, rank_in(comm) % 5 == 0 ? 0 : MPI_UNDEFINED, 0, &pair);
    if (pair == MPI_COMM_NULL)
        return;
    expect_no_leak(pair, (const int[]){1, 0});
    MPI_Comm_free(&pair);
}

/* A call that waited for the others would meet them in the barrier, and never return. */
static void only_the_required_ranks_call(MPI_Comm comm)
{
    const int all = make_grid(comm, 2, 2, NULL);
    const int pair = make_grid(comm, 1, 2, (const int[]){3, 1});
    const int single = make_grid(comm, 1, 1, (const int[]){1});
    if (pair >= 0)
        expect_copy(pair, single, pair);
    MPI_Barrier(comm);

    if (rank_in(comm) == 2) {
        const test_matrix a = square(all, 2);
        const int size = SIZE;
        const int first = 1;
        const int none = 0;
        const double zero = 0;
        const double one = 1;
        geadd_routine *add = find_routine(STAND_IN, "p?geadd_", 'd').geadd;
        redistribute(STAND_IN, 0, SIZE, &a, &a, all);
        add("N", &size, &none, &one, a.data, &first, &first, a.descriptor, &zero, a.data, &first,
            &first, a.descriptor);
        add("T", &size, &size, &zero, a.data, &first, &first, a.descriptor, &one, a.data, &first,
            &first, a.descriptor);

        const test_matrix c = clone_matrix(&a);
        fill_matrix(&a, SMALL_NUMBERS, 1);
        add("N", &size, &size, &one, a.data, &first, &first, a.descriptor, &one, c.data, &first,
            &first, c.descriptor);
        expect(same_numbers(&c, &a));
        expect_equal(take_complaint().info, 0);
        free(a.data), free(c.data);
    }
    MPI_Barrier(comm);
    free_grid(single), free_grid(pair), free_grid(all);
}

/* The originals never read the type, and ask nothing of a rank without entries. */
static void loose_descriptors_are_taken(MPI_Comm comm)
{
    const int tall = make_grid(comm, 2, 1, NULL);
    const int wide = make_grid(comm, 1, 2, NULL);
    test_matrix a = square(tall, SIZE);
    test_matrix b = square(wide, SIZE);
    const test_matrix expected = clone_matrix(&b);
    fill_matrix(&a, ANY_BITS, 1);
    fill_matrix(&expected, ANY_BITS, 1);
    a.descriptor[0] = 0;
    if (rank_in(comm) == 1) {
        a.descriptor[8] = 0;
        b.descriptor[8] = 1;
        free(a.data);
        a.data = NULL;
    }
    redistribute(STAND_IN, SIZE, SIZE, &a, &b, wide);
    expect_equal(take_complaint().info, 0);
    expect(same_bits(&b, &expected));
    free(a.data), free(b.data), free(expected.data);
    free_grid(tall), free_grid(wide);
}

static void expect_complaint(int info, const char *words)
{
    const complaint c = take_complaint();
    expect_equal(c.info, info);
    expect_that(strstr(c.text, words) != NULL, "\"%s\" lacks \"%s\"", c.text, words);
}

static void bad_copies_are_reported_as_by_the_pblas(MPI_Comm comm)
{
    const int grid = make_grid(comm, 2, 1, NULL);
    const test_matrix a = square(grid, 2);
    const test_matrix b = square(grid, 3);
    const test_matrix before = clone_matrix(&b);
    fill_matrix(&a, ANY_BITS, 1);

    redistribute(STAND_IN, SIZE, -1, &a, &b, grid);
    expect_complaint(-2, "N is -1");
    redistribute(STAND_IN, SIZE + 1, SIZE, &a, &b, grid);
    expect_complaint(-4, "14 rows from IA = 1 do not fit in DESCA(M_) = 13");
    redistribute(STAND_IN, SIZE, SIZE, &a, &b, -1);
    expect_complaint(-11, "does not contain the grid of A");
    find_routine(STAND_IN, "Cp?trmr2d", 'd')
        .c_trmr2d("U", "X", SIZE, SIZE, a.data, 1, 1, a.descriptor, b.data, 1, 1, b.descriptor,
                  grid);
    expect_complaint(-2, "DIAG is 'X'");

    test_matrix bad = b;
    bad.descriptor[8] = 5;
    redistribute(STAND_IN, SIZE, SIZE, &a, &bad, grid);
    expect_complaint(-1011, "DESCB(LLD_) is 5");
    bad = b;
    bad.descriptor[1] = -1;
    redistribute(STAND_IN, SIZE, SIZE, &a, &bad, grid);
    expect_complaint(PLAIT_ERR_ARGUMENT, "do not make one whole grid");
    /* The originals would hang, or copy the wrong entries. */
    bad = b;
    bad.cols.start += rank_in(comm);
    redistribute(STAND_IN, SIZE, SIZE - 1, &a, &bad, grid);
    expect_complaint(PLAIT_ERR_MISMATCH, "plait_copy");

    expect(same_bits(&b, &before));
    expect_copy(grid, grid, grid);
    free(a.data), free(b.data), free(before.data);
    free_grid(grid);
}

/* Each rank names a grid of itself alone, of which one is known from an earlier call. */
static void two_grids_do_not_pass_for_one(MPI_Comm comm)
{
    const int both = make_grid(comm, 2, 1, NULL);
    const int singles[] = {make_grid(comm, 1, 1, &(int){0}), make_grid(comm, 1, 1, &(int){1})};
    for (int i = 0; i < COUNT(singles); i++)
        expect_copy(both, singles[i], both);
    const test_matrix a = square(both, 2);
    const test_matrix b = square(singles[rank_in(comm)], 3);
    redistribute(STAND_IN, SIZE, SIZE, &a, &b, both);
    expect_complaint(PLAIT_ERR_ARGUMENT, "do not make one whole grid");
    free(a.data), free(b.data);
    free_grid(singles[rank_in(comm)]), free_grid(both);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        /* First, while the ranks' serial numbers for their grids are still equal. */
        TEST(two_grids_do_not_pass_for_one, RANKS(2), default_settings),
        TEST(a_reused_context_number_is_a_new_grid, RANKS(4), default_settings),
        TEST(more_grids_than_are_cached, RANKS(4), default_settings),
        TEST(grids_come_and_go_without_a_leak, RANKS(2), default_settings),
        TEST(more_sets_of_ranks_than_are_kept, RANKS(5), default_settings),
        TEST(grids_that_are_not_kept_leak_nothing, RANKS(6), default_settings),
        TEST(only_the_required_ranks_call, RANKS(4), default_settings),
        TEST(loose_descriptors_are_taken, RANKS(2), default_settings),
        TEST(bad_copies_are_reported_as_by_the_pblas, RANKS(2), default_settings),
    };
    forbid_handing_back();
    return test_main(argc, argv, tests, COUNT(tests));
}
