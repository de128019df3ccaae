/*
 * The waits of all ranks' plans cannot form a cycle. Every rank runs the real executor and the real
 * channels, as a coroutine of one process. The linker replaces MPI by its strictest form, in which
 * a send completes only once its receive is posted. If no rank can go on, there is a cycle.
 */
#include "copy/move_kind.h"
#include "engine/dice.h"

#include <stdlib.h>
#include <ucontext.h>

enum { STACK_BYTES = 128 * KIB, LEAST_SCRATCH = 64 * KIB };

typedef struct simulated_rank {
    ucontext_t coroutine;
    context context;
    move_plan *plan;
    byte *stack, *shared;
    int32_t *posts[2]; /* by direction and peer */
    bool done;
} simulated_rank;

static struct {
    int size, current;
    simulated_rank *ranks;
    locality *localities;
    ucontext_t scheduler;
    bool advanced;
    uint64_t traffic[2]; /* sums of hashes of each message's ends, number and size */
    int64_t used[TRANSPORT_COUNT];
} job;

static void let_others_run(void)
{
    swapcontext(&job.ranks[job.current].coroutine, &job.scheduler);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
plait_status __wrap_plait_post(MPI_Comm comm, bool receiving, int peer, int tag, const void *data,
                               int bytes, posted *request);
plait_status __wrap_plait_wait_posted(waiter *self, int tag, int64_t count, const posted *requests);
plait_status __wrap_plait_wait_counter(waiter *self, const counter_goal *goal);

plait_status __wrap_plait_post(MPI_Comm comm, bool receiving, int peer, int tag, const void *data,
                               int bytes, posted *request)
{
    (void)comm, (void)tag, (void)data;
    const int32_t number = job.ranks[job.current].posts[receiving][peer]++;
    const int64_t pair = receiving ? peer * 100000L + job.current : job.current * 100000L + peer;
    job.traffic[receiving] += hash_step(hash_step(hash_step(0, pair), number), bytes);
    *request = (posted){.peer = peer, .receiving = receiving};
    memcpy(&request->request, &number, sizeof number);
    return PLAIT_OK;
}

plait_status __wrap_plait_wait_posted(waiter *self, int tag, int64_t count, const posted *requests)
{
    (void)self, (void)tag;
    for (const posted *each = requests; each < requests + count; each++) {
        int32_t number = 0;
        memcpy(&number, &each->request, sizeof number);
        while (job.ranks[each->peer].posts[!each->receiving][job.current] <= number)
            let_others_run();
        job.advanced = true;
    }
    return PLAIT_OK;
}

plait_status __wrap_plait_wait_counter(waiter *self, const counter_goal *goal)
{
    (void)self;
    while (*goal->counter < goal->value)
        let_others_run();
    job.advanced = true;
    return PLAIT_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- Stages that move no data ---- */

static message measure(const stage *self, const workspace *work, direction way, int index,
                       int64_t round)
{
    (void)work;
    job.used[self->transfers[way][index].transport]++;
    return plait_piece_ops.measure(self, NULL, way, index, round);
}

static void skip_round(stage *self, const workspace *work, int64_t round)
{
    (void)self, (void)work, (void)round;
}

static strided_array expose_nothing(const stage *self, const workspace *work, direction way,
                                    int index)
{
    (void)self, (void)work, (void)way, (void)index;
    return (strided_array){0};
}

static void run_rank(void)
{
    static const pack_ops without_data = {measure, skip_round, skip_round, expose_nothing, NULL};
    static byte unused_buffer[8 * MIB];
    simulated_rank *const self = &job.ranks[job.current];
    const plait_plan *const plan = &self->plan->plan;
    execution at = {&self->context, .tag = TAG_RUN, .plan_tag = TAG_RUN, .buffer = unused_buffer};
    job.advanced = true; /* by starting, even if its first wait blocks */
    /* A rank may be in its second run while others are still in their first. */
    for (int64_t i = 0; i < 2 * plan->stages.count; i++) {
        stage *const next = stage_at(plan, i % plan->stages.count);
        next->ops = &without_data;
        plait_stage_run(next, &at);
    }
    self->done = job.advanced = true;
}

/* ---- Jobs ---- */

/* Nodes have from 1 to `largest` ranks, or with NULL dice, that many. */
static void form_nodes(uint64_t *dice, int largest, int64_t buffer_bytes)
{
    for (int first = 0, size = 0; first < job.size; first += size) {
        size = (int)min64(job.size - first, dice ? roll(dice, 1, largest) : largest);
        simulated_rank *const members = job.ranks + first;
        for (int i = 0; i < size; i++) {
            job.localities[first + i] = (locality){.machine = first, .node = first, .neighbour = i};
            members[i].shared =
                calloc(1, (size_t)plait_channels_bytes(size, buffer_bytes) + 2 * CACHE_LINE);
        }
        for (int i = 0; i < size; i++) {
            context *const own = &members[i].context;
            assert_true(
                plait_channels_open(&own->node.channels, size, i, buffer_bytes, &own->waiter));
            for (int k = 0; k < size; k++) {
                byte *const memory = members[(i + k) % size].shared;
                plait_channels_connect(&own->node.channels, (i + k) % size, first + (i + k) % size,
                                       memory + -(uintptr_t)memory % (2 * CACHE_LINE));
            }
        }
    }
}

/* Sends the pairwise stages of a plan through the shared buffers, which can deadlock. */
static void spoil(plait_plan *plan)
{
    for (int64_t s = 1; s < plan->stages.count; s++) {
        stage *const pairs = stage_at(plan, s);
        for (direction way = SENT; way <= RECEIVED; way++)
            for (int i = 0; i < pairs->transfer_count[way]; i++)
                pairs->transfers[way][i].neighbour =
                    neighbour_under(&plan->conditions, pairs->transfers[way][i].peer);
        assert_true(plait_stage_allocate(pairs, pairs->segment_bytes, &plan->memory));
    }
}

static void set_up_rank(int rank, const plait_move *move, plan_conditions given, bool spoiled)
{
    simulated_rank *const self = &job.ranks[rank];
    given.rank = rank;
    assert_int_equal(plait_moves_plan_offline(1, move, &given, &self->plan), PLAIT_OK);
    assert_false(self->plan->plan.conditions.choice.unshared);
    if (spoiled)
        spoil(&self->plan->plan);
    for (direction way = SENT; way <= RECEIVED; way++)
        self->posts[way] = calloc((size_t)job.size, sizeof(int32_t));
    self->stack = malloc(STACK_BYTES);
    getcontext(&self->coroutine);
    self->coroutine.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK_BYTES};
    self->coroutine.uc_link = &job.scheduler;
    makecontext(&self->coroutine, run_rank, 0);
}

static void run_until_stuck(void)
{
    do {
        job.advanced = false;
        for (job.current = 0; job.current < job.size; job.current++)
            if (!job.ranks[job.current].done)
                swapcontext(&job.scheduler, &job.ranks[job.current].coroutine);
    } while (job.advanced);
}

/* Whether all ranks get through a copy. */
static bool completes(plait_dist from, plait_dist to, uint64_t *dice, int node_size,
                      int64_t scratch, bool spoiled)
{
    const plait_move move =
        plait_move_copy(plait_array_blank(from, PLAIT_DOUBLE), plait_array_blank(to, PLAIT_DOUBLE));
    job.size = plait_mesh_size(from.mesh);
    job.ranks = calloc((size_t)job.size, sizeof *job.ranks);
    job.localities = calloc((size_t)job.size, sizeof *job.localities);
    job.traffic[SENT] = job.traffic[RECEIVED] = 0;
    const plan_conditions given = {.options = {scratch, INT32_MAX, .exchange_only = true},
                                   .ranks = job.size,
                                   .localities = job.localities,
                                   .shared_bytes = round_up(scratch / 8, 4 * KIB)};
    form_nodes(dice, node_size, given.shared_bytes);
    for (int rank = 0; rank < job.size; rank++)
        set_up_rank(rank, &move, given, spoiled);
    run_until_stuck();

    bool all_done = true;
    for (simulated_rank *each = job.ranks; each < job.ranks + job.size; each++) {
        all_done &= each->done;
        plait_plan_free(&each->plan->plan);
        plait_channels_close(&each->context.node.channels);
        free(each->posts[SENT]);
        free(each->posts[RECEIVED]);
        free(each->stack);
        free(each->shared);
    }
    free(job.ranks);
    free(job.localities);
    assert_true(!all_done || job.traffic[SENT] == job.traffic[RECEIVED]);
    return all_done;
}

static plait_dist vector_cut(plait_mesh *mesh, int64_t pieces, const int64_t *cuts,
                             const int *owners)
{
    return plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, pieces, cuts, owners),
                        plait_whole(1), PLAIT_ALL, PLAIT_ALL);
}

/* ---- Tests ---- */

static void a_cycle_is_found_where_there_is_one(void **state)
{
    (void)state;
    static const int64_t cuts[] = {0, 10, 1510, 400000, 800000, 800010, 1200000, 1600000};
    static const int owners[] = {1, 2, 0, 1, 1, 2, 3};
    plait_mesh *const mesh = plait_mesh_offline(4, 0, 4, 1, PLAIT_COL_MAJOR, NULL);
    const plait_dist even = plait_block_cyclic(mesh, 1600000, 1, 400000, 1, 0, 0);
    const plait_dist uneven = vector_cut(mesh, 7, cuts, owners);
    assert_true(completes(even, uneven, NULL, 3, LEAST_SCRATCH, false));
    assert_false(completes(even, uneven, NULL, 3, LEAST_SCRATCH, true));
    plait_mesh_free(mesh);
}

/* Each rank keeps most of its slab, and owes pieces of all sizes to some others. */
static void check_random_job(uint64_t *dice, int ranks, int64_t slab, int owed, int node_size)
{
    plait_mesh *const mesh = plait_mesh_offline(ranks, 0, ranks, 1, PLAIT_COL_MAJOR, NULL);
    const int64_t pieces = (int64_t)ranks * (owed + 1);
    int64_t *const cuts = calloc((size_t)pieces + 1, sizeof *cuts);
    int *const owners = calloc((size_t)pieces, sizeof *owners);
    for (int64_t i = 0; i < pieces; i++) {
        const int64_t rank = i / (owed + 1);
        const bool kept = i % (owed + 1) == owed;
        const int64_t near = clamp64(rank + roll(dice, -3, 3), 0, ranks - 1);
        cuts[i + 1] =
            kept ? (rank + 1) * slab : cuts[i] + (roll(dice, 0, slab / owed) >> roll(dice, 2, 14));
        owners[i] = (int)(kept ? rank : roll(dice, 0, 1) ? near : roll(dice, 0, ranks - 1));
    }
    const plait_dist even = plait_block_cyclic(mesh, ranks * slab, 1, slab, 1, 0, 0);
    assert_true(completes(even, vector_cut(mesh, pieces, cuts, owners), dice, node_size,
                          LEAST_SCRATCH, false));
    free(cuts);
    free(owners);
    plait_mesh_free(mesh);
}

static void no_cycle_on_any_mix_of_nodes(void **state)
{
    (void)state;
    uint64_t dice = 1;
    memset(job.used, 0, sizeof job.used);
    for (int i = 0; i < 60; i++) {
        const int ranks = (int)roll(&dice, 3, 9);
        check_random_job(&dice, ranks, roll(&dice, 1000, 100000), (int)roll(&dice, 1, 6),
                         1 + i % 4);
    }
    assert_true(job.used[BY_MPI] > 0 && job.used[BY_BUFFER] > 0);
}

static void no_cycle_among_hundreds_of_ranks(void **state)
{
    (void)state;
    uint64_t dice = 2;
    check_random_job(&dice, 300, 20000, 12, 7);
    enum { RANKS = 200, SIDE = RANKS * 16 };
    plait_mesh *const mesh = plait_mesh_offline(RANKS, 0, RANKS, 1, PLAIT_COL_MAJOR, NULL);
    const plait_dist rows = plait_block_cyclic(mesh, SIDE, SIDE, SIDE / RANKS, SIDE, 0, 0);
    assert_true(completes(rows, plait_dist_transposed(rows), &dice, 12, MIB, false));
    plait_mesh_free(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cycle_is_found_where_there_is_one),
                                       cmocka_unit_test(no_cycle_on_any_mix_of_nodes),
                                       cmocka_unit_test(no_cycle_among_hundreds_of_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
