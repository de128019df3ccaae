/* One rank of each mesh row or column, or of the whole mesh, divides its share among the others. */
#include "copy/routes/route.h"

static bool applies_to_grids(const relation *layouts, route_scope *scope)
{
    return layouts->narrows && layouts->gained &&
           (layouts->from.pinned & layouts->gained) == layouts->gained &&
           plait_stays_in_scopes(layouts, layouts->gained, scope);
}

const route plait_route_scatter = {
    "scatter", "each share of the source divides among a mesh row or column",
    .applies_to_grids = applies_to_grids, .add_stages = plait_add_exchange, .collective = SCATTER};
