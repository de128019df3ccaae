/* The user's handle on a pattern. Several may share one. */
#ifndef PLAIT_MAP_PRIVATE_H
#define PLAIT_MAP_PRIVATE_H

#include "map/map_plan.h"

struct plait_map {
    pattern *pattern;
    bool w_is_buffer;     /* as in the `fetch` of plait_map_factor */
    int64_t outer, inner; /* 1, except in a Kronecker product */
    int64_t serial; /* the same on all ranks, so that they can tell whether they mean one map */
};

/* The slots of v or w along the middle axis. */
static inline int64_t middle_slots(const plait_map *self, side_name which)
{
    return slots_on_side(self->pattern, self->w_is_buffer, which);
}

static inline int64_t all_slots(const plait_map *self, side_name which)
{
    return capped_product(capped_product(self->outer, middle_slots(self, which)), self->inner);
}

/* Fails locally for a map that cannot be used to agree. */
plait_status plait_map_check(const char *call, const plait_map *self);

/* Local. Clears the user's *map, and unless the verdict is or becomes a failure, returns a handle
 * without a pattern. */
plait_map *plait_map_new(plait_map **map, plait_status *verdict);
/* Gives the user the handle if the common status is PLAIT_OK, and else frees it. */
plait_status plait_map_hand_over(plait_map *self, plait_status status, plait_map **map);
/* Collective over the context. Both of those, with a new pattern. */
plait_status plait_map_make(context *owner, collective_call proposed, const map_spec *spec,
                            plait_map **map);

/* A one-shot gather, or with LEAVES as the source a scatter, on behalf of another call. */
typedef struct map_call {
    const char *name;
    const plait_map *map;
    side_name source;
    plait_type type;
    int64_t width;
    plait_op op;
    const void *data[2]; /* by side */
    bool once;           /* its plan is not worth keeping */
} map_call;

plait_status plait_map_perform(const map_call *call, plait_status verdict);

/* ---- For calls that work out addresses by moving them through maps: in algebra.c ---- */

/* Zeroed room, for free(). Returns NULL if the verdict is or becomes a failure. */
void *plait_map_scratch(int64_t count, size_t size, plait_status *verdict);
/* Collective. Copies slots of `size` bytes from the side `source` to the other. */
plait_status plait_map_move(const char *call, const plait_map *map, side_name source, size_t size,
                            const void *in, void *out, plait_status verdict);
/* Collective. Tells each slot of the other side the address of its partner on the side `source`. */
plait_status plait_map_find_partners(const char *call, const plait_map *map, side_name source,
                                     plait_address *out, plait_status verdict);

#endif
