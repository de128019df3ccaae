#include "comm/wait/wait.h"

#include "base/tuning.h"

#include <sched.h>

/* ---- Tags ---- */

int64_t plait_tags_first_free(const waiter *self)
{
    return self->newest ? (int64_t)self->newest->run + TAGS_PER_PLAN : TAG_FIRST_PLAN;
}

void plait_tags_take(waiter *self, int first, plan_tags *taken)
{
    *taken = (plan_tags){.run = first, .older = self->newest};
    if (taken->older)
        taken->older->newer = taken;
    self->newest = taken;
}

void plait_tags_release(waiter *self, plan_tags *taken)
{
    if (taken->run == 0)
        return;
    if (taken->older)
        taken->older->newer = taken->newer;
    *(taken->newer ? &taken->newer->older : &self->newest) = taken->older;
}

/* ---- Aborting ---- */

plait_status plait_check_not_aborted(const waiter *self)
{
    if (!self->aborted)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_MISMATCH,
                      "a message of a different plan arrived: the ranks ran their plans and calls "
                      "in different orders, or some started what others ran, so this "
                      "communicator's meshes, maps and plans can now only be freed");
}

plait_status plait_abort(waiter *self)
{
    int size = 0;
    MPI_Comm_size(self->comm, &size);
    for (int rank = 0; rank < size && !self->aborted; rank++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG_ABORT, self->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
    self->aborted = true;
    return plait_check_not_aborted(self);
}

void plait_abandon_posted(int64_t count, posted *messages)
{
    for (posted *each = messages; each < messages + count; each++)
        if (each->request != MPI_REQUEST_NULL && each->receiving)
            MPI_Cancel(&each->request);
    const double deadline = MPI_Wtime() + SEND_GRACE / 4;
    for (posted *each = messages; each < messages + count; each++) {
        int done = false;
        while (MPI_Test(&each->request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
               MPI_Wtime() < deadline)
            sched_yield();
        /* MPI does not allow the request of a collective to be freed. */
        if (each->request != MPI_REQUEST_NULL && each->peer != MPI_PROC_NULL)
            MPI_Request_free(&each->request);
    }
}

/* ---- The loop ---- */

typedef plait_status condition(void *subject, bool *is_done);

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

bool plait_has_arrived(const waiter *self, int from, int tag)
{
    int found = false;
    MPI_Iprobe(from, tag, self->comm, &found, MPI_STATUS_IGNORE);
    return found;
}

plait_status plait_listen_for_abort(waiter *self)
{
    self->aborted |= plait_has_arrived(self, MPI_ANY_SOURCE, TAG_ABORT);
    return plait_check_not_aborted(self);
}

/* `suspect`, unless NULL, is called now and then during a long wait. */
static inline plait_status wait_loop(waiter *self, condition *done, void *subject,
                                     plait_status (*suspect)(waiter *, void *subject))
{
    double since = 0;
    double patience = FIRST_SUSPICION;
    for (int64_t polls = self->crowded ? SPINNING_POLLS : 0;; polls++) {
        bool is_done = false;
        TRY(done(subject, &is_done));
        if (is_done)
            break;
        if (since == 0 && polls >= UNTIMED_POLLS)
            since = MPI_Wtime();
        if (polls < SPINNING_POLLS) {
            relax();
            continue;
        }
        TRY(plait_listen_for_abort(self));
        if (suspect && self->newest && MPI_Wtime() - since > patience) {
            patience += patience < LONGEST_SUSPICION ? patience : LONGEST_SUSPICION;
            TRY(suspect(self, subject));
        }
        sched_yield();
    }
    if (since != 0)
        self->seconds += MPI_Wtime() - since;
    return PLAIT_OK;
}

/* ---- What can be waited for ---- */

typedef struct posted_list {
    int tag;
    posted *next, *end;
    double overtaken_at; /* when the receiver of the next send was seen to have moved on, or 0 */
} posted_list;

/* One at a time, so that a poll costs the same however many are left. */
static plait_status posted_done(void *subject, bool *is_done)
{
    posted_list *const left = subject;
    while (left->next < left->end) {
        int done = false;
        TRY(plait_mpi_status(MPI_Test(&left->next->request, &done, MPI_STATUS_IGNORE)));
        if (!done)
            return PLAIT_OK;
        left->next++;
        left->overtaken_at = 0;
    }
    *is_done = true;
    return PLAIT_OK;
}

static bool sent_another_call(const waiter *self, int peer, int own_tag)
{
    if (own_tag >= TAG_FIRST_PLAN && (plait_has_arrived(self, peer, TAG_AGREE) ||
                                      plait_has_arrived(self, peer, own_tag + STARTED_TAG)))
        return true;
    for (const plan_tags *each = self->newest; each; each = each->older)
        if (each->run != own_tag && plait_has_arrived(self, peer, each->run))
            return true;
    return false;
}

/* Messages between two ranks are matched in order. So if a peer has rightly moved on to another
 * call, what it sent for this one has been matched and cannot be cancelled, and what it received
 * is about to complete. */
static plait_status suspect_another_call(waiter *self, void *subject)
{
    posted_list *const left = subject;
    for (posted *each = left->next; each < left->end; each++) {
        if (!each->in_order || each->request == MPI_REQUEST_NULL ||
            (each > left->next && (!each->receiving || each->peer == each[-1].peer)) ||
            !sent_another_call(self, each->peer, left->tag))
            continue;
        int mistaken = false;
        if (each->receiving) {
            MPI_Status status;
            MPI_Cancel(&each->request);
            TRY(plait_mpi_status(MPI_Wait(&each->request, &status)));
            MPI_Test_cancelled(&status, &mistaken);
        } else if (left->overtaken_at == 0) {
            left->overtaken_at = MPI_Wtime();
        } else {
            mistaken = MPI_Wtime() - left->overtaken_at > SEND_GRACE;
        }
        if (mistaken)
            return plait_abort(self);
    }
    return PLAIT_OK;
}

plait_status plait_post(MPI_Comm comm, bool receiving, int peer, int tag, void *data, int bytes,
                        posted *message)
{
    *message = (posted){MPI_REQUEST_NULL, peer, receiving, true};
    return plait_mpi_status(
        receiving ? MPI_Irecv(data, bytes, MPI_BYTE, peer, tag, comm, &message->request)
                  : MPI_Isend(data, bytes, MPI_BYTE, peer, tag, comm, &message->request));
}

plait_status plait_wait_posted(waiter *self, int tag, int64_t count, posted *messages)
{
    if (count == 0)
        return PLAIT_OK;
    return wait_loop(self, posted_done, &(posted_list){tag, messages, messages + count, 0},
                     suspect_another_call);
}

plait_status plait_wait_or_abandon(waiter *self, int tag, int64_t count, posted *messages)
{
    const plait_status status = plait_wait_posted(self, tag, count, messages);
    if (status != PLAIT_OK)
        plait_abandon_posted(count, messages);
    return status;
}

static plait_status request_done(void *request, bool *is_done)
{
    int done = false;
    TRY(plait_mpi_status(MPI_Test(request, &done, MPI_STATUS_IGNORE)));
    *is_done = done;
    return PLAIT_OK;
}

plait_status plait_wait_request(waiter *self, MPI_Request *request)
{
    return wait_loop(self, request_done, request, NULL);
}

typedef struct brief_wait {
    MPI_Request *request;
    double deadline;
} brief_wait;

static plait_status done_or_overdue(void *subject, bool *is_done)
{
    const brief_wait *const awaited = subject;
    TRY(request_done(awaited->request, is_done));
    *is_done = *is_done || MPI_Wtime() > awaited->deadline;
    return PLAIT_OK;
}

plait_status plait_wait_briefly(waiter *self, posted *message, double seconds)
{
    return wait_loop(self, done_or_overdue, &(brief_wait){&message->request, MPI_Wtime() + seconds},
                     NULL);
}

typedef struct allreduce {
    MPI_Request *request;
    MPI_Comm comm;
    int tag;
    double overtaken_at; /* when a member was seen to have moved on, or 0 */
} allreduce;

static plait_status allreduce_done(void *subject, bool *is_done)
{
    return request_done(((allreduce *)subject)->request, is_done);
}

/* A member that has rightly moved on has had everyone's part, so this rank is about to complete. */
static plait_status suspect_a_member(waiter *self, void *subject)
{
    allreduce *const awaited = subject;
    if (awaited->overtaken_at != 0)
        return MPI_Wtime() - awaited->overtaken_at > SEND_GRACE ? plait_abort(self) : PLAIT_OK;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Group all = MPI_GROUP_NULL;
    int size = 0;
    MPI_Comm_group(awaited->comm, &members);
    MPI_Comm_group(self->comm, &all);
    MPI_Group_size(members, &size);
    for (int member = 0, rank = 0; member < size && awaited->overtaken_at == 0; member++)
        if (MPI_Group_translate_ranks(members, 1, &member, all, &rank) == MPI_SUCCESS &&
            sent_another_call(self, rank, awaited->tag))
            awaited->overtaken_at = MPI_Wtime();
    MPI_Group_free(&members);
    MPI_Group_free(&all);
    return PLAIT_OK;
}

plait_status plait_wait_allreduce(waiter *self, MPI_Comm comm, int tag, MPI_Request *request)
{
    return wait_loop(self, allreduce_done, &(allreduce){request, comm, tag, 0}, suspect_a_member);
}

static plait_status goal_reached(void *subject, bool *is_done)
{
    const counter_goal *const goal = subject;
    *is_done = atomic_load_explicit(goal->counter, memory_order_acquire) >= goal->value;
    return PLAIT_OK;
}

static plait_status suspect_the_counter(waiter *self, void *subject)
{
    const counter_goal *const goal = subject;
    return goal->is_in_vain && goal->is_in_vain(goal->peer) ? plait_abort(self) : PLAIT_OK;
}

plait_status plait_wait_counter(waiter *self, counter_goal *goal)
{
    return wait_loop(self, goal_reached, goal, suspect_the_counter);
}
