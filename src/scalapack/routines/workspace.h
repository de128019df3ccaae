/*
 * plait needs none of the caller's workspace. Yet a call with too little must fail as it would
 * have, and the first entries must hold the sizes afterwards. They differ between ScaLAPACKs, so
 * the program's own is asked.
 */
#ifndef PLAIT_SCALAPACK_WORKSPACE_H
#define PLAIT_SCALAPACK_WORKSPACE_H

#include "scalapack/call.h"

typedef struct workspace_sizes {
    double work, iwork, rwork;
} workspace_sizes;

bool plait_is_query(const call *c);
/* Collective. If the original finds fault with the call, it has said so and set INFO: then this
 * returns false. */
bool plait_ask_for_workspace(const call *c, workspace_sizes *sizes);
/* Local. A length is enough if it reaches its size in either list; 0 in `least` stands for none. */
bool plait_has_workspace(const call *c, const workspace_sizes *sizes, const workspace_sizes *least);
void plait_return_workspace(const call *c, const workspace_sizes *sizes);

#endif
