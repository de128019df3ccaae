/*
 * A tensor is a window of its boxes, with permuted axes: its axis k is their axis axis_[k], from
 * the index origin_[k] on. Everything here speaks in the tensor's own axes and indices. An
 * allocated tensor has room for ghosts_[a] layers along axis a of the boxes.
 */
#ifndef PLAIT_TENSOR_PRIVATE_H
#define PLAIT_TENSOR_PRIVATE_H

#include "dist/array.h"
#include "tensor/boxes.h"
#include "tensor/strides.h"

#include <plait/tensor.h>

/* NULL once the mesh has been freed. */
static inline plait_mesh *tensor_mesh(const plait_tensor *t)
{
    return t->mesh && serial_of(&t->mesh->life) == t->mesh_serial_ ? t->mesh : NULL;
}

/* Why a tensor cannot be used; no format if it can. Only then may its boxes be read. */
plait_fault plait_tensor_fault(const plait_tensor *t);
/* Fails, naming the tensor, if it is faulty or cannot be used in this way. */
plait_status plait_tensor_operand_check(const char *name, const plait_tensor *t, bool written);

/* A tensor without storage yet, which is enough for planning. */
plait_tensor plait_tensor_blank(const plait_boxes *boxes, plait_type type);
/* It keeps the mesh, so that a call with it can still fail on all ranks. */
plait_tensor plait_faulty_tensor(const plait_tensor *t, plait_fault fault);

/* Lists what must be equal on all ranks. The boxes must be known, as for the next three. */
void plait_tensor_list(signature *fields, const char *name, const plait_tensor *t);

box plait_tensor_box_of(const plait_tensor *t, int rank);
/* Visits the boxes that meet `within`, which may reach beyond the tensor. */
bool plait_tensor_visit(const plait_tensor *t, const box *within, box_visitor *visit, void *data);
box_bound plait_tensor_largest(const plait_tensor *t);

static inline box tensor_whole(const plait_tensor *t)
{
    return box_from(MOST_AXES, NULL, t->lengths);
}

static inline box tensor_own_box(const plait_tensor *t)
{
    box made;
    for (int k = 0; k < MOST_AXES; k++) {
        made.begin[k] = t->first[k];
        made.end[k] = t->first[k] + t->count[k];
    }
    return made;
}

/* The elements from data to a global index, which may be that of a ghost. */
static inline int64_t tensor_offset(const plait_tensor *t, const int64_t *index)
{
    int64_t offset = 0;
    for (int k = 0; k < t->axes; k++)
        offset += (index[k] - t->first[k]) * t->strides[k];
    return offset;
}

/* The indices that an allocated tensor has memory for on this rank. In tensor_storage.c. */
box plait_tensor_room(const plait_tensor *t);

/* The layout of a tensor whose lengths are 1 from its third axis on. In as_array.c. */
plait_dist plait_tensor_dist(const plait_tensor *t);

/* The notation, short enough for an error. In tensor_notation.c. */
caption plait_tensor_caption(const plait_tensor *t);

#endif
