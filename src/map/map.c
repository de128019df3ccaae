/* Making maps from addresses, and freeing them. */
#include "map/map.h"

#include "copy/plan/engine.h"

#include <stdlib.h>

plait_status plait_map_check(const char *call, const plait_map *self)
{
    if (!self)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: the map is NULL", call);
    return plait_blame(plait_context_check(self->pattern->participants.context), call);
}

plait_map *plait_map_new(plait_map **map, plait_status *verdict)
{
    if (map)
        *map = NULL;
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
    if (map->pattern)
        plait_cache_drop(map->pattern->participants.context, map->pattern);
    plait_pattern_release(map->pattern);
    free(map);
}

int64_t plait_map_owned(const plait_map *map)
{
    return map ? all_slots(map, SIDE_V) : 0;
}

int64_t plait_map_count(const plait_map *map)
{
    return map ? all_slots(map, SIDE_W) : 0;
}

/* Numbers the entries for each rank. A wrong rank is left for the pattern to report. */
static plait_status stack_up(int size, int64_t count, const int *ranks, plait_address **to)
{
    TRY(plait_check_entries(count, ranks, "ranks"));
    int64_t *const next = calloc((size_t)size, sizeof *next);
    *to = next ? calloc((size_t)count + 1, sizeof **to) : NULL;
    for (int64_t i = 0; *to && i < count; i++)
        (*to)[i] =
            (plait_address){ranks[i], ranks[i] >= 0 && ranks[i] < size ? next[ranks[i]]++ : 0};
    free(next);
    return *to ? PLAIT_OK : plait_no_memory("the addresses");
}

static plait_status create(const char *call, MPI_Comm comm, map_spec spec, const int *ranks,
                           plait_map **map)
{
    if (map)
        *map = NULL;
    context *owner = NULL;
    TRY(plait_context_acquire(call, comm, &owner));
    collective_call proposed = {.call = call};
    plait_address *stacked = NULL;
    if (spec.rule == LENGTH_STACKED) {
        proposed.verdict = stack_up(owner->size, spec.count, ranks, &stacked);
        spec.from = stacked;
    }
    const plait_status status = plait_map_make(owner, proposed, &spec, map);
    free(stacked);
    plait_context_release(owner);
    return status;
}

plait_status plait_map_create(MPI_Comm comm, int64_t owned, int64_t count,
                              const plait_address *from, plait_map **map)
{
    return create(__func__, comm, (map_spec){LENGTH_GIVEN, owned, count, from}, NULL, map);
}

plait_status plait_map_create_to(MPI_Comm comm, int64_t count, const plait_address *to,
                                 int64_t length, plait_map **map)
{
    const map_spec spec = length == PLAIT_FIND_LENGTH ? (map_spec){LENGTH_FOUND, 0, count, to}
                                                      : (map_spec){LENGTH_GIVEN, length, count, to};
    return create(__func__, comm, spec, NULL, map);
}

plait_status plait_map_create_to_ranks(MPI_Comm comm, int64_t count, const int *ranks,
                                       plait_map **map)
{
    return create(__func__, comm, (map_spec){LENGTH_STACKED, 0, count, NULL}, ranks, map);
}
