#include "linalg/job/short_messages.h"

#include "copy/own_calls.h"

static bool passes(const plait_short_messages *messages, int from, int to)
{
    return from != to && (messages->bytes[from] > 0) && (messages->receivers >> to & 1U);
}

static int neighbour_number(const group *members, int member)
{
    return neighbour_of(members->context, group_rank(members, member));
}

void plait_short_answer(plait_short_messages *messages, int leader, const char *answer,
                        int64_t bytes)
{
    messages->data.sent[leader].data =
        memcpy(plait_attachment_room(messages->members, leader), answer, (size_t)bytes);
    messages->data.bytes_sent[leader] = (int32_t)bytes;
}

/* Neighbours all read one copy in shared memory. For others, `attached` says whether the message
 * must lie behind the agreement's record. */
static plait_status lay_out(plait_short_messages *messages, byte *message, bool attached)
{
    const group *members = messages->members;
    const int64_t bytes = messages->bytes[members->me];
    byte *shared = NULL;
    for (int to = 0; to < members->size; to++) {
        if (!passes(messages, members->me, to))
            continue;
        const bool near = neighbour_number(members, to) != NOT_A_NEIGHBOUR;
        if (near && !shared) {
            TRY(plait_buffer_claim(&members->context->node.channels, bytes, &shared));
            memcpy(shared, message, (size_t)bytes);
        }
        messages->data.sent[to].data =
            near       ? shared
            : attached ? memcpy(plait_attachment_room(members, to), message, (size_t)bytes)
                       : message;
        messages->data.bytes_sent[to] = (int32_t)bytes;
    }
    return PLAIT_OK;
}

/* No agreement is under way, so its rooms are free to receive in. */
static plait_status exchange_alone(plait_short_messages *messages)
{
    const group *members = messages->members;
    context *owner = members->context;
    attachments *data = &messages->data;
    /* These come first, since an abort that they hear of must find no receive posted. */
    for (int other = 0; other < members->size; other++) {
        const int near = neighbour_number(members, other);
        if (near != NOT_A_NEIGHBOUR && passes(messages, members->me, other))
            TRY(plait_control_send(&owner->node.channels, near, TAG_RUN, NULL, 0,
                                   data->sent[other]));
    }
    posted requests[2 * FEW_PARTICIPANTS], *end = requests;
    for (int other = 0; other < members->size; other++) {
        if (neighbour_number(members, other) != NOT_A_NEIGHBOUR)
            continue;
        const int peer = group_rank(members, other);
        if (passes(messages, other, members->me)) {
            data->received[other].data = plait_attachment_room(members, other);
            TRY(plait_post(owner->comm, true, peer, TAG_RUN, data->received[other].data,
                           (int)messages->bytes[other], end++));
        }
        if (passes(messages, members->me, other))
            TRY(plait_post(owner->comm, false, peer, TAG_RUN, data->sent[other].data,
                           data->bytes_sent[other], end++));
    }
    TRY(plait_wait_or_abandon(&owner->waiter, TAG_RUN, end - requests, requests));
    for (int other = 0; other < members->size; other++) {
        const int near = neighbour_number(members, other);
        if (near != NOT_A_NEIGHBOUR && passes(messages, other, members->me))
            TRY(plait_control_receive(&owner->node.channels, near, TAG_RUN, NULL, 0,
                                      &data->received[other]));
    }
    return PLAIT_OK;
}

bool plait_short_deliver(plait_job *job, plait_short_messages *messages, char *message)
{
    if (!plait_job_ok(job))
        return false;
    const plait_status status = lay_out(messages, (byte *)message, job->unconfirmed);
    if (job->unconfirmed) {
        job->unconfirmed = false;
        job->status =
            plait_agree_with_attachments(job->call, job->operand_count, job->operands,
                                         job->value_count, job->values, status, &messages->data);
        job->refused = !plait_job_ok(job);
    } else {
        job->status = status == PLAIT_OK ? exchange_alone(messages) : status;
    }
    for (int member = 0; member < messages->members->size && plait_job_ok(job); member++) {
        messages->from[member] = (char *)messages->data.received[member].data;
        /* It is read in short runs, each of which would wait for the sender's cache in turn. */
        for (int64_t at = 0; messages->from[member] && at < messages->bytes[member];
             at += CACHE_LINE)
            __builtin_prefetch(messages->from[member] + at);
    }
    messages->from[messages->members->me] = message;
    return plait_job_ok(job);
}

void plait_short_close(plait_short_messages *messages)
{
    plait_attachments_drop(messages->members, &messages->data);
}
