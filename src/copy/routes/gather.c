/* One rank of each mesh row or column, or of the whole mesh, gets the shares of the others. */
#include "copy/routes/route.h"

static bool applies_to(const relation *layouts, route_scope *scope)
{
    return layouts->widens && layouts->lost &&
           (layouts->to.pinned & layouts->lost) == layouts->lost &&
           plait_stays_in_scopes(layouts, layouts->lost, scope);
}

const route plait_route_gather = {
    "gather", "each share of the target is the union of a line's shares", .applies_to = applies_to,
    .add_stages = plait_add_exchange, .collective = GATHER};
