/* Started plans behave like MPI requests, and plans tell the truth about themselves. */
#include "oracle/layouts.h"
#include "oracle/numbered.h"

#include <stdlib.h>
#include <string.h>

/* One plan for each kind of route, some too large for any buffer that is refilled. */
enum { JOBS = 6 };

typedef struct jobs {
    plait_mesh *mesh;
    plait_array src[JOBS], dst[JOBS];
    plait_plan *plan[JOBS];
} jobs;

static jobs make_jobs(MPI_Comm comm, int64_t n)
{
    jobs j = {.mesh = new_mesh(comm, 0, 0)};
    plait_template t = {j.mesh, 8};
    plait_dist spread = plait_multivector(t, n, 4, 0);
    plait_dist on_cols = plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, n, 4, 0);
    plait_dist few = plait_multiscalar(j.mesh, PLAIT_ALL, PLAIT_ALL, 5, 1);
    const plait_dist pairs[JOBS][2] = {
        {in_blocks(j.mesh, n / 16, 64, 3), in_blocks(j.mesh, n / 16, 64, 16)},
        {spread, on_cols},
        {plait_projected(t, PLAIT_ONTO_ROW, 0, n, 4, 5), on_cols},
        {on_cols, spread},
        {on_cols, on_cols},
        {few, few},
    };
    for (int i = 0; i < JOBS; i++) {
        j.src[i] = numbered(pairs[i][0]);
        j.dst[i] = blank(pairs[i][1]);
        expect_ok(i < 3 ? plait_plan_copy(j.src[i], j.dst[i], &j.plan[i])
                        : plait_plan_reduce(j.src[i], PLAIT_MAX, j.dst[i], &j.plan[i]));
    }
    return j;
}

static void expect_arrived(const jobs *j, int i)
{
    describe_case("plan %d", i);
    expect_equal(misnumbered(j->dst[i]), 0);
    expect_ok(plait_fill(j->dst[i], SENTINEL));
}

static void finish(const jobs *j, int i)
{
    expect_ok(plait_wait(j->plan[i]));
    expect_arrived(j, i);
}

static void free_jobs(jobs *j)
{
    for (int i = 0; i < JOBS; i++) {
        plait_plan_free(j->plan[i]);
        FREE_ARRAYS(&j->src[i], &j->dst[i]);
    }
    plait_mesh_free(j->mesh);
}

/* The ranks take turns: each is in a blocking receive until the one before it has had its turn. */
static void await_turn(MPI_Comm comm)
{
    if (rank_in(comm) > 0)
        MPI_Recv(NULL, 0, MPI_BYTE, rank_in(comm) - 1, 0, comm, MPI_STATUS_IGNORE);
}

static void end_turn(MPI_Comm comm)
{
    if (rank_in(comm) + 1 < size_of(comm))
        MPI_Send(NULL, 0, MPI_BYTE, rank_in(comm) + 1, 0, comm);
    MPI_Barrier(comm);
}

static void peers_may_block_in_mpi(MPI_Comm comm)
{
    for (int64_t n = 64; n <= 64 * 2000; n *= 2000) {
        jobs j = make_jobs(comm, n);
        for (int i = 0; i < 2 * JOBS; i++) {
            await_turn(comm);
            expect_ok(plait_start(j.plan[i / 2]));
            end_turn(comm);
            await_turn(comm);
            finish(&j, i / 2);
            end_turn(comm);
        }
        free_jobs(&j);
    }
}

static void opposite_orders(MPI_Comm comm)
{
    jobs j = make_jobs(comm, 20000);
    bool backwards = rank_in(comm) % 2;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < JOBS; i++)
            expect_ok(plait_start(j.plan[backwards && round ? JOBS - 1 - i : i]));
        for (int i = 0; i < JOBS; i++)
            finish(&j, backwards ? JOBS - 1 - i : i);
    }
    free_jobs(&j);
}

static void shuffle(uint64_t *random, int *order)
{
    for (int i = 0; i < JOBS; i++) {
        int other = pick(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void dawdle(uint64_t *random)
{
    if (one_in(random, 6))
        sleep_microseconds(pick(random, 400));
}

/* No barrier keeps a rank from running ahead, and the values change each round. */
static void random_orders_and_delays(MPI_Comm comm)
{
    jobs j = make_jobs(comm, 2000);
    uint64_t common = 1;
    uint64_t own = (uint64_t)rank_in(comm) << 32;
    for (int round = 0; round < 30; round++) {
        int blocking = pick(&common, JOBS);
        int order[JOBS] = {0};
        shuffle(&own, order);
        for (const int *i = order; i < order + JOBS; i++) {
            dawdle(&own);
            expect_ok(plait_fill(j.src[*i], 10 * round + *i));
            if (*i != blocking)
                expect_ok(plait_start(j.plan[*i]));
        }
        expect_ok(round % 2 ? plait_run(j.plan[blocking])
                            : plait_copy(j.src[blocking], j.dst[blocking]));
        shuffle(&own, order);
        for (const int *i = order; i < order + JOBS; i++) {
            dawdle(&own);
            bool done = false;
            bool polling = one_in(&own, 2);
            while (polling && expect_ok(plait_test(j.plan[*i], &done)) && !done)
                sleep_microseconds(20);
            expect_ok(plait_wait(j.plan[*i]));
            expect_equal(count_of(j.dst[*i], 10 * round + *i), local_size(j.dst[*i]));
        }
    }
    free_jobs(&j);
}

/* Rank 1 joins the plan only once a large message is through, which needs rank 0's progress. */
static void user_traffic_progresses(MPI_Comm comm)
{
    enum { BYTES = 4 << 20 };
    jobs j = make_jobs(comm, 64);
    char *message = allocate(BYTES, 1);
    for (int started = 0; started < 2; started++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank_in(comm) == 0)
            MPI_Irecv(message, BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
        else
            MPI_Ssend(message, BYTES, MPI_BYTE, 0, 77, comm);
        expect_ok(started ? plait_start(j.plan[0]) : plait_run(j.plan[0]));
        finish(&j, 0);
        MPI_Status status;
        MPI_Wait(&request, &status);
        expect(rank_in(comm) == 1 || status.MPI_TAG == 77);
    }
    free(message);
    free_jobs(&j);
}

static void idle_and_busy_plans(MPI_Comm comm)
{
    jobs j = make_jobs(comm, 64);
    plait_plan *plan = j.plan[0];
    bool done = false;
    expect_ok(plait_wait(plan));
    expect_ok(plait_test(plan, &done));
    expect(done);
    await_turn(comm);
    expect_ok(plait_start(plan));
    if (rank_in(comm) == 0) {
        expect_ok(plait_test(plan, &done));
        expect(!done);
        expect_error(plait_start(plan), PLAIT_ERR_ARGUMENT, "started");
        expect_error(plait_run(plan), PLAIT_ERR_ARGUMENT, "started");
    }
    end_turn(comm);
    plait_plan_free(plan);
    j.plan[0] = NULL;
    expect_arrived(&j, 0);
    expect_error(plait_run(NULL), PLAIT_ERR_ARGUMENT, "NULL");
    free_jobs(&j);
}

static void plans_describe_and_count(MPI_Comm comm)
{
    plait_template t = {new_mesh(comm, 1, 3), 10};
    plait_array x = numbered(plait_multivector(t, 25, 1, 0));
    plait_array y = blank(plait_projected(t, PLAIT_ONTO_COL, 0, 25, 1, 0));
    static const int64_t sent[] = {0, 80, 40};
    bool root = rank_in(comm) == 0;
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(x, y, &plan));
    expect_ok(plait_run(plan));
    expect_ok(plait_run(plan));
    await_turn(comm);
    expect_ok(plait_start(plan));
    end_turn(comm);
    expect_ok(plait_wait(plan));

    plait_plan_info info = {.route = ""};
    expect_ok(plait_plan_get_info(plan, &info));
    expect_text(info.route, "gather");
    expect_equal(info.send_peers, !root);
    expect_equal(info.receive_peers, root ? 2 : 0);
    expect_equal(info.bytes_sent, sent[rank_in(comm)]);
    expect_equal(info.bytes_received, root ? 120 : 0);
    expect_equal(info.bytes_kept, root ? 80 : 0);
    expect_equal(info.runs, 3);
    expect_equal(info.total_bytes_sent, 3 * info.bytes_sent);
    expect_equal(info.total_bytes_received, 3 * info.bytes_received);

    MPI_Barrier(comm);
    double before = info.seconds_waiting;
    if (!root)
        sleep_microseconds(100000);
    expect_ok(plait_run(plan));
    expect_ok(plait_plan_get_info(plan, &info));
    expect(!root || info.seconds_waiting > before);

    char text[400];
    char clipped[8];
    int length = plait_plan_describe(plan, text, sizeof text);
    expect_equal(length, strlen(text));
    expect(strstr(text, "gather") && !strchr(text, '\n'));
    expect_equal(plait_plan_describe(plan, clipped, sizeof clipped), length);
    expect_equal(plait_plan_describe(plan, NULL, 0), length);
    expect(strlen(clipped) == 7 && strncmp(clipped, text, 7) == 0);
    plait_plan_free(plan);
    FREE_ARRAYS(&x, &y);
    plait_mesh_free(t.mesh);
}

static int64_t scratch_of_copy(plait_array src, plait_array dst)
{
    plait_plan *plan = NULL;
    plait_plan_info info = {0};
    expect_ok(plait_plan_copy(src, dst, &plan));
    expect_ok(plait_plan_get_info(plan, &info));
    plait_plan_free(plan);
    return info.scratch;
}

/* The two halves interleave in memory, column by column. */
static void disjoint_views_pay_nothing(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 400, 400, 7));
    plait_array b = blank(a.dist);
    int64_t apart = scratch_of_copy(plait_rows(a, 0, 200), plait_rows(b, 200, 200));
    expect_equal(scratch_of_copy(plait_rows(a, 0, 200), plait_rows(a, 200, 200)), apart);
    expect(scratch_of_copy(plait_rows(a, 0, 200), plait_rows(a, 100, 200)) >
           scratch_of_copy(plait_rows(a, 0, 200), plait_rows(b, 100, 200)));
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(peers_may_block_in_mpi, RANKS(2) | RANKS(6), every_transport),
        TEST(opposite_orders, RANKS(2) | RANKS(6), every_transport),
        TEST(random_orders_and_delays, RANKS(3) | RANKS(6), every_transport),
        TEST(user_traffic_progresses, RANKS(2), every_transport),
        TEST(idle_and_busy_plans, RANKS(2), every_transport),
        TEST(plans_describe_and_count, RANKS(3), every_transport),
        TEST(disjoint_views_pay_nothing, RANKS(1) | RANKS(4), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
