/*
 * Contexts come and go at different times on different ranks, and some ranks never use plait. So
 * a profile has a communicator of its own, which lasts until MPI_Finalize, and the contexts within
 * its ranks share it. A program that starts with all its ranks gets one table. Under MPI's sessions
 * there is no MPI_Finalize, so each communicator has a profile, which ends when that is freed.
 */
#include "comm/profile.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUTES = 32, NAME_LENGTH = 32 };

/* Of one rank, and after merging, of all that took the route. */
typedef struct account {
    char route[NAME_LENGTH]; /* empty if the account is unused */
    int64_t calls, bytes;
    double seconds;
    double least_wait, total_wait, most_wait;
    int ranks, most_waiting_rank;
} account;

typedef struct accounts {
    account of[MOST_ROUTES];
} accounts;

typedef struct profile {
    MPI_Comm comm;
    int rank, size;
    accounts own, merged;
    MPI_Request merging;
    struct profile *next;
} profile;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static profile *profiles; /* the oldest first */

/* If there were more routes than accounts, the last would take the rest. */
static account *account_for(accounts *all, const char *route)
{
    account *each = all->of;
    while (each < all->of + MOST_ROUTES - 1 && each->route[0] &&
           strncmp(each->route, route, NAME_LENGTH - 1) != 0)
        each++;
    if (!each->route[0])
        (void)snprintf(each->route, sizeof each->route, "%s", route);
    return each;
}

void plait_profile_add(const context *owner, const char *route, profile_mark start, int64_t calls,
                       int64_t bytes_sent)
{
    const double now = MPI_Wtime();
    pthread_mutex_lock(&lock);
    account *const own = account_for(&owner->profile->own, route);
    own->calls += calls;
    own->bytes += bytes_sent;
    own->seconds += now - start.time;
    own->total_wait += owner->waiter.seconds - start.waited;
    own->least_wait = own->most_wait = own->total_wait;
    own->ranks = 1;
    own->most_waiting_rank = owner->profile->rank;
    pthread_mutex_unlock(&lock);
}

/* ---- Joining ---- */

static bool covers(const profile *self, MPI_Comm comm)
{
    MPI_Group groups[3];
    int left_out = 0;
    MPI_Comm_group(comm, &groups[0]);
    MPI_Comm_group(self->comm, &groups[1]);
    MPI_Group_difference(groups[0], groups[1], &groups[2]);
    MPI_Group_size(groups[2], &left_out);
    for (int i = 0; i < 3; i++)
        if (groups[i] != MPI_GROUP_EMPTY)
            MPI_Group_free(&groups[i]);
    return left_out == 0;
}

static void append(profile *added)
{
    pthread_mutex_lock(&lock);
    profile **place = &profiles;
    while (*place)
        place = &(*place)->next;
    *place = added;
    pthread_mutex_unlock(&lock);
}

/* Threads may be making profiles just now, so the ranks make sure that all have found one. */
static plait_status join(context *owner, bool lasting, profile **spare)
{
    pthread_mutex_lock(&lock);
    profile *known = lasting ? profiles : NULL;
    while (known && !covers(known, owner->comm))
        known = known->next;
    pthread_mutex_unlock(&lock);

    enum { FOUND, ALLOCATED };
    int all[] = {[FOUND] = known != NULL, [ALLOCATED] = *spare != NULL};
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(plait_mpi_status(
        MPI_Iallreduce(MPI_IN_PLACE, all, 2, MPI_INT, MPI_MIN, owner->comm, &request)));
    TRY(plait_wait_request(&owner->waiter, &request));
    if (all[FOUND]) {
        owner->profile = known;
        return PLAIT_OK;
    }
    profile *const fresh = *spare;
    if (!all[ALLOCATED] || !fresh)
        return plait_no_memory("the profile on some rank");
    TRY(plait_mpi_status(MPI_Comm_dup(owner->comm, &fresh->comm)));
    fresh->rank = owner->rank;
    fresh->size = owner->size;
    if (lasting)
        append(fresh);
    owner->profile = fresh;
    *spare = NULL;
    return PLAIT_OK;
}

plait_status plait_profile_join(context *owner, bool lasting)
{
    owner->profile_lasts = lasting;
    profile *spare = calloc(1, sizeof *spare);
    const plait_status status = join(owner, lasting, &spare);
    free(spare);
    return status;
}

/* ---- The end ---- */

static void merge_account(account *sum, const account *more)
{
    if (sum->ranks == 0 || more->least_wait < sum->least_wait)
        sum->least_wait = more->least_wait;
    if (sum->ranks == 0 || more->most_wait > sum->most_wait) {
        sum->most_wait = more->most_wait;
        sum->most_waiting_rank = more->most_waiting_rank;
    }
    if (more->seconds > sum->seconds)
        sum->seconds = more->seconds;
    sum->calls = max64(sum->calls, more->calls);
    sum->bytes += more->bytes;
    sum->total_wait += more->total_wait;
    sum->ranks += more->ranks;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
static void merge_accounts(void *others, void *sums, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++) {
        const account *const more = ((const accounts *)others)[i].of;
        for (int k = 0; k < MOST_ROUTES && more[k].route[0]; k++)
            merge_account(account_for(&((accounts *)sums)[i], more[k].route), &more[k]);
    }
}

static int by_falling_time(const void *left, const void *right)
{
    const account *const a = left;
    const account *const b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void print(profile *self)
{
    account *const rows = self->merged.of;
    size_t count = 0;
    while (count < MOST_ROUTES && rows[count].route[0])
        count++;
    qsort(rows, count, sizeof *rows, by_falling_time);
    (void)fprintf(stderr,
                  "plait: profile of %d ranks; calls and seconds are the most of any rank\n"
                  "plait: %-20s %9s %15s %10s %10s %10s %10s %7s\n",
                  self->size, "route", "calls", "bytes sent", "seconds", "wait least", "wait mean",
                  "wait most", "on rank");
    for (const account *row = rows; row < rows + count; row++)
        (void)fprintf(stderr,
                      "plait: %-20s %9" PRId64 " %15" PRId64 " %10.6f %10.6f %10.6f %10.6f %7d\n",
                      row->route, row->calls, row->bytes, row->seconds, row->least_wait,
                      row->total_wait / row->ranks, row->most_wait, row->most_waiting_rank);
}

static void finish(profile *list)
{
    if (!list)
        return;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op merge = MPI_OP_NULL;
    MPI_Type_contiguous(sizeof(accounts), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_accounts, true, &merge);
    /* All at once, since ranks with threads may have made them in different orders. */
    for (profile *each = list; each; each = each->next)
        if (MPI_Ireduce(&each->own, &each->merged, 1, type, merge, 0, each->comm, &each->merging) !=
            MPI_SUCCESS)
            each->merging = MPI_REQUEST_NULL;
    while (list) {
        profile *const first = list;
        list = first->next;
        waiter patience = {.comm = first->comm, .crowded = true};
        if (plait_wait_request(&patience, &first->merging) == PLAIT_OK && first->rank == 0)
            print(first);
        MPI_Comm_free(&first->comm);
        free(first);
    }
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
}

void plait_profiles_finish(void)
{
    finish(profiles);
    profiles = NULL;
}

void plait_profile_leave(context *owner)
{
    if (owner->profile && !owner->profile_lasts) {
        finish(owner->profile);
        owner->profile = NULL;
    }
}
