/*
 * One matrix goes to several pools of ranks, which work on it at the same time, each on its own.
 * Their results come back side by side in one wide matrix.
 */
#include "must.h"

enum { N = 300, MOST_POOLS = 3 };

static void set_entry(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(row + N * col);
}

/* Pool k's task, a = a + k a^T, involves no rank outside the pool. */
static void work(plait_array a, int k)
{
    must(plait_add(k, plait_transposed(a), 1, a));
}

static long count_wrong(plait_array results)
{
    long wrong = 0;
    for (int64_t j = 0; j < results.dist.cols; j++)
        for (int64_t i = 0; i < N; i++) {
            const double *entry = plait_at(results, i, j);
            int64_t k = j / N, col = j % N;
            wrong += entry && *entry != (double)(i + N * col + k * (col + N * i));
        }
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *all = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &all));
    int count = plait_mesh_size(all) < MOST_POOLS ? plait_mesh_size(all) : MOST_POOLS;

    plait_array a, results;
    must(plait_array_create(plait_block_cyclic(all, N, N, 32, 32, 0, 0), PLAIT_DOUBLE, &a));
    must(plait_array_create(plait_block_cyclic(all, N, count * N, 32, 32, 0, 0), PLAIT_DOUBLE,
                            &results));
    must(plait_fill_with(a, set_entry, NULL));

    plait_mesh *pools[MOST_POOLS];
    int mine = 0;
    must(plait_mesh_pools(all, count, pools, &mine));

    plait_array copies[MOST_POOLS];
    plait_move out[MOST_POOLS], back[MOST_POOLS];
    for (int k = 0; k < count; k++) {
        plait_dist dist = plait_block_cyclic(pools[k], N, N, 20, 20, 0, 0);
        must(plait_array_create(dist, PLAIT_DOUBLE, &copies[k]));
        out[k] = plait_move_copy(a, copies[k]);
        back[k] = plait_move_copy(copies[k], plait_cols(results, k * N, N));
    }
    must(plait_batch(count, out));
    work(copies[mine], mine);
    must(plait_batch(count, back));

    long wrong = count_wrong(results);
    printf("rank %d worked in pool %d of %d, and has %ld wrong entries\n", plait_mesh_rank(all),
           mine, count, wrong);

    for (int k = 0; k < count; k++) {
        plait_array_free(&copies[k]);
        plait_mesh_free(pools[k]);
    }
    plait_array_free(&a);
    plait_array_free(&results);
    plait_mesh_free(all);
    MPI_Finalize();
    return wrong != 0;
}
