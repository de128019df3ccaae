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
    self->requests = plait_pool_take(memory, 2 * peers, sizeof *self->requests);
    self->theirs = plait_pool_take(memory, peers, sizeof *self->theirs);
    return self->requests && self->theirs;
}

plait_status plait_mode_enter(mode_check *self, const stage *startable, const execution *at,
                              bool starts)
{
    self->executions++;
    if (starts == self->starts)
        return PLAIT_OK;
    self->starts = starts;
    self->count = 0;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < startable->transfer_count[way]; i++) {
            int64_t *const numbers[] = {&self->executions, &self->theirs[self->count / 2]};
            for (int receiving = 0; receiving < 2; receiving++) {
                posted *const next = &self->requests[self->count++];
                TRY(plait_post(at->comm, receiving, startable->transfers[way][i].comm_rank,
                               at->tag + MODE_TAG, numbers[receiving], sizeof(int64_t), next));
                next->in_order = !starts && at->tag == at->plan_tag;
            }
        }
    return PLAIT_OK;
}

plait_status plait_mode_confirm(mode_check *self, const execution *at, bool block)
{
    waiter *const waiting = &at->context->waiter;
    if (block)
        TRY(plait_wait_posted(waiting, at->tag, self->count, self->requests));
    for (int64_t i = 0; i < self->count; i++) {
        int done = false;
        TRY(plait_mpi_status(MPI_Test(&self->requests[i].request, &done, MPI_STATUS_IGNORE)));
        if (!done)
            return PLAIT_OK;
    }
    for (; self->count > 0; self->count -= 2)
        if (self->theirs[self->count / 2 - 1] != self->executions)
            return plait_abort(waiting);
    return PLAIT_OK;
}
