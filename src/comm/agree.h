/*
 * The step between preparing a call and carrying it out. The ranks merge one small record, of the
 * same form for every kind of call. Only if it shows trouble do they spend more messages, to give
 * everyone the same account of it.
 *
 * A few ranks each send their record straight to all others, and may attach the call's data to it.
 * The agreement then costs no latency of its own. Since each rank receives exactly one message from
 * each other, whatever call that one made, a failed call leaves none behind.
 */
#ifndef PLAIT_AGREE_H
#define PLAIT_AGREE_H

#include "base/tuning.h"
#include "comm/group.h"
#include "comm/signature.h"

#include <plait/move.h>

/* What ranks may differ in, and want to learn about each other. */
typedef struct vote {
    int64_t largest, rounds; /* each becomes the maximum; a plan's `largest` is its first tag */
    uint64_t choice;         /* choices_differ tells whether it was the same on all */
    uint32_t flags;          /* become the union */
    bool choices_differ;
} vote;

typedef struct collective_call {
    const char *call;
    plait_status verdict; /* this rank's; if not PLAIT_OK, the last error gives the reason */
    lister *list;         /* may be NULL; only called if the verdict is PLAIT_OK */
    const void *arguments;
    uint64_t known_hash; /* of what `list` would give, if the caller knows it; else 0 */
} collective_call;

/* Collective over the group. Returns the same status, and sets the same last error, on all.
 * `votes` may be NULL. */
plait_status plait_agree_on(const group *participants, const collective_call *proposed,
                            vote *votes);

/* ---- Data that travels with the record ---- */

enum { LARGEST_OPERAND = 64, RECORD_BYTES = 2 * CACHE_LINE };
enum { LARGEST_ATTACHMENT = EAGER_MESSAGE - RECORD_BYTES };

/* With a small allreduce, unless `reduction` is NULL. */
plait_status plait_agree_and_reduce(const group *participants, const collective_call *proposed,
                                    const plait_partial *reduction);

/* With an all-to-all of one number, among at most FEW_PARTICIPANTS. numbers[i] goes to the rank
 * with index i, and on success is replaced by the one from that rank. */
plait_status plait_agree_and_swap(const group *participants, const collective_call *proposed,
                                  int64_t *numbers);

/* For a call in which one rank, the leader, hands data out and gets answers. Ranks on other nodes
 * hold their records back for a moment, so that the answer needs no message of its own. `run` is
 * called within the agreement: on the leader once its data has left, and on those others if the
 * data comes in time, and from the same call. It may write only scratch, and may attach an answer.
 */
typedef struct early_work {
    int leader;
    void (*run)(void *user, byte *from_leader); /* which is NULL on the leader */
    void *user;
} early_work;

/* By index in a group of at most FEW_PARTICIPANTS. Data for a neighbour lies in the shared buffer
 * that was claimed last, and data for others at plait_attachment_room. */
typedef struct attachments {
    payload sent[FEW_PARTICIPANTS], received[FEW_PARTICIPANTS];
    int32_t bytes_sent[FEW_PARTICIPANTS];
    const early_work *early; /* or NULL */
} attachments;

byte *plait_attachment_room(const group *participants, int index);

/* On success, what was received lasts until the next agreement, and the caller must return its
 * neighbours' buffers. */
plait_status plait_agree_with_data(const group *participants, const collective_call *proposed,
                                   vote *votes, attachments *data);
/* Returns those buffers unread. */
void plait_attachments_drop(const group *participants, attachments *data);

#endif
