/*
 * On a network that goes through the kernel, such as TCP, the handshake of a long message queues
 * behind the data that goes the other way, and the link idles. Messages that MPI sends eagerly have
 * no handshake. Networks with RDMA prefer long messages, and are told by their low latency. So two
 * ranks of different nodes try both properties once.
 */
#include "comm/network.h"

#include "base/tuning.h"
#include "comm/group.h"

#include <stdlib.h>
#include <string.h>

bool plait_network_open(network *self, int ranks)
{
    const int64_t bytes = 2 * min64(ranks, FEW_PARTICIPANTS) * EAGER_MESSAGE;
    *self = (network){INT32_MAX, .records = aligned_alloc(CACHE_LINE, (size_t)bytes)};
    return self->records != NULL;
}

void plait_network_close(network *self)
{
    free(self->records);
}

static plait_status pass(context *owner, bool receiving, int peer, int tag, int bytes)
{
    posted request;
    TRY(plait_post(owner->comm, receiving, peer, tag, owner->network.records, bytes, &request));
    return plait_wait_posted(&owner->waiter, tag, 1, &request);
}

static plait_status time_round_trips(context *owner, int peer, double *shortest)
{
    const bool answers = peer == 0;
    for (int i = 0; i < ROUND_TRIPS; i++) {
        const double start = MPI_Wtime();
        TRY(pass(owner, answers, peer, TAG_AGREE, 0));
        TRY(pass(owner, !answers, peer, TAG_AGREE, 0));
        const double seconds = MPI_Wtime() - start;
        *shortest = i == 0 || seconds < *shortest ? seconds : *shortest;
    }
    return PLAIT_OK;
}

/* An eager send completes although its receive is posted only after the round trips. */
static plait_status probe(context *owner, int peer, int *segmented)
{
    double seconds = 0;
    posted trial;
    memset(owner->network.records, 0, EAGER_MESSAGE);
    TRY(plait_post(owner->comm, false, peer, TAG_RUN, owner->network.records, EAGER_MESSAGE,
                   &trial));
    TRY(time_round_trips(owner, peer, &seconds));
    TRY(plait_mpi_status(MPI_Test(&trial.request, segmented, MPI_STATUS_IGNORE)));
    *segmented = *segmented && seconds > 1e-9 * RDMA_ROUND_TRIP_NANOSECONDS;
    TRY(pass(owner, false, peer, TAG_AGREE, 0));
    return plait_wait_posted(&owner->waiter, TAG_RUN, 1, &trial);
}

static plait_status answer(context *owner)
{
    double seconds = 0;
    TRY(time_round_trips(owner, 0, &seconds));
    TRY(pass(owner, true, 0, TAG_AGREE, 0));
    return pass(owner, true, 0, TAG_RUN, EAGER_MESSAGE);
}

/* A rank on another machine than rank 0, or else on another node; or 0 if there is none. */
static int distant_rank(const context *owner)
{
    const locality *const all = owner->localities;
    int found = 0;
    for (int rank = 1; rank < owner->size && all[found].machine == all->machine; rank++)
        if (all[rank].machine != all->machine || (found == 0 && all[rank].node != all->node))
            found = rank;
    return found;
}

plait_status plait_network_measure(context *owner)
{
    const int peer = distant_rank(owner);
    int segmented = false;
    if (peer == 0)
        return PLAIT_OK;
    if (owner->rank == 0)
        TRY(probe(owner, peer, &segmented));
    else if (owner->rank == peer)
        TRY(answer(owner));
    TRY(plait_group_broadcast(&owner->everyone, 0, sizeof segmented, &segmented));
    if (segmented)
        owner->network.segment_bytes = EAGER_MESSAGE;
    return PLAIT_OK;
}
