/* From BLACS grids to meshes. */
#ifndef PLAIT_SCALAPACK_GRIDS_H
#define PLAIT_SCALAPACK_GRIDS_H

#include "matrix.h"

/* Collective over `host`, a grid that contains those of the one or two matrices. Gives a mesh for
 * each, which lasts until the next call. Ranks outside a matrix's grid learn its layout. */
plait_status plait_meshes_within(grid host, int count, matrix *matrices, plait_mesh **meshes);

/* The same for one matrix within a communicator, which keeps the mesh for as long as it lives. */
plait_status plait_lasting_mesh(MPI_Comm comm, matrix *a, plait_mesh **mesh);

/* Local. A mesh of the calling rank alone, which lasts until MPI_Finalize. */
plait_status plait_mesh_alone(plait_mesh **mesh);

#endif
