/* Watches, and can make awkward, the MPI calls of a program that is linked with watch.c. */
#ifndef TESTS_WATCH_H
#define TESTS_WATCH_H

#include "support/harness.h"

typedef struct mpi_watch {
    /* Counted. */
    int gathers, scatters, allgathers, broadcasts;
    int collective_ranks;  /* of the last of these */
    int64_t displacements; /* a checksum of those of the last allgather */
    int64_t sends, bytes_sent, longest_send;
    int highest_tag;
    int communicators; /* made, less those freed */
    /* Imposed. */
    bool synchronous; /* no send completes before it is received */
    int tag_limit;    /* what MPI_TAG_UB claims to be, unless 0 */
} mpi_watch;

extern mpi_watch watch;

#endif
