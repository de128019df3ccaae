/* The user's tuning, and the BLAS's threads. */
#include "linalg/job/job.h"

#include <pthread.h>
#include <stdlib.h>

static _Thread_local plait_tuning current;

plait_tuning plait_get_tuning(void)
{
    return current;
}

plait_status plait_set_tuning(plait_tuning tuning)
{
    plait_job job = plait_job_for(__func__);
    plait_job_require(&job, tuning.width >= 0 && tuning.width <= PLAIT_MAX_WIDTH,
                      "width is %d, but must be from 0 to %d", tuning.width, PLAIT_MAX_WIDTH);
    plait_job_require(&job, tuning.threads >= 0, "threads is %d, but may not be negative",
                      tuning.threads);
    const char *const names[] = {"look_ahead", "share_panels", "rebalance"};
    const plait_choice choices[] = {tuning.look_ahead, tuning.share_panels, tuning.rebalance};
    for (int i = 0; i < 3; i++)
        plait_job_require(&job,
                          choices[i] == PLAIT_AUTOMATIC || choices[i] == PLAIT_NEVER ||
                              choices[i] == PLAIT_ALWAYS,
                          "%s is %d, which is not a plait_choice", names[i], (int)choices[i]);
    if (plait_job_ok(&job))
        current = tuning;
    return plait_job_end(&job);
}

#ifdef HAVE_OPENBLAS_THREADS

/* OpenBLAS has one count for the process, so the first job to begin sets it and the last to end
 * puts it back. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int claims, programs_count;

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* By itself OpenBLAS takes every core in each rank. No communicator tells how many ranks the whole
 * program has on this machine, so the only count that is always safe is 1. */
static int automatic_count(void)
{
    const bool chosen =
        programs_count == 1 || is_set("OPENBLAS_NUM_THREADS") || is_set("OMP_NUM_THREADS");
    return chosen ? programs_count : 1;
}

static void use_threads(int count)
{
    if (count != openblas_get_num_threads())
        openblas_set_num_threads(count);
}

void plait_threads_claim(int wanted)
{
    pthread_mutex_lock(&lock);
    if (claims++ == 0) {
        programs_count = openblas_get_num_threads();
        use_threads(wanted > 0 ? wanted : automatic_count());
    }
    pthread_mutex_unlock(&lock);
}

void plait_threads_release(void)
{
    pthread_mutex_lock(&lock);
    if (--claims == 0)
        use_threads(programs_count);
    pthread_mutex_unlock(&lock);
}

#else /* Another BLAS is left to its own settings. */

void plait_threads_claim(int wanted)
{
    (void)wanted;
}

void plait_threads_release(void)
{
}

#endif
