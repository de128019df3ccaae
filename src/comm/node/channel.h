/*
 * How the ranks of a node talk. Between any two runs a channel of short control messages, in
 * order. Each rank also has a few shared buffers, which it fills, and points its neighbours to in
 * such a message. Neighbours are numbered within the node.
 *
 * Memory ordering: a message is published by a release store and seen by an acquire load, so
 * whatever the sender wrote before it (a buffer, an array) is visible to the reader. The reader
 * acknowledges it by another release store, to a counter and again in its own next message. The
 * sender acquires one of those before it reuses the message or the buffer, so the reader's loads
 * come before the next stores. Stores past the caches need a fence first.
 */
#ifndef PLAIT_CHANNEL_H
#define PLAIT_CHANNEL_H

#include "comm/wait/wait.h"

enum { CONTROL_BYTES = 112, SHARED_BUFFERS = 3 };

typedef struct channels {
    int size, me;
    struct channel *with; /* each neighbour */
    waiter *waiter;
    int64_t buffer_bytes;
    int claimed;                  /* the buffer that was claimed last */
    int64_t used[SHARED_BUFFERS]; /* where each one's last claim ended */
    unsigned questions;           /* calls of plait_readers_are_far */
    int distance; /* up with each cache line that is slow to take back, down with each quick one */
} channels;

/* The zeroed, shared memory that each rank of a node needs for its channels and buffers. */
int64_t plait_channels_bytes(int size, int64_t buffer_bytes);
/* Returns false without memory. The caller then connects itself first, and each neighbour next. */
bool plait_channels_open(channels *self, int size, int me, int64_t buffer_bytes, waiter *waiting);
/* `rank` is the neighbour's in the waiter's communicator. */
void plait_channels_connect(channels *self, int who, int rank, byte *memory);
void plait_channels_close(channels *self);

/* Data that comes with a short message: between neighbours, in a shared buffer. */
typedef struct payload {
    byte *data;    /* NULL for none */
    bool streamed; /* it was written past the caches */
} payload;

/* `carried` lies in the buffer that was claimed last, or has no data. */
plait_status plait_control_send(channels *self, int to, int tag, const void *message, size_t bytes,
                                payload carried);
/* Waits for the next message, and aborts if it has another tag. If it comes with a payload, that
 * lasts until plait_buffer_return. `arrived` may be NULL if none is expected. */
plait_status plait_control_receive(channels *self, int from, int tag, void *message, size_t bytes,
                                   payload *arrived);
void plait_buffer_return(channels *self, int from);

/* Waits until nobody reads the next buffer any more, and finds room in it. */
plait_status plait_buffer_claim(channels *self, int64_t bytes, byte **room);

/* Whether cache lines that neighbours have read are slow to come back, as they are from another
 * socket or core complex. Memory then hands data over faster than the caches do. Now and then this
 * times a write to `room`, which is aligned to a cache line and about to be filled for them. */
bool plait_readers_are_far(channels *self, byte *room, int64_t bytes);

#endif
