/* The ranks that share memory with this one: its neighbours. It talks to them through channels,
 * and may reach into what they have allocated from their shared heaps. */
#ifndef PLAIT_NODE_H
#define PLAIT_NODE_H

#include "comm/node/channel.h"
#include "comm/node/shared_heap.h"

enum { NOT_A_NEIGHBOUR = -1 };

typedef struct neighbour neighbour;

/* A plan's part of the rank's room for mailboxes. It has no bytes if it holds none. */
typedef struct mailbox_claim {
    int64_t offset, bytes;
    struct mailbox_claim *next; /* by increasing offset */
} mailbox_claim;

typedef struct node {
    int size, me;          /* size is 1 without shared memory */
    neighbour *neighbours; /* NULL without shared memory */
    shared_heap heap;
    channels channels;
    mailbox_claim *mailboxes;
    int64_t epoch;                  /* counts the calls of plait_node_release_reached */
    int64_t mappings, mapped_bytes; /* of the neighbours' arenas */
    int64_t most_mapped_bytes;      /* that stay mapped between stages */
    int64_t next_review;            /* the stage after which the buffers may move to huge pages */
} node;

/* Setting up takes two local steps, between which the ranks exchange their file's addresses. If
 * a step fails on any rank, all must leave. */
bool plait_node_open(node *self, int size, int me, int64_t buffer_bytes, page_placement placement,
                     waiter *waiting);
bool plait_node_meet(node *self, int who, int rank, file_address address);
void plait_node_leave(node *self);

/* Zeroed memory that neighbours can reach if it is large and there are any, and else private
 * memory. On failure, data is NULL. */
memory_block plait_node_allocate(node *self, int64_t bytes);
void plait_node_free(node *self, memory_block *memory);

/* Each rank has room for mailboxes, which its neighbours keep mapped. A claim gets no bytes if it
 * would take over half of the rest, since short messages gain most. What it gets is not zeroed, and
 * `claim` may not move until it is released. */
void plait_mailboxes_claim(node *self, int64_t bytes, mailbox_claim *claim);
void plait_mailboxes_release(node *self, const mailbox_claim *claim);
void *plait_mailboxes_at(const node *self, int who, int64_t offset);

/* Where neighbours find data of this rank. It has no bytes unless the data is in shared memory. */
static inline shared_address plait_node_find(const node *self, const void *data)
{
    return self->heap.count > 0 ? plait_heap_find(&self->heap, data) : (shared_address){0};
}

/* The address, in this process, of what a neighbour has found; or NULL if it cannot be mapped. It
 * is valid until the next plait_node_release_reached, which ends a stage. */
byte *plait_node_reach(node *self, int who, shared_address where);
void plait_node_release_reached(node *self);

#endif
