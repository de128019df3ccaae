#include "base/process_lock.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void watch_forks(void)
{
    pthread_atfork(lock, plait_process_unlock, plait_process_unlock);
}

void plait_process_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock();
}

void plait_process_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}
