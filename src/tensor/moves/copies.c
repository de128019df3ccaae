/* The public calls that move tensors, or plan to. */
#include "copy/plan/call.h"
#include "tensor/moves/tensor_plan.h"

static plait_status check_move(const plait_tensor_move *move)
{
    const plait_tensor *const src = &move->src;
    const plait_tensor *const dst = &move->dst;
    TRY(plait_tensor_operand_check("src", src, false));
    TRY(plait_tensor_operand_check("dst", dst, true));
    if (src->axes != dst->axes || memcmp(src->lengths, dst->lengths, sizeof src->lengths) != 0)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the shapes differ: src is %s, but dst is %s; the layouts are '%s' and "
                          "'%s'",
                          plait_numbers_caption(src->axes, src->lengths, " x ").text,
                          plait_numbers_caption(dst->axes, dst->lengths, " x ").text,
                          plait_tensor_caption(src).text, plait_tensor_caption(dst).text);
    TRY(plait_conversion_check(src->type, dst->type));
    return plait_arithmetic_check(PLAIT_REPLACE, move->alpha, move->beta, dst->type);
}

static plait_status check_moves(const tensor_list *given)
{
    for (int i = 0; i < given->count; i++) {
        const plait_status status = check_move(&given->moves[i]);
        if (status != PLAIT_OK)
            return given->count == 1 ? status
                                     : plait_fail(status, "move %d: %s", i, plait_last_error());
    }
    return PLAIT_OK;
}

static tensor_call call_of(const char *name, int count, const plait_tensor_move *moves)
{
    return (tensor_call){
        name, &plait_tensor_copy_kind, {.count = count, .moves = moves}, check_moves};
}

plait_tensor_move plait_tensor_move_copy(plait_tensor src, plait_tensor dst)
{
    return (plait_tensor_move){src, dst, 1, 0};
}

plait_tensor_move plait_tensor_move_add(plait_scalar alpha, plait_tensor src, plait_scalar beta,
                                        plait_tensor dst)
{
    return (plait_tensor_move){src, dst, alpha, beta};
}

plait_status plait_tensor_copy(plait_tensor src, plait_tensor dst)
{
    return plait_tensor_call_perform(call_of(__func__, 1, &(plait_tensor_move){src, dst, 1, 0}));
}

plait_status plait_tensor_add(plait_scalar alpha, plait_tensor src, plait_scalar beta,
                              plait_tensor dst)
{
    return plait_tensor_call_perform(
        call_of(__func__, 1, &(plait_tensor_move){src, dst, alpha, beta}));
}

plait_status plait_tensor_batch(int count, const plait_tensor_move *moves)
{
    return plait_tensor_call_perform(call_of(__func__, count, moves));
}

plait_status plait_plan_tensor_copy(plait_tensor src, plait_tensor dst, plait_plan **plan)
{
    return plait_tensor_call_plan(call_of(__func__, 1, &(plait_tensor_move){src, dst, 1, 0}), plan);
}

plait_status plait_plan_tensor_add(plait_scalar alpha, plait_tensor src, plait_scalar beta,
                                   plait_tensor dst, plait_plan **plan)
{
    return plait_tensor_call_plan(call_of(__func__, 1, &(plait_tensor_move){src, dst, alpha, beta}),
                                  plan);
}

plait_status plait_plan_tensor_batch(int count, const plait_tensor_move *moves, plait_plan **plan)
{
    return plait_tensor_call_plan(call_of(__func__, count, moves), plan);
}

static plait_status rebind(const char *name, plait_plan *plan, int count,
                           const plait_tensor_move *moves)
{
    TRY(plait_plan_check_kind(name, plan, &plait_tensor_copy_kind, "a plan of a copy of tensors"));
    return plan && plan->context ? plait_tensor_call_rebind(call_of(name, count, moves), plan)
                                 : PLAIT_OK;
}

plait_status plait_plan_bind_tensors(plait_plan *plan, plait_tensor src, plait_tensor dst)
{
    plait_tensor_move move = {src, dst, 1, 0};
    if (plan && plan->kind == &plait_tensor_copy_kind) {
        move.alpha = present_binding(plan)->tensors[SOURCE].factor;
        move.beta = present_binding(plan)->tensors[TARGET].factor;
    }
    return rebind(__func__, plan, 1, &move);
}

plait_status plait_plan_bind_tensor_batch(plait_plan *plan, int count,
                                          const plait_tensor_move *moves)
{
    return rebind(__func__, plan, count, moves);
}
