/*
 * The executor of started plans. A peer may be blocked in an MPI call of its own, and so cannot be
 * asked to refill a buffer. So all rounds are posted at once, each in a place of its own, and are
 * unpacked in order as they arrive. The buffer holds the requests, then what is received, and then
 * what is sent. A stage of one round reaches its neighbours through mailboxes instead.
 */
#include "base/tuning.h"
#include "copy/run/transport.h"

static int64_t most_requests(const stage *self, direction way)
{
    int64_t count = 0;
    for (int i = 0; i < self->transfer_count[way]; i++)
        count =
            capped_sum(count, most_mpi_requests(self, self->transfers[way][i].total, self->rounds));
    return count;
}

static int64_t request_bytes(const stage *self)
{
    const int64_t count = capped_sum(most_requests(self, SENT), most_requests(self, RECEIVED));
    return round_up(min64(capped_product(count, sizeof(posted)), INT64_MAX / 2), CACHE_LINE);
}

static int64_t message_bytes(const stage *self, direction way)
{
    int64_t bytes = 0;
    for (int i = 0; i < self->transfer_count[way]; i++)
        if (!self->transfers[way][i].same_data)
            bytes = capped_sum(bytes, round_up(self->transfers[way][i].total, CACHE_LINE) +
                                          (self->rounds - 1) * 2 * CACHE_LINE);
    return bytes;
}

int64_t plait_stage_started_buffer(const stage *self)
{
    return capped_sum(request_bytes(self),
                      capped_sum(message_bytes(self, SENT), message_bytes(self, RECEIVED)));
}

static int64_t place_receives(stage *self, const execution *at, int64_t round, byte **free_space)
{
    const int64_t bytes = plait_messages_measure(self, at, RECEIVED, round, !at->holds_back);
    plait_mpi_place(self, RECEIVED, round, free_space);
    plait_mailbox_place(self, RECEIVED);
    return bytes;
}

static plait_status post_receives(stage *self, execution *at, byte *free_space)
{
    for (int64_t round = 0; round < self->rounds; round++) {
        at->moved[RECEIVED] += place_receives(self, at, round, &free_space);
        TRY(plait_mpi_post(self, at, RECEIVED, round, &self->started.pending[RECEIVED]));
    }
    return PLAIT_OK;
}

/* A neighbour's MPI reads a long message from this rank's buffer, as if that were a shared one. */
static void choose_streaming(stage *self, const execution *at, int64_t round, bool too_large)
{
    for (int i = 0; i < self->transfer_count[SENT]; i++) {
        transfer *const each = &self->transfers[SENT][i];
        message *const next = message_of(each, round);
        const int64_t least =
            each->transport == BY_MAILBOX ? STREAMED_MESSAGE : MPI_READS_IN_PLACE_FROM;
        next->streamed =
            next->to_pack &&
            (too_large ||
             (each->neighbour != NOT_A_NEIGHBOUR && next->bytes >= least &&
              plait_readers_are_far(&at->context->node.channels, next->data, next->bytes)));
    }
}

static plait_status post_sends(stage *self, execution *at, byte *free_space)
{
    const bool too_large = message_bytes(self, SENT) >= STREAMED_SENDS;
    for (int64_t round = 0; round < self->rounds; round++) {
        at->moved[SENT] += plait_messages_measure(self, at, SENT, round, true);
        plait_mpi_place(self, SENT, round, &free_space);
        plait_mailbox_place(self, SENT);
        choose_streaming(self, at, round, too_large);
        plait_round_pack(self, at, round);
        plait_mailbox_post(self);
        TRY(plait_mpi_post(self, at, SENT, round, &self->started.pending[SENT]));
    }
    return PLAIT_OK;
}

plait_status plait_stage_start(stage *self, execution *at)
{
    posted *const requests = (void *)at->buffer;
    byte *const received = at->buffer + request_bytes(self);
    byte *const sent = received + message_bytes(self, RECEIVED);
    self->started = (started_state){
        .pending = {{.requests = requests}, {.requests = requests + most_requests(self, SENT)}},
        .round_end = -1,
        .free_space = received};
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++)
            self->transfers[way][i].transport =
                self->transfers[way][i].peer_mailbox ? BY_MAILBOX : BY_MPI;
    self->starts++;
    if (self->ops->transports_chosen)
        self->ops->transports_chosen(self, at->work);

    /* An eager message that finds no receive is copied once more. Elsewhere, posting a receive may
     * copy the whole message there and then, and would keep the peers waiting for as long. */
    const bool eager = is_eager(at->context->network.segment_bytes);
    if (eager)
        TRY(post_receives(self, at, received));
    TRY(post_sends(self, at, sent));
    return eager ? PLAIT_OK : post_receives(self, at, received);
}

plait_status plait_stage_advance(stage *self, execution *at, bool block, bool *done)
{
    started_state *const now = &self->started;
    request_set *const receives = &now->pending[RECEIVED];
    request_set *const sends = &now->pending[SENT];
    bool in_mailboxes = false;
    TRY(plait_mailbox_await(self, at, RECEIVED, block, &in_mailboxes));
    for (; in_mailboxes && now->round < self->rounds; now->round++, now->round_end = -1) {
        if (self->rounds == 1) { /* its messages are still as they were posted */
            now->round_end = receives->count;
        } else if (now->round_end < 0) {
            place_receives(self, at, now->round, &now->free_space);
            now->round_end = receives->completed + plait_mpi_requests(self, RECEIVED, now->round);
        }
        TRY(plait_requests_complete(at, receives, now->round_end, block));
        if (receives->completed < now->round_end)
            break;
        if (!at->discards)
            plait_round_unpack(self, at, now->round);
    }
    TRY(plait_requests_complete(at, sends, sends->count, block));
    *done = false;
    return now->round == self->rounds && sends->completed == sends->count
               ? plait_mailbox_await(self, at, SENT, block, done)
               : PLAIT_OK;
}

void plait_stage_abandon(stage *self)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        plait_requests_abandon(&self->started.pending[way]);
}
