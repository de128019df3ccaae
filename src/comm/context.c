#include "comm/context.h"

#include "comm/profile.h"
#include "mesh/options.h"

#include <pthread.h>
#include <stdlib.h>

/* Below this size, a trip through the slots costs less than mapping an array. */
enum { SHARED_FROM = 32 * KIB };

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static context *registry; /* the contexts that still have MPI handles */
static int context_key = MPI_KEYVAL_INVALID;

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

static void destroy(context *self)
{
    pthread_mutex_lock(&registry_lock);
    context **place = &registry;
    while (*place && *place != self)
        place = &(*place)->next;
    if (*place)
        *place = self->next;
    pthread_mutex_unlock(&registry_lock);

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

static int on_comm_free(MPI_Comm comm, int key, void *attribute, void *unused)
{
    (void)comm, (void)key, (void)unused;
    plait_context_release(attribute);
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int on_finalize(MPI_Comm comm, int key, void *attribute, void *unused)
{
    (void)comm, (void)key, (void)attribute, (void)unused;
    plait_profiles_finish();
    void *of_world = NULL;
    int found = false;
    MPI_Comm_get_attr(MPI_COMM_WORLD, context_key, &of_world, &found);
    if (found)
        MPI_Comm_delete_attr(MPI_COMM_WORLD, context_key);
    for (; registry; registry = registry->next)
        free_handles(registry);
    return MPI_Comm_free_keyval(&context_key);
}

/* ---- Its start ---- */

static void make_keys(void)
{
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &context_key, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    MPI_Comm_free_keyval(&finalize_key);
}

static int tag_limit(void)
{
    int *limit = NULL;
    int found = false;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    return found ? *limit : INT16_MAX;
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
                      .tag_limit = tag_limit(),
                      .options = plait_default_options,
                      .waiter = {.comm = comm, .crowded = true},
                      .localities = localities,
                      .node = {.size = 1, .file.address.descriptor = -1},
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
    TRY(plait_wait_requests(&(waiter){.comm = comm, .crowded = true}, 1, &request));
    *wanted = least.settings;
    return least.allocated ? PLAIT_OK : plait_no_memory("the communicator's state on some rank");
}

static plait_status create(const char *call, MPI_Comm user_comm, context **created)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int size = 0;
    /* MPI_Comm_dup would run the user's attribute callbacks, and pass on hints such as that
     * messages may overtake each other. */
    TRY(plait_blame(plait_mpi_status(MPI_Comm_split(user_comm, 0, 0, &comm)), call));
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_size(comm, &size);

    context *const self = new_context(comm, size);
    file_address *const addresses = calloc((size_t)size, sizeof *addresses);
    settings wanted;
    const plait_status verdict = plait_settings_read(&wanted);
    plait_status status =
        settle(comm, self && addresses && plait_network_open(&self->network, size), &wanted);
    if (!self) {
        free(addresses);
        MPI_Comm_free(&comm);
        return plait_blame(status, call);
    }
    self->settings = wanted;
    if (status == PLAIT_OK)
        status = plait_context_find_neighbours(self, addresses);
    free(addresses);
    if (status == PLAIT_OK)
        status = plait_network_measure(self);
    if (status == PLAIT_OK && !wanted.unprofiled)
        status = plait_profile_join(self);
    if (plait_blame(status, call) == PLAIT_OK)
        status = plait_agree_on(&self->everyone,
                                &(collective_call){.call = call, .verdict = verdict}, NULL);
    if (status == PLAIT_OK)
        status = plait_mpi_status(MPI_Comm_set_attr(user_comm, context_key, self));
    if (status != PLAIT_OK) {
        destroy(self);
        return status;
    }

    pthread_mutex_lock(&registry_lock);
    self->next = registry;
    registry = self;
    pthread_mutex_unlock(&registry_lock);
    *created = self;
    return PLAIT_OK;
}

static plait_status check_comm(MPI_Comm comm)
{
    int started = false;
    int finished = false;
    int is_inter = false;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return plait_fail(PLAIT_ERR_MPI, "MPI is not running");
    if (comm == MPI_COMM_NULL)
        return plait_fail(PLAIT_ERR_ARGUMENT, "comm is MPI_COMM_NULL");
    TRY(plait_mpi_status(MPI_Comm_test_inter(comm, &is_inter)));
    if (is_inter)
        return plait_fail(PLAIT_ERR_ARGUMENT, "comm is an intercommunicator; merge it first");
    return PLAIT_OK;
}

plait_status plait_context_acquire(const char *call, MPI_Comm comm, context **acquired)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(plait_blame(check_comm(comm), call));
    pthread_once(&once, make_keys);
    if (context_key == MPI_KEYVAL_INVALID)
        return plait_fail(PLAIT_ERR_MPI, "%s: MPI is being finalized", call);
    int found = false;
    TRY(plait_mpi_status(MPI_Comm_get_attr(comm, context_key, acquired, &found)));
    if (!found)
        TRY(create(call, comm, acquired));
    TRY(plait_blame(plait_context_check(*acquired), call));
    plait_context_retain(*acquired);
    return PLAIT_OK;
}

plait_status plait_context_check(const context *self)
{
    return self->comm == MPI_COMM_NULL ? plait_fail(PLAIT_ERR_MPI, "MPI has been finalized")
                                       : plait_check_not_aborted(&self->waiter);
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

extent plait_context_allocate(context *self, int64_t bytes)
{
    const bool share = self->node.size > 1 && bytes >= SHARED_FROM;
    const extent shared = share ? plait_file_grow(&self->node.file, bytes) : (extent){0};
    return shared.data ? shared : plait_extent_private(bytes);
}

void plait_context_free(context *self, extent *memory)
{
    plait_file_discard(&self->node.file, memory);
}
