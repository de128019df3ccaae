/* What PLAIT_PROFILE and PLAIT_TRACE say about the stand-in: which calls ran where. */
#ifndef PLAIT_SCALAPACK_PROFILE_H
#define PLAIT_SCALAPACK_PROFILE_H

#include <stdbool.h>

/* In seconds; 0 without PLAIT_PROFILE. */
double plait_profile_clock(void);

/* Books a call that began at `start`, if either setting is on. *own starts as NULL, and is kept for
 * the routine's next call. The reason for handing the call back is NULL if it ran on plait. */
struct account;
void plait_profile_call(struct account **own, const char *name, const char *reason, double start);

/* Books the making of a mesh. The first rank of its communicator will print its table. */
void plait_profile_set_up(bool on_first_rank, double start);

#endif
