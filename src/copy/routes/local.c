/* Nothing travels. What stays on its rank needs no buffers, and so no rounds. */
#include "copy/routes/route.h"

static bool applies_to_grids(const relation *layouts, route_scope *scope)
{
    return layouts->narrows && plait_stays_in_scopes(layouts, 0, scope);
}

static bool find_in_one_round(piece_stage *found, const void *plan)
{
    found->round_bytes = LARGEST_EXTENT;
    found->pipelined = false;
    return plait_find_exchange(found, plan);
}

static bool add_stages(move_plan *plan)
{
    return plait_plan_add_pieces(&plan->plan, find_in_one_round, plan, false);
}

const route plait_route_local = {"local", "every rank already holds what it needs",
                                 .applies_to_grids = applies_to_grids, .add_stages = add_stages};
