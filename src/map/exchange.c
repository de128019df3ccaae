/*
 * The sparse exchange. Receivers learn of their messages from small notices, which travel as in
 * Bruck's all-to-all: step k moves a notice 2^k ranks on if that bit of its distance is set. That
 * takes log2(p) messages a rank, needs no wildcard receive, and never leaves a rank with more than
 * one notice for each distance. The messages themselves then go straight to their receivers.
 */
#include "map/exchange.h"

#include "base/free_memory.h"
#include "copy/plan/call.h"
#include "map/message_plan.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct notice {
    int sender;        /* as a rank of the context */
    unsigned distance; /* to the receiver, in the group */
    int64_t bytes;
} notice;

/* Notices as they travel. */
typedef struct bundle {
    int64_t count;
    notice notices[];
} bundle;

enum { HELD, LEAVING, ARRIVING, BUNDLES };

static size_t bundle_bytes(int64_t count)
{
    return sizeof(bundle) + (size_t)count * sizeof(notice);
}

static int by_distance(const void *a, const void *b)
{
    return compare64(((const notice *)a)->distance, ((const notice *)b)->distance);
}

static int by_sender(const void *a, const void *b)
{
    return compare64(((const notice *)a)->sender, ((const notice *)b)->sender);
}

static int rank_after(const group *participants, int64_t steps)
{
    return group_rank(participants, (int)((participants->me + steps) % participants->size));
}

static plait_status write_notices(const group *participants, int count,
                                  const plait_message *messages, bundle *held)
{
    if (count < 0 || count > participants->size)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "count is %d, but must be from 0 to %d: one message for each rank", count,
                          participants->size);
    if (count > 0 && !messages)
        return plait_fail(PLAIT_ERR_ARGUMENT, "messages is NULL");
    for (int i = 0; i < count; i++) {
        const plait_message each = messages[i];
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
        held->notices[i] = (notice){participants->context->rank, (unsigned)distance, each.bytes};
    }
    held->count = count;
    qsort(held->notices, (size_t)count, sizeof(notice), by_distance);
    for (int i = 1; i < count; i++)
        if (held->notices[i].distance == held->notices[i - 1].distance)
            return plait_fail(PLAIT_ERR_ARGUMENT, "there are two messages for rank %d",
                              rank_after(participants, held->notices[i].distance));
    return PLAIT_OK;
}

static plait_status forward(const group *participants, unsigned steps, bundle *const *bundles)
{
    context *const owner = participants->context;
    bundle *const held = bundles[HELD];
    bundle *const leaving = bundles[LEAVING];
    const int64_t count = held->count;
    held->count = leaving->count = 0;
    for (int64_t i = 0; i < count; i++) {
        bundle *const next = held->notices[i].distance & steps ? leaving : held;
        next->notices[next->count++] = held->notices[i];
    }
    MPI_Request requests[2];
    TRY(plait_mpi_status(MPI_Irecv(bundles[ARRIVING], (int)bundle_bytes(participants->size),
                                   MPI_BYTE,
                                   rank_after(participants, participants->size - (int64_t)steps),
                                   TAG_SPARSE, owner->comm, &requests[0])));
    TRY(plait_mpi_status(MPI_Isend(leaving, (int)bundle_bytes(leaving->count), MPI_BYTE,
                                   rank_after(participants, steps), TAG_SPARSE, owner->comm,
                                   &requests[1])));
    TRY(plait_wait_requests(&owner->waiter, 2, requests));
    for (int64_t i = 0; i < bundles[ARRIVING]->count; i++)
        held->notices[held->count++] = bundles[ARRIVING]->notices[i];
    return PLAIT_OK;
}

static plait_status spread_notices(sparse_exchange *sparse, bundle *const *bundles)
{
    bundle *const held = bundles[HELD];
    for (unsigned steps = 1; steps < (unsigned)sparse->participants->size; steps *= 2)
        TRY(plait_blame(forward(sparse->participants, steps, bundles), sparse->call));
    qsort(held->notices, (size_t)held->count, sizeof(notice), by_sender);
    sparse->in_count = (int)held->count;
    for (int i = 0; i < held->count; i++)
        sparse->in[i] = (plait_message){held->notices[i].sender, held->notices[i].bytes, NULL};
    return PLAIT_OK;
}

plait_status plait_sparse_announce(const group *participants, const collective_call *proposed,
                                   int count, const plait_message *messages,
                                   sparse_exchange *sparse)
{
    *sparse = (sparse_exchange){participants, proposed->call, count, .out = messages,
                                .in = malloc((size_t)participants->size * sizeof *sparse->in)};
    bundle *bundles[BUNDLES];
    bool allocated = sparse->in != NULL;
    for (int i = 0; i < BUNDLES; i++) {
        bundles[i] = calloc(1, bundle_bytes(participants->size));
        allocated &= bundles[i] != NULL;
    }
    collective_call checked = *proposed;
    if (checked.verdict == PLAIT_OK)
        checked.verdict = allocated ? write_notices(participants, count, messages, bundles[HELD])
                                    : plait_no_memory("the list of senders");
    plait_status status = plait_agree_on(participants, &checked, NULL);
    if (status == PLAIT_OK && allocated && checked.verdict == PLAIT_OK)
        status = spread_notices(sparse, bundles);
    for (int i = 0; i < BUNDLES; i++)
        free(bundles[i]);
    return status;
}

void plait_sparse_keep_own(sparse_exchange *sparse)
{
    const int me = sparse->participants->context->rank;
    const void *own = NULL;
    for (int i = 0; i < sparse->out_count; i++)
        own = sparse->out[i].rank == me ? sparse->out[i].data : own;
    for (int i = 0; i < sparse->in_count; i++)
        if (sparse->in[i].rank == me)
            sparse->in[i].data = own;
    sparse->keeps_own = true;
}

int64_t plait_sparse_place(sparse_exchange *sparse, int64_t alignment, const byte *room)
{
    int64_t bytes = 0;
    for (plait_message *each = sparse->in; each < sparse->in + sparse->in_count; each++)
        if (!each->data) {
            each->data = room ? room + bytes : NULL;
            bytes = capped_sum(bytes, round_up(each->bytes, alignment));
        }
    return bytes;
}

plait_status plait_sparse_deliver(const sparse_exchange *sparse, plait_status verdict)
{
    return plait_call_perform(&(plan_call){sparse->call, &plait_message_kind, sparse,
                                           sparse->participants, .verdict = verdict, .once = true});
}

/* One block holds the list of messages, and then their data. */
static plait_status make_mail(sparse_exchange *sparse, plait_mail *mail)
{
    const int count = sparse->in_count;
    const int64_t list_bytes = round_up(count * (int64_t)sizeof(plait_message), CACHE_LINE);
    const extent block =
        plait_extent_if_free(capped_sum(list_bytes, plait_sparse_place(sparse, CACHE_LINE, NULL)));
    if (!block.data)
        return plait_no_memory("the messages that arrive");
    plait_sparse_place(sparse, CACHE_LINE, block.data + list_bytes);
    *mail =
        (plait_mail){.count = count,
                     .messages = memcpy(block.data, sparse->in, (size_t)count * sizeof *sparse->in),
                     .bytes_ = block.bytes};
    return PLAIT_OK;
}

plait_status plait_group_exchange(const group *participants, const collective_call *proposed,
                                  int count, const plait_message *messages, plait_mail *mail)
{
    sparse_exchange sparse;
    plait_mail made = {0};
    plait_status status = plait_sparse_announce(participants, proposed, count, messages, &sparse);
    if (status == PLAIT_OK)
        status = plait_sparse_deliver(&sparse, make_mail(&sparse, &made));
    free(sparse.in);
    if (status != PLAIT_OK)
        plait_mail_free(&made);
    *mail = made;
    return status;
}

plait_status plait_exchange(MPI_Comm comm, int count, const plait_message *messages,
                            plait_mail *mail)
{
    plait_mail made = {0};
    context *owner = NULL;
    plait_status status = plait_context_acquire(__func__, comm, &owner);
    if (status == PLAIT_OK) {
        const collective_call proposed = {
            .call = __func__,
            .verdict = mail ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "mail is NULL")};
        status = plait_group_exchange(&owner->everyone, &proposed, count, messages, &made);
        plait_context_release(owner);
    }
    if (mail)
        *mail = made;
    return status;
}

void plait_mail_free(plait_mail *mail)
{
    if (!mail)
        return;
    plait_extent_release(&(extent){(byte *)mail->messages, -1, mail->bytes_});
    *mail = (plait_mail){0};
}
