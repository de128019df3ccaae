/*
 * Groups of ranks, and layouts that pass from one group to another.
 *
 * A rank's "number" in a mesh is what plait_mesh_rank gives it. Every mesh made here is an
 * ordinary one, to be given up with plait_mesh_free, and may outlive the mesh it came from. On
 * failure, meshes come back as NULL.
 */
#ifndef PLAIT_GROUPS_H
#define PLAIT_GROUPS_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sub-meshes ------------------------------------------------------------------------ */

/* These are collective over the parent, whose communicator and order they keep. Ranks that end up
 * outside a new mesh get a handle too. Ranks outside the parent may call, and return at once. */

/* The rank with number members[i] in the parent gets number i. NULL stands for 0, 1, 2 ... */
PLAIT_API plait_status plait_mesh_sub(plait_mesh *parent, int rows, int cols, const int *members,
                                      plait_mesh **mesh);

/* The rows x cols ranks from position (row, col) on, as they lie in the parent. */
PLAIT_API plait_status plait_mesh_rectangle(plait_mesh *parent, int row, int col, int rows,
                                            int cols, plait_mesh **mesh);

/* Divides the parent into `count` pools of consecutive numbers, the first (size mod count) one
 * larger than the others. Each is as near to square as can be, with rows <= cols. Unless `mine`
 * is NULL, it gets the index of the caller's pool, or PLAIT_NONE. A count that is not from 1 to
 * the parent's size is refused, and `pools` is then not written. */
PLAIT_API plait_status plait_mesh_pools(plait_mesh *parent, int count, plait_mesh **pools,
                                        int *mine);

/* The same, but each rank picks its pool: a colour below count, or PLAIT_NONE. A pool that
 * nobody picks is NULL, and outside the parent all are. */
PLAIT_API plait_status plait_mesh_split(plait_mesh *parent, int count, int colour,
                                        plait_mesh **pools);

/* ---- Translating ranks; the answer is PLAIT_NONE where there is none ------------------- */

/* From a number in the mesh to a rank of its communicator, and back. */
PLAIT_API int plait_mesh_comm_rank(const plait_mesh *mesh, int number);
PLAIT_API int plait_mesh_number_of(const plait_mesh *mesh, int comm_rank);
/* Between any two meshes of one communicator, such as a sub-mesh and its parent. */
PLAIT_API int plait_mesh_translate(const plait_mesh *from, int number, const plait_mesh *to);

/* ---- Telling ranks what they do not know ----------------------------------------------- */

/* These are collective over `among`. Some of its ranks pass the same thing, and the others NULL.
 * All get it back on the communicator of `among`. That communicator must contain the ranks of the
 * thing's mesh. Ranks outside `among` return at once, with a NULL mesh. */

/* Brings a mesh that was made on a sub-communicator to the outer one. */
PLAIT_API plait_status plait_mesh_lift(plait_mesh *known, plait_mesh *among, plait_mesh **lifted);

/* Any distribution, with its mesh lifted. Free shared->mesh when done with it. */
PLAIT_API plait_status plait_dist_share(const plait_dist *known, plait_mesh *among,
                                        plait_dist *shared);

/* A view of the same storage, with its distribution shared. Every rank of the array's mesh that
 * is in `among` must pass it. Free shared->dist.mesh when done with the view. */
PLAIT_API plait_status plait_array_share(const plait_array *known, plait_mesh *among,
                                         plait_array *shared);

/* Collective over the mesh. One slab for each part, as long as the `count` that its ranks pass;
 * ranks that hold the same part pass the same count. Outside the mesh the axis is empty. */
PLAIT_API plait_status plait_slabs_from_counts(plait_mesh *mesh, plait_over over, int64_t count,
                                               plait_axis *axis);

/* ---- Relabelling ----------------------------------------------------------------------- */

/* The same layout on another mesh of the same shape: each position keeps its share. */
PLAIT_API plait_dist plait_dist_on(plait_dist dist, plait_mesh *mesh);

typedef struct plait_relabelling {
    int64_t bytes_before, bytes_after; /* that ranks need in a copy, and do not already hold */
    bool exact;                        /* no other order moves less */
    int64_t reserved_[2];
} plait_relabelling;

/* Local, with the same answer on every rank. Proposes the order of dst's ranks in which a copy
 * from src moves the least: the rank with number members[i] in dst.mesh should get number i. Pass
 * that list to plait_mesh_sub, and the new mesh to plait_dist_on. The order stays as it is unless
 * another is better. The search is bounded, and settles for a good order when the best would take
 * too long. Either output may be NULL. Not for diagonals. */
PLAIT_API plait_status plait_relabel(plait_dist src, plait_dist dst, plait_type type, int *members,
                                     plait_relabelling *outcome);

#ifdef __cplusplus
}
#endif

#endif
