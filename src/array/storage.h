/* The memory behind an array that plait allocated. Views point to it too. */
#ifndef PLAIT_STORAGE_H
#define PLAIT_STORAGE_H

#include "dist/array.h"

typedef struct plait_storage {
    extent memory;
    plait_tile tiles[]; /* for a tiled layout */
} plait_storage;

#endif
