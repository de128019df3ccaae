/* What the stand-in remembers about communicators, and so about the BLACS grids that own them.
 * Like the BLACS, these calls are for one thread at a time. */
#ifndef PLAIT_SCALAPACK_RECORDS_H
#define PLAIT_SCALAPACK_RECORDS_H

#include <plait/mesh.h>

/* Local, for a rank of the grid. It belongs to the BLACS. */
MPI_Comm plait_comm_of_grid(int context);

/* Local, and the same on all ranks of the grid. */
typedef enum { NOT_SET_UP, RANKS_ARE_SET_UP, GRID_IS_SET_UP } readiness;
readiness plait_readiness_of(int context);

/* Where a grid's ranks run. The first is local; the second, which finds out, is collective. */
typedef enum { UNKNOWN_SPREAD, ONE_HOST, SEVERAL_HOSTS } spread;
spread plait_spread_of(int context);
void plait_find_spread(int context);

/* Local, for a rank of the grid. A number that no other grid ever has on this rank. */
int64_t plait_serial_of(int context);

/* A grid is named by one of its ranks and that rank's serial number for it. */
typedef struct grid_name {
    int64_t spokesman, serial;
} grid_name;

typedef struct recent_mesh {
    grid_name name;
    plait_mesh *mesh;
} recent_mesh;

enum { RECENT_MESHES = 16 };

/* Where a grid's moves run: a communicator with the same ranks, in any order. */
typedef struct grid_comm {
    MPI_Comm comm;
    recent_mesh recent[RECENT_MESHES]; /* which it owns; the latest first */
} grid_comm;

/* Collective over the grid. NULL on all its ranks if memory runs out on any. */
grid_comm *plait_grid_comm_of(int context);

typedef struct lasting_mesh {
    plait_mesh *mesh;
    struct lasting_mesh *next;
} lasting_mesh;

/* Local. The list that comm owns, or NULL. */
lasting_mesh *plait_lasting_on(MPI_Comm comm);
/* Local. Hands comm an item from malloc, and its mesh. */
void plait_lasting_add(MPI_Comm comm, lasting_mesh *item);

bool plait_on_all_ranks(MPI_Comm comm, bool holds);

#endif
