/* The examples' answer to any failure: say why, and end the job. */
#ifndef EXAMPLES_MUST_H
#define EXAMPLES_MUST_H

#include <plait.h>
#include <stdlib.h>

static inline _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static inline void must(plait_status status)
{
    if (status != PLAIT_OK)
        give_up(plait_last_error());
}

/* Zeroed room for `count` things, which may be none. */
static inline void *must_allocate(int64_t count, size_t size)
{
    void *made = calloc((size_t)count + 1, size);
    if (!made)
        give_up("out of memory");
    return made;
}

/* Room for the calling rank's share of doubles, to wrap with ld = plait_local_rows(dist). */
static inline double *allocate_share(plait_dist dist)
{
    return must_allocate(plait_local_rows(dist) * plait_local_cols(dist), sizeof(double));
}

#endif
