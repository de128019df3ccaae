/* A plan's account of itself. */
#include "copy/plan/pieces.h"

#include <inttypes.h>
#include <stdio.h>

traffic plait_transfer_traffic(const plait_plan *plan, const stage *of, direction way, int index)
{
    const transfer *const each = &of->transfers[way][index];
    const int64_t limit =
        each->neighbour == NOT_A_NEIGHBOUR ? plan->conditions.options.message_limit : INT64_MAX;
    if (of->counted && each->largest <= limit)
        return (traffic){each->total, each->busy_rounds};
    traffic sum = {0, 0};
    for (int64_t round = 0; round < of->rounds; round++) {
        const int64_t bytes = of->ops->measure(of, NULL, way, index, round).bytes;
        sum.bytes += bytes;
        sum.messages += ceil_div(bytes, limit);
    }
    return sum;
}

/* Several stages may have a transfer with the same peer. Peers are ticked off a batch at a time, so
 * that nothing has to be allocated. */
static int count_peers(const plait_plan *plan, direction way)
{
    enum { BATCH = 16 * KIB };
    int peers = 0;
    for (int batch = 0, last_batch = 0; batch <= last_batch; batch++) {
        bool seen[BATCH] = {false};
        for (int64_t s = 0; s < plan->stages.count; s++)
            for (int i = 0; i < stage_at(plan, s)->transfer_count[way]; i++) {
                const int peer = stage_at(plan, s)->transfers[way][i].peer;
                last_batch = (int)max64(last_batch, peer / BATCH);
                if (peer / BATCH != batch || seen[peer % BATCH])
                    continue;
                seen[peer % BATCH] =
                    plait_transfer_traffic(plan, stage_at(plan, s), way, i).bytes > 0;
                peers += seen[peer % BATCH];
            }
    }
    return peers;
}

static plait_plan_info info_of(const plait_plan *plan)
{
    const int64_t common =
        plan->bound_bytes[plan->bound] + plan->threads * TILE_COUNT * plan->tile_bytes;
    plait_plan_info info = {.route = plan->route,
                            .send_peers = count_peers(plan, SENT),
                            .receive_peers = count_peers(plan, RECEIVED),
                            .runs = plan->runs,
                            .total_bytes_sent = plan->moved[SENT],
                            .total_bytes_received = plan->moved[RECEIVED],
                            .seconds_waiting = plan->seconds_waiting};
    int64_t in_shared_buffers = 0;
    for (int64_t s = 0; s < plan->stages.count; s++) {
        for (direction way = SENT; way <= RECEIVED; way++)
            for (int i = 0; i < stage_at(plan, s)->transfer_count[way]; i++) {
                const traffic sum = plait_transfer_traffic(plan, stage_at(plan, s), way, i);
                *(way == SENT ? &info.bytes_sent : &info.bytes_received) += sum.bytes;
                info.messages += way == SENT ? sum.messages : 0;
            }
        info.bytes_kept += stage_at(plan, s)->bytes_kept;
        in_shared_buffers =
            max64(in_shared_buffers, SHARED_BUFFERS * stage_at(plan, s)->shared_bytes);
    }
    info.scratch = common + plan->temporary_bytes + plan->buffer_bytes + in_shared_buffers;
    info.started_scratch =
        common + (plan->startable ? plait_stage_started_buffer(plan->startable) : 0);
    return info;
}

plait_status plait_plan_get_info(const plait_plan *plan, plait_plan_info *info)
{
    if (!plan || !info)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: %s is NULL", __func__, plan ? "info" : "plan");
    *info = info_of(plan);
    return PLAIT_OK;
}

/* ---- Its strategy ---- */

/* The first words are for the transports. */
enum {
    IN_COLLECTIVE = TRANSPORT_COUNT,
    UNPACKED,
    STREAMED = UNPACKED + UNPACK_BY_TILES + 1,
    WORDS
};

static const char *const strategy_words[WORDS] = {[BY_MPI] = "by MPI",
                                                  [BY_BUFFER] = "buffered",
                                                  [PULLED] = "pulled",
                                                  [PUSHED] = "pushed",
                                                  [BY_MAILBOX] = "by mailbox",
                                                  [ATTACHED] = "with the agreement",
                                                  [IN_COLLECTIVE] = "by an MPI collective",
                                                  [UNPACKED + UNPACK_INTERLEAVED] = "interleaved",
                                                  [UNPACKED + UNPACK_SHUFFLED] = "shuffled",
                                                  [UNPACKED + UNPACK_BY_TILES] = "through tiles",
                                                  [STREAMED] = "streamed"};

static void note_strategy(const stage *of, bool *used)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < of->transfer_count[way]; i++)
            used[of->collective.kind ? IN_COLLECTIVE : of->transfers[way][i].transport] = true;
    const phase *each = of->ops == &plait_piece_ops ? ((const piece_stage *)of)->phases : NULL;
    for (; each; each = each->next) {
        used[UNPACKED + each->method] = true;
        used[STREAMED] |= each->streams && each->plan->context && phase_transform(each).stream;
    }
}

static caption strategy_of(const plait_plan *plan)
{
    bool used[WORDS] = {false};
    int64_t rounds = 0;
    for (int64_t s = 0; s < (plan->mode.starts ? 1 : plan->stages.count); s++) {
        const stage *const each = plan->mode.starts ? plan->startable : stage_at(plan, s);
        note_strategy(each, used);
        rounds += each->rounds;
    }
    caption made;
    size_t length = (size_t)snprintf(made.text, sizeof made.text, "%" PRId64 " rounds", rounds);
    if (plan->threads > 1)
        length += (size_t)snprintf(made.text + length, sizeof made.text - length, " on %d threads",
                                   plan->threads);
    for (int i = 0; i < WORDS && length < sizeof made.text; i++)
        if (used[i] && strategy_words[i])
            length += (size_t)snprintf(made.text + length, sizeof made.text - length, ", %s",
                                       strategy_words[i]);
    return made;
}

int plait_plan_describe(const plait_plan *plan, char *text, size_t size)
{
    if (!text)
        size = 0;
    if (!plan)
        return snprintf(text, size, "no plan");
    const plait_plan_info info = info_of(plan);
    return snprintf(
        text, size,
        "%s: sends %" PRId64 " bytes in %" PRId64 " messages to %d peers, receives %" PRId64
        " bytes from %d, keeps %" PRId64 ", scratch %" PRId64 " (%s)",
        info.route, info.bytes_sent, info.messages, info.send_peers, info.bytes_received,
        info.receive_peers, info.bytes_kept, info.scratch, strategy_of(plan).text);
}

void plait_plan_trace(const plait_plan *self, const group *participants, const char *call,
                      const void *arguments)
{
    if (participants->context->settings.silent || participants->me != 0)
        return;
    char text[400];
    char about[3 * sizeof(caption)] = "";
    plait_plan_describe(self, text, sizeof text);
    if (self->kind->describe_arguments)
        self->kind->describe_arguments(arguments, about, sizeof about);
    (void)fprintf(stderr, "plait: %s on %d ranks, rank %d: %s%s%s\n", call, participants->size,
                  participants->context->rank, text, *about ? "; " : "", about);
}
