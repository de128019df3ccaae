#include "base/memory_block.h"

#include "base/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

memory_block plait_memory_block_private(int64_t bytes)
{
    if (bytes < MAPPED_FROM) {
        const size_t size = (size_t)round_up(max64(bytes, 1), CACHE_LINE);
        void *const data = aligned_alloc(CACHE_LINE, size);
        return data ? (memory_block){memset(data, 0, size), -1, bytes} : (memory_block){0};
    }
    void *const data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return (memory_block){0};
#ifdef MADV_HUGEPAGE
    (void)madvise(data, (size_t)bytes, MADV_HUGEPAGE);
#endif
    return (memory_block){data, -1, bytes};
}

bool plait_memory_block_grow(memory_block *part, int64_t bytes)
{
#ifdef MREMAP_MAYMOVE
    if (part->bytes >= MAPPED_FROM) {
        void *const moved = mremap(part->data, (size_t)part->bytes, (size_t)bytes, MREMAP_MAYMOVE);
        if (moved != MAP_FAILED)
            *part = (memory_block){moved, -1, bytes};
        return moved != MAP_FAILED;
    }
#endif
    const memory_block grown = plait_memory_block_private(bytes);
    if (!grown.data)
        return false;
    if (part->data)
        memcpy(grown.data, part->data, (size_t)part->bytes);
    plait_memory_block_release(part);
    *part = grown;
    return true;
}

void plait_memory_block_shorten(memory_block *part, int64_t bytes)
{
    if (part->bytes > bytes && munmap(part->data + bytes, (size_t)(part->bytes - bytes)) == 0)
        part->bytes = bytes;
}

void plait_memory_block_release(memory_block *part)
{
    if (part->bytes < MAPPED_FROM)
        free(part->data);
    else if (part->data)
        munmap(part->data, (size_t)part->bytes);
    *part = (memory_block){0};
}
