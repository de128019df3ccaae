#include "comm/wait/progress.h"

#include "base/tuning.h"
#include "comm/wait/wait.h"

#include <signal.h>
#include <time.h>

/* A call that takes long has moved data, and more may be ready. Returns the nanoseconds of all. */
static double call_mpi_while_busy(MPI_Comm comm)
{
    const double start = MPI_Wtime();
    double now = start;
    for (int calls = 0, idle = 0; calls < PROGRESS_BURST && idle < PROGRESS_IDLE_CALLS; calls++) {
        int found = false;
        const double before = now;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_ABORT, comm, &found, MPI_STATUS_IGNORE);
        now = MPI_Wtime();
        idle = now - before < 1e-9 * PROGRESS_IDLE_NANOSECONDS ? idle + 1 : 0;
    }
    return 1e9 * (now - start);
}

/* Each wake-up interrupts the program. So the pause grows until there is enough to do after it. */
static void *make_progress(void *argument)
{
    progress_thread *const self = argument;
    int64_t pause = LEAST_PROGRESS_PAUSE;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (self->started_plans == 0) {
            pthread_cond_wait(&self->changed, &self->lock);
            pause = LEAST_PROGRESS_PAUSE;
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        const bool little = call_mpi_while_busy(self->comm) < PROGRESS_WORK_NANOSECONDS;
        pause = clamp64(little ? pause / 2 * 3 : pause / 3 * 2, LEAST_PROGRESS_PAUSE,
                        LONGEST_PROGRESS_PAUSE);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* The thread blocks all signals, so that the program's own threads get them as before. */
static bool create_thread(progress_thread *self, MPI_Comm comm)
{
    int level = MPI_THREAD_SINGLE;
    int initialized = false;
    MPI_Initialized(&initialized);
    if (!initialized || MPI_Query_thread(&level) != MPI_SUCCESS || level < MPI_THREAD_MULTIPLE)
        return false;
    *self = (progress_thread){
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .comm = comm};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    self->running = pthread_create(&self->thread, NULL, make_progress, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self->running;
}

static void update(progress_thread *self, int64_t more_plans, bool stopping)
{
    pthread_mutex_lock(&self->lock);
    self->started_plans += more_plans;
    self->stopping = stopping;
    pthread_mutex_unlock(&self->lock);
    if (more_plans >= 0)
        pthread_cond_signal(&self->changed);
}

bool plait_progress_begin(progress_thread *self, MPI_Comm comm)
{
    if (!self->running && !create_thread(self, comm))
        return false;
    update(self, 1, false);
    return true;
}

void plait_progress_end(progress_thread *self)
{
    if (self->running)
        update(self, -1, false);
}

void plait_progress_stop(progress_thread *self)
{
    if (!self->running)
        return;
    update(self, 0, true);
    pthread_join(self->thread, NULL);
    self->running = false;
}
