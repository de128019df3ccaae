/*
 * A descriptor points to lists that its mesh keeps. A recipe has those lists inside it, in one
 * block of memory, so it can travel to another rank and be made again on another mesh.
 */
#ifndef PLAIT_RECIPE_H
#define PLAIT_RECIPE_H

#include "dist/array.h"

typedef struct recipe {
    int64_t bytes;
    plait_array array; /* none of its pointers is ever followed */
    int extent[2];
    plait_order order;
    int64_t pieces[2]; /* of each axis, or -1 if it is regular */
    int64_t tiles;     /* or -1 */
    int64_t lists[];
} recipe;

/* Of a sound array. Returns NULL without memory. Release it with free(). */
recipe *plait_recipe_of(const plait_array *a);

/* The mesh's ranks, in its order. */
int *plait_recipe_ranks(recipe *self);

/* The distribution, on a mesh of the recipe's shape and order. */
plait_dist plait_recipe_follow(recipe *self, plait_mesh *mesh);

#endif
