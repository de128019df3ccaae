/*
 * The allocator for a rank's shared file. The file is mapped in arenas, here and by neighbours.
 * A large allocation is an arena of its own. Small ones are blocks of an arena that they share,
 * since a process may have only so many mappings.
 */
#ifndef PLAIT_SHARED_HEAP_H
#define PLAIT_SHARED_HEAP_H

#include "base/processors.h"
#include "comm/node/shared_file.h"

/* Where some data lies in a rank's file. */
typedef struct shared_address {
    int64_t offset, bytes; /* of the arena; no bytes if the data is not in shared memory */
    int64_t start;         /* of the data, within the arena */
} shared_address;

enum { LOGGED_RELEASES = 60 };

/* The latest arenas that are gone, for neighbours to read, who then unmap them too. */
typedef struct release_log {
    _Atomic int64_t count;
    _Atomic int64_t offsets[LOGGED_RELEASES]; /* a ring */
} release_log;

typedef struct shared_heap {
    shared_file file;
    page_placement placement;
    release_log *log;     /* in shared memory */
    struct arena *arenas; /* by increasing address */
    int count, room;
    struct shared_heap *next; /* of all that are open in the process */
} shared_heap;

/* Returns false if there is no file. The heap must be closed either way, and may not move. */
bool plait_heap_open(shared_heap *self, page_placement placement);
void plait_heap_close(shared_heap *self);

/* Zeroed memory, aligned to a page. On failure, data is NULL. */
memory_block plait_heap_allocate(shared_heap *self, int64_t bytes);
void plait_heap_free(shared_heap *self, memory_block memory);

/* The address of data that neighbours are about to reach. */
shared_address plait_heap_find(const shared_heap *self, const void *data);

#endif
