/* A message is one column of bytes. The plan serves one call, so it reads the caller's lists. */
#include "exchange/message_plan.h"

#include "copy/plan/pieces.h"
#include "exchange/exchange.h"

typedef struct message_plan {
    plait_plan plan;
    const sparse_exchange *messages;
} message_plan;

static const plait_message *list_of(const sparse_exchange *all, numbering end)
{
    return end == SOURCE ? all->out : all->in;
}

static bool add_messages(piece_stage *found, const sparse_exchange *all, piece made, numbering end)
{
    const int rank = found->plan->conditions.rank;
    for (int i = 0; i < (end == SOURCE ? all->out_count : all->in_count); i++) {
        const plait_message each = list_of(all, end)[i];
        if (each.bytes == 0 || (each.rank == rank && (end == SOURCE || all->keeps_own)))
            continue;
        made.peer = each.rank;
        made.storage[end] = i;
        while (each.rank == rank && all->out[made.storage[SOURCE]].rank != rank)
            made.storage[SOURCE]++;
        made.box.shared[ROW] = plait_plan_runs(found->plan, each.bytes, 0, 0);
        made.box.end[ROW] = each.bytes;
        if (!made.box.shared[ROW] ||
            !plait_stage_add_piece(found, end == SOURCE ? SENT : RECEIVED, &made))
            return false;
    }
    return true;
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const sparse_exchange *const all = arguments;
    plait_plan *const plan = found->plan;
    phase *const only = plait_pool_take(&plan->memory, 1, sizeof *only);
    const run_list *const column = plait_plan_runs(plan, 1, 0, 0);
    if (!only || !column)
        return false;
    int64_t loads[2] = {0, 0};
    int64_t arriving = 0;
    for (int i = 0; i < all->out_count; i++)
        loads[SENT] = capped_sum(loads[SENT],
                                 all->out[i].rank == plan->conditions.rank ? 0 : all->out[i].bytes);
    for (int i = 0; i < all->in_count; i++) {
        loads[RECEIVED] = capped_sum(
            loads[RECEIVED], all->in[i].rank == plan->conditions.rank ? 0 : all->in[i].bytes);
        arriving = capped_sum(arriving, all->in[i].bytes);
    }
    *only = (phase){.types = {PLAIT_BYTE, PLAIT_BYTE}, .streams = arriving >= STREAMED_TARGET};
    found->one_piece_per_peer = found->stage.may_pull = found->stage.may_push = true;
    found->pipelined = false;
    plait_stage_add_phase(found, only, plait_voted_load(plan, loads, 1), true);
    const piece made = {only, .box = {.shared = {NULL, column}, .end = {0, 1}}, .contributions = 1};
    return add_messages(found, all, made, SOURCE) && add_messages(found, all, made, TARGET);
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
        list_of(((const message_plan *)of->phase->plan)->messages, end)[of->storage[end]];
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

const plan_kind plait_message_kind = {.size = sizeof(message_plan),
                                      .list_layouts = list_nothing,
                                      .make = make,
                                      .bind = bind,
                                      .region_of = region_of,
                                      .transform_of = transform_of};
