/*
 * Telling each rank who will send to it, and how much. A few ranks say so in their agreement.
 * Among many, each message has an envelope, which travels as in Bruck's all-to-all: step k moves it
 * 2^k ranks on if that bit of its distance is set. That takes log2(p) messages a rank, needs no
 * wildcard receive, and never leaves a rank with more than one envelope for each distance.
 */
#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct envelope {
    int sender;        /* as a rank of the context */
    unsigned distance; /* to the receiver, in the group */
    int64_t bytes;
} envelope;

typedef struct envelope_list {
    int64_t count;
    envelope items[];
} envelope_list;

enum { HELD, LEAVING, ARRIVING, LISTS };
enum { NO_MESSAGE = -1 };

static size_t list_bytes(int64_t count)
{
    return sizeof(envelope_list) + (size_t)count * sizeof(envelope);
}

static int by_distance(const void *a, const void *b)
{
    return compare64(((const envelope *)a)->distance, ((const envelope *)b)->distance);
}

static int by_sender(const void *a, const void *b)
{
    return compare64(((const envelope *)a)->sender, ((const envelope *)b)->sender);
}

static int index_after(const group *participants, int64_t steps)
{
    return (int)((participants->me + steps) % participants->size);
}

static int rank_after(const group *participants, int64_t steps)
{
    return group_rank(participants, index_after(participants, steps));
}

static plait_status write_envelopes(const sparse_exchange *sparse, envelope_list *held)
{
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
        held->items[i] = (envelope){participants->context->rank, (unsigned)distance, each.bytes};
    }
    held->count = count;
    qsort(held->items, (size_t)count, sizeof(envelope), by_distance);
    for (int i = 1; i < count; i++)
        if (held->items[i].distance == held->items[i - 1].distance)
            return plait_fail(PLAIT_ERR_ARGUMENT, "there are two messages for rank %d",
                              rank_after(participants, held->items[i].distance));
    return PLAIT_OK;
}

static plait_status announce_to_few(sparse_exchange *sparse, const collective_call *proposed,
                                    const envelope_list *held)
{
    const group *const participants = sparse->participants;
    int64_t bytes[FEW_PARTICIPANTS];
    for (int i = 0; i < FEW_PARTICIPANTS; i++)
        bytes[i] = NO_MESSAGE;
    for (int64_t i = 0; i < held->count; i++)
        bytes[index_after(participants, held->items[i].distance)] = held->items[i].bytes;
    TRY(plait_agree_and_swap(participants, proposed, bytes));
    for (int i = 0; i < participants->size; i++)
        if (bytes[i] != NO_MESSAGE)
            sparse->in[sparse->in_count++] =
                (plait_message){group_rank(participants, i), bytes[i], NULL};
    return PLAIT_OK;
}

static plait_status forward(const group *participants, unsigned steps, envelope_list *const *lists)
{
    context *const owner = participants->context;
    envelope_list *const held = lists[HELD];
    envelope_list *const leaving = lists[LEAVING];
    const int64_t count = held->count;
    held->count = leaving->count = 0;
    for (int64_t i = 0; i < count; i++) {
        envelope_list *const next = held->items[i].distance & steps ? leaving : held;
        next->items[next->count++] = held->items[i];
    }
    MPI_Request requests[2];
    TRY(plait_mpi_status(MPI_Irecv(lists[ARRIVING], (int)list_bytes(participants->size), MPI_BYTE,
                                   rank_after(participants, participants->size - (int64_t)steps),
                                   TAG_SPARSE, owner->comm, &requests[0])));
    TRY(plait_mpi_status(MPI_Isend(leaving, (int)list_bytes(leaving->count), MPI_BYTE,
                                   rank_after(participants, steps), TAG_SPARSE, owner->comm,
                                   &requests[1])));
    TRY(plait_wait_requests(&owner->waiter, 2, requests));
    for (int64_t i = 0; i < lists[ARRIVING]->count; i++)
        held->items[held->count++] = lists[ARRIVING]->items[i];
    return PLAIT_OK;
}

static plait_status announce_to_many(sparse_exchange *sparse, const collective_call *proposed,
                                     envelope_list *const *lists)
{
    envelope_list *const held = lists[HELD];
    TRY(plait_agree_on(sparse->participants, proposed, NULL));
    for (unsigned steps = 1; steps < (unsigned)sparse->participants->size; steps *= 2)
        TRY(plait_blame(forward(sparse->participants, steps, lists), sparse->call));
    qsort(held->items, (size_t)held->count, sizeof(envelope), by_sender);
    sparse->in_count = (int)held->count;
    for (int i = 0; i < held->count; i++)
        sparse->in[i] = (plait_message){held->items[i].sender, held->items[i].bytes, NULL};
    return PLAIT_OK;
}

plait_status plait_sparse_announce(const group *participants, const collective_call *proposed,
                                   int count, const plait_message *messages,
                                   sparse_exchange *sparse)
{
    /* The envelopes lie behind the list of arrivals, and are freed with it. */
    const size_t each = list_bytes(participants->size);
    plait_message *const in = malloc((size_t)participants->size * sizeof *in + LISTS * each);
    *sparse = (sparse_exchange){participants, proposed->call, count, .out = messages, .in = in};
    envelope_list *lists[LISTS] = {NULL};
    for (size_t i = 0; in && i < LISTS; i++)
        lists[i] = (envelope_list *)(void *)((byte *)(in + participants->size) + i * each);
    collective_call checked = *proposed;
    if (checked.verdict == PLAIT_OK)
        checked.verdict =
            in ? write_envelopes(sparse, lists[HELD]) : plait_no_memory("the list of senders");
    if (checked.verdict != PLAIT_OK || !in)
        return plait_agree_on(participants, &checked, NULL);
    return participants->size <= FEW_PARTICIPANTS ? announce_to_few(sparse, &checked, lists[HELD])
                                                  : announce_to_many(sparse, &checked, lists);
}
