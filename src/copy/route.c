#include "copy/route.h"

#include "dist/placement.h"

/* Moves of this many bytes a rank cost latency rather than bandwidth. Among a few ranks, one round
 * of messages still beats several. bench/scale has the simulations behind the thresholds here. */
enum { SMALL_SHARE = 16 * KIB, FEW_RANKS = 4 };

const route_facts plait_route_facts[ROUTE_COUNT] = {
    {"local", "every rank already holds what it needs", NO_COLLECTIVE},
    {"broadcast", "the target only adds duplicates", BROADCAST},
    {"allgather", "each share of the target is the union of a line's shares", ALLGATHER},
    {"gather", "each share of the target is the union of a line's shares", GATHER},
    {"scatter", "each share of the source divides among a line of ranks", SCATTER},
    {"shift", "the layouts differ only in alignment or owner", NO_COLLECTIVE},
    {"exchange", "no shortcut fits, so each entry goes straight to its holders", NO_COLLECTIVE},
    {"exchange+allgather", "the target is duplicated, but not aligned", ALLGATHER},
    {"reduce-scatter", "the target spreads the sums over the ranks", NO_COLLECTIVE},
    {"reduce", "the sums are too few or too small to share out", NO_COLLECTIVE},
    {"allreduce", "the sums are too few or too small to share out", NO_COLLECTIVE},
    {"allreduce", "the duplicates each sum a slab, and then allgather", ALLGATHER},
    {"reduce", "the contributors each sum a slab, and then hand it over", NO_COLLECTIVE},
    {"doubling", "the sums are small, and the ranks many", NO_COLLECTIVE}};

/* The route, if outside its lines the target is only where the source is. */
static route within_lines(route_kind kind, unsigned varying, const placement *from,
                          const placement *to)
{
    route made = {kind, varying, {{PLAIT_ALL, PLAIT_ALL}}};
    for (unsigned d = 0; d < 2; d++) {
        const unsigned bit = 1U << d;
        if (from->pinned & ~varying & bit &&
            (!(to->pinned & bit) || to->owner.at[d] != from->owner.at[d]))
            return (route){.kind = ROUTE_EXCHANGE};
        if ((from->pinned | to->pinned) & bit)
            made.root.at[d] = (to->pinned & bit ? to : from)->owner.at[d];
    }
    return made;
}

static route compare(const plait_mesh *mesh, const placement *from, const placement *to)
{
    const bool narrows = plait_placement_refines(mesh, to, from);
    const bool widens = plait_placement_refines(mesh, from, to);
    const unsigned lost = from->dealt & ~to->dealt;
    const unsigned gained = to->dealt & ~from->dealt;
    const unsigned copied = from->pinned & ~to->pinned & ~to->dealt;
    route found = {.kind = ROUTE_EXCHANGE};
    if (narrows)
        found = within_lines(ROUTE_LOCAL, 0, from, to);
    if (found.kind == ROUTE_LOCAL)
        return found;
    if (narrows && widens && copied)
        found = within_lines(ROUTE_BROADCAST, copied, from, to);
    else if (widens && lost && (to->pinned & lost) == 0)
        found = within_lines(ROUTE_ALLGATHER, lost, from, to);
    else if (widens && lost && (to->pinned & lost) == lost)
        found = within_lines(ROUTE_GATHER, lost, from, to);
    else if (narrows && gained && (from->pinned & gained) == gained)
        found = within_lines(ROUTE_SCATTER, gained, from, to);
    if (found.kind == ROUTE_EXCHANGE && !copied &&
        plait_dealt_alike(&from->axis[ROW], &to->axis[ROW]) &&
        plait_dealt_alike(&from->axis[COL], &to->axis[COL]))
        found.kind = ROUTE_SHIFT;
    return found;
}

/* The route that ends in an allgather among the target's duplicates. */
static route among_duplicates(route_kind kind, const plait_dist *dst)
{
    route made = {kind, 0, plait_stored_holders(dst, (cell){{0, 0}})};
    for (unsigned d = 0; d < 2; d++) {
        if (made.root.at[d] == PLAIT_ALL)
            made.varying |= 1U << d;
        made.root.at[d] = dst->owner_[d];
    }
    return made;
}

/* It does if the senders would otherwise have more to do than the receivers, or if their many
 * messages would cost more than their bytes. */
static bool spreading_pays(const plait_move *move)
{
    const int duplicates = plait_dist_duplicates(&move->dst.dist);
    const int64_t given = plait_dist_largest_share(&move->src.dist);
    const int64_t sent =
        capped_product(ceil_div(given, plait_dist_duplicates(&move->src.dist)), duplicates);
    const bool is_small = given <= SMALL_SHARE / size_of(move->src.type);
    return duplicates > 1 && (sent / 3 * 2 > plait_dist_largest_share(&move->dst.dist) || is_small);
}

static route route_of_copy(const plait_move *move, const terms *given)
{
    const plait_dist *const src = &move->src.dist;
    const plait_dist *const dst = &move->dst.dist;
    route best = {.kind = ROUTE_EXCHANGE};
    if (src->mesh->key == dst->mesh->key && dist_is_grid(src) && dist_is_grid(dst)) {
        const placement from[] = {plait_placement_of(src, false), plait_placement_of(src, true)};
        const placement to[] = {plait_placement_of(dst, false), plait_placement_of(dst, true)};
        for (int i = 0; i < 4 && best.kind != ROUTE_LOCAL; i++) {
            const route found = compare(src->mesh, &from[i / 2], &to[i % 2]);
            if (found.kind < best.kind)
                best = found;
        }
    }
    /* On one node, all duplicates read the same packed bytes, which beats a second stage. */
    if (best.kind == ROUTE_EXCHANGE && !given->one_node && move->beta == 0 && dist_is_grid(dst) &&
        spreading_pays(move))
        return among_duplicates(ROUTE_SPREAD, dst);
    return best;
}

static route route_of_reduction(const plait_move *move, const terms *given)
{
    const plait_dist *const src = &move->src.dist;
    const plait_dist *const dst = &move->dst.dist;
    const int contributions = plait_dist_duplicates(src);
    const bool duplicated = plait_dist_duplicates(dst) > 1;
    const int64_t given_share = plait_dist_largest_share(src);
    const int64_t taken_share = plait_dist_largest_share(dst);
    const int64_t small = min64(SMALL_SHARE, given->options.scratch_limit / 32);
    const bool is_small = capped_product(given_share, size_of(move->dst.type)) <= small;

    if (is_small && contributions > FEW_RANKS && dist_is_grid(src))
        return (route){.kind = ROUTE_DOUBLING};
    /* Slabs pay when ranks would otherwise receive more than a source's and a target's share. */
    if (!is_small && capped_product(taken_share, contributions - 2) > given_share / 2 * 3) {
        if (duplicated && dist_is_grid(dst))
            return among_duplicates(ROUTE_ALLREDUCE_BY_SLABS, dst);
        if (dist_is_grid(src))
            return (route){.kind = ROUTE_REDUCE_BY_SLABS};
    }
    return (route){.kind = duplicated                  ? ROUTE_ALLREDUCE
                           : taken_share < given_share ? ROUTE_REDUCE_SCATTER
                                                       : ROUTE_REDUCE};
}

route plait_route_of(const plait_move *move, const terms *given)
{
    if (move->dst.dist.rows == 0 || move->dst.dist.cols == 0)
        return (route){.kind = ROUTE_LOCAL};
    if (given->options.exchange_only)
        return (route){.kind = ROUTE_EXCHANGE};
    return move->op == PLAIT_REPLACE ? route_of_copy(move, given) : route_of_reduction(move, given);
}
