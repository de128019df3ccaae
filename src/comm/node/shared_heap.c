#include "comm/node/shared_heap.h"

#include "base/process_lock.h"
#include "base/tuning.h"
#include "comm/node/sorted_list.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BLOCKS = 64 };

typedef struct arena {
    memory_block mapped;
    int64_t block_bytes;
    uint64_t used, unused; /* a bit for each block; one that cannot be zeroed again is in neither */
    bool awaits_touch;     /* the program's threads may still be placing its pages */
} arena;

/* ---- Forks ---- */

/* This list and the lists of arenas change only under the process's lock. */
static shared_heap *heaps;

/* Shared mappings stay shared in a child, where writing to an array or freeing it would change the
 * parent's. */
static void detach_child(void)
{
    for (shared_heap *heap = heaps; heap; heap = heap->next) {
        for (int i = 0; heap->file.address.descriptor >= 0 && i < heap->count; i++)
            plait_file_make_private(&heap->file, heap->arenas[i].mapped);
        plait_file_close(&heap->file);
    }
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, detach_child);
}

bool plait_heap_open(shared_heap *self, page_placement placement)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    *self = (shared_heap){.placement = placement};
    const bool opened = plait_file_open(&self->file);
    plait_process_lock();
    self->next = heaps;
    heaps = self;
    plait_process_unlock();
    return opened;
}

void plait_heap_close(shared_heap *self)
{
    plait_process_lock();
    shared_heap **place = &heaps;
    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    plait_process_unlock();
    free(self->arenas);
    plait_file_close(&self->file);
}

/* ---- Arenas ---- */

/* How many arenas start at or before `data`. */
static int arenas_up_to(const shared_heap *self, const void *data)
{
    int low = 0;
    for (int high = self->count; low < high;) {
        const int middle = low + (high - low) / 2;
        if ((uintptr_t)self->arenas[middle].mapped.data <= (uintptr_t)data)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static arena *add_arena(shared_heap *self, int64_t block_bytes, int64_t blocks)
{
    arena *added = NULL;
    plait_process_lock();
    arena *const all = with_room_for_one(self->arenas, self->count, &self->room, sizeof *all);
    self->arenas = all ? all : self->arenas;
    const memory_block mapped =
        all ? plait_file_grow(&self->file, blocks * block_bytes) : (memory_block){0};
    if (mapped.data) {
        added = insert_at(all, &self->count, arenas_up_to(self, mapped.data), sizeof *all);
        *added =
            (arena){mapped, block_bytes, .unused = UINT64_MAX >> (unsigned)(MOST_BLOCKS - blocks)};
    }
    plait_process_unlock();
    return added;
}

static void remove_arena(shared_heap *self, arena *gone)
{
    memory_block mapped = gone->mapped;
    if (plait_file_discard(&self->file, mapped)) {
        const int64_t count = self->log->count;
        self->log->offsets[count % LOGGED_RELEASES] = mapped.offset;
        self->log->count = count + 1;
    }
    plait_process_lock();
    memmove(gone, gone + 1, (size_t)(self->arenas + --self->count - gone) * sizeof *gone);
    plait_process_unlock();
    plait_file_unmap(&mapped);
}

/* Blocks are powers of two. That wastes only addresses, since each takes just the pages it needs.
 */
static arena *arena_for(shared_heap *self, int64_t bytes)
{
    if (bytes > LARGEST_SHARED_BLOCK)
        return add_arena(self, bytes, 1);
    int64_t block_bytes = sysconf(_SC_PAGESIZE);
    while (block_bytes < bytes)
        block_bytes *= 2;
    for (int i = 0; i < self->count; i++)
        if (self->arenas[i].unused && self->arenas[i].block_bytes == block_bytes)
            return &self->arenas[i];
    return add_arena(self, block_bytes, clamp64(SHARED_ARENA / block_bytes, 1, MOST_BLOCKS));
}

/* ---- Allocations ---- */

/* A huge page would lie on one NUMA node, whatever the program's policy says. */
static bool commit(const shared_heap *self, memory_block part)
{
    if (self->placement != PAGES_INTERLEAVED)
        plait_file_use_huge_pages(&self->file, part);
    return plait_file_reserve(&self->file, part);
}

memory_block plait_heap_allocate(shared_heap *self, int64_t bytes)
{
    const int64_t size = round_up(bytes, sysconf(_SC_PAGESIZE));
    const bool by_touch = self->placement == PAGES_BY_FIRST_TOUCH && size > LARGEST_SHARED_BLOCK;
    arena *const within = by_touch && self->file.must_reserve ? NULL : arena_for(self, size);
    if (!within)
        return (memory_block){0};
    const unsigned block = (unsigned)__builtin_ctzll(within->unused);
    within->unused &= ~(UINT64_C(1) << block);
    within->used |= UINT64_C(1) << block;
    within->awaits_touch = by_touch;
    const int64_t start = block * within->block_bytes;
    const memory_block memory = {within->mapped.data + start, within->mapped.offset + start, size};
    if (by_touch || commit(self, memory))
        return memory;
    plait_heap_free(self, memory);
    return (memory_block){0};
}

static uint64_t block_at(const arena *within, int64_t start)
{
    return start < within->block_bytes ? 1 : UINT64_C(1) << (unsigned)(start / within->block_bytes);
}

void plait_heap_free(shared_heap *self, memory_block memory)
{
    arena *const within = &self->arenas[arenas_up_to(self, memory.data) - 1];
    const uint64_t block = block_at(within, memory.data - within->mapped.data);
    within->used &= ~block;
    if (!within->used)
        remove_arena(self, within);
    else if (plait_file_discard(&self->file, memory))
        within->unused |= block;
}

shared_address plait_heap_find(const shared_heap *self, const void *data)
{
    const int count = arenas_up_to(self, data);
    if (count == 0)
        return (shared_address){0};
    arena *const within = &self->arenas[count - 1];
    const uintptr_t start = (uintptr_t)data - (uintptr_t)within->mapped.data;
    if (start >= (uintptr_t)within->mapped.bytes ||
        !(within->used & block_at(within, (int64_t)start)))
        return (shared_address){0};
    /* A page that a neighbour touched first would lie on the neighbour's NUMA node. */
    if (within->awaits_touch && !commit(self, within->mapped))
        return (shared_address){0};
    within->awaits_touch = false;
    return (shared_address){within->mapped.offset, within->mapped.bytes, (int64_t)start};
}
