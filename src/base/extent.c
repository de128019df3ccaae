#include "base/extent.h"

#include "base/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

extent plait_extent_private(int64_t bytes)
{
    if (bytes < MAPPED_FROM) {
        const size_t size = (size_t)round_up(max64(bytes, 1), CACHE_LINE);
        void *const data = aligned_alloc(CACHE_LINE, size);
        return data ? (extent){memset(data, 0, size), -1, bytes} : (extent){0};
    }
    void *const data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return (extent){0};
#ifdef MADV_HUGEPAGE
    (void)madvise(data, (size_t)bytes, MADV_HUGEPAGE);
#endif
    return (extent){data, -1, bytes};
}

bool plait_extent_grow(extent *part, int64_t bytes)
{
#ifdef MREMAP_MAYMOVE
    if (part->bytes >= MAPPED_FROM) {
        void *const moved = mremap(part->data, (size_t)part->bytes, (size_t)bytes, MREMAP_MAYMOVE);
        if (moved != MAP_FAILED)
            *part = (extent){moved, -1, bytes};
        return moved != MAP_FAILED;
    }
#endif
    const extent grown = plait_extent_private(bytes);
    if (!grown.data)
        return false;
    if (part->data)
        memcpy(grown.data, part->data, (size_t)part->bytes);
    plait_extent_release(part);
    *part = grown;
    return true;
}

void plait_extent_shorten(extent *part, int64_t bytes)
{
    if (part->bytes > bytes && munmap(part->data + bytes, (size_t)(part->bytes - bytes)) == 0)
        part->bytes = bytes;
}

void plait_extent_release(extent *part)
{
    if (part->bytes < MAPPED_FROM)
        free(part->data);
    else if (part->data)
        munmap(part->data, (size_t)part->bytes);
    *part = (extent){0};
}
