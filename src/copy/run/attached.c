/*
 * The transport for short one-shot calls: the data travels with the agreement. The sender decides
 * alone, and the receiver sees what came. Nothing is unpacked unless the agreement succeeds.
 */
#include "base/tuning.h"
#include "copy/run/transport.h"

/* An attachment is copied at both ends, which must cost less than the latency that it saves. */
static bool is_worth_attaching(const stage *self, const execution *at, int index)
{
    const transfer *const each = &self->transfers[SENT][index];
    const context *const owner = at->context;
    if (each->neighbour != NOT_A_NEIGHBOUR)
        return each->total < DIRECT_FROM || !self->may_pull ||
               plait_node_find(&owner->node, self->ops->expose(self, at->work, SENT, index).data)
                       .bytes == 0;
    /* The agreement reaches a neighbour through shared memory, even if the stage does not. */
    if (neighbour_of(owner, each->peer) != NOT_A_NEIGHBOUR)
        return false;
    const int64_t most =
        is_eager(owner->network.segment_bytes) ? LARGEST_ATTACHMENT : ATTACHMENT_WITH_RDMA;
    return each->total <= min64(most, self->segment_bytes - RECORD_BYTES);
}

plait_status plait_stage_attach(stage *self, execution *at)
{
    if (self->rounds != 1 || self->collective.kind || self->transfer_count[SENT] == 0)
        return PLAIT_OK;
    transfer *const all = self->transfers[SENT];
    for (int i = 0; i < self->transfer_count[SENT]; i++)
        all[i].transport = is_worth_attaching(self, at, i) ? ATTACHED : BY_MPI;
    plait_messages_measure(self, at, SENT, 0, false);
    TRY(plait_node_place(self, at, 0, ATTACHED));
    for (transfer *each = all; each < all + self->transfer_count[SENT]; each++) {
        message *const next = message_of(each, 0);
        if (each->transport != ATTACHED || next->bytes == 0)
            continue;
        const int index = plait_group_index(at->participants, each->peer);
        if (each->neighbour == NOT_A_NEIGHBOUR) {
            next->data = plait_attachment_room(at->participants, index);
            next->to_pack = true;
        }
        at->attached->sent[index] = (payload){next->data, next->streamed};
        at->attached->bytes_sent[index] = (int32_t)next->bytes;
    }
    plait_round_pack(self, at, 0);
    return PLAIT_OK;
}
