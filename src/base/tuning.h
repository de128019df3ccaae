/*
 * The constants that decide speed, and never results. Each group names the benchmark that set it.
 * Sizes are in bytes unless a name says otherwise.
 */
#ifndef PLAIT_TUNING_H
#define PLAIT_TUNING_H

#include "base/basics.h"

/* ---- Waiting and agreeing: bench/copies on small cases, and bench/scale ---- */

enum {
    /* A peer that has a core of its own usually answers within so many polls. */
    SPINNING_POLLS = 400,
    /* Reading the clock would cost as much as a shorter wait. */
    UNTIMED_POLLS = 16,
    /* Up to so many ranks, a message to each costs less than the steps of recursive doubling. */
    FEW_PARTICIPANTS = 8
};

/* ---- The network: bench/copies and bench/overlap between hosts ---- */

enum {
    /* Open MPI sends up to 64 KiB over TCP without a handshake, its own header included. */
    EAGER_MESSAGE = 62 * KIB,
    /* A round trip takes 2 to 5 us with RDMA, and 10 us or more through the kernel. */
    RDMA_ROUND_TRIP_NANOSECONDS = 7000,
    /* The progress thread comes back before a socket's buffer has drained at 10 Gbit/s. */
    PROGRESS_PAUSE_NANOSECONDS = 200000,
    /* A call of MPI that returns sooner found nothing to do. */
    PROGRESS_IDLE_NANOSECONDS = 4000,
    /* It pauses after so many calls in any case, so that it can never spin. */
    PROGRESS_BURST = 64
};

/* ---- Shared buffers: bench/copies and bench/collectives on the user's memory ---- */

enum {
    /* Each holds three times the usual round. Between nodes, rounds are larger. */
    SHARED_BUFFER_ONE_NODE = 1536 * KIB,
    SHARED_BUFFER_SEVERAL_NODES = 3 * MIB,
    /* So much of each buffer, three times over, outlasts a core's own cache, and takes little of
     * the shared one. */
    SHARED_RING = 512 * KIB,
    /* Taking a cache line back lasts up to 50 ns through a shared cache, and 100 ns or more from a
     * distant one or from memory. Taking near for far costs a third; the opposite triples the time.
     */
    FAR_NANOSECONDS = 65,
    FAR_TIMED_EVERY = 4,
    FAR_SAMPLES = 4
};

/* ---- Allocating: bench/copies on plait's own arrays ---- */

enum {
    /* From this size on, private memory comes straight from the system, which zeroes it lazily. */
    MAPPED_FROM = MIB,
    /* Asking the system what is free takes longer than allocating a smaller share or buffer. */
    SHARE_CHECKED_FROM = 16 * MIB,
    BUFFER_CHECKED_FROM = 64 * MIB,
    /* Below this size, a trip through the shared buffers costs less than reaching into an array. */
    SHARED_FROM = 32 * KIB,
    /* Allocations that are too small for a huge page share a segment of at most this size. */
    LARGEST_SHARED_BLOCK = MIB,
    SHARED_SEGMENT = 8 * MIB,
    /* Between moves, so many of the neighbours' segments stay mapped: 16 arrays on 256 ranks. */
    KEPT_MAPPINGS = 4096,
    /* They may take one part in so many of what `ulimit -v` allows. */
    KEPT_ADDRESS_SHARE = 8
};

#endif
