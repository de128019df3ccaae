/*
 * The transport between neighbours. If either end of a transfer is an array in shared memory, one
 * rank copies directly. Otherwise the sender packs into a shared buffer, and the receiver unpacks
 * from there.
 *
 * Each step below handles all transfers of one kind before those of the next, in the same order on
 * every rank, so the control messages of a channel are read in the order in which they were sent.
 */
#include "base/tuning.h"
#include "copy/kernels/kernels.h"
#include "copy/run/transport.h"

/* A rank's end of a transfer, as it tells its neighbour of it. */
typedef struct exposure {
    shared_address address; /* without bytes if the neighbour cannot reach it */
    int64_t stride[MOST_AXES];
} exposure;

_Static_assert(sizeof(exposure) <= CONTROL_BYTES, "an exposure travels as a control message");

/* ---- Direct transfers ---- */

static bool may_be_direct(const stage *self, const transfer *each)
{
    return (self->may_pull || self->may_push) && each->transport == BY_BUFFER &&
           each->total >= DIRECT_FROM;
}

/* The end of a direct transfer that does the copying. */
static direction copying_end(transport direct)
{
    return direct == PULLED ? RECEIVED : SENT;
}

static transport choose_transport(const stage *self, bool source_shared, bool target_shared)
{
    const bool push = self->may_push && target_shared;
    if (self->may_pull && source_shared && !(push && self->prefers_push))
        return PULLED;
    return push ? PUSHED : BY_BUFFER;
}

/* Until the answer comes, `remote.data` remembers whether this end is shared. */
static plait_status expose(const stage *self, const execution *at, direction way, int index)
{
    node *const here = &at->context->node;
    transfer *const each = &self->transfers[way][index];
    each->remote = self->ops->expose(self, at->work, way, index);
    exposure own = {.address = plait_node_find(here, each->remote.data)};
    memcpy(own.stride, each->remote.stride, sizeof own.stride);
    if (own.address.bytes == 0)
        each->remote.data = NULL;
    return plait_control_send(&here->channels, each->neighbour, at->plan_tag, &own, sizeof own,
                              (payload){0});
}

/* Reads the peer's exposure, and maps its array if this rank is to do the copying. */
static plait_status answer(const stage *self, const execution *at, direction way, transfer *each)
{
    node *const here = &at->context->node;
    exposure theirs;
    TRY(plait_control_receive(&here->channels, each->neighbour, at->plan_tag, &theirs,
                              sizeof theirs, NULL));
    const bool own_shared = each->remote.data != NULL;
    each->transport = way == SENT ? choose_transport(self, own_shared, theirs.address.bytes > 0)
                                  : choose_transport(self, theirs.address.bytes > 0, own_shared);
    if (each->transport != BY_BUFFER && copying_end(each->transport) == way) {
        each->remote.data = plait_node_reach(here, each->neighbour, theirs.address);
        memcpy(each->remote.stride, theirs.stride, sizeof theirs.stride);
    }
    return PLAIT_OK;
}

/* Called twice. Before the run, the copying end of each direct transfer tells the other whether it
 * could map the array; if not, both use the buffers. After the run, the same message means that
 * it has finished with that array. */
static plait_status report_back(stage *self, const execution *at)
{
    channels *const shared = &at->context->node.channels;
    for (int listening = 0; listening < 2; listening++)
        for (transport direct = PULLED; direct <= PUSHED; direct++) {
            const direction way = (copying_end(direct) == SENT) != listening ? SENT : RECEIVED;
            for (int i = 0; i < self->transfer_count[way]; i++) {
                transfer *const each = &self->transfers[way][i];
                if (each->transport != direct)
                    continue;
                bool mapped = each->remote.data != NULL;
                TRY(listening ? plait_control_receive(shared, each->neighbour, at->plan_tag,
                                                      &mapped, sizeof mapped, NULL)
                              : plait_control_send(shared, each->neighbour, at->plan_tag, &mapped,
                                                   sizeof mapped, (payload){0}));
                if (!mapped)
                    each->transport = BY_BUFFER;
            }
        }
    return PLAIT_OK;
}

plait_status plait_node_begin(stage *self, const execution *at)
{
    bool any = false;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++)
            if (may_be_direct(self, &self->transfers[way][i])) {
                TRY(expose(self, at, way, i));
                any = true;
            }
    if (!any)
        return PLAIT_OK;
    /* The exposure of what a neighbour sends comes first. */
    const direction ways[] = {RECEIVED, SENT};
    for (const direction *way = ways; way < ways + 2; way++)
        for (int i = 0; i < self->transfer_count[*way]; i++)
            if (may_be_direct(self, &self->transfers[*way][i]))
                TRY(answer(self, at, *way, &self->transfers[*way][i]));
    return report_back(self, at);
}

plait_status plait_node_end(stage *self, const execution *at)
{
    return self->may_pull || self->may_push ? report_back(self, at) : PLAIT_OK;
}

/* ---- Shared buffers ---- */

static bool is_buffered(transfer *self, int64_t round, transport by)
{
    return self->transport == by && self->neighbour != NOT_A_NEIGHBOUR &&
           message_of(self, round)->bytes > 0;
}

plait_status plait_node_place(stage *self, const execution *at, int64_t round, transport by)
{
    channels *const shared = &at->context->node.channels;
    byte *free_space = NULL;
    bool far = false;
    for (int i = 0; i < self->transfer_count[SENT]; i++) {
        transfer *const each = &self->transfers[SENT][i];
        if (!is_buffered(each, round, by))
            continue;
        if (!free_space) {
            TRY(plait_buffer_claim(shared, self->shared_bytes, &free_space));
            far = self->shared_bytes >= STREAMED_MESSAGE &&
                  plait_readers_are_far(shared, free_space, self->shared_bytes);
        }
        message *const next = message_of(each, round);
        next->streamed = far && next->bytes >= STREAMED_MESSAGE;
        plait_message_place(self, SENT, i, round, &free_space);
    }
    return PLAIT_OK;
}

plait_status plait_node_send(stage *self, const execution *at, int64_t round)
{
    for (int i = 0; i < self->transfer_count[SENT]; i++) {
        transfer *const each = &self->transfers[SENT][i];
        const message *const next = message_of(each, round);
        if (is_buffered(each, round, BY_BUFFER))
            TRY(plait_control_send(&at->context->node.channels, each->neighbour, at->plan_tag, NULL,
                                   0, (payload){next->data, next->streamed}));
    }
    return PLAIT_OK;
}

plait_status plait_node_receive(stage *self, const execution *at, int64_t round)
{
    for (int i = 0; i < self->transfer_count[RECEIVED]; i++) {
        transfer *const each = &self->transfers[RECEIVED][i];
        payload arrived = attachment_of(at, RECEIVED, each);
        if (is_buffered(each, round, BY_BUFFER))
            TRY(plait_control_receive(&at->context->node.channels, each->neighbour, at->plan_tag,
                                      NULL, 0, &arrived));
        if (!arrived.data)
            continue;
        message *const next = message_of(each, round);
        next->data = arrived.data;
        if (next->bytes <= (arrived.streamed ? PREFETCHED_MESSAGE : PREFETCHED_BLOCK))
            prefetch(next->data, next->bytes);
    }
    return PLAIT_OK;
}

void plait_node_return(stage *self, const execution *at, int64_t round)
{
    for (int i = 0; i < self->transfer_count[RECEIVED]; i++) {
        transfer *const each = &self->transfers[RECEIVED][i];
        if (is_buffered(each, round, BY_BUFFER) || is_buffered(each, round, ATTACHED))
            plait_buffer_return(&at->context->node.channels, each->neighbour);
    }
}
