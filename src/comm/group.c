#include "comm/group.h"

group plait_group_of(context *owner, int size, const int *ranks)
{
    group made = {owner, size, PLAIT_NONE, ranks, true};
    for (int i = 0; i < size; i++) {
        if (ranks[i] == owner->rank)
            made.me = i;
        made.one_node &= owner->localities[ranks[i]].node == owner->localities[ranks[0]].node;
    }
    return made;
}

int plait_group_index(const group *self, int rank)
{
    int low = 0;
    for (int span = self->size; span > 1; span -= span / 2)
        if (group_rank(self, low + span / 2) <= rank)
            low += span / 2;
    return low;
}

static int rank_ahead(const group *self, int64_t steps)
{
    const int64_t index = self->me + steps;
    return group_rank(self, (int)(index < self->size ? index : index - self->size));
}

static plait_status pass_on(context *owner, int to, int from, size_t bytes, const void *out,
                            void *in)
{
    const bool fits = bytes <= NOTE_BYTES;
    const int near_to = fits ? neighbour_of(owner, to) : NOT_A_NEIGHBOUR;
    const int near_from = fits ? neighbour_of(owner, from) : NOT_A_NEIGHBOUR;
    MPI_Request requests[2];
    int count = 0;
    if (near_from == NOT_A_NEIGHBOUR)
        TRY(plait_mpi_status(
            MPI_Irecv(in, (int)bytes, MPI_BYTE, from, TAG_AGREE, owner->comm, &requests[count++])));
    if (near_to == NOT_A_NEIGHBOUR)
        TRY(plait_mpi_status(
            MPI_Isend(out, (int)bytes, MPI_BYTE, to, TAG_AGREE, owner->comm, &requests[count++])));
    else
        TRY(plait_note_send(&owner->node, near_to, out, bytes));
    if (near_from != NOT_A_NEIGHBOUR)
        TRY(plait_note_receive(&owner->node, near_from, in, bytes));
    return count ? plait_wait_requests(&owner->waiter, count, requests) : PLAIT_OK;
}

plait_status plait_group_merge(const group *self, merger *merge, size_t bytes, void *record,
                               void *spare)
{
    for (int64_t distance = 1; distance < self->size; distance *= 2) {
        TRY(pass_on(self->context, rank_ahead(self, distance),
                    rank_ahead(self, self->size - distance), bytes, record, spare));
        merge(record, spare);
    }
    return PLAIT_OK;
}

static plait_status relay(context *owner, bool sending, int peer, int64_t bytes, byte *data)
{
    const int64_t most = 1024L * MIB;
    for (int64_t done = 0; done < bytes; done += most) {
        const int count = (int)min64(most, bytes - done);
        MPI_Request request = MPI_REQUEST_NULL;
        TRY(plait_mpi_status(
            sending
                ? MPI_Isend(data + done, count, MPI_BYTE, peer, TAG_AGREE, owner->comm, &request)
                : MPI_Irecv(data + done, count, MPI_BYTE, peer, TAG_AGREE, owner->comm, &request)));
        TRY(plait_wait_requests(&owner->waiter, 1, &request));
    }
    return PLAIT_OK;
}

plait_status plait_group_broadcast(const group *self, int root, int64_t bytes, void *data)
{
    const int64_t after_root = ((int64_t)self->me - root + self->size) % self->size;
    for (int64_t informed = 1; informed < self->size; informed *= 2) {
        if (after_root < informed && after_root + informed < self->size)
            TRY(relay(self->context, true, rank_ahead(self, informed), bytes, data));
        else if (after_root >= informed && after_root < 2 * informed)
            TRY(relay(self->context, false, rank_ahead(self, self->size - informed), bytes, data));
    }
    return PLAIT_OK;
}
