/* All-to-all, as a sparse exchange of the parts that are not empty. The announcement tells each
 * rank what it will get, which it checks or adopts before anything moves. */
#include "base/free_memory.h"
#include "base/types.h"
#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

/* One rank's send or receive arguments. */
typedef struct parts {
    const char *name, *counts_name; /* NULL if the call allocates the parts */
    const byte *data;
    const int64_t *counts, *offsets;
    bool exact;   /* the counts are no mere limits */
    void **block; /* this and the next are results, unless NULL */
    int64_t *arrived, *total;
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
        if (count < 0 || count > LARGEST_MESSAGE / size)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "the %s part for rank %d has count %" PRId64
                              " in %s, but must have from 0 to 2^60 bytes",
                              self->name, rank, count, self->counts_name);
        if (offset < 0 || capped_sum(offset, count) > LARGEST_MESSAGE / size)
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
static plait_status place_as_told(sparse_exchange *sparse, parts *in, int64_t size)
{
    for (int rank = 0, i = 0, region = 0; rank < sparse->participants->size; rank++) {
        const bool sends = i < sparse->in_count && sparse->in[i].rank == rank;
        const int64_t count = sends ? sparse->in[i].bytes / size : 0;
        if (in->exact ? count != in->counts[rank] : count > in->counts[rank])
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
    signature_add_constant(facts, "the type", *(const plait_type *)type);
}

static void report(const sparse_exchange *sparse, plait_type type, const parts *in)
{
    int64_t total = 0;
    if (in->arrived)
        memset(in->arrived, 0, (size_t)sparse->participants->size * sizeof *in->arrived);
    for (const plait_message *each = sparse->in; each < sparse->in + sparse->in_count; each++) {
        if (in->arrived)
            in->arrived[each->rank] = each->bytes / size_of(type);
        total += each->bytes / size_of(type);
    }
    if (in->total)
        *in->total = total;
}

/* Points the announced messages at their places. *block, which the caller frees, gets what arrives
 * if there are no receive regions, and else any copy of what is sent. */
static plait_status place(sparse_exchange *sparse, parts *out, parts *in, plait_type type,
                          byte **block)
{
    if (!in->messages) {
        *block = allocate_parts(plait_sparse_place(sparse, 1, NULL));
        plait_sparse_place(sparse, 1, *block);
        return *block ? PLAIT_OK : plait_no_memory("the parts");
    }
    TRY(place_as_told(sparse, in, size_of(type)));
    return out->begin < in->end && in->begin < out->end ? copy_aside(out, block) : PLAIT_OK;
}

static plait_status all_to_all(const char *call, MPI_Comm comm, plait_type type, const void *send,
                               const int64_t *counts, const int64_t *offsets, parts in)
{
    context *owner = NULL;
    TRY(plait_context_acquire(call, comm, &owner));
    parts out = {"send", "send_counts", send, counts, .offsets = offsets};
    collective_call proposed = {call, PLAIT_OK, list_type, &type, 0};
    if (!in.block)
        proposed.verdict = in.name ? list_parts(&in, owner->size, type)
                                   : plait_fail(PLAIT_ERR_ARGUMENT, "received is NULL");
    if (proposed.verdict == PLAIT_OK)
        proposed.verdict = list_parts(&out, owner->size, type);
    sparse_exchange sparse;
    byte *block = NULL;
    plait_status status =
        plait_sparse_announce(&owner->everyone, &proposed, out.count, out.messages, &sparse);
    if (status == PLAIT_OK)
        status = plait_sparse_deliver(&sparse, place(&sparse, &out, &in, type, &block));
    if (status == PLAIT_OK)
        report(&sparse, type, &in);
    if (status == PLAIT_OK && in.block)
        *in.block = block;
    else
        free(block);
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
    return all_to_all(__func__, comm, type, send, send_counts, send_offsets,
                      (parts){"receive", "receive_counts", receive, receive_counts, receive_offsets,
                              .exact = true});
}

plait_status plait_alltoall_up_to(MPI_Comm comm, plait_type type, const void *send,
                                  const int64_t *send_counts, const int64_t *send_offsets,
                                  void *receive, const int64_t *receive_limits,
                                  const int64_t *receive_offsets, int64_t *receive_counts)
{
    return all_to_all(__func__, comm, type, send, send_counts, send_offsets,
                      (parts){"receive", "receive_limits", receive, receive_limits, receive_offsets,
                              .arrived = receive_counts});
}

plait_status plait_alltoall_allocate(MPI_Comm comm, plait_type type, const void *send,
                                     const int64_t *send_counts, const int64_t *send_offsets,
                                     void **received, int64_t *receive_counts, int64_t *total)
{
    if (received)
        *received = NULL;
    return all_to_all(__func__, comm, type, send, send_counts, send_offsets,
                      (parts){.block = received, .arrived = receive_counts, .total = total});
}
