/* What a program does without a library: send each entry with its address, in one all-to-all. */
#include "problem.h"

#include <stdlib.h>

typedef struct triplet {
    int32_t row, col;
    double value;
} triplet;

/* For each global index, what it adds to its holder's rank, and its local index. */
typedef struct address {
    int rank, local;
} address;

static address *tabulate(plait_dist dist, bool of_cols)
{
    const int64_t length = of_cols ? dist.cols : dist.rows;
    address *const table = bench_allocate((size_t)length * sizeof *table);
    for (int64_t i = 0; i < length; i++) {
        const plait_location at = plait_locate(dist, of_cols ? 0 : i, of_cols ? i : 0);
        table[i] = (address){plait_mesh_rank_at(dist.mesh, at.owner.row, at.owner.col),
                             (int)(of_cols ? at.col : at.row)};
    }
    return table;
}

static address *row_table, *col_table;

static bool set_up(void *state)
{
    const problem *const p = state;
    row_table = tabulate(p->a.dist, false);
    col_table = tabulate(p->a.dist, true);
    return true;
}

static void tear_down(void *state)
{
    (void)state;
    free(row_table);
    free(col_table);
}

/* Writes each triplet at the cursor of its rank, or with NULL only moves the cursors. */
static void pack(const problem *p, int *cursors, triplet *packed)
{
    for (int64_t block = 0; block < p->blocks; block++) {
        const int64_t *const indices = indices_of(p, block);
        for (int j = 0; j < p->cols; j++)
            for (int i = 0; i < p->rows; i++) {
                const address row = row_table[indices[i]];
                const address col = col_table[indices[p->rows + j]];
                const int place = cursors[row.rank + col.rank]++;
                if (packed)
                    packed[place] = (triplet){row.local, col.local, p->values[i + p->rows * j]};
            }
    }
}

static int running_sums(const int *counts, int *starts)
{
    int sum = 0;
    for (int rank = 0; rank < bench_ranks(); rank++) {
        starts[rank] = sum;
        sum += counts[rank];
    }
    return sum;
}

static void run(void *state)
{
    const problem *const p = state;
    const int ranks = bench_ranks();
    int *const counts = bench_allocate(4 * (size_t)ranks * sizeof *counts);
    int *const starts = counts + ranks;
    int *const arriving = starts + ranks;
    int *const places = arriving + ranks;
    pack(p, counts, NULL);
    triplet *const out = malloc((size_t)(1 + running_sums(counts, starts)) * sizeof *out);
    MPI_Alltoall(counts, 1, MPI_INT, arriving, 1, MPI_INT, MPI_COMM_WORLD);
    const int total = running_sums(arriving, places);
    triplet *const in = malloc((size_t)(1 + total) * sizeof *in);
    if (!out || !in)
        abort();
    pack(p, starts, out);
    running_sums(counts, starts);

    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(triplet), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Alltoallv(out, counts, starts, type, in, arriving, places, type, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    double *const share = p->a.data;
    for (int i = 0; i < total; i++)
        share[in[i].row + p->a.col_stride * in[i].col] += in[i].value;
    free(out);
    free(in);
    free(counts);
}

bench_contestant by_triplets(problem *p)
{
    return (bench_contestant){.name = "triplets",
                              .role = BENCH_PEER,
                              .state = p,
                              .set_up = set_up,
                              .reset = clear_array,
                              .run = run,
                              .check = array_is_right,
                              .tear_down = tear_down};
}
