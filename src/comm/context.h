/*
 * What the meshes and maps of one communicator share. It is cached on the user's communicator as
 * an attribute, and counted, so it lasts until that is freed and its last user is gone.
 */
#ifndef PLAIT_CONTEXT_H
#define PLAIT_CONTEXT_H

#include "base/processors.h"
#include "base/settings.h"
#include "comm/network.h"
#include "comm/node/node.h"

#include <plait/mesh.h>

/* Ranks of a context that make a call together. */
typedef struct group {
    struct context *context;
    int size;
    int me;           /* the caller's index, or PLAIT_NONE */
    const int *ranks; /* increasing; NULL stands for all */
    bool one_node;    /* all of them share memory */
} group;

/* Where a rank runs: the lowest rank on its machine, and in its node, and its number there. */
typedef struct locality {
    int machine, node, neighbour;
    int common_limits; /* how many of the caller's memory_limits it draws on; 0 on another machine
                        */
} locality;

/* A communicator that plait made. It is freed at MPI_Finalize at the latest. */
typedef struct owned_comm {
    MPI_Comm comm;
    struct owned_comm *next;
    bool exists;
} owned_comm;

/* The union of at most so many distinct meshes is remembered for the next call. */
enum { REMEMBERED_UNION = 4 };

typedef struct context {
    MPI_Comm comm; /* a duplicate of the user's; MPI_COMM_NULL after MPI_Finalize */
    bool forked;   /* this process is a child of the rank, and comm is MPI_COMM_NULL */
    int rank, size, tag_limit;
    settings settings;
    plait_options options;
    waiter waiter;
    struct profile *profile; /* NULL without PLAIT_PROFILE */
    bool profile_lasts;      /* until MPI_Finalize */

    locality *localities;
    int machine_ranks;
    cpu_count processors; /* that its threads may use */
    network network;
    node node;
    int64_t shared_bytes;     /* of each shared buffer, on every node; 0 if no ranks share memory */
    const char *why_unshared; /* NULL if some do */

    void *meshes; /* a search tree of the living ones */
    owned_comm *comms;
    group everyone;
    group last_union; /* of several meshes, with room for every rank */
    int *union_ranks;
    int64_t union_serials[REMEMBERED_UNION]; /* of those meshes, and then zeroes */

    int64_t maps_made; /* all ranks make each map, so this count names it */

    struct engine *engine; /* the state of the layer that moves data */
    void (*free_engine)(struct engine *);

    _Atomic int users;
    struct context *next;
} context;

extern const plait_options plait_default_options;

/* Collective over comm. Finds or makes its context, and counts the caller as a user. */
plait_status plait_context_acquire(const char *call, MPI_Comm comm, context **acquired);
void plait_context_retain(context *self);
void plait_context_release(context *self);

/* Fails locally once MPI has been finalized, or the communicator aborted. */
plait_status plait_context_check(const context *self);

/* Collective over `ranks`, which become the new communicator's in this order. NULL stands for all.
 */
plait_status plait_comm_of(context *self, int count, const int *ranks, MPI_Comm *comm);
/* The same, for plait's own use. `owned` starts zeroed, and may be dropped any number of times. */
plait_status plait_comm_own(context *self, int count, const int *ranks, owned_comm *owned);
void plait_comm_drop(context *self, owned_comm *owned);

static inline int neighbour_of(const context *self, int rank)
{
    const locality *const other = &self->localities[rank];
    return other->node == self->localities[self->rank].node ? other->neighbour : NOT_A_NEIGHBOUR;
}

#endif
