/* The only file with a parallel region. Without OpenMP, every task runs on the calling thread. */
#include "base/tuning.h"
#include "copy/local/workspace.h"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

static bool count_is_in_environment;
static bool mpi_expects_threads;
static int default_count;

static void read_settings(void)
{
    const char *const count = getenv("OMP_NUM_THREADS");
    int level = MPI_THREAD_FUNNELED;
    int initialized = false;
    MPI_Initialized(&initialized);
    if (initialized)
        MPI_Query_thread(&level);
    count_is_in_environment = count && *count;
    default_count = omp_get_num_procs();
    mpi_expects_threads = level > MPI_THREAD_SINGLE;
}

/* Threads that wait for each other on the same CPU make a move hundreds of times slower. So even
 * OMP_NUM_THREADS, which may be meant for other programs, is followed only as far as the rank's own
 * CPUs. A program that told MPI that it has one thread gets more only if it has asked OpenMP. */
int plait_threads_allowed(cpu_count own)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int wanted = own.cpus > 1 ? omp_get_max_threads() : 1;
    if (wanted == 1 || omp_in_parallel())
        return 1;
    pthread_once(&once, read_settings);
    if (count_is_in_environment)
        return (int)min64(wanted, own.cpus);
    return wanted != default_count || mpi_expects_threads ? (int)min64(wanted, own.cores) : 1;
}

/* The team always has the same size, since OpenMP ends the threads that a smaller one leaves out.
 */
static void run_on_threads(const workspace *work, int64_t bytes, parallel_task *task, void *data)
{
#pragma omp parallel num_threads(work->most_threads)
    {
        workspace own = *work;
        own.thread = omp_get_thread_num();
        own.team = (int)min64(omp_get_num_threads(), bytes / LEAST_FOR_A_THREAD);
        own.tiles += own.thread * TILE_COUNT * own.tile_bytes;
        if (own.thread < own.team)
            task(&own, data);
        store_fence();
    }
}
#else
int plait_threads_allowed(cpu_count own)
{
    (void)own;
    return 1;
}
#endif

void plait_in_parallel(const workspace *work, int64_t bytes, parallel_task *task, void *data)
{
#ifdef _OPENMP
    if (work->most_threads > 1 && bytes >= THREADED_FROM) {
        run_on_threads(work, bytes, task, data);
        return;
    }
#endif
    (void)bytes;
    task(work, data);
}
