/* What a program does without a library: it counts its items for each rank, tells the ranks, packs
 * the items, and calls MPI_Alltoallv. */
#ifndef BENCH_PEERS_ALLTOALLV_H
#define BENCH_PEERS_ALLTOALLV_H

#include "harness/harness.h"

/* Each has a number for every rank. Freeing `counts` frees them all. */
typedef struct alltoallv {
    int *counts, *starts, *arriving, *places;
} alltoallv;

static inline alltoallv alltoallv_create(void)
{
    const size_t ranks = (size_t)bench_ranks();
    int *const all = bench_allocate(4 * ranks * sizeof *all);
    return (alltoallv){all, all + ranks, all + 2 * ranks, all + 3 * ranks};
}

/* Returns the whole sum. */
static inline int running_sums(const int *counts, int *starts)
{
    int sum = 0;
    for (int rank = 0; rank < bench_ranks(); rank++) {
        starts[rank] = sum;
        sum += counts[rank];
    }
    return sum;
}

/* Returns how many items will arrive. Packing may then use `starts` as its cursors. */
static inline int alltoallv_announce(alltoallv self)
{
    MPI_Alltoall(self.counts, 1, MPI_INT, self.arriving, 1, MPI_INT, MPI_COMM_WORLD);
    running_sums(self.counts, self.starts);
    return running_sums(self.arriving, self.places);
}

static inline void alltoallv_deliver(alltoallv self, MPI_Datatype item, const void *out, void *in)
{
    running_sums(self.counts, self.starts);
    MPI_Alltoallv(out, self.counts, self.starts, item, in, self.arriving, self.places, item,
                  MPI_COMM_WORLD);
}

#endif
