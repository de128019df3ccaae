/* The ranks that share memory with this one: its neighbours. It talks to them through channels,
 * and may reach into their large arrays. */
#ifndef PLAIT_NODE_H
#define PLAIT_NODE_H

#include "comm/node/channel.h"
#include "comm/node/shared_file.h"

enum { NOT_A_NEIGHBOUR = -1 };

typedef struct neighbour neighbour;

typedef struct node {
    int size, me; /* size is 1 without shared memory */
    neighbour *neighbours;
    shared_file file;
    channels channels;
} node;

/* Setting up takes two local steps, between which the ranks exchange their file's addresses. If
 * a step fails on any rank, all must leave. */
bool plait_node_open(node *self, int size, int me, int64_t buffer_bytes, waiter *patience);
bool plait_node_meet(node *self, int who, file_address address);
void plait_node_leave(node *self);

/* Maps an extent of a neighbour's file, or returns NULL. The latest few stay mapped. */
byte *plait_node_reach(node *self, int who, int64_t offset, int64_t bytes);

#endif
