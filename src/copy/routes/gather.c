/* One rank of each mesh row or column, or of the whole mesh, gets the shares of the others. */
#include "copy/routes/route.h"

static bool applies_to_grids(const relation *layouts, route_scope *scope)
{
    return layouts->widens && layouts->lost &&
           (layouts->to.pinned & layouts->lost) == layouts->lost &&
           plait_stays_in_scopes(layouts, layouts->lost, scope);
}

const route plait_route_gather = {
    "gather", "each share of the target is the union of those in a mesh row or column",
    .applies_to_grids = applies_to_grids, .add_stages = plait_add_exchange, .collective = GATHER};
