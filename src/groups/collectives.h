/* Collective steps over a mesh that the calls on groups share. */
#ifndef PLAIT_COLLECTIVES_H
#define PLAIT_COLLECTIVES_H

#include "mesh/mesh.h"

/* plait_agree_on among the mesh's ranks. An outsider gets its own verdict. */
plait_status plait_members_agree(const plait_mesh *mesh, const collective_call *proposed);

typedef struct maxima {
    int64_t count;
    int64_t values[];
} maxima;

/* Collective, for members only. Agrees on the call, and then gives everyone the largest value
 * that any rank has given for each of `count` indices. Release the result with free(). */
plait_status plait_maxima_find(const plait_mesh *mesh, collective_call proposed, int64_t count,
                               int64_t index, int64_t value, maxima **found);

#endif
