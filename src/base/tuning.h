/*
 * The constants that decide speed, and never results. Each group names the benchmark that set it.
 * Sizes are in bytes unless a name says otherwise. The lengths of arrays on the stack, and what
 * belongs to one instruction set, stand where they are used.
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
    FEW_PARTICIPANTS = 6,
    /* Where latency is low, a longer message costs more to copy twice than the agreement does. */
    ATTACHMENT_WITH_RDMA = 8 * KIB,
    /* So many control messages may be under way to a neighbour; no call needs more to go on. */
    CHANNEL_DEPTH = 8
};

/* In seconds. Looking for another plan's message costs a probe for each living plan. So a rank
 * first waits longer than most moves take, and then twice as long each time, up to a limit. */
#define FIRST_SUSPICION 0.02
#define LONGEST_SUSPICION 1.0
/* In seconds: how long a rank holds its record back for an answer. If the leader is later than
 * that, one more message no longer counts. */
#define LONGEST_HOLD 0.001
/* In seconds: how long a send may still take after its receiver has moved on. */
#define SEND_GRACE 2.0

/* ---- The network: bench/copies and bench/overlap between hosts ---- */

enum {
    /* Open MPI sends up to 64 KiB over TCP without a handshake, its own header included. */
    EAGER_MESSAGE = 62 * KIB,
    /* A round trip takes 2 to 5 us with RDMA, and 10 us or more through the kernel. */
    RDMA_ROUND_TRIP_NANOSECONDS = 7000,
    /* The best of so many is taken, since the first may have to open the connection. */
    ROUND_TRIPS = 5,
    /* In nanoseconds. The progress thread answers a handshake soon after a start, and always comes
     * back before a socket's buffer has drained at 10 Gbit/s. */
    LEAST_PROGRESS_PAUSE = 100000,
    LONGEST_PROGRESS_PAUSE = 1500000,
    /* It aims at this much work after each pause, ten times what waking up costs. */
    PROGRESS_WORK_NANOSECONDS = 250000,
    /* A call of MPI that returns sooner found nothing to do. So many in a row end its work. */
    PROGRESS_IDLE_NANOSECONDS = 4000,
    PROGRESS_IDLE_CALLS = 2,
    /* It pauses after so many calls in any case, so that it can never spin. */
    PROGRESS_BURST = 64,
    /* A line of this length is worth a message of its own, if that spares packing it. */
    LONG_LINE = 64 * KIB,
    /* A started plan's rounds give each rank a message of about this size. */
    STARTED_MESSAGE = 512 * KIB,
    /* So much fills a socket's buffer. A longer transfer needs MPI's attention in any case, and is
     * started in long messages, which MPI copies less often than eager ones. */
    BULK_TRANSFER = 4 * MIB,
    /* A buffer of up to this size is kept for the next started plan or assembly. */
    LARGEST_SPARE_BUFFER = 16 * MIB,
    /* A neighbour's MPI reads a message of this size straight from the sender's buffer. */
    MPI_READS_IN_PLACE_FROM = 16 * KIB
};

/* ---- Rounds: bench/copies, and bench/scale for many ranks ---- */

enum {
    /* On a node, a round should stay in the cache. A modest load is still cut into a few, so that
     * packing and unpacking overlap. */
    NODE_ROUND = 512 * KIB,
    LEAST_NODE_ROUND = 64 * KIB,
    PIPELINE_DEPTH = 4,
    /* Between nodes, a round grows with the ranks, so that its messages are not tiny. Where
     * they are cut into eager ones anyway, a smaller round leaves the link idle for less time at
     * the start and at the end. */
    LEAST_MESSAGE = 64 * KIB,
    LEAST_RDMA_ROUND = MIB,
    LEAST_EAGER_ROUND = 512 * KIB,
    LARGEST_ROUND = 256 * MIB,
    /* Uneven chunks make a round up to so many times its usual size, which the buffers allow for.
     */
    ROUND_HEADROOM = 3,
    /* A transfer is thin if it gets less of a round than each of so many equal ones would. */
    MOST_EVEN_TRANSFERS = 128,
    /* So many of a batch's long moves are under way at a time, to keep all ranks busy. */
    MOST_SECTIONS = 16,
    /* The columns in a chunk: enough for long reads in a transpose, and to share the work of
     * listing the runs where the rows are dealt in fine blocks. */
    TRANSPOSED_CHUNK_WIDTH = 128,
    FINE_CHUNK_WIDTH = 8,
    FINE_BLOCK = KIB,
    /* The scratch limit is divided by these: each of three tiles takes up to a sixteenth, the
     * temporary a quarter, and the buffers 15/32, which is five rounds at three times their usual
     * size. */
    TILE_DIVISOR = 16,
    TEMPORARY_DIVISOR = 4,
    ROUND_DIVISOR = 32
};

/* ---- Routes and the plan cache: bench/scale, and bench/linalg for the cache ---- */

enum {
    /* Moves of so many bytes a rank cost latency rather than bandwidth. */
    SMALL_SHARE = 16 * KIB,
    /* Among so few, one round of messages still beats recursive doubling. */
    FEW_CONTRIBUTORS = 4,
    /* Slabs are whole columns, which are contiguous, if there are so many for each. */
    COLUMNS_IN_A_SLAB = 8,
    /* A blocked factorisation meets a few dozen plans at a time. */
    CACHED_PLANS = 128,
    CACHED_BYTES = 8 * MIB,
    /* A map keeps so many plans with buffers: a gather and a scatter, for two types. */
    CACHED_PLANS_WITH_BUFFERS = 4
};

/* Between two ways with about the same load, the simpler is taken. */
static inline bool clearly_exceeds(int64_t load, int64_t other)
{
    return load / 3 * 2 > other;
}

/* ---- Direct transfers: bench/copies and bench/collectives on plait's arrays ---- */

enum {
    /* Below this, the control messages that set a direct transfer up cost more than it saves. */
    DIRECT_FROM = 16 * KIB,
    /* The hardware prefetches within blocks of this size, but not across the gaps between them. */
    PREFETCHED_BLOCK = 4 * KIB,
    /* Ranks that write blocks of this size into one array do not fight over its cache lines. */
    LONG_BLOCK = 16 * KIB
};

/* ---- Threads: bench/copies with OMP_NUM_THREADS ---- */

enum {
    /* Waking the threads takes as long as moving a few tens of kilobytes. */
    THREADED_FROM = 128 * KIB,
    LEAST_FOR_A_THREAD = 64 * KIB,
    /* Threads divide an axis that has so many lines for each, so that their parts are nearly equal.
     */
    LINES_FOR_A_THREAD = 4,
    /* There are no more threads than the scratch limit has room for tiles of this size. */
    LEAST_THREAD_TILE = 16 * KIB
};

/* ---- Local moves: bench/shapes, and bench/maps for index lists ---- */

enum {
    /* From this size on, a target would not stay in the cache, and is written past it. */
    STREAMED_TARGET = 6 * MIB,
    /* The same for the messages of a start, whose source takes as much of the cache again. */
    STREAMED_SENDS = STREAMED_TARGET / 2,
    /* A tile for converting and scaling stays in the first cache, and one for transposing in the
     * second. One for putting pieces together is as large as pays. */
    PLAIN_TILE = 8 * KIB,
    INDEXED_TILE = 16 * KIB,
    TRANSPOSED_TILE = 64 * KIB,
    LARGEST_TILE = 256 * KIB,
    TRANSPOSED_SIDE = 64, /* elements */
    /* Larger elements fill cache lines by themselves, so a tile would only copy them twice. */
    LARGEST_TILED_ELEMENT = 256,
    /* A tile ends with a run of so many elements, which then needs no gathering. Across a
     * transpose it must also have two cache lines, or squares would not fit. */
    LONG_RUN = 256,
    LONG_RUN_ACROSS = 32,
    /* Runs below this size are not worth taking one by one. */
    SHORT_RUN = 96,
    /* Runs below this size are shuffled, and so are short ones into this much of a streamed target.
     */
    TINY_RUN = 4,
    LARGE_SHUFFLE = 128 * KIB,
    /* They must start at most so many short runs apart, and a line must have so many. The table has
     * at least so many windows, and must be used so many times. */
    SHUFFLED_SPACING = 2,
    SHUFFLED_STRETCHES = 32,
    FEWEST_SHUFFLED_WINDOWS = 8,
    SHUFFLE_TABLE_USES = 16,
    /* Strided passes over this much memory all find it in the first cache. */
    FIRST_CACHE_SPAN = 4 * KIB,
    /* In a patch of up to this size, the order in which memory is walked does not matter. */
    SMALL_PATCH = 32 * KIB,
    /* Groups of lines up to this size are moved one line of each at a time, in fewer calls. */
    SMALL_GROUP = KIB,
    /* Along the edge of a trapezoid, about half so many entries of a column travel in vain. */
    STRIP_WIDTH = 32,
    /* With fewer entries in a run on average, an offset for each entry is faster. */
    SHORTEST_RUNS = 8,
    /* Runs and sparse entries within this distance are moved best without prefetching. In a loop
     * over unordered ones the processor runs far ahead by itself, the more so for single numbers.
     */
    UNPREFETCHED_SPAN = MIB,
    UNPREFETCHED_WIDE = 4 * MIB,
    UNPREFETCHED_NUMBERS = 10 * MIB,
    /* A list with more bytes than this for each entry fetches only its own entries. */
    WIDEST_SWEEP = 128,
    /* A rising list that reads one in so many slots from memory fetches all, this far ahead. */
    SPARSEST_SWEPT = 3,
    SWEEP_AHEAD = 16 * KIB,
    /* So many short columns are worth streaming together. */
    FEWEST_COLLECTED = 128
};

/* Each thread has as much of the cache as a rank would. */
static inline int64_t streamed_from(int threads)
{
    return STREAMED_TARGET * (int64_t)threads;
}

/* ---- Kernels: bench/shapes, and bench/maps for index lists ---- */

enum {
    /* A shorter stretch has too few whole cache lines to be streamed by itself. */
    STREAMED_STRETCH = KIB,
    /* The hardware follows longer stretches; shorter ones are prefetched this far ahead. */
    PREFETCH_BELOW = 2 * KIB,
    PREFETCH_DISTANCE = 4 * KIB,
    MOST_LINES_AHEAD = 16,
    /* The gaps between them are fetched too, up to so many times a stretch's length. */
    SPARSEST_PREFETCHED = 4,
    /* A transpose prefetches this far in each source line. When it streams, it writes so much of
     * each target line at a time, keeps so many of those open, and prefetches so much of its
     * source. */
    TRANSPOSE_PREFETCH = 2 * CACHE_LINE,
    STRIP_BYTES = 2 * CACHE_LINE,
    MOST_OPEN_LINES = 160,
    STRIP_PREFETCH = 4 * KIB,
    /* Following a list prefetches so many entries or runs, and so much of what is read in order. */
    SLOTS_AHEAD = 32,
    RUNS_AHEAD = 16,
    BYTES_AHEAD = 6 * KIB,
    /* So many entries are prefetched at a time, which keeps that out of the loop that moves them.
     * More than so many bytes of wide ones would stall it. */
    SLOTS_IN_A_BATCH = 32,
    BYTES_IN_A_BATCH = 768,
    /* After this much of a run, the hardware follows it by itself. */
    RUN_HEAD = KIB,
    /* Listed runs are streamed from this size on; shorter ones are collected into this many bytes.
     */
    STREAMED_RUN = 256,
    COLLECTED = 512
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
    FAR_SAMPLES = 4,
    /* A shorter message to a far reader does not make up for the wait until it has reached memory.
     */
    STREAMED_MESSAGE = 1536,
    /* Unpacking up to this much from memory would end before the hardware had learnt to prefetch.
     */
    PREFETCHED_MESSAGE = 64 * KIB
};

/* ---- Mailboxes: bench/maps, started ---- */

enum {
    /* Up to this load, a started plan within a node has one round, and so can use mailboxes. Beyond
     * it the data is not in the cache, and MPI's slower copy counts for less. */
    MAILBOX_ROUND = 4 * MIB,
    /* The halos of a hundred fields fit, or one such round. Further plans use MPI. */
    MAILBOXES_OF_A_RANK = 17 * MIB,
    /* A plan takes whole pages, so that the list of claims stays short. */
    MAILBOX_GRAIN = 4 * KIB
};

/* ---- Allocating: bench/copies on plait's own arrays ---- */

enum {
    /* From this size on, private memory comes straight from the system, which zeroes it lazily. */
    MAPPED_FROM = MIB,
    /* A context's workspace grows in steps of this size, so that similar plans share it. */
    WORKSPACE_GRAIN = 16 * KIB,
    /* Asking the system what is free takes longer than allocating a smaller share or buffer. */
    SHARE_CHECKED_FROM = 16 * MIB,
    BUFFER_CHECKED_FROM = 64 * MIB,
    /* Below this size, a trip through the shared buffers costs less than reaching into an array. */
    SHARED_FROM = 32 * KIB,
    /* Allocations that are too small for a huge page share an arena of at most this size. */
    LARGEST_SHARED_BLOCK = MIB,
    SHARED_ARENA = 8 * MIB,
    /* Between moves, so many of the neighbours' arenas stay mapped: 16 arrays on 256 ranks. */
    KEPT_MAPPINGS = 4096,
    /* They may take one part in so many of what `ulimit -v` allows. */
    KEPT_ADDRESS_DIVISOR = 8
};

/* ---- Files: bench/io ---- */

enum {
    /* Large enough for a disk, and small enough to stay in the cache from the copy to the write. */
    SLAB_BYTES = MIB,
    /* A share is read or written in place unless its runs are shorter, which file systems serve
     * poorly. Longer requests are cut, so that the disk starts early. */
    SHORTEST_MEAN_RUN = 128 * KIB,
    LONGEST_REQUEST = 4 * MIB
};

/* ---- Making maps: bench/maps and bench/particles ---- */

enum {
    /* Requests are sorted by blocks of so many bits' slots, from so many entries and slots on. A
     * block fits the first cache, unless the second could then not hold a few lines of each. */
    BLOCK_BITS = 11,
    BLOCKED_FROM = 448 * KIB,
    MOST_REQUEST_BLOCKS = 1024,
    /* With more slots for each entry, no cache line is used twice. Longer runs use the cache well
     * as they are. */
    SPARSEST_BLOCKED = 8,
    SHORTEST_UNBLOCKED = 8,
    /* Skipping the leaves that are their own roots pays if they are over one in so many. */
    FEW_STATIONARY = 8,
    /* The blocks of the temporary through which a matrix is permuted: long enough to copy quickly.
     */
    PERMUTED_BLOCK = 64,
    /* With more than one entry in so many, listing them one by one is slower than by masks. */
    DENSE_LEAVERS = 4,
    /* Finding fewer entries of a block one by one costs less than a mask. */
    FEWEST_COMPARED = 3
};

/* ---- Assemblies: bench/assembly ---- */

enum {
    /* A block of up to so many entries goes entry by entry. Ranges make cheaper sub-blocks. */
    SMALL_AREA = 256,
    SMALL_AREA_OF_RANGES = 64,
    /* So many blocks after a scattered one are taken to be scattered too. */
    SCATTERED_PAUSE = 16,
    /* A sum is fetched so many entries before its turn, unless the keys rise by so little meanwhile
     * that the hardware does that. */
    SUMS_AHEAD = 32,
    FOLLOWED_ADVANCE = 64
};

#endif
