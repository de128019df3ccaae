/* Irregular axes and tilings. Their lists stay with the mesh, so descriptors remain values. */
#include "dist/cuts.h"

#include "dist/dist.h"

#include <stdlib.h>

static const char no_memory[] = "there is no memory left for the layout's lists";

plait_fault plait_no_memory_fault(void)
{
    return (plait_fault){no_memory, 0, 0};
}

plait_status plait_fault_report(plait_fault fault)
{
    if (!fault.format)
        return PLAIT_OK;
    return plait_fail(fault.format == no_memory ? PLAIT_ERR_MEMORY : PLAIT_ERR_ARGUMENT,
                      fault.format, (long long)fault.value, (long long)fault.limit);
}

static void *find_kept(const plait_mesh *mesh, uint64_t key)
{
    interned *kept = mesh->interned_tables;
    while (kept && kept->key != key)
        kept = kept->next;
    return kept;
}

static void *keep(plait_mesh *mesh, uint64_t key, size_t bytes)
{
    interned *const kept = calloc(1, bytes);
    if (kept) {
        *kept = (interned){mesh->interned_tables, key};
        mesh->interned_tables = kept;
    }
    return kept;
}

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

static void index_cuts(plait_cuts *self, int64_t parts, const int64_t *cuts, const int *owners)
{
    const int64_t pieces = self->pieces;
    self->starts = (int64_t *)(self + 1);
    self->owners = self->starts + pieces + 1;
    self->before = self->owners + pieces;
    self->by_part = self->before + pieces;
    self->firsts = self->by_part + pieces;
    memcpy(self->starts, cuts, (size_t)(pieces + 1) * sizeof *cuts);

    /* A counting sort: firsts[part] runs down from the part's end to its start. */
    for (int64_t i = 0; i < pieces; i++) {
        self->owners[i] = owners ? owners[i] : i;
        self->firsts[self->owners[i]]++;
    }
    for (int64_t part = 0; part < parts; part++)
        self->firsts[part + 1] += self->firsts[part];
    for (int64_t i = pieces - 1; i >= 0; i--)
        self->by_part[--self->firsts[self->owners[i]]] = i;

    for (int64_t k = 1; k < pieces; k++) {
        const int64_t earlier = self->by_part[k - 1];
        const int64_t piece = self->by_part[k];
        if (self->owners[earlier] == self->owners[piece])
            self->before[piece] = self->before[earlier] + cuts[earlier + 1] - cuts[earlier];
    }
}

plait_axis plait_axis_cut(plait_mesh *mesh, int64_t parts, int64_t pieces, const int64_t *cuts,
                          const int *owners)
{
    const plait_fault fault = check_cuts(parts, pieces, cuts, owners);
    if (fault.format)
        return faulty_axis(fault.format, fault.value, fault.limit);
    uint64_t key = hash_step(hash_step(0, parts), pieces);
    for (int64_t i = 0; i < pieces; i++)
        key = hash_step(hash_step(key, cuts[i + 1]), owners ? owners[i] : i);

    plait_cuts *self = find_kept(mesh, key);
    if (!self) {
        self = keep(mesh, key, sizeof *self + (size_t)(4 * pieces + parts + 2) * sizeof(int64_t));
        if (!self)
            return faulty_axis(no_memory, 0, 0);
        self->mesh = mesh;
        self->pieces = pieces;
        index_cuts(self, parts, cuts, owners);
    }
    return (plait_axis){
        .length = cuts[pieces], .over = PLAIT_WHOLE, .parts_ = parts, .cuts_ = self};
}

plait_axis plait_cut(plait_mesh *mesh, plait_over over, int64_t pieces, const int64_t *cuts,
                     const int *owners)
{
    if (!mesh)
        return faulty_axis("the mesh of an irregular axis is NULL", 0, 0);
    if (over != PLAIT_WHOLE && plait_over_uses(over) == 0)
        return plait_cyclic(over, 0, 1, 0); /* which plait_layout refuses, with the reason */
    plait_axis axis = plait_axis_cut(mesh, plait_over_parts(mesh, over), pieces, cuts, owners);
    axis.over = over;
    return axis;
}

plait_axis plait_slabs(plait_mesh *mesh, plait_over over, int64_t length)
{
    if (!mesh)
        return plait_cut(mesh, over, 0, NULL, NULL); /* which remembers the fault */
    if (length < 0 || length > LARGEST_EXTENT)
        return plait_whole(length); /* which plait_layout refuses, with the reason */
    const int64_t parts = plait_over_parts(mesh, over);
    if (length % parts == 0)
        return plait_cyclic(over, length, max64(1, length / parts), 0);
    int64_t *const cuts = malloc((size_t)(parts + 1) * sizeof *cuts);
    if (!cuts)
        return faulty_axis(no_memory, 0, 0);
    for (int64_t i = 0; i <= parts; i++)
        cuts[i] = i * (length / parts) + min64(i, length % parts);
    const plait_axis axis = plait_cut(mesh, over, parts, cuts, NULL);
    free(cuts);
    return axis;
}

static const plait_tiling *tiling_of(plait_mesh *mesh, const plait_cuts *rows,
                                     const plait_cuts *cols, const int *owners)
{
    const int64_t tiles = rows->pieces * cols->pieces;
    uint64_t key = hash_step(rows->kept.key, (int64_t)cols->kept.key);
    for (int64_t i = 0; i < tiles; i++)
        key = hash_step(key, owners[i]);
    plait_tiling *self = find_kept(mesh, key);
    if (self)
        return self;
    int64_t *const shares = calloc((size_t)mesh_size(mesh), sizeof *shares);
    self = shares ? keep(mesh, key, sizeof *self + (size_t)tiles * sizeof(coords)) : NULL;
    for (int64_t i = 0; self && i < tiles; i++) {
        const int64_t *const top = &rows->starts[i % rows->pieces];
        const int64_t *const left = &cols->starts[i / rows->pieces];
        int64_t *const share = &shares[owners[i]];
        *share = capped_sum(*share, capped_product(top[1] - top[0], left[1] - left[0]));
        self->largest_share = max64(self->largest_share, *share);
        self->tile_rows = rows->pieces;
        self->tile_count = tiles;
        self->owners[i] = mesh_coords_in_order(mesh, owners[i]);
    }
    free(shares);
    return self;
}

plait_dist plait_tiled(plait_mesh *mesh, int64_t tile_rows, const int64_t *row_cuts,
                       int64_t tile_cols, const int64_t *col_cuts, const int *owners)
{
    if (!mesh)
        return faulty_dist(mesh, (plait_fault){"the mesh is NULL", 0, 0});
    const int64_t tiles = capped_product(max64(0, tile_rows), max64(0, tile_cols));
    if (tiles > INT32_MAX)
        return faulty_dist(mesh, (plait_fault){"there are %lld x %lld tiles, but at most 2^31 - 1 "
                                               "are allowed",
                                               tile_rows, tile_cols});
    const plait_axis rows = plait_axis_cut(mesh, max64(1, tile_rows), tile_rows, row_cuts, NULL);
    const plait_axis cols = plait_axis_cut(mesh, max64(1, tile_cols), tile_cols, col_cuts, NULL);
    if (!rows.cuts_ || !cols.cuts_)
        return faulty_dist(mesh, rows.cuts_ ? cols.fault_ : rows.fault_);
    if (!owners && tiles > 0)
        return faulty_dist(mesh, (plait_fault){"owners is NULL", 0, 0});
    for (int64_t i = 0; i < tiles; i++)
        if (owners[i] < 0 || owners[i] >= mesh_size(mesh))
            return faulty_dist(mesh, (plait_fault){"owners[%lld] is %lld, which is not in the mesh",
                                                   i, owners[i]});
    const plait_tiling *const tiling = tiling_of(mesh, rows.cuts_, cols.cuts_, owners);
    if (!tiling)
        return faulty_dist(mesh, plait_no_memory_fault());
    return (plait_dist){.mesh = mesh,
                        .rows = rows.length,
                        .cols = cols.length,
                        .axis_ = {rows, cols},
                        .owner_ = {PLAIT_ALL, PLAIT_ALL},
                        .tiling_ = tiling};
}
