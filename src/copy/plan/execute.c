/* Running and starting a plan: its local steps, its range check and its stages. */
#include "comm/profile.h"
#include "copy/plan/engine.h"
#include "copy/plan/range.h"

static execution execution_of(const plait_plan *self, workspace *work)
{
    context *const owner = self->context;
    byte *const space = owner->engine->space.data;
    const bool may_thread = self->threads > 1;
    *work = (workspace){
        .kernels = owner->engine->kernels,
        .tiles = space,
        .tile_bytes = self->tile_bytes,
        .temporary = space + self->threads * TILE_COUNT * self->tile_bytes,
        .most_threads =
            may_thread ? (int)min64(self->threads, plait_threads_allowed(owner->processors)) : 1};
    execution made = {owner,   owner->comm, TAG_RUN,
                      TAG_RUN, work,        .buffer = work->temporary + self->temporary_bytes};
    if (self->tags.run) {
        made.tag = made.plan_tag = self->tags.run;
    } else if (self->registered) {
        made.comm = self->own_comm.comm;
        made.plan_tag = -self->number;
    }
    return made;
}

static void prepare(plait_plan *self, const workspace *work)
{
    if (self->kind->prepare)
        self->kind->prepare(self, work);
}

static void finish(plait_plan *self, const workspace *work)
{
    if (self->kind->finish)
        self->kind->finish(self, work);
}

static plait_status run_stages(plait_plan *self, execution *at)
{
    for (int64_t i = 0; i < self->stages.count; i++)
        TRY(plait_stage_run(stage_at(self, i), at));
    finish(self, at->work);
    return PLAIT_OK;
}

/* ---- One-shot calls ---- */

plait_status plait_plan_begin(plait_plan *self, const group *participants, attachments *data)
{
    workspace work;
    execution at = execution_of(self, &work);
    prepare(self, &work);
    if (self->checks_range) {
        plait_range_find(self, &work, self->extremes);
        TRY(plait_range_check(self->extremes));
    }
    at.participants = participants;
    at.attached = data;
    return data ? plait_stage_attach(stage_at(self, 0), &at) : PLAIT_OK;
}

plait_status plait_plan_complete(plait_plan *self, const group *participants, attachments *data)
{
    workspace work;
    execution at = execution_of(self, &work);
    at.participants = participants;
    at.attached = data;
    const plait_status status = run_stages(self, &at);
    self->moved[SENT] = at.moved[SENT];
    return status;
}

/* ---- The user's plans ---- */

plait_status plait_plan_choose_transports(plait_plan *self)
{
    workspace work;
    execution at = execution_of(self, &work);
    for (int64_t i = 0; i < self->stages.count; i++)
        TRY(plait_stage_choose_transports(stage_at(self, i), &at));
    return PLAIT_OK;
}

plait_status plait_plan_open_mailboxes(plait_plan *self)
{
    workspace work;
    const execution at = execution_of(self, &work);
    return plait_stage_open_mailboxes(self->startable, &at);
}

/* A plan has no agreement to report a value in, so the ranks reduce their extremes instead. */
static plait_status start_range_check(plait_plan *self, const workspace *work)
{
    if (!self->checks_range)
        return PLAIT_OK;
    plait_range_find(self, work, self->extremes);
    return plait_mpi_status(MPI_Iallreduce(MPI_IN_PLACE, self->extremes, 2, MPI_INT64_T, MPI_MAX,
                                           self->own_comm.comm, &self->range_check));
}

static plait_status complete_range_check(plait_plan *self, bool block)
{
    int done = false;
    if (self->range_check == MPI_REQUEST_NULL)
        return PLAIT_OK;
    return block ? plait_wait_request(&self->context->waiter, &self->range_check)
                 : plait_mpi_status(MPI_Test(&self->range_check, &done, MPI_STATUS_IGNORE));
}

static plait_status run_plan(plait_plan *self, execution *at)
{
    TRY(plait_mode_enter(&self->mode, self->startable, at, false));
    TRY(plait_mode_confirm(&self->mode, at, true));
    prepare(self, at->work);
    TRY(start_range_check(self, at->work));
    waiter *const waiting = &at->context->waiter;
    if (self->checks_range)
        TRY(plait_wait_allreduce(waiting, self->own_comm.comm, at->plan_tag, &self->range_check));
    TRY(plait_range_check(self->extremes));
    TRY(run_stages(self, at));
    /* A peer that heard of an abort may have left while this rank was reading its array. */
    return at->moved[RECEIVED] >= DIRECT_FROM ? plait_listen_for_abort(waiting) : PLAIT_OK;
}

static void use_started_buffer(const plait_plan *self, execution *at)
{
    at->buffer = self->started_buffer.data;
    at->tag += STARTED_TAG;
    at->holds_back = self->checks_range;
}

static plait_status start_plan(plait_plan *self, execution *at)
{
    TRY(plait_mode_enter(&self->mode, self->startable, at, true));
    use_started_buffer(self, at);
    prepare(self, at->work);
    TRY(start_range_check(self, at->work));
    self->started = true;
    TRY(plait_stage_start(self->startable, at));
    self->has_progress_thread =
        self->spans_machines &&
        plait_progress_begin(&at->context->network.progress, at->context->comm);
    return PLAIT_OK;
}

static void leave_progress_thread(plait_plan *self)
{
    if (self->has_progress_thread)
        plait_progress_end(&self->context->network.progress);
    self->has_progress_thread = false;
}

static plait_status advance_plan(plait_plan *self, execution *at, bool block)
{
    if (block) /* a rank that waits makes progress itself, and would only compete with the thread */
        leave_progress_thread(self);
    TRY(plait_mode_confirm(&self->mode, at, block));
    use_started_buffer(self, at);
    TRY(complete_range_check(self, block));
    if (self->mode.pending.count > 0 || self->range_check != MPI_REQUEST_NULL)
        return PLAIT_OK;
    bool done = false;
    at->discards = !range_fits(self->extremes);
    TRY(plait_stage_advance(self->startable, at, block, &done));
    if (!done)
        return PLAIT_OK;
    self->started = false;
    leave_progress_thread(self);
    TRY(plait_range_check(self->extremes));
    finish(self, at->work);
    return PLAIT_OK;
}

typedef enum { RUN, START, TEST, WAIT } action;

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

    workspace work;
    execution at = execution_of(self, &work);
    const double waited = owner->waiter.seconds;
    const profile_mark start = profile_start(owner);
    const plait_status status = what == RUN     ? run_plan(self, &at)
                                : what == START ? start_plan(self, &at)
                                                : advance_plan(self, &at, what == WAIT);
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
