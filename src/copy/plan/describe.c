/* A plan's account of itself. */
#include "copy/plan/plan.h"
#include "dist/notation.h"

#include <inttypes.h>
#include <stdio.h>

traffic plait_flow_traffic(const stage *self, direction way, int index)
{
    const flow *const each = &self->flows[way][index];
    const bool by_mpi = each->neighbour == NOT_A_NEIGHBOUR;
    if (self->counted && each->largest <= self->message_limit)
        return (traffic){each->total, each->busy_rounds};
    traffic sum = {0, 0};
    for (int64_t round = 0; round < self->rounds; round++) {
        const int64_t bytes = self->pack_ops->measure(self, NULL, way, index, round, NULL);
        sum.bytes += bytes;
        sum.messages += by_mpi ? ceil_div(bytes, self->message_limit) : bytes > 0;
    }
    return sum;
}

/* Several stages may have a flow with the same peer. Peers are ticked off a batch at a time, so
 * that nothing has to be allocated. */
static int count_peers(const plait_plan *plan, direction way)
{
    enum { BATCH = 16 * KIB };
    stage *const *const stages = plan->stages.items;
    int peers = 0;
    for (int batch = 0, last_batch = 0; batch <= last_batch; batch++) {
        bool seen[BATCH] = {false};
        for (int64_t s = 0; s < plan->stages.count; s++)
            for (int i = 0; i < stages[s]->flow_count[way]; i++) {
                const int peer = stages[s]->flows[way][i].peer;
                last_batch = (int)max64(last_batch, peer / BATCH);
                if (peer / BATCH != batch || seen[peer % BATCH])
                    continue;
                seen[peer % BATCH] = plait_flow_traffic(stages[s], way, i).bytes > 0;
                peers += seen[peer % BATCH];
            }
    }
    return peers;
}

static plait_plan_info info_of(const plait_plan *plan)
{
    stage *const *const stages = plan->stages.items;
    const int64_t shared =
        plan->extra_bytes + (plan->stages.count ? TILE_COUNT * plan->tile_bytes : 0);
    plait_plan_info info = {.route = plan->route,
                            .send_peers = count_peers(plan, SENT),
                            .receive_peers = count_peers(plan, RECEIVED),
                            .runs = plan->runs,
                            .total_bytes_sent = plan->moved[SENT],
                            .total_bytes_received = plan->moved[RECEIVED],
                            .seconds_waiting = plan->seconds_waiting};
    int64_t slots = 0;
    for (int64_t s = 0; s < plan->stages.count; s++) {
        for (direction way = SENT; way <= RECEIVED; way++)
            for (int i = 0; i < stages[s]->flow_count[way]; i++) {
                const traffic sum = plait_flow_traffic(stages[s], way, i);
                *(way == SENT ? &info.bytes_sent : &info.bytes_received) += sum.bytes;
                info.messages += way == SENT ? sum.messages : 0;
            }
        info.bytes_kept += stages[s]->bytes_kept;
        slots = max64(slots, SHARED_BUFFERS * stages[s]->slot_bytes);
    }
    info.scratch = shared + plan->temporary_bytes + plan->buffer_bytes + slots;
    info.started_scratch = shared + (plan->single ? plait_stage_started_buffer(plan->single) : 0);
    return info;
}

plait_status plait_plan_get_info(const plait_plan *plan, plait_plan_info *info)
{
    if (!plan || !info)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: %s is NULL", __func__, plan ? "info" : "plan");
    *info = info_of(plan);
    return PLAIT_OK;
}

int plait_plan_describe(const plait_plan *plan, char *text, size_t size)
{
    if (!text)
        size = 0;
    if (!plan)
        return snprintf(text, size, "no plan");
    const plait_plan_info info = info_of(plan);
    return snprintf(text, size,
                    "%s: sends %" PRId64 " bytes in %" PRId64
                    " messages to %d peers, receives %" PRId64 " bytes from %d, keeps %" PRId64
                    ", scratch %" PRId64,
                    info.route, info.bytes_sent, info.messages, info.send_peers,
                    info.bytes_received, info.receive_peers, info.bytes_kept, info.scratch);
}

static bool traces(const group *participants)
{
    return !participants->context->settings.silent && participants->me == 0;
}

static void trace(const plait_plan *self, const group *participants, const char *call,
                  const char *about)
{
    char text[256];
    plait_plan_describe(self, text, sizeof text);
    (void)fprintf(stderr, "plait: %s on %d ranks, rank %d: %s%s\n", call, participants->size,
                  participants->context->rank, text, about);
}

void plait_plan_trace(const plait_plan *self, const group *participants, const char *call)
{
    if (traces(participants))
        trace(self, participants, call, "");
}

void plait_moves_trace(const plait_plan *self, const group *participants, const char *call,
                       int count, const plait_move *moves)
{
    if (!traces(participants))
        return;
    char about[3 * sizeof(caption)];
    (void)snprintf(about, sizeof about, "; %s'%s' to '%s'", count > 1 ? "first move " : "",
                   plait_dist_caption(&moves->src.dist).text,
                   plait_dist_caption(&moves->dst.dist).text);
    trace(self, participants, call, about);
}
