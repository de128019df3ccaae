/*
 * The one way to wait: poll, let MPI make progress, and give up the CPU if it takes long.
 *
 * Plans run without an agreement, so ranks that run them in different orders would wait for ever.
 * Each plan's messages therefore have a tag of their own, and a rank that has waited for a while
 * looks whether its peer has sent one with another tag. If so, it aborts the communicator: every
 * wait on it then fails, on all ranks.
 */
#ifndef PLAIT_WAIT_H
#define PLAIT_WAIT_H

#include "base/basics.h"

#include <stdatomic.h>

/* The tags on plait's own communicator. Plans take theirs from TAG_FIRST_PLAN up. */
enum { TAG_ABORT, TAG_AGREE, TAG_RUN, TAG_NEW_COMM, TAG_SPARSE, TAG_FIRST_PLAN = 16 };

/* The tags of a living plan: `run` for its blocking runs, and that plus each of those below. */
typedef struct plan_tags {
    int run; /* 0 if the plan has none */
    struct plan_tags *older, *newer;
} plan_tags;

enum { STARTED_TAG = 1, MODE_TAG, TAGS_PER_PLAN };

typedef struct waiter {
    MPI_Comm comm;     /* probed, so that the user's messages move too */
    bool crowded;      /* there are more ranks than cores, so it never spins */
    bool aborted;      /* some ranks have run different plans */
    double seconds;    /* spent waiting so far */
    plan_tags *newest; /* has the highest tags that are in use */
} waiter;

/* The lowest tag above all that are in use on this rank. */
int64_t plait_tags_first_free(const waiter *self);
void plait_tags_take(waiter *self, int first, plan_tags *taken);
void plait_tags_release(waiter *self, plan_tags *taken);

/* A send or a receive that is under way. */
typedef struct posted {
    MPI_Request request;
    int peer; /* MPI_PROC_NULL for a collective */
    bool receiving;
    bool in_order; /* it is on the waiter's communicator, in a call that all ranks make in one order
                    */
} posted;

plait_status plait_post(MPI_Comm comm, bool receiving, int peer, int tag, void *data, int bytes,
                        posted *message);
plait_status plait_wait_posted(waiter *self, int tag, int64_t count, posted *messages);
/* After a failure: cancels the receives, and gives the sends a moment before it lets go of them. */
void plait_abandon_posted(int64_t count, posted *messages);
/* Both, for a caller that has nothing else under way. */
plait_status plait_wait_or_abandon(waiter *self, int tag, int64_t count, posted *messages);

/* Gives up after so many seconds. Then, and after a failure, the request is still pending. */
plait_status plait_wait_briefly(waiter *self, posted *message, double seconds);

/* For a collective. */
plait_status plait_wait_request(waiter *self, MPI_Request *request);

/* For an allreduce in a blocking run of the plan with this tag, among some of the waiter's ranks.
 */
plait_status plait_wait_allreduce(waiter *self, MPI_Comm comm, int tag, MPI_Request *request);

/* Waits until a counter in shared memory reaches `value`, with acquire ordering. Unless it is NULL,
 * is_in_vain(peer) is asked now and then, and aborts the communicator if it holds. */
typedef struct counter_goal {
    const _Atomic uint64_t *counter;
    uint64_t value;
    bool (*is_in_vain)(const void *peer);
    const void *peer;
} counter_goal;

plait_status plait_wait_counter(waiter *self, counter_goal *goal);

/* Whether a message waits to be received. */
bool plait_has_arrived(const waiter *self, int from, int tag);
/* Tells all ranks that a message of the wrong plan has arrived here, and fails. */
plait_status plait_abort(waiter *self);
/* Fails if that has happened, as far as this rank has heard. */
plait_status plait_check_not_aborted(const waiter *self);
/* The same, after looking for the news. */
plait_status plait_listen_for_abort(waiter *self);

#endif
