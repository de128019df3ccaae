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

/* Any 64-bit numbers may be labels: with gaps, negative, or the extremes. */
static int64_t sparse_label(plait_address address, uint64_t step)
{
    return (int64_t)((uint64_t)INT64_MAX + (uint64_t)label_of(address) * step);
}

static void labels_make_the_same_map(uint64_t *random, MPI_Comm comm, const model_map *map)
{
    const uint64_t steps[] = {1, UINT64_C(1) << 40U, random_bits(random) | 1U};
    const uint64_t step = steps[pick(random, COUNT(steps))];
    const int me = map->me;
    int64_t *const owned = allocate(map->owned[me], sizeof *owned);
    int64_t *const wanted = allocate(map->count[me], sizeof *wanted);
    for (int64_t j = 0; j < map->owned[me]; j++)
        owned[j] = sparse_label((plait_address){me, j}, step);
    for (int64_t i = 0; i < map->count[me]; i++)
        wanted[i] = sparse_label(map->from[me][i], step);
    plait_map *made = NULL;
    expect_ok(plait_map_create_from_labels(comm, map->owned[me], map->owned[me] ? owned : NULL,
                                           map->count[me], map->count[me] ? wanted : NULL, &made));
    expect_model(made, map);
    plait_map_free(made);
    free(owned);
    free(wanted);
}

/* The other calls take an embedded map too, and keep its slots without a root as they are. */
static void embedding_leaves_gaps(uint64_t *random, MPI_Comm comm, model_map *map, bool bijective)
{
    embed_map(random, map);
    const int me = map->me;
    const int64_t length = map->length[me];
    plait_address *const from = allocate(length, sizeof *from);
    int64_t *const numbers = allocate(length, sizeof *numbers);
    for (int64_t j = 0; j < length; j++)
        from[j].rank = PLAIT_NONE;
    for (int64_t i = 0; i < map->count[me]; i++)
        from[map->positions[me][i]] = map->from[me][i];
    expect_addresses(map->handle, map->owned[me], length, from);

    plait_map *made = NULL;
    expect_ok(plait_map_factor(map->handle, numbers, &made));
    int64_t *const buffer = gathered(made, own_labels(me, map->owned[me]));
    int64_t wrong = 0;
    for (int64_t j = 0; j < length; j++)
        wrong += from[j].rank == PLAIT_NONE ? numbers[j] != PLAIT_NONE
                                            : buffer[numbers[j]] != label_of(from[j]);
    expect_equal(wrong, 0);
    plait_map_free(made);

    model_map second = random_map(random, comm, SOME_RUNS, 0, map->length);
    expect_ok(plait_map_compose(map->handle, second.handle, &made));
    expect_same(second.count[me], gathered(made, own_labels(me, map->owned[me])),
                gathered(second.handle, gathered(map->handle, own_labels(me, map->owned[me]))));
    plait_map_free(made);
    model_free(&second);

    if (bijective && expect_ok(plait_map_invert(map->handle, &made))) {
        expect_same(map->owned[me],
                    gathered(made, gathered(map->handle, own_labels(me, map->owned[me]))),
                    own_labels(me, map->owned[me]));
        plait_map_free(made);
    }

    for (int64_t j = 0; j < length; j++) {
        numbers[j] = length - 1 - j;
        const plait_address moved = from[j];
        from[j] = from[j < numbers[j] ? numbers[j] : j];
        from[j < numbers[j] ? numbers[j] : j] = moved;
    }
    expect_ok(plait_map_embed(map->handle, length, numbers, &made));
    expect_addresses(made, map->owned[me], length, from);
    plait_map_free(made);
    free(buffer);
    free(numbers);
    free(from);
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
    labels_make_the_same_map(&random, comm, &map);
    const bool to_ranks = one_in(&random, 2);
    if (to_ranks) {
        use_ranks_only(&map, comm);
        gathering_indices_gives_the_map(&map);
        factors_multiply_to_the_map(&map);
    }
    if (kind >= SHUFFLED || to_ranks)
        inverses_undo(&map);
    embedding_leaves_gaps(&random, comm, &map, kind >= SHUFFLED || to_ranks);
    model_free(&map);
}

static void laws_hold(MPI_Comm comm)
{
    for_seeds(comm, 2 * MAP_KINDS, law_case, NULL);
}

/* Each case has its own share of particles that leave, and length of the runs that leave together.
 */
static void particle_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    const int leaving[] = {0, 2, 50, 100};
    const int runs[] = {1, 3, 100};
    uint64_t random = seed;
    model_map map = {.ranks = size_of(comm), .me = rank_in(comm)};
    for (int rank = 0; rank < map.ranks; rank++) {
        const int64_t count = one_in(&random, 3) ? 64L * pick(&random, 4) : pick(&random, 1500);
        map.count[rank] = count;
        map.from[rank] = allocate(count, sizeof(plait_address));
        for (int i = 0, to = rank; i < count; i++) {
            if (one_in(&random, runs[seed % COUNT(runs)]))
                to = pick(&random, 100) < leaving[seed % COUNT(leaving)] ? pick(&random, map.ranks)
                                                                         : rank;
            map.from[rank][i].rank = to;
        }
    }
    use_ranks_only(&map, comm);
    gathering_indices_gives_the_map(&map);
    model_free(&map);
}

static void particles_stack_up_by_sender(MPI_Comm comm)
{
    for_seeds(comm, 24, particle_case, NULL);
}

int main(int argc, char **argv)
{
    static const char *const nodes_of_three[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(laws_hold, USUAL_RANKS, every_transport), TEST(laws_hold, RANKS(5), nodes_of_three),
        TEST(particles_stack_up_by_sender, RANKS(2) | RANKS(7), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
