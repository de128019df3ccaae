/* The examples' answer to any failure: say why, and end the job. */
#ifndef EXAMPLES_MUST_H
#define EXAMPLES_MUST_H

#include <plait.h>
#include <stdlib.h>

static inline void must(plait_status status)
{
    if (status == PLAIT_OK)
        return;
    fprintf(stderr, "%s\n", plait_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

/* Room for the calling rank's share of doubles, to wrap with ld = plait_local_rows(dist). */
static inline double *allocate_share(plait_dist dist)
{
    size_t count = (size_t)(plait_local_rows(dist) * plait_local_cols(dist));
    double *share = calloc(count + 1, sizeof *share);
    must(share ? PLAIT_OK : plait_fail(PLAIT_ERR_MEMORY, "no memory for %zu doubles", count));
    return share;
}

#endif
