/* Sizes at which the originals fail. It needs about 6 GB. */
#include "support.h"

#include <stdlib.h>

/* Gathers an m x n matrix of A(i, j) = i + m * j from two ranks onto one. */
static void expect_gather(MPI_Comm comm, int m, int n)
{
    enum { BLOCK = 50 };
    const int tall = make_grid(comm, 2, 1, NULL);
    const int single = make_grid(comm, 1, 1, NULL);
    const extent rows = {m, BLOCK, BLOCK, 0, 1};
    const extent cols = {n, BLOCK, BLOCK, 0, 1};
    const test_matrix a = make_matrix('d', tall, rows, cols, 0);
    const test_matrix b = make_matrix('d', single, rows, cols, 0);
    double *source = (void *)a.data;
    const double *target = (void *)b.data;
    const int64_t skipped = rank_in(comm) * BLOCK;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < a.local_rows; i++)
            source[i + j * a.ld] = (double)(i + (i - i % BLOCK) + skipped + m * j);

    redistribute(STAND_IN, m, n, &a, &b, tall);
    expect_equal(take_complaint().info, 0);
    int64_t wrong = 0;
    for (int64_t k = 0; target && k < (int64_t)m * n; k++)
        wrong += target[k] != (double)k;
    expect_equal(wrong, 0);
    free(a.data), free(b.data);
    free_grid(single), free_grid(tall);
}

/* The originals take this length to mean that nobody gave one. */
static void a_vector_of_a_hundred_million(MPI_Comm comm)
{
    expect_gather(comm, 100000000, 1);
}

static void more_than_two_gigabytes_on_a_rank(MPI_Comm comm)
{
    expect_gather(comm, 16400, 16400);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_vector_of_a_hundred_million, RANKS(2), default_settings),
        TEST(more_than_two_gigabytes_on_a_rank, RANKS(2), default_settings),
    };
    forbid_handing_back();
    return test_main(argc, argv, tests, COUNT(tests));
}
