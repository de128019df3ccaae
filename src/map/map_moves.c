/* Gathers and scatters, in the order of all moves: check, plan, allocate, agree, and then move. */
#include "map/map.h"
#include "mesh/options.h"

#include <inttypes.h>

static plait_status check_op(plait_op op, plait_type type)
{
    if (op < PLAIT_REPLACE || op > PLAIT_MAX)
        return plait_fail(PLAIT_ERR_ARGUMENT, "op is %d, which is not a plait_op", op);
    if (kind_of(type) == KIND_OPAQUE && op != PLAIT_REPLACE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "bytes cannot be combined; op must be PLAIT_REPLACE");
    if (kind_of(type) == KIND_COMPLEX && (op == PLAIT_MIN || op == PLAIT_MAX))
        return plait_fail(PLAIT_ERR_ARGUMENT, "complex numbers have no minimum or maximum");
    return PLAIT_OK;
}

static plait_status describe(const map_call *call, map_arguments *task)
{
    const plait_map *const map = call->map;
    if (!is_type(call->type))
        return plait_fail(PLAIT_ERR_ARGUMENT, "type is %d, which is not a plait_type", call->type);
    TRY(check_op(call->op, call->type));
    if (call->width < 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "width is %" PRId64 ", but may not be negative",
                          call->width);
    if (call->source == SIDE_W && call->op == PLAIT_REPLACE)
        TRY(plait_pattern_check_injective(map->pattern, map->bare,
                                          "PLAIT_REPLACE needs an injective map"));
    const int64_t slot_bytes =
        capped_product(capped_product(call->width, size_of(call->type)), map->inner);
    *task = (map_arguments){map->pattern, map->bare,  call->source, call->type, call->op,
                            map->outer,   slot_bytes, false,        {{0}}};
    int64_t slots[2];
    for (side_name which = SIDE_V; which <= SIDE_W; which++) {
        const char *const name = which == SIDE_V ? "v" : "w";
        slots[which] = middle_slots(map, which);
        const int64_t line_bytes = capped_product(slots[which], slot_bytes);
        const int64_t bytes = capped_product(map->outer, line_bytes);
        if (bytes > LARGEST_MESSAGE)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "width is %" PRId64 ", which would give %s more than 2^60 bytes",
                              call->width, name);
        if (bytes > 0 && !call->data[which])
            return plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", name);
        task->arrays[which] = (slot_array){(byte *)call->data[which], slot_bytes, line_bytes};
    }
    task->overlap = plait_map_arrays_overlap(task, slots);
    return PLAIT_OK;
}

static void list_call(signature *facts, const void *arguments)
{
    const map_call *const call = arguments;
    signature_add(facts, "the number of the map", call->map->serial);
    signature_add(facts, "the direction", call->source);
    signature_add(facts, "the type", call->type);
    signature_add(facts, "the width", call->width);
    signature_add(facts, "the op", call->op);
    plait_options_list(facts, &call->map->pattern->participants.context->options);
}

static void free_plan(map_plan *plan)
{
    if (plan)
        plait_plan_free(&plan->transfer.plan);
}

void plait_map_forget_plans(plait_map *self)
{
    for (recent_plan *each = self->recent; each < self->recent + RECENT_PLANS; each++) {
        free_plan(each->plan);
        each->plan = NULL;
    }
}

/* Leaves the plan first among the map's recent ones. */
static plait_status find_plan(plait_map *map, const map_arguments *task, uint64_t key)
{
    recent_plan *const recent = map->recent;
    int at = 0;
    while (at < RECENT_PLANS - 1 && recent[at].key != key)
        at++;
    recent_plan found = recent[at];
    for (; at > 0; at--)
        recent[at] = recent[at - 1];
    plait_status status = PLAIT_OK;
    if (found.plan && found.key == key) {
        plait_map_plan_bind(found.plan, task->arrays);
    } else {
        free_plan(found.plan);
        found = (recent_plan){key, NULL};
        status = plait_map_plan_make(task, false, &found.plan);
    }
    if (status != PLAIT_OK)
        free_plan(found.plan);
    recent[0] = status == PLAIT_OK ? found : (recent_plan){0};
    return status;
}

plait_status plait_map_perform(const map_call *call, plait_status verdict)
{
    TRY(plait_map_check(call->name, call->map));
    map_arguments task = {0};
    signature facts = {0};
    list_call(&facts, call);
    if (verdict == PLAIT_OK)
        verdict = describe(call, &task);
    if (verdict == PLAIT_OK)
        verdict = find_plan(call->map, &task, hash_step(facts.hash, task.overlap));
    transfer *const whole = verdict == PLAIT_OK ? (transfer *)call->map->recent->plan : NULL;
    return plait_transfer_perform(
        whole, &call->map->pattern->participants,
        &(collective_call){call->name, verdict, list_call, call, facts.hash});
}

static plait_status make_plan(const map_call *call, plait_plan **made)
{
    if (made)
        *made = NULL;
    TRY(plait_map_check(call->name, call->map));
    const group *const participants = &call->map->pattern->participants;
    map_arguments task = {0};
    map_plan *plan = NULL;
    plait_status verdict =
        made ? describe(call, &task) : plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    if (verdict == PLAIT_OK)
        verdict = plait_map_plan_make(&task, true, &plan);
    plait_status status =
        plait_transfer_agree((transfer *)plan, participants,
                             &(collective_call){call->name, verdict, list_call, call, 0});
    vote tag = {.largest = plait_plan_free_tag(participants->context)};
    if (status == PLAIT_OK)
        status = plait_agree_on(participants, &(collective_call){.call = call->name}, &tag);
    if (status == PLAIT_OK)
        status = plait_blame(plait_plan_enlist((plait_plan *)plan, participants, tag.largest),
                             call->name);
    if (status == PLAIT_OK && made)
        *made = (plait_plan *)plan;
    else
        free_plan(plan);
    return status;
}

plait_status plait_map_gather(plait_map *map, plait_type type, int64_t width, const void *v,
                              void *w)
{
    return plait_map_perform(&(map_call){__func__, map, SIDE_V, type, width, PLAIT_REPLACE, {v, w}},
                             PLAIT_OK);
}

plait_status plait_map_scatter(plait_map *map, plait_type type, int64_t width, plait_op op,
                               const void *w, void *v)
{
    return plait_map_perform(&(map_call){__func__, map, SIDE_W, type, width, op, {v, w}}, PLAIT_OK);
}

plait_status plait_plan_gather(plait_map *map, plait_type type, int64_t width, const void *v,
                               void *w, plait_plan **plan)
{
    return make_plan(&(map_call){__func__, map, SIDE_V, type, width, PLAIT_REPLACE, {v, w}}, plan);
}

plait_status plait_plan_scatter(plait_map *map, plait_type type, int64_t width, plait_op op,
                                const void *w, void *v, plait_plan **plan)
{
    return make_plan(&(map_call){__func__, map, SIDE_W, type, width, op, {v, w}}, plan);
}
