/* Which route a move takes, and what it asks of MPI. */
#include "core/watch.h"
#include "oracle/numbered.h"
#include "oracle/scenes.h"

#include <string.h>

enum { N = 600, K = 2 };

typedef struct vectors {
    plait_template t;
    plait_dist spread, shifted, on_col, on_row, on_cols, on_rows, on_one, everywhere;
} vectors;

static vectors vectors_on(MPI_Comm comm, int64_t n)
{
    plait_template t = {new_mesh(comm, 2, 3), 4};
    return (vectors){t,
                     .spread = plait_multivector(t, n, K, 1),
                     .shifted = plait_multivector(t, n, K, 6),
                     .on_col = plait_projected(t, PLAIT_ONTO_COL, 1, n, K, 1),
                     .on_row = plait_projected(t, PLAIT_ONTO_ROW, 1, n, K, 1),
                     .on_cols = plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, n, K, 1),
                     .on_rows = plait_projected(t, PLAIT_ONTO_ROW, PLAIT_ALL, n, K, 1),
                     .on_one = plait_multiscalar(t.mesh, 1, 2, n, K),
                     .everywhere = plait_multiscalar(t.mesh, PLAIT_ALL, PLAIT_ALL, n, K)};
}

/* Runs a planned move, with the watch counting that run alone. */
static plait_plan_info watched_move(plait_dist from, plait_op op, plait_dist to)
{
    plait_array src = numbered(from);
    plait_array dst = blank(to);
    plait_plan *plan = NULL;
    expect_ok(op == PLAIT_REPLACE ? plait_plan_copy(src, dst, &plan)
                                  : plait_plan_reduce(src, op, dst, &plan));
    watch = (mpi_watch){.synchronous = watch.synchronous};
    expect_ok(plait_run(plan));
    expect_equal(misnumbered(dst), 0);
    plait_plan_info info = {.route = ""};
    expect_ok(plait_plan_get_info(plan, &info));
    plait_plan_free(plan);
    FREE_ARRAYS(&src, &dst);
    return info;
}

static int collectives(void)
{
    return watch.gathers + watch.scatters + watch.allgathers + watch.broadcasts;
}

static void set_exchange_only(plait_mesh *mesh, bool exchange_only)
{
    plait_options options = plait_get_options(mesh);
    options.exchange_only = exchange_only;
    expect_ok(plait_set_options(mesh, options));
}

static void shortcuts_are_mpi_collectives(MPI_Comm comm)
{
    vectors v = vectors_on(comm, N);
    plait_dist panel = plait_dist_view(plait_matrix(v.t, N, 20, 1, 0), 0, 9, N, K);
    const struct {
        plait_dist from, to;
        const char *route;
        const int *count;
        int ranks;
    } cases[] = {
        {v.spread, v.on_col, "gather", &watch.gathers, 3},
        {v.spread, v.on_row, "gather", &watch.gathers, 2},
        {v.spread, panel, "gather", &watch.gathers, 3},
        {v.on_col, v.spread, "scatter", &watch.scatters, 3},
        {v.on_row, v.spread, "scatter", &watch.scatters, 2},
        {panel, v.spread, "scatter", &watch.scatters, 3},
        {v.spread, v.on_cols, "allgather", &watch.allgathers, 3},
        {v.spread, v.on_rows, "allgather", &watch.allgathers, 2},
        {v.spread, v.everywhere, "allgather", &watch.allgathers, 6},
        {v.on_col, v.on_cols, "broadcast", &watch.broadcasts, 3},
        {panel, v.on_cols, "broadcast", &watch.broadcasts, 3},
        {v.on_row, v.on_rows, "broadcast", &watch.broadcasts, 2},
        {v.on_one, v.everywhere, "broadcast", &watch.broadcasts, 6},
        {v.on_row, v.on_cols, "exchange+allgather", &watch.allgathers, 3},
        {v.shifted, v.on_cols, "exchange+allgather", &watch.allgathers, 3},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        describe_case("case %d, %s", i, cases[i].route);
        set_exchange_only(v.t.mesh, false);
        expect_text(watched_move(cases[i].from, PLAIT_REPLACE, cases[i].to).route, cases[i].route);
        expect_equal(*cases[i].count, 1);
        expect_equal(collectives(), 1);
        expect_equal(watch.collective_ranks, cases[i].ranks);
        expect(watch.sends == 0 || strchr(cases[i].route, '+'));

        set_exchange_only(v.t.mesh, true);
        expect_text(watched_move(cases[i].from, PLAIT_REPLACE, cases[i].to).route, "exchange");
        expect_equal(collectives(), 0);
    }
    plait_mesh_free(v.t.mesh);
}

static void other_copies_go_point_to_point(MPI_Comm comm)
{
    vectors v = vectors_on(comm, N);
    const struct {
        plait_dist from, to;
        const char *route;
        int most_peers;
    } cases[] = {
        {v.spread, v.spread, "local", 0},     {v.on_cols, v.spread, "local", 0},
        {v.on_rows, v.on_row, "local", 0},    {v.everywhere, v.on_cols, "local", 0},
        {v.spread, v.shifted, "shift", 2},    {v.on_col, v.on_row, "exchange", 3},
        {v.shifted, v.on_col, "exchange", 2},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        describe_case("case %d, %s", i, cases[i].route);
        plait_plan_info info = watched_move(cases[i].from, PLAIT_REPLACE, cases[i].to);
        expect_text(info.route, cases[i].route);
        expect(info.send_peers <= cases[i].most_peers);
        expect_equal(collectives(), 0);
        expect_equal(watch.sends, info.send_peers);
        expect_equal(watch.sends, info.messages);
        expect_equal(watch.bytes_sent, info.bytes_sent);
        expect_equal(info.bytes_received + info.bytes_kept,
                     8 * plait_local_rows(cases[i].to) * plait_local_cols(cases[i].to));
    }
    plait_mesh_free(v.t.mesh);
}

static void only_a_crowded_source_is_spread_when_large(MPI_Comm comm)
{
    vectors v = vectors_on(comm, 100000);
    expect_text(watched_move(v.shifted, PLAIT_REPLACE, v.on_cols).route, "exchange");
    expect_text(watched_move(v.on_row, PLAIT_REPLACE, v.on_cols).route, "exchange+allgather");
    plait_mesh_free(v.t.mesh);
}

static void shared_memory_sends_nothing(MPI_Comm comm)
{
    vectors v = vectors_on(comm, N);
    const plait_dist targets[] = {v.shifted, v.on_col, v.on_rows, v.everywhere};
    for (int i = 0; i < COUNT(targets); i++) {
        watched_move(v.spread, PLAIT_REPLACE, targets[i]);
        expect_equal(watch.sends + collectives(), 0);
    }
    plait_mesh_free(v.t.mesh);
}

static void one_exchange_uses_both_transports(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    plait_dist by_rows = plait_multivector((plait_template){mesh, 1}, 60, 60, 0);
    expect_equal(watched_move(by_rows, PLAIT_REPLACE, in_blocks(mesh, 60, 60, 1)).send_peers, 5);
    expect_equal(watch.sends, 4);
    plait_mesh_free(mesh);
}

/* As when ranks are dealt to the nodes in turn. */
static void duplicates_share_a_buffer_wherever_they_run(MPI_Comm comm)
{
    const int orders[][6] = {{0, 1, 2, 3, 4, 5}, {0, 2, 3, 1, 4, 5}};
    int64_t scratch[2];
    for (int i = 0; i < 2; i++) {
        plait_mesh *mesh = NULL;
        expect_ok(plait_mesh_create_on(comm, 1, 6, PLAIT_COL_MAJOR, orders[i], &mesh));
        plait_options options = plait_get_options(mesh);
        options.exchange_only = true;
        expect_ok(plait_set_options(mesh, options));
        scratch[i] = watched_move(plait_multiscalar(mesh, 0, 0, 60, 60), PLAIT_REPLACE,
                                  plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 60, 60))
                         .scratch;
        plait_mesh_free(mesh);
    }
    expect_equal(scratch[1], scratch[0]);
}

static void reductions_take_shortcuts(MPI_Comm comm)
{
    vectors v = vectors_on(comm, 100000);
    expect_text(watched_move(v.on_cols, PLAIT_MAX, v.spread).route, "reduce-scatter");
    expect_text(watched_move(v.on_cols, PLAIT_MAX, v.on_col).route, "reduce");
    expect_text(watched_move(v.everywhere, PLAIT_MAX, v.on_one).route, "reduce");
    plait_plan_info info = watched_move(v.everywhere, PLAIT_MAX, v.everywhere);
    expect_text(info.route, "allreduce");
    expect(info.bytes_received < 2 * 100000 * K * 8);

    plait_dist few = plait_multiscalar(v.t.mesh, PLAIT_ALL, PLAIT_ALL, 3, 1);
    info = watched_move(few, PLAIT_MAX, few);
    expect_text(info.route, "doubling");
    expect(watch.sends <= 3);
    plait_mesh_free(v.t.mesh);
}

static void the_narrow_type_travels(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array wide = numbered(plait_multiscalar(mesh, 0, 0, N, 1));
    plait_array narrow;
    expect_ok(plait_array_create(plait_multiscalar(mesh, 0, 1, N, 1), PLAIT_FLOAT, &narrow));
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(wide, narrow, &plan));
    watch = (mpi_watch){0};
    expect_ok(plait_run(plan));
    expect_equal(watch.bytes_sent, rank_in(comm) == 0 ? N * sizeof(float) : 0);
    plait_plan_free(plan);
    FREE_ARRAYS(&wide, &narrow);
    plait_mesh_free(mesh);
}

static void a_batch_sends_one_message_to_each_peer(MPI_Comm comm)
{
    enum { MOVES = 20 };
    plait_template t = {new_mesh(comm, 0, 0), 1};
    plait_array src = numbered(plait_multivector(t, 30, MOVES, 0));
    plait_array dst = blank(plait_multiscalar(t.mesh, PLAIT_ALL, PLAIT_ALL, 30, MOVES));
    plait_move moves[MOVES];
    for (int i = 0; i < MOVES; i++)
        moves[i] = plait_move_copy(plait_cols(src, i, 1), plait_cols(dst, i, 1));
    plait_plan *plan = NULL;
    expect_ok(plait_plan_batch(MOVES, moves, &plan));
    watch = (mpi_watch){0};
    expect_ok(plait_run(plan));
    expect_equal(watch.sends, size_of(comm) - 1);
    expect_equal(misnumbered(dst), 0);
    plait_plan_free(plan);
    FREE_ARRAYS(&src, &dst);
    plait_mesh_free(t.mesh);
}

static void long_messages_are_split(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_options options = plait_get_options(mesh);
    options.message_limit = 1000;
    expect_ok(plait_set_options(mesh, options));
    static const int lengths[] = {999, 1000, 1001, 2001};
    uint8_t sent[2001];
    for (int i = 0; i < COUNT(sent); i++)
        sent[i] = (uint8_t)(1 + i % 251);
    for (int i = 0; i < COUNT(lengths); i++) {
        int n = lengths[i];
        uint8_t got[2002] = {0};
        plait_plan *plan = NULL;
        expect_ok(plait_plan_copy(
            plait_wrap_const(plait_multiscalar(mesh, 0, 0, n, 1), PLAIT_BYTE, sent, n),
            plait_wrap(plait_multiscalar(mesh, 0, 1, n, 1), PLAIT_BYTE, got, n), &plan));
        watch = (mpi_watch){0};
        expect_ok(plait_run(plan));
        expect(watch.longest_send <= 1000);
        expect(rank_in(comm) == 0 || (memcmp(got, sent, (size_t)n) == 0 && got[n] == 0));
        plait_plan_free(plan);
    }
    plait_mesh_free(mesh);
}

/* From row slabs to column slabs and back, the columns lie apart at first one end, then the other.
 */
static void started_plans_send_long_columns_singly(MPI_Comm comm)
{
    /* Fewer columns would fit a mailbox. */
    enum { HEIGHT = 20000, WIDTH = 32, COLUMN_BYTES = HEIGHT * sizeof(double) };
    plait_mesh *tall = new_mesh(comm, 2, 1), *wide = new_mesh(comm, 1, 2);
    const plait_dist slabs[] = {in_blocks(tall, 2 * HEIGHT, 2 * WIDTH, HEIGHT),
                                in_blocks(wide, 2 * HEIGHT, 2 * WIDTH, WIDTH)};
    for (int i = 0; i < 4; i++) {
        const int messages_in_column = 1 + i / 2;
        plait_options options = plait_get_options(tall);
        options.message_limit = COLUMN_BYTES / messages_in_column + 100;
        expect_ok(plait_set_options(tall, options));
        plait_array a = numbered(slabs[i % 2]);
        plait_array b = blank(slabs[1 - i % 2]);
        plait_plan *plan = NULL;
        expect_ok(plait_plan_copy(a, b, &plan));
        for (int start = 0; start < 2; start++) { /* the first also confirms that all start */
            watch = (mpi_watch){0};
            expect_ok(plait_start(plan));
            expect_ok(plait_wait(plan));
        }
        expect_equal(watch.sends, WIDTH * messages_in_column);
        expect(watch.longest_send <= COLUMN_BYTES);
        expect_equal(misnumbered(b), 0);
        plait_plan_free(plan);
        FREE_ARRAYS(&a, &b);
    }
    plait_mesh_free(tall);
    plait_mesh_free(wide);
}

static void no_send_need_be_eager(MPI_Comm comm)
{
    watch = (mpi_watch){.synchronous = true};
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    for (int64_t n = 8; n <= 2048; n *= 256) {
        plait_array a = numbered(in_blocks(mesh, n, n, n / 4));
        plait_array b = blank(a.dist);
        expect_ok(plait_copy(plait_transposed(a), b));
        expect_equal(misnumbered(plait_transposed(b)), 0);
        FREE_ARRAYS(&a, &b);
    }
    plait_mesh_free(mesh);
    expect(watch.sends > 0);
    watch.synchronous = false;
}

/* Each rank keeps nearly all of its slab, and owes a few rows to each of the ranks after it. */
static void thin_flows_travel_in_long_messages(MPI_Comm comm)
{
    enum { P = 4, SLAB = 200000, ROUND = 2048 };
    plait_mesh *mesh = new_mesh(comm, P, 1);
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = 32L * ROUND;
    expect_ok(plait_set_options(mesh, options));
    for (int64_t owed = 10; owed <= 1000; owed *= 10) {
        describe_case("%d rows owed", (int)owed);
        int64_t cuts[P * P + 1] = {0};
        int owners[P * P];
        for (int i = 0; i < P * P; i++) {
            cuts[i + 1] = cuts[i] + (i % P ? owed : SLAB - (P - 1) * owed);
            owners[i] = (i / P + i) % P;
        }
        const plait_dist dealt =
            plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, P * P, cuts, owners),
                         plait_cyclic(PLAIT_WHOLE, 1, 1, 0), PLAIT_ALL, PLAIT_ALL);
        watch.synchronous = true;
        const plait_plan_info info =
            watched_move(in_blocks(mesh, (int64_t)P * SLAB, 1, SLAB), PLAIT_REPLACE, dealt);
        watch.synchronous = false;
        expect_equal(info.send_peers, P - 1);
        expect_equal(info.messages, (P - 1) * ((8 * owed + ROUND - 1) / ROUND));
        expect(info.scratch <= options.scratch_limit);
    }
    plait_mesh_free(mesh);
}

static void communicators_are_not_leaked(MPI_Comm comm)
{
    watch = (mpi_watch){0};
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &own);
    int after_first = 0;
    for (int round = 0; round < 100; round++) {
        plait_template t = {new_mesh(own, 2, 2), 1 + round % 5};
        plait_array x = numbered(plait_multivector(t, 50, 1, 0));
        plait_array y = blank(plait_projected(t, PLAIT_ONTO_ROW, PLAIT_ALL, 50, 1, 0));
        plait_plan *plan = NULL;
        expect_ok(plait_plan_copy(x, y, &plan));
        expect_ok(plait_run(plan));
        expect_ok(plait_copy(x, y));
        plait_mesh_free(t.mesh);
        FREE_ARRAYS(&x, &y);
        plait_plan_free(plan);
        after_first = round == 0 ? watch.communicators : after_first;
        expect_equal(watch.communicators, after_first);
    }
    MPI_Comm_free(&own);
    expect_equal(watch.communicators, 0);
}

/* The first plan stays in flight while the tags come round, and must not be mixed up. */
static void tags_do_not_run_out(MPI_Comm comm)
{
    watch = (mpi_watch){.tag_limit = 32767};
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = numbered(in_blocks(mesh, 2, 4, 1));
    plait_array b = blank(in_blocks(mesh, 2, 4, 2));
    plait_array early_src = blank(a.dist);
    plait_array early_dst = numbered(b.dist);
    plait_plan *early = NULL;
    expect_ok(plait_plan_copy(early_src, early_dst, &early));
    if (rank_in(comm) == 0)
        expect_ok(plait_start(early));
    for (int i = 0; i < 40000; i++) {
        plait_plan *plan = NULL;
        expect_ok(plait_fill(b, SENTINEL));
        expect_ok(plait_plan_copy(a, b, &plan));
        expect_ok(plait_start(plan));
        plait_plan_free(plan);
        expect_equal(misnumbered(b), 0);
    }
    if (rank_in(comm) == 1)
        expect_ok(plait_start(early));
    plait_plan_free(early);
    expect_equal(count_of(early_dst, SENTINEL), 4);
    expect(watch.highest_tag <= 32767);
    watch.tag_limit = 0;
    FREE_ARRAYS(&a, &b, &early_src, &early_dst);
    plait_mesh_free(mesh);
}

static void more_living_plans_than_tags(MPI_Comm comm)
{
    enum { TAGS = 40 };
    watch = (mpi_watch){.tag_limit = TAGS};
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 8, 8, 1));
    plait_plan *plans[TAGS];
    for (int i = 0; i < TAGS; i++)
        expect_ok(plait_plan_copy(plait_transposed(a), a, &plans[i]));
    check_scenes(comm, 60, (recipe){.largest = 20});
    expect(watch.highest_tag <= TAGS);
    for (int i = 0; i < TAGS; i++)
        plait_plan_free(plans[i]);
    watch.tag_limit = 0;
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const one_node[] = {"PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=6", NULL};
    static const char *const three_nodes[] = {"PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=2", NULL};
    const test tests[] = {
        TEST(shortcuts_are_mpi_collectives, RANKS(6), without_shared_memory),
        TEST(other_copies_go_point_to_point, RANKS(6), without_shared_memory),
        TEST(only_a_crowded_source_is_spread_when_large, RANKS(6), without_shared_memory),
        TEST(shared_memory_sends_nothing, RANKS(6), one_node),
        TEST(one_exchange_uses_both_transports, RANKS(6), three_nodes),
        TEST(duplicates_share_a_buffer_wherever_they_run, RANKS(6), three_nodes),
        TEST(reductions_take_shortcuts, RANKS(6), without_shared_memory),
        TEST(the_narrow_type_travels, RANKS(2), without_shared_memory),
        TEST(a_batch_sends_one_message_to_each_peer, RANKS(4), without_shared_memory),
        TEST(long_messages_are_split, RANKS(2), without_shared_memory),
        TEST(started_plans_send_long_columns_singly, RANKS(2), every_transport),
        TEST(no_send_need_be_eager, RANKS(4), without_shared_memory),
        TEST(thin_flows_travel_in_long_messages, RANKS(4), without_shared_memory),
        TEST(thin_flows_travel_in_long_messages, RANKS(4), three_nodes),
        TEST(communicators_are_not_leaked, RANKS(4), every_transport),
        TEST(more_living_plans_than_tags, RANKS(4), every_transport),
        TEST(tags_do_not_run_out, RANKS(2), without_shared_memory),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
