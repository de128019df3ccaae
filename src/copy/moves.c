/* The calls that move data or plan to. Each goes: check, plan, allocate, agree, and only then
 * move. No rank returns before the agreement, and none allocates after it. */
#include "comm/profile.h"
#include "copy/move_plan.h"
#include "mesh/options.h"

#include <assert.h>

typedef struct call {
    const char *name;
    int count;
    const plait_move *moves;
    group participants;
    uint64_t key; /* of its plan in the cache */
} call;

static const plait_mesh *mesh_of_moves(const void *moves, int index)
{
    const plait_move *const move = (const plait_move *)moves + index / 2;
    return index % 2 ? move->dst.dist.mesh : move->src.dist.mesh;
}

/* Fails locally. */
static plait_status find_participants(call *self)
{
    if (self->count < 1 || self->count > INT32_MAX / 2 || !self->moves)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "%s: moves must list from 1 to 2^30 - 1 moves, not %d", self->name,
                          self->moves ? self->count : 0);
    for (int i = 0; i < 2 * self->count; i++)
        if (!mesh_of_moves(self->moves, i))
            return plait_blame(plait_moves_check(self->count, self->moves), self->name);
    return plait_blame(
        plait_mesh_union(2 * self->count, mesh_of_moves, self->moves, &self->participants),
        self->name);
}

static void list_call(signature *facts, const void *arguments)
{
    const call *const self = arguments;
    plait_moves_list_layouts(facts, self->count, self->moves);
    plait_options_list(facts, &self->participants.context->options);
    plait_moves_list_factors(facts, self->count, self->moves);
}

/* Which operands are row-major here; 0 if none is. */
static uint64_t storage_order(const call *self)
{
    uint64_t order = 0;
    for (int i = 0; i < self->count; i++) {
        const int64_t bits = 2 * self->moves[i].src.row_major_ + self->moves[i].dst.row_major_;
        if (bits != 0)
            order = hash_step(order, 4L * i + bits);
    }
    return order;
}

static plait_status plan_locally(call *self, bool lasting, uint64_t order, move_plan **plan)
{
    context *const owner = self->participants.context;
    if (!lasting)
        *plan = (move_plan *)plait_cache_take(owner, self->key);
    if (!*plan) {
        const move_request request = {self->count, self->moves,
                                      owner->rank, plait_terms_of(&self->participants),
                                      lasting,     order != 0};
        TRY(plait_move_plan_make(owner, &request, plan));
    }
    return plait_binding_set((*plan)->bound, self->moves);
}

/* Keeps a one-shot call's plan for the next time, or frees a lasting one. */
static void put_away(const call *self, bool lasting, move_plan **plan)
{
    if (*plan && !lasting) {
        plait_binding_release((*plan)->bound);
        plait_cache_put(self->key, &(*plan)->plan);
    } else if (*plan) {
        plait_plan_free(&(*plan)->plan);
    }
    *plan = NULL;
}

static plait_mesh *target_mesh(const move_plan *plan)
{
    return plan->bound->moves->move.dst.dist.mesh;
}

static bool needs_lines(const move_plan *plan)
{
    return plan && plan->lines_needed && target_mesh(plan)->members.me != PLAIT_NONE;
}

/* Collective. Sets *plan whether or not it fails. */
static plait_status agree_on_plan(call *self, plait_status verdict, bool lasting, move_plan **plan,
                                  vote *votes)
{
    const context *const owner = self->participants.context;
    assert(owner);
    const profile_mark start = profile_start(owner);
    signature facts = {0};
    if (verdict == PLAIT_OK)
        verdict = plait_moves_check(self->count, self->moves);
    if (verdict == PLAIT_OK)
        plait_moves_list_layouts(&facts, self->count, self->moves);
    plait_options_list(&facts, &owner->options);
    const uint64_t planned = facts.hash;
    plait_moves_list_factors(&facts, self->count, self->moves);

    /* Each rank plans for its own order of storage. If those differ, all plan again for none. */
    for (uint64_t order = storage_order(self);; order = 0) {
        self->key = hash_step(planned, (int64_t)order);
        if (verdict == PLAIT_OK)
            verdict = plan_locally(self, lasting, order, plan);
        const bool lacks_lines = verdict == PLAIT_OK && needs_lines(*plan) &&
                                 !target_mesh(*plan)->scope_comms[(*plan)->lines_needed].exists;
        *votes =
            (vote){.largest = plait_plan_free_tag(owner), .choice = order, .flags = lacks_lines};
        TRY(plait_agree_on(&self->participants,
                           &(collective_call){self->name, verdict, list_call, self, facts.hash},
                           votes));
        if (!votes->choices_differ)
            break;
        put_away(self, lasting, plan);
    }
    assert(*plan); /* or this rank's verdict would have failed the agreement */
    (*plan)->plan.extra_bytes = (*plan)->bound->snapshots.bytes;
    if (owner->profile) /* late ranks are waited for here, not in the run */
        plait_profile_add(owner, (*plan)->plan.route, start, 0, 0);
    plait_moves_trace(&(*plan)->plan, &self->participants, self->name, self->count, self->moves);
    if (votes->flags && needs_lines(*plan))
        return plait_blame(plait_mesh_make_scope_comm(target_mesh(*plan), (*plan)->lines_needed),
                           self->name);
    return PLAIT_OK;
}

static plait_status perform(const char *name, int count, const plait_move *moves)
{
    call self = {.name = name, .count = count, .moves = moves};
    TRY(find_participants(&self));
    if (self.participants.me == PLAIT_NONE)
        return PLAIT_OK;
    move_plan *plan = NULL;
    vote votes;
    plait_status status = agree_on_plan(&self, PLAIT_OK, false, &plan, &votes);
    if (status == PLAIT_OK)
        status = plait_blame(plait_run(&plan->plan), name);
    put_away(&self, false, &plan);
    return status;
}

static plait_status make_plan(const char *name, int count, const plait_move *moves,
                              plait_plan **made)
{
    call self = {.name = name, .count = count, .moves = moves};
    if (made)
        *made = NULL;
    TRY(find_participants(&self));
    if (self.participants.me == PLAIT_NONE)
        return plait_blame(plait_plan_idle(made), name);
    move_plan *plan = NULL;
    vote votes;
    const plait_status verdict = made ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "plan is NULL");
    plait_status status = agree_on_plan(&self, verdict, true, &plan, &votes);
    if (status == PLAIT_OK)
        status =
            plait_blame(plait_plan_enlist(&plan->plan, &self.participants, votes.largest), name);
    if (status != PLAIT_OK || !made) {
        put_away(&self, true, &plan);
        return status;
    }
    for (int i = 0; i < count; i++) {
        plan->given[i] = moves[i];
        plait_mesh_retain(moves[i].src.dist.mesh);
        plait_mesh_retain(moves[i].dst.dist.mesh);
    }
    *made = &plan->plan;
    return PLAIT_OK;
}

/* ---- Binding a plan to other arrays ---- */

static plait_status try_binding(move_plan *plan, const call *self, binding *spare)
{
    if (plan->plan.started)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the plan has been started; wait for it first");
    if (self->count != plan->bound->count || !self->moves)
        return plait_fail(PLAIT_ERR_ARGUMENT, "there are %d moves, but the plan has %d",
                          self->moves ? self->count : 0, plan->bound->count);
    TRY(plait_moves_check(self->count, self->moves));
    signature facts = {0};
    plait_moves_list_layouts(&facts, self->count, self->moves);
    signature planned = {0};
    plait_moves_list_layouts(&planned, self->count, plan->given);
    bool same = facts.hash == planned.hash;
    for (int i = 0; i < 2 * self->count; i++)
        same &= mesh_of_moves(self->moves, i) == mesh_of_moves(plan->given, i);
    if (!same)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the arrays differ from the plan's in layout, type or view");
    if (!spare->moves && !plait_binding_clone(plan->bound, &plan->plan.memory, spare))
        return plait_no_memory("the plan");
    return plait_binding_set(spare, self->moves);
}

static void list_binding(signature *facts, const void *arguments)
{
    const call *const self = arguments;
    plait_moves_list_layouts(facts, self->count, self->moves);
    plait_moves_list_factors(facts, self->count, self->moves);
}

static bool is_move_plan(const plait_plan *plan)
{
    return plan && plan->kind == &plait_move_plan_kind;
}

static plait_status bind(const char *name, plait_plan *given, int count, const plait_move *moves)
{
    if (given && !given->context)
        return PLAIT_OK;
    if (!is_move_plan(given))
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: plan is %s", name,
                          given ? "not a plan of a copy or reduction" : "NULL");
    move_plan *const plan = (move_plan *)given;
    call self = {.name = name, .count = count, .moves = moves};
    TRY(plait_blame(
        plait_mesh_union(2 * plan->bound->count, mesh_of_moves, plan->given, &self.participants),
        name));

    binding *const spare = &plan->bindings[plan->bound == plan->bindings];
    const plait_status verdict = try_binding(plan, &self, spare);
    const plait_status status = plait_agree_on(
        &self.participants, &(collective_call){name, verdict, list_binding, &self, 0}, NULL);
    plait_binding_release(status == PLAIT_OK ? plan->bound : spare);
    TRY(status);
    plan->bound = spare;
    memcpy(plan->given, moves, (size_t)count * sizeof *moves);
    given->extra_bytes = spare->snapshots.bytes;
    return PLAIT_OK;
}

plait_status plait_plan_bind(plait_plan *plan, plait_array src, plait_array dst)
{
    plait_move move = is_move_plan(plan) ? *((move_plan *)plan)->given : (plait_move){.op = 0};
    move.src = src;
    move.dst = dst;
    return bind(__func__, plan, 1, &move);
}

plait_status plait_plan_bind_batch(plait_plan *plan, int count, const plait_move *moves)
{
    return bind(__func__, plan, count, moves);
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
