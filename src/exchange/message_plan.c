/* A message is one column of bytes. The plan serves one call, so it reads the caller's lists. */
#include "exchange/message_plan.h"

#include "copy/plan/call.h"

bool plait_stage_add_peers(piece_stage *found, const peer_pieces *all, const void *arguments)
{
    plait_plan *const plan = found->plan;
    const int rank = plan->conditions.rank;
    const int64_t size = size_of(all->type);
    phase *const only = plait_pool_take(&plan->memory, 1, sizeof *only);
    plane_set *const planes = plait_pool_take(&plan->memory, 1, sizeof *planes);
    piece made = {only, .planes = all->planes > 1 ? planes : NULL, .contributions = 1};
    made.box.common[!all->axis] = plait_plan_runs(plan, all->across, 0, 0);
    made.box.end[!all->axis] = all->across;
    if (!only || !planes || !made.box.common[!all->axis])
        return false;
    *planes = (plane_set){all->planes, 1, {{PLANE, all->planes, {0, 0}}}};
    *only = (phase){.types = {all->type, all->type}, .one_thread = all->one_thread};

    int64_t loads[2] = {0, 0};
    int64_t kept = 0;
    int own = 0; /* among the sources */
    for (direction way = SENT; way <= RECEIVED; way++) {
        const numbering end = way == SENT ? SOURCE : TARGET;
        for (int i = 0; i < all->counts[end]; i++) {
            const plait_message each = all->piece_at(arguments, end, i);
            const int64_t entries =
                capped_product(capped_product(all->across, all->planes), each.bytes);
            if (each.rank == rank && way == SENT)
                own = i;
            if (entries == 0 || (each.rank == rank && way == SENT))
                continue;
            int64_t *const load = each.rank == rank ? &kept : &loads[way];
            *load = capped_sum(*load, entries);
            made.peer = each.rank;
            made.storage[SOURCE] = way == SENT ? i : own;
            made.storage[TARGET] = way == SENT ? 0 : i;
            made.box.common[all->axis] = plait_plan_runs(plan, each.bytes, 0, 0);
            made.box.end[all->axis] = each.bytes;
            if (!made.box.common[all->axis] || !plait_stage_add_piece(found, way, &made))
                return false;
        }
    }
    only->streams =
        capped_sum(loads[RECEIVED], kept) >= streamed_from(plan->conditions.threads) / size;
    found->one_piece_per_peer = found->stage.may_pull = true;
    found->stage.may_push = !all->accumulates;
    found->pipelined = false;
    plait_stage_add_phase(found, only, plait_voted_load(plan, loads, size), true);
    return true;
}

typedef struct message_plan {
    plait_plan plan;
    const sparse_exchange *messages;
} message_plan;

static plait_message message_at(const void *arguments, numbering end, int index)
{
    const sparse_exchange *const all = arguments;
    const plait_message each = (end == SOURCE ? all->out : all->in)[index];
    const bool stays = all->keeps_own && each.rank == all->participants->context->rank;
    return (plait_message){each.rank, stays ? 0 : each.bytes, each.data};
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const sparse_exchange *const all = arguments;
    const peer_pieces columns = {
        {all->out_count, all->in_count}, message_at, ROW, 1, 1, .type = PLAIT_BYTE};
    return plait_stage_add_peers(found, &columns, all);
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    plan->route = "exchange";
    return plait_plan_add_pieces(plan, find_pieces, arguments, true) ? PLAIT_OK
                                                                     : plait_no_memory("the plan");
}

static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    (void)which;
    ((message_plan *)plan)->messages = arguments;
    return PLAIT_OK;
}

static region region_of(const piece *of, numbering end, const workspace *work)
{
    (void)work;
    const plait_message each =
        message_at(((const message_plan *)of->phase->plan)->messages, end, of->storage[end]);
    return (region){(byte *)each.data, {1, each.bytes}, .by = {end, end}, .type = PLAIT_BYTE};
}

static transform transform_of(const phase *of)
{
    (void)of;
    return plain_transform(PLAIT_REPLACE);
}

/* The announcement has told both ends of each message its length, so nothing is left to compare. */
static void list_nothing(signature *fields, const void *arguments)
{
    (void)fields, (void)arguments;
}

plait_status plait_sparse_deliver(const sparse_exchange *sparse, plait_status verdict)
{
    static const plan_kind kind = {
        sizeof(message_plan),        list_nothing, make, bind, .region_of = region_of,
        .transform_of = transform_of};
    return plait_call_perform(&(plan_call){sparse->call, &kind, sparse, sparse->participants,
                                           .verdict = verdict, .once = true});
}
