/* Started maps between neighbours, whose short messages go through mailboxes. */
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

/* Each rank but the first gathers all slots of the rank before it, so data flows one way only. */
typedef struct chain {
    int64_t slots, *v, *w;
    plait_plan *plan;
} chain;

static chain new_chain(MPI_Comm comm, int64_t slots)
{
    const int me = rank_in(comm);
    chain made = {slots, allocate(slots, sizeof(int64_t)), allocate(slots, sizeof(int64_t)), NULL};
    plait_map *one = NULL;
    expect_ok(plait_map_create(comm, 1, me > 0, &(plait_address){me - 1, 0}, &one));
    expect_ok(plait_plan_gather(one, PLAIT_INT64, slots, made.v, made.w, &made.plan));
    plait_map_free(one);
    return made;
}

static void free_chain(const chain *self)
{
    plait_plan_free(self->plan);
    free(self->v);
    free(self->w);
}

static void start(MPI_Comm comm, const chain *self, int64_t stamp)
{
    for (int64_t i = 0; i < self->slots; i++)
        self->v[i] = (stamp * self->slots + i) * size_of(comm) + rank_in(comm);
    expect_ok(plait_start(self->plan));
}

static void finish(MPI_Comm comm, const chain *self, int64_t stamp)
{
    expect_ok(plait_wait(self->plan));
    int wrong = 0;
    for (int64_t i = 0; rank_in(comm) > 0 && i < self->slots; i++)
        wrong += self->w[i] != (stamp * self->slots + i) * size_of(comm) + rank_in(comm) - 1;
    expect_equal(wrong, 0);
}

static bool took_mailboxes(const chain *self)
{
    char text[400];
    plait_plan_describe(self->plan, text, sizeof text);
    return strstr(text, "by mailbox") != NULL;
}

static void a_quick_sender_overwrites_nothing(MPI_Comm comm)
{
    const chain c = new_chain(comm, 100);
    for (int64_t turn = 0; turn < 40; turn++) {
        start(comm, &c, turn);
        if (rank_in(comm) == size_of(comm) - 1 && turn % 4 == 0)
            sleep_microseconds(500);
        finish(comm, &c, turn);
    }
    expect(took_mailboxes(&c));
    free_chain(&c);
}

/* A plan that is freed leaves its room to the next, with old counts in it. */
static void plans_beyond_the_room_use_mpi(MPI_Comm comm)
{
    enum { PLANS = 12, SLOTS = 120000 };
    chain all[PLANS];
    for (int i = 0; i < PLANS; i++)
        all[i] = new_chain(comm, SLOTS);
    for (int turn = 0; turn < 3; turn++) {
        if (rank_in(comm) == 0)
            sleep_microseconds(2000);
        for (int i = 0; i < PLANS; i++)
            start(comm, &all[i], turn * PLANS + i);
        for (int i = PLANS - 1; i >= 0; i--)
            finish(comm, &all[i], turn * PLANS + i);
        expect(took_mailboxes(&all[1]) && !took_mailboxes(&all[PLANS - 1]));
        free_chain(&all[1]);
        all[1] = new_chain(comm, SLOTS);
    }
    for (int i = 0; i < PLANS; i++)
        free_chain(&all[i]);
}

static void long_messages_leave_room_for_short_ones(MPI_Comm comm)
{
    enum { PLANS = 5 };
    chain all[PLANS];
    for (int i = 0; i < PLANS; i++)
        all[i] = new_chain(comm, i < PLANS - 1 ? 500000 : 100000);
    for (int i = 0; i < PLANS; i++) {
        start(comm, &all[i], i);
        finish(comm, &all[i], i);
        expect_equal(took_mailboxes(&all[i]), i == 0 || i == PLANS - 1);
    }
    for (int i = 0; i < PLANS; i++)
        free_chain(&all[i]);
}

static void testing_moves_the_users_messages(MPI_Comm comm)
{
    const chain c = new_chain(comm, 8);
    int word = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_in(comm) == 1)
        MPI_Irecv(&word, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Barrier(comm);
    if (rank_in(comm) == 0) {
        sleep_microseconds(2000);
        MPI_Ssend(&(int){7}, 1, MPI_INT, 1, 0, comm);
    }
    start(comm, &c, 1);
    for (bool done = false; !done && expect_ok(plait_test(c.plan, &done));)
        sleep_microseconds(10);
    finish(comm, &c, 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_equal(word, 7 * rank_in(comm));
    free_chain(&c);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_quick_sender_overwrites_nothing, RANKS(2) | RANKS(3), default_settings),
        TEST(plans_beyond_the_room_use_mpi, RANKS(2) | RANKS(3), default_settings),
        TEST(long_messages_leave_room_for_short_ones, RANKS(2), default_settings),
        TEST(testing_moves_the_users_messages, RANKS(2), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
