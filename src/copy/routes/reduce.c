/* A reduction in one stage: each rank of the target combines all contributions to its share. It has
 * three names, after the MPI collective that it amounts to. */
#include "copy/routes/route.h"

static bool reduces(const route_query *query, route_scope *scope)
{
    (void)scope;
    return query->move->op != PLAIT_REPLACE;
}

static bool duplicates_sums(const route_query *query, route_scope *scope)
{
    return reduces(query, scope) && plait_dist_duplicates(&query->move->dst.dist) > 1;
}

static bool scatters_sums(const route_query *query, route_scope *scope)
{
    const plait_move *const move = query->move;
    return reduces(query, scope) &&
           plait_dist_largest_share(&move->dst.dist) < plait_dist_largest_share(&move->src.dist);
}

const route plait_route_allreduce = {"allreduce", "the sums are too few or too small to share out",
                                     .applies = duplicates_sums, .add_stages = plait_add_exchange};
const route plait_route_reduce_scatter = {
    "reduce-scatter", "the target spreads the sums over the ranks", .applies = scatters_sums,
    .add_stages = plait_add_exchange};
const route plait_route_reduce = {"reduce", "the sums are too few or too small to share out",
                                  .applies = reduces, .add_stages = plait_add_exchange};
