/* Collective steps over a mesh that the calls on groups share. */
#ifndef PLAIT_CENSUS_H
#define PLAIT_CENSUS_H

#include "mesh/mesh.h"

/* plait_agree_on among the mesh's ranks. An outsider gets its own verdict. */
plait_status plait_members_agree(const plait_mesh *mesh, const collective_call *proposed);

typedef struct census {
    int64_t count;
    int64_t values[];
} census;

/* Collective, for members only. Agrees on the motion, and then gives everyone the largest value
 * that any rank put in each of `count` slots. Release the result with free(). */
plait_status plait_census_take(const plait_mesh *mesh, collective_call proposed, int64_t count,
                               int64_t slot, int64_t value, census **taken);

#endif
