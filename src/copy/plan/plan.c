/* The life of a plan: equipping, running, starting and freeing it. */
#include "copy/plan/plan.h"

#include "comm/profile.h"

/*
 * The scratch limit is divided like this: tiles take up to 3/16 of it, the temporary 1/4, and
 * buffers and slots 15/32, which is five rounds at three times their usual size.
 */
enum { TILE_SHARE = 16, ROUND_SHARE = 32, LARGEST_TILE = 256 * KIB };

/* On a node, a round should stay in the cache. Between nodes, its messages should not be tiny. */
enum { NODE_ROUND = 512 * KIB, LEAST_MESSAGE = 64 * KIB, LEAST_ROUND = MIB };
enum { LARGEST_ROUND = 256 * MIB };

void *plait_plan_new(size_t size, const plan_kind *kind, context *owner)
{
    pool memory = {0};
    plait_plan *const self = plait_pool_take(&memory, 1, size);
    if (self)
        *self = (plait_plan){.kind = kind, .context = owner, .memory = memory, .route = "local"};
    return self;
}

bool plait_plan_add_stage(plait_plan *self, stage *added)
{
    stage **const place =
        added ? plait_list_append(&self->stages, &self->memory, sizeof(stage *)) : NULL;
    if (place)
        *place = added;
    return place != NULL;
}

terms plait_terms_of(const group *participants)
{
    const context *const owner = participants->context;
    return (terms){owner->options, participants->size, participants->one_node, owner->shared_bytes};
}

int64_t plait_round_bytes(const terms *given)
{
    const int64_t wanted = given->one_node ? NODE_ROUND
                                           : clamp64((int64_t)given->ranks * LEAST_MESSAGE,
                                                     LEAST_ROUND, LARGEST_ROUND);
    const int64_t allowed = min64(wanted, given->options.scratch_limit / ROUND_SHARE);
    return given->slot_bytes > 0 ? min64(allowed, given->slot_bytes / 3) : allowed;
}

plait_status plait_plan_equip(plait_plan *self, const terms *given, bool startable)
{
    const int64_t limit = given->options.message_limit;
    stage *const *const stages = self->stages.items;
    bool single_done = !startable || !self->single;
    for (int64_t i = 0; i < self->stages.count; i++) {
        const bool is_single = stages[i] == self->single;
        if (!plait_stage_equip(stages[i], self->context, limit, startable && is_single,
                               &self->memory))
            return plait_no_memory("the plan");
        single_done |= is_single;
        self->buffer_bytes = max64(self->buffer_bytes, plait_stage_buffer(stages[i]));
    }
    if (!single_done && !plait_stage_equip(self->single, NULL, limit, true, &self->memory))
        return plait_no_memory("the plan");
    self->temporary_bytes = round_up(self->temporary_bytes, CACHE_LINE);
    self->tile_bytes =
        min64(LARGEST_TILE, given->options.scratch_limit / TILE_SHARE / CACHE_LINE * CACHE_LINE);
    if (!self->context)
        return PLAIT_OK;

    /* Only addresses are reserved here. A plan that is never started never touches them. */
    if (startable && self->single) {
        self->started_buffer = plait_extent_private(plait_stage_started_buffer(self->single));
        if (!self->started_buffer.data)
            return plait_no_memory("the plan's buffers");
    }
    return plait_engine_reserve(self->context, TILE_COUNT * self->tile_bytes +
                                                   self->temporary_bytes + self->buffer_bytes);
}

int64_t plait_plan_free_tag(const context *owner)
{
    plait_plan *const *const newest = plait_engine_newest(owner);
    return newest && *newest ? (*newest)->tag + 1L : TAG_FIRST_PLAN;
}

plait_status plait_plan_enlist(plait_plan *self, const group *participants, int64_t tag)
{
    context *const owner = self->context;
    if (tag > owner->tag_limit) {
        TRY(plait_comm_own(owner, participants->size, participants->ranks, &self->own_comm));
        for (direction way = SENT; self->single && way <= RECEIVED; way++)
            for (int i = 0; i < self->single->flow_count[way]; i++) {
                flow *const each = &self->single->flows[way][i];
                each->started_peer = plait_group_index(participants, each->peer);
            }
    } else {
        plait_plan **const newest = plait_engine_newest(owner);
        self->tag = (int)tag;
        self->older = *newest;
        if (self->older)
            self->older->newer = self;
        *newest = self;
    }
    self->enlisted = true;
    plait_context_retain(owner);
    return PLAIT_OK;
}

plait_status plait_plan_idle(plait_plan **plan)
{
    static const plan_kind idle = {0};
    if (!plan)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    *plan = plait_plan_new(sizeof **plan, &idle, NULL);
    return *plan ? PLAIT_OK : plait_no_memory("the plan");
}

static void strike_off(plait_plan *self)
{
    plait_comm_drop(self->context, &self->own_comm);
    if (self->older)
        self->older->newer = self->newer;
    if (self->newer)
        self->newer->older = self->older;
    else if (self->tag >= TAG_FIRST_PLAN)
        *plait_engine_newest(self->context) = self->older;
}

void plait_plan_free(plait_plan *plan)
{
    if (!plan)
        return;
    context *const owner = plan->enlisted ? plan->context : NULL;
    if (owner && plan->started && owner->comm != MPI_COMM_NULL)
        (void)plait_wait(plan);
    if (owner)
        strike_off(plan);
    if (plan->kind->release)
        plan->kind->release(plan);
    plait_extent_release(&plan->started_buffer);
    plait_pool_free(&plan->memory);
    if (owner)
        plait_context_release(owner);
}

/* ---- Executions ---- */

typedef enum { RUN, START, TEST, WAIT } action;

static plait_status act(plait_plan *self, action what, execution *at)
{
    if (what <= START && self->kind->prepare)
        self->kind->prepare(self, at->work);
    if (what == RUN) {
        for (int64_t i = 0; i < self->stages.count; i++)
            TRY(plait_stage_run(((stage *const *)self->stages.items)[i], at));
        return PLAIT_OK;
    }
    at->buffer = self->started_buffer.data;
    at->tag = self->tag;
    if (self->own_comm.exists)
        at->comm = self->own_comm.comm;
    if (what == START) {
        self->started = true;
        self->delivered = false;
        return self->single ? plait_stage_start(self->single, at) : PLAIT_OK;
    }
    bool done = true;
    if (self->single)
        TRY(plait_stage_finish(self->single, at, what == WAIT, &self->delivered, &done));
    self->started = !done;
    return PLAIT_OK;
}

static plait_status execute(plait_plan *self, action what)
{
    if (!self)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    if (what <= START && self->started)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the plan has been started; wait for it first");
    context *const owner = self->context;
    if (!owner || (what > START && !self->started))
        return PLAIT_OK;
    TRY(plait_context_check(owner));

    byte *const space = plait_engine_space(owner);
    const workspace work = {plait_engine_kernels(owner), space, self->tile_bytes,
                            space + TILE_COUNT * self->tile_bytes};
    execution at = {.context = owner,
                    .comm = owner->comm,
                    .tag = TAG_RUN,
                    .work = &work,
                    .buffer = work.temporary + self->temporary_bytes};
    const double waited = owner->waiter.seconds;
    const profile_mark start = profile_start(owner);
    const plait_status status = act(self, what, &at);
    self->seconds_waiting += owner->waiter.seconds - waited;
    self->moved[SENT] += at.moved[SENT];
    self->moved[RECEIVED] += at.moved[RECEIVED];
    self->runs += status == PLAIT_OK && !self->started;
    if (owner->profile)
        plait_profile_add(owner, self->route, start, what <= START, at.moved[SENT]);
    return status;
}

plait_status plait_run(plait_plan *plan)
{
    return plait_blame(execute(plan, RUN), __func__);
}

plait_status plait_start(plait_plan *plan)
{
    return plait_blame(execute(plan, START), __func__);
}

plait_status plait_test(plait_plan *plan, bool *done)
{
    if (!done)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: done is NULL", __func__);
    const plait_status status = execute(plan, TEST);
    *done = plan && !plan->started;
    return plait_blame(status, __func__);
}

plait_status plait_wait(plait_plan *plan)
{
    return plait_blame(execute(plan, WAIT), __func__);
}
