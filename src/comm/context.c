#include "comm/context.h"

#include "base/process_lock.h"
#include "comm/agree.h"
#include "comm/neighbours.h"
#include "comm/profile.h"

#include <pthread.h>
#include <stdlib.h>

const plait_options plait_default_options = {.scratch_limit = 32L * MIB,
                                             .message_limit = 1024L * MIB};

/* These change only under the process's lock, or in MPI_Finalize. */
static context *registry; /* the contexts that still have MPI handles */
/* Never freed, since MPI may still use their buffers. Volatile, as only leak checkers read it. */
static context *volatile aborted;
static int context_key = MPI_KEYVAL_INVALID;
static int key_users; /* the attributes, the calls that may set one, and MPI_Finalize */
static bool finalize_is_watched, finalizing;

/* Whether MPI_Init has been called. A program that uses MPI's sessions need not call it, and then
 * has neither MPI_COMM_WORLD nor MPI_Finalize. */
static bool world_exists(void)
{
    int started = false;
    MPI_Initialized(&started);
    return started;
}

/* ---- The end of a context ---- */

static void free_handles(context *self)
{
    while (self->comms)
        plait_comm_drop(self, self->comms);
    plait_progress_stop(&self->network.progress);
    /* Messages of an aborted communicator may be under way, and could reach its successor. */
    if (self->comm != MPI_COMM_NULL && !self->waiter.aborted)
        MPI_Comm_free(&self->comm);
    self->comm = MPI_COMM_NULL;
}

/* The child of a fork is no rank, and must neither call MPI nor write to the channels. So its
 * contexts end as at MPI_Finalize, but without touching their handles and threads. */
static void disown_in_child(void)
{
    for (; registry; registry = registry->next) {
        for (; registry->comms; registry->comms = registry->comms->next)
            registry->comms->exists = false;
        registry->network.progress = (progress_thread){0};
        registry->comm = MPI_COMM_NULL;
        registry->forked = true;
    }
}

static void keep_if_aborted(context *self)
{
    if (!self->waiter.aborted)
        return;
    self->users++; /* so that it is listed only once */
    self->next = aborted;
    aborted = self;
}

static void destroy(context *self)
{
    plait_process_lock();
    context **place = &registry;
    while (*place && *place != self)
        place = &(*place)->next;
    if (*place)
        *place = self->next;
    keep_if_aborted(self);
    plait_process_unlock();

    if (self->waiter.aborted) {
        plait_progress_stop(&self->network.progress);
        return;
    }
    if (self->engine)
        self->free_engine(self->engine);
    free_handles(self);
    plait_node_leave(&self->node);
    plait_network_close(&self->network);
    free(self->localities);
    free(self->union_ranks);
    free(self);
}

void plait_context_retain(context *self)
{
    self->users++;
}

void plait_context_release(context *self)
{
    if (--self->users == 0)
        destroy(self);
}

/* The key does not outlive MPI's last session, so it is freed as soon as nothing needs it. */
static void release_key(void)
{
    plait_process_lock();
    int unused = --key_users == 0 ? context_key : MPI_KEYVAL_INVALID;
    if (key_users == 0)
        context_key = MPI_KEYVAL_INVALID;
    plait_process_unlock();
    if (unused != MPI_KEYVAL_INVALID)
        MPI_Comm_free_keyval(&unused);
}

static int on_comm_free(MPI_Comm comm, int key, void *attribute, void *unused)
{
    (void)comm, (void)key, (void)unused;
    plait_profile_leave(attribute);
    plait_context_release(attribute);
    release_key();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int on_finalize(MPI_Comm comm, int key, void *attribute, void *unused)
{
    (void)comm, (void)key, (void)attribute, (void)unused;
    finalizing = true;
    plait_profiles_finish();
    void *of_world = NULL;
    int found = false;
    MPI_Comm_get_attr(MPI_COMM_WORLD, context_key, &of_world, &found);
    if (found)
        MPI_Comm_delete_attr(MPI_COMM_WORLD, context_key);
    while (registry) {
        context *const self = registry;
        registry = self->next;
        free_handles(self);
        self->profile = NULL;
        keep_if_aborted(self);
    }
    key_users = 1; /* the attributes that are left no longer need it */
    release_key();
    return MPI_SUCCESS;
}

/* ---- Its start ---- */

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, disown_in_child);
}

static void retain_key(void)
{
    plait_process_lock();
    if (key_users++ == 0)
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &context_key, NULL);
    const bool first = !finalize_is_watched && world_exists();
    finalize_is_watched |= first;
    key_users += first;
    plait_process_unlock();
    if (!first)
        return;
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    MPI_Comm_free_keyval(&finalize_key);
}

static int tag_limit(MPI_Comm comm)
{
    int *limit = NULL;
    int found = false;
    MPI_Comm_get_attr(world_exists() ? MPI_COMM_WORLD : comm, MPI_TAG_UB, &limit, &found);
    return found ? *limit : INT16_MAX;
}

static int ranks_outside(const context *self)
{
    int size = 0;
    if (world_exists())
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    return (int)max64(0, size - self->size);
}

static context *new_context(MPI_Comm comm, int size)
{
    context *const self = malloc(sizeof *self);
    locality *const localities = calloc((size_t)size, sizeof *localities);
    int *const union_ranks = calloc((size_t)size, sizeof *union_ranks);
    if (!self || !localities || !union_ranks) {
        free(self);
        free(localities);
        free(union_ranks);
        return NULL;
    }
    *self = (context){.comm = comm,
                      .size = size,
                      .tag_limit = tag_limit(comm),
                      .options = plait_default_options,
                      .waiter = {.comm = comm, .crowded = true},
                      .localities = localities,
                      .node = {.size = 1},
                      .union_ranks = union_ranks,
                      .users = 1};
    MPI_Comm_rank(comm, &self->rank);
    return self;
}

/* The first agreement, when there may be no context to make it with. */
static plait_status settle(MPI_Comm comm, bool allocated, settings *wanted)
{
    struct {
        settings settings;
        int allocated;
    } least = {*wanted, allocated};
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(MPI_Iallreduce(MPI_IN_PLACE, &least, sizeof least / sizeof(int), MPI_INT,
                                        MPI_MIN, comm, &request)));
    TRY(plait_wait_request(&(waiter){.comm = comm, .crowded = true}, &request));
    *wanted = least.settings;
    return least.allocated ? PLAIT_OK : plait_no_memory("the communicator's state on some rank");
}

/* Collective over comm. Once there is a context, it owns comm, even if this fails. */
static plait_status set_up(MPI_Comm comm, settings wanted, context **made)
{
    int size = 0;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_size(comm, &size);
    neighbour_search search;
    plait_status status = plait_neighbours_prepare(comm, &search);
    context *const self = *made = new_context(comm, size);
    const bool allocated =
        self && search.allotments && search.others && plait_network_open(&self->network, size);
    if (status == PLAIT_OK)
        status = settle(comm, allocated, &wanted);
    if (status == PLAIT_OK && self) {
        self->settings = wanted;
        status = plait_neighbours_find(self, &search, ranks_outside(self));
    }
    plait_neighbours_finish(&search);
    TRY(status);
    TRY(plait_network_measure(self));
    return wanted.unprofiled ? PLAIT_OK : plait_profile_join(self, world_exists());
}

static plait_status create(const char *call, MPI_Comm user_comm, context **created)
{
    const profile_mark start = {MPI_Wtime(), 0};
    MPI_Comm comm = MPI_COMM_NULL;
    /* MPI_Comm_dup would run the user's attribute callbacks, and pass on hints such as that
     * messages may overtake each other. */
    TRY(plait_blame(plait_mpi_status(MPI_Comm_split(user_comm, 0, 0, &comm)), call));
    context *self = NULL;
    settings wanted;
    const plait_status verdict = plait_settings_read(&wanted);
    plait_status status = plait_blame(set_up(comm, wanted, &self), call);
    if (!self) {
        MPI_Comm_free(&comm);
        return status;
    }
    if (status == PLAIT_OK)
        status = plait_agree_on(&self->everyone,
                                &(collective_call){.call = call, .verdict = verdict}, NULL);
    if (status == PLAIT_OK)
        status = plait_mpi_status(MPI_Comm_set_attr(user_comm, context_key, self));
    if (status != PLAIT_OK) {
        plait_profile_leave(self);
        destroy(self);
        return status;
    }
    if (self->profile)
        plait_profile_add(self, "set-up", start, 1, 0);

    plait_process_lock();
    key_users++;
    self->next = registry;
    registry = self;
    plait_process_unlock();
    *created = self;
    return PLAIT_OK;
}

static bool may_be_of_a_session(MPI_Comm comm)
{
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
    return comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && comm != MPI_COMM_NULL;
#else
    (void)comm;
    return false;
#endif
}

static plait_status check_comm(MPI_Comm comm)
{
    int finished = false;
    int is_inter = false;
    MPI_Finalized(&finished);
    if (finished || !(world_exists() || may_be_of_a_session(comm)))
        return plait_fail(PLAIT_ERR_MPI, "MPI is not running");
    if (finalizing)
        return plait_fail(PLAIT_ERR_MPI, "MPI is being finalized");
    if (comm == MPI_COMM_NULL)
        return plait_fail(PLAIT_ERR_ARGUMENT, "comm is MPI_COMM_NULL");
    TRY(plait_mpi_status(MPI_Comm_test_inter(comm, &is_inter)));
    if (is_inter)
        return plait_fail(PLAIT_ERR_ARGUMENT, "comm is an intercommunicator; merge it first");
    return PLAIT_OK;
}

static plait_status find_or_create(const char *call, MPI_Comm comm, context **acquired)
{
    int found = false;
    TRY(plait_mpi_status(MPI_Comm_get_attr(comm, context_key, acquired, &found)));
    return found ? PLAIT_OK : create(call, comm, acquired);
}

plait_status plait_context_acquire(const char *call, MPI_Comm comm, context **acquired)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(plait_blame(check_comm(comm), call));
    pthread_once(&once, watch_forks);
    retain_key();
    const plait_status status = find_or_create(call, comm, acquired);
    release_key();
    TRY(status);
    TRY(plait_blame(plait_context_check(*acquired), call));
    plait_context_retain(*acquired);
    return PLAIT_OK;
}

plait_status plait_context_check(const context *self)
{
    if (self->comm != MPI_COMM_NULL)
        return plait_check_not_aborted(&self->waiter);
    return plait_fail(PLAIT_ERR_MPI, "%s",
                      self->forked ? "this process was made by fork, and is not a rank"
                                   : "MPI has been finalized");
}

/* ---- What it hands out ---- */

plait_status plait_comm_of(context *self, int count, const int *ranks, MPI_Comm *comm)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group chosen = MPI_GROUP_NULL;
    TRY(plait_mpi_status(MPI_Comm_group(self->comm, &all)));
    int code =
        ranks ? MPI_Group_incl(all, count, ranks, &chosen) : MPI_Group_union(all, all, &chosen);
    MPI_Group_free(&all);
    if (code == MPI_SUCCESS) {
        code = MPI_Comm_create_group(self->comm, chosen, TAG_NEW_COMM, comm);
        MPI_Group_free(&chosen);
    }
    return plait_mpi_status(code);
}

plait_status plait_comm_own(context *self, int count, const int *ranks, owned_comm *owned)
{
    plait_comm_drop(self, owned);
    TRY(plait_comm_of(self, count, ranks, &owned->comm));
    MPI_Comm_set_errhandler(owned->comm, MPI_ERRORS_RETURN);
    *owned = (owned_comm){owned->comm, self->comms, true};
    self->comms = owned;
    return PLAIT_OK;
}

void plait_comm_drop(context *self, owned_comm *owned)
{
    if (!owned->exists)
        return;
    owned_comm **place = &self->comms;
    while (*place != owned)
        place = &(*place)->next;
    *place = owned->next;
    MPI_Comm_free(&owned->comm);
    owned->exists = false;
}
