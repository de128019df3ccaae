/* The random program of world.h under random delays, on far more ranks than cores, and in threads.
 * The linker puts a delay before each step of the protocol between neighbours. */
#include "comm/node/channel.h"
#include "faults/world.h"
#include "oracle/seeds.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4 };

static atomic_int delays;

static void dawdle(void)
{
    static _Thread_local uint64_t random;
    if (random == 0)
        random = (uint64_t)rank_in(MPI_COMM_WORLD) + 1;
    if (random_between(&random, 0, 39) > 0)
        return;
    delays++;
    sleep_microseconds(random_between(&random, 1, 300));
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
plait_status __real_plait_control_send(channels *self, int to, int tag, const void *message,
                                       size_t bytes, payload carried);
plait_status __wrap_plait_control_send(channels *self, int to, int tag, const void *message,
                                       size_t bytes, payload carried);
plait_status __real_plait_wait_counter(waiter *self, counter_goal *goal);
plait_status __wrap_plait_wait_counter(waiter *self, counter_goal *goal);
void __real_plait_buffer_return(channels *self, int from);
void __wrap_plait_buffer_return(channels *self, int from);

plait_status __wrap_plait_control_send(channels *self, int to, int tag, const void *message,
                                       size_t bytes, payload carried)
{
    dawdle();
    return __real_plait_control_send(self, to, tag, message, bytes, carried);
}

/* Here it comes between hearing of data and reading it. */
plait_status __wrap_plait_wait_counter(waiter *self, counter_goal *goal)
{
    const plait_status status = __real_plait_wait_counter(self, goal);
    dawdle();
    return status;
}

void __wrap_plait_buffer_return(channels *self, int from)
{
    dawdle();
    __real_plait_buffer_return(self, from);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void live(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    live_randomly(comm, seed, 1600 / size_of(comm), size_of(comm) > 4 ? 5 : 2);
}

static void neighbours_dawdle(MPI_Comm comm)
{
    delays = 0;
    for_seeds(comm, 1, live, NULL);
    int on_all = delays; /* a rank may happen to have few dealings with its neighbours */
    MPI_Allreduce(MPI_IN_PLACE, &on_all, 1, MPI_INT, MPI_SUM, comm);
    expect(on_all > size_of(comm));
}

typedef struct worker {
    pthread_t thread;
    MPI_Comm comm;
    uint64_t seed;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    live_randomly(self->comm, self->seed, 250, 8);
    MPI_Comm_free(&self->comm);
    return NULL;
}

/* It comes first, so that the threads also race to make plait's first call. */
static void threads_have_a_communicator_each(MPI_Comm comm)
{
    int level = 0;
    MPI_Query_thread(&level);
    if (!expect_equal(level, MPI_THREAD_MULTIPLE))
        return;
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].seed = (uint64_t)i;
        MPI_Comm_dup(comm, &workers[i].comm);
    }
    for (int i = 0; i < THREADS; i++)
        expect_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

int main(int argc, char **argv)
{
    static const char *const nodes[] = {"PLAIT_SHARED_MEMORY=1",
                                        "PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(threads_have_a_communicator_each, RANKS(3), every_transport),
        TEST(neighbours_dawdle, RANKS(5) | RANKS(17), nodes),
    };
    return threaded_test_main(argc, argv, tests, COUNT(tests));
}
