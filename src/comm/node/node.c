#include "comm/node/node.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHANNEL_DEPTH = 8, KEPT_MAPPINGS = 32, PAGE = 4 * KIB };

/* So much of all slots together outlasts a core's own cache, and takes little of the shared one. */
enum { RING_BYTES = 512 * KIB };

/* Taking a line back lasts up to 50 ns through a shared cache, and 100 ns or more from a distant
 * one or from memory. Taking near for far costs a third; the opposite triples the time. */
enum { FAR_NANOSECONDS = 65, TIMED_EVERY = 4, FULL_DISTANCE = 4 };

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "a lock would not be shared between processes");

typedef struct letter {
    alignas(CACHE_LINE) _Atomic uint64_t number; /* counts from 1 */
    byte text[NOTE_BYTES];
} letter;

/* A rank's file starts with its slots, then a receipt for each neighbour, then their letters. The
 * receipts stand apart, so that writing letters does not prefetch them. */
typedef struct receipt {
    alignas(2 * CACHE_LINE) _Atomic uint64_t taken;
} receipt;

typedef struct channel {
    receipt *receipt;
    letter *letters; /* CHANNEL_DEPTH of them */
} channel;

struct neighbour {
    file_address address;
    extent head;
    channel out, in;
    uint64_t sent, taken;
    uint64_t seen_taken;            /* of `out`, to spare most looks at the peer's cache line */
    uint64_t lent[NODE_SLOTS];      /* the last note about each slot */
    extent mappings[KEPT_MAPPINGS]; /* the latest first */
};

static int64_t head_bytes(const node *self)
{
    return NODE_SLOTS * self->slot_bytes +
           self->size * (int64_t)(sizeof(receipt) + CHANNEL_DEPTH * sizeof(letter));
}

static channel channel_in(const node *self, int owner, int sender)
{
    receipt *const receipts =
        (void *)(self->neighbours[owner].head.data + NODE_SLOTS * self->slot_bytes);
    letter *const letters = (void *)(receipts + self->size);
    return (channel){receipts + sender, letters + sender * CHANNEL_DEPTH};
}

bool plait_node_open(node *self, int size, int me, int64_t slot_bytes, waiter *patience)
{
    *self = (node){.size = size, .me = me, .slot_bytes = slot_bytes, .waiter = patience};
    if (!plait_file_open(&self->file))
        return false;
    self->neighbours = calloc((size_t)size, sizeof *self->neighbours);
    if (!self->neighbours)
        return false;
    self->neighbours[me].head = plait_file_grow(&self->file, head_bytes(self));
    return self->neighbours[me].head.data != NULL;
}

bool plait_node_meet(node *self, int who, file_address address)
{
    neighbour *const other = &self->neighbours[who];
    other->address = address;
    other->head = plait_file_map(address, 0, head_bytes(self));
    if (!other->head.data)
        return false;
    other->out = channel_in(self, who, self->me);
    other->in = channel_in(self, self->me, who);
    return true;
}

/* Neighbours may still be reading the slots; their own mappings keep those alive. */
void plait_node_leave(node *self)
{
    for (int who = 0; self->neighbours && who < self->size; who++) {
        plait_extent_release(&self->neighbours[who].head);
        for (int i = 0; i < KEPT_MAPPINGS; i++)
            plait_extent_release(&self->neighbours[who].mappings[i]);
    }
    free(self->neighbours);
    plait_file_close(&self->file);
    *self = (node){.size = 1, .file = self->file};
}

static plait_status wait_until_taken(node *self, neighbour *other, uint64_t number)
{
    if (other->seen_taken >= number)
        return PLAIT_OK;
    TRY(plait_wait_counter(self->waiter, &other->out.receipt->taken, number));
    other->seen_taken = atomic_load_explicit(&other->out.receipt->taken, memory_order_acquire);
    return PLAIT_OK;
}

plait_status plait_note_send(node *self, int to, const void *note, size_t bytes)
{
    neighbour *const other = &self->neighbours[to];
    if (other->sent >= CHANNEL_DEPTH)
        TRY(wait_until_taken(self, other, other->sent - CHANNEL_DEPTH + 1));
    letter *const next = &other->out.letters[other->sent % CHANNEL_DEPTH];
    memcpy(next->text, note, bytes);
    atomic_store_explicit(&next->number, ++other->sent, memory_order_release);
    return PLAIT_OK;
}

plait_status plait_note_read(node *self, int from, void *note, size_t bytes)
{
    const neighbour *const other = &self->neighbours[from];
    const letter *const next = &other->in.letters[other->taken % CHANNEL_DEPTH];
    TRY(plait_wait_counter(self->waiter, &next->number, other->taken + 1));
    memcpy(note, next->text, bytes);
    return PLAIT_OK;
}

void plait_note_take(node *self, int from)
{
    neighbour *const other = &self->neighbours[from];
    atomic_store_explicit(&other->in.receipt->taken, ++other->taken, memory_order_release);
}

plait_status plait_note_receive(node *self, int from, void *note, size_t bytes)
{
    TRY(plait_note_read(self, from, note, bytes));
    plait_note_take(self, from);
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

/* Prefetching does not reach the first line of a page. Another line brings the page into the TLB
 * beforehand, and a second write shows what the timing itself costs. */
bool plait_node_is_far(node *self, byte *room, int64_t bytes)
{
    if (++self->questions % TIMED_EVERY == 0) {
        if (bytes >= 2L * PAGE)
            room += -(uintptr_t)room % PAGE;
        time_a_write(room + min64(bytes, PAGE) / 2 / CACHE_LINE * CACHE_LINE);
        const int64_t taking = time_a_write(room);
        const bool slow = taking - time_a_write(room) >= FAR_NANOSECONDS;
        self->distance = (int)clamp64(self->distance + (slow ? 1 : -1), 0, FULL_DISTANCE);
    }
    return self->distance > FULL_DISTANCE / 2;
}

/* Lines that a reader still has in its own cache are slow to take back. So claims move on through
 * the slot, and come back when the lines have sunk to the cache that both share. */
plait_status plait_slot_claim(node *self, int64_t bytes, byte **room)
{
    self->slot = (self->slot + 1) % NODE_SLOTS;
    for (int who = 0; who < self->size; who++)
        TRY(wait_until_taken(self, &self->neighbours[who], self->neighbours[who].lent[self->slot]));
    int64_t *const used = &self->used[self->slot];
    const int64_t start = bytes >= PAGE && *used + bytes <= RING_BYTES ? *used : 0;
    *used = round_up(start + bytes, PAGE);
    *room = self->neighbours[self->me].head.data + self->slot * self->slot_bytes + start;
    return PLAIT_OK;
}

typedef struct loan {
    int64_t offset, streamed;
} loan;

plait_status plait_slot_lend(node *self, int to, const byte *data, bool streamed)
{
    const loan offered = {data - self->neighbours[self->me].head.data, streamed};
    TRY(plait_note_send(self, to, &offered, sizeof offered));
    self->neighbours[to].lent[self->slot] = self->neighbours[to].sent;
    return PLAIT_OK;
}

plait_status plait_slot_borrow(node *self, int from, byte **data, bool *streamed)
{
    loan offered;
    TRY(plait_note_read(self, from, &offered, sizeof offered));
    *data = self->neighbours[from].head.data + offered.offset;
    *streamed = offered.streamed;
    return PLAIT_OK;
}

byte *plait_node_reach(node *self, int who, int64_t offset, int64_t bytes)
{
    extent *const kept = self->neighbours[who].mappings;
    int i = 0;
    while (i < KEPT_MAPPINGS - 1 && kept[i].data && kept[i].offset != offset)
        i++;
    if (!kept[i].data || kept[i].offset != offset) {
        plait_extent_release(&kept[i]);
        kept[i] = plait_file_map(self->neighbours[who].address, offset, bytes);
    }
    const extent found = kept[i];
    if (found.data) {
        memmove(kept + 1, kept, (size_t)i * sizeof *kept);
        kept[0] = found;
    }
    return found.data;
}
