/*
 * Boxes divide an array of 1 to 6 axes among the ranks of a mesh, one box for each. A box is the
 * indices first[k] .. first[k] + count[k] - 1 of each axis k, and may be empty. An array has at
 * most 2^60 entries. Ranks are known here by their numbers in the mesh: see plait_mesh_rank.
 */
#ifndef PLAIT_BOXES_H
#define PLAIT_BOXES_H

#include <plait/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAIT_MOST_AXES = 6 };

typedef struct plait_boxes plait_boxes;

/* Collective over the mesh. Each rank names its own box. Gaps and overlaps are refused. A rank
 * outside the mesh may call too: its first and count are not read, and it learns the boxes of the
 * others in its first move to or from them. On failure, *boxes is NULL. */
PLAIT_API plait_status plait_boxes_create(plait_mesh *mesh, int axes, const int64_t *lengths,
                                          const int64_t *first, const int64_t *count,
                                          plait_boxes **boxes);

/* The next three are local. They cut axes into even parts, of which the first (length mod parts)
 * are one longer than the others. */

/* One axis is cut, for the ranks in the order of their numbers. */
PLAIT_API plait_status plait_boxes_slabs(plait_mesh *mesh, int axes, const int64_t *lengths,
                                         int axis, plait_boxes **boxes);
/* One axis is cut for the rows of the mesh, and another for its columns. */
PLAIT_API plait_status plait_boxes_pencils(plait_mesh *mesh, int axes, const int64_t *lengths,
                                           int row_axis, int col_axis, plait_boxes **boxes);
/* Axis k is cut into parts[k], whose product is the mesh's size. Those that are 0, or all if parts
 * is NULL, are chosen to make the bricks nearly cubes. Ranks go along the last axis first, as in
 * MPI_Cart_create. */
PLAIT_API plait_status plait_boxes_bricks(plait_mesh *mesh, int axes, const int64_t *lengths,
                                          const int *parts, plait_boxes **boxes);

/* Gives up the handle. Boxes keep their mesh alive. Plans do not need their boxes, and tensors that
 * plait allocated keep theirs; wraps become faulty. NULL is ignored. */
PLAIT_API void plait_boxes_free(plait_boxes *boxes);

/* The number of axes; 0 for NULL. */
PLAIT_API int plait_boxes_axes(const plait_boxes *boxes);
/* The calling rank's box, which is empty outside the mesh. Either output may be NULL. */
PLAIT_API plait_status plait_boxes_own(const plait_boxes *boxes, int64_t *first, int64_t *count);
/* The same for any rank of the mesh. */
PLAIT_API plait_status plait_boxes_of(const plait_boxes *boxes, int number, int64_t *first,
                                      int64_t *count);
/* The number of the rank that holds an entry, or PLAIT_NONE. */
PLAIT_API int plait_boxes_owner(const plait_boxes *boxes, const int64_t *index);

#ifdef __cplusplus
}
#endif

#endif
