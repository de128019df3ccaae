/* The public gathers and scatters. */
#include "copy/plan/call.h"
#include "map/map.h"

#include <inttypes.h>

static plait_status set_arrays(map_arguments *self, const void *const data[2],
                               const char *const names[2])
{
    const int64_t slot_bytes = capped_product(self->slot_elements, size_of(self->type));
    for (side_name which = ROOTS; which <= LEAVES; which++) {
        const char *const name = names[which];
        const int64_t plane_bytes = capped_product(self->pattern->sides[which].slots, slot_bytes);
        const int64_t bytes = capped_product(self->planes, plane_bytes);
        if (bytes > LARGEST_MESSAGE)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "width is %" PRId64 ", which would give %s more than 2^60 bytes",
                              self->width, name);
        if (bytes > 0 && !data[which])
            return plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", name);
        self->arrays[which] = (slot_array){(byte *)data[which], slot_bytes, plane_bytes};
    }
    return PLAIT_OK;
}

/* The user's arguments, and what becomes of their plan. */
typedef struct map_call {
    const char *name;
    const plait_map *map;
    side_name source;
    plait_type type;
    int64_t width;
    plait_op op;
    const void *data[2]; /* by side */
    enum { CACHED, DROPPED, HANDED_OVER } use;
    plait_plan **plan;
    plait_status verdict;
} map_call;

static plait_status describe(const map_call *call, map_arguments *made)
{
    const plait_map *const map = call->map;
    TRY(call->verdict);
    TRY(plait_type_check(call->type));
    TRY(plait_arithmetic_check(call->op, 1, 0, call->type));
    if (call->width < 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "width is %" PRId64 ", but may not be negative",
                          call->width);
    if (call->source == LEAVES && call->op == PLAIT_REPLACE)
        TRY(plait_pattern_check_injective(map->pattern, "PLAIT_REPLACE needs an injective map"));
    *made =
        (map_arguments){map->pattern, call->source,        call->type,
                        call->op,     map->outer,          capped_product(call->width, map->inner),
                        map->serial,  .width = call->width};
    return set_arrays(made, call->data, (const char *[]){"v", "w"});
}

static plait_status perform(map_call call)
{
    if (call.plan)
        *call.plan = NULL;
    TRY(plait_map_check(call.name, call.map, NULL));
    map_arguments arguments;
    const plan_call checked = {call.name,
                               &plait_map_kind,
                               &arguments,
                               &call.map->pattern->participants,
                               .verdict = describe(&call, &arguments),
                               .once = call.use == DROPPED};
    return call.use == HANDED_OVER ? plait_call_plan(&checked, call.plan)
                                   : plait_call_perform(&checked);
}

plait_status plait_map_move(const char *call, const plait_map *map, side_name source, size_t size,
                            const void *in, void *out, plait_status verdict)
{
    const void *const v = source == ROOTS ? in : out;
    const void *const w = source == ROOTS ? out : in;
    return perform((map_call){call,
                              map,
                              source,
                              PLAIT_BYTE,
                              (int64_t)size,
                              PLAIT_REPLACE,
                              {v, w},
                              DROPPED,
                              .verdict = verdict});
}

plait_status plait_plan_bind_map(plait_plan *plan, const void *source, void *target)
{
    TRY(plait_plan_check_kind(__func__, plan, &plait_map_kind, "a plan of a gather or scatter"));
    if (!plan->context)
        return PLAIT_OK;
    TRY(plait_blame(plait_context_check(plan->context), __func__));
    map_arguments arguments = *plait_map_plan_arguments(plan);
    const void *data[] = {target, target};
    const char *names[] = {"target", "target"};
    data[arguments.source] = source;
    names[arguments.source] = "source";
    return plait_call_rebind(&(plan_call){__func__, &plait_map_kind, &arguments,
                                          &arguments.pattern->participants,
                                          .verdict = set_arrays(&arguments, data, names)},
                             plan);
}

plait_status plait_map_gather(plait_map *map, plait_type type, int64_t width, const void *v,
                              void *w)
{
    return perform(
        (map_call){__func__, map, ROOTS, type, width, PLAIT_REPLACE, {v, w}, .use = CACHED});
}

plait_status plait_map_gather_combine(plait_map *map, plait_type type, int64_t width, plait_op op,
                                      const void *v, void *w)
{
    return perform((map_call){__func__, map, ROOTS, type, width, op, {v, w}, .use = CACHED});
}

plait_status plait_map_scatter(plait_map *map, plait_type type, int64_t width, plait_op op,
                               const void *w, void *v)
{
    return perform((map_call){__func__, map, LEAVES, type, width, op, {v, w}, .use = CACHED});
}

plait_status plait_plan_gather(plait_map *map, plait_type type, int64_t width, const void *v,
                               void *w, plait_plan **plan)
{
    return perform((map_call){
        __func__, map, ROOTS, type, width, PLAIT_REPLACE, {v, w}, HANDED_OVER, .plan = plan});
}

plait_status plait_plan_gather_combine(plait_map *map, plait_type type, int64_t width, plait_op op,
                                       const void *v, void *w, plait_plan **plan)
{
    return perform(
        (map_call){__func__, map, ROOTS, type, width, op, {v, w}, HANDED_OVER, .plan = plan});
}

plait_status plait_plan_scatter(plait_map *map, plait_type type, int64_t width, plait_op op,
                                const void *w, void *v, plait_plan **plan)
{
    return perform(
        (map_call){__func__, map, LEAVES, type, width, op, {v, w}, HANDED_OVER, .plan = plan});
}
