/* The public plans for ghost cells, and their checks. */
#include "copy/plan/call.h"
#include "tensor/moves/tensor_plan.h"

#include <inttypes.h>
#include <stdio.h>

/* A box gets a piece from each image of the array that its ghosts reach into. */
enum { MOST_IMAGES = 1 << 20 };

static plait_status check_widths(const ghost_exchange *self, const plait_tensor *field)
{
    if (!self->has_widths)
        return plait_fail(PLAIT_ERR_ARGUMENT, "widths is NULL");
    int64_t images = 1;
    for (int k = 0; k < self->axes; k++) {
        if (self->widths[k] < 0 || self->widths[k] > LARGEST_EXTENT)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "widths[%d] is %" PRId64 ", but must be from 0 to 2^60", k,
                              self->widths[k]);
        if (self->periodic[k] && field->lengths[k] > 0)
            images = capped_product(images, 2 * ceil_div(self->widths[k], field->lengths[k]) + 1);
    }
    if (images > MOST_IMAGES)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "widths of %s reach into more than 2^20 periodic images of the array",
                          plait_numbers_caption(self->axes, self->widths, ", ").text);
    return PLAIT_OK;
}

/* Of the user's memory, plait can only tell that the ghosts would land on other entries, unless a
 * binding has said how much room it has. */
static plait_status check_room(const ghost_exchange *self, const char *name,
                               const plait_tensor *field)
{
    const box hull = ghost_hull(self, field, tensor_own_box(field));
    if (box_is_empty(&hull))
        return PLAIT_OK;
    const box room = field->storage_ || field->room_known_ ? plait_tensor_room(field) : hull;
    for (int k = 0; k < self->axes; k++)
        if (hull.begin[k] < room.begin[k] || hull.end[k] > room.end[k])
            return plait_fail(
                PLAIT_ERR_ARGUMENT,
                "widths[%d] is %" PRId64 ", but %s %s room for %" PRId64 " along that axis", k,
                self->widths[k], name, field->storage_ ? "was created with" : "has",
                field->ghosts_[field->axis_[k]]);
    const stride_check found = plait_strides_check(&hull, field->strides);
    if (found.short_axis >= 0)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s has no room for its ghosts: strides[%d] is %" PRId64
                          ", but would have to step over %" PRId64 " elements",
                          name, found.short_axis, field->strides[found.short_axis], found.span);
    if (capped_product(found.span, size_of(field->type)) > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT, "with its ghosts, %s is larger than any memory",
                          name);
    return PLAIT_OK;
}

static plait_status check_field(const ghost_exchange *self, const char *name,
                                const plait_tensor *field)
{
    TRY(plait_tensor_operand_check(name, field, true));
    if (field->axes != self->axes)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s has %d axes, but the widths are for %d", name,
                          field->axes, self->axes);
    if (self->reverse && kind_of(field->type) == KIND_OPAQUE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s has %s, which cannot be added", name,
                          field->type == PLAIT_BYTE ? "bytes" : "opaque elements");
    TRY(check_widths(self, field));
    return check_room(self, name, field);
}

static plait_status check_fields(const tensor_list *given)
{
    for (int i = 0; i < given->count; i++) {
        char name[sizeof "fields[2147483647]" + 1] = "the field";
        if (given->count > 1)
            (void)snprintf(name, sizeof name, "fields[%d]", i);
        TRY(check_field(given->ghosts, name, &given->fields[i]));
    }
    return PLAIT_OK;
}

static tensor_call call_of(const char *name, int count, const plait_tensor *fields,
                           const ghost_exchange *exchange)
{
    return (tensor_call){name,
                         &plait_ghost_kind,
                         {.count = count, .fields = fields, .ghosts = exchange},
                         check_fields};
}

static plait_status make_plan(const char *name, int count, const plait_tensor *fields,
                              const int64_t *widths, const bool *periodic, ghost_exchange wanted,
                              plait_plan **plan)
{
    const bool has_field = fields && count > 0 && !plait_tensor_fault(fields).format;
    wanted.axes = has_field ? fields->axes : 0;
    wanted.has_widths = widths != NULL;
    for (int k = 0; widths && k < wanted.axes; k++) {
        wanted.widths[k] = widths[k];
        wanted.periodic[k] = periodic && periodic[k];
    }
    return plait_tensor_call_plan(call_of(name, count, fields, &wanted), plan);
}

plait_status plait_plan_ghosts(plait_tensor field, const int64_t *widths, const bool *periodic,
                               bool corners, plait_plan **plan)
{
    return make_plan(__func__, 1, &field, widths, periodic, (ghost_exchange){.corners = corners},
                     plan);
}

plait_status plait_plan_ghosts_batch(int count, const plait_tensor *fields, const int64_t *widths,
                                     const bool *periodic, bool corners, plait_plan **plan)
{
    return make_plan(__func__, count, fields, widths, periodic,
                     (ghost_exchange){.corners = corners}, plan);
}

plait_status plait_plan_ghosts_reverse(int count, const plait_tensor *fields, const int64_t *widths,
                                       const bool *periodic, bool corners, plait_plan **plan)
{
    return make_plan(__func__, count, fields, widths, periodic,
                     (ghost_exchange){.corners = corners, .reverse = true}, plan);
}

plait_status plait_plan_bind_ghosts(plait_plan *plan, int count, const plait_tensor *fields)
{
    TRY(plait_plan_check_kind(__func__, plan, &plait_ghost_kind, "a plan for ghost cells"));
    if (!plan->context)
        return PLAIT_OK;
    return plait_tensor_call_rebind(
        call_of(__func__, count, fields, plait_ghost_plan_exchange(plan)), plan);
}
