#include "copy/plan/engine.h"
#include "copy/plan/spare_buffer.h"

int64_t plait_round_bytes(const plan_conditions *conditions)
{
    const int64_t least =
        is_eager(conditions->segment_bytes) ? LEAST_EAGER_ROUND : LEAST_RDMA_ROUND;
    const int64_t wanted =
        conditions->one_node
            ? NODE_ROUND
            : clamp64((int64_t)conditions->ranks * LEAST_MESSAGE, least, LARGEST_ROUND);
    const int64_t allowed = min64(wanted, conditions->options.scratch_limit / ROUND_DIVISOR);
    return conditions->shared_bytes > 0 ? min64(allowed, conditions->shared_bytes / ROUND_HEADROOM)
                                        : allowed;
}

bool plait_plan_add_stage(plait_plan *self, stage *added)
{
    stage **const place =
        added ? plait_list_append(&self->stages, &self->memory, sizeof(stage *)) : NULL;
    if (place)
        *place = added;
    return place != NULL;
}

static void unregister(plait_plan *self)
{
    context *const owner = self->context;
    if (self->started && owner->comm != MPI_COMM_NULL)
        (void)plait_wait(self);
    if (self->started && owner->comm != MPI_COMM_NULL)
        plait_stage_abandon(self->startable);
    if (owner->comm != MPI_COMM_NULL)
        plait_requests_abandon(&self->mode.pending);
    if (self->has_progress_thread)
        plait_progress_end(&owner->network.progress);
    if (!owner->waiter.aborted)
        plait_comm_drop(owner, &self->own_comm);
    plait_tags_release(&owner->waiter, &self->tags);
}

void plait_plan_free(plait_plan *plan)
{
    if (!plan)
        return;
    context *const owner = plan->registered ? plan->context : NULL;
    if (owner)
        unregister(plan);
    /* After an abort, MPI may yet read or write what the plan holds. */
    engine *const keeper =
        plan->context && plan->context->waiter.aborted ? plan->context->engine : NULL;
    if (keeper) {
        plan->next_abandoned = keeper->abandoned;
        keeper->abandoned = plan;
        return;
    }
    for (int which = 0; plan->kind->unbind && which < 2; which++)
        plan->kind->unbind(plan, which);
    if (plan->kind->release)
        plan->kind->release(plan);
    if (owner)
        plait_mailboxes_release(&owner->node, &plan->startable->mailboxes);
    plait_spare_buffer_return(owner, &plan->started_buffer);
    plait_pool_free(&plan->memory);
    if (owner)
        plait_context_release(owner);
}
