/* Keeps the ranks of a job together, including those outside its meshes. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "base/basics.h"

/* Collective over MPI_COMM_WORLD. Gives all the failure of the lowest rank that has one. */
plait_status shared_status(plait_status own);

#endif
