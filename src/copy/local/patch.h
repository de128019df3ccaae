/*
 * Moving a patch, which is some shared rows by some shared columns, from one region of memory to
 * another. A message is a region too, so packing, unpacking and copying are the same code.
 */
#ifndef PLAIT_PATCH_H
#define PLAIT_PATCH_H

#include "copy/kernels/kernels.h"
#include "dist/array.h"
#include "dist/runs.h"

/* On each axis, the shared indices begin .. end, in their PACKED numbering. */
typedef struct patch {
    const run_list *shared[2];
    int64_t begin[2], end[2];
} patch;

/* A local matrix. On each axis, the index whose number `by` is `origin` lies at `data`. */
typedef struct region {
    byte *data;
    int64_t stride[2]; /* in bytes */
    int64_t origin[2];
    numbering by[2];
    plait_type type;
} region;

/* What a rank works with while it runs a plan. */
typedef struct workspace {
    const kernel_set *kernels;
    byte *tiles; /* TILE_COUNT of tile_bytes each; the last is not used by patch_transform */
    int64_t tile_bytes;
    byte *temporary; /* the plan's array between two stages */
} workspace;

enum { TILE_COUNT = 3 };

/* What happens on the way: the sources are converted to the target's type, combined by `op` if
 * there are several, and then scaled into the target. */
typedef struct transform {
    plait_op op;
    factors by;
    bool stream; /* the target is too large to stay in the cache */
} transform;

static inline transform plain_transform(plait_op op)
{
    return (transform){op, {1, 0, false}, false};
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

/* The region that holds just this patch, without gaps, contiguous along `inner`. */
static inline region packed_region(const patch *self, void *data, plait_type type, int inner)
{
    region made = {data, {0, 0}, {self->begin[ROW], self->begin[COL]}, {PACKED, PACKED}, type};
    made.stride[inner] = size_of(type);
    made.stride[!inner] = size_of(type) * patch_extent(self, inner);
    return made;
}

/* Whether the region can be read along the axis as lines of adjacent elements. */
static inline bool runs_along(const patch *self, const region *where, int axis)
{
    return where->stride[axis] == size_of(where->type) || patch_extent(self, axis) == 1;
}

/* Runs of about a cache line or less are not worth taking one by one. */
static inline bool has_short_runs(const run_list *shared, int64_t element_size)
{
    const int64_t entries = shared->period[PACKED] > 0 ? shared->period[PACKED] : shared->size;
    return entries * element_size < 96 * shared->stretches;
}

/* The address of the patch if it is a submatrix of the region, and else NULL. */
byte *plait_patch_submatrix(const patch *self, const region *where);
/* The same if it lies there without gaps, in lines along `inner`. */
byte *plait_patch_contiguous(const patch *self, const region *where, int inner);

/* Copies bytes. Both regions must run along `inner`. In patch.c. */
void plait_patch_copy(copier *kernel, const patch *self, int inner, const region *from,
                      const region *to);

enum { MOST_INTERLEAVED = 16 };

/* Moves patches that have the same columns, and rows that together leave no gap in the target. It
 * either streams or scales. Returns false, having done nothing, if it cannot or that would not pay.
 * In interleave.c. */
bool plait_patches_interleave(const kernel_set *kernels, int count, const patch *patches,
                              const region *from, const transform *how, const region *to);

/* The general move, from `count` sources. The patch is not empty. In transform.c. */
void plait_patch_transform(const workspace *work, const patch *self, int count, const region *from,
                           const transform *how, const region *to);

#endif
