/*
 * Moving a patch, which is some common rows by some common columns, from one region of memory to
 * another. A message is a region too, so packing, unpacking and copying are the same code.
 */
#ifndef PLAIT_PATCH_H
#define PLAIT_PATCH_H

#include "base/tuning.h"
#include "copy/local/index_list.h"
#include "copy/local/workspace.h"
#include "dist/array.h"
#include "dist/runs.h"

/* After ROW and COL. A patch can be repeated in many planes: see chunk.h. */
enum { PLANE = 2 };

/* On each axis, the common indices begin .. end, in their PACKED numbering. */
typedef struct patch {
    const run_list *common[2];
    int64_t begin[2], end[2];
} patch;

/* A local array. On each axis, the index whose number `by` is `origin` lies at `data`. A region
 * that is numbered by PACKED is a message or a tile, and has its planes along one axis. */
typedef struct region {
    byte *data;
    int64_t stride[MOST_AXES]; /* in bytes */
    int64_t origin[PLANE + 1];
    numbering by[2];
    plait_type type;
    const index_list *index; /* unless NULL, column number j is the list's j-th */
} region;

/* What happens on the way: the sources are converted to the target's type, combined by `op` if
 * there are several, and then scaled into the target. */
typedef struct transform {
    plait_op op;
    factors by;
    bool stream;      /* the target is too large to stay in the cache */
    bool accumulates; /* instead, the one source is combined by `op` into the target */
} transform;

static inline transform plain_transform(plait_op op)
{
    return (transform){op, {1, 0, false}, false, false};
}

static inline bool transform_scales(const transform *how)
{
    return how->by.alpha != 1 || how->by.beta != 0 || how->by.conjugate;
}

static inline int64_t patch_extent(const patch *self, int axis)
{
    return self->end[axis] - self->begin[axis];
}

static inline int64_t patch_area(const patch *self)
{
    return patch_extent(self, ROW) * patch_extent(self, COL);
}

/* The bytes from the region's data to the `packed`-th common index of an axis. */
static inline int64_t offset_in(const region *where, const patch *of, int axis, int64_t packed)
{
    return (plait_runs_number(of->common[axis], packed, where->by[axis]) - where->origin[axis]) *
           where->stride[axis];
}

/* The region that holds just this patch, without gaps, contiguous along `inner`. */
static inline region packed_region(const patch *self, void *data, plait_type type, int inner)
{
    const int64_t size = size_of(type);
    region made = {data, .origin = {self->begin[ROW], self->begin[COL]}, .by = {PACKED, PACKED},
                   .type = type};
    made.stride[inner] = size;
    made.stride[!inner] = size * patch_extent(self, inner);
    made.stride[PLANE] = size * patch_area(self);
    return made;
}

/* Whether the region can be read along the axis as lines of adjacent elements. */
static inline bool runs_along(const patch *self, const region *where, int axis)
{
    return where->stride[axis] == size_of(where->type) || patch_extent(self, axis) == 1;
}

/* Runs of about a cache line or less are not worth taking one by one. */
static inline bool has_short_runs(const run_list *common, int64_t element_size)
{
    const int64_t entries = common->period[PACKED] > 0 ? common->period[PACKED] : common->size;
    return capped_product(entries, element_size) < SHORT_RUN * common->stretches;
}

/* The address of the patch if it is a submatrix of the region, and else NULL. */
byte *plait_patch_submatrix(const patch *self, const region *where);
/* The same if it lies there without gaps, in lines along `inner`. */
byte *plait_patch_contiguous(const patch *self, const region *where, int inner);

/* Copies bytes. Both regions must run along `inner`. In patch.c. */
void plait_patch_copy(copier *kernel, const patch *self, int inner, const region *from,
                      const region *to);

/* The general move between regions without an index, from `count` sources. The patch is not empty.
 * In transform.c. */
void plait_patch_transform(const workspace *work, const patch *self, int count, const region *from,
                           const transform *how, const region *to);

/* Copies or accumulates a patch without gaps in its runs, in `planes` planes that lie stride[PLANE]
 * apart. The regions have one type, run along their rows, and may have an index. In indexed.c. */
void plait_patch_move_indexed(const workspace *work, const patch *self, int64_t planes,
                              const region *from, const transform *how, const region *to);

#endif
