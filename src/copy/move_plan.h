/* Plans of copies and reductions. Making one takes no communication and looks at no storage, so
 * one process can plan for any rank of a mesh of any size. */
#ifndef PLAIT_MOVE_PLAN_H
#define PLAIT_MOVE_PLAN_H

#include "copy/plan/pieces.h"
#include "copy/plan/plan.h"

typedef struct move_plan {
    plait_plan plan;
    route route;
    unsigned lines_needed; /* of the target's mesh, for a collective; else 0 */
    binding *bound;        /* one of the two below; the other is for plait_plan_bind to try */
    binding bindings[2];
    plait_move *given; /* the user's own moves, whose meshes an enlisted plan keeps alive */
} move_plan;

extern const plan_kind plait_move_plan_kind;

typedef struct move_request {
    int count;
    const plait_move *moves; /* which must be sound */
    int rank;
    terms terms;
    bool startable;
    bool by_storage_order; /* all ranks store each operand in the same order, so suit that */
} move_request;

/* Plans and equips. `owner` may be NULL, for a plan that only describes itself. */
plait_status plait_move_plan_make(context *owner, const move_request *request, move_plan **made);

/* Fails if a move makes no sense. In move_checks.c. */
plait_status plait_moves_check(int count, const plait_move *moves);
/* List what a plan depends on, and what else the ranks must have in common. */
void plait_moves_list_layouts(signature *facts, int count, const plait_move *moves);
void plait_moves_list_factors(signature *facts, int count, const plait_move *moves);

#endif
