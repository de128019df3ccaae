/* Meshes: ranks of a communicator, arranged in rows and columns. */
#ifndef PLAIT_MESH_H
#define PLAIT_MESH_H

#include <plait/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plait_mesh plait_mesh;

/* How ranks fill a mesh: down its columns, or along its rows. */
typedef enum { PLAIT_COL_MAJOR = 301, PLAIT_ROW_MAJOR } plait_order;

enum {
    PLAIT_ALL = -1, /* as an owner: every mesh row or column holds a duplicate */
    PLAIT_NONE = -2 /* as an answer: there is no such rank or position */
};

typedef struct plait_position {
    int row, col;
} plait_position;

/* Collective over comm. Arranges all of its ranks. A 0 for rows or cols is chosen, as near to
 * square as can be, with rows <= cols if both are 0. The mesh may outlive comm. */
PLAIT_API plait_status plait_mesh_create(MPI_Comm comm, int rows, int cols, plait_order order,
                                         plait_mesh **mesh);

/* Collective over comm. The rows * cols distinct `ranks` fill the mesh in `order`. The other
 * ranks of comm get a handle too: they can describe layouts on it, and hold nothing. */
PLAIT_API plait_status plait_mesh_create_on(MPI_Comm comm, int rows, int cols, plait_order order,
                                            const int *ranks, plait_mesh **mesh);

/* Gives up the handle. Arrays that plait allocated, and plans, keep their mesh alive;
 * distributions and wraps do not, and become faulty with its end. NULL is ignored. */
PLAIT_API void plait_mesh_free(plait_mesh *mesh);

/* The shape; 0 for a NULL mesh. */
PLAIT_API int plait_mesh_rows(const plait_mesh *mesh);
PLAIT_API int plait_mesh_cols(const plait_mesh *mesh);
PLAIT_API int plait_mesh_size(const plait_mesh *mesh);

/* Where the calling rank is. Outside the mesh, both fields are PLAIT_NONE. */
PLAIT_API plait_position plait_mesh_position(const plait_mesh *mesh);
/* The same for any rank of the communicator. */
PLAIT_API plait_position plait_mesh_position_of(const plait_mesh *mesh, int comm_rank);
/* The communicator's rank at a position, or PLAIT_NONE. */
PLAIT_API int plait_mesh_rank_at(const plait_mesh *mesh, int row, int col);
/* The calling rank's number in the mesh, counted in the mesh's order, or PLAIT_NONE. */
PLAIT_API int plait_mesh_rank(const plait_mesh *mesh);
/* How many ranks of the communicator run on the caller's machine, the caller included. */
PLAIT_API int plait_mesh_machine_ranks(const plait_mesh *mesh);

typedef enum { PLAIT_MY_ROW = 351, PLAIT_MY_COL, PLAIT_MY_MESH } plait_scope;

/* Collective over the mesh. Makes a communicator of the caller's mesh row (ranked by column),
 * its mesh column (ranked by row) or the whole mesh (ranked in the mesh's order). The caller
 * frees it with MPI_Comm_free. Ranks outside the mesh get MPI_COMM_NULL. */
PLAIT_API plait_status plait_mesh_comm(plait_mesh *mesh, plait_scope scope, MPI_Comm *comm);

/* How moves are planned. All meshes of one communicator share their options. */
typedef struct plait_options {
    int64_t scratch_limit; /* bytes a rank may use in a blocking call: 32 MiB, at least 64 KiB */
    int64_t message_limit; /* longer messages are split: 1 GiB, from 1 to INT_MAX bytes */
    bool exchange_only;    /* take no shortcut, and so no MPI collective: false */
    int64_t reserved_[4];
} plait_options;

PLAIT_API plait_options plait_get_options(const plait_mesh *mesh);
/* Collective over the mesh. Holds for later calls; existing plans keep their options. Ranks
 * that move data together must have equal options, or the move fails with PLAIT_ERR_MISMATCH. */
PLAIT_API plait_status plait_set_options(plait_mesh *mesh, plait_options options);

#ifdef __cplusplus
}
#endif

#endif
