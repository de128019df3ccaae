#include "comm/node/channel.h"

#include "base/tuning.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE = 4 * KIB, NO_PAYLOAD = -1, STAMP = 1024 };

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "a lock would not be shared between processes");

/* A short message touches only the first of its two cache lines. Its stamp is its number, from 1,
 * times STAMP, plus the last digit in that base of what its sender has acknowledged. So ranks that
 * answer each other need not look at the counters. */
typedef struct control_message {
    alignas(2 * CACHE_LINE) _Atomic uint64_t stamp;
    int32_t tag;
    /* Twice its offset in the sender's memory, plus 1 if it was streamed; or NO_PAYLOAD. */
    int32_t payload;
    byte text[CONTROL_BYTES];
} control_message;

/* A rank's memory starts with its buffers, then a counter for each neighbour, then their messages.
 * The counters stand apart, so that writing messages does not prefetch them. */
typedef struct counter {
    alignas(2 * CACHE_LINE) _Atomic uint64_t acknowledged;
} counter;

typedef struct queue {
    counter *counter;
    control_message *messages; /* CHANNEL_DEPTH of them */
} queue;

typedef struct channel {
    byte *memory; /* the neighbour's */
    int rank;
    queue out, in;
    uint64_t sent, received, returned;
    bool reading_payload;              /* so nothing is acknowledged for now */
    uint64_t acknowledged;             /* of `out`, to spare most looks at the peer's cache line */
    uint64_t last_use[SHARED_BUFFERS]; /* the last message about each buffer */
} channel;

int64_t plait_channels_bytes(int size, int64_t buffer_bytes)
{
    return SHARED_BUFFERS * buffer_bytes +
           size * (int64_t)(sizeof(counter) + CHANNEL_DEPTH * sizeof(control_message));
}

bool plait_channels_open(channels *self, int size, int me, int64_t buffer_bytes, waiter *waiting)
{
    *self = (channels){size, me, calloc((size_t)size, sizeof(channel)), waiting,
                       .buffer_bytes = buffer_bytes};
    return self->with != NULL;
}

static queue queue_of(const channels *self, int receiver, int sender)
{
    counter *const counters =
        (void *)(self->with[receiver].memory + SHARED_BUFFERS * self->buffer_bytes);
    control_message *const messages = (void *)(counters + self->size);
    return (queue){counters + sender, messages + sender * CHANNEL_DEPTH};
}

void plait_channels_connect(channels *self, int who, int rank, byte *memory)
{
    channel *const other = &self->with[who];
    other->rank = rank;
    other->memory = memory;
    other->out = queue_of(self, who, self->me);
    other->in = queue_of(self, self->me, who);
}

void plait_channels_close(channels *self)
{
    free(self->with);
    *self = (channels){0};
}

/* ---- Control messages ---- */

static uint64_t number_of(const control_message *message)
{
    return atomic_load_explicit(&message->stamp, memory_order_acquire) / STAMP;
}

/* A neighbour acknowledges all messages of one call before it sends any of the next. The tags of a
 * one-shot call count as one. */
static bool runs_another_plan(const void *neighbour)
{
    const channel *const other = neighbour;
    const control_message *const theirs = &other->in.messages[other->received % CHANNEL_DEPTH];
    if (number_of(theirs) != other->received + 1)
        return false;
    const uint64_t oldest =
        atomic_load_explicit(&other->out.counter->acknowledged, memory_order_acquire);
    const int32_t own = other->out.messages[oldest % CHANNEL_DEPTH].tag;
    const bool one_shot = (own == TAG_AGREE || own == TAG_RUN) &&
                          (theirs->tag == TAG_AGREE || theirs->tag == TAG_RUN);
    return oldest < other->sent && own != theirs->tag && !one_shot;
}

static plait_status wait_until_acknowledged(channels *self, channel *other, uint64_t number)
{
    if (other->acknowledged >= number)
        return PLAIT_OK;
    const _Atomic uint64_t *const shared = &other->out.counter->acknowledged;
    TRY(plait_wait_counter(self->waiter,
                           &(counter_goal){shared, number, runs_another_plan, other}));
    other->acknowledged = atomic_load_explicit(shared, memory_order_acquire);
    return PLAIT_OK;
}

/* Starts to fetch cache lines that a neighbour has read, so that writing them need not wait. */
static inline void prefetch_for_writing(const void *data, int64_t bytes)
{
    for (const byte *line = data; line < (const byte *)data + bytes; line += CACHE_LINE)
#ifdef __x86_64__ /* where the built-in would only read, unless the compiler is told the CPU */
        __asm__ volatile("prefetchw %0" : : "m"(*line));
#else
        __builtin_prefetch(line, 1);
#endif
}

plait_status plait_control_send(channels *self, int to, int tag, const void *message, size_t bytes,
                                payload carried)
{
    channel *const other = &self->with[to];
    if (other->sent >= CHANNEL_DEPTH)
        TRY(wait_until_acknowledged(self, other, other->sent - CHANNEL_DEPTH + 1));
    control_message *const next = &other->out.messages[other->sent++ % CHANNEL_DEPTH];
    next->tag = tag;
    next->payload = NO_PAYLOAD;
    if (carried.data) {
        next->payload =
            (int32_t)(2 * (carried.data - self->with[self->me].memory) + carried.streamed);
        other->last_use[self->claimed] = other->sent;
    }
    if (bytes > 0)
        memcpy(next->text, message, bytes);
    atomic_store_explicit(&next->stamp, other->sent * STAMP + other->returned % STAMP,
                          memory_order_release);
    prefetch_for_writing(&other->out.messages[other->sent % CHANNEL_DEPTH], CACHE_LINE);
    return PLAIT_OK;
}

typedef struct awaited_message {
    const channels *all;
    const channel *from;
    int tag;
} awaited_message;

/* A neighbour that has rightly gone on to start the plan has sent the message before. */
static bool has_started_instead(const void *message)
{
    const awaited_message *const self = message;
    const channel *const other = self->from;
    return self->tag >= TAG_FIRST_PLAN &&
           plait_has_arrived(self->all->waiter, other->rank, self->tag + MODE_TAG) &&
           number_of(&other->in.messages[(other->received - 1) % CHANNEL_DEPTH]) < other->received;
}

plait_status plait_control_receive(channels *self, int from, int tag, void *message, size_t bytes,
                                   payload *arrived)
{
    channel *const other = &self->with[from];
    const control_message *const next = &other->in.messages[other->received % CHANNEL_DEPTH];
    TRY(plait_wait_counter(self->waiter, &(counter_goal){&next->stamp, ++other->received * STAMP,
                                                         has_started_instead,
                                                         &(awaited_message){self, other, tag}}));
    if (next->tag != tag)
        return plait_abort(self->waiter);
    /* The message is from this round or the next, so it lags by far less than STAMP. */
    const uint64_t lag =
        (other->sent - atomic_load_explicit(&next->stamp, memory_order_relaxed)) % STAMP;
    if (other->sent - lag > other->acknowledged)
        other->acknowledged = other->sent - lag;
    if (bytes > 0)
        memcpy(message, next->text, bytes);
    if (arrived && next->payload != NO_PAYLOAD) {
        *arrived = (payload){other->memory + next->payload / 2, next->payload % 2};
        other->reading_payload = true;
    }
    if (!other->reading_payload)
        plait_buffer_return(self, from);
    return PLAIT_OK;
}

/* ---- Shared buffers ---- */

void plait_buffer_return(channels *self, int from)
{
    channel *const other = &self->with[from];
    other->reading_payload = false;
    other->returned = other->received;
    atomic_store_explicit(&other->in.counter->acknowledged, other->received, memory_order_release);
}

/* Cache lines that a reader still has in its own cache are slow to take back. So claims move on
 * through the buffer, and come back when those have sunk to the cache that both share. */
plait_status plait_buffer_claim(channels *self, int64_t bytes, byte **room)
{
    self->claimed = (self->claimed + 1) % SHARED_BUFFERS;
    for (channel *each = self->with; each < self->with + self->size; each++)
        TRY(wait_until_acknowledged(self, each, each->last_use[self->claimed]));
    int64_t *const used = &self->used[self->claimed];
    const int64_t start = bytes >= PAGE && *used + bytes <= SHARED_RING ? *used : 0;
    *used = round_up(start + bytes, PAGE);
    byte *const buffers = self->with[self->me].memory;
    *room = buffers + self->claimed * self->buffer_bytes + start;
    if (bytes < STREAMED_MESSAGE) /* the next claim is likely to be of the same kind */
        prefetch_for_writing(buffers + (self->claimed + 1) % SHARED_BUFFERS * self->buffer_bytes,
                             bytes);
    return PLAIT_OK;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static int64_t time_a_write(void *line)
{
    const int64_t start = nanoseconds();
    atomic_exchange((_Atomic int64_t *)line, start);
    return nanoseconds() - start;
}

/* Prefetching does not reach the first cache line of a page. Another one brings the page into the
 * TLB beforehand, and a second write shows what the timing itself costs. */
bool plait_readers_are_far(channels *self, byte *room, int64_t bytes)
{
    if (++self->questions % FAR_TIMED_EVERY == 0) {
        if (bytes >= 2L * PAGE)
            room += -(uintptr_t)room % PAGE;
        time_a_write(room + min64(bytes, PAGE) / 2 / CACHE_LINE * CACHE_LINE);
        const int64_t taking = time_a_write(room);
        const bool slow = taking - time_a_write(room) >= FAR_NANOSECONDS;
        self->distance = (int)clamp64(self->distance + (slow ? 1 : -1), 0, FAR_SAMPLES);
    }
    return self->distance > FAR_SAMPLES / 2;
}
