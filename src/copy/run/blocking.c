/*
 * The executor of blocking runs. It launches each round before it completes the one before, so
 * packing overlaps with transfer. Launching a round waits only for peers to have completed an
 * earlier one, so no cycle of waits can form.
 */
#include "copy/run/transport.h"

static plait_status choose_transports(stage *self, const execution *at)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++) {
            transfer *const each = &self->transfers[way][i];
            each->transport = attachment_of(at, way, each).data    ? ATTACHED
                              : each->neighbour == NOT_A_NEIGHBOUR ? BY_MPI
                                                                   : BY_BUFFER;
        }
    TRY(plait_node_begin(self, at));
    if (self->ops->transports_chosen)
        self->ops->transports_chosen(self, at->work);
    return PLAIT_OK;
}

static plait_status wait_for(const execution *at, request_set *set)
{
    if (set->count > 0)
        TRY(plait_requests_complete(at, set, set->count, true));
    set->count = set->completed = 0;
    return PLAIT_OK;
}

static plait_status launch(stage *self, execution *at, int64_t round)
{
    request_set *const pending = self->pending[round % 2];
    byte *free_space =
        at->buffer + round % 2 * (self->buffer_bytes[SENT] + self->buffer_bytes[RECEIVED]);
    TRY(wait_for(at, &pending[SENT]));
    if (self->collective.kind)
        return plait_collective_launch(self, at, round, free_space);

    at->moved[RECEIVED] += plait_messages_measure(self, at, RECEIVED, round, true);
    plait_mpi_place(self, RECEIVED, round, &free_space);
    TRY(plait_mpi_post(self, at, RECEIVED, round, &pending[RECEIVED]));

    at->moved[SENT] += plait_messages_measure(self, at, SENT, round, true);
    plait_mpi_place(self, SENT, round, &free_space);
    TRY(plait_node_place(self, at, round, BY_BUFFER));
    plait_round_pack(self, at, round);
    TRY(plait_node_send(self, at, round));
    return plait_mpi_post(self, at, SENT, round, &pending[SENT]);
}

static plait_status complete(stage *self, const execution *at, int64_t round)
{
    TRY(plait_node_receive(self, at, round));
    TRY(wait_for(at, &self->pending[round % 2][RECEIVED]));
    plait_round_unpack(self, at, round);
    plait_node_return(self, at, round);
    return PLAIT_OK;
}

static bool is_all_attached(const stage *self)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->transfer_count[way]; i++)
            if (self->transfers[way][i].transport != ATTACHED)
                return false;
    return self->rounds == 1 && !self->collective.kind;
}

static plait_status run_rounds(stage *self, execution *at)
{
    TRY(choose_transports(self, at));
    if (is_all_attached(self)) { /* so its one round has been launched already */
        for (int i = 0; i < self->transfer_count[SENT]; i++)
            at->moved[SENT] += message_of(&self->transfers[SENT][i], 0)->bytes;
        at->moved[RECEIVED] += plait_messages_measure(self, at, RECEIVED, 0, false);
        return complete(self, at, 0);
    }
    for (int64_t round = 0; round <= self->rounds; round++) {
        if (round < self->rounds)
            TRY(launch(self, at, round));
        if (round > 0)
            TRY(complete(self, at, round - 1));
    }
    TRY(wait_for(at, &self->pending[0][SENT]));
    TRY(wait_for(at, &self->pending[1][SENT]));
    return plait_node_end(self, at);
}

plait_status plait_stage_run(stage *self, execution *at)
{
    const plait_status status = run_rounds(self, at);
    for (int i = 0; status != PLAIT_OK && i < 4; i++)
        plait_requests_abandon(&self->pending[i / 2][i % 2]);
    plait_node_release_reached(&at->context->node);
    at->attached = NULL;
    return status;
}

plait_status plait_stage_choose_transports(stage *self, execution *at)
{
    const plait_status status = choose_transports(self, at);
    plait_node_release_reached(&at->context->node);
    return status;
}
