/* Keeping alive what an array points to. */
#include "dist/array.h"

#include <stdlib.h>

static recycler unused = {.size = sizeof(plait_storage)};

static void retain_dist(const plait_dist *dist)
{
    plait_mesh_hold(dist->mesh);
    plait_interned_retain(dist->tiling_ ? &dist->tiling_->kept : NULL);
    for (int k = ROW; k <= COL; k++)
        plait_interned_retain(axis_list(&dist->axis_[k]));
}

static void release_dist(const plait_dist *dist)
{
    plait_interned_release(dist->tiling_ ? &dist->tiling_->kept : NULL);
    for (int k = ROW; k <= COL; k++)
        plait_interned_release(axis_list(&dist->axis_[k]));
    plait_mesh_release(dist->mesh);
}

plait_storage *plait_storage_create(const plait_dist *dist)
{
    plait_storage *const self = plait_lifetime_begin(&unused);
    if (self) {
        self->holds = 1;
        self->dist = *dist;
        retain_dist(dist);
    }
    return self;
}

void plait_storage_release(plait_storage *self)
{
    if (--self->holds > 0)
        return;
    plait_node_free(&self->dist.mesh->context->node, &self->memory);
    free(self->tile_offsets);
    release_dist(&self->dist);
    plait_recycle(&unused, &self->life);
}

void plait_array_retain(const plait_array *a)
{
    retain_dist(&a->dist);
    if (a->storage_)
        a->storage_->holds++;
}

void plait_array_release(const plait_array *a)
{
    if (a->storage_)
        plait_storage_release(a->storage_);
    release_dist(&a->dist);
}
