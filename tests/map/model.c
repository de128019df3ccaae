#include "model.h"

#include <stdlib.h>

static int64_t total_of(const int64_t *counts, int ranks)
{
    int64_t total = 0;
    for (int rank = 0; rank < ranks; rank++)
        total += counts[rank];
    return total;
}

/* Slots are numbered through all ranks. */
static plait_address address_of(const model_map *map, int64_t slot)
{
    int rank = 0;
    while (slot >= map->owned[rank])
        slot -= map->owned[rank++];
    return (plait_address){rank, slot};
}

/* All slots, in pieces of one length that are shuffled. */
static int64_t *shuffled_slots(uint64_t *random, int64_t total, int64_t piece)
{
    int64_t *const slots = allocate(total, sizeof *slots);
    for (int64_t i = 0; i < total; i++)
        slots[i] = i;
    for (int64_t i = total / piece - 1; i > 0; i--) {
        const int64_t other = random_between(random, 0, i);
        for (int64_t k = 0; k < piece; k++) {
            const int64_t moved = slots[i * piece + k];
            slots[i * piece + k] = slots[other * piece + k];
            slots[other * piece + k] = moved;
        }
    }
    return slots;
}

static void deal_all_slots(uint64_t *random, model_map *map, int64_t total, int64_t piece)
{
    int64_t *const slots = shuffled_slots(random, total, piece);
    int64_t dealt = 0;
    for (int rank = 0; rank < map->ranks; rank++) {
        const int64_t fair = (total - dealt) / (map->ranks - rank);
        const int64_t count = rank == map->ranks - 1 ? total - dealt
                              : one_in(random, 5)    ? 0
                                                     : random_between(random, fair, 3 * fair / 2);
        map->count[rank] = count;
        map->from[rank] = allocate(count, sizeof(plait_address));
        for (int64_t i = 0; i < count; i++)
            map->from[rank][i] = address_of(map, slots[dealt++]);
    }
    free(slots);
}

static void deal_in_order(uint64_t *random, model_map *map, int64_t total)
{
    for (int rank = 0; rank < map->ranks; rank++)
        map->from[rank] = allocate(total, sizeof(plait_address));
    for (int64_t slot = 0; slot < total; slot++) {
        const int rank = pick(random, map->ranks + 1);
        if (rank < map->ranks)
            map->from[rank][map->count[rank]++] = address_of(map, slot);
    }
}

static void draw_slots(uint64_t *random, model_map *map, int rank, map_kind kind, int64_t total)
{
    const int64_t fair = total / map->ranks;
    const int64_t count =
        total == 0 || one_in(random, 6) ? 0 : random_between(random, fair, 2 * fair);
    const int64_t length = random_between(random, 1, 4);
    const int64_t stride = length + random_between(random, 0, 3);
    const int64_t first = random_between(random, 0, total);
    map->count[rank] = count;
    map->from[rank] = allocate(count, sizeof(plait_address));
    for (int64_t i = 0, slot = first; i < count; i++) {
        if (kind == SOME_STRIDES)
            slot = first + i / length * stride + i % length;
        else if (kind == FEW_SLOTS)
            slot = random_between(random, 0, 9) * (total / 10 + 1);
        else
            slot = kind == SOME_RUNS && !one_in(random, 50) ? slot + 1
                                                            : random_between(random, 0, total);
        map->from[rank][i] = address_of(map, slot % total);
    }
}

model_map random_map(uint64_t *random, MPI_Comm comm, map_kind kind, int64_t most,
                     const int64_t *owned)
{
    model_map map = {.ranks = size_of(comm), .me = rank_in(comm)};
    for (int rank = 0; rank < map.ranks; rank++)
        map.owned[rank] = owned               ? owned[rank]
                          : one_in(random, 6) ? 0
                                              : random_between(random, 1, most);
    const int64_t total = total_of(map.owned, map.ranks);
    if (kind >= SHUFFLED)
        deal_all_slots(random, &map, total, kind == SHUFFLED ? 1 : random_between(random, 5, 80));
    else if (kind == SORTED_SLOTS)
        deal_in_order(random, &map, total);
    for (int rank = 0; kind < SORTED_SLOTS && rank < map.ranks; rank++)
        draw_slots(random, &map, rank, kind, total);
    const int64_t count = map.count[map.me];
    expect_ok(plait_map_create(comm, map.owned[map.me], count, count ? map.from[map.me] : NULL,
                               &map.handle));
    return map;
}

void multiply_map(model_map *map, int64_t outer, int64_t inner)
{
    for (int rank = 0; rank < map->ranks; rank++) {
        const plait_address *const middle = map->from[rank];
        plait_address *next = allocate(outer * map->count[rank] * inner, sizeof *next);
        map->from[rank] = next;
        for (int64_t line = 0; line < outer; line++)
            for (const plait_address *each = middle; each < middle + map->count[rank]; each++)
                for (int64_t k = 0; k < inner; k++)
                    *next++ = (plait_address){
                        each->rank, (line * map->owned[each->rank] + each->index) * inner + k};
        free((void *)middle);
    }
    for (int rank = 0; rank < map->ranks; rank++) {
        map->owned[rank] *= outer * inner;
        map->count[rank] *= outer * inner;
    }
    plait_map *const middle = map->handle;
    expect_ok(plait_map_kronecker(middle, outer, inner, &map->handle));
    plait_map_free(middle);
}

void model_free(model_map *map)
{
    for (int rank = 0; rank < map->ranks; rank++)
        free(map->from[rank]);
    plait_map_free(map->handle);
}

void expect_addresses(const plait_map *map, int64_t owned, int64_t count, const plait_address *from)
{
    expect_equal(plait_map_owned(map), owned);
    plait_address *const got = allocate(plait_map_count(map), sizeof *got);
    expect_ok(plait_map_addresses(map, got));
    int64_t wrong = 0;
    if (expect_equal(plait_map_count(map), count))
        for (int64_t i = 0; i < count; i++)
            wrong += got[i].rank != from[i].rank || got[i].index != from[i].index;
    expect_equal(wrong, 0);
    free(got);
}
