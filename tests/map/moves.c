/* Random gathers and scatters, of every kind and in every way. */
#include "oracle/numbers.h"
#include "oracle/seeds.h"
#include "trial.h"

static trial random_trial(uint64_t *random, const model_map *map, map_kind kind, int64_t widest)
{
    trial t = {map, one_in(random, 2), false, PLAIT_FLOAT, PLAIT_REPLACE, .width = 1};
    t.overlaps = one_in(random, kind == WITH_GHOSTS || kind == FEW_SWAPS ? 2 : 4);
    t.how = one_in(random, 2) ? ONE_SHOT : (way)pick(random, WAYS);
    t.width = one_in(random, 2) ? 1 : random_between(random, 0, widest);
    t.salt = random_bits(random);
    const bool may_replace = !t.scatters || kind >= SORTED_SLOTS;
    t.type =
        (plait_type)random_between(random, PLAIT_FLOAT, may_replace ? PLAIT_BYTE : PLAIT_INT64);
    if (t.type == PLAIT_BYTE && !one_in(random, 3)) {
        t.opaque = one_in(random, 2) ? 2 : 56;
        t.width = t.width % 4 * t.opaque;
    }
    if (t.type != PLAIT_BYTE && (!may_replace || one_in(random, 2)))
        t.op = (plait_op)random_between(random, PLAIT_SUM,
                                        is_complex(t.type) ? PLAIT_PROD : PLAIT_MAX);
    /* Long products overflow, and the NaNs that follow have no fixed bits. */
    if (t.op == PLAIT_PROD && kind == FEW_SLOTS && is_floating(t.type))
        t.op = PLAIT_SUM;
    return t;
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
    map_kind kind = (map_kind)(seed % MAP_KINDS);
    const bool wide = one_in(&random, 6);
    set_limits(comm, one_in(&random, 2));
    model_map map = random_map(&random, comm, kind, wide ? 6 : one_in(&random, 3) ? 600 : 60, NULL);
    if (one_in(&random, 5)) {
        use_ranks_only(&map, comm);
        kind = SHUFFLED;
    }
    for (int i = 0; i < 2 && one_in(&random, 3); i++) {
        const int64_t outer = random_between(&random, 1, 3);
        multiply_map(&map, outer, random_between(&random, 1, 2));
    }
    if (one_in(&random, 3))
        embed_map(&random, &map);
    for (int i = 0; i < 6; i++) {
        trial t = random_trial(&random, &map, kind, wide ? 1200 : 5);
        play(&t, kind, seed);
        /* The same call again finds its plan, bound to other memory. */
        t.salt++;
        if (t.how == ONE_SHOT && i % 2)
            play(&t, kind, seed);
    }
    model_free(&map);
}

static void moves_match_the_model(MPI_Comm comm)
{
    for_seeds(comm, 2 * MAP_KINDS, small_case, NULL);
}

static void every_kernel_set_gives_the_same_bits(MPI_Comm comm)
{
    for_seeds(comm, 8 * MAP_KINDS, small_case, NULL);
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
        play(&(trial){&map, false, false, PLAIT_DOUBLE, PLAIT_REPLACE, 1 + i % 2, how, .salt = 1},
             kinds[i], 5);
        play(&(trial){&map, true, i == 1, PLAIT_DOUBLE, PLAIT_SUM, 1, how, .salt = 2}, kinds[i], 5);
        model_free(&map);
    }
}

/* A list cannot be followed from afar, so the end that has one does the copying. */
static void allocated_memory_is_pulled_or_pushed(MPI_Comm comm)
{
    enum { SLOTS = 30000 };
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    uint64_t random = 1;
    model_map map = random_map(&random, comm, ANY_SLOTS, 0, (int64_t[]){SLOTS, SLOTS});
    if (expect(map.count[0] > 0 && map.count[1] > 0))
        use_ranks_only(&map, comm);
    trial t = {&map, .type = PLAIT_DOUBLE, .op = PLAIT_REPLACE, .width = 2, .allocator = mesh};
    for (int i = 0; i < 2 * WAYS; i++) {
        t.scatters = i % 2;
        t.how = (way)(i / 2);
        t.strategy = t.scatters ? "pushed" : "pulled";
        play(&t, SHUFFLED, 1);
    }
    t.op = PLAIT_SUM;
    t.strategy = "buffered"; /* several ranks could add to one slot at once */
    play(&t, SHUFFLED, 1);
    t.scatters = false;
    t.strategy = "pulled";
    play(&t, SHUFFLED, 1);
    t.op = PLAIT_REPLACE;
    t.overlaps = true;
    play(&t, SHUFFLED, 1);
    model_free(&map);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const both_transports[] = {"", "PLAIT_SHARED_MEMORY=0", NULL};
    static const char *const nodes_of_three[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(moves_match_the_model, USUAL_RANKS, every_transport),
        TEST(moves_match_the_model, RANKS(5), nodes_of_three),
        TEST(allocated_memory_is_pulled_or_pushed, RANKS(2), default_settings),
        TEST(every_kernel_set_gives_the_same_bits, RANKS(2), every_kernel_set),
        TEST(long_lists_match_the_model, RANKS(2), both_transports),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
