/*
 * Patterns whose entries name only a rank, as particles do. Such a map is often used once, so it
 * must cost less than the move. The receivers need only counts, since they stack what arrives, and
 * the sender needs only the list of entries for each rank. Two passes over the ranks make those:
 * one counts the entries and their runs, and one writes whichever of the two is the shorter list.
 *
 * Both passes take 64 entries at a time, and find all that name one rank as the bits of a mask.
 */
#include "base/tuning.h"
#include "copy/kernels/common.h"
#include "map/pattern.h"

#include <inttypes.h>

enum { BLOCK = 64 }; /* entries, one for each bit of a mask */

/* The entries for one rank, as far as a pass has got. */
typedef struct tally {
    int64_t count, runs, lowest, end;
    list_class form; /* of its list */
    bool dense;
    void *next; /* where its next run or offset goes */
} tally;

ALWAYS_INLINE uint64_t entries_naming(const int *block, int rank)
{
    uint64_t mask = 0;
#ifdef __SSE2__
    const __m128i wanted = _mm_set1_epi32(rank);
#pragma GCC unroll 4
    for (unsigned i = 0; i < BLOCK; i += 16) {
        __m128i equal[4];
#pragma GCC unroll 4
        for (unsigned k = 0; k < 4; k++)
            equal[k] = _mm_cmpeq_epi32(_mm_loadu_si128((const void *)(block + i + 4 * k)), wanted);
        const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(equal[0], equal[1]),
                                              _mm_packs_epi32(equal[2], equal[3]));
        mask |= (uint64_t)_mm_movemask_epi8(bytes) << i;
    }
#else
    for (unsigned i = 0; i < BLOCK; i++)
        mask |= (uint64_t)(block[i] == rank) << i;
#endif
    return mask;
}

/* Bit i of a mask, which is not 0, stands for entry first + i. */
ALWAYS_INLINE void count_entries(tally *self, int64_t first, uint64_t mask)
{
    const int64_t lowest = first + __builtin_ctzll(mask);
    if (self->count == 0)
        *self = (tally){.lowest = lowest, .end = -1};
    self->count += __builtin_popcountll(mask);
    self->runs += __builtin_popcountll(mask & ~(mask << 1U)) - (self->end == lowest);
    self->end = first + BLOCK - __builtin_clzll(mask);
}

/* Writes shift + i for each bit i, and up to four numbers too many. It takes four bits at a time,
 * without a branch. */
ALWAYS_INLINE uint32_t *write_many_bits(uint32_t *next, uint32_t shift, uint64_t mask)
{
    typedef uint32_t four __attribute__((vector_size(SPARE_OFFSETS * sizeof(uint32_t))));
    static const four bits[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                  {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                  {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const size_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    four shifts = shift + (four){0};
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i += 4, mask >>= 4U, shifts += 4) {
        const four offsets = shifts + bits[mask % 16];
        memcpy(next, &offsets, sizeof offsets);
        next += counts[mask % 16];
    }
    return next;
}

ALWAYS_INLINE void list_entries(tally *self, int64_t first, uint64_t mask)
{
    const int64_t shift = first - self->lowest;
    if (self->form == GENERAL && self->dense && mask != 1) {
        self->next = write_many_bits(self->next, (uint32_t)shift, mask);
    } else if (self->form == GENERAL) {
        uint32_t *next = self->next;
        for (; mask != 0; mask &= mask - 1)
            *next++ = (uint32_t)(shift + __builtin_ctzll(mask));
        self->next = next;
    }
    while (self->form == RUNS && mask != 0) {
        /* Adding the lowest bit carries through its run, to the first bit after it. */
        const uint64_t carried = mask + (mask & -mask);
        const int begin = __builtin_ctzll(mask);
        const int end = carried != 0 ? __builtin_ctzll(carried) : BLOCK;
        index_run *const next = self->next;
        if (first + begin != self->end) { /* or else the run before goes on */
            *next = (index_run){self->count, shift + begin};
            self->next = next + 1;
        }
        self->count += end - begin;
        self->end = first + end;
        mask &= carried;
    }
}

ALWAYS_INLINE void visit(const bool listing, tally *self, int64_t first, uint64_t mask)
{
    if (listing)
        list_entries(self, first, mask);
    else
        count_entries(self, first, mask);
}

ALWAYS_INLINE bool has_few_bits(uint64_t mask)
{
    for (int i = 1; i < FEWEST_COMPARED; i++)
        mask &= mask - 1;
    return mask == 0;
}

/* Returns the number of an entry that names no rank of the context, or else spec->count. */
ALWAYS_INLINE int64_t pass(const bool listing, const context *owner, const map_spec *spec,
                           tally *tallies)
{
    const int64_t count = spec->count;
    const int me = owner->rank;
    const unsigned size = (unsigned)owner->size;
    int last_block[BLOCK] = {0};
    for (int64_t first = 0; first < count; first += BLOCK) {
        const int *block = spec->ranks + first;
        uint64_t left = UINT64_MAX;
        if (count - first < BLOCK) {
            block = memcpy(last_block, block, (size_t)(count - first) * sizeof *block);
            left >>= (unsigned)(BLOCK - (count - first));
        }
        const uint64_t staying = entries_naming(block, me) & left;
        if (staying != 0)
            visit(listing, &tallies[me], first, staying);
        left ^= staying;
        for (bool compares = true; left != 0;) {
            const int bit = __builtin_ctzll(left);
            const int rank = block[bit];
            if ((unsigned)rank >= size)
                return first + bit;
            if (compares && !has_few_bits(left)) {
                const uint64_t mask = entries_naming(block, rank) & left;
                visit(listing, &tallies[rank], first, mask);
                compares = !has_few_bits(mask);
                left ^= mask;
            } else {
                visit(listing, &tallies[rank], first + bit, 1);
                left &= left - 1;
            }
        }
    }
    return count;
}

static plait_status list_leaves(pattern *self, const map_spec *spec, tally *tallies,
                                plait_message *messages)
{
    const context *const owner = self->participants.context;
    const int64_t wrong = pass(false, owner, spec, tallies);
    if (wrong < spec->count)
        return plait_fail(PLAIT_ERR_ARGUMENT, "ranks[%" PRId64 "] is %d, but must be from 0 to %d",
                          wrong, spec->ranks[wrong], owner->size - 1);
    side *const w = &self->sides[LEAVES];
    if (!plait_memory_allows(spec->count * (int64_t)sizeof(uint32_t)))
        return plait_no_memory("the map");
    for (int rank = 0; rank < owner->size; rank++) {
        const tally found = tallies[rank];
        if (found.count == 0)
            continue;
        index_list *const made = plait_index_list_rising(found.count, found.lowest,
                                                         found.end - found.lowest, found.runs);
        if (!made)
            return plait_no_memory("the map");
        messages[w->peer_count] = (plait_message){rank, found.count, made};
        add_peer_list(w, rank, found.count, made);
        tallies[rank] = (tally){.lowest = found.lowest,
                                .end = -1,
                                .form = made->form,
                                .dense = made->count > made->span / DENSE_LEAVERS,
                                .next = made + 1};
    }
    pass(true, owner, spec, tallies);
    w->slots = self->leaves.count = spec->count;
    self->skips_buffer = true;
    return PLAIT_OK;
}

plait_status plait_pattern_arrange_to_ranks(pattern *self, const map_spec *spec,
                                            plait_message *requests)
{
    scratch room = {0};
    tally *const tallies = scratch_take(&room, self->participants.context->size, sizeof *tallies);
    return scratch_free(&room, tallies ? list_leaves(self, spec, tallies, requests) : room.verdict);
}
