/* From BLACS grids to meshes. */
#ifndef PLAIT_SCALAPACK_GRIDS_H
#define PLAIT_SCALAPACK_GRIDS_H

#include "matrix.h"

/* Collective over `host`, a grid that contains those of the one or two matrices. Gives each its
 * mesh, which lasts until the next call. Ranks outside a matrix's grid learn its layout. */
plait_status plait_meshes_within(const grid *host, int count, matrix *matrices);

/* The same for one matrix within a communicator, which keeps the mesh for as long as it lives. */
plait_status plait_lasting_mesh(MPI_Comm comm, matrix *a);

/* Local. Gives the matrix a mesh of the calling rank alone, which lasts until MPI_Finalize. */
plait_status plait_mesh_alone(matrix *a);
bool plait_has_mesh_alone(void);

#endif
