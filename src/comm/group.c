#include "comm/group.h"

#include <string.h>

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

/* Sends `out` to a rank of the group and receives `in` from it; either may be NULL. */
static plait_status swap(const group *self, int index, size_t bytes, void *out, void *in)
{
    context *const owner = self->context;
    const int peer = group_rank(self, index);
    const int near = bytes <= CONTROL_BYTES ? neighbour_of(owner, peer) : NOT_A_NEIGHBOUR;
    if (near != NOT_A_NEIGHBOUR) {
        channels *const shared = &owner->node.channels;
        if (out)
            TRY(plait_control_send(shared, near, TAG_AGREE, out, bytes, (payload){0}));
        return in ? plait_control_receive(shared, near, TAG_AGREE, in, bytes, NULL) : PLAIT_OK;
    }
    posted requests[2];
    int count = 0;
    if (in)
        TRY(plait_post(owner->comm, true, peer, TAG_AGREE, in, (int)bytes, &requests[count++]));
    if (out)
        TRY(plait_post(owner->comm, false, peer, TAG_AGREE, out, (int)bytes, &requests[count++]));
    return plait_wait_or_abandon(&owner->waiter, TAG_AGREE, count, requests);
}

/* Recursive doubling. Ranks beyond a power of two hand their record over first, and get the result
 * last. */
plait_status plait_group_merge(const group *self, merger *merge, size_t bytes, void *record,
                               void *spare, void *user)
{
    const int leaves = 1 << tree_height(self->size);
    const int pairs = self->size - leaves;
    const int me = self->me;
    const bool paired = me < 2 * pairs;
    if (paired && me % 2 == 1) {
        TRY(swap(self, me - 1, bytes, record, NULL));
        return swap(self, me - 1, bytes, NULL, record);
    }
    if (paired) {
        TRY(swap(self, me + 1, bytes, NULL, spare));
        merge(record, spare, user);
    }
    const unsigned leaf = (unsigned)(paired ? me / 2 : me - pairs);
    for (unsigned bit = 1; bit < (unsigned)leaves; bit *= 2) {
        const int other = tree_leaf_owner((int)(leaf ^ bit), pairs);
        TRY(swap(self, other, bytes, record, spare));
        if (other > me) {
            merge(record, spare, user);
        } else {
            merge(spare, record, user);
            memcpy(record, spare, bytes);
        }
    }
    return paired ? swap(self, me + 1, bytes, record, NULL) : PLAIT_OK;
}

static plait_status relay(context *owner, bool sending, int peer, int64_t bytes, byte *data)
{
    const int64_t most = 1024L * MIB;
    for (int64_t done = 0; done < bytes; done += most) {
        posted request;
        TRY(plait_post(owner->comm, !sending, peer, TAG_AGREE, data + done,
                       (int)min64(most, bytes - done), &request));
        TRY(plait_wait_or_abandon(&owner->waiter, TAG_AGREE, 1, &request));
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

/* Bruck's method: each rank has the records that follow its own, and doubles them in every step.
 * Records that wrap around the end of the list go in two messages. */
plait_status plait_group_allgather(const group *self, size_t record_bytes, void *all)
{
    context *const owner = self->context;
    for (int64_t known = 1; known < self->size; known *= 2) {
        posted requests[4];
        int count = 0;
        for (int receiving = 1; receiving >= 0; receiving--) {
            const int peer = rank_ahead(self, receiving ? known : self->size - known);
            int64_t first = (self->me + receiving * known) % self->size;
            for (int64_t left = min64(known, self->size - known); left > 0; first = 0) {
                const int64_t records = min64(left, self->size - first);
                TRY(plait_post(owner->comm, receiving, peer, TAG_AGREE,
                               (byte *)all + (size_t)first * record_bytes,
                               (int)((size_t)records * record_bytes), &requests[count++]));
                left -= records;
            }
        }
        TRY(plait_wait_or_abandon(&owner->waiter, TAG_AGREE, count, requests));
    }
    return PLAIT_OK;
}
