/* The slow paths of the agreement. Both are collective, and set the same last error on all. */
#ifndef PLAIT_MISMATCH_H
#define PLAIT_MISMATCH_H

#include "comm/group.h"
#include "comm/signature.h"

/* Makes the failure of the lowest failing rank everyone's. */
plait_status plait_share_failure(const group *participants, plait_status status);
/* Fails with the first field in which some rank differs from the first. `list` may be NULL. */
plait_status plait_explain_mismatch(const group *participants, const char *call, lister *list,
                                    const void *arguments);

#endif
