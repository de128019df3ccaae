/*
 * Most MPIs move data only while they are called. So while a plan is started between machines, and
 * if MPI allows threads to call it, a thread calls it now and then. It sleeps in between, and is
 * blocked when no such plan is started. It touches nothing of plait's but this struct.
 */
#ifndef PLAIT_PROGRESS_H
#define PLAIT_PROGRESS_H

#include "base/basics.h"

#include <pthread.h>

/* Starts zeroed. */
typedef struct progress_thread {
    bool running; /* the thread exists, and with it the lock and the condition */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    MPI_Comm comm;
    int64_t started_plans;
    bool stopping;
} progress_thread;

/* Returns whether the thread now works for the caller, who must then end that. */
bool plait_progress_begin(progress_thread *self, MPI_Comm comm);
void plait_progress_end(progress_thread *self);
/* Ends the thread, before its communicator is freed. */
void plait_progress_stop(progress_thread *self);

#endif
