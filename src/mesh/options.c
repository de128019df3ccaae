#include "mesh/options.h"

#include "mesh/mesh.h"

#include <inttypes.h>
#include <limits.h>

enum { LEAST_SCRATCH = 64 * KIB };

plait_options plait_get_options(const plait_mesh *mesh)
{
    return mesh && mesh->context ? mesh->context->options : plait_default_options;
}

void plait_options_list(signature *fields, const void *options)
{
    const plait_options *const chosen = options;
    fields->subject = NULL;
    signature_add(fields, "the option scratch_limit", chosen->scratch_limit);
    signature_add(fields, "the option message_limit", chosen->message_limit);
    signature_add(fields, "the option exchange_only", chosen->exchange_only);
}

static plait_status check(const plait_options *options)
{
    if (options->scratch_limit < LEAST_SCRATCH)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "scratch_limit is %" PRId64 ", but must be at least %d",
                          options->scratch_limit, LEAST_SCRATCH);
    if (options->message_limit < 1 || options->message_limit > INT_MAX)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "message_limit is %" PRId64 ", but must be from 1 to %d",
                          options->message_limit, INT_MAX);
    return PLAIT_OK;
}

plait_status plait_set_options(plait_mesh *mesh, plait_options options)
{
    TRY(plait_blame(plait_mesh_check(mesh), __func__));
    const plait_status verdict = check(&options);
    if (mesh->members.me == PLAIT_NONE)
        TRY(plait_blame(verdict, __func__));
    else
        TRY(plait_agree_on(&mesh->members,
                           &(collective_call){__func__, verdict, plait_options_list, &options, 0},
                           NULL));
    mesh->context->options = options;
    return PLAIT_OK;
}
