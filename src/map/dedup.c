/*
 * A hash table that keeps neighbouring indices together, and has no collisions at all if it is as
 * long as the group's span. An entry is an index's new position plus one. Entries up to the count
 * that was kept before this group count as empty, so the table is never cleared.
 */
#include "map/dedup.h"

#include "base/tuning.h"

#include <string.h>

static unsigned table_bits(int64_t count, int64_t span)
{
    const int64_t needed = max64(2, min64(capped_product(2, count), span));
    return 64U - (unsigned)__builtin_clzll((uint64_t)needed - 1);
}

bool plait_dedup_open(dedup *self, scratch *room, int64_t *indices, int64_t count, int64_t largest,
                      int64_t widest)
{
    if (widest == 0) /* all groups will be passed */
        count = 0;
    int64_t *const words =
        scratch_take(room, count + (INT64_C(1) << table_bits(largest, widest)), sizeof *words);
    *self = (dedup){.retreats = words, .table = words ? words + count : NULL};
    self->indices = indices;
    return words != NULL;
}

bool plait_dedup_all(dedup *self, scratch *room, int64_t *indices, int64_t count, int64_t span)
{
    if (!indices || !plait_dedup_open(self, room, indices, count, count, span))
        return false;
    plait_dedup_group(self, count, 0, span);
    return true;
}

/* A bit for each slot of the span finds out much sooner that there is nothing to do. It borrows
 * the table's memory. */
static bool is_free_of_repeats(const dedup *self, int64_t count, int64_t lowest, int64_t span)
{
    uint64_t *const marks = (uint64_t *)self->table;
    const size_t bytes = (size_t)ceil_div(span, 64) * sizeof *marks;
    const int64_t *each = self->indices + self->seen;
    const int64_t *const end = each + count;
    memset(marks, 0, bytes);
    for (; each < end; each++) {
        const uint64_t offset = (uint64_t)(*each - lowest);
        const uint64_t mark = UINT64_C(1) << (offset % 64);
        if (marks[offset / 64] & mark)
            break;
        marks[offset / 64] |= mark;
    }
    memset(marks, 0, bytes);
    return each == end;
}

static inline uint64_t first_place(int64_t offset, unsigned bits)
{
    const uint64_t block = (uint64_t)offset >> bits;
    return ((uint64_t)offset + hash_step(0, (int64_t)block)) & ((UINT64_C(1) << bits) - 1);
}

/* Without repeats, the retreats are never touched, and so take no memory. */
void plait_dedup_group(dedup *self, int64_t count, int64_t lowest, int64_t span)
{
    if (span / 64 < count && is_free_of_repeats(self, count, lowest, span)) {
        plait_dedup_keep(self, count);
        return;
    }
    const unsigned bits = table_bits(count, span);
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    int64_t *const indices = self->indices;
    int64_t *const table = self->table;
    int64_t *const retreats = self->retreats;
    const bool collides = (uint64_t)span - 1 > mask;
    const bool fetches = collides && mask >= UNPREFETCHED_SPAN / sizeof *table;
    const int64_t earlier = self->kept;
    const int64_t end = self->seen + count;
    int64_t kept = earlier;
    for (int64_t k = self->seen; k < end; k++) {
        const int64_t index = indices[k];
        if (fetches && k + SLOTS_AHEAD < end) {
            __builtin_prefetch(&table[first_place(indices[k + SLOTS_AHEAD] - lowest, bits)]);
            const int64_t soon = table[first_place(indices[k + SLOTS_AHEAD / 2] - lowest, bits)];
            __builtin_prefetch(&indices[max64(soon, 1) - 1]);
        }
        uint64_t at = collides ? first_place(index - lowest, bits) : (uint64_t)(index - lowest);
        while (collides && table[at] > earlier && indices[table[at] - 1] != index)
            at = (at + (hash_step(0, index) | 1U)) & mask;
        /* Without a branch, which repeats at random would mislead. */
        const int64_t known = table[at];
        const int64_t fresh = known <= earlier;
        const int64_t number = known + fresh * (kept + 1 - known);
        if (kept == k)
            self->first_repeat = k;
        indices[kept] = index;
        table[at] = number;
        kept += fresh;
        if (kept <= k)
            retreats[k] = k + 1 - number;
    }
    self->seen = end;
    self->kept = kept;
}

void plait_dedup_keep(dedup *self, int64_t count)
{
    const int64_t retreat = self->seen - self->kept;
    for (int64_t k = self->seen; retreat > 0 && k < self->seen + count; k++) {
        self->indices[k - retreat] = self->indices[k];
        self->retreats[k] = retreat;
    }
    self->seen += count;
    self->kept += count;
}
