#include "model.h"

#include <stdlib.h>
#include <string.h>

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

static void draw_ghosts(uint64_t *random, model_map *map, int rank, int64_t total)
{
    const int64_t owned = map->owned[rank];
    const int64_t count = total == 0 ? 0 : owned + random_between(random, 0, owned / 2 + 1);
    map->count[rank] = count;
    map->from[rank] = allocate(count, sizeof(plait_address));
    for (int64_t i = 0; i < count; i++)
        map->from[rank][i] = i < owned && !one_in(random, 10)
                                 ? (plait_address){rank, i}
                                 : address_of(map, random_between(random, 0, total - 1));
}

static void swap_a_few(uint64_t *random, model_map *map, int64_t total)
{
    int64_t *const slots = shuffled_slots(random, total, total + 1);
    for (int64_t swaps = random_between(random, 0, total / 8); swaps > 0; swaps--) {
        int64_t *const a = &slots[random_between(random, 0, total - 1)];
        int64_t *const b = &slots[random_between(random, 0, total - 1)];
        const int64_t moved = *a;
        *a = *b;
        *b = moved;
    }
    for (int64_t rank = 0, dealt = 0; rank < map->ranks; rank++) {
        map->count[rank] = map->owned[rank];
        map->from[rank] = allocate(map->owned[rank], sizeof(plait_address));
        for (int64_t i = 0; i < map->owned[rank]; i++)
            map->from[rank][i] = address_of(map, slots[dealt++]);
    }
    free(slots);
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
    if (kind == FEW_SWAPS)
        swap_a_few(random, &map, total);
    else if (kind >= SHUFFLED)
        deal_all_slots(random, &map, total, kind == SHUFFLED ? 1 : random_between(random, 5, 80));
    else if (kind == SORTED_SLOTS)
        deal_in_order(random, &map, total);
    for (int rank = 0; kind < SORTED_SLOTS && rank < map.ranks; rank++)
        if (kind == WITH_GHOSTS)
            draw_ghosts(random, &map, rank, total);
        else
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

void embed_map(uint64_t *random, model_map *map)
{
    const int64_t piece = one_in(random, 2) ? 1 : 20;
    for (int rank = 0; rank < map->ranks; rank++) {
        const int64_t length = map->length[rank] =
            map->count[rank] + random_between(random, 0, map->owned[rank]);
        int64_t *const order = shuffled_slots(random, length, piece);
        bool *const taken = allocate(length, sizeof *taken);
        int64_t *const positions = allocate(map->count[rank], sizeof *positions);
        for (int64_t i = 0; i < map->count[rank]; i++) {
            const plait_address root = map->from[rank][i];
            const bool stays = root.rank == rank && root.index < length && !taken[root.index] &&
                               !one_in(random, 8);
            positions[i] = stays ? root.index : -1;
            if (stays)
                taken[root.index] = true;
        }
        for (int64_t i = 0, next = 0; i < map->count[rank]; i++)
            for (; positions[i] < 0; next++)
                positions[i] = taken[order[next]] ? -1 : order[next];
        map->positions[rank] = positions;
        free(taken);
        free(order);
    }
    plait_map *const plain = map->handle;
    expect_ok(plait_map_embed(plain, map->length[map->me],
                              map->count[map->me] ? map->positions[map->me] : NULL, &map->handle));
    plait_map_free(plain);
}

void model_free(model_map *map)
{
    for (int rank = 0; rank < map->ranks; rank++) {
        free(map->from[rank]);
        free(map->positions[rank]);
    }
    plait_map_free(map->handle);
}

void use_ranks_only(model_map *map, MPI_Comm comm)
{
    int *const ranks = allocate(map->count[map->me], sizeof *ranks);
    memset(map->owned, 0, sizeof map->owned);
    for (int rank = 0; rank < map->ranks; rank++)
        for (int64_t i = 0; i < map->count[rank]; i++) {
            plait_address *const to = &map->from[rank][i];
            to->index = map->owned[to->rank]++;
            if (rank == map->me)
                ranks[i] = to->rank;
        }
    plait_map_free(map->handle);
    expect_ok(plait_map_create_to_ranks(comm, map->count[map->me], ranks, &map->handle));
    free(ranks);
}

void expect_addresses(const plait_map *map, int64_t owned, int64_t count, const plait_address *from)
{
    expect_equal(plait_map_owned(map), owned);
    plait_address *const got = allocate(plait_map_count(map), sizeof *got);
    expect_ok(plait_map_addresses(map, got));
    int64_t wrong = 0;
    if (expect_equal(plait_map_count(map), count))
        for (int64_t i = 0; i < count; i++)
            wrong += got[i].rank != from[i].rank ||
                     (from[i].rank != PLAIT_NONE && got[i].index != from[i].index);
    expect_equal(wrong, 0);
    free(got);
}
