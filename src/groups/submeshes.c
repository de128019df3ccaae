/*
 * Meshes from parts of another. A mesh is only a list of ranks, so each rank makes it alone; the
 * parent's ranks meet just to make sure that they all made the same.
 */
#include "groups/collectives.h"
#include "mesh/mesh.h"

#include <plait/groups.h>
#include <stdlib.h>

int plait_mesh_comm_rank(const plait_mesh *mesh, int number)
{
    return number < 0 || number >= plait_mesh_size(mesh) ? PLAIT_NONE : rank_numbered(mesh, number);
}

int plait_mesh_number_of(const plait_mesh *mesh, int comm_rank)
{
    if (!mesh || comm_rank < 0 || comm_rank >= mesh->comm_size)
        return PLAIT_NONE;
    return number_at(mesh, mesh_coords_of(mesh, comm_rank));
}

int plait_mesh_translate(const plait_mesh *from, int number, const plait_mesh *to)
{
    if (!from || !to || from->context != to->context)
        return PLAIT_NONE;
    return plait_mesh_number_of(to, plait_mesh_comm_rank(from, number));
}

/* ---- What all the calls share ---- */

typedef struct new_meshes {
    plait_mesh *parent;
    int count;
    plait_mesh **meshes;
} new_meshes;

static void list_new_meshes(signature *fields, const void *arguments)
{
    const new_meshes *const made = arguments;
    signature_add(fields, "the number of pools", made->count);
    for (int i = 0; i < made->count; i++)
        if (made->meshes[i])
            plait_mesh_list(fields, made->meshes[i]);
    fields->subject = "the parent";
    plait_mesh_list(fields, made->parent);
}

/* Clears the outputs. A count that is out of range may not be their number, and counts as 0. */
static new_meshes clear_outputs(plait_mesh *parent, int count, plait_mesh **meshes)
{
    const bool credible = meshes && count > 0 && (count == 1 || count <= plait_mesh_size(parent));
    for (int i = 0; credible && i < count; i++)
        meshes[i] = NULL;
    return (new_meshes){parent, credible ? count : 0, meshes};
}

static plait_status agree_on_meshes(const char *call, const new_meshes *made, plait_status verdict)
{
    const plait_status status = plait_members_agree(
        made->parent, &(collective_call){call, verdict, list_new_meshes, made, 0});
    for (int i = 0; status != PLAIT_OK && i < made->count; i++) {
        plait_mesh_free(made->meshes[i]);
        made->meshes[i] = NULL;
    }
    return status;
}

/* Makes a mesh of the ranks listed in parent->spare. */
static plait_status intern_listed(plait_mesh *parent, int rows, int cols, plait_mesh **mesh)
{
    if (!mesh)
        return plait_fail(PLAIT_ERR_ARGUMENT, "mesh is NULL");
    return plait_mesh_intern(parent->context, rows, cols, parent->order, parent->spare, mesh);
}

/* ---- From a list or a rectangle ---- */

static plait_status check_members(plait_mesh *parent, int count, const int *members)
{
    int *const seen = memset(parent->spare, 0, (size_t)mesh_size(parent) * sizeof *seen);
    for (int i = 0; i < count; i++) {
        if (members[i] < 0 || members[i] >= mesh_size(parent))
            return plait_fail(PLAIT_ERR_ARGUMENT, "members[%d] is %d, but must be from 0 to %d", i,
                              members[i], mesh_size(parent) - 1);
        if (seen[members[i]]++)
            return plait_fail(PLAIT_ERR_ARGUMENT, "members names %d twice", members[i]);
    }
    return PLAIT_OK;
}

static plait_status from_list(plait_mesh *parent, int rows, int cols, const int *members,
                              plait_mesh **mesh)
{
    if (rows < 1 || cols < 1 || (int64_t)rows * cols > mesh_size(parent))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "rows x cols is %d x %d, but must be at least 1 x 1 and fit the "
                          "parent's %d ranks",
                          rows, cols, mesh_size(parent));
    if (members)
        TRY(check_members(parent, rows * cols, members));
    for (int i = 0; i < rows * cols; i++)
        parent->spare[i] = rank_numbered(parent, members ? members[i] : i);
    return intern_listed(parent, rows, cols, mesh);
}

plait_status plait_mesh_sub(plait_mesh *parent, int rows, int cols, const int *members,
                            plait_mesh **mesh)
{
    const new_meshes made = clear_outputs(parent, 1, mesh);
    TRY(plait_blame(plait_mesh_check(parent), __func__));
    return agree_on_meshes(__func__, &made, from_list(parent, rows, cols, members, mesh));
}

static plait_status from_rectangle(plait_mesh *parent, int row, int col, int rows, int cols,
                                   plait_mesh **mesh)
{
    if (row < 0 || col < 0 || rows < 1 || cols < 1 || rows > parent->extent[MESH_ROW] - row ||
        cols > parent->extent[MESH_COL] - col)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the rectangle is %d x %d at (%d, %d), but must be at least 1 x 1 and "
                          "lie in the %d x %d parent",
                          rows, cols, row, col, parent->extent[MESH_ROW], parent->extent[MESH_COL]);
    const plait_mesh shape = {.extent = {rows, cols}, .order = parent->order};
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            parent->spare[number_at(&shape, (coords){{i, j}})] =
                mesh_rank_at(parent, (coords){{row + i, col + j}});
    return intern_listed(parent, rows, cols, mesh);
}

plait_status plait_mesh_rectangle(plait_mesh *parent, int row, int col, int rows, int cols,
                                  plait_mesh **mesh)
{
    const new_meshes made = clear_outputs(parent, 1, mesh);
    TRY(plait_blame(plait_mesh_check(parent), __func__));
    return agree_on_meshes(__func__, &made, from_rectangle(parent, row, col, rows, cols, mesh));
}

/* ---- Pools ---- */

static plait_status check_pools(const plait_mesh *parent, int count, plait_mesh *const *pools)
{
    if (count < 1 || count > mesh_size(parent))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "count is %d, but must be from 1 to the parent's %d ranks", count,
                          mesh_size(parent));
    return pools ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "pools is NULL");
}

static plait_status intern_pool(plait_mesh *parent, int size, plait_mesh **pool)
{
    const int rows = near_square_rows(size);
    return intern_listed(parent, rows, size / rows, pool);
}

static plait_status pools_by_count(plait_mesh *parent, int count, plait_mesh **pools)
{
    TRY(check_pools(parent, count, pools));
    for (int k = 0, next = 0; k < count; k++) {
        const int size = mesh_size(parent) / count + (k < mesh_size(parent) % count);
        for (int i = 0; i < size; i++)
            parent->spare[i] = rank_numbered(parent, next++);
        TRY(intern_pool(parent, size, &pools[k]));
    }
    return PLAIT_OK;
}

plait_status plait_mesh_pools(plait_mesh *parent, int count, plait_mesh **pools, int *mine)
{
    const new_meshes made = clear_outputs(parent, count, pools);
    if (mine)
        *mine = PLAIT_NONE;
    TRY(plait_blame(plait_mesh_check(parent), __func__));
    TRY(agree_on_meshes(__func__, &made, pools_by_count(parent, count, pools)));
    for (int k = 0; mine && k < made.count; k++)
        if (plait_mesh_rank(pools[k]) != PLAIT_NONE)
            *mine = k;
    return PLAIT_OK;
}

static plait_status pools_by_colour(const new_meshes *made, const maxima *colours)
{
    plait_mesh *const parent = made->parent;
    for (int k = 0; k < made->count; k++) {
        int size = 0;
        for (int number = 0; number < mesh_size(parent); number++)
            if (colours->values[number] == k)
                parent->spare[size++] = rank_numbered(parent, number);
        if (size > 0)
            TRY(intern_pool(parent, size, &made->meshes[k]));
    }
    return PLAIT_OK;
}

plait_status plait_mesh_split(plait_mesh *parent, int count, int colour, plait_mesh **pools)
{
    const new_meshes made = clear_outputs(parent, count, pools);
    TRY(plait_blame(plait_mesh_check(parent), __func__));
    plait_status verdict = check_pools(parent, count, pools);
    if (parent->members.me == PLAIT_NONE)
        return plait_blame(verdict, __func__);
    if (verdict == PLAIT_OK && colour != PLAIT_NONE && (colour < 0 || colour >= count))
        verdict =
            plait_fail(PLAIT_ERR_ARGUMENT, "colour is %d, but must be PLAIT_NONE or from 0 to %d",
                       colour, count - 1);
    maxima *colours = NULL;
    TRY(plait_maxima_find(parent, (collective_call){__func__, verdict, list_new_meshes, &made, 0},
                          mesh_size(parent), plait_mesh_rank(parent), colour, &colours));
    verdict = pools_by_colour(&made, colours);
    free(colours);
    return agree_on_meshes(__func__, &made, verdict);
}
