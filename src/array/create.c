/* Allocating and freeing arrays. */
#include "base/free_memory.h"
#include "dist/array.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t cell_bytes(const plait_array *a, cell which)
{
    const int64_t rows = plait_axis_count(&a->dist.axis_[ROW], which.part[ROW]);
    const int64_t cols = plait_axis_count(&a->dist.axis_[COL], which.part[COL]);
    return capped_product(capped_product(rows, cols), size_of(a->type));
}

/* Puts the rank's cells one after the other, and returns their bytes. */
static int64_t lay_out(const plait_array *a, int64_t *tile_offsets)
{
    int64_t bytes = 0;
    cell held;
    for (int64_t cursor = 0; plait_next_cell(&a->dist, a->dist.mesh->here, &cursor, &held);) {
        if (tile_offsets)
            tile_offsets[plait_tile_index(&a->dist, held)] = bytes;
        bytes = capped_sum(bytes, cell_bytes(a, held));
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

/* What the array takes from each of the caller's memory_limits. */
static void add_up_needs(const plait_array *a, int64_t needs[1 + CGROUP_LEVELS])
{
    const plait_dist *const dist = &a->dist;
    const plait_mesh *const mesh = dist->mesh;
    const int64_t height = dist->axis_[ROW].parts_;
    for (int64_t i = 0; i < height * dist->axis_[COL].parts_; i++) {
        const cell each = {{i % height, i / height}};
        const coords holders = plait_cell_holders(dist, each);
        for (int h = 0; h < scope_size(mesh, holders); h++) {
            const int rank = mesh_rank_at(mesh, scope_member(mesh, holders, h));
            const int limits = mesh->context->localities[rank].common_limits;
            const int64_t bytes = limits > 0 ? cell_bytes(a, each) : 0;
            for (int k = 0; k < limits; k++)
                needs[k] = capped_sum(needs[k], bytes);
        }
    }
}

/* Ranks that draw on one limit add up their shares, before any of them allocates. */
static plait_status check_room(const plait_array *a)
{
    if (plait_dist_largest_share(&a->dist) < ceil_div(SHARE_CHECKED_FROM, size_of(a->type)))
        return PLAIT_OK;
    int64_t needs[1 + CGROUP_LEVELS] = {0};
    add_up_needs(a, needs);
    char shape[2 * sizeof "1152921504606846976 x "];
    (void)snprintf(shape, sizeof shape, "%" PRId64 " x %" PRId64, a->dist.rows, a->dist.cols);
    return plait_memory_check_needs("an array", shape, needs);
}

static plait_status allocate(plait_array *a)
{
    plait_storage *const storage = plait_storage_create(&a->dist);
    if (!storage)
        return plait_no_memory("the array");
    a->storage_ = storage;
    a->storage_serial_ = serial_of(&storage->life);
    a->owning_ = true;
    if (a->dist.tiling_) {
        storage->tile_offsets = calloc((size_t)a->dist.tiling_->tile_count + 1, sizeof(int64_t));
        if (!storage->tile_offsets)
            return plait_no_memory("the array");
    }
    storage->memory =
        plait_node_allocate(&a->dist.mesh->context->node, lay_out(a, storage->tile_offsets));
    if (!storage->memory.data)
        return plait_no_memory("the array");
    if (a->dist.tiling_) {
        storage->first_tile.data = storage->memory.data;
        a->tiles_ = &storage->first_tile;
    } else {
        a->data = storage->memory.data;
        a->col_stride = max64(1, plait_local_rows(a->dist));
    }
    return PLAIT_OK;
}

static void list_array(signature *fields, const void *array)
{
    plait_array_list(fields, NULL, array);
}

static plait_status create(const char *call, plait_array *made, bool wanted)
{
    TRY(plait_blame(plait_mesh_check(dist_mesh(&made->dist)), call));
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
            faulty_dist(dist_mesh(&dist),
                        (plait_fault){"plait_array_create failed to make it", 0, 0}),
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
    if (storage_is_alive(array)) {
        array->storage_->life.serial = ENDED;
        plait_storage_release(array->storage_);
    }
    const plait_fault freed = {"it has been freed", 0, 0};
    *array = plait_array_blank(faulty_dist(dist_mesh(&array->dist), freed), array->type);
}
