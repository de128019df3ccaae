/*
 * A descriptor points to lists that its mesh keeps. An encoding has those lists inside it, in one
 * block of memory, so it can travel to another rank and be made again on another mesh.
 */
#ifndef PLAIT_ENCODING_H
#define PLAIT_ENCODING_H

#include "dist/array.h"

typedef struct encoding {
    int64_t bytes;
    plait_array array; /* none of its pointers is ever followed */
    int extent[2];
    plait_order order;
    int64_t pieces[2]; /* of each axis, or -1 if it has no list */
    int64_t tiles;     /* or -1 */
    int64_t lists[];
} encoding;

/* Of a sound array. Returns NULL without memory. Release it with free(). */
encoding *plait_array_encode(const plait_array *a);

/* The mesh's ranks, in its order. */
int *plait_encoded_ranks(encoding *self);

/* The distribution, on a mesh of the encoding's shape and order. Its lists have one more claim. */
plait_dist plait_dist_decode(encoding *self, plait_mesh *mesh);

#endif
