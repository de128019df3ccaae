/*
 * Index maps. A slot is one item of an array: `width` consecutive elements, so one map serves any
 * type and width. Each rank has some slots of an array v, the roots, and some of an array w, the
 * leaves. A map gives each leaf one root, on any rank. That defines a gather, w = G v, and its
 * transpose, the scatter. Unlike MPI_Gather and MPI_Scatter, both go from all ranks to all ranks.
 *
 * Calls are collective over the map's communicator unless they are marked local. A call that
 * makes a map or a plan sets it to NULL on failure, and keeps none of the lists that it is given.
 */
#ifndef PLAIT_MAP_H
#define PLAIT_MAP_H

#include <plait/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plait_map plait_map;

typedef struct plait_address {
    int rank;
    int64_t index;
} plait_address;

/* ---- Making maps ----------------------------------------------------------------------- */

/* This rank has `owned` slots of v and `count` slots of w, and the root of w[i] is at
 * from[i]. Both numbers go up to 2^60. The map may outlive comm. */
PLAIT_API plait_status plait_map_create(MPI_Comm comm, int64_t owned, int64_t count,
                                        const plait_address *from, plait_map **map);

enum { PLAIT_FIND_LENGTH = -3 };

/* From the sender's side: plait_map_scatter takes entry i to to[i], in a target of which this
 * rank has `length` slots, and plait_map_gather brings it back. With PLAIT_FIND_LENGTH, the target
 * ends after the last slot that anyone names; plait_map_owned tells where. */
PLAIT_API plait_status plait_map_create_to(MPI_Comm comm, int64_t count, const plait_address *to,
                                           int64_t length, plait_map **map);

/* The same, where entry i names only a rank. Each target holds just what arrives, by increasing
 * sender and then in the sender's order, so the map is a bijection. */
PLAIT_API plait_status plait_map_create_to_ranks(MPI_Comm comm, int64_t count, const int *ranks,
                                                 plait_map **map);

/* Collective over the communicator of dist's mesh, which the ranks outside the mesh may use to
 * read it. The root of w[i] is the entry (rows[i], cols[i]); NULL cols stand for column 0. v is a
 * rank's share, column-major without padding; tiles follow each other in the order of their
 * owners' list. Of duplicates, a rank uses its own if it has one, and else a fixed one. */
PLAIT_API plait_status plait_map_create_global(plait_dist dist, int64_t count, const int64_t *rows,
                                               const int64_t *cols, plait_map **map);

/* For slots that are known by labels, which are any 64-bit numbers. v[j] has owned_labels[j], and
 * the root of w[i] is the slot with wanted_labels[i], on whichever rank. It is an error if a label
 * is owned twice, or wanted but not owned. */
PLAIT_API plait_status plait_map_create_from_labels(MPI_Comm comm, int64_t owned,
                                                    const int64_t *owned_labels, int64_t count,
                                                    const int64_t *wanted_labels, plait_map **map);

/* Puts the leaves into a longer array: the new w has `length` slots, and the map's w[i] becomes
 * w[positions[i]]. The positions must differ. The other slots have no root, so no move reads or
 * writes them. A scatter still combines in the order of i. */
PLAIT_API plait_status plait_map_embed(const plait_map *map, int64_t length,
                                       const int64_t *positions, plait_map **embedded);

/* Applies a map along the middle axis: v becomes outer x owned x inner slots and w becomes outer x
 * count x inner, with the last axis contiguous. The product shares the map's lists, and takes no
 * memory for outer and inner. Ranks that send to each other must pass the same numbers. */
PLAIT_API plait_status plait_map_kronecker(const plait_map *map, int64_t outer, int64_t inner,
                                           plait_map **product);

/* Each slot of v must have exactly one leaf. The inverse's gather takes w back to v. */
PLAIT_API plait_status plait_map_invert(const plait_map *map, plait_map **inverse);

/* The map whose gather is that of `first` followed by that of `second`, in one step. On each
 * rank, `second` must own as many slots as `first` has of w. */
PLAIT_API plait_status plait_map_compose(const plait_map *first, const plait_map *second,
                                         plait_map **composed);

/* Takes the last, local step off a gather. `fetch` gathers only the receive buffer, which holds
 * each slot that this rank wants once, and then w[i] = buffer[places[i]]. `places` needs room for
 * plait_map_count(map) numbers; the buffer has plait_map_count(*fetch) slots. A slot
 * without a root gets the place PLAIT_NONE. */
PLAIT_API plait_status plait_map_factor(const plait_map *map, int64_t *places, plait_map **fetch);

/* Local. Plans, and maps made from this one, stay valid. NULL is ignored. */
PLAIT_API void plait_map_free(plait_map *map);

/* ---- Queries --------------------------------------------------------------------------- */

/* Local. This rank's slots of v, and of w; 0 for a NULL map. */
PLAIT_API int64_t plait_map_owned(const plait_map *map);
PLAIT_API int64_t plait_map_count(const plait_map *map);

/* Sets from[i] to the root of w[i]. If it has none, the rank is PLAIT_NONE. */
PLAIT_API plait_status plait_map_addresses(const plait_map *map, plait_address *from);

/* ---- Moving data: v and w may overlap, as if the source were read first ---------------- */

/* w[i] = v[from[i]]. A slot that a rank wants several times travels once. If v and w are one
 * array, the leaves that are their own roots cost nothing, here and in a scatter that replaces. */
PLAIT_API plait_status plait_map_gather(plait_map *map, plait_type type, int64_t width,
                                        const void *v, void *w);

/* w[i] = op(w[i], v[from[i]]) */
PLAIT_API plait_status plait_map_gather_combine(plait_map *map, plait_type type, int64_t width,
                                                plait_op op, const void *v, void *w);

/* v[from[i]] = op(v[from[i]], w[i]); other slots of v keep their values. Each rank first combines
 * its own entries for a slot, by increasing i, and the slot takes these by increasing rank. So the
 * bits never vary. PLAIT_REPLACE needs a map in which no root has two leaves. */
PLAIT_API plait_status plait_map_scatter(plait_map *map, plait_type type, int64_t width,
                                         plait_op op, const void *w, void *v);

/* The same as plans, for plait_run, plait_start, plait_test and plait_wait. */
PLAIT_API plait_status plait_plan_gather(plait_map *map, plait_type type, int64_t width,
                                         const void *v, void *w, plait_plan **plan);
PLAIT_API plait_status plait_plan_gather_combine(plait_map *map, plait_type type, int64_t width,
                                                 plait_op op, const void *v, void *w,
                                                 plait_plan **plan);
PLAIT_API plait_status plait_plan_scatter(plait_map *map, plait_type type, int64_t width,
                                          plait_op op, const void *w, void *v, plait_plan **plan);

/* Binds an idle plan of a map to other arrays: for a gather the source is v and the target w,
 * and for a scatter the reverse. On failure it keeps its old arrays. */
PLAIT_API plait_status plait_plan_bind_map(plait_plan *plan, const void *source, void *target);

/* Collective over the operands' meshes, like plait_copy. Row (or column) i of dst becomes row (or
 * column) indices[i] of src. Every rank passes the whole list, which may repeat or skip indices.
 * The arrays have any layouts and may overlap; src may not be a trapezoid. It may use memory for
 * a few copies of each rank's share. */
PLAIT_API plait_status plait_permute(plait_along along, const int64_t *indices, plait_array src,
                                     plait_array dst);

#ifdef __cplusplus
}
#endif

#endif
