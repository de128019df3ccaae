/* What the stand-in remembers about a communicator, and so about the BLACS grid that owns it. */
#ifndef PLAIT_SCALAPACK_RECORDS_H
#define PLAIT_SCALAPACK_RECORDS_H

#include "matrix.h"

enum { RECENT_MESHES = 16 };

/* A grid is named by one of its ranks and that rank's serial number for it. */
typedef struct grid_name {
    int64_t spokesman, serial;
} grid_name;

typedef struct recent_mesh {
    grid_name name;
    plait_mesh *mesh;
} recent_mesh;

typedef struct lasting_mesh {
    plait_mesh *mesh;
    struct lasting_mesh *next;
} lasting_mesh;

/* It owns its meshes. */
typedef struct record {
    MPI_Comm comm;
    int64_t serial;                    /* never used again on this rank */
    struct record *keeper;             /* see plait_keeper_for */
    recent_mesh recent[RECENT_MESHES]; /* the latest first */
    lasting_mesh *lasting;
} record;

/* These give NULL if memory runs out. Like the BLACS, they are for one thread at a time. */
record *plait_record_on(MPI_Comm comm);
record *plait_record_of(grid g);
/* Collective over the grid. The record on whose communicator its moves run, which has the same
 * ranks in the same order. */
record *plait_keeper_for(record *of_grid);

bool plait_on_all_ranks(MPI_Comm comm, bool holds);

#endif
