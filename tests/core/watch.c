/* MPI's profiling interface: each definition here takes the place of MPI's own. */
#include "core/watch.h"

/* The names of the parameters differ between the headers of different MPIs. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

mpi_watch watch;

static void count_collective(int *count, MPI_Comm comm)
{
    ++*count;
    watch.collective_ranks = size_of(comm);
}

PLAIT_API int MPI_Igatherv(const void *out, int count, MPI_Datatype out_type, void *in,
                           const int counts[], const int starts[], MPI_Datatype in_type, int root,
                           MPI_Comm comm, MPI_Request *request)
{
    count_collective(&watch.gathers, comm);
    return PMPI_Igatherv(out, count, out_type, in, counts, starts, in_type, root, comm, request);
}

PLAIT_API int MPI_Iscatterv(const void *out, const int counts[], const int starts[],
                            MPI_Datatype out_type, void *in, int count, MPI_Datatype in_type,
                            int root, MPI_Comm comm, MPI_Request *request)
{
    count_collective(&watch.scatters, comm);
    return PMPI_Iscatterv(out, counts, starts, out_type, in, count, in_type, root, comm, request);
}

PLAIT_API int MPI_Iallgatherv(const void *out, int count, MPI_Datatype out_type, void *in,
                              const int counts[], const int starts[], MPI_Datatype in_type,
                              MPI_Comm comm, MPI_Request *request)
{
    count_collective(&watch.allgathers, comm);
    watch.displacements = 0;
    for (int rank = 0; rank < watch.collective_ranks; rank++)
        watch.displacements += (rank + 1L) * starts[rank];
    return PMPI_Iallgatherv(out, count, out_type, in, counts, starts, in_type, comm, request);
}

PLAIT_API int MPI_Ibcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm,
                         MPI_Request *request)
{
    count_collective(&watch.broadcasts, comm);
    return PMPI_Ibcast(data, count, type, root, comm, request);
}

PLAIT_API int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag,
                        MPI_Comm comm, MPI_Request *request)
{
    int size = 0;
    MPI_Type_size(type, &size);
    int64_t bytes = (int64_t)count * size;
    watch.sends++;
    watch.bytes_sent += bytes;
    watch.longest_send = bytes > watch.longest_send ? bytes : watch.longest_send;
    watch.highest_tag = tag > watch.highest_tag ? tag : watch.highest_tag;
    return (watch.synchronous ? PMPI_Issend : PMPI_Isend)(data, count, type, to, tag, comm,
                                                          request);
}

static int count_communicator(int code, const MPI_Comm *made)
{
    watch.communicators += code == MPI_SUCCESS && *made != MPI_COMM_NULL;
    return code;
}

PLAIT_API int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made)
{
    return count_communicator(PMPI_Comm_dup(comm, made), made);
}

PLAIT_API int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *made)
{
    return count_communicator(PMPI_Comm_split(comm, colour, key, made), made);
}

PLAIT_API int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made)
{
    return count_communicator(PMPI_Comm_split_type(comm, type, key, info, made), made);
}

PLAIT_API int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    return count_communicator(PMPI_Comm_create_group(comm, group, tag, made), made);
}

PLAIT_API int MPI_Comm_free(MPI_Comm *comm)
{
    watch.communicators--;
    return PMPI_Comm_free(comm);
}

PLAIT_API int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    if (key != MPI_TAG_UB || watch.tag_limit == 0)
        return PMPI_Comm_get_attr(comm, key, value, found);
    *(int **)value = &watch.tag_limit;
    *found = 1;
    return MPI_SUCCESS;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
