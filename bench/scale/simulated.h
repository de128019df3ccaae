/*
 * Included before every file that is built for the simulator. It would simulate each poll, and
 * its nonblocking collectives send between all pairs. So polls wait, and collectives block and
 * follow the algorithms of Open MPI.
 */
#ifndef BENCH_SCALE_SIMULATED_H
#define BENCH_SCALE_SIMULATED_H

#include <mpi.h>
#include <stdlib.h>

#define DONE_AT_ONCE(request, call) (*(request) = MPI_REQUEST_NULL, call)

/* It also refuses the calls that plait cleans up with in MPI_Finalize, so that is left out. */
#undef MPI_Comm_set_attr
#define MPI_Comm_set_attr(comm, key, value)                                                        \
    ((comm) == MPI_COMM_SELF ? MPI_SUCCESS : PMPI_Comm_set_attr(comm, key, value))

#undef MPI_Test
#define MPI_Test(request, done, status) (*(done) = 1, MPI_Wait(request, status))
#define MPI_Ibcast(a, b, c, d, e, request) DONE_AT_ONCE(request, MPI_Bcast(a, b, c, d, e))
#define MPI_Iallreduce(a, b, c, d, e, f, request)                                                  \
    DONE_AT_ONCE(request, MPI_Allreduce(a, b, c, d, e, f))
#define MPI_Iallgather(a, b, c, d, e, f, g, request)                                               \
    DONE_AT_ONCE(request, MPI_Allgather(a, b, c, d, e, f, g))
#define MPI_Iallgatherv(a, b, c, d, e, f, g, h, request)                                           \
    DONE_AT_ONCE(request, MPI_Allgatherv(a, b, c, d, e, f, g, h))

/* Its Alltoallv sends empty messages too, which would flatter plait. This one, of bytes, does not.
 */
static inline int sparse_alltoallv(const void *out, const int *sent, const int *from, void *in,
                                   const int *received, const int *to, MPI_Comm comm)
{
    int ranks = 0;
    int count = 0;
    MPI_Comm_size(comm, &ranks);
    MPI_Request *const requests = malloc(2 * (size_t)ranks * sizeof(MPI_Request));
    if (!requests)
        return MPI_ERR_NO_MEM;
    for (int peer = 0; peer < ranks; peer++)
        if (received[peer] > 0)
            MPI_Irecv((char *)in + to[peer], received[peer], MPI_BYTE, peer, 0, comm,
                      &requests[count++]);
    for (int peer = 0; peer < ranks; peer++)
        if (sent[peer] > 0)
            MPI_Isend((const char *)out + from[peer], sent[peer], MPI_BYTE, peer, 0, comm,
                      &requests[count++]);
    const int code = MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(requests);
    return code;
}

#undef MPI_Alltoallv
#define MPI_Alltoallv(a, b, c, d, e, f, g, h, comm) sparse_alltoallv(a, b, c, e, f, g, comm)

#endif
