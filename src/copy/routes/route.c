/* Choosing a route, and making its last stage an MPI collective where that pays. */
#include "copy/routes/route.h"

const route *const plait_routes[] = {&plait_route_local,
                                     &plait_route_broadcast,
                                     &plait_route_allgather,
                                     &plait_route_gather,
                                     &plait_route_scatter,
                                     &plait_route_shift,
                                     &plait_route_exchange_allgather,
                                     &plait_route_doubling,
                                     &plait_route_allreduce_by_slabs,
                                     &plait_route_reduce_by_slabs,
                                     &plait_route_allreduce,
                                     &plait_route_reduce_scatter,
                                     &plait_route_reduce,
                                     &plait_route_exchange};

_Static_assert(sizeof plait_routes / sizeof(route *) == ROUTE_COUNT, "every route is counted");

/* The readings of a layout: with its axes as they were described, and if that differs, without
 * those that lie in one block. */
static int find_placements(const plait_dist *dist, placement found[2])
{
    found[0] = plait_placement_of(dist, false);
    found[1] = plait_placement_of(dist, true);
    return found[0].dealt == found[1].dealt ? 1 : 2;
}

static void find_relations(route_query *self)
{
    const plait_dist *const src = &self->move->src.dist;
    const plait_dist *const dst = &self->move->dst.dist;
    self->relation_count = 0;
    if (self->move->op != PLAIT_REPLACE || !plait_mesh_same(src->mesh, dst->mesh) ||
        !dist_is_grid(src) || !dist_is_grid(dst))
        return;
    placement sources[2];
    placement targets[2];
    const placement *const last_source = sources + find_placements(src, sources);
    const placement *const last_target = targets + find_placements(dst, targets);
    for (const placement *from = sources; from < last_source; from++)
        for (const placement *to = targets; to < last_target; to++)
            self->relations[self->relation_count++] =
                (relation){*from,
                           *to,
                           .narrows = plait_placement_refines(src->mesh, to, from),
                           .widens = plait_placement_refines(src->mesh, from, to),
                           .lost = from->dealt & ~to->dealt,
                           .gained = to->dealt & ~from->dealt,
                           .copied = from->pinned & ~to->pinned & ~to->dealt};
}

static bool applies(const route *self, const route_query *query, route_scope *scope)
{
    for (int i = 0; self->applies_to_grids && i < query->relation_count; i++)
        if (self->applies_to_grids(&query->relations[i], scope))
            return true;
    return self->applies && self->applies(query, scope);
}

const route *plait_route_of(const plait_move *move, const plan_conditions *conditions,
                            route_scope *scope)
{
    if (move->dst.dist.rows == 0 || move->dst.dist.cols == 0)
        return &plait_route_local;
    if (conditions->options.exchange_only)
        return &plait_route_exchange;
    route_query query;
    query.move = move;
    query.conditions = conditions;
    find_relations(&query);
    const route *const *next = plait_routes;
    while (!applies(*next, &query, scope))
        next++;
    return *next;
}

/* Two ranks gain nothing from a collective. A large gather or scatter among very many ranks is a
 * pairwise exchange instead. */
static collective_kind collective_for(const move_plan *self)
{
    const plan_conditions *const conditions = &self->plan.conditions;
    const collective_kind kind = self->route->collective;
    const plait_move *const move = &bound_move_at(self, 0)->move;
    const plait_dist *const dst = &move->dst.dist;
    const int64_t round_bytes = plait_round_bytes(conditions);
    const int64_t size = max64(size_of(move->dst.type), LARGEST_NUMBER);
    const int64_t longest = min64(ROUND_HEADROOM * round_bytes,
                                  capped_product(capped_product(dst->rows, dst->cols), size));
    if (!kind || conditions->one_node || conditions->ranks <= 2 ||
        conditions->options.message_limit < longest || size > LARGEST_TILED_ELEMENT ||
        fits_the_agreement(move, conditions))
        return NO_COLLECTIVE;
    const plait_array *const whole = kind == GATHER ? &move->dst : &move->src;
    const int members = scope_size(dst->mesh, scope_through((coords){{0, 0}}, self->scope.varying));
    const bool thin = (kind == GATHER || kind == SCATTER) && members > MOST_EVEN_TRANSFERS &&
                      largest_share_bytes(whole, whole->type) > round_bytes;
    return thin ? NO_COLLECTIVE : kind;
}

static void use_collective(move_plan *self)
{
    const plait_mesh *const mesh = bound_move_at(self, 0)->move.dst.dist.mesh;
    const coords here = mesh_coords_of(mesh, self->plan.conditions.rank);
    const coords own_scope = scope_through(here, self->scope.varying);
    coords active = self->scope.root; /* all ranks whose scope holds a part of the target */
    for (unsigned d = 0; d < 2; d++)
        if (self->scope.varying & (1U << d))
            active.at[d] = PLAIT_ALL;
    if (!scope_has(active, here))
        return;
    stage *const last = stage_at(&self->plan, self->plan.stages.count - 1);
    last->mpi_only = true;
    last->collective = (collective){.kind = self->collective,
                                    .comm = &mesh->scope_comms[self->scope.varying],
                                    .size = scope_size(mesh, own_scope),
                                    .me = scope_index(mesh, own_scope, here),
                                    .root = scope_index(mesh, own_scope, self->scope.root)};
    for (direction way = SENT; way <= RECEIVED; way++)
        for (transfer *each = last->transfers[way];
             each < last->transfers[way] + last->transfer_count[way]; each++)
            each->comm_rank = scope_index(mesh, own_scope, mesh_coords_of(mesh, each->peer));
}

bool plait_plan_route(move_plan *self)
{
    self->route = self->count > 1 ? &plait_route_exchange
                                  : plait_route_of(&bound_move_at(self, 0)->move,
                                                   &self->plan.conditions, &self->scope);
    self->plan.route = self->route->name;
    self->collective = collective_for(self);
    if (!self->route->add_stages(self))
        return false;
    if (self->collective)
        use_collective(self);
    return plait_plan_make_startable(&self->plan, plait_find_exchange, self);
}
