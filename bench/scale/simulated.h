/*
 * Included before every file that is built for the simulator. It would simulate each poll, and
 * its nonblocking collectives send between all pairs. So polls wait, and collectives block and
 * follow the algorithms of Open MPI.
 */
#ifndef BENCH_SCALE_SIMULATED_H
#define BENCH_SCALE_SIMULATED_H

#include <mpi.h>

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

#endif
