/*
 * Whether a call runs on plait or on the original, decided alike on all ranks.
 *
 * Setting plait up on a grid costs as much as hundreds of small calls, and nobody knows how many
 * will follow. So calls are handed back until they have taken a few times as long as the set-up
 * will. No program then loses much, and a long one gains nearly all. The times are estimates, so
 * that a run takes the same path each time.
 */
#ifndef PLAIT_SCALAPACK_VOTE_H
#define PLAIT_SCALAPACK_VOTE_H

#include "scalapack/call.h"
#include "scalapack/records.h"

/* The reason for handing such calls back. */
extern const char plait_not_yet_paid[];

/* Starts zeroed. */
typedef struct grid_vote {
    uint64_t objections; /* whatever the caller counts */
    /* private */
    uint64_t difference, matrices, first_ranks[3], sets_up, unpaid;
} grid_vote;

/* Notes what the ranks must agree on: the call's options and sizes, and each matrix's layout. */
void plait_note_call(grid_vote *b, const call *c, grid host);
void plait_note_matrix(grid_vote *b, const matrix *a);
/* Notes whether the set-up is paid for, with a call that takes the original about so long. */
void plait_note_time(grid_vote *b, grid host, readiness ready, double seconds);

/* Collective over the host. */
typedef struct outcome {
    bool objected, agreed, paid;
} outcome;
outcome plait_count_votes(grid_vote *b, grid host);

/* Local: the same rule for a set-up that a rank makes alone. */
bool plait_has_paid_alone(double seconds);

#endif
