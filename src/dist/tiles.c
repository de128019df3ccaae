/* Making tilings, whose tables stay with the mesh as the lists of cuts do. */
#include "dist/dist.h"

#include <stdlib.h>

static recycler unused = {.size = sizeof(plait_tiling)};

/* `shares` has a zero for each rank. */
static int64_t largest_share(const plait_cuts *rows, const plait_cuts *cols, const int *owners,
                             int64_t *shares)
{
    int64_t largest = 0;
    for (const int64_t *left = cols->starts; left < cols->starts + cols->pieces; left++)
        for (const int64_t *top = rows->starts; top < rows->starts + rows->pieces; top++) {
            int64_t *const share = &shares[*owners++];
            *share = capped_sum(*share, capped_product(top[1] - top[0], left[1] - left[0]));
            largest = max64(largest, *share);
        }
    return largest;
}

/* Its content is the serial numbers of the two lists, and the owners. */
static plait_tiling *intern_tiling(plait_mesh *mesh, plait_cuts *rows, plait_cuts *cols,
                                   const int *owners)
{
    const int64_t tiles = rows->pieces * cols->pieces;
    interned wanted = {
        .kind = &unused,
        .key = hash_step(hash_step(0, (int64_t)rows->kept.key), (int64_t)cols->kept.key),
        .content_bytes = 2 * sizeof(int64_t) + (size_t)tiles * sizeof *owners,
        .needs = {&rows->kept, &cols->kept},
        .mesh = mesh};
    int64_t *const shares = calloc((size_t)mesh_size(mesh), sizeof *shares);
    int64_t *const block = wanted.block = shares ? malloc(wanted.content_bytes) : NULL;
    if (!block) {
        free(shares);
        return NULL;
    }
    block[0] = serial_of(&rows->kept.life);
    block[1] = serial_of(&cols->kept.life);
    int *const own_owners = (int *)(block + 2);
    for (int64_t i = 0; i < tiles; i++) {
        own_owners[i] = owners[i];
        wanted.key = hash_step(wanted.key, owners[i]);
    }

    bool is_new = false;
    plait_tiling *const self = plait_intern(&wanted, &is_new);
    if (is_new) {
        self->tile_rows = rows->pieces;
        self->tile_count = tiles;
        self->largest_share = largest_share(rows, cols, own_owners, shares);
        self->owners = own_owners;
    }
    free(shares);
    return self;
}

static plait_dist tile(plait_mesh *mesh, const plait_axis *rows, const plait_axis *cols,
                       const int *owners)
{
    if (!rows->cuts_ || !cols->cuts_)
        return faulty_dist(mesh, rows->cuts_ ? cols->fault_ : rows->fault_);
    const int64_t tiles = rows->cuts_->pieces * cols->cuts_->pieces;
    if (!owners && tiles > 0)
        return faulty_dist(mesh, (plait_fault){"owners is NULL", 0, 0});
    for (int64_t i = 0; i < tiles; i++)
        if (owners[i] < 0 || owners[i] >= mesh_size(mesh))
            return faulty_dist(mesh, (plait_fault){"owners[%lld] is %lld, which is not in the mesh",
                                                   i, owners[i]});
    plait_tiling *const tiling = intern_tiling(mesh, rows->cuts_, cols->cuts_, owners);
    if (!tiling)
        return faulty_dist(mesh, plait_no_memory_fault());
    return (plait_dist){.mesh = mesh,
                        .rows = rows->length,
                        .cols = cols->length,
                        .axis_ = {*rows, *cols},
                        .owner_ = {PLAIT_ALL, PLAIT_ALL},
                        .tiling_ = tiling,
                        .mesh_serial_ = serial_of(&mesh->life),
                        .tiling_serial_ = serial_of(&tiling->kept.life)};
}

plait_dist plait_tiled(plait_mesh *mesh, int64_t tile_rows, const int64_t *row_cuts,
                       int64_t tile_cols, const int64_t *col_cuts, const int *owners)
{
    if (!mesh_is_alive(mesh))
        return faulty_dist(NULL, mesh_fault(mesh));
    if (capped_product(max64(0, tile_rows), max64(0, tile_cols)) > INT32_MAX)
        return faulty_dist(mesh, (plait_fault){"there are %lld x %lld tiles, but at most 2^31 - 1 "
                                               "are allowed",
                                               tile_rows, tile_cols});
    plait_axis rows = plait_axis_cut(mesh, max64(1, tile_rows), tile_rows, row_cuts, NULL);
    plait_axis cols = plait_axis_cut(mesh, max64(1, tile_cols), tile_cols, col_cuts, NULL);
    const plait_dist made = tile(mesh, &rows, &cols, owners);
    plait_axis_free(&rows); /* the tiling holds them now */
    plait_axis_free(&cols);
    return made;
}

void plait_dist_free(plait_dist *dist)
{
    if (!dist || !(axis_list(&dist->axis_[ROW]) || axis_list(&dist->axis_[COL])))
        return;
    if (dist->tiling_ && tiling_is_alive(dist))
        plait_interned_give_up(&dist->tiling_->kept);
    for (int k = ROW; k <= COL && !dist->tiling_; k++)
        plait_axis_free(&dist->axis_[k]);
    *dist = faulty_dist(dist_mesh(dist), plait_freed_list_fault());
}
