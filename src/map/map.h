/* The user's handle on a pattern. Several may share one. */
#ifndef PLAIT_MAP_PRIVATE_H
#define PLAIT_MAP_PRIVATE_H

#include "map/map_plan.h"

struct plait_map {
    pattern *pattern;
    int64_t outer, inner; /* 1, except in a Kronecker product */
    int64_t serial; /* the same on all ranks, so that they can tell whether they mean one map */
};

static inline int64_t all_slots(const plait_map *self, side_name which)
{
    return capped_product(capped_product(self->outer, self->pattern->sides[which].slots),
                          self->inner);
}

/* Fails locally for a map that cannot be used to agree. First clears *result, unless NULL. */
plait_status plait_map_check(const char *call, const plait_map *self, plait_map **result);

/* Local. A handle without a pattern for the user's *map, unless the verdict is or becomes a
 * failure. */
plait_map *plait_map_new(plait_map **map, plait_status *verdict);
/* Gives the user the handle if the common status is PLAIT_OK, and else frees it. */
plait_status plait_map_hand_over(plait_map *self, plait_status status, plait_map **map);
/* Collective over the context. Both of those, with a new pattern. */
plait_status plait_map_make(context *owner, collective_call proposed, const map_spec *spec,
                            plait_map **map);

/* ---- For calls that work out addresses by moving them through maps ---- */

/* Collective. Copies slots of `size` bytes from the side `source` to the other. */
plait_status plait_map_move(const char *call, const plait_map *map, side_name source, size_t size,
                            const void *in, void *out, plait_status verdict);
/* Collective. Gives each slot of the other side the address of its partner on the side `source`,
 * or the rank PLAIT_NONE. */
plait_status plait_map_find_partners(const char *call, const plait_map *map, side_name source,
                                     scratch *room, plait_address **out);

#endif
