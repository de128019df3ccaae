#include "copy/plan/call.h"

#include "comm/profile.h"
#include "copy/plan/engine.h"
#include "mesh/options.h"

#include <assert.h>
#include <stdlib.h>

enum { FEW_WORDS = 256 };
enum { LACKS_COMM = 1U, UNSHARED = 2U };

/* A call's signature, and the part of it that is its plan's key. */
typedef struct listing {
    int64_t few[FEW_WORDS], *many;
    plan_key key;
    uint64_t hash;
} listing;

/* A user's plan keeps the options that it was made with, so they are no part of its key. */
static void list_key(signature *fields, const plan_call *call, bool persistent, plan_key *key)
{
    const context *const owner = call->participants->context;
    call->kind->list_layouts(fields, call->arguments);
    if (call->kind->suits_all_layouts)
        fields->count = 0;
    *key = (plan_key){fields->count > 0 ? fields->hash : 0, fields->words, fields->count};
    plait_options_list(fields, &owner->options);
    if (persistent)
        return;
    signature_add_local(fields, (int64_t)call->storage_order);
    signature_add_local(fields, plait_threads_allowed(owner->processors));
    key->count = fields->count;
}

static void list_factors(signature *fields, const plan_call *call)
{
    if (call->kind->list_factors)
        call->kind->list_factors(fields, call->arguments);
}

static void list_call(signature *fields, const void *call)
{
    const plan_call *const self = call;
    plan_key unused;
    if (self->list_routine) /* first, so that a mismatch is told in the routine's own terms */
        self->list_routine(fields, self->routine);
    list_key(fields, call, true, &unused);
    list_factors(fields, call);
}

/* The caller frees made->many. */
static plait_status record(const plan_call *call, bool persistent, listing *made)
{
    signature fields = {.words = made->few, .room = FEW_WORDS};
    list_key(&fields, call, persistent, &made->key);
    if (made->key.count > FEW_WORDS) {
        made->many = malloc((size_t)made->key.count * sizeof *made->many);
        if (!made->many)
            return plait_no_memory("the plan");
        fields = (signature){.words = made->many, .room = made->key.count};
        list_key(&fields, call, persistent, &made->key);
    }
    list_factors(&fields, call);
    if (call->list_routine)
        call->list_routine(&fields, call->routine);
    made->hash = fields.hash;
    return PLAIT_OK;
}

/* ---- Planning ---- */

static plait_status make_plan(const plan_call *call, bool persistent, const plan_key *key,
                              plan_choice choice, plait_plan **plan)
{
    plan_conditions conditions = plait_conditions_of(call->participants, persistent);
    conditions.choice = choice;
    TRY(plait_plan_make(call->participants->context, call->kind, call->arguments, &conditions,
                        plan));
    int64_t *const words = plait_pool_take(&(*plan)->memory, key->count, sizeof *words);
    if (!words) {
        plait_plan_free(*plan);
        *plan = NULL;
        return plait_no_memory("the plan");
    }
    (*plan)->key = (plan_key){
        key->hash, memcpy(words, key->words, (size_t)key->count * sizeof *words), key->count};
    return PLAIT_OK;
}

static vote vote_for(const plait_plan *plan)
{
    const plan_choice *const own = &plan->conditions.choice;
    const bool lacks_comm = plan->kind->lacks_comm && plan->kind->lacks_comm(plan);
    return (vote){.largest = plait_tags_first_free(&plan->context->waiter),
                  .rounds = own->rounds,
                  .choice = hash_step(own->storage_order, 2 * own->rounds + own->unshared),
                  .flags = (lacks_comm ? LACKS_COMM : 0U) | (own->unshared ? UNSHARED : 0U)};
}

/* Collective. Sets *plan whether or not it fails. A plan that was made again for a common choice
 * takes the place of the first in the cache, so the next such call agrees only once. */
static plait_status agree_on_plan(const plan_call *call, bool persistent, attachments *data,
                                  plait_plan **plan, vote *votes)
{
    const group *const participants = call->participants;
    listing own; /* its few words stay uninitialised, since short calls would notice the time */
    own.many = NULL;
    own.key = (plan_key){0, own.few, 0};
    own.hash = 0;
    plait_status status =
        call->verdict == PLAIT_OK ? record(call, persistent, &own) : call->verdict;
    engine *const keeper = participants->context->engine;
    if (status == PLAIT_OK && !persistent && !call->once && keeper)
        *plan = plait_cache_take(&keeper->cache, call->kind, &own.key);
    for (plan_choice choice = {.storage_order = call->storage_order};;) {
        if (data)
            *data = (attachments){0};
        if (status == PLAIT_OK && !*plan)
            status = make_plan(call, persistent, &own.key, choice, plan);
        if (status == PLAIT_OK)
            status = call->kind->bind(*plan, call->arguments, 0);
        if (status == PLAIT_OK && !persistent)
            status = plait_plan_begin(*plan, participants, data);
        *votes = status == PLAIT_OK && *plan ? vote_for(*plan) : (vote){0};
        status = plait_agree_with_data(
            participants, &(collective_call){call->name, status, list_call, call, own.hash}, votes,
            data);
        if (status != PLAIT_OK || !votes->choices_differ)
            break;
        if (data)
            plait_attachments_drop(participants, data);
        plait_plan_free(*plan);
        *plan = NULL;
        choice = (plan_choice){0, votes->rounds, (votes->flags & UNSHARED) != 0};
        if (call->kind->settle_order)
            status = call->kind->settle_order(call->arguments, participants, &choice.storage_order);
    }
    free(own.many);
    TRY(status);
    assert(*plan); /* or this rank's verdict would have failed the agreement */
    return votes->flags & LACKS_COMM ? plait_blame(call->kind->make_comm(*plan), call->name)
                                     : PLAIT_OK;
}

plait_status plait_call_perform(const plan_call *call)
{
    const context *const owner = call->participants->context;
    const profile_mark start = profile_start(owner);
    attachments room;
    attachments *const data = call->participants->size <= FEW_PARTICIPANTS ? &room : NULL;
    plait_plan *plan = NULL;
    vote votes;
    plait_status status = agree_on_plan(call, false, data, &plan, &votes);
    if (status == PLAIT_OK) {
        status = plait_blame(plait_plan_complete(plan, call->participants, data), call->name);
        plait_plan_trace(plan, call->participants, call->name, call->arguments);
        if (owner->profile)
            plait_profile_add(owner, plan->route, start, 1, plan->moved[SENT]);
    }
    if (plan && !call->once)
        plait_cache_put(&owner->engine->cache, plan);
    else
        plait_plan_free(plan);
    return status;
}

plait_status plait_call_plan(const plan_call *call, plait_plan **made)
{
    const context *const owner = call->participants->context;
    const profile_mark start = profile_start(owner);
    plan_call checked = *call;
    if (!made)
        checked.verdict = plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    plait_plan *plan = NULL;
    vote votes;
    plait_status status = agree_on_plan(&checked, true, NULL, &plan, &votes);
    if (status == PLAIT_OK)
        status =
            plait_blame(plait_plan_register(plan, call->participants, votes.largest), call->name);
    if (made)
        *made = status == PLAIT_OK ? plan : NULL;
    if (status != PLAIT_OK) {
        plait_plan_free(plan);
        return status;
    }
    plait_plan_trace(plan, call->participants, call->name, call->arguments);
    if (owner->profile) /* late ranks are waited for here, not in the run */
        plait_profile_add(owner, plan->route, start, 0, 0);
    return PLAIT_OK;
}

/* ---- Rebinding ---- */

plait_status plait_plan_check_kind(const char *call, const plait_plan *plan, const plan_kind *kind,
                                   const char *what)
{
    if (plan && (!plan->context || plan->kind == kind))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s: plan is %s%s", call, plan ? "not " : "NULL",
                      plan ? what : "");
}

static plait_status bind_spare(const plan_call *call, plait_plan *plan, listing *own)
{
    if (plan->started)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the plan has been started; wait for it first");
    TRY(call->verdict);
    TRY(record(call, true, own));
    if (!keys_equal(&own->key, &plan->key))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the arrays differ from the plan's in layout, type or view");
    return plan->kind->bind(plan, call->arguments, !plan->bound);
}

static void list_binding(signature *fields, const void *arguments)
{
    const plan_call *const call = arguments;
    call->kind->list_layouts(fields, call->arguments);
    list_factors(fields, call);
}

plait_status plait_call_rebind(const plan_call *call, plait_plan *plan)
{
    listing own;
    own.many = NULL;
    const plait_status verdict = bind_spare(call, plan, &own);
    free(own.many);
    vote votes = {.choice = (uint64_t)plan->tags.run};
    plait_status status = plait_agree_on(
        call->participants, &(collective_call){call->name, verdict, list_binding, call, 0}, &votes);
    if (status == PLAIT_OK && votes.choices_differ)
        status = plait_fail(PLAIT_ERR_MISMATCH, "%s: the ranks passed different plans", call->name);
    plan->kind->unbind(plan, status == PLAIT_OK ? plan->bound : !plan->bound);
    TRY(status);
    plan->bound = !plan->bound;
    return plait_blame(plait_plan_choose_transports(plan), call->name);
}
