/* Random gathers and scatters, compared bit by bit with what the header promises. */
#include "model.h"
#include "oracle/numbers.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

typedef enum { ONE_SHOT, RUN, START_AND_WAIT, START_AND_TEST, WAYS } way;
enum { V, W, GUARD_BYTES = 64 };

typedef struct trial {
    const model_map *map;
    bool scatters, overlaps;
    plait_type type;
    plait_op op;
    int64_t width;
    way how;
    uint64_t salt;
} trial;

/* Element `at` of the source on any rank. */
static number source_value(const trial *t, int rank, int64_t at)
{
    uint64_t state = t->salt + (uint64_t)(at * MOST_MESH_RANKS + rank);
    return number_from_bits(t->type, random_bits(&state));
}

static void model_gather(const trial *t, char *w)
{
    const model_map *const map = t->map;
    for (int64_t at = 0; at < map->count[map->me] * t->width; at++) {
        const plait_address from = map->from[map->me][at / t->width];
        store_number(source_value(t, from.rank, from.index * t->width + at % t->width),
                     w + at * bytes_in(t->type));
    }
}

static number apply(plait_op op, number old, number new)
{
    return op == PLAIT_REPLACE ? new : combined(op, old, new);
}

static void model_scatter(const trial *t, char *v)
{
    const model_map *const map = t->map;
    const int64_t elements = map->owned[map->me] * t->width;
    for (int rank = 0; rank < map->ranks; rank++) {
        number *const partial = allocate(elements, sizeof *partial);
        for (int64_t at = 0; at < map->count[rank] * t->width; at++) {
            const plait_address to = map->from[rank][at / t->width];
            if (to.rank != map->me)
                continue;
            number *const sum = &partial[to.index * t->width + at % t->width];
            *sum = apply(sum->type ? t->op : PLAIT_REPLACE, *sum, source_value(t, rank, at));
        }
        for (int64_t at = 0; at < elements; at++) {
            char *const entry = v + at * bytes_in(t->type);
            if (partial[at].type)
                store_number(apply(t->op, load_number(t->type, entry), partial[at]), entry);
        }
        free(partial);
    }
}

static void execute(const trial *t, void *v, void *w)
{
    plait_map *const map = t->map->handle;
    if (t->how == ONE_SHOT) {
        expect_ok(t->scatters ? plait_map_scatter(map, t->type, t->width, t->op, w, v)
                              : plait_map_gather(map, t->type, t->width, v, w));
        return;
    }
    plait_plan *plan = NULL;
    expect_ok(t->scatters ? plait_plan_scatter(map, t->type, t->width, t->op, w, v, &plan)
                          : plait_plan_gather(map, t->type, t->width, v, w, &plan));
    expect_ok(t->how == RUN ? plait_run(plan) : plait_start(plan));
    bool done = t->how != START_AND_TEST;
    while (!done && expect_ok(plait_test(plan, &done)))
        sleep_microseconds(20);
    expect_ok(plait_wait(plan));
    plait_plan_free(plan);
}

/* v and w share one block, with guards around them, all of which is compared. */
static void play(const trial *t)
{
    const model_map *const map = t->map;
    const int64_t size = bytes_in(t->type);
    const int64_t elements[] = {map->owned[map->me] * t->width, map->count[map->me] * t->width};
    const int64_t starts[] = {
        GUARD_BYTES,
        GUARD_BYTES + (t->overlaps ? (map->me % 2) * size : elements[V] * size + GUARD_BYTES)};
    const int64_t bytes = (elements[V] + elements[W]) * size + 3L * GUARD_BYTES;
    char *const memory = allocate(bytes, 1);
    const int source = t->scatters ? W : V;
    for (int64_t at = 0; at < bytes / size; at++)
        store_number(source_value(t, map->me, -1 - at), memory + at * size);
    for (int64_t at = 0; at < elements[source]; at++)
        store_number(source_value(t, map->me, at), memory + starts[source] + at * size);

    char *const image = memcpy(allocate(bytes, 1), memory, (size_t)bytes);
    if (t->scatters)
        model_scatter(t, image + starts[V]);
    else
        model_gather(t, image + starts[W]);
    execute(t, elements[V] ? memory + starts[V] : NULL, elements[W] ? memory + starts[W] : NULL);
    expect(memcmp(memory, image, (size_t)bytes) == 0);
    free(image);
    free(memory);
}

static trial random_trial(uint64_t *random, const model_map *map, map_kind kind, int64_t widest)
{
    trial t = {map, one_in(random, 2), false, PLAIT_FLOAT, PLAIT_REPLACE, 1, ONE_SHOT, 0};
    t.overlaps = one_in(random, 4);
    t.how = one_in(random, 2) ? ONE_SHOT : (way)pick(random, WAYS);
    t.width = one_in(random, 2) ? 1 : random_between(random, 0, widest);
    t.salt = random_bits(random);
    const bool injective = kind >= SORTED_SLOTS;
    t.type = (plait_type)random_between(random, PLAIT_FLOAT,
                                        t.scatters && !injective ? PLAIT_INT64 : PLAIT_BYTE);
    if (t.scatters && t.type != PLAIT_BYTE)
        t.op = (plait_op)random_between(random, injective ? PLAIT_REPLACE : PLAIT_SUM,
                                        is_complex(t.type) ? PLAIT_PROD : PLAIT_MAX);
    /* Long products overflow, and the NaNs that follow have no fixed bits. */
    if (t.op == PLAIT_PROD && kind == FEW_SLOTS && is_floating(t.type))
        t.op = PLAIT_SUM;
    return t;
}

static void play_and_name(const trial *t, map_kind kind, uint64_t seed)
{
    describe_case("seed %llu: map kind %d, %s op %d, %s x %lld, way %d%s", (unsigned long long)seed,
                  kind, t->scatters ? "scatter" : "gather", t->op, plait_type_name(t->type),
                  (long long)t->width, t->how, t->overlaps ? ", overlapping" : "");
    play(t);
}

/* Small limits give small maps many rounds and split messages. */
static void set_limits(MPI_Comm comm, bool tight)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = tight ? 64 << 10 : 32 << 20;
    options.message_limit = tight ? 1000 : 1 << 30;
    expect_ok(plait_set_options(mesh, options));
    plait_mesh_free(mesh);
}

static void small_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    uint64_t random = seed;
    const map_kind kind = (map_kind)(seed % MAP_KINDS);
    const bool wide = one_in(&random, 6);
    set_limits(comm, one_in(&random, 2));
    model_map map = random_map(&random, comm, kind, wide ? 6 : one_in(&random, 3) ? 600 : 60, NULL);
    for (int i = 0; i < 2 && one_in(&random, 3); i++) {
        const int64_t outer = random_between(&random, 1, 3);
        multiply_map(&map, outer, random_between(&random, 1, 2));
    }
    for (int i = 0; i < 6; i++) {
        trial t = random_trial(&random, &map, kind, wide ? 1200 : 5);
        play_and_name(&t, kind, seed);
        /* The same call again finds its plan, bound to other memory. */
        t.salt++;
        if (t.how == ONE_SHOT && i % 2)
            play_and_name(&t, kind, seed);
    }
    model_free(&map);
}

static void moves_match_the_model(MPI_Comm comm)
{
    for_seeds(comm, 3 * MAP_KINDS, small_case, NULL);
}

static void every_kernel_set_gives_the_same_bits(MPI_Comm comm)
{
    for_seeds(comm, 10 * MAP_KINDS, small_case, NULL);
}

/* Large enough to be sorted into blocks, and for the wider type to be streamed. */
static void long_lists_match_the_model(MPI_Comm comm)
{
    const int64_t owned[] = {1000000, 600000};
    const map_kind kinds[] = {ANY_SLOTS, SHUFFLED, SHUFFLED_RUNS};
    uint64_t random = 5;
    for (int i = 0; i < COUNT(kinds); i++) {
        model_map map = random_map(&random, comm, kinds[i], 0, owned);
        const way how = (way)i;
        expect(map.count[0] > 800000 || map.count[1] > 800000);
        play_and_name(&(trial){&map, false, false, PLAIT_DOUBLE, PLAIT_REPLACE, 1 + i % 2, how, 1},
                      kinds[i], 5);
        play_and_name(&(trial){&map, true, i == 1, PLAIT_DOUBLE, PLAIT_SUM, 1, how, 2}, kinds[i],
                      5);
        model_free(&map);
    }
}

int main(int argc, char **argv)
{
    static const char *const both_transports[] = {"", "PLAIT_SHARED_MEMORY=0", NULL};
    const test tests[] = {
        TEST(moves_match_the_model, USUAL_RANKS, every_transport),
        TEST(every_kernel_set_gives_the_same_bits, RANKS(2), every_kernel_set),
        TEST(long_lists_match_the_model, RANKS(2), both_transports),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
