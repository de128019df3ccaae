/*
 * A transfer is the plan behind maps and exchanges: one stage, whose flows carry a strand of the
 * sender into a strand of the receiver.
 *
 * Making one goes: plait_transfer_new, add strands, plait_transfer_equip, plait_transfer_agree.
 */
#ifndef PLAIT_TRANSFER_H
#define PLAIT_TRANSFER_H

#include "copy/plan/plan.h"
#include "map/strand.h"

typedef struct transfer {
    plait_plan plan;
    stage stage;
    strand *strands[2]; /* by direction, one for each flow */
    strand kept[2];     /* the two ends of what stays on this rank */
    writing how;        /* for what is received or kept */
    bool source_lasts;  /* until the end, so that MPI may send straight from it */
    void (*finish)(struct transfer *self,
                   const workspace *work); /* after the last delivery, or NULL */
    int64_t least_rounds;
} transfer;

/* A struct of `size` bytes that starts with a transfer, with room for so many strands in each
 * direction. NULL without memory. Free it as a plan. */
void *plait_transfer_new(size_t size, const plan_kind *kind, context *owner, int sent,
                         int received);

/* `peer` may be the caller. The strand's array may be set or changed later, through the result. */
strand *plait_transfer_add(transfer *self, direction way, int peer, strand added);

plait_status plait_transfer_equip(transfer *self, const group *participants, bool startable);

/* Collective. Agrees on the motion and on the number of rounds. `self` may be NULL if the verdict
 * is a failure. */
plait_status plait_transfer_agree(transfer *self, const group *participants,
                                  const collective_call *proposed);
/* The same, and then runs it. */
plait_status plait_transfer_perform(transfer *self, const group *participants,
                                    const collective_call *proposed);

#endif
