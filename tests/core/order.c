/* Ranks that run their plans in different orders get an error, and never another plan's data. */
#include "oracle/numbered.h"

typedef struct planned {
    plait_array src, dst;
    plait_plan *plan;
} planned;

/* All entries of the source are `value`. */
static planned plan_between(plait_dist from, plait_dist to, double value)
{
    planned made = {blank(from), blank(to), NULL};
    expect_ok(plait_fill(made.src, value));
    expect_ok(plait_plan_copy(made.src, made.dst, &made.plan));
    return made;
}

static void expect_wrong_order(plait_status status)
{
    expect_error(status, PLAIT_ERR_MISMATCH, "different orders");
}

static void close_pair(planned *both)
{
    for (int i = 0; i < 2; i++) {
        expect_equal(count_of(both[i].dst, 2 - i), 0);
        plait_plan_free(both[i].plan);
        FREE_ARRAYS(&both[i].src, &both[i].dst);
    }
}

static void run_in_opposite_orders(MPI_Comm comm, int64_t first_size, int64_t second_size,
                                   bool to_all)
{
    describe_case("sizes %d and %d", (int)first_size, (int)second_size);
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &own);
    plait_mesh *mesh = new_mesh(own, 1, 0);
    planned both[2];
    for (int i = 0; i < 2; i++) {
        const int64_t n = i ? second_size : first_size;
        both[i] = plan_between(in_blocks(mesh, n, n, 1),
                               to_all ? plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, n, n)
                                      : in_blocks(mesh, n, n, 4),
                               1 + i);
    }
    MPI_Barrier(comm); /* or the abort could reach a rank that is still planning */
    const int first = rank_in(comm) % 2;
    expect_wrong_order(plait_run(both[first].plan));
    expect_wrong_order(plait_run(both[!first].plan));
    expect_wrong_order(plait_copy(both[0].src, both[0].dst));
    close_pair(both);
    plait_mesh_free(mesh);
    MPI_Comm_free(&own);
}

static void opposite_orders_fail(MPI_Comm comm)
{
    run_in_opposite_orders(comm, 40, 40, false);
    run_in_opposite_orders(comm, 40, 400, false);
    run_in_opposite_orders(comm, 40, 40, true);
}

static void a_plan_against_a_call_fails(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    planned both[2];
    for (int i = 0; i < 2; i++)
        both[i] = plan_between(in_blocks(mesh, 40, 40, 1), in_blocks(mesh, 40, 40, 4), 1 + i);
    expect_wrong_order(rank_in(comm) ? plait_run(both[0].plan)
                                     : plait_copy(both[1].src, both[1].dst));
    close_pair(both);
    plait_mesh_free(mesh);
}

/* Each rank only sends, far more than buffers hold, so neither ever looks for a message. */
static void plans_that_only_send_fail(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    planned both[2];
    for (int i = 0; i < 2; i++) {
        both[i] = (planned){blank(plait_multiscalar(mesh, 0, i, 500000, 2)),
                            blank(plait_multiscalar(mesh, 0, !i, 500000, 2)), NULL};
        expect_ok(plait_fill(both[i].src, 1 + i));
        const plait_move halves[] = {
            plait_move_copy(plait_cols(both[i].src, 0, 1), plait_cols(both[i].dst, 0, 1)),
            plait_move_copy(plait_cols(both[i].src, 1, 1), plait_cols(both[i].dst, 1, 1))};
        expect_ok(plait_plan_batch(2, halves, &both[i].plan));
    }
    expect_wrong_order(plait_run(both[rank_in(comm)].plan));
    close_pair(both);
    plait_mesh_free(mesh);
}

static void a_collective_against_messages_fails(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    const plait_dist cyclic = in_blocks(mesh, 40, 40, 1);
    planned both[] = {
        plan_between(cyclic, plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 40, 40), 1),
        plan_between(cyclic, in_blocks(mesh, 40, 40, 4), 2)};
    MPI_Barrier(comm);
    expect_wrong_order(plait_run(both[rank_in(comm) == 2].plan));
    close_pair(both);
    plait_mesh_free(mesh);
}

/* Rank 0 runs ahead, since it only sends. Its later messages are no mistake, however long rank 1
 * waits for rank 2. */
static void a_late_rank_is_no_mistake(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 3);
    plait_options options = plait_get_options(mesh);
    options.exchange_only = true;
    expect_ok(plait_set_options(mesh, options));
    const plait_dist on_one = plait_multiscalar(mesh, 0, 1, 4, 6);
    planned both[2];
    for (int i = 0; i < 2; i++)
        both[i] = plan_between(in_blocks(mesh, 4, 6, 1), on_one, 1 + i);
    if (rank_in(comm) == 2)
        sleep_microseconds(100000);
    for (int i = 0; i < 2; i++) {
        expect_ok(plait_run(both[i].plan));
        expect_equal(count_of(both[i].dst, 1 + i),
                     plait_local_rows(on_one) * plait_local_cols(on_one));
    }
    close_pair(both);
    plait_mesh_free(mesh);
}

static plait_status start_and_wait(plait_plan *plan)
{
    const plait_status status = plait_start(plan);
    return status == PLAIT_OK ? plait_wait(plan) : status;
}

/* Rank 0 only sends, so little that it need not wait. It runs and then starts, and rank 1 does the
 * opposite, which would bring it the second value first. */
static void running_against_starting_fails(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    planned p =
        plan_between(plait_multiscalar(mesh, 0, 0, 4, 1), plait_multiscalar(mesh, 0, 1, 4, 1), 1);
    if (rank_in(comm) == 0) {
        expect_ok(plait_run(p.plan));
        expect_ok(plait_fill(p.src, 2));
    }
    expect_error(start_and_wait(p.plan), PLAIT_ERR_MISMATCH, "some started what others ran");
    plait_plan_free(p.plan);
    FREE_ARRAYS(&p.src, &p.dst);
    plait_mesh_free(mesh);
}

static void a_run_that_waits_for_a_start_fails(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    planned p = plan_between(in_blocks(mesh, 40, 40, 1), in_blocks(mesh, 40, 40, 4), 1);
    MPI_Barrier(comm);
    expect_wrong_order(rank_in(comm) == 1 ? start_and_wait(p.plan) : plait_run(p.plan));
    plait_plan_free(p.plan);
    FREE_ARRAYS(&p.src, &p.dst);
    plait_mesh_free(mesh);
}

static void rebinding_different_plans_fails(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    planned both[2];
    for (int i = 0; i < 2; i++)
        both[i] = plan_between(in_blocks(mesh, 8, 8, 1), in_blocks(mesh, 8, 8, 4), 1 + i);
    const planned *const own = &both[rank_in(comm) % 2];
    expect_common_error(comm, plait_plan_bind(own->plan, own->src, own->dst), PLAIT_ERR_MISMATCH,
                        "different plans");
    close_pair(both);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(opposite_orders_fail, RANKS(2) | RANKS(4), every_transport),
        TEST(a_plan_against_a_call_fails, RANKS(2), every_transport),
        TEST(plans_that_only_send_fail, RANKS(2), default_settings),
        TEST(plans_that_only_send_fail, RANKS(2), without_shared_memory),
        TEST(a_collective_against_messages_fails, RANKS(3), without_shared_memory),
        TEST(a_late_rank_is_no_mistake, RANKS(3), every_transport),
        TEST(running_against_starting_fails, RANKS(2), every_transport),
        TEST(a_run_that_waits_for_a_start_fails, RANKS(2) | RANKS(3), every_transport),
        TEST(rebinding_different_plans_fails, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
