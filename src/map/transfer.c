#include "map/transfer.h"

#include "comm/profile.h"

/* Flows are divided among the rounds in grains. Between nodes these are large, so that a long
 * transfer of other ranks does not break this one's into tiny messages. */
enum { NODE_GRAIN = CACHE_LINE, MPI_GRAIN = 32 * KIB };

static int64_t grain_of(int neighbour_number)
{
    return neighbour_number == NOT_A_NEIGHBOUR ? MPI_GRAIN : NODE_GRAIN;
}

static stretch part_of(int64_t total, int64_t grain, int64_t round, int64_t rounds)
{
    if (round == ALL_ROUNDS || rounds == 1)
        return (stretch){0, total};
    const int64_t grains = ceil_div(total, grain);
    return (stretch){min64(total, grain * fraction(grains, round, rounds)),
                     min64(total, grain * fraction(grains, round + 1, rounds))};
}

static stretch flow_part(const stage *self, direction way, int index, int64_t round)
{
    const flow *const each = &self->flows[way][index];
    return part_of(each->total, grain_of(each->neighbour), round, self->rounds);
}

static transfer *transfer_of(const stage *self)
{
    return (transfer *)(void *)((byte *)self - offsetof(transfer, stage));
}

static int64_t measure(const stage *self, const workspace *work, direction way, int index,
                       int64_t round, message *in_place)
{
    (void)work;
    const transfer *const whole = transfer_of(self);
    const stretch part = flow_part(self, way, index, round);
    if (in_place && (way == SENT ? whole->source_lasts : whole->how.op == PLAIT_REPLACE)) {
        byte *const start = plait_strand_in_place(&whole->strands[way][index]);
        in_place->data = start ? start + part.begin : NULL;
    }
    return part.end - part.begin;
}

static void pack(stage *self, const workspace *work, int index, int64_t round, byte *buffer)
{
    const stretch part = flow_part(self, SENT, index, round);
    const bool streaming = message_of(&self->flows[SENT][index], round)->goes_far ||
                           part.end - part.begin >= STREAMED_FROM;
    plait_strand_read(work->kernels, &transfer_of(self)->strands[SENT][index], part, streaming,
                      buffer);
}

static void deliver(stage *self, const workspace *work, int64_t round)
{
    transfer *const whole = transfer_of(self);
    const stretch kept = part_of(self->bytes_kept, NODE_GRAIN, round, self->rounds);
    if (kept.begin < kept.end)
        plait_strand_move(work, &whole->kept[SENT], &whole->kept[RECEIVED], kept, whole->how);
    for (int i = 0; i < self->flow_count[RECEIVED]; i++) {
        const message *const arrived = message_of(&self->flows[RECEIVED][i], round);
        if (arrived->in_place || arrived->bytes == 0)
            continue;
        const stretch part = flow_part(self, RECEIVED, i, round);
        plait_strand_write(work->kernels, &whole->strands[RECEIVED][i], part, whole->how,
                           arrived->data);
    }
    if (whole->finish && (round == ALL_ROUNDS || round == self->rounds - 1))
        whole->finish(whole, work);
}

static const pack_ops strand_cargo = {.measure = measure, .pack = pack, .deliver = deliver};

void *plait_transfer_new(size_t size, const plan_kind *kind, context *owner, int sent, int received)
{
    transfer *const self = plait_plan_new(size, kind, owner);
    if (!self)
        return NULL;
    self->plan.route = "exchange";
    self->plan.single = &self->stage;
    self->stage.pack_ops = &strand_cargo;
    self->how = (writing){PLAIT_REPLACE, PLAIT_BYTE, false};
    self->source_lasts = true;
    bool allocated = plait_plan_add_stage(&self->plan, &self->stage);
    for (direction way = SENT; way <= RECEIVED; way++) {
        const int count = way == SENT ? sent : received;
        self->stage.flows[way] = plait_pool_take(&self->plan.memory, count, sizeof(flow));
        self->strands[way] = plait_pool_take(&self->plan.memory, count, sizeof(strand));
        allocated &= self->stage.flows[way] && self->strands[way];
    }
    if (allocated)
        return self;
    plait_plan_free(&self->plan);
    return NULL;
}

strand *plait_transfer_add(transfer *self, direction way, int peer, strand added)
{
    strand *place = &self->kept[way];
    if (peer != self->plan.context->rank) {
        const int index = self->stage.flow_count[way]++;
        self->stage.flows[way][index] = (flow){.peer = peer, .total = strand_bytes(&added)};
        place = &self->strands[way][index];
    }
    *place = added;
    return place;
}

plait_status plait_transfer_equip(transfer *self, const group *participants, bool startable)
{
    stage *const only = &self->stage;
    const terms given = plait_terms_of(participants);
    int64_t bytes[2] = {0, 0};
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < only->flow_count[way]; i++)
            bytes[way] = capped_sum(bytes[way], only->flows[way][i].total);
    only->bytes_kept = strand_bytes(&self->kept[SENT]);
    self->how.streaming = capped_sum(bytes[RECEIVED], only->bytes_kept) >= STREAMED_FROM;
    self->least_rounds =
        max64(1, ceil_div(max64(bytes[SENT], bytes[RECEIVED]), plait_round_bytes(&given)));

    /* Other ranks may need more rounds. Those are no larger, but two are then under way. */
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < only->flow_count[way]; i++) {
            flow *const each = &only->flows[way][i];
            const int64_t grain = grain_of(neighbour_of(participants->context, each->peer));
            each->largest = min64(
                each->total, grain * ceil_div(ceil_div(each->total, grain), self->least_rounds));
        }
    only->rounds = max64(2, self->least_rounds);
    return plait_plan_equip(&self->plan, &given, startable);
}

plait_status plait_transfer_agree(transfer *self, const group *participants,
                                  const collective_call *proposed)
{
    const profile_mark start = profile_start(participants->context);
    vote rounds = {.largest = self ? self->least_rounds : 0};
    TRY(plait_agree_on(participants, proposed, &rounds));
    if (self) {
        self->stage.rounds = rounds.largest;
        plait_plan_trace(&self->plan, participants, proposed->call);
        if (participants->context->profile)
            plait_profile_add(participants->context, self->plan.route, start, 0, 0);
    }
    return PLAIT_OK;
}

plait_status plait_transfer_perform(transfer *self, const group *participants,
                                    const collective_call *proposed)
{
    TRY(plait_transfer_agree(self, participants, proposed));
    return plait_blame(plait_run((plait_plan *)self), proposed->call);
}
