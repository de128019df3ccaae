/*
 * Telling each rank who will send to it, and how much. A few ranks say so in their agreement.
 * Among many, each message has an envelope, which travels as in Bruck's all-to-all: step k moves it
 * 2^k ranks on if that bit of its distance is set. That takes log2(p) messages a rank, needs no
 * wildcard receive, and never leaves a rank with more than one envelope for each distance.
 */
#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

/* Its rank is the distance from the sender to the receiver, in the group. It has no data. */
typedef plait_message envelope;

enum { NO_MESSAGE = -1 };

static int by_rank(const void *a, const void *b)
{
    return compare64(((const envelope *)a)->rank, ((const envelope *)b)->rank);
}

/* Of the participant so many steps on, or back. */
static int index_after(const group *participants, int64_t steps)
{
    return (int)((participants->me + steps + participants->size) % participants->size);
}

static int rank_after(const group *participants, int64_t steps)
{
    return group_rank(participants, index_after(participants, steps));
}

static plait_status write_envelopes(const sparse_exchange *sparse)
{
    envelope *const held = sparse->in;
    const group *const participants = sparse->participants;
    const int count = sparse->out_count;
    if (count < 0 || count > participants->size)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "count is %d, but must be from 0 to %d: one message for each rank", count,
                          participants->size);
    if (count > 0 && !sparse->out)
        return plait_fail(PLAIT_ERR_ARGUMENT, "messages is NULL");
    for (int i = 0; i < count; i++) {
        const plait_message each = sparse->out[i];
        const int64_t index = plait_group_index(participants, each.rank);
        if (group_rank(participants, (int)index) != each.rank)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "message %d is for rank %d, which is not one of the %d ranks", i,
                              each.rank, participants->size);
        if (each.bytes < 0 || each.bytes > LARGEST_MESSAGE || (each.bytes > 0 && !each.data))
            return plait_fail(PLAIT_ERR_ARGUMENT, "message %d has %" PRId64 " bytes%s", i,
                              each.bytes, each.data ? "" : " and its data is NULL");
        const int64_t distance =
            (index - participants->me + participants->size) % participants->size;
        held[i] = (envelope){(int)distance, each.bytes, NULL};
    }
    qsort(held, (size_t)count, sizeof *held, by_rank);
    for (int i = 1; i < count; i++)
        if (held[i].rank == held[i - 1].rank)
            return plait_fail(PLAIT_ERR_ARGUMENT, "there are two messages for rank %d",
                              rank_after(participants, held[i].rank));
    return PLAIT_OK;
}

static plait_status announce_to_few(sparse_exchange *sparse, const collective_call *proposed)
{
    const group *const participants = sparse->participants;
    int64_t bytes[FEW_PARTICIPANTS];
    for (int i = 0; i < FEW_PARTICIPANTS; i++)
        bytes[i] = NO_MESSAGE;
    for (int i = 0; i < sparse->out_count; i++)
        bytes[index_after(participants, sparse->in[i].rank)] = sparse->in[i].bytes;
    TRY(plait_agree_and_swap(participants, proposed, bytes));
    for (int i = 0; i < participants->size; i++)
        if (bytes[i] != NO_MESSAGE)
            sparse->in[sparse->in_count++] =
                (plait_message){group_rank(participants, i), bytes[i], NULL};
    return PLAIT_OK;
}

/* Those that arrive land behind those that stay. One with NO_MESSAGE ends a list that travels. */
static plait_status forward(const group *participants, int64_t steps, envelope *held, int *count)
{
    context *const owner = participants->context;
    envelope *const leaving = held + participants->size + 1;
    int kept = 0;
    int sent = 0;
    for (int i = 0; i < *count; i++)
        *((uint64_t)held[i].rank & (uint64_t)steps ? &leaving[sent++] : &held[kept++]) = held[i];
    leaving[sent++] = (envelope){.bytes = NO_MESSAGE};
    posted requests[2];
    TRY(plait_post(owner->comm, true, rank_after(participants, -steps), TAG_SPARSE, held + kept,
                   (participants->size + 1 - kept) * (int)sizeof *held, &requests[0]));
    TRY(plait_post(owner->comm, false, rank_after(participants, steps), TAG_SPARSE, leaving,
                   sent * (int)sizeof *held, &requests[1]));
    TRY(plait_wait_or_abandon(&owner->waiter, TAG_SPARSE, 2, requests));
    for (*count = kept; held[*count].bytes != NO_MESSAGE;)
        ++*count;
    return PLAIT_OK;
}

static plait_status announce_to_many(sparse_exchange *sparse, const collective_call *proposed)
{
    int count = sparse->out_count;
    TRY(plait_agree_on(sparse->participants, proposed, NULL));
    for (int64_t steps = 1; steps < sparse->participants->size; steps *= 2)
        TRY(plait_blame(forward(sparse->participants, steps, sparse->in, &count), sparse->call));
    for (int i = 0; i < count; i++)
        sparse->in[i].rank = rank_after(sparse->participants, -sparse->in[i].rank);
    qsort(sparse->in, (size_t)count, sizeof *sparse->in, by_rank);
    sparse->in_count = count;
    return PLAIT_OK;
}

plait_status plait_sparse_announce(const group *participants, const collective_call *proposed,
                                   int count, const plait_message *messages,
                                   sparse_exchange *sparse)
{
    /* The list of arrivals first holds the envelopes, and behind them those that leave. */
    plait_message *const in = malloc(2 * ((size_t)participants->size + 1) * sizeof *in);
    *sparse = (sparse_exchange){participants, proposed->call, count, .out = messages, .in = in};
    collective_call checked = *proposed;
    if (checked.verdict == PLAIT_OK)
        checked.verdict = in ? write_envelopes(sparse) : plait_no_memory("the list of senders");
    if (checked.verdict != PLAIT_OK || !in)
        return plait_agree_on(participants, &checked, NULL);
    return participants->size <= FEW_PARTICIPANTS ? announce_to_few(sparse, &checked)
                                                  : announce_to_many(sparse, &checked);
}
