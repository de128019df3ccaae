/* plait's own threads. threads.sh runs this with OMP_NUM_THREADS set, and hosts.sh between hosts.
 */
#include "oracle/numbered.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t main_thread;
static atomic_int background_calls;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they differ between MPIs */
PLAIT_API int MPI_Iprobe(int from, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    background_calls += !pthread_equal(pthread_self(), main_thread);
    return PMPI_Iprobe(from, tag, comm, found, status);
}

/* The last call may have been under way. */
static void expect_no_background_calls(void)
{
    sleep_microseconds(20000);
    const int before = background_calls;
    sleep_microseconds(20000);
    expect_equal(background_calls, before);
}

/* The message is far larger than a socket's buffer, and neither rank calls MPI. */
static void started_plans_advance_between_hosts_alone(MPI_Comm comm)
{
    enum { N = 4000000, PATIENCE = 20000 };
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = numbered(plait_multiscalar(mesh, 0, 0, N, 1));
    plait_array b = blank(plait_multiscalar(mesh, 0, 1, N, 1));
    const bool between_hosts = plait_mesh_machine_ranks(mesh) == 1;
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(a, b, &plan));
    expect_no_background_calls();
    expect_ok(plait_start(plan));

    /* Looking at the target breaks the rules, but is the only way to see progress without a call.
     */
    const volatile double *const last = plait_at(b, N - 1, 0);
    int arrived = false;
    MPI_Request told = MPI_REQUEST_NULL;
    if (between_hosts && last) {
        for (int i = 0; i < PATIENCE && *last != N - 1; i++)
            sleep_microseconds(1000);
        arrived = expect(*last == N - 1);
        MPI_Send(&arrived, 1, MPI_INT, 0, 0, comm);
    } else if (between_hosts) {
        MPI_Irecv(&arrived, 1, MPI_INT, 1, 0, comm, &told);
        for (int i = 0; i < PATIENCE && !*(volatile int *)&arrived; i++)
            sleep_microseconds(1000);
        expect(*(volatile int *)&arrived);
    }
    MPI_Wait(&told, MPI_STATUS_IGNORE);
    expect_ok(plait_wait(plan));
    expect_equal(misnumbered(b), 0);
    expect_equal(background_calls > 0, between_hosts);
    expect_no_background_calls();
    plait_plan_free(plan);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static bool copies_on_threads(plait_mesh *mesh, int64_t n, int threads)
{
    plait_array a = numbered(in_blocks(mesh, n, n, 7));
    plait_array b = blank(in_blocks(mesh, n, n, 20));
    plait_plan *plan = NULL;
    char text[400] = "";
    char words[40];
    expect_ok(plait_plan_copy(a, b, &plan));
    expect_ok(plait_run(plan));
    expect_equal(misnumbered(b), 0);
    plait_plan_describe(plan, text, sizeof text);
    snprintf(words, sizeof words, "on %d threads", threads);
    plait_plan_free(plan);
    FREE_ARRAYS(&a, &b);
    expect(!strstr(text, "threads") == !strstr(text, words));
    return strstr(text, words);
}

/* By default, two ranks or more may never have more threads than the machine has cores. That holds
 * for the hosts of hosts.sh too, which share them. */
static void threads_follow_the_programs_settings(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    const char *const set = getenv("PLAIT_OVERSUBSCRIBE") ? getenv("OMP_NUM_THREADS") : NULL;
    const int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    const int threads = set ? (int)strtol(set, NULL, 10) : 1;
#ifdef _OPENMP
    if (set || cores < 2 * size_of(comm))
        expect_equal(copies_on_threads(mesh, 600, threads), threads > 1);
#pragma omp parallel num_threads(2)
#pragma omp master
    expect(!copies_on_threads(mesh, 600, threads));
#else
    (void)cores;
#endif
    expect(!copies_on_threads(mesh, 60, threads));
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    main_thread = pthread_self();
    const test tests[] = {
        TEST(started_plans_advance_between_hosts_alone, RANKS(2), default_settings),
        TEST(threads_follow_the_programs_settings, RANKS(2), default_settings),
    };
    return threaded_test_main(argc, argv, tests, COUNT(tests));
}
