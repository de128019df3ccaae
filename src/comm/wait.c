#include "comm/wait.h"

#include <sched.h>

/* A peer that has a core of its own usually answers within these many looks. */
enum { EAGER_LOOKS = 400, UNTIMED_LOOKS = 16 };

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static inline plait_status wait_loop(waiter *self, condition *done, void *subject)
{
    double since = 0;
    for (int64_t looks = self->crowded ? EAGER_LOOKS : 0;; looks++) {
        bool is_done = false;
        TRY(done(subject, &is_done));
        if (is_done)
            break;
        if (since == 0 && looks >= UNTIMED_LOOKS)
            since = MPI_Wtime();
        if (looks < EAGER_LOOKS) {
            relax();
            continue;
        }
        int found = 0;
        TRY(plait_mpi_status(
            MPI_Iprobe(MPI_ANY_SOURCE, TAG_UNUSED, self->comm, &found, MPI_STATUS_IGNORE)));
        sched_yield();
    }
    if (since != 0)
        self->seconds += MPI_Wtime() - since;
    return PLAIT_OK;
}

plait_status plait_wait_until(waiter *self, condition *done, void *subject)
{
    return wait_loop(self, done, subject);
}

typedef struct request_list {
    int count;
    MPI_Request *requests;
} request_list;

/* One at a time, so that a look costs the same however many are left. */
static plait_status requests_done(void *subject, bool *is_done)
{
    request_list *const left = subject;
    for (int done = true; done && left->count > 0; left->count -= done, left->requests += done)
        TRY(plait_mpi_status(MPI_Test(left->requests, &done, MPI_STATUS_IGNORE)));
    *is_done = left->count == 0;
    return PLAIT_OK;
}

plait_status plait_wait_requests(waiter *self, int count, MPI_Request *requests)
{
    return wait_loop(self, requests_done, &(request_list){count, requests});
}

typedef struct goal {
    const _Atomic uint64_t *counter;
    uint64_t value;
} goal;

static plait_status goal_reached(void *subject, bool *is_done)
{
    const goal *const wanted = subject;
    *is_done = atomic_load_explicit(wanted->counter, memory_order_acquire) >= wanted->value;
    return PLAIT_OK;
}

plait_status plait_wait_counter(waiter *self, const _Atomic uint64_t *counter, uint64_t value)
{
    return wait_loop(self, goal_reached, &(goal){counter, value});
}
