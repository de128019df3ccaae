/* A large reduction to a few ranks. The contributors each sum a slab into a temporary, in as many
 * slices as the scratch limit takes, and hand it over. */
#include "copy/routes/route.h"

/* By slabs, a rank of the target receives about twice its share, in place of one from each
 * contributor. What that saves must outweigh the contributors' own exchange. */
bool plait_slabs_pay(const route_query *query)
{
    const plait_move *const move = query->move;
    return move->op != PLAIT_REPLACE && !is_small_reduction(query) &&
           clearly_exceeds(capped_product(plait_dist_largest_share(&move->dst.dist),
                                          plait_dist_duplicates(&move->src.dist) - 2),
                           plait_dist_largest_share(&move->src.dist));
}

static bool applies(const route_query *query, route_scope *scope)
{
    (void)scope;
    return plait_slabs_pay(query) && dist_is_grid(&query->move->src.dist);
}

static bool add_stages(move_plan *plan)
{
    move_phase sum = plait_whole_phase(plan, 0);
    sum.stores[TARGET] = IN_TEMPORARY;
    sum.roles[TARGET] = SLABS;
    sum.scales = false;
    const int64_t room = plan->plan.conditions.options.scratch_limit / TEMPORARY_DIVISOR;
    const int64_t most = plait_dist_largest_share(&bound_move_at(plan, 0)->move.src.dist);
    while (plait_phase_temporary(plan, &sum) > room && sum.slices < most)
        sum.slices *= 2;
    plan->plan.temporary_bytes = plait_phase_temporary(plan, &sum);
    move_phase onward = plait_onward_phase(IN_TEMPORARY, SLABS);
    onward.slices = sum.slices;
    for (; sum.slice < sum.slices; sum.slice++, onward.slice++)
        if (!plait_add_phase_stage(plan, sum) || !plait_add_phase_stage(plan, onward))
            return false;
    return true;
}

const route plait_route_reduce_by_slabs = {
    "reduce", "the contributors each sum a slab, and then hand it over", .applies = applies,
    .add_stages = add_stages};
