/* The reference kernels, for any CPU. The compiler maps their 16-byte vectors to what it has. */
#include "copy/kernels/common.h"

enum { VECTOR_BYTES = 16 };
typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));

ALWAYS_INLINE vector load(const byte *from)
{
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

ALWAYS_INLINE void store(byte *to, vector value)
{
    memcpy(to, &value, sizeof value);
}

ALWAYS_INLINE void store_past_cache(byte *to, vector value)
{
#ifdef __SSE2__
    _mm_stream_si128((__m128i *)(void *)to, (__m128i)value);
#else
    store(to, value);
#endif
}

ALWAYS_INLINE void move_short(const byte *from, byte *to, int64_t bytes)
{
    move_by_ends(from, to, bytes);
}

/* Of elements of 1 or 2 bytes. */
ALWAYS_INLINE vector zip_short(vector a, vector b, int size, bool upper)
{
#ifdef __SSE2__
    const __m128i x = (__m128i)a;
    const __m128i y = (__m128i)b;
    if (size == 1)
        return (vector)(upper ? _mm_unpackhi_epi8(x, y) : _mm_unpacklo_epi8(x, y));
    return (vector)(upper ? _mm_unpackhi_epi16(x, y) : _mm_unpacklo_epi16(x, y));
#else
    byte zipped[VECTOR_BYTES];
    for (int i = 0; i < VECTOR_BYTES; i += size)
        memcpy(zipped + i,
               (const byte *)(i / size % 2 ? &b : &a) + upper * VECTOR_BYTES / 2 +
                   i / size / 2 * size,
               (size_t)size);
    return load(zipped);
#endif
}

ALWAYS_INLINE vector zip(vector a, vector b, int size, bool upper)
{
    if (size <= 2)
        return zip_short(a, b, size, upper);
    if (size == 4)
        return upper ? (vector){a[2], b[2], a[3], b[3]} : (vector){a[0], b[0], a[1], b[1]};
    return upper ? (vector){a[2], a[3], b[2], b[3]} : (vector){a[0], a[1], b[0], b[1]};
}

#define KERNEL_SET plait_kernels_portable
#define KERNEL_SET_NAME "portable"
#include "copy/kernels/set.inc"
