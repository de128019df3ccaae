/*
 * A chunk is what is moved at a time: a patch, in one plane or in many. Matrices have one plane. A
 * map's planes are the outer factor of its Kronecker product, and a tensor's are all of its axes
 * but two. plait_chunk_move is the one way in which any of them walks memory.
 */
#ifndef PLAIT_CHUNK_H
#define PLAIT_CHUNK_H

#include "copy/local/patch.h"

typedef struct plane_axis {
    int stride_index; /* in the regions; from PLANE on */
    int64_t length;
    int64_t first[2]; /* the index that it starts at, by SOURCE and TARGET */
} plane_axis;

/* Planes are numbered along the first of the axes, then the second, and so on. */
typedef struct plane_set {
    int64_t count;
    int axis_count;
    plane_axis axes[MOST_AXES - PLANE];
} plane_set;

typedef struct chunk {
    patch patch;
    const plane_set *planes; /* NULL for one plane */
    int64_t first_plane, end_plane;
} chunk;

static inline int64_t chunk_planes(const chunk *self)
{
    return self->end_plane - self->first_plane;
}

static inline int64_t chunk_entries(const chunk *self)
{
    return patch_area(&self->patch) * chunk_planes(self);
}

/* The region that holds just this chunk, plane after plane. */
static inline region packed_chunk(const chunk *self, void *data, plait_type type, int inner)
{
    region made = packed_region(&self->patch, data, type, inner);
    made.origin[PLANE] = self->first_plane;
    return made;
}

/* How many of the chunk's planes from this one on lie evenly apart in every region. */
int64_t plait_even_planes(const chunk *self, int64_t plane);
/* The region as it starts at one of the chunk's planes, with stride[PLANE] to the next. */
region plait_region_at_plane(const chunk *self, const region *where, int64_t plane);

/* One of `parts` nearly equal parts, which may be empty. Chunks with the same columns and planes
 * are divided along the same axis. */
chunk plait_chunk_part(const chunk *self, int part, int parts);

/* There may be several sources only if there is one plane, and no index. */
void plait_chunk_move(const workspace *work, const chunk *self, int count, const region *from,
                      const transform *how, const region *to);

/* Moves all of an array with these lengths, of which there are at least two, on the rank's threads
 * unless `one_thread`. The regions are numbered by SOURCE or TARGET. */
void plait_region_move(const workspace *work, int axes, const int64_t *lengths, const region *from,
                       const transform *how, const region *to, bool one_thread);

#endif
