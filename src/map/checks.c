/* What can be wrong with the counts and lists that a map is made from. */
#include "map/dedup.h"
#include "map/pattern.h"

#include <inttypes.h>

plait_status plait_check_slots(const char *name, int64_t slots)
{
    if (slots >= 0 && slots <= MOST_SLOTS)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %" PRId64 ", but must be from 0 to 2^60", name,
                      slots);
}

plait_status plait_check_entries(int64_t count, const void *entries, const char *name)
{
    TRY(plait_check_slots("count", count));
    return count > 0 && !entries ? plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", name) : PLAIT_OK;
}

static plait_status check_distinct(scratch *room, int64_t count, const int64_t *positions,
                                   int64_t length)
{
    int64_t *const copy = scratch_take(room, count, sizeof *copy);
    dedup distinct;
    if (!copy ||
        !plait_dedup_all(&distinct, room, memcpy(copy, positions, (size_t)count * sizeof *copy),
                         count, length) ||
        distinct.kept == count)
        return room->verdict;
    const int64_t second = distinct.first_repeat;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "positions[%" PRId64 "] and positions[%" PRId64 "] are both %" PRId64,
                      deduplicated(&distinct, second), second, positions[second]);
}

plait_status plait_check_positions(int64_t count, const int64_t *positions, int64_t length)
{
    TRY(plait_check_slots("length", length));
    TRY(plait_check_entries(count, positions, "positions"));
    bool rises = true;
    for (int64_t i = 0; i < count; i++) {
        if (positions[i] < 0 || positions[i] >= length)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "positions[%" PRId64 "] is %" PRId64 ", but length is %" PRId64, i,
                              positions[i], length);
        rises &= i == 0 || positions[i] > positions[i - 1];
    }
    scratch room = {0};
    return rises ? PLAIT_OK : scratch_free(&room, check_distinct(&room, count, positions, length));
}
