/*
 * The node transport. If either end of a flow is an array in shared memory, one rank copies
 * directly. Otherwise the sender packs into a slot, and the receiver unpacks from there.
 *
 * Each step below handles all flows of one kind before those of the next, in the same order on
 * every rank, so the notes of a channel are read in the order in which they were sent.
 */
#include "copy/run/stage.h"

_Static_assert(sizeof(exposure) <= CONTROL_BYTES, "an exposure travels as a note");

/* A smaller message does not make up for the wait until it has reached memory. */
enum { STREAM_FROM = 512 };

/* Unpacking a short message from memory would be over before the hardware had learnt to prefetch.
 */
enum { SWEPT_UP_TO = 64 * KIB };

/* The end of a direct flow that does the copying. */
static direction copying_end(path direct)
{
    return direct == PULLED ? RECEIVED : SENT;
}

static path choose_path(const stage *self, bool source_shared, bool target_shared)
{
    const bool push = self->may_push && target_shared;
    if (self->may_pull && source_shared && !(push && self->prefers_push))
        return PULLED;
    return push ? PUSHED : BY_SLOT;
}

/* Reads the peer's exposure, and maps its array if this rank is to do the copying. */
static plait_status consider(stage *self, node *here, direction way, flow *each, bool own_shared)
{
    exposure theirs;
    TRY(plait_control_receive(&here->channels, each->neighbour, TAG_RUN, &theirs, sizeof theirs,
                              NULL));
    each->path = way == SENT ? choose_path(self, own_shared, theirs.bytes > 0)
                             : choose_path(self, theirs.bytes > 0, own_shared);
    if (each->path == BY_SLOT || copying_end(each->path) != way)
        return PLAIT_OK;
    byte *const mapped = plait_node_reach(
        here, each->neighbour, (shared_address){theirs.offset, theirs.bytes, theirs.start});
    each->remote = (region){.data = mapped, .stride = {theirs.stride[ROW], theirs.stride[COL]}};
    return PLAIT_OK;
}

/* The copying end of each direct flow tells the other whether it has the array mapped. At the
 * start, a flow falls back to the slots if not; at the end, the note says that it is done. */
static plait_status confirm(stage *self, node *here)
{
    for (int listening = 0; listening < 2; listening++)
        for (path direct = PULLED; direct <= PUSHED; direct++) {
            const direction way = (copying_end(direct) == SENT) != listening ? SENT : RECEIVED;
            for (int i = 0; i < self->flow_count[way]; i++) {
                flow *const each = &self->flows[way][i];
                if (each->path != direct)
                    continue;
                bool mapped = each->remote.data != NULL;
                TRY(listening ? plait_control_receive(&here->channels, each->neighbour, TAG_RUN,
                                                      &mapped, sizeof mapped, NULL)
                              : plait_control_send(&here->channels, each->neighbour, TAG_RUN,
                                                   &mapped, sizeof mapped, (loan){0}));
                if (!mapped)
                    each->path = BY_SLOT;
            }
        }
    return PLAIT_OK;
}

plait_status plait_node_begin(stage *self, execution *at)
{
    node *const here = &at->context->node;
    const bool may_be_direct = self->may_pull || self->may_push;
    exposure own[2] = {{0}};
    for (direction way = SENT; way <= RECEIVED; way++) {
        if (may_be_direct && self->flow_count[way] > 0)
            own[way] = self->pack_ops->expose(self, here, way);
        for (int i = 0; i < self->flow_count[way]; i++) {
            flow *const each = &self->flows[way][i];
            each->path = each->neighbour == NOT_A_NEIGHBOUR ? BY_MPI : BY_SLOT;
            if (may_be_direct && each->path == BY_SLOT)
                TRY(plait_control_send(&here->channels, each->neighbour, TAG_RUN, &own[way],
                                       sizeof own[way], (loan){0}));
        }
    }
    if (!may_be_direct)
        return PLAIT_OK;
    for (int turn = 0; turn < 2; turn++) {
        const direction way = turn == 0 ? RECEIVED : SENT;
        for (int i = 0; i < self->flow_count[way]; i++)
            if (self->flows[way][i].path == BY_SLOT)
                TRY(consider(self, here, way, &self->flows[way][i], own[way].bytes > 0));
    }
    return confirm(self, here);
}

plait_status plait_node_launch(stage *self, execution *at, int64_t round)
{
    node *const here = &at->context->node;
    byte *free_space = NULL;
    bool far = false;
    for (int i = 0; i < self->flow_count[SENT]; i++) {
        const flow *const each = &self->flows[SENT][i];
        if (each->path == BY_MPI)
            continue;
        message *const next = plait_flow_measure(self, at, SENT, i, round, false);
        if (next->bytes == 0 || each->path == PULLED)
            continue;
        if (each->path == PUSHED) {
            self->pack_ops->pack(self, at->work, i, round, NULL);
            continue;
        }
        if (!free_space) {
            TRY(plait_buffer_claim(&here->channels, self->slot_bytes, &free_space));
            far = self->slot_bytes >= STREAM_FROM &&
                  plait_readers_are_far(&here->channels, free_space, self->slot_bytes);
        }
        next->goes_far = far && next->bytes >= STREAM_FROM;
        plait_flow_pack(self, at, i, round, &free_space);
        TRY(plait_control_send(&here->channels, each->neighbour, TAG_RUN, NULL, 0,
                               (loan){next->data, next->goes_far}));
    }
    return PLAIT_OK;
}

plait_status plait_node_collect(stage *self, execution *at, int64_t round)
{
    for (int i = 0; i < self->flow_count[RECEIVED]; i++) {
        const flow *const each = &self->flows[RECEIVED][i];
        if (each->path == BY_MPI)
            continue;
        message *const next = plait_flow_measure(self, at, RECEIVED, i, round, false);
        next->in_place = each->path == PUSHED;
        if (each->path != BY_SLOT || next->bytes == 0)
            continue;
        loan got = {0};
        TRY(plait_control_receive(&at->context->node.channels, each->neighbour, TAG_RUN, NULL, 0,
                                  &got));
        next->data = got.data;
        next->goes_far = got.streamed;
        if (next->goes_far && next->bytes <= SWEPT_UP_TO)
            prefetch(next->data, next->bytes);
    }
    return PLAIT_OK;
}

void plait_node_give_back(stage *self, execution *at, int64_t round)
{
    for (int i = 0; i < self->flow_count[RECEIVED]; i++) {
        flow *const each = &self->flows[RECEIVED][i];
        if (each->path == BY_SLOT && message_of(each, round)->bytes > 0)
            plait_buffer_return(&at->context->node.channels, each->neighbour);
    }
}

plait_status plait_node_end(stage *self, execution *at)
{
    plait_node_release_reached(&at->context->node);
    return self->may_pull || self->may_push ? confirm(self, &at->context->node) : PLAIT_OK;
}
