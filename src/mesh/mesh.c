/* Making and freeing meshes. */
#include "mesh/mesh.h"

#include <search.h>
#include <stdlib.h>

static recycler unused = {.size = sizeof(plait_mesh)};

plait_mesh *plait_mesh_offline(int comm_size, int rank, int rows, int cols, plait_order order,
                               const int *ranks)
{
    const int size = rows * cols;
    int *const lists = malloc((3 * (size_t)size + (size_t)comm_size) * sizeof(int));
    plait_mesh *const mesh = lists ? plait_lifetime_begin(&unused) : NULL;
    if (!mesh) {
        free(lists);
        return NULL;
    }
    int *const increasing = lists + size;
    *mesh = (plait_mesh){.life.serial = serial_of(&mesh->life),
                         .extent = {rows, cols},
                         .order = order,
                         .key = hash_step(hash_step(hash_step(0, rows), cols), order),
                         .comm_size = comm_size,
                         .ranks = lists,
                         .members = {.size = size, .ranks = increasing},
                         .spare = increasing + size,
                         .numbers = increasing + size + size,
                         .handles = 1};
    for (int i = 0; i < comm_size; i++)
        mesh->numbers[i] = PLAIT_NONE;
    for (int i = 0; i < size; i++) {
        const coords place = mesh_coords_in_order(mesh, i);
        const int number = place.at[MESH_ROW] + rows * place.at[MESH_COL];
        mesh->ranks[number] = ranks ? ranks[i] : i;
        mesh->numbers[mesh->ranks[number]] = number;
        mesh->key = hash_step(mesh->key, mesh->ranks[number]);
    }
    for (int i = 0, found = 0; i < comm_size; i++)
        if (mesh->numbers[i] != PLAIT_NONE)
            increasing[found++] = i;
    mesh->here = mesh_coords_of(mesh, rank);
    return mesh;
}

static plait_status check_arrangement(const context *owner, int rows, int cols, plait_order order,
                                      const int *ranks)
{
    if (order != PLAIT_COL_MAJOR && order != PLAIT_ROW_MAJOR)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "order is %d, but must be PLAIT_COL_MAJOR or PLAIT_ROW_MAJOR", order);
    if (rows < 1 || cols < 1 || (int64_t)rows * cols > owner->size)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "rows x cols is %d x %d, but must be at least 1 x 1 and fit %d ranks",
                          rows, cols, owner->size);
    for (int i = 0; ranks && i < rows * cols; i++)
        if (ranks[i] < 0 || ranks[i] >= owner->size)
            return plait_fail(PLAIT_ERR_ARGUMENT, "ranks[%d] is %d, but must be from 0 to %d", i,
                              ranks[i], owner->size - 1);
    return PLAIT_OK;
}

static plait_status check_distinct(const plait_mesh *mesh)
{
    for (int number = 0; number < mesh_size(mesh); number++)
        if (mesh->numbers[mesh->ranks[number]] != number)
            return plait_fail(PLAIT_ERR_ARGUMENT, "ranks names rank %d twice", mesh->ranks[number]);
    return PLAIT_OK;
}

static int by_arrangement(const void *left, const void *right)
{
    const plait_mesh *const a = left;
    const plait_mesh *const b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->order != b->order)
        return compare64(a->order, b->order);
    const int shapes = memcmp(a->extent, b->extent, sizeof a->extent);
    return shapes ? shapes : memcmp(a->ranks, b->ranks, (size_t)mesh_size(a) * sizeof *a->ranks);
}

bool plait_mesh_same(const plait_mesh *a, const plait_mesh *b)
{
    return a == b || by_arrangement(a, b) == 0;
}

/* Sets *mesh to `fresh`, which then belongs to the context, or to an equal one that is there. */
static plait_status enter(context *owner, plait_mesh *fresh, plait_mesh **mesh)
{
    TRY(check_distinct(fresh));
    plait_mesh *const *const place = tsearch(fresh, &owner->meshes, by_arrangement);
    if (!place)
        return plait_no_memory("the mesh");
    *mesh = *place;
    plait_mesh_retain(*mesh);
    if (*mesh == fresh) {
        plait_context_retain(owner);
        fresh->context = owner;
        fresh->members = plait_group_of(owner, fresh->members.size, fresh->members.ranks);
    }
    return PLAIT_OK;
}

plait_status plait_mesh_intern(context *owner, int rows, int cols, plait_order order,
                               const int *ranks, plait_mesh **mesh)
{
    TRY(check_arrangement(owner, rows, cols, order, ranks));
    plait_mesh *const fresh =
        plait_mesh_offline(owner->size, owner->rank, rows, cols, order, ranks);
    if (!fresh)
        return plait_no_memory("the mesh");
    const plait_status status = enter(owner, fresh, mesh);
    plait_mesh_free(fresh);
    return status;
}

/* What is left answers every query as a NULL mesh does. */
static void destroy_if_unused(plait_mesh *mesh)
{
    if (mesh->handles > 0 || mesh->holds > 0)
        return;
    plait_interned_free_all(mesh);
    if (mesh->context) {
        tdelete(mesh, &mesh->context->meshes, by_arrangement);
        for (unsigned varying = VARY_ROW; varying <= VARY_BOTH; varying++)
            plait_comm_drop(mesh->context, &mesh->scope_comms[varying]);
        plait_context_release(mesh->context);
    }
    free(mesh->ranks);
    *mesh = (plait_mesh){.here = {{PLAIT_NONE, PLAIT_NONE}}, .members.me = PLAIT_NONE};
    plait_recycle(&unused, &mesh->life);
}

void plait_mesh_retain(plait_mesh *mesh)
{
    mesh->handles++;
}

void plait_mesh_free(plait_mesh *mesh)
{
    if (!mesh || mesh->handles == 0)
        return;
    mesh->handles--;
    destroy_if_unused(mesh);
}

void plait_mesh_hold(plait_mesh *mesh)
{
    mesh->holds++;
}

void plait_mesh_release(plait_mesh *mesh)
{
    mesh->holds--;
    destroy_if_unused(mesh);
}

void plait_mesh_list(signature *fields, const plait_mesh *mesh)
{
    signature_add(fields, "the mesh rows", mesh->extent[MESH_ROW]);
    signature_add(fields, "the mesh cols", mesh->extent[MESH_COL]);
    signature_add_constant(fields, "the mesh order", mesh->order);
    signature_add(fields, "the mesh's ranks (as a hash)", (int64_t)mesh->key);
    signature_add_local(fields, serial_of(&mesh->life));
}

static void list_mesh(signature *fields, const void *mesh)
{
    plait_mesh_list(fields, mesh);
}

/* Collective over the context, which it releases. */
static plait_status create(const char *call, context *owner, plait_status verdict, int rows,
                           int cols, plait_order order, const int *ranks, plait_mesh **mesh)
{
    plait_mesh *made = NULL;
    if (verdict == PLAIT_OK)
        verdict = mesh ? plait_mesh_intern(owner, rows, cols, order, ranks, &made)
                       : plait_fail(PLAIT_ERR_ARGUMENT, "mesh is NULL");
    const plait_status status = plait_agree_on(
        &owner->everyone, &(collective_call){call, verdict, list_mesh, made, 0}, NULL);
    if (status == PLAIT_OK && mesh)
        *mesh = made;
    else
        plait_mesh_free(made);
    plait_context_release(owner);
    return status;
}

static plait_status choose_shape(int size, int *rows, int *cols)
{
    const int asked[] = {*rows, *cols};
    if (*rows == 0 && *cols == 0)
        *rows = near_square_rows(size);
    if (*rows > 0 && *cols == 0)
        *cols = size / *rows;
    else if (*cols > 0 && *rows == 0)
        *rows = size / *cols;
    if (*rows < 1 || (int64_t)*rows * *cols != size)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "rows x cols is %d x %d, which does not make the %d ranks of comm",
                          asked[0], asked[1], size);
    return PLAIT_OK;
}

plait_status plait_mesh_create(MPI_Comm comm, int rows, int cols, plait_order order,
                               plait_mesh **mesh)
{
    context *owner = NULL;
    if (mesh)
        *mesh = NULL;
    TRY(plait_context_acquire(__func__, comm, &owner));
    const plait_status verdict = choose_shape(owner->size, &rows, &cols);
    return create(__func__, owner, verdict, rows, cols, order, NULL, mesh);
}

plait_status plait_mesh_create_on(MPI_Comm comm, int rows, int cols, plait_order order,
                                  const int *ranks, plait_mesh **mesh)
{
    context *owner = NULL;
    if (mesh)
        *mesh = NULL;
    TRY(plait_context_acquire(__func__, comm, &owner));
    const plait_status verdict = ranks ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "ranks is NULL");
    return create(__func__, owner, verdict, rows, cols, order, ranks, mesh);
}
