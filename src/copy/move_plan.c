/* Turns a route into phases, and those into stages. */
#include "copy/move_plan.h"

enum { TEMPORARY_SHARE = 4 }; /* of the scratch limit */

static void prepare(plait_plan *plan, const workspace *work)
{
    const binding *const bound = ((move_plan *)plan)->bound;
    if (bound->snapshots.data)
        plait_binding_take_snapshots(bound, work);
}

static void release(plait_plan *plan)
{
    move_plan *const self = (move_plan *)plan;
    plait_binding_release(self->bound);
    for (int i = 0; plan->enlisted && i < self->bound->count; i++) {
        plait_mesh_free(self->given[i].src.dist.mesh);
        plait_mesh_free(self->given[i].dst.dist.mesh);
    }
}

const plan_kind plait_move_plan_kind = {prepare, release};

typedef struct builder {
    move_plan *self;
    const move_request *request;
    planner with;
    collective_kind collective; /* of the last stage */
} builder;

/* The phase that does all of a move. */
static phase whole_phase(const builder *at, int index)
{
    const plait_move *const move = &at->self->bound->moves[index].move;
    return (phase){.move = index,
                   .stores = {IN_SOURCE, IN_TARGET},
                   .roles = {move->op == PLAIT_REPLACE ? COPIES : CONTRIBUTIONS, COPIES},
                   .scales = true,
                   .slices = 1,
                   .transposing = at->request->by_storage_order && move->src.row_major_};
}

static piece_stage *plan_exchange(const builder *at, bool in_waves)
{
    planner with = at->with;
    with.in_waves = in_waves;
    const int count = at->request->count;
    phase *const phases = plait_pool_take(at->with.memory, count, sizeof *phases);
    for (int i = 0; phases && i < count; i++)
        phases[i] = whole_phase(at, i);
    return phases ? plait_plan_phases(&with, count, phases) : NULL;
}

static bool add_phase(const builder *at, phase wanted)
{
    phase *const kept = plait_pool_take(at->with.memory, 1, sizeof *kept);
    if (!kept)
        return false;
    *kept = wanted;
    return plait_plan_add_stage(&at->self->plan, (stage *)plait_plan_phases(&at->with, 1, kept));
}

static phase onward_phase(store from, duplicate_role role)
{
    return (phase){.stores = {from, IN_TARGET},
                   .roles = {role, COPIES},
                   .scales = from == IN_TEMPORARY,
                   .slices = 1};
}

/* The duplicates of the target each fill a slab of it, and then pass that on to the others. */
static bool plan_by_target_slabs(const builder *at)
{
    phase first = whole_phase(at, 0);
    first.roles[TARGET] = SLABS;
    return add_phase(at, first) && add_phase(at, onward_phase(IN_TARGET, SLABS));
}

/* The contributors each sum a slab, in as many slices as the scratch limit takes. */
static bool plan_by_source_slabs(const builder *at)
{
    phase sum = whole_phase(at, 0);
    sum.stores[TARGET] = IN_TEMPORARY;
    sum.roles[TARGET] = SLABS;
    sum.scales = false;
    const int64_t room = at->request->terms.options.scratch_limit / TEMPORARY_SHARE;
    const int64_t most = plait_dist_largest_share(&at->self->bound->moves->move.src.dist);
    while (plait_phase_temporary(&at->with, &sum) > room && sum.slices < most)
        sum.slices *= 2;
    at->self->plan.temporary_bytes = plait_phase_temporary(&at->with, &sum);
    phase onward = onward_phase(IN_TEMPORARY, SLABS);
    onward.slices = sum.slices;
    for (; sum.slice < sum.slices; sum.slice++, onward.slice++)
        if (!add_phase(at, sum) || !add_phase(at, onward))
            return false;
    return true;
}

static bool plan_doubling(const builder *at)
{
    const phase load = {
        .stores = {IN_SOURCE, IN_TEMPORARY}, .roles = {COPIES, COPIES}, .slices = 1};
    at->self->plan.temporary_bytes = plait_phase_temporary(&at->with, &load);
    return add_phase(at, load) && plait_plan_doubling(&at->with, &at->self->plan.stages) &&
           add_phase(at, onward_phase(IN_TEMPORARY, COPIES));
}

static bool plan_one_phase_each(const builder *at)
{
    plait_plan *const plan = &at->self->plan;
    piece_stage *const first = plan_exchange(at, !at->request->terms.one_node && !at->collective);
    if (first && !first->next_wave)
        plan->single = &first->stage;
    bool added = first != NULL;
    for (piece_stage *each = first; each && added; each = each->next_wave)
        added = plait_plan_add_stage(plan, &each->stage);
    return added;
}

/* Between nodes, the last stage of some routes is an MPI collective. A large gather or scatter
 * among very many ranks goes in waves instead. */
static collective_kind collective_for(const move_plan *self, const terms *given)
{
    const collective_kind kind = plait_route_facts[self->route.kind].collective;
    const plait_move *const move = &self->bound->moves->move;
    const plait_dist *const dst = &move->dst.dist;
    const int64_t round_bytes = plait_round_bytes(given);
    const int64_t longest = min64(
        3 * round_bytes, capped_product(capped_product(dst->rows, dst->cols), LARGEST_NUMBER));
    if (!kind || given->one_node || given->options.message_limit < longest)
        return NO_COLLECTIVE;
    const plait_array *const whole = kind == GATHER ? &move->dst : &move->src;
    const bool thin = (kind == GATHER || kind == SCATTER) &&
                      scope_size(dst->mesh, scope_through((coords){{0, 0}}, self->route.varying)) >
                          MOST_EVEN_FLOWS &&
                      plait_dist_largest_share(&whole->dist) > round_bytes / size_of(whole->type);
    return thin ? NO_COLLECTIVE : kind;
}

static void use_collective(const builder *at)
{
    move_plan *const self = at->self;
    const collective_kind kind = at->collective;
    const plait_move *const move = &self->bound->moves->move;
    if (!kind)
        return;
    self->lines_needed = self->route.varying;

    const plait_mesh *const mesh = move->dst.dist.mesh;
    const coords here = mesh_coords_of(mesh, at->with.rank);
    coords active = self->route.root; /* all ranks whose line holds a part of the target */
    for (unsigned d = 0; d < 2; d++)
        if (self->route.varying & (1U << d))
            active.at[d] = PLAIT_ALL;
    if (!scope_has(active, here))
        return;
    stage *const last = ((stage *const *)self->plan.stages.items)[self->plan.stages.count - 1];
    last->may_pull = last->may_push = false;
    last->collective = (collective){
        .kind = kind,
        .mesh = &self->bindings[0].moves->move.dst.dist.mesh,
        .varying = self->route.varying,
        .root = scope_index(mesh, scope_through(here, self->route.varying), self->route.root)};
}

static bool plan_stages(const builder *at)
{
    plait_plan *const plan = &at->self->plan;
    bool planned = false;
    switch (at->self->route.kind) {
    case ROUTE_SPREAD:
    case ROUTE_ALLREDUCE_BY_SLABS:
        planned = plan_by_target_slabs(at);
        break;
    case ROUTE_REDUCE_BY_SLABS:
        planned = plan_by_source_slabs(at);
        break;
    case ROUTE_DOUBLING:
        planned = plan_doubling(at);
        break;
    default:
        planned = plan_one_phase_each(at);
    }
    if (!planned)
        return false;
    use_collective(at);
    /* A second stage would need the ranks to come back, so a started plan is always one. */
    if (at->request->startable && !plan->single)
        plan->single = (stage *)plan_exchange(at, false);
    return !at->request->startable || plan->single;
}

static plait_status build(move_plan *self, const move_request *request)
{
    pool *const memory = &self->plan.memory;
    self->given =
        plait_pool_take(memory, request->startable ? request->count : 0, sizeof(plait_move));
    if (!self->given || !plait_binding_init(self->bound, request->count, request->moves,
                                            request->by_storage_order, request->rank, memory))
        return plait_no_memory("the plan");
    self->route = request->count == 1 ? plait_route_of(&self->bound->moves->move, &request->terms)
                                      : (route){.kind = ROUTE_EXCHANGE};
    self->plan.route = plait_route_facts[self->route.kind].name;

    /* What stays on its rank needs no buffers, and so no rounds. */
    const int64_t round_bytes =
        self->route.kind == ROUTE_LOCAL ? LARGEST_EXTENT : plait_round_bytes(&request->terms);
    const planner with = {.bound = &self->bound,
                          .rank = request->rank,
                          .round_bytes = round_bytes,
                          .one_node = request->terms.one_node && self->route.kind != ROUTE_LOCAL,
                          .memory = memory};
    if (!plan_stages(&(builder){self, request, with, collective_for(self, &request->terms)}))
        return plait_no_memory("the plan");
    return plait_plan_equip(&self->plan, &request->terms, request->startable);
}

plait_status plait_move_plan_make(context *owner, const move_request *request, move_plan **made)
{
    *made = NULL;
    move_plan *const self = plait_plan_new(sizeof *self, &plait_move_plan_kind, owner);
    if (!self)
        return plait_no_memory("the plan");
    self->bound = &self->bindings[0];
    const plait_status status = build(self, request);
    if (status == PLAIT_OK)
        *made = self;
    else
        plait_plan_free(&self->plan);
    return status;
}
