/*
 * Blocking and started executions of a plan do not match each other. So if ranks mixed them up, one
 * execution could get the data of another. A rank that changes from one mode to the other therefore
 * tells its peers in which execution it does so, and does not complete that until they have said
 * the same. A plan that keeps its mode pays nothing.
 */
#include "copy/run/stage.h"

static int peer_count(const stage *self)
{
    return self->transfer_count[SENT] + self->transfer_count[RECEIVED];
}

bool plait_mode_allocate(mode_check *self, const stage *startable, pool *memory)
{
    const int64_t peers = peer_count(startable);
    self->pending.requests = plait_pool_take(memory, 2 * peers, sizeof *self->pending.requests);
    self->theirs = plait_pool_take(memory, peers, sizeof *self->theirs);
    return self->pending.requests && self->theirs;
}

plait_status plait_mode_enter(mode_check *self, const stage *startable, const execution *at,
                              bool starts)
{
    self->executions++;
    if (starts == self->starts)
        return PLAIT_OK;
    self->starts = starts;
    self->pending.count = self->pending.completed = 0;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < startable->transfer_count[way]; i++) {
            int64_t *const numbers[] = {&self->executions, &self->theirs[self->pending.count / 2]};
            for (int receiving = 0; receiving < 2; receiving++) {
                posted *const next = &self->pending.requests[self->pending.count++];
                TRY(plait_post(at->comm, receiving, startable->transfers[way][i].comm_rank,
                               at->tag + MODE_TAG, numbers[receiving], sizeof(int64_t), next));
                next->in_order = !starts && at->tag == at->plan_tag;
            }
        }
    return PLAIT_OK;
}

plait_status plait_mode_confirm(mode_check *self, const execution *at, bool block)
{
    request_set *const pending = &self->pending;
    TRY(plait_requests_complete(at, pending, pending->count, block));
    if (pending->completed < pending->count)
        return PLAIT_OK;
    for (; pending->count > 0; pending->count -= 2)
        if (self->theirs[pending->count / 2 - 1] != self->executions)
            return plait_abort(&at->context->waiter);
    return PLAIT_OK;
}
