/*
 * Mapping a neighbour's arena costs a page fault for each page, so mappings are kept for later
 * moves. They hold no memory of their own, but they do use up the process's addresses and its count
 * of mappings. So they go when their arena does, and when there are too many.
 */
#include "comm/node/node.h"

#include "base/tuning.h"
#include "comm/node/sorted_list.h"

#include <stdlib.h>
#include <sys/resource.h>

typedef struct mapping {
    memory_block mapped;
    int64_t epoch; /* in which it was last reached */
} mapping;

struct neighbour {
    file_address address;
    memory_block head; /* of its file: its channels and buffers, release log and mailboxes */
    mapping *mappings; /* by increasing offset */
    int count, room;
    int64_t releases_seen;
};

static int64_t log_offset(const node *self)
{
    return round_up(plait_channels_bytes(self->size, self->channels.buffer_bytes), 2 * CACHE_LINE);
}

static int64_t mailbox_offset(const node *self)
{
    return round_up(log_offset(self) + (int64_t)sizeof(release_log), MAILBOX_GRAIN);
}

static int64_t head_bytes(const node *self)
{
    return mailbox_offset(self) + MAILBOXES_OF_A_RANK;
}

static memory_block part_of_head(const node *self, int64_t offset, int64_t bytes)
{
    const memory_block head = self->neighbours[self->me].head;
    return (memory_block){head.data + offset, head.offset + offset, bytes};
}

static release_log *log_of(const node *self, int who)
{
    return (void *)(self->neighbours[who].head.data + log_offset(self));
}

/* ---- Forgetting mappings ---- */

/* How many of the neighbour's mappings start before `offset`. */
static int mappings_before(const neighbour *other, int64_t offset)
{
    int low = 0;
    for (int high = other->count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (other->mappings[middle].mapped.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Unmaps those of the mappings [first, end) that were last reached before `stage`. */
static void unmap_range(node *self, neighbour *other, int first, int end, int64_t epoch)
{
    int kept = first;
    for (int i = first; i < other->count; i++) {
        mapping *const each = &other->mappings[i];
        if (i >= end || each->epoch >= epoch) {
            other->mappings[kept++] = *each;
            continue;
        }
        self->mappings--;
        self->mapped_bytes -= each->mapped.bytes;
        plait_file_unmap(&each->mapped);
    }
    other->count = kept;
}

static void unmap_older(node *self, int64_t epoch)
{
    for (int who = 0; self->mappings > 0 && who < self->size; who++)
        unmap_range(self, &self->neighbours[who], 0, self->neighbours[who].count, epoch);
}

static void unmap_released(node *self, int who)
{
    neighbour *const other = &self->neighbours[who];
    const release_log *const log = log_of(self, who);
    const int64_t first = other->releases_seen;
    const int64_t end = log->count;
    if (first == end)
        return;
    other->releases_seen = end;
    for (int64_t i = max64(first, end - LOGGED_RELEASES); i < end; i++) {
        const int64_t offset = log->offsets[i % LOGGED_RELEASES];
        unmap_range(self, other, mappings_before(other, offset), mappings_before(other, offset + 1),
                    self->epoch);
    }
    /* The ring has gone round, so any of the arenas may be gone. */
    if (log->count - first >= LOGGED_RELEASES)
        unmap_range(self, other, 0, other->count, self->epoch);
}

/* What `ulimit -v` allows, or INT64_MAX. */
static int64_t address_limit(void)
{
    struct rlimit limit;
    const bool limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return limited ? (int64_t)limit.rlim_cur : INT64_MAX;
}

static bool keeps_too_much(const node *self)
{
    return self->mappings > KEPT_MAPPINGS || self->mapped_bytes > self->most_mapped_bytes;
}

/* The buffers start on small pages, which cost nothing until they are used. Once they have been,
 * huge pages make them up to a tenth faster. */
static void review_buffers(node *self)
{
    const memory_block head = part_of_head(self, 0, mailbox_offset(self));
    const bool used = plait_file_resident_bytes(head) >= SHARED_RING;
    if (used && self->heap.placement != PAGES_INTERLEAVED)
        plait_file_use_huge_pages(&self->heap.file, head);
    self->next_review = used ? INT64_MAX : 2 * self->epoch;
}

void plait_node_release_reached(node *self)
{
    const int64_t ended = self->epoch++;
    if (self->size > 1 && ended >= self->next_review)
        review_buffers(self);
    if (self->mappings == 0)
        return;
    const int who = (int)((uint32_t)ended % (uint32_t)self->size);
    if (self->neighbours[who].count > 0)
        unmap_released(self, who);
    if (keeps_too_much(self))
        unmap_older(self, ended);
    if (keeps_too_much(self))
        unmap_older(self, self->epoch);
}

/* ---- Reaching ---- */

static mapping *map_arena(node *self, int who, shared_address where)
{
    neighbour *const other = &self->neighbours[who];
    unmap_released(self, who);
    mapping *const all =
        with_room_for_one(other->mappings, other->count, &other->room, sizeof *all);
    if (!all)
        return NULL;
    other->mappings = all;
    const memory_block mapped = plait_file_map(other->address, where.offset, where.bytes);
    if (!mapped.data)
        return NULL;
    self->mappings++;
    self->mapped_bytes += mapped.bytes;
    self->most_mapped_bytes = address_limit() / KEPT_ADDRESS_DIVISOR;
    mapping *const added =
        insert_at(all, &other->count, mappings_before(other, where.offset), sizeof *all);
    added->mapped = mapped;
    return added;
}

byte *plait_node_reach(node *self, int who, shared_address where)
{
    if (where.bytes == 0)
        return NULL;
    const neighbour *const other = &self->neighbours[who];
    const int index = mappings_before(other, where.offset);
    const bool known = index < other->count && other->mappings[index].mapped.offset == where.offset;
    mapping *const found = known ? &other->mappings[index] : map_arena(self, who, where);
    if (!found)
        return NULL;
    found->epoch = self->epoch;
    return found->mapped.data + where.start;
}

/* ---- The rank's own memory ---- */

memory_block plait_node_allocate(node *self, int64_t bytes)
{
    const bool share = self->size > 1 && bytes >= SHARED_FROM;
    const memory_block shared = share ? plait_heap_allocate(&self->heap, bytes) : (memory_block){0};
    return shared.data ? shared : plait_memory_block_private(bytes);
}

/* Neighbours free their shares of an array at about the same time, but may not have yet. Where
 * addresses are scarce, the program must not have to wait for them. */
void plait_node_free(node *self, memory_block *memory)
{
    if (memory->data && memory->offset >= 0)
        plait_heap_free(&self->heap, *memory);
    else
        plait_memory_block_release(memory);
    *memory = (memory_block){0};
    if (self->mappings > 0 && address_limit() < INT64_MAX)
        unmap_older(self, self->epoch);
    for (int who = 0; self->mappings > 0 && who < self->size; who++)
        if (self->neighbours[who].count > 0)
            unmap_released(self, who);
}

/* ---- Mailboxes ---- */

void plait_mailboxes_claim(node *self, int64_t bytes, mailbox_claim *claim)
{
    mailbox_claim **place = &self->mailboxes;
    int64_t offset = 0;
    bytes = round_up(bytes, MAILBOX_GRAIN);
    for (; *place && (*place)->offset < offset + bytes; place = &(*place)->next)
        offset = (*place)->offset + (*place)->bytes;
    const shared_file *const file = &self->heap.file;
    if (bytes > (MAILBOXES_OF_A_RANK - offset) / 2 ||
        (file->must_reserve &&
         !plait_file_reserve(file, part_of_head(self, mailbox_offset(self) + offset, bytes))))
        return;
    *claim = (mailbox_claim){offset, bytes, *place};
    *place = claim;
}

void plait_mailboxes_release(node *self, const mailbox_claim *claim)
{
    for (mailbox_claim **place = &self->mailboxes; claim->bytes > 0 && *place;
         place = &(*place)->next)
        if (*place == claim) {
            *place = claim->next;
            return;
        }
}

void *plait_mailboxes_at(const node *self, int who, int64_t offset)
{
    return self->neighbours[who].head.data + mailbox_offset(self) + offset;
}

/* ---- Joining and leaving ---- */

static bool connect(node *self, int who, int rank, memory_block head)
{
    self->neighbours[who].head = head;
    if (head.data)
        plait_channels_connect(&self->channels, who, rank, head.data);
    return head.data != NULL;
}

bool plait_node_open(node *self, int size, int me, int64_t buffer_bytes, page_placement placement,
                     waiter *waiting)
{
    *self = (node){.size = size, .me = me, .neighbours = calloc((size_t)size, sizeof(neighbour))};
    shared_file *const file = &self->heap.file;
    if (!self->neighbours || !plait_heap_open(&self->heap, placement) ||
        !plait_channels_open(&self->channels, size, me, buffer_bytes, waiting) ||
        !connect(self, me, MPI_PROC_NULL, plait_file_grow(file, head_bytes(self))))
        return false;
    self->heap.log = log_of(self, me);
    return !file->must_reserve ||
           plait_file_reserve(file, part_of_head(self, 0, mailbox_offset(self)));
}

bool plait_node_meet(node *self, int who, int rank, file_address address)
{
    self->neighbours[who].address = address;
    return connect(self, who, rank, plait_file_map(address, 0, head_bytes(self)));
}

/* Neighbours may still be reading the buffers; their own mappings keep those alive. */
void plait_node_leave(node *self)
{
    if (self->neighbours) {
        unmap_older(self, INT64_MAX);
        for (int who = 0; who < self->size; who++) {
            plait_file_unmap(&self->neighbours[who].head);
            free(self->neighbours[who].mappings);
        }
        free(self->neighbours);
        plait_channels_close(&self->channels);
        plait_heap_close(&self->heap);
    }
    *self = (node){.size = 1};
}
