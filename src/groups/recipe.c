#include "groups/recipe.h"

#include "dist/cuts.h"

#include <plait/groups.h>
#include <stdlib.h>

/* Where the lists lie in a recipe. */
typedef struct contents {
    int64_t *cuts[2];
    int *owners[2], *tile_owners, *ranks;
} contents;

static int64_t length_of(int64_t count)
{
    return max64(0, count);
}

static int64_t bytes_of(const recipe *self)
{
    const int64_t cuts = self->pieces[ROW] + self->pieces[COL] + 2;
    const int64_t numbers = length_of(self->pieces[ROW]) + length_of(self->pieces[COL]) +
                            length_of(self->tiles) +
                            self->extent[MESH_ROW] * self->extent[MESH_COL];
    return (int64_t)sizeof *self + cuts * (int64_t)sizeof(int64_t) + numbers * (int64_t)sizeof(int);
}

static contents contents_of(recipe *self)
{
    contents found = {.cuts = {self->lists, self->lists + self->pieces[ROW] + 1}};
    found.owners[ROW] = (int *)(found.cuts[COL] + self->pieces[COL] + 1);
    found.owners[COL] = found.owners[ROW] + length_of(self->pieces[ROW]);
    found.tile_owners = found.owners[COL] + length_of(self->pieces[COL]);
    found.ranks = found.tile_owners + length_of(self->tiles);
    return found;
}

int *plait_recipe_ranks(recipe *self)
{
    return contents_of(self).ranks;
}

/* Positions are numbered as on `numbering`. */
static recipe *write_down(const plait_array *a, const plait_mesh *numbering)
{
    const plait_dist *const dist = &a->dist;
    const plait_cuts *const cuts[] = {dist->axis_[ROW].cuts_, dist->axis_[COL].cuts_};
    const recipe head = {
        .array = *a,
        .extent = {numbering->extent[MESH_ROW], numbering->extent[MESH_COL]},
        .order = numbering->order,
        .pieces = {cuts[ROW] ? cuts[ROW]->pieces : -1, cuts[COL] ? cuts[COL]->pieces : -1},
        .tiles = dist->tiling_ ? dist->tiling_->tile_count : -1};
    recipe *const self = malloc((size_t)bytes_of(&head));
    if (!self)
        return NULL;
    *self = head;
    self->bytes = bytes_of(self);
    const contents lists = contents_of(self);
    for (int k = ROW; k <= COL; k++)
        for (int64_t i = 0; cuts[k] && i <= cuts[k]->pieces; i++) {
            lists.cuts[k][i] = cuts[k]->starts[i];
            if (i < cuts[k]->pieces)
                lists.owners[k][i] = (int)cuts[k]->owners[i];
        }
    for (int64_t i = 0; dist->tiling_ && i < self->tiles; i++)
        lists.tile_owners[i] = number_at(numbering, dist->tiling_->owners[i]);
    for (int i = 0; i < mesh_size(numbering); i++)
        lists.ranks[i] = rank_numbered(numbering, i);
    return self;
}

recipe *plait_recipe_of(const plait_array *a)
{
    return write_down(a, a->dist.mesh);
}

plait_dist plait_recipe_follow(recipe *self, plait_mesh *mesh)
{
    const contents lists = contents_of(self);
    plait_dist dist = self->array.dist;
    dist.mesh = mesh;
    for (int k = ROW; k <= COL; k++) {
        if (self->pieces[k] < 0)
            continue;
        const plait_axis axis = plait_axis_cut(mesh, dist.axis_[k].parts_, self->pieces[k],
                                               lists.cuts[k], lists.owners[k]);
        if (!axis.cuts_)
            return faulty_dist(mesh, axis.fault_);
        dist.axis_[k].cuts_ = axis.cuts_;
    }
    if (self->tiles < 0)
        return dist;
    const int down = dist.swapped_;
    const plait_dist whole = plait_tiled(mesh, self->pieces[down], lists.cuts[down],
                                         self->pieces[!down], lists.cuts[!down], lists.tile_owners);
    dist.tiling_ = whole.tiling_;
    return dist_is_sound(&whole) ? dist : whole;
}

plait_dist plait_dist_on(plait_dist dist, plait_mesh *mesh)
{
    if (!mesh)
        return faulty_dist(mesh, (plait_fault){"the mesh is NULL", 0, 0});
    if (!dist_is_sound(&dist))
        return faulty_dist(mesh, dist.fault_.format ? dist.fault_
                                                    : (plait_fault){"dist has no mesh", 0, 0});
    const int *const shape = dist.mesh->extent;
    if (memcmp(shape, mesh->extent, sizeof mesh->extent) != 0)
        return faulty_dist(mesh, (plait_fault){"the layout needs a mesh of %lld x %lld",
                                               shape[MESH_ROW], shape[MESH_COL]});
    recipe *const written = write_down(&(plait_array){.dist = dist}, mesh);
    if (!written)
        return faulty_dist(mesh, plait_no_memory_fault());
    const plait_dist moved = plait_recipe_follow(written, mesh);
    free(written);
    return moved;
}
