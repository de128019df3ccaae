/* What makes a move wrong on one rank, and what must be equal on all. */
#include "copy/move_kind.h"
#include "dist/notation.h"

#include <complex.h>
#include <inttypes.h>
#include <stdio.h>

static plait_status check_move(const plait_move *move)
{
    const plait_dist *const src = &move->src.dist;
    const plait_dist *const dst = &move->dst.dist;
    TRY(plait_operand_check("src", &move->src, false));
    TRY(plait_operand_check("dst", &move->dst, true));
    if (src->rows != dst->rows || src->cols != dst->cols)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the shapes differ: src is %" PRId64 " x %" PRId64 ", but dst is %" PRId64
                          " x %" PRId64 "; the layouts are '%s' and '%s'",
                          src->rows, src->cols, dst->rows, dst->cols, plait_dist_caption(src).text,
                          plait_dist_caption(dst).text);
    TRY(plait_conversion_check(move->src.type, move->dst.type));
    return plait_arithmetic_check(move->op, move->alpha, move->beta, move->dst.type);
}

plait_status plait_moves_check(int count, const plait_move *moves)
{
    for (int i = 0; i < count; i++) {
        const plait_status status = check_move(&moves[i]);
        if (status != PLAIT_OK)
            return count == 1 ? status : plait_fail(status, "move %d: %s", i, plait_last_error());
    }
    return PLAIT_OK;
}

void plait_moves_list_layouts(signature *fields, const void *moves)
{
    const move_list *const all = moves;
    signature_add(fields, "the number of moves", all->count);
    for (const plait_move *move = all->moves; move < all->moves + all->count; move++) {
        plait_array_list(fields, "src", &move->src);
        plait_array_list(fields, "dst", &move->dst);
        signature_add_constant(fields, "op", move->op);
        signature_add(fields, "whether alpha is 0", move->alpha == 0);
        signature_add(fields, "whether beta is 0", move->beta == 0);
    }
}

void plait_factors_list(signature *fields, plait_scalar alpha, plait_scalar beta)
{
    signature_add_real(fields, "alpha", creal(alpha));
    signature_add_real(fields, "the imaginary part of alpha", cimag(alpha));
    signature_add_real(fields, "beta", creal(beta));
    signature_add_real(fields, "the imaginary part of beta", cimag(beta));
}

void plait_moves_list_factors(signature *fields, const void *moves)
{
    const move_list *const all = moves;
    for (const plait_move *move = all->moves; move < all->moves + all->count; move++)
        plait_factors_list(fields, move->alpha, move->beta);
}

void plait_moves_describe(const void *moves, char *text, size_t size)
{
    const move_list *const given = moves;
    (void)snprintf(text, size, "%s'%s' to '%s'", given->count > 1 ? "first move " : "",
                   plait_dist_caption(&given->moves->src.dist).text,
                   plait_dist_caption(&given->moves->dst.dist).text);
}
