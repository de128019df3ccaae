/*
 * A context keeps one mesh for each arrangement of ranks. Ranks compare their meshes by key, and a
 * rank tells its own meshes apart by serial number.
 */
#ifndef PLAIT_MESH_PRIVATE_H
#define PLAIT_MESH_PRIVATE_H

#include "comm/agree.h"
#include "mesh/interned.h"

/* The mesh dimensions, as indices and as members of a set. */
enum { MESH_ROW, MESH_COL };
enum { VARY_ROW = 1U << MESH_ROW, VARY_COL = 1U << MESH_COL, VARY_BOTH = VARY_ROW | VARY_COL };

/* A position whose coordinates can be indexed by dimension. Either may be PLAIT_ALL. */
typedef struct coords {
    int at[2];
} coords;

struct plait_mesh {
    lifetime life;
    context *context; /* NULL if the mesh is offline, or has been freed */
    int extent[2];
    plait_order order;
    uint64_t key; /* a hash of its shape, order and ranks */
    coords here;  /* PLAIT_NONE outside the mesh */
    int comm_size;
    int *ranks;   /* by number in vector order: i + rows * j */
    int *numbers; /* the inverse, PLAIT_NONE for outsiders */
    group members;
    int *spare; /* room for a list of members */
    /* By the set of coordinates that vary. Each is made when it is first needed. */
    owned_comm scope_comms[VARY_BOTH + 1];
    void *tables; /* a search tree of what is interned */
    /* Arrays and plans are counted apart, so that a handle that is freed twice cannot take the mesh
     * from them. */
    int64_t handles, holds;
};

/* A mesh without MPI, for planning only, as seen by `rank`. `ranks` may be NULL for 0, 1, 2 ...
 * Returns NULL without memory. Free it with plait_mesh_free. */
plait_mesh *plait_mesh_offline(int comm_size, int rank, int rows, int cols, plait_order order,
                               const int *ranks);

/* Local. Checks the arguments, and finds or makes that mesh, with one more handle. */
plait_status plait_mesh_intern(context *owner, int rows, int cols, plait_order order,
                               const int *ranks, plait_mesh **mesh);
/* One more handle, for plait_mesh_free. */
void plait_mesh_retain(plait_mesh *mesh);
/* For arrays and plans. */
void plait_mesh_hold(plait_mesh *mesh);
void plait_mesh_release(plait_mesh *mesh);

/* Whether two meshes, which may be offline, arrange the same ranks in the same way. */
bool plait_mesh_same(const plait_mesh *a, const plait_mesh *b);

static inline bool mesh_is_alive(const plait_mesh *mesh)
{
    return mesh && serial_of(&mesh->life) != ENDED;
}

/* What is wrong with a mesh that is not alive. */
static inline plait_fault mesh_fault(const plait_mesh *mesh)
{
    return (plait_fault){mesh ? "the mesh has been freed" : "the mesh is NULL", 0, 0};
}

/* Fails locally for a mesh that cannot be used to agree. */
plait_status plait_mesh_check(const plait_mesh *mesh);
void plait_mesh_list(signature *fields, const plait_mesh *mesh);

/* The ranks in any of `count` meshes. The group is valid until the next such call. Fails locally.
 */
typedef const plait_mesh *mesh_getter(const void *meshes, int index);
plait_status plait_mesh_union(int count, mesh_getter *get, const void *meshes, group *united);

/* Collective over the mesh. Makes scope_comms[varying] anew. */
plait_status plait_mesh_make_scope_comm(plait_mesh *mesh, unsigned varying);

static inline int mesh_size(const plait_mesh *mesh)
{
    return mesh->extent[MESH_ROW] * mesh->extent[MESH_COL];
}

static inline int mesh_rank_at(const plait_mesh *mesh, coords place)
{
    return mesh->ranks[place.at[MESH_ROW] + mesh->extent[MESH_ROW] * place.at[MESH_COL]];
}

static inline coords mesh_coords_of(const plait_mesh *mesh, int rank)
{
    const int number = mesh->numbers[rank];
    if (number == PLAIT_NONE)
        return (coords){{PLAIT_NONE, PLAIT_NONE}};
    return (coords){{number % mesh->extent[MESH_ROW], number / mesh->extent[MESH_ROW]}};
}

/* The position of the rank that comes `index`-th in the mesh's order. */
static inline coords mesh_coords_in_order(const plait_mesh *mesh, int index)
{
    const int rows = mesh->extent[MESH_ROW];
    const int cols = mesh->extent[MESH_COL];
    return mesh->order == PLAIT_COL_MAJOR ? (coords){{index % rows, index / rows}}
                                          : (coords){{index / cols, index % cols}};
}

/* The inverse, which is how users count a mesh's ranks. */
static inline int number_at(const plait_mesh *mesh, coords place)
{
    if (place.at[MESH_ROW] == PLAIT_NONE)
        return PLAIT_NONE;
    return mesh->order == PLAIT_COL_MAJOR
               ? place.at[MESH_ROW] + mesh->extent[MESH_ROW] * place.at[MESH_COL]
               : place.at[MESH_ROW] * mesh->extent[MESH_COL] + place.at[MESH_COL];
}

static inline int rank_numbered(const plait_mesh *mesh, int number)
{
    return mesh_rank_at(mesh, mesh_coords_in_order(mesh, number));
}

/* The rows of the shape that is nearest to square, with rows <= cols. */
static inline int near_square_rows(int size)
{
    int rows = 1;
    for (int divisor = 2; divisor <= size / divisor; divisor++)
        if (size % divisor == 0)
            rows = divisor;
    return rows;
}

/* Coordinates with PLAIT_ALL among them stand for a scope: a mesh row, a mesh column or the whole
 * mesh. Its ranks are counted in vector order. */
static inline int scope_size(const plait_mesh *mesh, coords scope)
{
    return (scope.at[MESH_ROW] == PLAIT_ALL ? mesh->extent[MESH_ROW] : 1) *
           (scope.at[MESH_COL] == PLAIT_ALL ? mesh->extent[MESH_COL] : 1);
}

static inline coords scope_member(const plait_mesh *mesh, coords scope, int index)
{
    for (int d = 0; d < 2; d++)
        if (scope.at[d] == PLAIT_ALL) {
            scope.at[d] = index % mesh->extent[d];
            index /= mesh->extent[d];
        }
    return scope;
}

static inline int scope_index(const plait_mesh *mesh, coords scope, coords member)
{
    const bool rows_vary = scope.at[MESH_ROW] == PLAIT_ALL;
    const int col = scope.at[MESH_COL] == PLAIT_ALL ? member.at[MESH_COL] : 0;
    return rows_vary ? member.at[MESH_ROW] + mesh->extent[MESH_ROW] * col : col;
}

static inline bool scope_has(coords scope, coords member)
{
    return member.at[MESH_ROW] >= 0 &&
           (scope.at[MESH_ROW] == PLAIT_ALL || scope.at[MESH_ROW] == member.at[MESH_ROW]) &&
           (scope.at[MESH_COL] == PLAIT_ALL || scope.at[MESH_COL] == member.at[MESH_COL]);
}

static inline coords scope_through(coords member, unsigned varying)
{
    return (coords){{varying & VARY_ROW ? PLAIT_ALL : member.at[MESH_ROW],
                     varying & VARY_COL ? PLAIT_ALL : member.at[MESH_COL]}};
}

#endif
