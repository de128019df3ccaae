/* What a context knows of the network between its nodes, and keeps for using it. */
#ifndef PLAIT_NETWORK_H
#define PLAIT_NETWORK_H

#include "comm/wait/progress.h"

struct context;

typedef struct network {
    int64_t segment_bytes; /* the longest message that suits it */
    byte *records;         /* a message to and from each of a few ranks, for agreements */
    progress_thread progress;
} network;

/* Local. Returns false without memory. */
bool plait_network_open(network *self, int ranks);
void plait_network_close(network *self);

/* Collective, once the ranks know their nodes. Sets segment_bytes alike on all. */
plait_status plait_network_measure(struct context *owner);

#endif
