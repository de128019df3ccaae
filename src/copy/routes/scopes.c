/* A scope is a mesh row, a mesh column or the whole mesh, within which a route may stay. */
#include "copy/routes/route.h"

bool plait_stays_in_scopes(const relation *layouts, unsigned varying, route_scope *scope)
{
    const placement *const from = &layouts->from;
    const placement *const to = &layouts->to;
    *scope = (route_scope){varying, {{PLAIT_ALL, PLAIT_ALL}}};
    for (unsigned d = 0; d < 2; d++) {
        const unsigned bit = 1U << d;
        if (from->pinned & ~varying & bit &&
            (!(to->pinned & bit) || to->owner.at[d] != from->owner.at[d]))
            return false;
        if ((from->pinned | to->pinned) & bit)
            scope->root.at[d] = (to->pinned & bit ? to : from)->owner.at[d];
    }
    return true;
}
