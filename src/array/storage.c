/* Allocating and freeing arrays. */
#include "array/storage.h"

#include "base/free_memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* Asking the system what is free takes longer than allocating a smaller share. */
enum { CHECKED_FROM = 16 * MIB };

/* Lays a position's cells out from `data` on, or with NULL only measures them. */
static int64_t lay_out(const plait_array *a, coords place, void *data, plait_tile *tiles)
{
    const plait_dist *const dist = &a->dist;
    int64_t bytes = 0;
    cell held;
    for (int64_t cursor = 0; plait_next_cell(dist, place, &cursor, &held);) {
        const int64_t rows = plait_axis_count(&dist->axis_[ROW], held.part[ROW]);
        const int64_t cols = plait_axis_count(&dist->axis_[COL], held.part[COL]);
        if (data && dist->tiling_)
            tiles[plait_tile_index(dist, held)] = (plait_tile){(byte *)data + bytes, 1, rows};
        bytes = capped_sum(bytes, capped_product(capped_product(rows, cols), size_of(a->type)));
    }
    return bytes;
}

static plait_status check_layout(const plait_dist *dist)
{
    TRY(plait_dist_check(*dist));
    if (dist->diagonal_)
        return plait_fail(PLAIT_ERR_ARGUMENT, "dist is a diagonal, which only a matrix can store");
    if (dist->tiling_ && (dist->swapped_ || dist->axis_[ROW].align || dist->axis_[COL].align))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "dist is a view of tiles; make it with plait_tiled instead");
    return PLAIT_OK;
}

/* Every rank of a machine adds up all its shares, before any of them allocates. */
static plait_status check_room(const plait_array *a)
{
    const plait_mesh *const mesh = a->dist.mesh;
    const context *const owner = mesh->context;
    if (plait_dist_largest_share(&a->dist) < CHECKED_FROM / size_of(a->type))
        return PLAIT_OK;
    int64_t bytes = 0;
    for (int number = 0; number < mesh_size(mesh); number++) {
        const int rank = mesh->ranks[number];
        if (owner->localities[rank].machine == owner->localities[owner->rank].machine)
            bytes = capped_sum(bytes, lay_out(a, mesh_coords_of(mesh, rank), NULL, NULL));
    }
    const int64_t available = min64(plait_memory_available(), LARGEST_EXTENT);
    if (bytes <= available)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_MEMORY,
                      "an array of %" PRId64 " x %" PRId64 " needs %s%" PRId64
                      " MiB on one machine, which has %" PRId64 " MiB free",
                      a->dist.rows, a->dist.cols, bytes == INT64_MAX ? "over " : "", bytes / MIB,
                      available / MIB);
}

static plait_status allocate(plait_array *a)
{
    plait_mesh *const mesh = a->dist.mesh;
    const int64_t tiles = a->dist.tiling_ ? a->dist.tiling_->tile_count : 0;
    plait_storage *const storage = calloc(1, sizeof *storage + (size_t)tiles * sizeof(plait_tile));
    if (!storage)
        return plait_no_memory("the array");
    plait_mesh_retain(mesh);
    a->storage_ = storage;
    a->owning_ = true;
    storage->memory = plait_node_allocate(&mesh->context->node, lay_out(a, mesh->here, NULL, NULL));
    if (!storage->memory.data)
        return plait_no_memory("the array");
    if (a->dist.tiling_) {
        lay_out(a, mesh->here, storage->memory.data, storage->tiles);
        a->tiles_ = storage->tiles;
    } else {
        a->data = storage->memory.data;
        a->col_stride = max64(1, plait_local_rows(a->dist));
    }
    return PLAIT_OK;
}

static void list_array(signature *facts, const void *array)
{
    plait_array_list(facts, NULL, array);
}

static plait_status create(const char *call, plait_array *made, bool wanted)
{
    TRY(plait_blame(plait_mesh_check(made->dist.mesh), call));
    const group *const members = &made->dist.mesh->members;
    plait_status verdict =
        wanted ? check_layout(&made->dist) : plait_fail(PLAIT_ERR_ARGUMENT, "array is NULL");
    if (members->me == PLAIT_NONE)
        return plait_blame(verdict == PLAIT_OK ? allocate(made) : verdict, call);
    if (verdict == PLAIT_OK)
        verdict = check_room(made);
    TRY(plait_agree_on(members, &(collective_call){call, verdict, list_array, made, 0}, NULL));
    return plait_agree_on(members, &(collective_call){.call = call, .verdict = allocate(made)},
                          NULL);
}

plait_status plait_array_create(plait_dist dist, plait_type type, plait_array *array)
{
    plait_array made = plait_array_blank(dist, type);
    const plait_status status = create(__func__, &made, array != NULL);
    if (status != PLAIT_OK) {
        plait_array_free(&made);
        made = plait_array_blank(
            faulty_dist(dist.mesh, (plait_fault){"plait_array_create failed to make it", 0, 0}),
            type);
    }
    if (array)
        *array = made;
    return status;
}

void plait_array_free(plait_array *array)
{
    if (!array || !array->owning_)
        return;
    plait_mesh *const mesh = array->dist.mesh;
    plait_node_free(&mesh->context->node, &array->storage_->memory);
    free(array->storage_);
    /* While others keep the mesh alive, a call with this array can still fail on all ranks. */
    const plait_fault freed = {"it has been freed", 0, 0};
    *array = plait_array_blank(faulty_dist(mesh->users > 1 ? mesh : NULL, freed), array->type);
    plait_mesh_free(mesh);
}
