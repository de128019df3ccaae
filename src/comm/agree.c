#include "comm/agree.h"

#include "comm/mismatch.h"

#include <stdalign.h>

typedef struct call_record {
    uint64_t hash;
    vote votes;
    bool failed, mismatched, has_attachment;
    uint8_t operand_bytes;
    alignas(max_align_t) byte operand[LARGEST_OPERAND];
} call_record;

_Static_assert(sizeof(call_record) <= CONTROL_BYTES && CONTROL_BYTES <= (int)RECORD_BYTES,
               "a record travels as a control message, or ahead of an attachment");

typedef struct own_call {
    uint64_t hash;
    const plait_partial *reduction; /* or NULL */
    int64_t *numbers;               /* to swap in place of an operand, or NULL */
} own_call;

static void merge_records(void *left, const void *right, void *own)
{
    call_record *const a = left;
    const call_record *const b = right;
    const plait_partial *const how = ((const own_call *)own)->reduction;
    a->failed |= b->failed;
    a->mismatched |= b->mismatched || a->hash != b->hash;
    a->votes.largest = max64(a->votes.largest, b->votes.largest);
    a->votes.rounds = max64(a->votes.rounds, b->votes.rounds);
    a->votes.flags |= b->votes.flags;
    a->votes.choices_differ |= b->votes.choices_differ || a->votes.choice != b->votes.choice;
    /* The operands of another call are not for this rank's function, even if they match. */
    if (how && !a->failed && !a->mismatched && a->hash == ((const own_call *)own)->hash)
        how->combine(a->operand, b->operand, how->user);
}

/* ---- Among a few ranks ---- */

static byte *buffer_for(const group *participants, int index, bool incoming)
{
    return participants->context->network.records + (2L * index + incoming) * EAGER_MESSAGE;
}

byte *plait_attachment_room(const group *participants, int index)
{
    return buffer_for(participants, index, false) + RECORD_BYTES;
}

void plait_attachments_drop(const group *participants, attachments *data)
{
    context *const owner = participants->context;
    for (int i = 0; i < participants->size; i++) {
        const int near = neighbour_of(owner, group_rank(participants, i));
        if (data->received[i].data && near != NOT_A_NEIGHBOUR)
            plait_buffer_return(&owner->node.channels, near);
    }
}

static plait_status send_record(const group *participants, int index, const call_record *own,
                                const attachments *data, posted **next)
{
    context *const owner = participants->context;
    const int peer = group_rank(participants, index);
    const int near = neighbour_of(owner, peer);
    const payload attached = data ? data->sent[index] : (payload){0};
    const size_t bytes = offsetof(call_record, operand) + own->operand_bytes;
    if (near != NOT_A_NEIGHBOUR)
        return plait_control_send(&owner->node.channels, near, TAG_AGREE, own, bytes, attached);
    call_record *const out = memcpy(buffer_for(participants, index, false), own, sizeof *own);
    out->has_attachment = attached.data != NULL;
    return plait_post(owner->comm, false, peer, TAG_AGREE, out,
                      attached.data ? RECORD_BYTES + data->bytes_sent[index] : (int)bytes,
                      (*next)++);
}

static plait_status take_record(const group *participants, int index, call_record *record,
                                payload *attached)
{
    context *const owner = participants->context;
    const int near = neighbour_of(owner, group_rank(participants, index));
    if (near != NOT_A_NEIGHBOUR)
        return plait_control_receive(&owner->node.channels, near, TAG_AGREE, record, sizeof *record,
                                     attached);
    byte *const in = buffer_for(participants, index, true);
    memcpy(record, in, sizeof *record);
    if (attached && record->has_attachment)
        attached->data = in + RECORD_BYTES;
    return PLAIT_OK;
}

/* Does the early work if the leader's data comes in time. The wait is bounded, since after a
 * mismatch two ranks could each take the other for the leader. */
static plait_status follow_leader(const group *participants, const call_record *own,
                                  const early_work *early, posted *from_leader)
{
    TRY(plait_wait_briefly(&participants->context->waiter, from_leader, LONGEST_HOLD));
    byte *const in = buffer_for(participants, early->leader, true);
    const call_record *const theirs = (const void *)in;
    if (from_leader->request == MPI_REQUEST_NULL && !theirs->failed && theirs->hash == own->hash &&
        theirs->has_attachment)
        early->run(early->user, in + RECORD_BYTES);
    return PLAIT_OK;
}

/* Adds its MPI messages to the list that ends at *end, even if it fails. */
static plait_status post_records(const group *participants, call_record *own, const own_call *call,
                                 const attachments *data, posted **end)
{
    context *const owner = participants->context;
    const int size = participants->size;
    const early_work *const early = data && !own->failed ? data->early : NULL;
    for (int index = 0; index < size; index++) {
        const int peer = group_rank(participants, index);
        if (index == participants->me || neighbour_of(owner, peer) != NOT_A_NEIGHBOUR)
            continue;
        TRY(plait_post(owner->comm, true, peer, TAG_AGREE, buffer_for(participants, index, true),
                       EAGER_MESSAGE, (*end)++));
        if (early && index == early->leader)
            TRY(follow_leader(participants, own, early, *end - 1));
    }
    for (int step = 1; step < size; step++) {
        const int index = (participants->me + step) % size;
        if (call->numbers) {
            own->operand_bytes = sizeof *call->numbers;
            memcpy(own->operand, &call->numbers[index], own->operand_bytes);
        }
        TRY(send_record(participants, index, own, data, end));
    }
    if (early && participants->me == early->leader)
        early->run(early->user, NULL);
    return PLAIT_OK;
}

static plait_status exchange_records(const group *participants, call_record *record, own_call *call,
                                     attachments *data)
{
    call_record own = *record;
    posted requests[2 * FEW_PARTICIPANTS];
    posted *end = requests;
    const plait_status status = post_records(participants, &own, call, data, &end);
    if (status != PLAIT_OK) {
        plait_abandon_posted(end - requests, requests);
        return status;
    }
    TRY(plait_wait_or_abandon(&participants->context->waiter, TAG_AGREE, end - requests, requests));
    for (int i = 0; i < participants->size; i++) {
        call_record theirs;
        if (i != participants->me)
            TRY(take_record(participants, i, &theirs, data ? &data->received[i] : NULL));
        if (i != participants->me && call->numbers)
            memcpy(&call->numbers[i], theirs.operand, sizeof *call->numbers);
        const call_record *const next = i == participants->me ? &own : &theirs;
        if (i == 0)
            *record = *next;
        else
            merge_records(record, next, call);
    }
    return PLAIT_OK;
}

/* ---- The agreement ---- */

static uint64_t hash_of(const collective_call *proposed)
{
    signature fields = {.hash = proposed->known_hash};
    if (proposed->list && !proposed->known_hash)
        proposed->list(&fields, proposed->arguments);
    uint64_t name = 0;
    for (const char *letter = proposed->call; *letter; letter++)
        name = name * 31 + (byte)*letter;
    return hash_step(fields.hash, (int64_t)name);
}

static void fill_in(call_record *record, const collective_call *proposed, const vote *votes,
                    const plait_partial *reduction)
{
    memset(record, 0, sizeof *record); /* the padding travels too */
    record->failed = proposed->verdict != PLAIT_OK;
    if (record->failed)
        return;
    record->hash = hash_of(proposed);
    if (votes) {
        record->votes.largest = votes->largest;
        record->votes.rounds = votes->rounds;
        record->votes.choice = votes->choice;
        record->votes.flags = votes->flags;
    }
    if (reduction) {
        record->hash = hash_step(record->hash, reduction->bytes);
        record->operand_bytes = (uint8_t)reduction->bytes;
        memcpy(record->operand, reduction->data, (size_t)reduction->bytes);
    }
}

static plait_status agree(const group *participants, const collective_call *proposed, vote *votes,
                          own_call own, attachments *data)
{
    const plait_partial *const reduction = own.reduction;
    call_record all;
    call_record spare;
    fill_in(&all, proposed, votes, reduction);
    own.hash = all.hash;
    TRY(plait_blame(
        participants->size <= FEW_PARTICIPANTS
            ? exchange_records(participants, &all, &own, data)
            : plait_group_merge(participants, merge_records, sizeof all, &all, &spare, &own),
        proposed->call));
    if (votes)
        *votes = all.votes;
    if (!all.failed && !all.mismatched) {
        if (reduction)
            memcpy(reduction->data, all.operand, (size_t)reduction->bytes);
        return PLAIT_OK;
    }
    if (data)
        plait_attachments_drop(participants, data);
    if (proposed->verdict != PLAIT_OK)
        plait_fail(proposed->verdict, "%s: %s (on rank %d)", proposed->call, plait_last_error(),
                   participants->context->rank);
    return all.failed ? plait_share_failure(participants, proposed->verdict)
                      : plait_explain_mismatch(participants, proposed->call, proposed->list,
                                               proposed->arguments);
}

plait_status plait_agree_on(const group *participants, const collective_call *proposed, vote *votes)
{
    return agree(participants, proposed, votes, (own_call){0}, NULL);
}

plait_status plait_agree_and_reduce(const group *participants, const collective_call *proposed,
                                    const plait_partial *reduction)
{
    return agree(participants, proposed, NULL, (own_call){.reduction = reduction}, NULL);
}

plait_status plait_agree_and_swap(const group *participants, const collective_call *proposed,
                                  int64_t *numbers)
{
    return agree(participants, proposed, NULL, (own_call){.numbers = numbers}, NULL);
}

plait_status plait_agree_with_data(const group *participants, const collective_call *proposed,
                                   vote *votes, attachments *data)
{
    return agree(participants, proposed, votes, (own_call){0}, data);
}
