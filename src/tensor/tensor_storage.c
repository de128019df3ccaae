/* Allocating and freeing tensors. Their storage is that of arrays, so either can view the other's.
 */
#include "base/free_memory.h"
#include "tensor/tensor.h"

#include <inttypes.h>

/* A box of the tensor's boxes, with its room for ghosts. */
static box with_ghosts(const plait_tensor *t, box held)
{
    const bool empty = box_is_empty(&held);
    for (int k = 0; !empty && k < MOST_AXES; k++) {
        held.begin[k] -= t->ghosts_[k];
        held.end[k] += t->ghosts_[k];
    }
    return held;
}

box plait_tensor_room(const plait_tensor *t)
{
    const box room = with_ghosts(t, plait_own_box(t->boxes_));
    box made;
    for (int k = 0; k < MOST_AXES; k++) {
        made.begin[k] = room.begin[t->axis_[k]];
        made.end[k] = room.end[t->axis_[k]];
    }
    return box_relative_to(made, t->origin_);
}

static int64_t bytes_for(const plait_tensor *t, box held)
{
    const box room = with_ghosts(t, held);
    return capped_product(box_entries(&room), size_of(t->type));
}

static plait_status take_arguments(plait_tensor *t, const int *order, const int64_t *ghosts)
{
    TRY(plait_tensor_check(*t));
    const int wrong = order ? plait_permutation_fault(t->axes, order) : -1;
    if (wrong >= 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "order[%d] is %d, but order must name each axis once",
                          wrong, order[wrong]);
    for (int k = 0; ghosts && k < t->axes; k++) {
        if (ghosts[k] < 0 || ghosts[k] > LARGEST_EXTENT)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "ghosts[%d] is %" PRId64 ", but must be from 0 to 2^60", k,
                              ghosts[k]);
        t->ghosts_[k] = ghosts[k];
    }
    const box room = plait_tensor_room(t);
    int64_t stride = 1;
    for (int i = t->axes - 1; i >= 0; i--) {
        const int k = order ? order[i] : i;
        t->strides[k] = min64(stride, LARGEST_EXTENT / size_of(t->type));
        stride = capped_product(stride, max64(1, box_extent(&room, k)));
    }
    return PLAIT_OK;
}

/* Ranks that draw on one limit add up their shares, before any of them allocates. */
static plait_status check_room(const plait_tensor *t)
{
    const box_bound largest = plait_tensor_largest(t);
    if (bytes_for(t, box_from(MOST_AXES, NULL, largest.extent)) < SHARE_CHECKED_FROM)
        return PLAIT_OK;
    const group *const members = &t->mesh->members;
    int64_t needs[1 + CGROUP_LEVELS] = {0};
    for (int i = 0; i < members->size; i++) {
        const int rank = group_rank(members, i);
        for (int k = 0; k < members->context->localities[rank].common_limits; k++)
            needs[k] = capped_sum(needs[k], bytes_for(t, plait_box_of_rank(t->boxes_, rank)));
    }
    return plait_memory_check_needs("a tensor",
                                    plait_numbers_caption(t->axes, t->lengths, " x ").text, needs);
}

static plait_status allocate(plait_tensor *t)
{
    const plait_dist of_mesh = plait_multiscalar(t->mesh, PLAIT_ALL, PLAIT_ALL, 0, 0);
    plait_storage *const storage = plait_storage_create(&of_mesh);
    if (!storage)
        return plait_no_memory("the tensor");
    t->storage_ = storage;
    t->storage_serial_ = serial_of(&storage->life);
    t->owning_ = true;
    t->boxes_->holds++;
    const box own = tensor_own_box(t);
    storage->memory = plait_node_allocate(&t->mesh->context->node, bytes_for(t, own));
    if (!storage->memory.data)
        return plait_no_memory("the tensor");
    const box room = with_ghosts(t, own);
    t->data = storage->memory.data - tensor_offset(t, room.begin) * size_of(t->type);
    return PLAIT_OK;
}

static void list_tensor(signature *fields, const void *tensor)
{
    plait_tensor_list(fields, NULL, tensor);
}

static plait_status create(const char *call, plait_tensor *made, plait_status verdict)
{
    if (!tensor_mesh(made))
        return plait_blame(verdict, call);
    TRY(plait_blame(plait_mesh_check(made->mesh), call));
    const group *const members = &made->mesh->members;
    if (members->me == PLAIT_NONE)
        return plait_blame(verdict == PLAIT_OK ? allocate(made) : verdict, call);
    if (verdict == PLAIT_OK)
        verdict = check_room(made);
    TRY(plait_agree_on(members, &(collective_call){call, verdict, list_tensor, made, 0}, NULL));
    return plait_agree_on(members, &(collective_call){.call = call, .verdict = allocate(made)},
                          NULL);
}

plait_status plait_tensor_create(const plait_boxes *boxes, plait_type type, const int *order,
                                 const int64_t *ghosts, plait_tensor *tensor)
{
    plait_tensor made = plait_tensor_blank(boxes, type);
    const plait_status status = create(__func__, &made,
                                       tensor ? take_arguments(&made, order, ghosts)
                                              : plait_fail(PLAIT_ERR_ARGUMENT, "tensor is NULL"));
    if (status != PLAIT_OK) {
        plait_tensor_free(&made);
        made = plait_faulty_tensor(&made,
                                   (plait_fault){"plait_tensor_create failed to make it", 0, 0});
    }
    if (tensor)
        *tensor = made;
    return status;
}

void plait_tensor_free(plait_tensor *tensor)
{
    if (!tensor || !tensor->owning_)
        return;
    if (!plait_tensor_fault(tensor).format) {
        tensor->storage_->life.serial = ENDED;
        plait_storage_release(tensor->storage_);
        plait_boxes_release(tensor->boxes_);
    }
    *tensor = plait_faulty_tensor(tensor, (plait_fault){"it has been freed", 0, 0});
}
