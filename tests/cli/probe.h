/* The command's insides in public terms, since its headers and the oracle's share some names. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include <plait.h>

/* Reads a layout. Free dist->mesh afterwards. */
plait_status read_dist(char *text, plait_dist *dist);

/* Collective over MPI_COMM_WORLD. Reads two layouts as `plait time` does, and frees them.
 * `mistaken` tells whether a text was blamed for a failure. */
plait_status read_in_job(char *from, char *to, bool *mistaken);

typedef struct prediction {
    plait_plan_info info;
    int64_t least_bytes;
    double bytes_to[8]; /* by rank */
} prediction;

/* What `plait explain` says of one rank, for doubles. */
plait_status predict(char *from, char *to, plait_op op, int rank, prediction *made);

/* Local. Spoils a copy of the pattern of `plait time` in this entry, or for row -1 in none, and
 * returns the verdict on it. */
plait_status verify_spoiled(plait_array a, int64_t row, int64_t col);

#endif
