/* The public calls that move matrices, or plan to. */
#include "copy/moves.h"

#include "copy/move_kind.h"
#include "copy/plan/call.h"

static const plait_mesh *mesh_of_moves(const void *moves, int index)
{
    const plait_move *const move = (const plait_move *)moves + index / 2;
    return dist_mesh(index % 2 ? &move->dst.dist : &move->src.dist);
}

/* Fails locally. */
static plait_status find_participants(const char *name, const move_list *given, group *participants)
{
    if (given->count < 1 || given->count > INT32_MAX / 2 || !given->moves)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: moves must list from 1 to 2^30 - 1 moves, not %d", name,
                          given->moves ? given->count : 0);
    for (int i = 0; i < 2 * given->count; i++)
        if (!mesh_of_moves(given->moves, i))
            return plait_blame(plait_moves_check(given->count, given->moves), name);
    return plait_blame(
        plait_mesh_union(2 * given->count, mesh_of_moves, given->moves, participants), name);
}

/* Which operands are row-major here; 0 if none is. */
static uint64_t storage_order(const move_list *given)
{
    uint64_t order = 0;
    for (int i = 0; i < given->count; i++) {
        const int64_t bits = 2 * given->moves[i].src.row_major_ + given->moves[i].dst.row_major_;
        if (bits != 0)
            order = hash_step(order, 4L * i + bits);
    }
    return order;
}

static plan_call call_of(const char *name, const move_list *given, const group *participants)
{
    return (plan_call){name,
                       &plait_move_kind,
                       given,
                       participants,
                       plait_moves_check(given->count, given->moves),
                       storage_order(given),
                       .once = false};
}

static plait_status perform(const char *name, int count, const plait_move *moves)
{
    const move_list given = {count, moves};
    group participants = {.me = PLAIT_NONE};
    TRY(find_participants(name, &given, &participants));
    if (participants.me == PLAIT_NONE)
        return PLAIT_OK;
    plan_call call = call_of(name, &given, &participants);
    aligned_move aligned;
    if (count == 1 && call.verdict == PLAIT_OK && plait_move_is_aligned(moves, &aligned)) {
        call.kind = &plait_aligned_kind;
        call.arguments = &aligned;
    }
    return plait_call_perform(&call);
}

plait_status plait_moves_perform_for(const collective_call *routine, const group *participants,
                                     int count, const plait_move *moves)
{
    const move_list given = {count, moves};
    plan_call call = call_of(routine->call, &given, participants);
    call.list_routine = routine->list;
    call.routine = routine->arguments;
    return plait_call_perform(&call);
}

static plait_status make_plan(const char *name, int count, const plait_move *moves,
                              plait_plan **made)
{
    const move_list given = {count, moves};
    group participants = {.me = PLAIT_NONE};
    if (made)
        *made = NULL;
    TRY(find_participants(name, &given, &participants));
    if (participants.me == PLAIT_NONE)
        return plait_blame(plait_plan_idle(made), name);
    const plan_call call = call_of(name, &given, &participants);
    return plait_call_plan(&call, made);
}

/* The moves that the user bound a plan to last. */
static const plait_move *given_moves(const plait_plan *plan)
{
    return ((const move_plan *)plan)->bindings[plan->bound].given;
}

static plait_status rebind(const char *name, plait_plan *plan, int count, const plait_move *moves)
{
    TRY(plait_plan_check_kind(name, plan, &plait_move_kind, "a plan of a copy or reduction"));
    if (!plan || !plan->context)
        return PLAIT_OK;
    const int planned = ((const move_plan *)plan)->count;
    group participants;
    TRY(plait_blame(plait_mesh_union(2 * planned, mesh_of_moves, given_moves(plan), &participants),
                    name));
    const plait_status verdict =
        count == planned && moves
            ? plait_moves_check(count, moves)
            : plait_fail(PLAIT_ERR_ARGUMENT, "there are %d moves, but the plan has %d",
                         moves ? count : 0, planned);
    return plait_call_rebind(&(plan_call){name, &plait_move_kind, &(move_list){count, moves},
                                          &participants, .verdict = verdict},
                             plan);
}

plait_status plait_plan_bind(plait_plan *plan, plait_array src, plait_array dst)
{
    plait_move move =
        plan && plan->kind == &plait_move_kind ? *given_moves(plan) : (plait_move){.op = 0};
    move.src = src;
    move.dst = dst;
    return rebind(__func__, plan, 1, &move);
}

plait_status plait_plan_bind_batch(plait_plan *plan, int count, const plait_move *moves)
{
    return rebind(__func__, plan, count, moves);
}

/* ---- The public forms ---- */

plait_move plait_move_copy(plait_array src, plait_array dst)
{
    return (plait_move){src, dst, 1, 0, PLAIT_REPLACE};
}

plait_move plait_move_add(plait_scalar alpha, plait_array src, plait_scalar beta, plait_array dst)
{
    return (plait_move){src, dst, alpha, beta, PLAIT_REPLACE};
}

plait_move plait_move_reduce(plait_array src, plait_op op, plait_array dst)
{
    return (plait_move){src, dst, 1, 0, op};
}

plait_move plait_move_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                 plait_array dst)
{
    return (plait_move){src, dst, alpha, beta, PLAIT_SUM};
}

plait_status plait_copy(plait_array src, plait_array dst)
{
    return perform(__func__, 1, &(plait_move){src, dst, 1, 0, PLAIT_REPLACE});
}

plait_status plait_add(plait_scalar alpha, plait_array src, plait_scalar beta, plait_array dst)
{
    return perform(__func__, 1, &(plait_move){src, dst, alpha, beta, PLAIT_REPLACE});
}

plait_status plait_reduce(plait_array src, plait_op op, plait_array dst)
{
    return perform(__func__, 1, &(plait_move){src, dst, 1, 0, op});
}

plait_status plait_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                              plait_array dst)
{
    return perform(__func__, 1, &(plait_move){src, dst, alpha, beta, PLAIT_SUM});
}

plait_status plait_batch(int count, const plait_move *moves)
{
    return perform(__func__, count, moves);
}

plait_status plait_plan_copy(plait_array src, plait_array dst, plait_plan **plan)
{
    return make_plan(__func__, 1, &(plait_move){src, dst, 1, 0, PLAIT_REPLACE}, plan);
}

plait_status plait_plan_add(plait_scalar alpha, plait_array src, plait_scalar beta, plait_array dst,
                            plait_plan **plan)
{
    return make_plan(__func__, 1, &(plait_move){src, dst, alpha, beta, PLAIT_REPLACE}, plan);
}

plait_status plait_plan_reduce(plait_array src, plait_op op, plait_array dst, plait_plan **plan)
{
    return make_plan(__func__, 1, &(plait_move){src, dst, 1, 0, op}, plan);
}

plait_status plait_plan_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                   plait_array dst, plait_plan **plan)
{
    return make_plan(__func__, 1, &(plait_move){src, dst, alpha, beta, PLAIT_SUM}, plan);
}

plait_status plait_plan_batch(int count, const plait_move *moves, plait_plan **plan)
{
    return make_plan(__func__, count, moves, plan);
}
