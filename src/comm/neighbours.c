#include "comm/neighbours.h"

#include "base/tuning.h"

#include <stdlib.h>

/* What each rank tells all others. */
typedef struct introduction {
    locality place;
    uint64_t cpus; /* their identity */
    int64_t has_file;
    file_address address;
} introduction;

plait_status plait_neighbours_prepare(MPI_Comm comm, neighbour_search *search)
{
    *search = (neighbour_search){.machine = MPI_COMM_NULL};
    TRY(plait_mpi_status(
        MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &search->machine)));
    int size = 0;
    MPI_Comm_size(search->machine, &size);
    search->allotments = calloc((size_t)size, sizeof *search->allotments);
    MPI_Comm_size(comm, &size);
    search->others = calloc((size_t)size, sizeof *search->others);
    return PLAIT_OK;
}

void plait_neighbours_finish(neighbour_search *search)
{
    if (search->machine != MPI_COMM_NULL)
        MPI_Comm_free(&search->machine);
    free(search->allotments);
    free(search->others);
}

/* ---- What the caller finds out alone ---- */

static plait_status locate(const context *self, MPI_Comm machine, int number, locality *found)
{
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
    TRY(plait_mpi_status(code));
    found->machine = ranks[0];
    found->node = ranks[1];
    return PLAIT_OK;
}

/* `number` is the caller's on its machine. */
static plait_status introduce(context *self, const neighbour_search *search, int number)
{
    introduction *const own = &search->others[self->rank];
    search->allotments[number] = plait_allotment_own();
    own->cpus = plait_cpus_identity(&search->allotments[number].cpus);
    TRY(locate(self, search->machine, number, &own->place));
    const int node_size =
        (int)min64(self->settings.node_size, self->machine_ranks - number + own->place.neighbour);
    self->shared_bytes =
        node_size == self->size ? SHARED_BUFFER_ONE_NODE : SHARED_BUFFER_SEVERAL_NODES;
    own->has_file =
        node_size == 1 ||
        plait_node_open(&self->node, node_size, own->place.neighbour, self->shared_bytes,
                        plait_page_placement(&search->allotments[number].cpus), &self->waiter);
    own->address = self->node.heap.file.address;
    return PLAIT_OK;
}

/* ---- Together ---- */

static plait_status gather_all(context *self, MPI_Comm comm, void *records, size_t bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(
        MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, records, (int)bytes, MPI_BYTE, comm, &request)));
    return plait_wait_request(&self->waiter, &request);
}

static plait_status meet_neighbours(context *self, const introduction *others, int *connected)
{
    for (int rank = 0; rank < self->size && *connected; rank++)
        if (rank != self->rank && neighbour_of(self, rank) != NOT_A_NEIGHBOUR)
            *connected =
                plait_node_meet(&self->node, neighbour_of(self, rank), rank, others[rank].address);
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(
        MPI_Iallreduce(MPI_IN_PLACE, connected, 1, MPI_INT, MPI_MIN, self->comm, &request)));
    return plait_wait_request(&self->waiter, &request);
}

static void share_nothing(context *self, const char *why)
{
    plait_node_leave(&self->node);
    for (int rank = 0; rank < self->size; rank++) {
        self->localities[rank].node = rank;
        self->localities[rank].neighbour = 0;
    }
    self->shared_bytes = 0;
    self->why_unshared = why;
}

static plait_status connect_node(context *self, const introduction *others)
{
    bool any_neighbours = false;
    int connected = true;
    for (int rank = 0; rank < self->size; rank++) {
        any_neighbours |= others[rank].place.neighbour > 0;
        connected = connected && others[rank].has_file;
    }
    if (any_neighbours && connected)
        TRY(meet_neighbours(self, others, &connected));
    if (!connected)
        share_nothing(self, "a rank could not create or map a shared file");
    else if (!any_neighbours)
        share_nothing(self, self->settings.node_size == 1
                                ? "PLAIT_SHARED_MEMORY or PLAIT_NODE_SIZE turns it off"
                                : "no two ranks run on one machine");
    return PLAIT_OK;
}

plait_status plait_neighbours_find(context *self, const neighbour_search *search, int outsiders)
{
    int number = 0;
    MPI_Comm_rank(search->machine, &number);
    MPI_Comm_size(search->machine, &self->machine_ranks);
    TRY(introduce(self, search, number));
    TRY(gather_all(self, search->machine, search->allotments, sizeof(allotment)));
    TRY(gather_all(self, self->comm, search->others, sizeof(introduction)));

    const cgroup_path *const own = &search->allotments[number].cgroups[CGROUP_MEMORY];
    const allotment *next = search->allotments;
    const uint64_t cpus = search->others[self->rank].cpus;
    int contained = 0;
    for (int rank = 0; rank < self->size; rank++) {
        locality *const place = &self->localities[rank];
        *place = search->others[rank].place;
        if (place->machine == search->others[self->rank].place.machine)
            place->common_limits =
                1 + plait_cgroup_common_levels(own, &next++->cgroups[CGROUP_MEMORY]);
        else
            contained += cpus != 0 && search->others[rank].cpus == cpus;
    }
    const cpu_share share =
        plait_cpu_share(search->allotments, self->machine_ranks, number, outsiders, contained);
    self->processors = share.own;
    if (self->settings.oversubscribes)
        self->processors.cpus = MOST_CPUS;
    self->waiter.crowded = share.crowded;

    TRY(connect_node(self, search->others));
    self->everyone = (group){self, self->size, self->rank, NULL, self->node.size == self->size};
    return PLAIT_OK;
}
