/* The agreement step, for routines that users build on plait. */
#include "copy/own_calls.h"

#include "copy/moves.h"
#include "dist/array.h"

#include <plait/move.h>

enum { MOST_OPERANDS = 8, MOST_VALUES = 16 };

typedef struct arguments {
    int operand_count, value_count;
    const plait_operand *operands;
    const plait_value *values;
} arguments;

typedef struct first_moves {
    int count;
    const plait_move *moves;
} first_moves;

static const char *or_else(const char *name, const char *otherwise)
{
    return name ? name : otherwise;
}

static const plait_mesh *mesh_of_operand(const void *operands, int index)
{
    return dist_mesh(&((const plait_operand *)operands)[index].array.dist);
}

static plait_status check(const arguments *given)
{
    for (const plait_operand *each = given->operands; each < given->operands + given->operand_count;
         each++)
        TRY(plait_operand_check(or_else(each->name, "an operand"), &each->array, each->written));
    if (given->value_count < 0 || given->value_count > MOST_VALUES ||
        (given->value_count > 0 && !given->values))
        return plait_fail(PLAIT_ERR_ARGUMENT, "values must list from 0 to %d values", MOST_VALUES);
    return PLAIT_OK;
}

static void list_arguments(signature *fields, const void *listed)
{
    const arguments *const given = listed;
    signature_add(fields, "the number of operands", given->operand_count);
    signature_add(fields, "the number of values", given->value_count);
    for (int i = 0; i < given->operand_count; i++)
        plait_array_list(fields, given->operands[i].name, &given->operands[i].array);
    for (int i = 0; i < given->value_count; i++)
        signature_add_real(fields, or_else(given->values[i].name, "a value"),
                           given->values[i].value);
}

static plait_status check_partial(const plait_partial *given)
{
    if (given &&
        (!given->data || !given->combine || given->bytes < 1 || given->bytes > LARGEST_OPERAND))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "partial needs data, a function, and from 1 to %d bytes, not %d",
                          LARGEST_OPERAND, given->bytes);
    return PLAIT_OK;
}

static plait_status check_moves(const arguments *given, const first_moves *first)
{
    if (first->count < 1 || !first->moves)
        return plait_fail(PLAIT_ERR_ARGUMENT, "moves must list at least one move");
    unsigned used = 0; /* a bit for each operand */
    for (int64_t i = 0; i < 2L * first->count; i++) {
        const plait_move *const move = &first->moves[i / 2];
        unsigned matches = 0;
        for (int j = 0; j < given->operand_count; j++)
            if (mesh_of_operand(given->operands, j) == (i % 2 ? move->dst : move->src).dist.mesh)
                matches |= 1U << j;
        if (!matches)
            return plait_fail(PLAIT_ERR_ARGUMENT, "move %d is on a mesh that no operand is on",
                              (int)(i / 2));
        used |= matches;
    }
    if (used + 1 != 1U << given->operand_count)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the moves leave out the mesh of an operand");
    return PLAIT_OK;
}

static plait_status agree(const char *call, const arguments *given, plait_status verdict,
                          const plait_partial *partial, const first_moves *first, bool *taking_part)
{
    if (taking_part)
        *taking_part = false;
    if (given->operand_count < 1 || given->operand_count > MOST_OPERANDS || !given->operands)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: operands must list from 1 to %d arrays", call,
                          MOST_OPERANDS);
    group participants;
    TRY(plait_blame(
        plait_mesh_union(given->operand_count, mesh_of_operand, given->operands, &participants),
        call));
    if (participants.me == PLAIT_NONE)
        return PLAIT_OK;
    if (taking_part)
        *taking_part = true;
    /* A faulty operand is the cause of whatever the caller found wrong with it. */
    plait_status own = check(given);
    if (own == PLAIT_OK)
        own = verdict != PLAIT_OK ? verdict : check_partial(partial);
    if (own == PLAIT_OK && first)
        own = check_moves(given, first);
    const collective_call proposed = {call, own, list_arguments, given, 0};
    if (own == PLAIT_OK && first)
        return plait_moves_perform_for(&proposed, &participants, first->count, first->moves);
    return plait_agree_and_reduce(&participants, &proposed, partial);
}

plait_status plait_agree(const char *call, int operand_count, const plait_operand *operands,
                         int value_count, const plait_value *values, plait_status verdict,
                         bool *taking_part)
{
    return agree(or_else(call, __func__),
                 &(arguments){operand_count, value_count, operands, values}, verdict, NULL, NULL,
                 taking_part);
}

plait_status plait_agree_and_combine(const char *call, int operand_count,
                                     const plait_operand *operands, int value_count,
                                     const plait_value *values, plait_status verdict,
                                     plait_partial partial, bool *taking_part)
{
    return agree(or_else(call, __func__),
                 &(arguments){operand_count, value_count, operands, values}, verdict, &partial,
                 NULL, taking_part);
}

plait_status plait_agree_and_batch(const char *call, int operand_count,
                                   const plait_operand *operands, int value_count,
                                   const plait_value *values, plait_status verdict, int count,
                                   const plait_move *moves)
{
    return agree(or_else(call, __func__),
                 &(arguments){operand_count, value_count, operands, values}, verdict, NULL,
                 &(first_moves){count, moves}, NULL);
}

plait_status plait_agree_with_attachments(const char *call, int operand_count,
                                          const plait_operand *operands, int value_count,
                                          const plait_value *values, plait_status verdict,
                                          attachments *data)
{
    const plait_mesh *const mesh = mesh_of_operand(operands, 0);
    TRY(plait_blame(plait_mesh_check(mesh), call));
    const arguments given = {operand_count, value_count, operands, values};
    return plait_agree_with_data(
        &mesh->members, &(collective_call){call, verdict, list_arguments, &given, 0}, NULL, data);
}
