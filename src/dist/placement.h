/* Comparing grids by where their entries lie, however they were described. */
#ifndef PLAIT_PLACEMENT_H
#define PLAIT_PLACEMENT_H

#include "dist/dist.h"

/* A layout without what does not matter: mesh dimensions of extent 1, and if `tight`, axes that
 * lie in one block. Along each dimension it is dealt, pinned to one owner, or duplicated. */
typedef struct placement {
    plait_axis axis[2];
    coords owner;
    unsigned dealt, pinned;
} placement;

/* The grid must have entries. */
placement plait_placement_of(const plait_dist *dist, bool tight);
/* Whether two axes of placements differ in nothing but their alignment. */
bool plait_dealt_alike(const plait_axis *a, const plait_axis *b);
/* Whether every rank's rows and columns of `fine` are among those of `coarse`, owners aside. */
bool plait_placement_refines(const plait_mesh *mesh, const placement *fine,
                             const placement *coarse);

/* plait_dist_same, for sound layouts. */
bool plait_grids_equal(const plait_dist *a, const plait_dist *b);

#endif
