/* Making a plan of any kind, with all that running it takes, and handing it to the user. */
#include "copy/plan/engine.h"
#include "copy/plan/spare_buffer.h"

plan_conditions plait_conditions_of(const group *participants, bool persistent)
{
    const context *const owner = participants->context;
    return (plan_conditions){.options = owner->options,
                             .rank = owner->rank,
                             .ranks = participants->size,
                             .one_node = participants->one_node,
                             .localities = owner->localities,
                             .shared_bytes = owner->shared_bytes,
                             .segment_bytes = owner->network.segment_bytes,
                             .threads = plait_threads_allowed(owner->processors),
                             .persistent = persistent,
                             .attaches = !persistent && participants->size <= FEW_PARTICIPANTS};
}

/* The stages to run, and then the one to start if it is another. NULL after the last. */
static stage *any_stage(const plait_plan *self, int64_t index)
{
    if (index < self->stages.count)
        return stage_at(self, index);
    const bool is_another = index == self->stages.count && self->startable != stage_at(self, 0);
    return is_another ? self->startable : NULL;
}

/* Returns the bytes that it packs, unpacks and keeps, or -1 without memory. */
static int64_t allocate_stage(plait_plan *self, stage *each)
{
    const plan_conditions *const conditions = &self->conditions;
    const locality *const all = self->context ? self->context->localities : NULL;
    int64_t bytes = each->bytes_kept;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < each->transfer_count[way]; i++) {
            transfer *const with = &each->transfers[way][i];
            with->neighbour =
                each->mpi_only ? NOT_A_NEIGHBOUR : neighbour_under(conditions, with->peer);
            if (!each->collective.kind)
                with->comm_rank = with->peer;
            self->spans_machines |= all && all[with->peer].machine != all[conditions->rank].machine;
            bytes = capped_sum(bytes, with->total);
        }
    const int64_t limit = conditions->options.message_limit;
    const int64_t longest =
        conditions->segment_bytes > 0 ? min64(limit, conditions->segment_bytes) : limit;
    /* A started stage posts all at once, so its handshakes are over before the data flows. A plan
     * of one round, which it has on all ranks or on none, starts the stage that it runs. */
    if (each == self->startable && each != stage_at(self, 0))
        each->bulk_segment_bytes = limit;
    return plait_stage_allocate(each, longest, &self->memory) ? bytes : -1;
}

static plait_status allocate(plait_plan *self)
{
    int64_t most_bytes = 0;
    stage *each = NULL;
    for (int64_t i = 0; (each = any_stage(self, i)) != NULL; i++) {
        const int64_t bytes = allocate_stage(self, each);
        if (bytes < 0)
            return plait_no_memory("the plan");
        most_bytes = max64(most_bytes, bytes);
        if (i < self->stages.count)
            self->buffer_bytes = max64(self->buffer_bytes, plait_stage_buffer(each));
    }
    const int64_t tile_room = self->conditions.options.scratch_limit / TILE_DIVISOR;
    self->threads = most_bytes < THREADED_FROM
                        ? 1
                        : (int)clamp64(tile_room / LEAST_THREAD_TILE, 1, self->conditions.threads);
    self->tile_bytes = min64(LARGEST_TILE, tile_room / self->threads / CACHE_LINE * CACHE_LINE);
    self->temporary_bytes = round_up(self->temporary_bytes, CACHE_LINE);
    if (!self->context)
        return PLAIT_OK;

    /* Only addresses are reserved here. A plan that is never started never touches them. */
    if (self->startable) {
        self->started_buffer =
            plait_spare_buffer_take(self->context, plait_stage_started_buffer(self->startable));
        if (!self->started_buffer.data ||
            !plait_mode_allocate(&self->mode, self->startable, &self->memory))
            return plait_no_memory("the plan's buffers");
    }
    return plait_engine_reserve(self->context, self->threads * TILE_COUNT * self->tile_bytes +
                                                   self->temporary_bytes + self->buffer_bytes);
}

/* Large elements, or very many pieces, can make a round larger than its usual bound. */
static bool fits_shared_buffers(const plait_plan *self)
{
    for (int64_t i = 0; i < self->stages.count; i++)
        if (stage_at(self, i)->shared_bytes > self->conditions.shared_bytes)
            return false;
    return true;
}

static plait_plan *new_plan(const plan_kind *kind)
{
    pool memory = {0};
    plait_plan *const self = plait_pool_take(&memory, 1, kind->size);
    if (self) {
        self->kind = kind;
        self->memory = memory;
        self->route = "local";
        self->range_check = MPI_REQUEST_NULL;
    }
    return self;
}

plait_status plait_plan_make(context *owner, const plan_kind *kind, const void *arguments,
                             const plan_conditions *conditions, plait_plan **made)
{
    *made = NULL;
    for (bool unshared = conditions->choice.unshared; !*made; unshared = true) {
        plait_plan *const self = new_plan(kind);
        if (!self)
            return plait_no_memory("the plan");
        self->context = owner;
        self->conditions = *conditions;
        self->conditions.threads = (int)max64(1, conditions->threads);
        if (unshared) {
            self->conditions.choice.unshared = true;
            self->conditions.one_node = false;
            self->conditions.localities = NULL;
            self->conditions.shared_bytes = 0;
        }
        plait_status status = kind->make(self, arguments);
        if (status == PLAIT_OK)
            status = allocate(self);
        if (status == PLAIT_OK && fits_shared_buffers(self))
            *made = self;
        else
            plait_plan_free(self);
        TRY(status);
    }
    return PLAIT_OK;
}

/* Control messages have no communicator, so the plan also needs a number that no other has. */
static plait_status use_own_comm(plait_plan *self, const group *participants)
{
    int *const numbered = &self->context->engine->plans_without_tags;
    vote number = {.largest = *numbered % INT32_MAX + 1};
    TRY(plait_agree_on(participants, &(collective_call){.call = "numbering a plan"}, &number));
    self->number = *numbered = (int)number.largest;
    stage *each = NULL;
    for (int64_t s = 0; (each = any_stage(self, s)) != NULL; s++)
        for (direction way = SENT; way <= RECEIVED && !each->collective.kind; way++)
            for (transfer *with = each->transfers[way];
                 with < each->transfers[way] + each->transfer_count[way]; with++)
                with->comm_rank = plait_group_index(participants, with->peer);
    return PLAIT_OK;
}

plait_status plait_plan_register(plait_plan *self, const group *participants, int64_t tag)
{
    context *const owner = self->context;
    const bool has_tags = tag + TAGS_PER_PLAN - 1 <= owner->tag_limit;
    if (!has_tags || self->checks_range)
        TRY(plait_comm_own(owner, participants->size, participants->ranks, &self->own_comm));
    self->registered = true;
    plait_context_retain(owner);
    if (has_tags)
        plait_tags_take(&owner->waiter, (int)tag, &self->tags);
    else
        TRY(use_own_comm(self, participants));
    TRY(plait_plan_open_mailboxes(self));
    return plait_plan_choose_transports(self);
}

plait_status plait_plan_idle(plait_plan **plan)
{
    static const plan_kind idle = {.size = sizeof(plait_plan)};
    if (!plan)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    *plan = new_plan(&idle);
    return *plan ? PLAIT_OK : plait_no_memory("the plan");
}
