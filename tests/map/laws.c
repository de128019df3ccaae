/* The laws that maps obey, and the other ways to make one. */
#include "model.h"
#include "oracle/seeds.h"

#include <stdlib.h>

static int64_t label_of(plait_address address)
{
    return address.index * MOST_MESH_RANKS + address.rank;
}

static int64_t *own_labels(int rank, int64_t count)
{
    int64_t *const labels = allocate(count, sizeof *labels);
    for (int64_t i = 0; i < count; i++)
        labels[i] = label_of((plait_address){rank, i});
    return labels;
}

/* Consumes v. */
static int64_t *gathered(plait_map *map, int64_t *v)
{
    int64_t *const w = allocate(plait_map_count(map), sizeof *w);
    expect_ok(plait_map_gather(map, PLAIT_INT64, 1, v, w));
    free(v);
    return w;
}

static int64_t dot(MPI_Comm comm, int64_t count, const int64_t *a, const int64_t *b)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, comm);
    return sum;
}

/* Consumes both. */
static void expect_same(int64_t count, int64_t *a, int64_t *b)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += a[i] != b[i];
    expect_equal(wrong, 0);
    free(a);
    free(b);
}

static void expect_model(const plait_map *handle, const model_map *map)
{
    expect_addresses(handle, map->owned[map->me], map->count[map->me], map->from[map->me]);
}

static void gathering_indices_gives_the_map(const model_map *map)
{
    const int64_t count = map->count[map->me];
    int64_t *const wanted = allocate(count, sizeof *wanted);
    for (int64_t i = 0; i < count; i++)
        wanted[i] = label_of(map->from[map->me][i]);
    expect_same(count, gathered(map->handle, own_labels(map->me, map->owned[map->me])), wanted);
    expect_model(map->handle, map);
}

/* (G v) . (G v) = (S G v) . v */
static void scatter_is_the_transpose(MPI_Comm comm, const model_map *map)
{
    const int64_t owned = map->owned[map->me];
    int64_t *const v = own_labels(map->me, owned);
    int64_t *const w = gathered(map->handle, own_labels(map->me, owned));
    int64_t *const back = allocate(owned, sizeof *back);
    expect_ok(plait_map_scatter(map->handle, PLAIT_INT64, 1, PLAIT_SUM, w, back));
    const int64_t squares = dot(comm, map->count[map->me], w, w);
    expect_equal(dot(comm, owned, back, v), squares);
    free(v);
    free(w);
    free(back);
}

/* G = G1 (P G2), and the buffer has each wanted slot just once. */
static void factors_multiply_to_the_map(const model_map *map)
{
    const int64_t count = map->count[map->me];
    int64_t *const places = allocate(count, sizeof *places);
    plait_map *fetch = NULL;
    expect_ok(plait_map_factor(map->handle, places, &fetch));
    const int64_t length = plait_map_count(fetch);
    int64_t *const buffer = gathered(fetch, own_labels(map->me, map->owned[map->me]));
    int64_t wrong = 0;
    int64_t distinct = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t label = label_of(map->from[map->me][i]);
        wrong += places[i] < 0 || places[i] >= length || buffer[places[i]] != label;
        int64_t first = 0;
        while (label_of(map->from[map->me][first]) != label)
            first++;
        distinct += first == i;
    }
    expect_equal(wrong, 0);
    expect_equal(length, distinct);
    free(buffer);
    free(places);
    plait_map_free(fetch);
}

static void composing_is_gathering_twice(uint64_t *random, MPI_Comm comm, const model_map *map)
{
    const int64_t owned = map->owned[map->me];
    model_map second = random_map(random, comm, (map_kind)pick(random, MAP_KINDS), 0, map->count);
    plait_map *both = NULL;
    expect_ok(plait_map_compose(map->handle, second.handle, &both));
    int64_t *const twice =
        gathered(second.handle, gathered(map->handle, own_labels(map->me, owned)));
    if (expect_equal(plait_map_count(both), second.count[map->me]))
        expect_same(second.count[map->me], gathered(both, own_labels(map->me, owned)), twice);
    else
        free(twice);
    plait_map_free(both);
    model_free(&second);
}

static void inverses_undo(const model_map *map)
{
    const int64_t owned = map->owned[map->me];
    plait_map *inverse = NULL;
    plait_map *again = NULL;
    plait_map *identity = NULL;
    expect_ok(plait_map_invert(map->handle, &inverse));
    expect_ok(plait_map_invert(inverse, &again));
    expect_ok(plait_map_compose(map->handle, inverse, &identity));
    expect_model(again, map);
    expect_same(owned, gathered(inverse, gathered(map->handle, own_labels(map->me, owned))),
                own_labels(map->me, owned));
    expect_same(owned, gathered(identity, own_labels(map->me, owned)), own_labels(map->me, owned));
    plait_map_free(inverse);
    plait_map_free(again);
    plait_map_free(identity);
}

static void senders_make_the_same_map(MPI_Comm comm, const model_map *map)
{
    const int me = map->me;
    int64_t end = 0;
    for (int rank = 0; rank < map->ranks; rank++)
        for (int64_t i = 0; i < map->count[rank]; i++)
            if (map->from[rank][i].rank == me && map->from[rank][i].index >= end)
                end = map->from[rank][i].index + 1;
    const bool finds = me % 3 != 1;
    plait_map *made = NULL;
    expect_ok(plait_map_create_to(comm, map->count[me], map->from[me],
                                  finds ? PLAIT_FIND_LENGTH : map->owned[me], &made));
    expect_addresses(made, finds ? end : map->owned[me], map->count[me], map->from[me]);
    plait_map_free(made);
}

static void entries_stack_up_by_sender(MPI_Comm comm, const model_map *map)
{
    const int64_t count = map->count[map->me];
    int *const ranks = allocate(count, sizeof *ranks);
    plait_address *const to = allocate(count, sizeof *to);
    int64_t heights[MOST_MESH_RANKS] = {0};
    for (int rank = 0; rank < map->ranks; rank++)
        for (int64_t i = 0; i < map->count[rank]; i++) {
            const int target = map->from[rank][i].rank;
            if (rank == map->me) {
                ranks[i] = target;
                to[i] = (plait_address){target, heights[target]};
            }
            heights[target]++;
        }
    plait_map *made = NULL;
    expect_ok(plait_map_create_to_ranks(comm, count, ranks, &made));
    expect_addresses(made, heights[map->me], count, to);
    plait_map_free(made);
    free(ranks);
    free(to);
}

static void law_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    uint64_t random = seed;
    const map_kind kind = (map_kind)(seed % MAP_KINDS);
    model_map map = random_map(&random, comm, kind, 90, NULL);
    if (one_in(&random, 2)) {
        const int64_t outer = random_between(&random, one_in(&random, 4) ? 0 : 1, 3);
        multiply_map(&map, outer, random_between(&random, 1, 3));
    }
    gathering_indices_gives_the_map(&map);
    scatter_is_the_transpose(comm, &map);
    factors_multiply_to_the_map(&map);
    composing_is_gathering_twice(&random, comm, &map);
    senders_make_the_same_map(comm, &map);
    entries_stack_up_by_sender(comm, &map);
    if (kind >= SHUFFLED)
        inverses_undo(&map);
    model_free(&map);
}

static void laws_hold(MPI_Comm comm)
{
    for_seeds(comm, 3 * MAP_KINDS, law_case, NULL);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(laws_hold, USUAL_RANKS, every_transport)};
    return test_main(argc, argv, tests, COUNT(tests));
}
