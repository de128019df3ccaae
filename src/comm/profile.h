/* PLAIT_PROFILE: each rank keeps accounts by route, which are merged and printed at the end. */
#ifndef PLAIT_PROFILE_H
#define PLAIT_PROFILE_H

#include "comm/context.h"

/* Collective. Gives the context a profile: a new one, or if it is to last until MPI_Finalize, that
 * of an earlier context with all its ranks. */
plait_status plait_profile_join(context *owner, bool lasting);
/* Collective. Prints and frees the context's profile, unless that lasts. */
void plait_profile_leave(context *owner);
/* Collective over the ranks of all lasting profiles. Prints and frees them. */
void plait_profiles_finish(void);

/* The clocks at the start of some work. */
typedef struct profile_mark {
    double time, waited;
} profile_mark;

static inline profile_mark profile_start(const context *owner)
{
    return owner->profile ? (profile_mark){MPI_Wtime(), owner->waiter.seconds}
                          : (profile_mark){0, 0};
}

/* Books the time since `start`, and what was done in it. The context must have a profile. */
void plait_profile_add(const context *owner, const char *route, profile_mark start, int64_t calls,
                       int64_t bytes_sent);

#endif
