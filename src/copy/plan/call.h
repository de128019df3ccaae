/*
 * The collective calls on any kind of plan. Each goes: check, plan, bind, agree, and only then
 * write. No rank returns before the agreement and none allocates after it, so a failure on one rank
 * cannot leave the others waiting.
 */
#ifndef PLAIT_CALL_H
#define PLAIT_CALL_H

#include "copy/plan/plan.h"

typedef struct plan_call {
    const char *name;
    const plan_kind *kind;
    const void *arguments;     /* not read unless the verdict is PLAIT_OK */
    const group *participants; /* of whom the caller is one */
    plait_status verdict;      /* of the caller's own checks */
    uint64_t storage_order;    /* on this rank */
    bool once;                 /* its plan is neither looked for in the cache nor kept there */
    /* Unless NULL, lists what else the ranks must agree on: the arguments of a user's routine. */
    lister *list_routine;
    const void *routine;
} plan_call;

/* Moves the data, with a plan from the cache if there is one. */
plait_status plait_call_perform(const plan_call *call);
/* Makes a plan for the user. *made is NULL on failure, and `made` itself may be. */
plait_status plait_call_plan(const plan_call *call, plait_plan **made);
/* Binds the user's plan, of the same kind, to the arguments. */
plait_status plait_call_rebind(const plan_call *call, plait_plan *plan);

/* Local, before rebinding. Fails unless the plan has this kind or is idle, which is `what`. */
plait_status plait_plan_check_kind(const char *call, const plait_plan *plan, const plan_kind *kind,
                                   const char *what);

#endif
