/*
 * A program that does everything in a random order: meshes, arrays, maps and plans come and go,
 * and plans stay in flight across other calls. Every rank keeps a whole copy of each array as a
 * model. Whatever is local (waiting, testing, freeing), each rank does at a time of its own.
 */
#ifndef FAULTS_WORLD_H
#define FAULTS_WORLD_H

#include "support/harness.h"

/* Collective. One array in `large_one_in` is large enough to be copied directly between ranks. */
void live_randomly(MPI_Comm comm, uint64_t seed, int64_t operations, int large_one_in);

#endif
