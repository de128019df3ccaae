#include "tensor/moves/tensor_plan.h"

#include "base/free_memory.h"

bool plait_tensor_plan_init(tensor_plan *self, const tensor_list *given)
{
    self->count = tensor_count(given);
    self->walks = plait_pool_take(&self->plan.memory, self->count, sizeof *self->walks);
    if (self->walks)
        memcpy(self->walks, given->orders, (size_t)self->count * sizeof *self->walks);
    return self->walks != NULL;
}

/* The long axes come first, so that many planes lie evenly apart. An axis of one index stays only
 * for its offsets, which a peer that reaches into the array has no other way to know. */
static plane_set planes_of(axis_order walk, const box ends[2])
{
    plane_set made = {.count = 1};
    for (int pass = 0; pass < 2; pass++)
        for (int i = PLANE; i < MOST_AXES; i++) {
            const int k = walk.axes[i];
            const plane_axis axis = {
                i, box_extent(&ends[SOURCE], k), {ends[SOURCE].begin[k], ends[TARGET].begin[k]}};
            const bool has_offset = axis.first[SOURCE] != 0 || axis.first[TARGET] != 0;
            if (pass == 0 ? axis.length > 1 : axis.length == 1 && has_offset) {
                made.axes[made.axis_count++] = axis;
                made.count *= axis.length;
            }
        }
    return made;
}

bool plait_add_box_piece(piece_stage *found, direction way, piece made, axis_order walk,
                         const box ends[2])
{
    for (int i = ROW; i <= COL; i++) {
        const int k = walk.axes[i];
        made.box.end[i] = box_extent(&ends[SOURCE], k);
        made.box.common[i] = plait_plan_runs(found->plan, made.box.end[i], ends[SOURCE].begin[k],
                                             ends[TARGET].begin[k]);
        if (!made.box.common[i])
            return false;
    }
    const plane_set planes = planes_of(walk, ends);
    if (planes.axis_count > 0) {
        plane_set *const kept = plait_pool_take(&found->plan->memory, 1, sizeof *kept);
        if (!kept)
            return false;
        *kept = planes;
        made.planes = kept;
    }
    made.contributions = 1;
    return plait_stage_add_piece(found, way, &made);
}

region plait_dense_region(byte *data, plait_type type, const int64_t *counts, int inner)
{
    region made = {.type = type};
    made.data = data;
    int64_t stride = size_of(type);
    for (int i = 0; i < MOST_AXES; i++) {
        const int axis = i < PLANE && inner == COL ? !i : i;
        made.stride[axis] = stride;
        stride *= counts[axis];
    }
    return made;
}

/* ---- Binding ---- */

static bound_tensor bound_to(const tensor_list *given, int index, axis_order walk)
{
    const plait_tensor *const t = used_tensor(given, index);
    bound_tensor made = {.array = {t->data, .type = t->type},
                         .mesh = given_tensor(given, index)->mesh,
                         .storage = t->storage_};
    for (int i = 0; i < MOST_AXES; i++) {
        made.array.stride[i] = t->strides[walk.axes[i]] * size_of(t->type);
        made.counts[i] = t->count[walk.axes[i]];
    }
    if (!given->ghosts)
        made.factor =
            index % 2 == SOURCE ? given->moves[index / 2].alpha : given->moves[index / 2].beta;
    return made;
}

plait_status plait_tensors_bind(tensor_plan *self, const tensor_list *given, int which)
{
    tensor_binding *const bound = &self->bindings[which];
    if (!bound->tensors)
        bound->tensors = plait_pool_take(&self->plan.memory, self->count, sizeof(bound_tensor));
    if (!bound->tensors)
        return plait_no_memory("the plan");
    bound->holds = self->plan.conditions.persistent;
    for (int i = 0; i < self->count; i++) {
        bound->tensors[i] = bound_to(given, i, self->walks[i]);
        if (bound->holds)
            plait_mesh_hold(bound->tensors[i].mesh);
        if (bound->holds && bound->tensors[i].storage)
            bound->tensors[i].storage->holds++;
    }
    return plait_tensors_find_overlaps(given, bound->tensors);
}

plait_status plait_tensors_bind_buffer(tensor_plan *self, int which, int64_t bytes,
                                       const char *purpose)
{
    memory_block *const buffer = &self->bindings[which].buffer;
    if (bytes == 0)
        return PLAIT_OK;
    *buffer = plait_memory_block_if_free(bytes);
    self->plan.bound_bytes[which] = buffer->bytes;
    return buffer->data ? PLAIT_OK : plait_no_memory(purpose);
}

void plait_tensors_unbind(plait_plan *plan, int which)
{
    tensor_plan *const self = (tensor_plan *)plan;
    tensor_binding *const bound = &self->bindings[which];
    if (bound->buffer.data)
        plait_memory_block_release(&bound->buffer);
    for (int i = 0; bound->holds && i < self->count; i++) {
        if (bound->tensors[i].storage)
            plait_storage_release(bound->tensors[i].storage);
        plait_mesh_release(bound->tensors[i].mesh);
    }
    bound->holds = false;
    plan->bound_bytes[which] = 0;
}
