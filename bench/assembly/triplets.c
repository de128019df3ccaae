/* What a program does without a library: send each entry with its address, in one all-to-all. */
#include "peers/alltoallv.h"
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

static void run(void *state)
{
    const problem *const p = state;
    const alltoallv exchange = alltoallv_create();
    pack(p, exchange.counts, NULL);
    const int total = alltoallv_announce(exchange);
    triplet *const out = malloc((size_t)(1 + p->blocks * p->rows * p->cols) * sizeof *out);
    triplet *const in = malloc((size_t)(1 + total) * sizeof *in);
    if (!out || !in)
        abort();
    pack(p, exchange.starts, out);

    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(triplet), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    alltoallv_deliver(exchange, type, out, in);
    MPI_Type_free(&type);
    double *const share = p->a.data;
    for (int i = 0; i < total; i++) {
        double *const entry = &share[in[i].row + p->a.col_stride * in[i].col];
        *entry = p->sets ? in[i].value : *entry + in[i].value;
    }
    free(out);
    free(in);
    free(exchange.counts);
}

const method by_triplets = {"triplets", BENCH_PEER, run, set_up, tear_down};
