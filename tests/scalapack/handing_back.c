/* With default settings: which calls go to the originals, and which never may. Each test has ranks
 * that no earlier one has set plait up for. */
#include "calls.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 13 };

static test_matrix square(int context, int first_block, int block)
{
    const extent e = {SIZE, first_block, block, 0, 1};
    return make_matrix('d', context, e, e, 0);
}

/* Collective. Checks the copy, and that all ranks took the same way. */
static bool copy_is_handed_back(MPI_Comm comm, int from, int to, int host, int first_block)
{
    const test_matrix a = square(from, 2, 2);
    const test_matrix b = square(to, first_block, 3);
    const test_matrix expected = clone_matrix(&b);
    fill_matrix(&a, ANY_BITS, 1);
    fill_matrix(&expected, ANY_BITS, 1);
    take_original_checks();
    redistribute(STAND_IN, SIZE, SIZE, &a, &b, host);
    int handed_back = take_original_checks().in_pblas > 0;
    MPI_Allreduce(MPI_IN_PLACE, &handed_back, 1, MPI_INT, MPI_SUM, comm);
    expect(handed_back == 0 || handed_back == size_of(comm));
    expect_equal(take_complaint().info, 0);
    expect(same_bits(&b, &expected));
    free(a.data), free(b.data), free(expected.data);
    return handed_back > 0;
}

static void small_copies_set_plait_up_only_once_they_are_many(MPI_Comm comm)
{
    uint64_t seed = 1;
    int handed_back = 0;
    for (bool on_plait = false; !on_plait && handed_back < 1000; handed_back += !on_plait) {
        const int host = draw_grid(comm, ALL_RANKS, &seed);
        const int inner = draw_grid(comm, SOME_RANKS, &seed);
        on_plait = !copy_is_handed_back(comm, host, inner, host, 3);
        free_grid(inner), free_grid(host);
    }
    expect_that(handed_back > 10 && handed_back < 1000, "%d were handed back", handed_back);
    const int another = draw_grid(comm, ALL_RANKS, &seed);
    int again = 0;
    while (again < handed_back && copy_is_handed_back(comm, another, another, another, 3))
        again++;
    expect_that(again < handed_back / 4, "%d more were handed back", again);
    free_grid(another);
}

/* Only the ranks of the inner grid can see that the original would misread the descriptor. */
static void a_descriptor_of_the_pblas_is_copied_by_plait(MPI_Comm comm)
{
    const int host = make_grid(comm, 1, size_of(comm), NULL);
    const int inner = make_grid(comm, 2, 1, NULL);
    expect(copy_is_handed_back(comm, host, inner, host, 3));
    expect(!copy_is_handed_back(comm, host, inner, host, 5));
    free_grid(inner), free_grid(host);
}

static void ranks_that_disagree_are_told_by_plait(MPI_Comm comm)
{
    const int grid = make_grid(comm, size_of(comm), 1, NULL);
    const test_matrix a = square(grid, 2, 2);
    test_matrix b = square(grid, 3, 3);
    b.cols.start += rank_in(comm) == 2;
    redistribute(STAND_IN, SIZE, SIZE - 1, &a, &b, grid);
    expect_equal(take_complaint().info, PLAIT_ERR_MISMATCH);
    free(a.data), free(b.data);
    free_grid(grid);
}

static bool transposition_is_handed_back(const test_matrix *a, const test_matrix *c)
{
    const int size = SIZE;
    take_original_checks();
    find_routine(STAND_IN, "p?tran_", 'd')
        .tran(&size, &size, &(double){1}, a->data, &a->rows.start, &a->cols.start, a->descriptor,
              &(double){0}, c->data, &c->rows.start, &c->cols.start, c->descriptor);
    return take_original_checks().in_pblas > 0;
}

static void a_transposition_in_place_is_made_by_plait(MPI_Comm comm)
{
    const int grid = make_grid(comm, 2, 3, NULL);
    const test_matrix a = square(grid, 2, 2);
    const test_matrix apart = clone_matrix(&a);
    fill_matrix(&a, SMALL_NUMBERS, 1);
    expect(transposition_is_handed_back(&a, &apart));
    expect(!transposition_is_handed_back(&a, &a));
    expect(same_numbers(&a, &apart));
    free(a.data), free(apart.data);
    free_grid(grid);
}

/* Only the one rank with entries calls, so a wait for the others would hang. The second matrix does
 * not start in its first block. */
static void an_addition_on_one_rank_waits_for_nobody(MPI_Comm comm)
{
    const int grid = make_grid(comm, 2, 2, NULL);
    for (int later = 0; later < 2; later++) {
        const extent e = {2 * SIZE, SIZE, SIZE, !later, 1 + later * SIZE};
        const test_matrix a = make_matrix('d', grid, e, e, 0), apart = clone_matrix(&a);
        fill_matrix(&a, SMALL_NUMBERS, 1);
        fill_matrix(&apart, SMALL_NUMBERS, 1);
        if (rank_in(comm) == 3) {
            expect(transposition_is_handed_back(&a, &apart));
            expect(!same_numbers(&a, &apart));
            expect(!transposition_is_handed_back(&a, &a));
        }
        expect(same_numbers(&a, &apart));
        transposition_is_handed_back(&a, &a);
        transposition_is_handed_back(&a, &a);
        expect(same_numbers(&a, &apart));
        free(a.data), free(apart.data);
    }
    free_grid(grid);
}

/* C is A, one row further down in the same storage. */
static void a_triangle_is_read_before_it_is_overwritten(MPI_Comm comm)
{
    const int grid = make_grid(comm, 1, size_of(comm), NULL), size = SIZE - 1, first = 1,
              second = 2;
    const test_matrix a = square(grid, 2, 2);
    fill_matrix(&a, SMALL_NUMBERS, 1);
    const test_matrix before = clone_matrix(&a), expected = clone_matrix(&a);
    for (library from = ORIGINAL; from <= STAND_IN; from++)
        find_routine(from, "p?tradd_", 'd')
            .tradd("L", "N", &size, &size, &(double){2}, (from == ORIGINAL ? before : a).data,
                   &first, &first, a.descriptor, &(double){3},
                   (from == ORIGINAL ? expected : a).data, &second, &first, a.descriptor);
    expect(same_numbers(&a, &expected) && !same_numbers(&a, &before));
    free(a.data), free(before.data), free(expected.data);
    free_grid(grid);
}

/* After a routine's first call, the smallest ones take a shorter way. */
static void small_calls_leave_the_bits_of_the_original(MPI_Comm comm)
{
    const int grid = make_grid(comm, 2, 1, NULL);
    uint64_t seed = 1;
    for (int i = 0; i < 2 * routine_count; i++) {
        const routine_entry *r = &routines[i / 2];
        if (takes(r, "w"))
            continue;
        describe_case("pz%s", r->complex_name);
        test_call got = draw_call(r, 'z', 5, 9, &seed), want = got;
        draw_operands(&got, grid, AT_THE_CORNER, seed);
        draw_operands(&want, grid, AT_THE_CORNER, seed);
        make_call(STAND_IN, &got);
        make_call(ORIGINAL, &want);
        expect(got.ran_on_original);
        for (int j = 0; j < got.operand_count; j++)
            expect(same_bits(&got.operands[j], &want.operands[j]));
        free_operands(&got), free_operands(&want);
    }
    free_grid(grid);
}

static bool is_handed_back(int context, const char *name, int size, int k)
{
    uint64_t seed = 1;
    test_call c = draw_call(routine_named(name), 'd', size, size, &seed);
    c.k = k;
    draw_operands(&c, context, AT_THE_CORNER, 1);
    make_call(STAND_IN, &c);
    expect_equal(c.info, 0);
    free_operands(&c);
    return c.ran_on_original;
}

static bool on_hosts_of_their_own;

int MPI_Get_processor_name(char *name, int *length)
{
    const int status = PMPI_Get_processor_name(name, length);
    if (on_hosts_of_their_own)
        name[0] = (char)('a' + rank_in(MPI_COMM_WORLD));
    return status;
}

static void only_large_problems_run_on_plait(MPI_Comm comm)
{
    const int grid = make_grid(comm, 1, 2, NULL);
    expect(is_handed_back(grid, "gemm", 300, 300)); /* too little for a first call */
    expect(!is_handed_back(grid, "gemm", 600, 600));
    expect(!is_handed_back(grid, "gemm", 300, 300));
    expect(!is_handed_back(grid, "gesv", 300, 1));
    expect(is_handed_back(grid, "gemm", 20, 20));
    expect(is_handed_back(grid, "gemm", 600, 2));
    expect(is_handed_back(grid, "gesv", 20, 1));
    expect(!is_handed_back(grid, "syrk", 520, 520));
    free_grid(grid);

    on_hosts_of_their_own = true;
    const int spread = make_grid(comm, 1, 2, NULL);
    for (int i = 0; i < 2; i++) /* the first call finds that out */
        expect(is_handed_back(spread, "syrk", 520, 520));
    expect(!is_handed_back(spread, "gesv", 300, 1));
    free_grid(spread);
    on_hosts_of_their_own = false;
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(only_large_problems_run_on_plait, RANKS(2), default_settings),
        TEST(small_copies_set_plait_up_only_once_they_are_many, RANKS(3), default_settings),
        TEST(a_descriptor_of_the_pblas_is_copied_by_plait, RANKS(4), default_settings),
        TEST(ranks_that_disagree_are_told_by_plait, RANKS(5), default_settings),
        TEST(a_transposition_in_place_is_made_by_plait, RANKS(6), default_settings),
        TEST(an_addition_on_one_rank_waits_for_nobody, RANKS(4), default_settings),
        TEST(a_triangle_is_read_before_it_is_overwritten, RANKS(3), default_settings),
        TEST(small_calls_leave_the_bits_of_the_original, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
