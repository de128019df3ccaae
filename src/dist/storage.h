/* The memory behind an array that plait allocated, which its views point to as well. */
#ifndef PLAIT_STORAGE_H
#define PLAIT_STORAGE_H

#include "dist/dist.h"

#include <plait/array.h>

/* Its lifetime ends with plait_array_free, but its memory stays until nothing holds it. */
typedef struct plait_storage {
    lifetime life;
    int64_t holds;
    plait_dist dist; /* as it was created, and retained */
    memory_block memory;
    /* On a tiling, the rank's tiles follow each other in `memory`. An array's tiles_ points to
     * first_tile, and tile_offsets says at which byte each starts. */
    plait_tile first_tile;
    int64_t *tile_offsets;
} plait_storage;

/* Storage without memory yet, held once. Returns NULL if even that is too much. */
plait_storage *plait_storage_create(const plait_dist *dist);
void plait_storage_release(plait_storage *self);

#endif
