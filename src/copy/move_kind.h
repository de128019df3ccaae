/* Copies and reductions between matrices, as a kind of plan. */
#ifndef PLAIT_MOVE_KIND_H
#define PLAIT_MOVE_KIND_H

#include "copy/routes/move_plan.h"

/* The kind's arguments. The moves must be sound. */
typedef struct move_list {
    int count;
    const plait_move *moves;
} move_list;

extern const plan_kind plait_move_kind;

/* The arguments of the kind for short moves between equal layouts. In aligned_kind.c. */
typedef struct aligned_move {
    move_list given;    /* first, so that the listers of all moves can take this */
    int64_t lengths[2]; /* of this rank's cell */
} aligned_move;

extern const plan_kind plait_aligned_kind;
/* Whether a sound move suits that kind on this rank. */
bool plait_move_is_aligned(const plait_move *move, aligned_move *found);

/* Fails if a move makes no sense. In checks.c, as are the kind's listers. */
plait_status plait_moves_check(int count, const plait_move *moves);
void plait_moves_list_layouts(signature *fields, const void *moves);
void plait_moves_list_factors(signature *fields, const void *moves);
void plait_moves_describe(const void *moves, char *text, size_t size);
/* The factors of one move, of matrices or of tensors. */
void plait_factors_list(signature *fields, plait_scalar alpha, plait_scalar beta);

/* A plan that can only describe itself, for any rank of any job, without MPI. */
static inline plait_status plait_moves_plan_offline(int count, const plait_move *moves,
                                                    const plan_conditions *conditions,
                                                    move_plan **made)
{
    plait_plan *plan = NULL;
    const plait_status status =
        plait_plan_make(NULL, &plait_move_kind, &(move_list){count, moves}, conditions, &plan);
    *made = (move_plan *)plan;
    return status;
}

#endif
