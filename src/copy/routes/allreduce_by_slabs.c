/* A large reduction to a duplicated target: a reduce-scatter into the target, and an allgather. */
#include "copy/routes/route.h"

static bool applies(const route_query *query, route_scope *scope)
{
    const plait_dist *const dst = &query->move->dst.dist;
    if (!plait_slabs_pay(query) || !dist_is_grid(dst) || plait_dist_duplicates(dst) == 1)
        return false;
    *scope = plait_scope_of_duplicates(dst);
    return true;
}

const route plait_route_allreduce_by_slabs = {
    "allreduce", "the duplicates each sum a slab, and then allgather", .applies = applies,
    .add_stages = plait_add_stages_by_target_slabs, .collective = ALLGATHER};
