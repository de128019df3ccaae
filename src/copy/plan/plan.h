/*
 * What all plans have in common, whatever they move: stages to run, one stage to start, buffers,
 * tags and counters. Matrices, maps and tensors are kinds of plan. They differ only in how they
 * find out what each peer is owed, and where that lies in memory. Each puts this struct first in
 * its own.
 */
#ifndef PLAIT_PLAN_PRIVATE_H
#define PLAIT_PLAN_PRIVATE_H

#include "copy/local/patch.h"
#include "copy/run/stage.h"

#include <plait/plan.h>

/* What a rank cannot know alone. Each plans for its own guess, and if the agreement shows that the
 * guesses differ, all plan again for a common choice. */
typedef struct plan_choice {
    uint64_t storage_order; /* of the operands, on all ranks; 0 stands for the usual one */
    int64_t rounds;         /* for kinds whose ranks do not know each other's loads */
    bool unshared;          /* some round would not fit a shared buffer, so MPI carries all */
} plan_choice;

/* What planning depends on besides the call's arguments. */
typedef struct plan_conditions {
    plait_options options;
    int rank, ranks;            /* the planner's, and how many take part */
    bool one_node;              /* they all share memory */
    const locality *localities; /* by rank; NULL if no two do */
    int64_t shared_bytes;       /* of a shared buffer */
    int64_t segment_bytes;      /* the longest message that suits the network; 0 for any */
    int threads;                /* 0 stands for 1 */
    bool persistent;            /* the user gets the plan, and may start or rebind it */
    bool attaches;              /* short messages can travel with the agreement */
    plan_choice choice;
} plan_conditions;

static inline int neighbour_under(const plan_conditions *conditions, int peer)
{
    const locality *const all = conditions->localities;
    return all && all[peer].node == all[conditions->rank].node ? all[peer].neighbour
                                                               : NOT_A_NEIGHBOUR;
}

struct piece;
struct phase;

typedef struct plan_kind {
    size_t size;          /* of its struct */
    lister *list_layouts; /* all that a plan depends on. Equal lists get the same cached plan. */
    /* Adds the stages, from the layouts alone and without communication. */
    plait_status (*make)(plait_plan *plan, const void *arguments);
    /* A plan has two bindings, 0 and 1, so that a rebinding that fails leaves the old one. Binding
     * takes the storage and the factors from the arguments, and allocates what overlaps need. */
    plait_status (*bind)(plait_plan *plan, const void *arguments, int which);
    /* Where an end of a piece lies on this rank, and what its phase does, in the present binding.
     * The region is numbered by `side`. */
    region (*region_of)(const struct piece *of, numbering side, const workspace *work);
    transform (*transform_of)(const struct phase *of);

    /* The rest may be left out. */
    void (*unbind)(plait_plan *plan, int which); /* may be called at any time, and twice */
    bool suits_all_layouts; /* the layouts are in the agreement, but not in the cache's key */
    lister *list_factors;   /* what else the ranks must have in common */
    /* Collective. Finds the storage order to plan for, if the ranks' own differ. Without it, that
     * is the usual one. */
    plait_status (*settle_order)(const void *arguments, const group *participants, uint64_t *order);
    /* Local steps: before anything is sent, which writes none of the user's memory, and after all
     * has been sent and received. */
    void (*prepare)(plait_plan *plan, const workspace *work);
    void (*finish)(plait_plan *plan, const workspace *work);
    /* Whether this rank lacks a communicator for the plan's collective. If any does, all make one.
     */
    bool (*lacks_comm)(const plait_plan *plan);
    plait_status (*make_comm)(plait_plan *plan);
    void (*release)(plait_plan *plan); /* what neither the pool nor a binding holds */
    void (*describe_arguments)(const void *arguments, char *text, size_t size); /* for the trace */
} plan_kind;

/* The words of a signature. */
typedef struct plan_key {
    uint64_t hash;
    const int64_t *words;
    int64_t count;
} plan_key;

static inline bool keys_equal(const plan_key *a, const plan_key *b)
{
    return a->hash == b->hash && a->count == b->count &&
           memcmp(a->words, b->words, (size_t)a->count * sizeof *a->words) == 0;
}

struct plait_plan {
    const plan_kind *kind;
    context *context; /* NULL if it is only planned */
    pool memory;      /* holds the plan itself too */
    plan_conditions conditions;
    const char *route;
    list stages;      /* of stage pointers, for a blocking run */
    stage *startable; /* may be one of those; NULL unless the plan is persistent */
    int64_t temporary_bytes;
    bool checks_range;      /* it narrows integers, so each execution first looks at their values */
    int bound;              /* which binding is in use */
    int64_t bound_bytes[2]; /* of each binding's buffers */

    int threads;
    int64_t tile_bytes, buffer_bytes;
    memory_block started_buffer;

    plan_key key;
    const void *source_of_lists; /* what a cached plan must not outlive, or NULL */

    /* Of a plan that the user holds. */
    bool registered;
    plan_tags tags;
    owned_comm own_comm; /* if the tags have run out, or it checks its range */
    int number;          /* among the plans without tags */
    plait_plan *next_abandoned;
    bool spans_machines;
    mode_check mode;
    bool started, has_progress_thread;
    int64_t extremes[2]; /* the range check's operands */
    MPI_Request range_check;
    int64_t runs, moved[2];
    double seconds_waiting;
};

static inline stage *stage_at(const plait_plan *self, int64_t index)
{
    return ((stage *const *)self->stages.items)[index];
}

/* About how much a rank should send, or receive, in a round. */
int64_t plait_round_bytes(const plan_conditions *conditions);
/* For a kind's `make`. Returns false if `added` is NULL, or without memory. */
bool plait_plan_add_stage(plait_plan *self, stage *added);

/* ---- Making a plan: in make.c ---- */

/* The conditions of a call among these ranks, before any choice. */
plan_conditions plait_conditions_of(const group *participants, bool persistent);
/* Local. Plans, and allocates all that running takes. Without `owner`, the plan can only describe
 * itself, so one process can plan for any rank of any job. *made is NULL on failure. */
plait_status plait_plan_make(context *owner, const plan_kind *kind, const void *arguments,
                             const plan_conditions *conditions, plait_plan **made);
/* Collective over the participants. Hands the plan to the user, with the agreed tag. */
plait_status plait_plan_register(plait_plan *self, const group *participants, int64_t tag);
/* For a rank outside the call: a plan that does nothing. */
plait_status plait_plan_idle(plait_plan **plan);

/* ---- Executions: in execute.c ---- */

/* Local. The steps of a one-shot call that precede its agreement: it prepares, checks the range of
 * its own values, and unless `data` is NULL, attaches what it can. */
plait_status plait_plan_begin(plait_plan *self, const group *participants, attachments *data);
/* Collective. The rest of it. */
plait_status plait_plan_complete(plait_plan *self, const group *participants, attachments *data);
/* Collective. Lets a newly bound plan know its transports, so that it can print them. */
plait_status plait_plan_choose_transports(plait_plan *self);
/* The same, once, for the stage that it starts. */
plait_status plait_plan_open_mailboxes(plait_plan *self);

/* ---- Reports: in describe.c ---- */

/* With PLAIT_TRACE, the first of the participants describes the plan. */
void plait_plan_trace(const plait_plan *self, const group *participants, const char *call,
                      const void *arguments);

/* What a transfer carries in a blocking run. */
typedef struct traffic {
    int64_t bytes, messages;
} traffic;

traffic plait_transfer_traffic(const plait_plan *plan, const stage *of, direction way, int index);

#endif
