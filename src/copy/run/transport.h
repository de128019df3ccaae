/* What the executor asks of its transports, and what they share. */
#ifndef PLAIT_TRANSPORT_H
#define PLAIT_TRANSPORT_H

#include "copy/run/stage.h"

/* ---- A round's messages: in stage.c ---- */

/* Measures the messages of one direction. Only those BY_MPI may lie in place. Returns their bytes.
 */
int64_t plait_messages_measure(stage *self, const execution *at, direction way, int64_t round,
                               bool in_place);
/* Gives a measured message room at *free_space, unless it needs none or can share another's. */
void plait_message_place(stage *self, direction way, int index, int64_t round, byte **free_space);
/* Each calls the stage's operation, and makes what it wrote visible to other cores. That takes a
 * fence only if the stage `streams`, or a message is `streamed`. */
void plait_round_pack(stage *self, const execution *at, int64_t round);
void plait_round_unpack(stage *self, const execution *at, int64_t round);

/* ---- MPI messages: in mpi.c ---- */

/* Places the measured messages that go BY_MPI. */
void plait_mpi_place(stage *self, direction way, int64_t round, byte **free_space);
/* Adds their requests to the set. */
plait_status plait_mpi_post(stage *self, const execution *at, direction way, int64_t round,
                            request_set *set);
/* How many requests that takes. */
int64_t plait_mpi_requests(stage *self, direction way, int64_t round);

static inline int64_t most_mpi_requests(const stage *self, int64_t bytes, int64_t messages)
{
    return bytes / self->segment_bytes + bytes / LONG_LINE + messages;
}

/* ---- MPI collectives: in collective.c ---- */

/* Packs a round, and starts its collective. */
plait_status plait_collective_launch(stage *self, execution *at, int64_t round, byte *buffer);

/* ---- Shared memory: in node.c ---- */

/* Decides with each neighbour whether one of the two copies directly. */
plait_status plait_node_begin(stage *self, const execution *at);
/* Claims a shared buffer for the measured messages that go to neighbours `by` this transport. */
plait_status plait_node_place(stage *self, const execution *at, int64_t round, transport by);
plait_status plait_node_send(stage *self, const execution *at, int64_t round);
/* Waits for the round's messages; and once they are unpacked, returns their buffers. */
plait_status plait_node_receive(stage *self, const execution *at, int64_t round);
void plait_node_return(stage *self, const execution *at, int64_t round);
/* Returns once no neighbour touches this rank's arrays any more. */
plait_status plait_node_end(stage *self, const execution *at);

/* ---- Mailboxes, for a started stage of one round: in mailbox.c ---- */

/* Places the measured messages that go BY_MAILBOX. */
void plait_mailbox_place(stage *self, direction way);
/* Tells the peers that this rank has started, and packed. */
void plait_mailbox_post(stage *self);
/* Looks whether they have, or with `block`, waits for that. */
plait_status plait_mailbox_await(stage *self, const execution *at, direction way, bool block,
                                 bool *done);

/* ---- With the agreement: in attached.c ---- */

/* What went or came with the agreement for a transfer; without data if nothing did. */
static inline payload attachment_of(const execution *at, direction way, const transfer *each)
{
    if (!at->attached)
        return (payload){0};
    const payload *const all = way == SENT ? at->attached->sent : at->attached->received;
    return all[plait_group_index(at->participants, each->peer)];
}

#endif
