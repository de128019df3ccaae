/* Left alone, a threaded BLAS takes every core in each rank. No communicator tells how many ranks
 * the whole program has on this machine, so unless the user has chosen a count, the only safe one
 * is 1. Each BLAS has its own way to set it. */
#include "linalg/local/threads.h"

#include "linalg/local/library.h"

#include <pthread.h>
#include <stdlib.h>

typedef int count_getter(void);
typedef void count_setter(int);

typedef struct thread_control {
    const char *getter, *setter;
    const char *variable; /* by which users choose a count, beside OMP_NUM_THREADS */
    bool per_thread;      /* else the process has one count */
} thread_control;

enum { MKL, OPENMP, OPENBLAS, FLEXIBLAS, CONTROL_COUNT };

static const thread_control controls[CONTROL_COUNT] = {
    [MKL] = {"MKL_Get_Max_Threads", "MKL_Set_Num_Threads_Local", "MKL_NUM_THREADS", true},
    [OPENMP] = {"omp_get_max_threads", "omp_set_num_threads", "OMP_NUM_THREADS", true},
    [OPENBLAS] = {"openblas_get_num_threads", "openblas_set_num_threads", "OPENBLAS_NUM_THREADS",
                  false},
    [FLEXIBLAS] = {"flexiblas_get_num_threads", "flexiblas_set_num_threads",
                   "FLEXIBLAS_NUM_THREADS", false},
};

static const thread_control *control; /* NULL if the BLAS has none that is known */
static count_getter *get_count, *get_cores;
static plait_function *set_count;

/* Of the calls that share a count, the first to begin sets it and the last to end puts it back. */
typedef struct claims {
    int count;
    bool changed;
    int to_restore;
} claims;

static _Thread_local claims of_thread;
static claims of_process;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Built with OpenMP, OpenBLAS follows the calling thread's OpenMP count in every call. */
static bool follows_openmp(void)
{
    count_getter *threading = (count_getter *)plait_blas_extension("openblas_get_parallel");
    return threading && threading() == 2;
}

static void find_control(void)
{
    for (int i = 0; i < CONTROL_COUNT && !control; i++) {
        if (i == OPENMP && !follows_openmp())
            continue;
        get_count = (count_getter *)plait_blas_extension(controls[i].getter);
        set_count = plait_blas_extension(controls[i].setter);
        if (get_count && set_count)
            control = &controls[i];
    }
    if (control == &controls[OPENMP])
        get_cores = (count_getter *)plait_blas_extension("omp_get_num_procs");
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static bool user_chose(int count)
{
    return count == 1 || is_set(control->variable) || is_set("OMP_NUM_THREADS") ||
           (get_cores && count < get_cores());
}

/* Returns what puts the old count back. For MKL that may be 0, which means the process's count. */
static int replace_count(int old, int count)
{
    if (control == &controls[MKL])
        return ((int (*)(int))set_count)(count);
    ((count_setter *)set_count)(count);
    return old;
}

void plait_threads_claim(int wanted)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_control);
    if (!control)
        return;
    claims *held = control->per_thread ? &of_thread : &of_process;
    pthread_mutex_lock(&lock);
    if (held->count++ == 0 && wanted != PLAIT_PROGRAMS_THREADS) {
        const int now = get_count(), count = wanted > 0 ? wanted : user_chose(now) ? now : 1;
        held->changed = count != now;
        if (held->changed)
            held->to_restore = replace_count(now, count);
    }
    pthread_mutex_unlock(&lock);
}

void plait_threads_release(void)
{
    if (!control)
        return;
    claims *held = control->per_thread ? &of_thread : &of_process;
    pthread_mutex_lock(&lock);
    if (--held->count == 0 && held->changed) {
        replace_count(0, held->to_restore);
        held->changed = false;
    }
    pthread_mutex_unlock(&lock);
}
