/* Users count a mesh's ranks in the mesh's own order. This is the way back from a position. */
#ifndef PLAIT_NUMBERS_H
#define PLAIT_NUMBERS_H

#include "mesh/mesh.h"

static inline int number_at(const plait_mesh *mesh, spot place)
{
    if (place.at[MESH_ROW] == PLAIT_NONE)
        return PLAIT_NONE;
    return mesh->order == PLAIT_COL_MAJOR
               ? place.at[MESH_ROW] + mesh->extent[MESH_ROW] * place.at[MESH_COL]
               : place.at[MESH_ROW] * mesh->extent[MESH_COL] + place.at[MESH_COL];
}

static inline int rank_numbered(const plait_mesh *mesh, int number)
{
    return mesh_rank_at(mesh, mesh_spot_in_order(mesh, number));
}

#endif
