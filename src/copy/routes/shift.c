/* An exchange in which each rank has at most two peers along each axis, so no other route beats it.
 */
#include "copy/routes/route.h"

static bool applies_to_grids(const relation *layouts, route_scope *scope)
{
    (void)scope;
    return !layouts->copied &&
           plait_dealt_alike(&layouts->from.axis[ROW], &layouts->to.axis[ROW]) &&
           plait_dealt_alike(&layouts->from.axis[COL], &layouts->to.axis[COL]);
}

const route plait_route_shift = {"shift", "the layouts differ only in alignment or owner",
                                 .applies_to_grids = applies_to_grids,
                                 .add_stages = plait_add_exchange};
