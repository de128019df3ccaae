/* The route that serves every pair of layouts, and every batch, in one stage. */
#include "copy/routes/route.h"

static bool applies(const route_query *query, route_scope *scope)
{
    (void)query, (void)scope;
    return true;
}

bool plait_add_exchange(move_plan *plan)
{
    return plait_plan_add_pieces(&plan->plan, plait_find_exchange, plan, !plan->collective);
}

const route plait_route_exchange = {"exchange",
                                    "no shortcut fits, so each entry goes straight to its holders",
                                    .applies = applies, .add_stages = plait_add_exchange};
