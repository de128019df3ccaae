/* The ranks of each mesh row or column, or of the whole mesh, all get all of their shares. */
#include "copy/routes/route.h"

static bool applies_to(const relation *layouts, route_scope *scope)
{
    return layouts->widens && layouts->lost && (layouts->to.pinned & layouts->lost) == 0 &&
           plait_stays_in_scopes(layouts, layouts->lost, scope);
}

const route plait_route_allgather = {
    "allgather", "each share of the target is the union of a line's shares",
    .applies_to = applies_to, .add_stages = plait_add_exchange, .collective = ALLGATHER};
