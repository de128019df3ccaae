#include "groups/encoding.h"

#include <plait/groups.h>
#include <stdlib.h>

/* Where the lists lie in an encoding. */
typedef struct contents {
    int64_t *cuts[2];
    int *owners[2], *tile_owners, *ranks;
} contents;

static int64_t length_of(int64_t count)
{
    return max64(0, count);
}

static int64_t bytes_of(const encoding *self)
{
    const int64_t cuts = self->pieces[ROW] + self->pieces[COL] + 2;
    const int64_t numbers = length_of(self->pieces[ROW]) + length_of(self->pieces[COL]) +
                            length_of(self->tiles) +
                            self->extent[MESH_ROW] * self->extent[MESH_COL];
    return (int64_t)sizeof *self + cuts * (int64_t)sizeof(int64_t) + numbers * (int64_t)sizeof(int);
}

static contents contents_of(encoding *self)
{
    contents found = {.cuts = {self->lists, self->lists + self->pieces[ROW] + 1}};
    found.owners[ROW] = (int *)(found.cuts[COL] + self->pieces[COL] + 1);
    found.owners[COL] = found.owners[ROW] + length_of(self->pieces[ROW]);
    found.tile_owners = found.owners[COL] + length_of(self->pieces[COL]);
    found.ranks = found.tile_owners + length_of(self->tiles);
    return found;
}

int *plait_encoded_ranks(encoding *self)
{
    return contents_of(self).ranks;
}

/* Positions are numbered as on `numbering`. */
static encoding *encode(const plait_array *a, const plait_mesh *numbering)
{
    const plait_dist *const dist = &a->dist;
    const plait_cuts *const cuts[] = {(const plait_cuts *)axis_list(&dist->axis_[ROW]),
                                      (const plait_cuts *)axis_list(&dist->axis_[COL])};
    const encoding head = {
        .array = *a,
        .extent = {numbering->extent[MESH_ROW], numbering->extent[MESH_COL]},
        .order = numbering->order,
        .pieces = {cuts[ROW] ? cuts[ROW]->pieces : -1, cuts[COL] ? cuts[COL]->pieces : -1},
        .tiles = dist->tiling_ ? dist->tiling_->tile_count : -1};
    encoding *const self = malloc((size_t)bytes_of(&head));
    if (!self)
        return NULL;
    *self = head;
    self->bytes = bytes_of(self);
    const contents lists = contents_of(self);
    for (int k = ROW; k <= COL; k++)
        for (int64_t i = 0; cuts[k] && i <= cuts[k]->pieces; i++) {
            lists.cuts[k][i] = cuts[k]->starts[i];
            if (i < cuts[k]->pieces)
                lists.owners[k][i] = (int)plait_piece_part(&dist->axis_[k], i);
        }
    for (int64_t i = 0; dist->tiling_ && i < self->tiles; i++)
        lists.tile_owners[i] =
            number_at(numbering, mesh_coords_in_order(dist->mesh, dist->tiling_->owners[i]));
    for (int i = 0; i < mesh_size(numbering); i++)
        lists.ranks[i] = rank_numbered(numbering, i);
    return self;
}

encoding *plait_array_encode(const plait_array *a)
{
    return encode(a, a->dist.mesh);
}

/* Points an axis, which may be a view, to the list of another. */
static void use_list(plait_axis *axis, const plait_axis *whole)
{
    axis->cuts_ = whole->cuts_;
    axis->cuts_serial_ = whole->cuts_serial_;
}

static plait_dist decode_tiles(encoding *self, plait_dist dist)
{
    const contents lists = contents_of(self);
    const int down = dist.swapped_;
    const plait_dist whole = plait_tiled(dist.mesh, self->pieces[down], lists.cuts[down],
                                         self->pieces[!down], lists.cuts[!down], lists.tile_owners);
    use_list(&dist.axis_[down], &whole.axis_[ROW]);
    use_list(&dist.axis_[!down], &whole.axis_[COL]);
    dist.tiling_ = whole.tiling_;
    dist.tiling_serial_ = whole.tiling_serial_;
    return dist_is_sound(&whole) ? dist : whole;
}

static plait_dist decode_axes(encoding *self, plait_dist dist)
{
    const contents lists = contents_of(self);
    plait_fault fault = {0};
    for (int k = ROW; k <= COL; k++) {
        plait_axis *const axis = &dist.axis_[k];
        if (self->pieces[k] >= 0) {
            const plait_axis whole = plait_axis_cut(dist.mesh, axis->parts_, self->pieces[k],
                                                    lists.cuts[k], lists.owners[k]);
            use_list(axis, &whole);
            fault = whole.cuts_ ? fault : whole.fault_;
        } else if (axis->cuts_) { /* whose address is another in each process */
            axis->cuts_ = &plait_even_slabs;
        }
    }
    if (!fault.format)
        return dist;
    plait_dist_free(&dist);
    return faulty_dist(dist.mesh, fault);
}

plait_dist plait_dist_decode(encoding *self, plait_mesh *mesh)
{
    plait_dist dist = self->array.dist;
    dist.mesh = mesh;
    dist.mesh_serial_ = serial_of(&mesh->life);
    return self->tiles >= 0 ? decode_tiles(self, dist) : decode_axes(self, dist);
}

plait_dist plait_dist_on(plait_dist dist, plait_mesh *mesh)
{
    if (!mesh_is_alive(mesh))
        return faulty_dist(NULL, mesh_fault(mesh));
    if (!dist_is_sound(&dist))
        return faulty_dist(mesh, dist.mesh || dist.fault_.format
                                     ? plait_dist_fault(&dist)
                                     : (plait_fault){"dist has no mesh", 0, 0});
    const int *const shape = dist.mesh->extent;
    if (memcmp(shape, mesh->extent, sizeof mesh->extent) != 0)
        return faulty_dist(mesh, (plait_fault){"the layout needs a mesh of %lld x %lld",
                                               shape[MESH_ROW], shape[MESH_COL]});
    encoding *const written = encode(&(plait_array){.dist = dist}, mesh);
    if (!written)
        return faulty_dist(mesh, plait_no_memory_fault());
    const plait_dist moved = plait_dist_decode(written, mesh);
    free(written);
    return moved;
}
