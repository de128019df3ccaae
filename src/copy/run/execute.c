/*
 * The executor. It launches each round before it lands the one before, so packing overlaps with
 * transfer. Launching a round waits only for peers to have landed an earlier one, so no cycle of
 * waits can form.
 */
#include "copy/run/stage.h"

/* The room that a flow takes in a buffer: none if a twin on the same transport has some. */
static int64_t room_for(const stage *self, direction way, int index, int64_t bytes)
{
    const flow *const flows = self->flows[way];
    const bool far = flows[index].neighbour == NOT_A_NEIGHBOUR;
    for (int i = index; flows[i].twin; i--)
        if ((flows[i - 1].neighbour == NOT_A_NEIGHBOUR) == far)
            return 0;
    return round_up(bytes, CACHE_LINE);
}

bool plait_stage_equip(stage *self, const context *owner, int64_t message_limit, bool startable,
                       pool *memory)
{
    collective *const together = &self->collective;
    self->message_limit = message_limit;
    for (direction way = SENT; way <= RECEIVED; way++) {
        int64_t requests = 1;
        for (int i = 0; i < self->flow_count[way]; i++) {
            flow *const each = &self->flows[way][i];
            each->started_peer = each->peer;
            const bool may_share = owner && !together->kind;
            each->neighbour = may_share ? neighbour_of(owner, each->peer) : NOT_A_NEIGHBOUR;
            if (each->neighbour == NOT_A_NEIGHBOUR)
                self->buffer_bytes[way] += room_for(self, way, i, each->largest);
            else if (way == SENT)
                self->slot_bytes += room_for(self, way, i, each->largest);
            requests += ceil_div(startable ? each->total : each->largest, message_limit);
            if (startable && each->line_bytes > 0)
                requests += each->total / each->line_bytes;
        }
        for (int round = 0; round < 2; round++) {
            self->pending[round][way].requests =
                requests < INT32_MAX ? plait_pool_take(memory, requests, sizeof(MPI_Request))
                                     : NULL;
            if (!self->pending[round][way].requests)
                return false;
        }
    }
    if (!together->kind)
        return true;
    const plait_mesh *const mesh = *together->mesh;
    together->counts = plait_pool_take(
        memory, 4L * scope_size(mesh, scope_through(mesh->here, together->varying)), sizeof(int));
    return together->counts != NULL;
}

int64_t plait_stage_buffer(const stage *self)
{
    return min64(2, self->rounds) * (self->buffer_bytes[SENT] + self->buffer_bytes[RECEIVED]);
}

int64_t plait_stage_started_buffer(const stage *self)
{
    int64_t bytes = 0;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->flow_count[way]; i++)
            if (!self->flows[way][i].twin)
                bytes = capped_sum(bytes, round_up(self->flows[way][i].total, CACHE_LINE));
    return bytes;
}

message *plait_flow_measure(stage *self, execution *at, direction way, int index, int64_t round,
                            bool allow_in_place)
{
    message *const next = message_of(&self->flows[way][index], round);
    *next = (message){0};
    next->bytes =
        self->pack_ops->measure(self, at->work, way, index, round, allow_in_place ? next : NULL);
    next->in_place = next->data != NULL;
    at->moved[way] += next->bytes;
    return next;
}

void plait_flow_pack(stage *self, execution *at, int index, int64_t round, byte **free_space)
{
    flow *const flows = self->flows[SENT];
    message *const next = message_of(&flows[index], round);
    if (next->in_place || next->bytes == 0)
        return;
    for (int i = index; flows[i].twin; i--)
        if (flows[i - 1].path == flows[index].path) {
            next->data = message_of(&flows[i - 1], round)->data;
            return;
        }
    next->data = *free_space;
    *free_space += round_up(next->bytes, CACHE_LINE);
    self->pack_ops->pack(self, at->work, index, round, next->data);
    fence();
}

static plait_status complete(execution *at, request_set *set)
{
    const int count = set->count;
    set->count = 0;
    return count > 0 ? plait_wait_requests(&at->context->waiter, count, set->requests) : PLAIT_OK;
}

static plait_status launch(stage *self, execution *at, int64_t round)
{
    TRY(complete(at, &self->pending[round % 2][SENT]));
    TRY(plait_mpi_launch(self, at, round));
    return plait_node_launch(self, at, round);
}

static void deliver(stage *self, const execution *at, int64_t round)
{
    self->pack_ops->deliver(self, at->work, round);
    fence();
}

static plait_status land(stage *self, execution *at, int64_t round)
{
    TRY(plait_node_collect(self, at, round));
    TRY(complete(at, &self->pending[round % 2][RECEIVED]));
    deliver(self, at, round);
    plait_node_give_back(self, at, round);
    return PLAIT_OK;
}

plait_status plait_stage_run(stage *self, execution *at)
{
    TRY(plait_node_begin(self, at));
    for (int64_t round = 0; round <= self->rounds; round++) {
        if (round < self->rounds)
            TRY(launch(self, at, round));
        if (round > 0)
            TRY(land(self, at, round - 1));
    }
    TRY(complete(at, &self->pending[0][SENT]));
    TRY(complete(at, &self->pending[1][SENT]));
    return plait_node_end(self, at);
}

plait_status plait_stage_start(stage *self, execution *at)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->flow_count[way]; i++)
            self->flows[way][i].path = BY_MPI;
    return plait_mpi_start(self, at);
}

static plait_status try_to_complete(execution *at, request_set *set, bool block)
{
    if (block)
        return complete(at, set);
    /* Not MPI_Testall, whose MPI_STATUSES_IGNORE draws a warning from gcc under MPICH. */
    for (int done = true; done && set->count > 0; set->count -= done)
        TRY(plait_mpi_status(MPI_Test(&set->requests[set->count - 1], &done, MPI_STATUS_IGNORE)));
    return PLAIT_OK;
}

plait_status plait_stage_finish(stage *self, execution *at, bool block, bool *delivered, bool *done)
{
    request_set *const pending = self->pending[(uint64_t)ALL_ROUNDS % 2];
    TRY(try_to_complete(at, &pending[RECEIVED], block));
    if (pending[RECEIVED].count == 0 && !*delivered) {
        deliver(self, at, ALL_ROUNDS);
        *delivered = true;
    }
    TRY(try_to_complete(at, &pending[SENT], block));
    *done = *delivered && pending[SENT].count == 0;
    return PLAIT_OK;
}
