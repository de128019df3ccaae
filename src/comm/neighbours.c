/* Finding out which ranks share memory. If any rank cannot, all use MPI instead. */
#include "base/tuning.h"
#include "comm/context.h"

#include <unistd.h>

static plait_status gather_all(context *self, void *records, size_t bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, records, (int)bytes, MPI_BYTE,
                                        self->comm, &request)));
    return plait_wait_requests(&self->waiter, 1, &request);
}

static plait_status true_on_all(context *self, bool *truth)
{
    int all = *truth;
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(
        MPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, self->comm, &request)));
    TRY(plait_wait_requests(&self->waiter, 1, &request));
    *truth = all;
    return PLAIT_OK;
}

static plait_status find_own_locality(context *self, locality *found)
{
    MPI_Comm machine = MPI_COMM_NULL;
    TRY(plait_mpi_status(
        MPI_Comm_split_type(self->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)));
    int number = 0;
    MPI_Comm_rank(machine, &number);
    MPI_Comm_size(machine, &self->machine_ranks);
    found->neighbour = number % self->settings.node_size;

    const int leaders[] = {0, number - found->neighbour};
    int ranks[2];
    MPI_Group here = MPI_GROUP_NULL;
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Comm_group(machine, &here);
    MPI_Comm_group(self->comm, &all);
    const int code = MPI_Group_translate_ranks(here, 2, leaders, all, ranks);
    MPI_Group_free(&here);
    MPI_Group_free(&all);
    MPI_Comm_free(&machine);
    TRY(plait_mpi_status(code));
    found->machine = ranks[0];
    found->node = ranks[1];
    return PLAIT_OK;
}

static plait_status connect_node(context *self, int node_size, file_address *addresses,
                                 bool *connected)
{
    *connected = node_size == 1 ||
                 plait_node_open(&self->node, node_size, self->localities[self->rank].neighbour,
                                 self->shared_bytes, &self->waiter);
    addresses[self->rank] = self->node.file.address;
    TRY(true_on_all(self, connected));
    if (!*connected)
        return PLAIT_OK;
    TRY(gather_all(self, addresses, sizeof *addresses));
    for (int rank = 0; rank < self->size && *connected; rank++)
        if (rank != self->rank && neighbour_of(self, rank) != NOT_A_NEIGHBOUR)
            *connected = plait_node_meet(&self->node, neighbour_of(self, rank), addresses[rank]);
    return true_on_all(self, connected);
}

static void part_ways(context *self, const char *why)
{
    plait_node_leave(&self->node);
    for (int rank = 0; rank < self->size; rank++)
        self->localities[rank] =
            (locality){.machine = self->localities[rank].machine, .node = rank};
    self->shared_bytes = 0;
    self->why_unshared = why;
}

plait_status plait_context_find_neighbours(context *self, file_address *addresses)
{
    TRY(find_own_locality(self, &self->localities[self->rank]));
    TRY(gather_all(self, self->localities, sizeof *self->localities));
    self->waiter.crowded = self->machine_ranks > sysconf(_SC_NPROCESSORS_ONLN);

    self->cores = (int)max64(1, sysconf(_SC_NPROCESSORS_ONLN) / self->machine_ranks);

    int node_size = 0;
    bool any_neighbours = false;
    for (int rank = 0; rank < self->size; rank++) {
        node_size += neighbour_of(self, rank) != NOT_A_NEIGHBOUR;
        any_neighbours |= self->localities[rank].neighbour > 0;
    }
    self->shared_bytes =
        node_size == self->size ? SHARED_BUFFER_ONE_NODE : SHARED_BUFFER_SEVERAL_NODES;

    bool connected = false;
    if (any_neighbours)
        TRY(connect_node(self, node_size, addresses, &connected));
    if (!connected)
        part_ways(self, any_neighbours ? "a rank could not create or map a shared file"
                        : self->settings.node_size == 1
                            ? "PLAIT_SHARED_MEMORY or PLAIT_NODE_SIZE turns it off"
                            : "no two ranks run on one machine");
    self->everyone = (group){self, self->size, self->rank, NULL, self->node.size == self->size};
    return PLAIT_OK;
}
