/* What the kernels of all instruction sets start from. */
#ifndef PLAIT_KERNELS_COMMON_H
#define PLAIT_KERNELS_COMMON_H

#include "base/tuning.h"
#include "copy/kernels/kernels.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE void store_word_past_cache(byte *to, const byte *from)
{
#ifdef __SSE2__
    int word = 0;
    memcpy(&word, from, sizeof word);
    _mm_stream_si32((int *)(void *)to, word);
#else
    memcpy(to, from, sizeof(int));
#endif
}

/* Two moves of `size` bytes, which may overlap, cover any length from size to 2 * size. */
ALWAYS_INLINE void move_ends(const byte *from, byte *to, int64_t bytes, int64_t size)
{
    memmove(to, from, (size_t)size);
    memmove(to + bytes - size, from + bytes - size, (size_t)size);
}

/* 1 to 32 bytes, without masks. */
ALWAYS_INLINE void move_by_ends(const byte *from, byte *to, int64_t bytes)
{
    if (bytes >= 16) {
        move_ends(from, to, bytes, 16);
    } else if (bytes >= 8) {
        move_ends(from, to, bytes, 8);
    } else if (bytes >= 4) {
        move_ends(from, to, bytes, 4);
    } else {
        to[bytes / 2] = from[bytes / 2];
        move_ends(from, to, bytes, 1);
    }
}

#endif
