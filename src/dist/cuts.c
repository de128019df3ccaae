/* Making irregular axes. Their lists stay with the mesh, so that axes remain values. */
#include "dist/dist.h"

#include <stdlib.h>

static recycler unused = {.size = sizeof(plait_cuts)};

static plait_fault check_cuts(int64_t parts, int64_t pieces, const int64_t *cuts, const int *owners)
{
    if (pieces < 0 || pieces > INT32_MAX)
        return (plait_fault){"the number of pieces is %lld, but must be from 0 to %lld", pieces,
                             INT32_MAX};
    if (!cuts)
        return (plait_fault){"cuts is NULL", 0, 0};
    if (cuts[0] != 0)
        return (plait_fault){"cuts[0] is %lld, but must be 0", cuts[0], 0};
    if (!owners && pieces > parts)
        return (plait_fault){"owners is NULL, but there are %lld pieces for %lld parts", pieces,
                             parts};
    for (int64_t i = 0; i < pieces; i++) {
        if (cuts[i + 1] < cuts[i] || cuts[i + 1] > LARGEST_EXTENT)
            return (plait_fault){"cuts[%lld] is %lld, which is below the cut before or above 2^60",
                                 i + 1, cuts[i + 1]};
        if (owners && (owners[i] < 0 || owners[i] >= parts))
            return (plait_fault){"owners[%lld] is %lld, which is not a part", i, owners[i]};
    }
    return (plait_fault){0};
}

/* Whether piece i belongs to part i. */
static bool are_in_order(int64_t pieces, const int *owners)
{
    for (int64_t i = 0; owners && i < pieces; i++)
        if (owners[i] != i)
            return false;
    return true;
}

/* ---- Lists ---- */

/* Fills in what finds a part's pieces, in the zeroed room that follows the owners. */
static void index_by_part(plait_cuts *self, int64_t parts)
{
    const int64_t pieces = self->pieces;
    self->by_part = self->owners + pieces;
    self->before = (void *)(self->by_part + pieces);
    self->firsts = self->before + pieces;

    /* A counting sort: firsts[part] runs down from the part's end to its start. */
    for (int64_t i = 0; i < pieces; i++)
        self->firsts[self->owners[i]]++;
    for (int64_t part = 0; part < parts; part++)
        self->firsts[part + 1] += self->firsts[part];
    for (int64_t i = pieces - 1; i >= 0; i--)
        self->by_part[--self->firsts[self->owners[i]]] = (int)i;

    for (int64_t k = 1; k < pieces; k++) {
        const int earlier = self->by_part[k - 1];
        const int piece = self->by_part[k];
        if (self->owners[earlier] == self->owners[piece])
            self->before[piece] =
                self->before[earlier] + self->starts[earlier + 1] - self->starts[earlier];
    }
}

/* Its content is the number of parts, the number of pieces, the cuts and any owners. */
static plait_cuts *intern_cuts(plait_mesh *mesh, int64_t parts, int64_t pieces, const int64_t *cuts,
                               const int *owners)
{
    const size_t cut_bytes = (size_t)(pieces + 1) * sizeof *cuts;
    const size_t owner_bytes = owners ? (size_t)pieces * sizeof *owners : 0;
    const size_t index_bytes =
        owners ? owner_bytes + (size_t)(pieces + parts + 1) * sizeof(int64_t) : 0;
    interned wanted = {.kind = &unused,
                       .key = hash_step(hash_step(0, parts), pieces),
                       .content_bytes = 2 * sizeof(int64_t) + cut_bytes + owner_bytes,
                       .mesh = mesh};
    int64_t *const block = wanted.block = calloc(1, wanted.content_bytes + index_bytes);
    if (!block)
        return NULL;
    block[0] = parts;
    block[1] = pieces;
    int64_t *const starts = memcpy(block + 2, cuts, cut_bytes);
    int *const own_owners = owners ? memcpy(starts + pieces + 1, owners, owner_bytes) : NULL;
    for (int64_t i = 0; i < pieces; i++)
        wanted.key = hash_step(hash_step(wanted.key, cuts[i + 1]), owners ? owners[i] : i);

    bool is_new = false;
    plait_cuts *const self = plait_intern(&wanted, &is_new);
    if (is_new) {
        self->pieces = pieces;
        self->starts = starts;
        self->owners = own_owners;
        if (own_owners)
            index_by_part(self, parts);
    }
    return self;
}

plait_axis plait_axis_cut(plait_mesh *mesh, int64_t parts, int64_t pieces, const int64_t *cuts,
                          const int *owners)
{
    const plait_fault fault = check_cuts(parts, pieces, cuts, owners);
    if (fault.format)
        return axis_with_fault(fault);
    plait_cuts *const list =
        intern_cuts(mesh, parts, pieces, cuts, are_in_order(pieces, owners) ? NULL : owners);
    if (!list)
        return axis_with_fault(plait_no_memory_fault());
    return (plait_axis){.length = cuts[pieces],
                        .over = PLAIT_WHOLE,
                        .parts_ = parts,
                        .cuts_ = list,
                        .cuts_serial_ = serial_of(&list->kept.life)};
}

void plait_axis_free(plait_axis *axis)
{
    if (!axis || !axis_list(axis))
        return;
    if (list_is_alive(axis))
        plait_interned_give_up(axis_list(axis));
    *axis = axis_with_fault(plait_freed_list_fault());
}

/* ---- The public forms ---- */

static bool are_even_slabs(int64_t parts, int64_t pieces, const int64_t *cuts, const int *owners)
{
    if (pieces != parts || !cuts || cuts[parts] < 0 || cuts[parts] > LARGEST_EXTENT)
        return false;
    const plait_axis even = even_slabs(parts, cuts[parts]);
    for (int64_t i = 0; i < parts; i++)
        if (cuts[i] != plait_piece_start(&even, i))
            return false;
    return are_in_order(pieces, owners);
}

static plait_fault check_mesh_of_axis(const plait_mesh *mesh)
{
    return mesh ? mesh_fault(mesh) : (plait_fault){"the mesh of an irregular axis is NULL", 0, 0};
}

plait_axis plait_cut(plait_mesh *mesh, plait_over over, int64_t pieces, const int64_t *cuts,
                     const int *owners)
{
    if (!mesh_is_alive(mesh))
        return axis_with_fault(check_mesh_of_axis(mesh));
    if (over != PLAIT_WHOLE && plait_over_uses(over) == 0)
        return plait_cyclic(over, 0, 1, 0); /* which plait_layout refuses, with the reason */
    const int64_t parts = plait_over_parts(mesh, over);
    plait_axis axis = are_even_slabs(parts, pieces, cuts, owners)
                          ? even_slabs(parts, cuts[parts])
                          : plait_axis_cut(mesh, parts, pieces, cuts, owners);
    axis.over = over;
    return axis;
}

plait_axis plait_slabs(plait_mesh *mesh, plait_over over, int64_t length)
{
    if (!mesh_is_alive(mesh))
        return axis_with_fault(check_mesh_of_axis(mesh));
    if (length < 0 || length > LARGEST_EXTENT)
        return plait_whole(length); /* which plait_layout refuses, with the reason */
    const int64_t parts = plait_over_parts(mesh, over);
    if (length % parts == 0)
        return plait_cyclic(over, length, max64(1, length / parts), 0);
    plait_axis axis = even_slabs(parts, length);
    axis.over = over;
    return axis;
}
