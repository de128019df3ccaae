/* What precedes the engine's calls: who takes part, and what they must learn first. */
#include "copy/plan/call.h"
#include "tensor/moves/tensor_plan.h"

#include <stdlib.h>

enum { FEW_TENSORS = 16 };

/* ---- Boxes on other meshes ---- */

/* Whether some participants are outside the mesh, and so cannot know its boxes unless told. */
static bool is_foreign(const plait_boxes *boxes, const group *participants)
{
    return !boxes->even && mesh_size(boxes->mesh) < participants->size;
}

static void list_boxes(signature *fields, const void *arguments)
{
    const tensor_list *const given = arguments;
    for (int i = 0; i < tensor_count(given); i++)
        plait_boxes_list(fields, given_tensor(given, i)->boxes_);
}

static plait_status broadcast_tables(const tensor_call *call, const group *participants, box *room,
                                     plait_status *verdict)
{
    for (int i = 0; i < tensor_count(&call->given); i++) {
        plait_boxes *const boxes = given_tensor(&call->given, i)->boxes_;
        if (!is_foreign(boxes, participants))
            continue;
        const int root = plait_group_index(participants, group_rank(&boxes->mesh->members, 0));
        const size_t bytes = (size_t)mesh_size(boxes->mesh) * sizeof *room;
        if (participants->me == root)
            memcpy(room, boxes->table->boxes, bytes);
        TRY(plait_blame(plait_group_broadcast(participants, root, (int64_t)bytes, room),
                        call->name));
        if (!boxes->table && *verdict == PLAIT_OK)
            *verdict = plait_boxes_learn(boxes, room);
    }
    return PLAIT_OK;
}

/* Collective, for tensors that have passed their checks. A rank whose tensors have not goes
 * straight to the call's own agreement, which then meets the first one here, and both fail. */
static plait_status learn_tables(const tensor_call *call, const group *participants,
                                 plait_status *verdict)
{
    bool any_foreign = false;
    vote votes = {0};
    for (int i = 0; i < tensor_count(&call->given); i++) {
        const plait_boxes *const boxes = given_tensor(&call->given, i)->boxes_;
        any_foreign |= is_foreign(boxes, participants);
        votes.flags |= !boxes_are_known(boxes);
    }
    if (!any_foreign)
        return PLAIT_OK;
    TRY(plait_agree_on(participants,
                       &(collective_call){call->name, PLAIT_OK, list_boxes, &call->given, 0},
                       &votes));
    if (!votes.flags)
        return PLAIT_OK;
    box *const room = malloc((size_t)participants->size * sizeof *room);
    const collective_call has_room = {.call = call->name,
                                      .verdict = room ? PLAIT_OK : plait_no_memory("the boxes")};
    plait_status status = plait_agree_on(participants, &has_room, NULL);
    if (status == PLAIT_OK && room)
        status = broadcast_tables(call, participants, room, verdict);
    free(room);
    return status;
}

/* ---- The calls ---- */

typedef enum { PERFORM, PLAN, REBIND } action;

static plait_status carry_out(tensor_call *call, const group *participants, plait_status verdict,
                              action what, plait_plan **plan)
{
    if (verdict == PLAIT_OK)
        TRY(learn_tables(call, participants, &verdict));
    plan_call engine_call = {call->name, call->kind, &call->given, participants,
                             .verdict = verdict};
    if (what == REBIND)
        return plait_call_rebind(&engine_call, *plan);

    const int count = tensor_count(&call->given);
    axis_order few[FEW_TENSORS];
    axis_order *const orders = count <= FEW_TENSORS ? few : malloc((size_t)count * sizeof *orders);
    call->given.orders = orders;
    if (verdict == PLAIT_OK && orders)
        engine_call.storage_order = plait_tensors_own_order(&call->given);
    else if (verdict == PLAIT_OK)
        engine_call.verdict = plait_no_memory("the plan");
    const plait_status status =
        what == PLAN ? plait_call_plan(&engine_call, plan) : plait_call_perform(&engine_call);
    call->given.orders = NULL;
    if (orders != few)
        free(orders);
    return status;
}

static plait_status check_list(const tensor_list *given)
{
    const char *const name = given->ghosts ? "fields" : "moves";
    const bool listed = given->moves || given->fields;
    if (listed && given->count >= 1 && given->count <= INT32_MAX / 2)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s must list from 1 to 2^30 - 1 %s, not %d", name, name,
                      listed ? given->count : 0);
}

static const plait_mesh *given_mesh(const void *given, int index)
{
    return tensor_mesh(given_tensor(given, index));
}

/* Fails locally. */
static plait_status find_participants(const tensor_call *call, group *participants)
{
    const tensor_list *const given = &call->given;
    TRY(check_list(given));
    for (int i = 0; i < tensor_count(given); i++)
        if (!given_mesh(given, i))
            return call->check(given);
    return plait_mesh_union(tensor_count(given), given_mesh, given, participants);
}

plait_status plait_tensor_call_perform(tensor_call call)
{
    group participants = {.me = PLAIT_NONE};
    TRY(plait_blame(find_participants(&call, &participants), call.name));
    return participants.me == PLAIT_NONE
               ? PLAIT_OK
               : carry_out(&call, &participants, call.check(&call.given), PERFORM, NULL);
}

plait_status plait_tensor_call_plan(tensor_call call, plait_plan **made)
{
    group participants = {.me = PLAIT_NONE};
    if (made)
        *made = NULL;
    TRY(plait_blame(find_participants(&call, &participants), call.name));
    return participants.me == PLAIT_NONE
               ? plait_blame(plait_plan_idle(made), call.name)
               : carry_out(&call, &participants, call.check(&call.given), PLAN, made);
}

static const plait_mesh *bound_mesh(const void *plan, int index)
{
    return present_binding(plan)->tensors[index].mesh;
}

static plait_status check_rebinding(const tensor_call *call, const tensor_plan *plan)
{
    const tensor_list *const given = &call->given;
    TRY(check_list(given));
    if (tensor_count(given) != plan->count)
        return plait_fail(PLAIT_ERR_ARGUMENT, "there are %d %s, but the plan has %d", given->count,
                          given->ghosts ? "fields" : "moves",
                          given->ghosts ? plan->count : plan->count / 2);
    TRY(call->check(given));
    for (int i = 0; i < plan->count; i++)
        if (given_mesh(given, i) != bound_mesh(plan, i))
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "the tensors are on other meshes than the plan's");
    return PLAIT_OK;
}

plait_status plait_tensor_call_rebind(tensor_call call, plait_plan *plan)
{
    const tensor_plan *const self = (const tensor_plan *)plan;
    group participants;
    TRY(plait_blame(plait_mesh_union(self->count, bound_mesh, plan, &participants), call.name));
    return carry_out(&call, &participants, check_rebinding(&call, self), REBIND, &plan);
}

plait_status plait_tensors_plan_offline(tensor_list given, const plan_conditions *wanted,
                                        plait_plan **made)
{
    axis_order orders[2];
    for (int i = 0; i < tensor_count(&given); i++) {
        const plait_tensor *const t = given_tensor(&given, i);
        const box largest = box_from(MOST_AXES, NULL, plait_tensor_largest(t).extent);
        int64_t strides[MOST_AXES];
        for (int k = 0; k < MOST_AXES; k++)
            strides[k] = MOST_AXES - t->axis_[k];
        orders[i] = plait_order_by_stride(&largest, strides);
    }
    given.orders = orders;
    return plait_plan_make(NULL, given.ghosts ? &plait_ghost_kind : &plait_tensor_copy_kind, &given,
                           wanted, made);
}
