/* One short message from each of some ranks of a small mesh to each of some others. */
#ifndef PLAIT_LINALG_SHORT_MESSAGES_H
#define PLAIT_LINALG_SHORT_MESSAGES_H

#include "dist/array.h"
#include "linalg/job/job.h"

typedef struct plait_short_messages {
    const group *members;            /* at most FEW_PARTICIPANTS, and all ranks of the job */
    int64_t bytes[FEW_PARTICIPANTS]; /* that each member sends; the same on all */
    unsigned receivers;              /* a bit for each member; the same on all */
    char *from[FEW_PARTICIPANTS];    /* on a receiver, the senders' messages, its own among them */
    attachments data;
} plait_short_messages;

/* Collective. If the job's agreement is still due, the messages travel with it. Otherwise only
 * senders and receivers take part. False, with nothing to close, if the job has failed. */
bool plait_short_deliver(plait_job *job, plait_short_messages *messages, char *message);
/* Within the early work of `data`: attaches an answer to this rank's record for the leader. */
void plait_short_answer(plait_short_messages *messages, int leader, const char *answer,
                        int64_t bytes);
/* Gives back the memory that the messages lie in. */
void plait_short_close(plait_short_messages *messages);

#endif
