/* One owner in each mesh row or column sends its share to the others. */
#include "copy/routes/route.h"

static bool applies_to_grids(const relation *layouts, route_scope *scope)
{
    return layouts->narrows && layouts->widens && layouts->copied &&
           plait_stays_in_scopes(layouts, layouts->copied, scope);
}

const route plait_route_broadcast = {"broadcast", "the target only adds duplicates",
                                     .applies_to_grids = applies_to_grids,
                                     .add_stages = plait_add_exchange, .collective = BROADCAST};
