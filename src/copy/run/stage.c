/* The buffers of a stage, and the place of each message in them. */
#include "copy/kernels/kernels.h"
#include "copy/run/transport.h"

static bool is_near(const transfer *self)
{
    return self->neighbour != NOT_A_NEIGHBOUR;
}

/* An earlier transfer that packs the same bytes for the same kind of buffer, or -1. */
static int first_with_data(const stage *self, direction way, int index, bool by_transport)
{
    const transfer *const all = self->transfers[way];
    for (int i = index; all[i].same_data; i--)
        if (by_transport ? all[i - 1].transport == all[index].transport &&
                               (all[index].transport != ATTACHED || is_near(&all[i - 1]))
                         : is_near(&all[i - 1]) == is_near(&all[index]))
            return i - 1;
    return -1;
}

bool plait_stage_allocate(stage *self, int64_t segment_bytes, pool *memory)
{
    self->segment_bytes = segment_bytes;
    for (direction way = SENT; way <= RECEIVED; way++) {
        int64_t requests = 1;
        for (int i = 0; i < self->transfer_count[way]; i++) {
            transfer *const each = &self->transfers[way][i];
            const int64_t room =
                first_with_data(self, way, i, false) < 0 ? round_up(each->largest, CACHE_LINE) : 0;
            each->transport = is_near(each) ? BY_BUFFER : BY_MPI;
            if (each->transport == BY_BUFFER) {
                self->shared_bytes += way == SENT ? room : 0;
                continue;
            }
            self->buffer_bytes[way] += room;
            requests += most_mpi_requests(self, each->largest, 1);
        }
        posted *const all = plait_pool_take(memory, 2 * requests, sizeof *all);
        if (!all)
            return false;
        self->pending[0][way].requests = all;
        self->pending[1][way].requests = all + requests;
    }
    if (!self->collective.kind)
        return true;
    self->collective.counts = plait_pool_take(memory, 4L * self->collective.size, sizeof(int));
    return self->collective.counts != NULL;
}

int64_t plait_stage_buffer(const stage *self)
{
    return min64(2, self->rounds) * (self->buffer_bytes[SENT] + self->buffer_bytes[RECEIVED]);
}

int64_t plait_messages_measure(stage *self, const execution *at, direction way, int64_t round,
                               bool in_place)
{
    int64_t bytes = 0;
    for (int i = 0; i < self->transfer_count[way]; i++) {
        transfer *const each = &self->transfers[way][i];
        message *const next = message_of(each, round);
        const message found = self->ops->measure(
            self, in_place && each->transport == BY_MPI ? at->work : NULL, way, i, round);
        *next = (message){found.data,
                          found.bytes,
                          found.line_bytes,
                          found.line_step,
                          .in_place = found.data || (way == RECEIVED && each->transport == PUSHED),
                          .to_pack = way == SENT && each->transport == PUSHED && found.bytes > 0};
        bytes += found.bytes;
    }
    return bytes;
}

void plait_message_place(stage *self, direction way, int index, int64_t round, byte **free_space)
{
    message *const next = message_of(&self->transfers[way][index], round);
    if (next->in_place || next->bytes == 0)
        return;
    const int first = first_with_data(self, way, index, true);
    next->line_step = next->line_bytes;
    if (first >= 0) {
        next->data = message_of(&self->transfers[way][first], round)->data;
        return;
    }
    next->data = *free_space;
    next->to_pack = way == SENT;
    *free_space += round_up(next->bytes, CACHE_LINE);
}

void plait_round_pack(stage *self, const execution *at, int64_t round)
{
    if (self->transfer_count[SENT] == 0)
        return;
    self->ops->pack(self, at->work, round);
    bool streamed = self->streams;
    for (int i = 0; i < self->transfer_count[SENT]; i++)
        streamed |= message_of(&self->transfers[SENT][i], round)->streamed;
    if (streamed)
        store_fence();
}

void plait_round_unpack(stage *self, const execution *at, int64_t round)
{
    self->ops->unpack(self, at->work, round);
    if (self->streams)
        store_fence();
}
