/* All-to-all, as a sparse exchange of the parts that are not empty. The announcement tells each
 * rank what it will get, which it checks or adopts before anything moves. */
#include "base/free_memory.h"
#include "base/types.h"
#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

/* One rank's send or receive arguments. */
typedef struct parts {
    const char *name, *counts_name;
    const byte *data;
    const int64_t *counts, *offsets;
    /* Set by list_parts. */
    plait_message *messages;
    int count;
    uintptr_t begin, end; /* of all of them */
} parts;

static plait_status list_parts(parts *self, int ranks, plait_type type)
{
    TRY(plait_type_check(type));
    if (!self->counts)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", self->counts_name);
    self->messages = calloc((size_t)ranks, sizeof *self->messages);
    if (!self->messages)
        return plait_no_memory("the list of parts");
    const int64_t size = size_of(type);
    int64_t next = 0;
    self->begin = UINTPTR_MAX;
    for (int rank = 0; rank < ranks; rank++) {
        const int64_t count = self->counts[rank];
        const int64_t offset = self->offsets ? self->offsets[rank] : next;
        if (count == 0)
            continue;
        if (count < 0 || offset < 0 || capped_sum(offset, count) > LARGEST_MESSAGE / size)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "the %s part for rank %d has count %" PRId64 " and offset %" PRId64
                              ", but must lie between 0 and 2^60 bytes",
                              self->name, rank, count, offset);
        if (!self->data)
            return plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", self->name);
        next = offset + count;
        const byte *const data = self->data + offset * size;
        self->messages[self->count++] = (plait_message){rank, count * size, data};
        if ((uintptr_t)data < self->begin)
            self->begin = (uintptr_t)data;
        if ((uintptr_t)(self->data + next * size) > self->end)
            self->end = (uintptr_t)(self->data + next * size);
    }
    return PLAIT_OK;
}

static int by_address(const void *a, const void *b)
{
    const byte *const first = ((const plait_message *)a)->data;
    const byte *const second = ((const plait_message *)b)->data;
    return (first > second) - (first < second);
}

/* Gives the announced messages their regions, which must hold them and lie apart. */
static plait_status place_as_told(sparse_exchange *sparse, parts *in, int64_t size, bool exactly)
{
    for (int rank = 0, i = 0, region = 0; rank < sparse->participants->size; rank++) {
        const bool sends = i < sparse->in_count && sparse->in[i].rank == rank;
        const int64_t count = sends ? sparse->in[i].bytes / size : 0;
        if (exactly ? count != in->counts[rank] : count > in->counts[rank])
            return plait_fail(PLAIT_ERR_MISMATCH,
                              "%s[%d] is %" PRId64 ", but rank %d sends %" PRId64, in->counts_name,
                              rank, in->counts[rank], rank, count);
        if (sends)
            sparse->in[i++].data = in->messages[region].data;
        region += in->counts[rank] > 0;
    }
    qsort(in->messages, (size_t)in->count, sizeof *in->messages, by_address);
    for (const plait_message *each = in->messages + 1; each < in->messages + in->count; each++)
        if ((const byte *)each[-1].data + each[-1].bytes > (const byte *)each->data)
            return plait_fail(PLAIT_ERR_ARGUMENT, "the receive regions for ranks %d and %d overlap",
                              each[-1].rank, each->rank);
    return PLAIT_OK;
}

static byte *allocate_parts(int64_t bytes)
{
    return plait_memory_allows(bytes) ? malloc((size_t)max64(1, bytes)) : NULL;
}

static plait_status copy_aside(parts *out, byte **block)
{
    plait_message *const end = out->messages + out->count;
    int64_t bytes = 0;
    for (const plait_message *each = out->messages; each < end; each++)
        bytes = capped_sum(bytes, each->bytes);
    byte *next = *block = allocate_parts(bytes);
    if (!next)
        return plait_no_memory("the parts");
    for (plait_message *each = out->messages; each < end; next += each++->bytes)
        each->data = memcpy(next, each->data, (size_t)each->bytes);
    return PLAIT_OK;
}

static void list_type(signature *facts, const void *type)
{
    signature_add(facts, "the type", *(const plait_type *)type);
}

static plait_status announce(const char *call, const context *owner, plait_type type, parts *out,
                             plait_status verdict, sparse_exchange *sparse)
{
    if (verdict == PLAIT_OK)
        verdict = list_parts(out, owner->size, type);
    return plait_sparse_announce(&owner->everyone,
                                 &(collective_call){call, verdict, list_type, &type, 0}, out->count,
                                 out->messages, sparse);
}

static parts sent_parts(const void *send, const int64_t *counts, const int64_t *offsets)
{
    return (parts){"send", "send_counts", send, counts, .offsets = offsets};
}

static void report_counts(const sparse_exchange *sparse, plait_type type, int64_t *counts)
{
    if (!counts)
        return;
    memset(counts, 0, (size_t)sparse->participants->size * sizeof *counts);
    for (int i = 0; i < sparse->in_count; i++)
        counts[sparse->in[i].rank] = sparse->in[i].bytes / size_of(type);
}

static plait_status into_regions(const char *call, MPI_Comm comm, plait_type type, parts out,
                                 parts in, bool exactly, int64_t *arrived)
{
    context *owner = NULL;
    TRY(plait_context_acquire(call, comm, &owner));
    sparse_exchange sparse;
    byte *snapshot = NULL;
    const plait_status listed = list_parts(&in, owner->size, type);
    plait_status status = announce(call, owner, type, &out, listed, &sparse);
    if (status == PLAIT_OK && in.messages) {
        plait_status verdict = place_as_told(&sparse, &in, size_of(type), exactly);
        if (verdict == PLAIT_OK && out.begin < in.end && in.begin < out.end)
            verdict = copy_aside(&out, &snapshot);
        status = plait_sparse_deliver(&sparse, verdict);
    }
    if (status == PLAIT_OK)
        report_counts(&sparse, type, arrived);
    free(snapshot);
    free(sparse.in);
    free(in.messages);
    free(out.messages);
    plait_context_release(owner);
    return status;
}

plait_status plait_alltoall(MPI_Comm comm, plait_type type, const void *send,
                            const int64_t *send_counts, const int64_t *send_offsets, void *receive,
                            const int64_t *receive_counts, const int64_t *receive_offsets)
{
    const parts in = {"receive", "receive_counts", receive, receive_counts,
                      .offsets = receive_offsets};
    return into_regions(__func__, comm, type, sent_parts(send, send_counts, send_offsets), in, true,
                        NULL);
}

plait_status plait_alltoall_up_to(MPI_Comm comm, plait_type type, const void *send,
                                  const int64_t *send_counts, const int64_t *send_offsets,
                                  void *receive, const int64_t *receive_limits,
                                  const int64_t *receive_offsets, int64_t *receive_counts)
{
    const parts in = {"receive", "receive_limits", receive, receive_limits,
                      .offsets = receive_offsets};
    return into_regions(__func__, comm, type, sent_parts(send, send_counts, send_offsets), in,
                        false, receive_counts);
}

plait_status plait_alltoall_allocate(MPI_Comm comm, plait_type type, const void *send,
                                     const int64_t *send_counts, const int64_t *send_offsets,
                                     void **received, int64_t *receive_counts, int64_t *total)
{
    if (received)
        *received = NULL;
    context *owner = NULL;
    TRY(plait_context_acquire(__func__, comm, &owner));
    parts out = sent_parts(send, send_counts, send_offsets);
    sparse_exchange sparse;
    byte *block = NULL;
    int64_t bytes = 0;
    const plait_status verdict =
        received ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "received is NULL");
    plait_status status = announce(__func__, owner, type, &out, verdict, &sparse);
    if (status == PLAIT_OK) {
        block = allocate_parts(plait_sparse_place(&sparse, 1, NULL));
        bytes = plait_sparse_place(&sparse, 1, block);
        status = plait_sparse_deliver(&sparse, block ? PLAIT_OK : plait_no_memory("the parts"));
    }
    if (status == PLAIT_OK && received) {
        *received = block;
        if (total)
            *total = bytes / size_of(type);
        report_counts(&sparse, type, receive_counts);
    } else {
        free(block);
    }
    free(sparse.in);
    free(out.messages);
    plait_context_release(owner);
    return status;
}
