/* The ranks of a mesh: where they are, and their groups and communicators. */
#include "mesh/mesh.h"

int plait_mesh_rows(const plait_mesh *mesh)
{
    return mesh ? mesh->extent[MESH_ROW] : 0;
}

int plait_mesh_cols(const plait_mesh *mesh)
{
    return mesh ? mesh->extent[MESH_COL] : 0;
}

int plait_mesh_size(const plait_mesh *mesh)
{
    return mesh ? mesh_size(mesh) : 0;
}

plait_position plait_mesh_position(const plait_mesh *mesh)
{
    return mesh ? (plait_position){mesh->here.at[MESH_ROW], mesh->here.at[MESH_COL]}
                : (plait_position){PLAIT_NONE, PLAIT_NONE};
}

plait_position plait_mesh_position_of(const plait_mesh *mesh, int comm_rank)
{
    if (!mesh || comm_rank < 0 || comm_rank >= mesh->comm_size)
        return (plait_position){PLAIT_NONE, PLAIT_NONE};
    const coords place = mesh_coords_of(mesh, comm_rank);
    return (plait_position){place.at[MESH_ROW], place.at[MESH_COL]};
}

int plait_mesh_rank_at(const plait_mesh *mesh, int row, int col)
{
    if (row < 0 || row >= plait_mesh_rows(mesh) || col < 0 || col >= plait_mesh_cols(mesh))
        return PLAIT_NONE;
    return mesh_rank_at(mesh, (coords){{row, col}});
}

int plait_mesh_rank(const plait_mesh *mesh)
{
    return mesh ? number_at(mesh, mesh->here) : PLAIT_NONE;
}

int plait_mesh_machine_ranks(const plait_mesh *mesh)
{
    return mesh && mesh->context ? mesh->context->machine_ranks : 0;
}

plait_status plait_mesh_check(const plait_mesh *mesh)
{
    if (!mesh || !mesh->context)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the mesh is NULL, or has been freed");
    return plait_context_check(mesh->context);
}

static void unite(context *owner, int count, mesh_getter *get, const void *meshes)
{
    int *const ranks = owner->union_ranks;
    memset(ranks, 0, (size_t)owner->size * sizeof *ranks);
    for (int i = 0; i < count; i++) {
        const plait_mesh *const mesh = get(meshes, i);
        /* The moves of a batch mostly have the same two meshes. */
        if (i >= 2 && mesh == get(meshes, i - 2))
            continue;
        for (int number = 0; number < mesh_size(mesh); number++)
            ranks[mesh->ranks[number]] = true;
    }
    int size = 0;
    for (int rank = 0; rank < owner->size; rank++)
        if (ranks[rank])
            ranks[size++] = rank;
    owner->last_union = plait_group_of(owner, size, ranks);
}

/* Lists the serial numbers of the distinct meshes. Returns false if there are too many. */
static bool list_distinct(int count, mesh_getter *get, const void *meshes,
                          int64_t serials[REMEMBERED_UNION])
{
    for (int i = 0; i < count; i++) {
        const int64_t serial = serial_of(&get(meshes, i)->life);
        int k = 0;
        while (k < REMEMBERED_UNION && serials[k] != 0 && serials[k] != serial)
            k++;
        if (k == REMEMBERED_UNION)
            return false;
        serials[k] = serial;
    }
    return true;
}

static group remembered_union(context *owner, int count, mesh_getter *get, const void *meshes)
{
    int64_t serials[REMEMBERED_UNION] = {0};
    const bool listed = list_distinct(count, get, meshes, serials);
    if (!listed || memcmp(serials, owner->union_serials, sizeof serials) != 0)
        unite(owner, count, get, meshes);
    for (int k = 0; k < REMEMBERED_UNION; k++)
        owner->union_serials[k] = listed ? serials[k] : 0;
    return owner->last_union;
}

plait_status plait_mesh_union(int count, mesh_getter *get, const void *meshes, group *united)
{
    const plait_mesh *const first = get(meshes, 0);
    TRY(plait_mesh_check(first));
    const plait_mesh *largest = first;
    bool all_one = true;
    for (int i = 1; i < count; i++) {
        const plait_mesh *const mesh = get(meshes, i);
        if (mesh == first)
            continue;
        TRY(plait_mesh_check(mesh));
        if (mesh->context != first->context)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "the meshes were made on different communicators; make them on one, "
                              "or bring the inner mesh to the outer one with plait_mesh_lift");
        all_one = false;
        if (mesh_size(mesh) > mesh_size(largest))
            largest = mesh;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): plait_mesh_check refused that */
    *united = all_one || mesh_size(largest) == first->comm_size
                  ? largest->members
                  : remembered_union(first->context, count, get, meshes);
    return PLAIT_OK;
}

/* Lists the scope's ranks in mesh->spare, and returns how many there are. */
static int list_scope(plait_mesh *mesh, unsigned varying)
{
    const coords scope = scope_through(mesh->here, varying);
    const int length = scope_size(mesh, scope);
    for (int i = 0; i < length; i++)
        mesh->spare[i] = mesh_rank_at(mesh, scope_member(mesh, scope, i));
    return length;
}

plait_status plait_mesh_make_scope_comm(plait_mesh *mesh, unsigned varying)
{
    const int length = list_scope(mesh, varying);
    return plait_comm_own(mesh->context, length, mesh->spare, &mesh->scope_comms[varying]);
}

typedef struct comm_request {
    const plait_mesh *mesh;
    plait_scope scope;
} comm_request;

static void list_comm_request(signature *fields, const void *arguments)
{
    const comm_request *const request = arguments;
    plait_mesh_list(fields, request->mesh);
    signature_add_constant(fields, "scope", request->scope);
}

plait_status plait_mesh_comm(plait_mesh *mesh, plait_scope scope, MPI_Comm *comm)
{
    if (comm)
        *comm = MPI_COMM_NULL;
    TRY(plait_blame(plait_mesh_check(mesh), __func__));
    if (mesh->members.me == PLAIT_NONE)
        return PLAIT_OK;
    plait_status verdict = PLAIT_OK;
    if (!comm)
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "comm is NULL");
    else if (scope < PLAIT_MY_ROW || scope > PLAIT_MY_MESH)
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "scope is %d, which is not a plait_scope", scope);
    const comm_request request = {mesh, scope};
    TRY(plait_agree_on(&mesh->members,
                       &(collective_call){__func__, verdict, list_comm_request, &request, 0},
                       NULL));

    const int length = scope == PLAIT_MY_MESH
                           ? mesh_size(mesh)
                           : list_scope(mesh, scope == PLAIT_MY_ROW ? VARY_COL : VARY_ROW);
    for (int i = 0; scope == PLAIT_MY_MESH && i < length; i++)
        mesh->spare[i] = rank_numbered(mesh, i);
    TRY(plait_blame(plait_comm_of(mesh->context, length, mesh->spare, comm), __func__));
    /* The user's communicator gets MPI's default, not plait's own handler. */
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the agreement refused a NULL comm */
    return plait_mpi_status(MPI_Comm_set_errhandler(*comm, MPI_ERRORS_ARE_FATAL));
}
