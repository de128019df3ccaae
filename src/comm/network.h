/* What a context knows of the network between its nodes, and keeps for using it. */
#ifndef PLAIT_NETWORK_H
#define PLAIT_NETWORK_H

#include "base/tuning.h"
#include "comm/wait/progress.h"

struct context;

typedef struct network {
    int64_t segment_bytes; /* the longest message that suits it */
    byte *records;         /* a message to and from each of a few ranks, for agreements */
    progress_thread progress;
} network;

/* Whether the network is one, like TCP, on which messages are best kept below a handshake's size.
 */
static inline bool is_eager(int64_t segment_bytes)
{
    return segment_bytes == EAGER_MESSAGE;
}

/* Local. Returns false without memory. */
bool plait_network_open(network *self, int ranks);
void plait_network_close(network *self);

/* Collective, once the ranks know their nodes. Sets segment_bytes alike on all. */
plait_status plait_network_measure(struct context *owner);

#endif
