/* The one way to wait: look, let MPI make progress, and give up the CPU if it takes long. */
#ifndef PLAIT_WAIT_H
#define PLAIT_WAIT_H

#include "base/basics.h"

#include <stdatomic.h>

/* The tags on plait's own communicator. Plans take theirs from TAG_FIRST_PLAN up. */
enum { TAG_UNUSED, TAG_AGREE, TAG_RUN, TAG_NEW_COMM, TAG_SPARSE, TAG_FIRST_PLAN = 16 };

typedef struct waiter {
    MPI_Comm comm;  /* probed, so that the user's messages move too */
    bool crowded;   /* more ranks than cores: never spin */
    double seconds; /* spent waiting so far */
} waiter;

/* Waits until done(subject) sets *is_done. */
typedef plait_status condition(void *subject, bool *is_done);
plait_status plait_wait_until(waiter *self, condition *done, void *subject);

plait_status plait_wait_requests(waiter *self, int count, MPI_Request *requests);

/* Waits until a counter in shared memory reaches `value`, with acquire ordering. */
plait_status plait_wait_counter(waiter *self, const _Atomic uint64_t *counter, uint64_t value);

#endif
