/* Making maps from addresses, and freeing them. */
#include "map/map.h"

#include "copy/plan/engine.h"

#include <stdlib.h>

plait_status plait_map_check(const char *call, const plait_map *self, plait_map **result)
{
    if (result)
        *result = NULL;
    if (!self)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: the map is NULL", call);
    return plait_blame(plait_context_check(self->pattern->participants.context), call);
}

plait_map *plait_map_new(plait_map **map, plait_status *verdict)
{
    if (*verdict != PLAIT_OK)
        return NULL;
    plait_map *const self = map ? malloc(sizeof *self) : NULL;
    if (self)
        *self = (plait_map){.outer = 1, .inner = 1};
    else
        *verdict = map ? plait_no_memory("the map")
                       : plait_fail(PLAIT_ERR_ARGUMENT, "the place for the new map is NULL");
    return self;
}

plait_status plait_map_hand_over(plait_map *self, plait_status status, plait_map **map)
{
    if (status == PLAIT_OK && self && map) {
        self->serial = ++self->pattern->participants.context->maps_made;
        *map = self;
    } else {
        plait_map_free(self);
    }
    return status;
}

plait_status plait_map_make(context *owner, collective_call proposed, const map_spec *spec,
                            plait_map **map)
{
    plait_map *const self = plait_map_new(map, &proposed.verdict);
    pattern *made = NULL;
    const plait_status status = plait_pattern_create(&owner->everyone, &proposed, spec, &made);
    if (self)
        self->pattern = made;
    return plait_map_hand_over(self, status, map);
}

void plait_map_free(plait_map *map)
{
    if (!map)
        return;
    engine *const keeper = map->pattern ? map->pattern->participants.context->engine : NULL;
    if (keeper)
        plait_cache_drop(&keeper->cache, map->pattern);
    plait_pattern_release(map->pattern);
    free(map);
}

int64_t plait_map_owned(const plait_map *map)
{
    return map ? all_slots(map, ROOTS) : 0;
}

int64_t plait_map_count(const plait_map *map)
{
    return map ? all_slots(map, LEAVES) : 0;
}

/* The names are those of the user's arguments for spec.owned and for the list. */
static plait_status create(const char *call, MPI_Comm comm, map_spec spec, const char *owned_name,
                           const char *list_name, plait_map **map)
{
    if (map)
        *map = NULL;
    context *owner = NULL;
    TRY(plait_context_acquire(call, comm, &owner));
    const void *const entries = spec.ranks ? (const void *)spec.ranks : spec.from;
    collective_call proposed = {call, .verdict = plait_check_slots(owned_name, spec.owned)};
    if (proposed.verdict == PLAIT_OK)
        proposed.verdict = plait_check_entries(spec.count, entries, list_name);
    const plait_status status = plait_map_make(owner, proposed, &spec, map);
    plait_context_release(owner);
    return status;
}

plait_status plait_map_create(MPI_Comm comm, int64_t owned, int64_t count,
                              const plait_address *from, plait_map **map)
{
    const map_spec spec = {LENGTH_GIVEN, owned, count, .from = from};
    return create(__func__, comm, spec, "owned", "from", map);
}

plait_status plait_map_create_to(MPI_Comm comm, int64_t count, const plait_address *to,
                                 int64_t length, plait_map **map)
{
    const bool finds = length == PLAIT_FIND_LENGTH;
    const map_spec spec = {finds ? LENGTH_FOUND : LENGTH_GIVEN, finds ? 0 : length, count,
                           .from = to};
    return create(__func__, comm, spec, "length", "to", map);
}

plait_status plait_map_create_to_ranks(MPI_Comm comm, int64_t count, const int *ranks,
                                       plait_map **map)
{
    const map_spec spec = {LENGTH_STACKED, 0, count, .ranks = ranks};
    return create(__func__, comm, spec, NULL, "ranks", map);
}
