/*
 * Between ScaLAPACK's descriptors and plait's arrays, without copying. These calls are in
 * libplait_scalapack, and use the BLACS that the program has loaded, which must count in int.
 */
#ifndef PLAIT_SCALAPACK_H
#define PLAIT_SCALAPACK_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A descriptor has 9 entries if it is of type 1. Type 2 has 11, and only the PBLAS take it. */
enum { PLAIT_DESCRIPTOR_LENGTH = 11 };

/* Collective over comm, which must contain the descriptor's grid. Wraps `data` as the matrix that
 * a descriptor of either type describes. A rank outside the grid passes a descriptor whose
 * context is -1; its other entries may be garbage, and the rank gets the array too.
 *
 * The array's mesh is made on comm, so the array can be copied to and from any other of comm. It
 * is the same mesh for all grids with the same ranks in the same places, and lasts until comm is
 * freed, even if the grid does not. Do not free it. */
PLAIT_API plait_status plait_from_scalapack(MPI_Comm comm, const int *descriptor, plait_type type,
                                            void *data, plait_array *array);

/* Collective over the mesh. Makes a BLACS grid with the mesh's ranks in the same places, which
 * the caller frees with Cblacs_gridexit. Ranks outside the mesh get -1. */
PLAIT_API plait_status plait_blacs_grid(plait_mesh *mesh, int *context);

/* Local. Describes array.data to ScaLAPACK, as a matrix that starts at (1, 1) on the grid
 * `context`, which must match the array's mesh. The descriptor is of type 1 unless the array's
 * first block has another size, as in a view that starts inside a block. Duplicates give a source
 * of -1, which only the PBLAS take.
 *
 * Refuses what no descriptor can say: rows dealt over mesh columns or the reverse, irregular axes,
 * tiles, row-major storage, triangular, diagonal and conjugated views, and sizes past INT_MAX. */
PLAIT_API plait_status plait_to_scalapack(plait_array array, int context,
                                          int descriptor[PLAIT_DESCRIPTOR_LENGTH]);

#ifdef __cplusplus
}
#endif

#endif
