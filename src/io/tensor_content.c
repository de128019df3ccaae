#include "io/content.h"

#include "tensor/tensor.h"

#include <string.h>

_Static_assert((int)PLAIT_MOST_AXES == (int)MOST_FILE_AXES, "every tensor has a file");

static plait_status copy_slabs(const content *self, const window *part, direction way,
                               plait_tensor slabs)
{
    const plait_tensor view = plait_tensor_view(*self->tensor, part->first, part->count);
    return way == TO_SLABS ? plait_tensor_copy(view, slabs) : plait_tensor_copy(slabs, view);
}

static plait_status copy_tensor_window(const io_call *call, const content *self, const window *part,
                                       direction way, plait_type type, void *slab)
{
    int64_t strides[MOST_FILE_AXES];
    int64_t stride = 1;
    for (int n = 0; n < self->shape.axes; n++) {
        const int k = nth_fastest(&self->shape, part->order, n);
        strides[k] = stride;
        stride *= k == part->axis ? part->slab_count : part->count[k];
    }
    plait_boxes *boxes = NULL;
    plait_status status = plait_io_agree(
        call, plait_boxes_slabs(call->mesh, self->shape.axes, part->count, part->axis, &boxes));
    if (status == PLAIT_OK)
        status =
            plait_blame(copy_slabs(self, part, way, plait_tensor_wrap(boxes, type, slab, strides)),
                        call->label);
    plait_boxes_free(boxes);
    return status;
}

static int64_t tensor_index(const content *self, int axis, int64_t local)
{
    return self->tensor->first[axis] + local;
}

static void list_tensor(signature *fields, const void *tensor)
{
    plait_tensor_list(fields, "t", tensor);
}

plait_status plait_content_of_tensor(const char *name, const plait_tensor *t, bool written,
                                     content *made)
{
    plait_mesh *const mesh = tensor_mesh(t);
    const plait_status verdict = plait_tensor_operand_check("t", t, written);
    if (!mesh)
        return plait_blame(verdict, name);
    *made = (content){.operand = plait_io_mesh_operand(mesh)};
    if (plait_mesh_rank(mesh) == PLAIT_NONE)
        return PLAIT_OK;
    TRY(plait_agree_on(&mesh->members, &(collective_call){name, verdict, list_tensor, t, 0}, NULL));

    made->type = t->type;
    made->shape.axes = t->axes;
    made->share = (share){.box.axes = t->axes, .data = t->data, .is_plain = true};
    memcpy(made->shape.lengths, t->lengths, sizeof t->lengths);
    memcpy(made->share.box.lengths, t->count, sizeof t->count);
    memcpy(made->share.strides, t->strides, sizeof t->strides);
    made->operand.written = written;
    made->tensor = t;
    made->copy_window = copy_tensor_window;
    made->global_index = tensor_index;
    return PLAIT_OK;
}
