/* A copy to a duplicated target, in which each entry leaves its source only once. It takes a second
 * stage, which on one node does not pay: there all duplicates read the same packed bytes. */
#include "copy/routes/route.h"

route_scope plait_scope_of_duplicates(const plait_dist *dst)
{
    route_scope made = {0, plait_stored_holders(dst, (cell){{0, 0}})};
    for (unsigned d = 0; d < 2; d++) {
        if (made.root.at[d] == PLAIT_ALL)
            made.varying |= 1U << d;
        made.root.at[d] = dst->owner_[d];
    }
    return made;
}

/* It pays if the senders would otherwise have more to do than the receivers, or if their many
 * messages would cost more than their bytes. */
static bool applies(const route_query *query, route_scope *scope)
{
    const plait_move *const move = query->move;
    const plait_dist *const dst = &move->dst.dist;
    if (move->op != PLAIT_REPLACE || query->conditions->one_node || move->beta != 0 ||
        !dist_is_grid(dst) || plait_dist_duplicates(dst) == 1 ||
        fits_the_agreement(move, query->conditions))
        return false;
    const int64_t share = plait_dist_largest_share(&move->src.dist);
    const int64_t sent = capped_product(ceil_div(share, plait_dist_duplicates(&move->src.dist)),
                                        plait_dist_duplicates(dst));
    *scope = plait_scope_of_duplicates(dst);
    return clearly_exceeds(sent, plait_dist_largest_share(dst)) ||
           share <= SMALL_SHARE / size_of(move->src.type);
}

bool plait_add_stages_by_target_slabs(move_plan *plan)
{
    move_phase first = plait_whole_phase(plan, 0);
    first.roles[TARGET] = SLABS;
    return plait_add_phase_stage(plan, first) &&
           plait_add_phase_stage(plan, plait_onward_phase(IN_TARGET, SLABS));
}

const route plait_route_exchange_allgather = {
    "exchange+allgather", "the target is duplicated, but not aligned", .applies = applies,
    .add_stages = plait_add_stages_by_target_slabs, .collective = ALLGATHER};
