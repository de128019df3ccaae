/* Counts what plait and ScaLAPACK ask MPI to send, through MPI's profiling interface. A collective
 * counts as one message. */
#include "problem.h"

int64_t messages_sent;

#define COUNTED(call, parameters, arguments)                                                       \
    PLAIT_API int MPI_##call parameters                                                            \
    {                                                                                              \
        int ranks = 0;                                                                             \
        PMPI_Comm_size(comm, &ranks);                                                              \
        messages_sent += ranks > 1;                                                                \
        return PMPI_##call arguments;                                                              \
    }

#define DATA int count, MPI_Datatype type
#define NONBLOCKING MPI_Comm comm, MPI_Request *request

// clang-format off
COUNTED(Send, (const void *out, DATA, int to, int tag, MPI_Comm comm),
        (out, count, type, to, tag, comm))
COUNTED(Rsend, (const void *out, DATA, int to, int tag, MPI_Comm comm),
        (out, count, type, to, tag, comm))
COUNTED(Isend, (const void *out, DATA, int to, int tag, NONBLOCKING),
        (out, count, type, to, tag, comm, request))
COUNTED(Bcast, (void *data, DATA, int root, MPI_Comm comm),
        (data, count, type, root, comm))
COUNTED(Ibcast, (void *data, DATA, int root, NONBLOCKING),
        (data, count, type, root, comm, request))
COUNTED(Reduce, (const void *out, void *in, DATA, MPI_Op op, int root, MPI_Comm comm),
        (out, in, count, type, op, root, comm))
COUNTED(Allreduce, (const void *out, void *in, DATA, MPI_Op op, MPI_Comm comm),
        (out, in, count, type, op, comm))
COUNTED(Iallreduce, (const void *out, void *in, DATA, MPI_Op op, NONBLOCKING),
        (out, in, count, type, op, comm, request))
COUNTED(Iallgatherv, (const void *out, DATA, void *in, const int *counts, const int *places,
                      MPI_Datatype in_type, NONBLOCKING),
        (out, count, type, in, counts, places, in_type, comm, request))
COUNTED(Igatherv, (const void *out, DATA, void *in, const int *counts, const int *places,
                   MPI_Datatype in_type, int root, NONBLOCKING),
        (out, count, type, in, counts, places, in_type, root, comm, request))
COUNTED(Iscatterv, (const void *out, const int *counts, const int *places, MPI_Datatype out_type,
                    void *in, DATA, int root, NONBLOCKING),
        (out, counts, places, out_type, in, count, type, root, comm, request))
// clang-format on
