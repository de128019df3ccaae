/* Stretches of memory that plait takes from the system. */
#ifndef PLAIT_MEMORY_BLOCK_H
#define PLAIT_MEMORY_BLOCK_H

#include "base/basics.h"

enum { HUGE_PAGE = 2 * MIB };

/* A mapped stretch of a file, or with offset -1, private memory. */
typedef struct memory_block {
    byte *data;
    int64_t offset, bytes;
} memory_block;

/* Zeroed private memory, aligned to a cache line. A large one costs nothing until it is touched.
 * On failure, data is NULL. */
memory_block plait_memory_block_private(int64_t bytes);
/* Makes private memory, or an empty block, larger. It keeps its contents, but may move. Returns
 * false, with the block as it was, on failure. */
bool plait_memory_block_grow(memory_block *part, int64_t bytes);
/* Keeps at most `bytes`, which is a multiple of MAPPED_FROM. */
void plait_memory_block_shorten(memory_block *part, int64_t bytes);
/* Frees private memory, and leaves the block empty. */
void plait_memory_block_release(memory_block *part);

#endif
