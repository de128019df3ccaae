/* The sparse exchange: once announced, the messages go straight to their receivers. */
#include "exchange/exchange.h"

#include "base/free_memory.h"

#include <stdlib.h>
#include <string.h>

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

/* One block holds the list of messages, and then their data. */
static plait_status allocate_arrivals(sparse_exchange *sparse, plait_mail *received)
{
    const int count = sparse->in_count;
    const int64_t list_bytes = round_up(count * (int64_t)sizeof(plait_message), CACHE_LINE);
    const memory_block block = plait_memory_block_if_free(
        capped_sum(list_bytes, plait_sparse_place(sparse, CACHE_LINE, NULL)));
    if (!block.data)
        return plait_no_memory("the messages that arrive");
    plait_sparse_place(sparse, CACHE_LINE, block.data + list_bytes);
    *received =
        (plait_mail){.count = count,
                     .messages = memcpy(block.data, sparse->in, (size_t)count * sizeof *sparse->in),
                     .bytes_ = block.bytes};
    return PLAIT_OK;
}

plait_status plait_group_exchange(const group *participants, const collective_call *proposed,
                                  int count, const plait_message *messages, plait_mail *received)
{
    sparse_exchange sparse;
    plait_mail made = {0};
    plait_status status = plait_sparse_announce(participants, proposed, count, messages, &sparse);
    if (status == PLAIT_OK)
        status = plait_sparse_deliver(&sparse, allocate_arrivals(&sparse, &made));
    free(sparse.in);
    if (status != PLAIT_OK)
        plait_mail_free(&made);
    *received = made;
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
    plait_memory_block_release(&(memory_block){(byte *)mail->messages, -1, mail->bytes_});
    *mail = (plait_mail){0};
}
