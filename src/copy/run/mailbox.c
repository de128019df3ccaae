/*
 * The transport of started plans between neighbours. A channel will not do, since plans complete in
 * any order. So each end of a transfer of one round has a mailbox of its own in shared memory.
 *
 * A start packs straight into the receiver's mailbox, and then each end writes into the other's how
 * often it has started. A wait needs no more than that, so the peer may well be blocked in MPI.
 * Messages take two places in turn: a sender that starts for the third time has seen the receiver's
 * second start, and so the first message has been unpacked. Once an execution is complete on a
 * rank, nothing more is written to its mailboxes, and the plan may be freed.
 */
#include "base/tuning.h"
#include "copy/kernels/kernels.h"
#include "copy/run/transport.h"

#include <stdalign.h>

typedef struct mailbox {
    /* Twice the peer's starts, plus 1 if it streamed its latest message. */
    alignas(2 * CACHE_LINE) _Atomic uint64_t starts;
    alignas(2 * CACHE_LINE) byte messages[]; /* only at the receiver */
} mailbox;

static int64_t place_bytes(int64_t message_bytes)
{
    return round_up(message_bytes, sizeof(mailbox));
}

static int64_t mailbox_bytes(const transfer *each, direction way)
{
    if (each->neighbour == NOT_A_NEIGHBOUR)
        return 0;
    return (int64_t)sizeof(mailbox) + (way == RECEIVED ? 2 * place_bytes(each->largest) : 0);
}

/* ---- Opening ---- */

static void claim(stage *self, node *here)
{
    int64_t bytes = 0;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++)
            bytes = capped_sum(bytes, mailbox_bytes(&self->transfers[way][i], way));
    if (self->rounds == 1 && bytes > 0)
        plait_mailboxes_claim(here, bytes, &self->mailboxes);
}

/* Tells each neighbour where its mailbox here is, or that there is none. */
static plait_status offer(stage *self, const execution *at)
{
    node *const here = &at->context->node;
    int64_t next = self->mailboxes.offset;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++) {
            transfer *const each = &self->transfers[way][i];
            if (each->neighbour == NOT_A_NEIGHBOUR)
                continue;
            const int64_t offset = self->mailboxes.bytes > 0 ? next : PLAIT_NONE;
            if (offset != PLAIT_NONE) {
                each->own_mailbox = plait_mailboxes_at(here, here->me, offset);
                atomic_store_explicit(&each->own_mailbox->starts, 0, memory_order_relaxed);
                next += mailbox_bytes(each, way);
            }
            TRY(plait_control_send(&here->channels, each->neighbour, at->plan_tag, &offset,
                                   sizeof offset, (payload){0}));
        }
    return PLAIT_OK;
}

plait_status plait_stage_open_mailboxes(stage *self, const execution *at)
{
    node *const here = &at->context->node;
    claim(self, here);
    TRY(offer(self, at));
    /* The offer for what a neighbour sends comes first. */
    const direction ways[] = {RECEIVED, SENT};
    for (const direction *way = ways; way < ways + 2; way++)
        for (int i = 0; i < self->transfer_count[*way]; i++) {
            transfer *const each = &self->transfers[*way][i];
            int64_t offset = PLAIT_NONE;
            if (each->neighbour != NOT_A_NEIGHBOUR)
                TRY(plait_control_receive(&here->channels, each->neighbour, at->plan_tag, &offset,
                                          sizeof offset, NULL));
            if (offset != PLAIT_NONE && each->own_mailbox)
                each->peer_mailbox = plait_mailboxes_at(here, each->neighbour, offset);
        }
    return PLAIT_OK;
}

/* ---- An execution ---- */

void plait_mailbox_place(stage *self, direction way)
{
    for (int i = 0; i < self->transfer_count[way]; i++) {
        transfer *const each = &self->transfers[way][i];
        if (each->transport != BY_MAILBOX)
            continue;
        message *const next = message_of(each, 0);
        mailbox *const receivers = way == SENT ? each->peer_mailbox : each->own_mailbox;
        next->data = receivers->messages + self->starts % 2 * (uint64_t)place_bytes(next->bytes);
        next->to_pack = way == SENT && next->bytes > 0;
    }
}

void plait_mailbox_post(stage *self)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++) {
            transfer *const each = &self->transfers[way][i];
            if (each->transport == BY_MAILBOX)
                atomic_store_explicit(&each->peer_mailbox->starts,
                                      2 * self->starts +
                                          (way == SENT && message_of(each, 0)->streamed),
                                      memory_order_release);
        }
}

plait_status plait_mailbox_await(stage *self, const execution *at, direction way, bool block,
                                 bool *done)
{
    waiter *const waiting = &at->context->waiter;
    *done = false;
    for (int i = 0; i < self->transfer_count[way]; i++) {
        transfer *const each = &self->transfers[way][i];
        if (each->transport != BY_MAILBOX)
            continue;
        counter_goal goal = {&each->own_mailbox->starts, .value = 2 * self->starts};
        if (block)
            TRY(plait_wait_counter(waiting, &goal));
        const uint64_t seen = atomic_load_explicit(goal.counter, memory_order_acquire);
        if (seen <
            goal.value) /* listening lets MPI move the user's messages, which the peer may await */
            return plait_listen_for_abort(waiting);
        const message *const next = message_of(each, 0);
        if (seen % 2 && next->bytes <= PREFETCHED_MESSAGE)
            prefetch(next->data, next->bytes);
    }
    *done = true;
    return PLAIT_OK;
}
