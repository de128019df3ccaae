/*
 * The ranks that share memory with this one. Between any two runs a channel of short notes, in
 * order. Each rank also has a few slots that all its neighbours can read, and may reach into
 * their large arrays. "Neighbour" numbers count within the node.
 *
 * Ordering: a note is published by a release store and seen by an acquire load, so whatever the
 * sender wrote before it (a slot, an array) is visible to the reader. Taking a note is another
 * release store, which the sender acquires before it reuses the note or the slot; so the
 * reader's loads come before the next stores. Stores past the caches need a fence first.
 */
#ifndef PLAIT_NODE_H
#define PLAIT_NODE_H

#include "comm/node/shared_file.h"
#include "comm/wait.h"

enum { NOTE_BYTES = 56, NODE_SLOTS = 3, NOT_A_NEIGHBOUR = -1 };

typedef struct neighbour neighbour;

typedef struct node {
    int size, me; /* size is 1 without shared memory */
    neighbour *neighbours;
    shared_file file;
    int64_t slot_bytes;
    int slot;                 /* the one that was claimed last */
    int64_t used[NODE_SLOTS]; /* where each one's last claim ended */
    unsigned questions;       /* whether it is far */
    int distance; /* up with each line that is slow to take back, down with each quick one */
    waiter *waiter;
} node;

/* Setting up takes two local steps, between which the ranks exchange their file's addresses. If
 * a step fails on any rank, all must leave. */
bool plait_node_open(node *self, int size, int me, int64_t slot_bytes, waiter *patience);
bool plait_node_meet(node *self, int who, file_address address);
void plait_node_leave(node *self);

plait_status plait_note_send(node *self, int to, const void *note, size_t bytes);
/* Waits for the next note. It stays the next one until it is taken. */
plait_status plait_note_read(node *self, int from, void *note, size_t bytes);
void plait_note_take(node *self, int from);
/* Both at once. */
plait_status plait_note_receive(node *self, int from, void *note, size_t bytes);

/* Waits until nobody reads the next slot any more, and finds room in it. */
plait_status plait_slot_claim(node *self, int64_t bytes, byte **room);
/* Tells a neighbour of data in the claimed slot, which is theirs until they take the note.
 * `streamed` tells them that it was written past the caches. */
plait_status plait_slot_lend(node *self, int to, const byte *data, bool streamed);
plait_status plait_slot_borrow(node *self, int from, byte **data, bool *streamed);

/* Whether lines that neighbours have read are slow to come back, as they are from another socket
 * or core complex. Memory then hands data over faster than the caches do. Now and then this times
 * a write to `room`, which is aligned to a cache line and about to be filled for neighbours. */
bool plait_node_is_far(node *self, byte *room, int64_t bytes);

/* Maps an extent of a neighbour's file, or returns NULL. The latest few stay mapped. */
byte *plait_node_reach(node *self, int who, int64_t offset, int64_t bytes);

#endif
