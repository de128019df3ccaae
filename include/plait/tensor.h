/* Tensors: boxes with local storage, passed by value. Their moves, and their ghost cells. */
#ifndef PLAIT_TENSOR_H
#define PLAIT_TENSOR_H

#include <plait/boxes.h>
#include <plait/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The calling rank's entry (first[0] + i0, first[1] + i1, ...) is element i0 * strides[0] +
 * i1 * strides[1] + ... of data, which may be NULL if its box is empty. From `axes` on, lengths and
 * counts are 1. Read the fields; never assign them. */
typedef struct plait_tensor {
    plait_mesh *mesh;
    int axes;
    plait_type type;
    void *data;
    int64_t lengths[6];
    int64_t first[6];
    int64_t count[6];
    int64_t strides[6];
    /* private */ /* clang-format off */
    PLAIT_PRIVATE(26,
        plait_boxes *boxes_;
        struct plait_storage *storage_;
        int64_t mesh_serial_, boxes_serial_, storage_serial_;
        int64_t origin_[6], ghosts_[6];
        uint8_t axis_[6];
        bool owning_, read_only_, room_known_;
        plait_fault fault_;
    );
    /* clang-format on */
} plait_tensor;

/* ---- Storage --------------------------------------------------------------------------- */

/* Collective over the mesh. `order` lists the axes from the largest stride to the contiguous one;
 * NULL is C's order 0, 1, 2 ... There is room for ghosts[k] layers on both sides of axis k, or with
 * NULL for none, and no other padding. All is zeroed. Ranks of one machine copy to and from such
 * tensors directly, which is the fastest way. */
PLAIT_API plait_status plait_tensor_create(const plait_boxes *boxes, plait_type type,
                                           const int *order, const int64_t *ghosts,
                                           plait_tensor *tensor);
/* As plait_array_free. */
PLAIT_API void plait_tensor_free(plait_tensor *tensor);

/* The user's own memory, with the axes in any order and any padding. Each stride must step over all
 * the entries along the axes with smaller ones. Strides do not matter along an axis with a count of
 * 1, and may be NULL for an empty box. Wraps and views own nothing, and remember faults as arrays
 * do. */
PLAIT_API plait_tensor plait_tensor_wrap(const plait_boxes *boxes, plait_type type, void *data,
                                         const int64_t *strides);
/* The same, for sources only. */
PLAIT_API plait_tensor plait_tensor_wrap_const(const plait_boxes *boxes, plait_type type,
                                               const void *data, const int64_t *strides);

/* ---- Views and queries ----------------------------------------------------------------- */

/* The window of count[k] indices from first[k] on. Its own indices start at 0. */
PLAIT_API plait_tensor plait_tensor_view(plait_tensor t, const int64_t *first,
                                         const int64_t *count);
/* Axis k of the view is axis order[k] of t, as in NumPy's transpose. */
PLAIT_API plait_tensor plait_tensor_permuted(plait_tensor t, const int *order);

/* The same entries as a matrix, or with one axis as a column vector. Of two axes, one must be
 * contiguous. Boxes that follow neither the mesh's ranks nor its rows and columns become tiles, at
 * most 2^20 of them. The mesh keeps the lists that this takes. */
PLAIT_API plait_array plait_tensor_as_array(plait_tensor t);

/* PLAIT_OK, or why the tensor cannot be used on this rank. */
PLAIT_API plait_status plait_tensor_check(plait_tensor t);
/* The address of a global entry, or NULL if it is not in the calling rank's box. */
PLAIT_API void *plait_tensor_at(plait_tensor t, const int64_t *index);
/* As plait_dist_describe: a text such as "64x64x32 pencils 0,1 on 2x3". */
PLAIT_API int plait_tensor_describe(plait_tensor t, char *text, size_t size);

/* ---- Moves, which are in all things like those of move.h and plan.h -------------------- */

/* dst = src, and dst = alpha * src + beta * dst. */
PLAIT_API plait_status plait_tensor_copy(plait_tensor src, plait_tensor dst);
PLAIT_API plait_status plait_tensor_add(plait_scalar alpha, plait_tensor src, plait_scalar beta,
                                        plait_tensor dst);

typedef struct plait_tensor_move {
    plait_tensor src, dst;
    plait_scalar alpha, beta;
} plait_tensor_move;

PLAIT_API plait_tensor_move plait_tensor_move_copy(plait_tensor src, plait_tensor dst);
PLAIT_API plait_tensor_move plait_tensor_move_add(plait_scalar alpha, plait_tensor src,
                                                  plait_scalar beta, plait_tensor dst);
PLAIT_API plait_status plait_tensor_batch(int count, const plait_tensor_move *moves);

PLAIT_API plait_status plait_plan_tensor_copy(plait_tensor src, plait_tensor dst,
                                              plait_plan **plan);
PLAIT_API plait_status plait_plan_tensor_add(plait_scalar alpha, plait_tensor src,
                                             plait_scalar beta, plait_tensor dst,
                                             plait_plan **plan);
PLAIT_API plait_status plait_plan_tensor_batch(int count, const plait_tensor_move *moves,
                                               plait_plan **plan);

/* A plan takes any strides, but is fastest with the orders of axes that it was made for. */
PLAIT_API plait_status plait_plan_bind_tensors(plait_plan *plan, plait_tensor src,
                                               plait_tensor dst);
PLAIT_API plait_status plait_plan_bind_tensor_batch(plait_plan *plan, int count,
                                                    const plait_tensor_move *moves);

/* ---- Ghost cells ----------------------------------------------------------------------- */

/* Collective over the mesh. The plan fills the widths[k] layers on both sides of each rank's box
 * from the ranks that hold those entries. They lie in the field's own memory, at local indices
 * below 0 and from count[k] on. Without `corners`, it fills only those that are outside the box
 * along one axis. Beyond the end of an axis that is not periodic, nothing is touched and no room is
 * needed; NULL says that no axis is. An empty box has no ghosts. Widths may exceed the boxes, and
 * the array: up to 2^20 periodic images of it. While the plan is started, the box may be read. */
PLAIT_API plait_status plait_plan_ghosts(plait_tensor field, const int64_t *widths,
                                         const bool *periodic, bool corners, plait_plan **plan);
/* The same for count >= 1 fields, which share their messages. They have the same number of axes,
 * but any types and boxes. */
PLAIT_API plait_status plait_plan_ghosts_batch(int count, const plait_tensor *fields,
                                               const int64_t *widths, const bool *periodic,
                                               bool corners, plait_plan **plan);
/* The reverse: it adds each of those ghosts onto the entry that it stands for, and leaves the
 * ghosts as they are. The boxes fix the order of the additions, so the bits are the same on every
 * run and transport. */
PLAIT_API plait_status plait_plan_ghosts_reverse(int count, const plait_tensor *fields,
                                                 const int64_t *widths, const bool *periodic,
                                                 bool corners, plait_plan **plan);
/* As plait_plan_bind, for any of these three. */
PLAIT_API plait_status plait_plan_bind_ghosts(plait_plan *plan, int count,
                                              const plait_tensor *fields);

#ifdef __cplusplus
}
#endif

#endif
