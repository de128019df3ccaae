/*
 * Small reductions among many ranks, by recursive doubling. The duplicates swap and combine their
 * whole temporaries, along the same tree that transform.c combines in one place, so the bits are
 * the same. Ranks beyond a power of two hand theirs over first, and get the result last.
 */
#include "copy/routes/route.h"

typedef enum { SENDS = 1, COMBINES = 2, REPLACES = 4 } step_part;

typedef struct step {
    stage stage;
    transfer transfers[2];
    plait_op op;
    plait_type type;
    int64_t entries;
    bool peer_is_left;
} step;

static message measure(const stage *self, const workspace *work, direction way, int index,
                       int64_t round)
{
    (void)work, (void)round;
    return (message){.bytes = self->transfers[way][index].total};
}

static void pack(stage *self, const workspace *work, int64_t round)
{
    const message *const out = message_of(self->transfers[SENT], round);
    memcpy(out->data, work->temporary, (size_t)out->bytes);
}

static void unpack(stage *self, const workspace *work, int64_t round)
{
    const step *const now = (const step *)self;
    if (self->transfer_count[RECEIVED] == 0)
        return;
    const byte *const theirs = message_of(self->transfers[RECEIVED], round)->data;
    byte *const mine = work->temporary;
    numbers_of(work->kernels, now->type)
        ->combine(now->op, now->entries, now->peer_is_left ? theirs : mine,
                  now->peer_is_left ? mine : theirs, mine);
}

static const pack_ops step_ops = {.measure = measure, .pack = pack, .unpack = unpack};

/* The contributors to one cell, of whom this rank is number `me`. */
typedef struct contributors {
    move_plan *plan;
    coords scope;
    int me;
} contributors;

static bool add_step(const contributors *self, int other, unsigned parts)
{
    const bound_move *const bound = bound_move_at(self->plan, 0);
    const plait_move *const move = &bound->move;
    const plait_mesh *const mesh = move->src.dist.mesh;
    step *const made = plait_pool_take(&self->plan->plan.memory, 1, sizeof *made);
    if (!plait_plan_add_stage(&self->plan->plan, (stage *)made))
        return false;
    const int64_t bytes = bound->held[SOURCE].entries * size_of(move->dst.type);
    const transfer whole = {.peer = mesh_rank_at(mesh, scope_member(mesh, self->scope, other)),
                            .largest = bytes,
                            .total = bytes};
    *made = (step){.stage = {.ops = &step_ops,
                             .rounds = 1,
                             .transfers = {&made->transfers[SENT], &made->transfers[RECEIVED]},
                             .transfer_count = {(parts & SENDS) != 0, parts != SENDS}},
                   .transfers = {whole, whole},
                   .op = parts & REPLACES ? PLAIT_REPLACE : move->op,
                   .type = move->dst.type,
                   .entries = bound->held[SOURCE].entries,
                   .peer_is_left = other < self->me && !(parts & REPLACES)};
    return true;
}

static bool add_steps(move_plan *plan)
{
    const bound_move *const bound = bound_move_at(plan, 0);
    if (bound->held[SOURCE].count == 0)
        return true;
    const plait_dist *const src = &bound->move.src.dist;
    const coords scope = plait_cell_holders(src, bound->held[SOURCE].cells->cell);
    const int me =
        scope_index(src->mesh, scope, mesh_coords_of(src->mesh, plan->plan.conditions.rank));
    const contributors self = {plan, scope, me};
    const int count = scope_size(src->mesh, scope);
    const int leaves = 1 << tree_height(count);
    const int pairs = count - leaves;

    const bool paired = me < 2 * pairs;
    if (paired && me % 2 == 1)
        return add_step(&self, me - 1, SENDS) && add_step(&self, me - 1, REPLACES);
    if (paired && !add_step(&self, me + 1, COMBINES))
        return false;
    const unsigned leaf = (unsigned)(paired ? me / 2 : me - pairs);
    for (unsigned bit = 1; bit < (unsigned)leaves; bit *= 2)
        if (!add_step(&self, tree_leaf_owner((int)(leaf ^ bit), pairs), SENDS | COMBINES))
            return false;
    return !paired || add_step(&self, me + 1, SENDS);
}

static bool add_stages(move_plan *plan)
{
    const move_phase load = {
        .stores = {IN_SOURCE, IN_TEMPORARY}, .roles = {COPIES, COPIES}, .slices = 1};
    plan->plan.temporary_bytes = plait_phase_temporary(plan, &load);
    return plait_add_phase_stage(plan, load) && add_steps(plan) &&
           plait_add_phase_stage(plan, plait_onward_phase(IN_TEMPORARY, COPIES));
}

static bool applies(const route_query *query, route_scope *scope)
{
    (void)scope;
    const plait_move *const move = query->move;
    return move->op != PLAIT_REPLACE && is_small_reduction(query) &&
           plait_dist_duplicates(&move->src.dist) > FEW_CONTRIBUTORS &&
           dist_is_grid(&move->src.dist) && !fits_the_agreement(move, query->conditions);
}

const route plait_route_doubling = {"doubling", "the sums are small, and the ranks many",
                                    .applies = applies, .add_stages = add_stages};
