#include "groups/collectives.h"

#include <stdlib.h>

plait_status plait_members_agree(const plait_mesh *mesh, const collective_call *proposed)
{
    return mesh->members.me == PLAIT_NONE ? plait_blame(proposed->verdict, proposed->call)
                                          : plait_agree_on(&mesh->members, proposed, NULL);
}

static void keep_largest(void *record, const void *other, void *unused)
{
    (void)unused;
    maxima *const a = record;
    const maxima *const b = other;
    for (int64_t i = 0; i < a->count; i++)
        a->values[i] = max64(a->values[i], b->values[i]);
}

plait_status plait_maxima_find(const plait_mesh *mesh, collective_call proposed, int64_t count,
                               int64_t index, int64_t value, maxima **found)
{
    const size_t bytes = sizeof(maxima) + (size_t)count * sizeof(int64_t);
    maxima *const mine = malloc(2 * bytes);
    if (!mine && proposed.verdict == PLAIT_OK)
        proposed.verdict = plait_no_memory("a number from each rank");
    plait_status status = plait_agree_on(&mesh->members, &proposed, NULL);
    if (status == PLAIT_OK && mine) {
        mine->count = count;
        for (int64_t i = 0; i < count; i++)
            mine->values[i] = i == index ? value : INT64_MIN;
        status = plait_blame(plait_group_merge(&mesh->members, keep_largest, bytes, mine,
                                               (byte *)mine + bytes, NULL),
                             proposed.call);
    }
    if (status == PLAIT_OK)
        *found = mine;
    else
        free(mine);
    return status;
}
