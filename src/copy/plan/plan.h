/*
 * What all plans have in common, whatever they move: stages to run, one stage to start, buffers,
 * a tag and counters. A kind of plan puts this first in a struct of its own.
 *
 * Making one goes: plait_plan_new, add stages, plait_plan_equip, agree, plait_plan_enlist.
 */
#ifndef PLAIT_PLAN_PRIVATE_H
#define PLAIT_PLAN_PRIVATE_H

#include "copy/route.h"

#include <plait/plan.h>

/* Either function may be NULL. */
typedef struct plan_kind {
    void (*prepare)(plait_plan *plan, const workspace *work); /* before each execution */
    void (*release)(plait_plan *plan);                        /* what the pool does not hold */
} plan_kind;

struct plait_plan {
    const plan_kind *kind;
    context *context; /* NULL if it is only planned */
    pool memory;      /* holds the plan itself too */
    const char *route;
    list stages;   /* of stage pointers, for a blocking run */
    stage *single; /* to start; may be one of those, or NULL if there is nothing to do */
    int64_t temporary_bytes;
    int64_t extra_bytes; /* further buffers of its kind, to report */

    /* Set by plait_plan_equip. */
    int64_t tile_bytes, buffer_bytes;
    extent started_buffer;

    /* Set by plait_plan_enlist. */
    bool enlisted;
    int tag;
    owned_comm own_comm; /* if the tags have run out */
    plait_plan *older, *newer;

    bool started, delivered;
    int64_t runs, moved[2];
    double seconds_waiting;
};

/* A zeroed struct of `size` bytes that starts with a plan, or NULL. `owner` may be NULL. */
void *plait_plan_new(size_t size, const plan_kind *kind, context *owner);
bool plait_plan_add_stage(plait_plan *self, stage *added);

terms plait_terms_of(const group *participants);
/* About how much a rank should send, or receive, in one round. Three times that fits a slot. */
int64_t plait_round_bytes(const terms *given);

/* Allocates all that running the plan takes, and if it is `startable`, starting it. */
plait_status plait_plan_equip(plait_plan *self, const terms *given, bool startable);

/* What to vote as the tally's `largest`, to find a tag that is free on all ranks. */
int64_t plait_plan_free_tag(const context *owner);
/* Collective over the participants. Hands the plan to the user, with the agreed tag. */
plait_status plait_plan_enlist(plait_plan *self, const group *participants, int64_t tag);
/* For a rank outside the call: a plan that does nothing. */
plait_status plait_plan_idle(plait_plan **plan);

/* With PLAIT_TRACE, the first of the participants describes the plan. */
void plait_plan_trace(const plait_plan *self, const group *participants, const char *call);
/* The same, with the layouts of the first move. */
void plait_moves_trace(const plait_plan *self, const group *participants, const char *call,
                       int count, const plait_move *moves);

/* What a flow carries in a blocking run. */
typedef struct traffic {
    int64_t bytes, messages;
} traffic;

traffic plait_flow_traffic(const stage *self, direction way, int index);

/* ---- What a context keeps for its plans: in engine.c ---- */

typedef struct engine engine;

/* Makes sure that the work space, which all blocking runs share, has this size. */
plait_status plait_engine_reserve(context *owner, int64_t bytes);
byte *plait_engine_space(const context *owner);
const kernel_set *plait_engine_kernels(const context *owner);
/* The plan with the highest tag that is in use. */
plait_plan **plait_engine_newest(const context *owner);

/* Plans of one-shot calls are kept in bounded memory. Taking one removes it; NULL if absent. */
plait_plan *plait_cache_take(const context *owner, uint64_t key);
/* Keeps or frees an equipped plan. */
void plait_cache_put(uint64_t key, plait_plan *plan);

#endif
