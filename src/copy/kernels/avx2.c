/* The kernels for AVX2. */
#include "copy/kernels/common.h"

#include <immintrin.h>

enum { VECTOR_BYTES = 32 };
typedef __m256i vector;

ALWAYS_INLINE vector load(const byte *from)
{
    return _mm256_loadu_si256((const void *)from);
}

ALWAYS_INLINE void store(byte *to, vector value)
{
    _mm256_storeu_si256((void *)to, value);
}

ALWAYS_INLINE void store_past_cache(byte *to, vector value)
{
    _mm256_stream_si256((void *)to, value);
}

ALWAYS_INLINE void move_short(const byte *from, byte *to, int64_t bytes)
{
    move_by_ends(from, to, bytes);
}

ALWAYS_INLINE vector zip(vector a, vector b, int size, bool upper)
{
    /* The unpacking instructions work within 16-byte halves, which are then put in order. */
    const vector low = size == 1   ? _mm256_unpacklo_epi8(a, b)
                       : size == 2 ? _mm256_unpacklo_epi16(a, b)
                       : size == 4 ? _mm256_unpacklo_epi32(a, b)
                       : size == 8 ? _mm256_unpacklo_epi64(a, b)
                                   : a;
    const vector high = size == 1   ? _mm256_unpackhi_epi8(a, b)
                        : size == 2 ? _mm256_unpackhi_epi16(a, b)
                        : size == 4 ? _mm256_unpackhi_epi32(a, b)
                        : size == 8 ? _mm256_unpackhi_epi64(a, b)
                                    : b;
    return upper ? _mm256_permute2x128_si256(low, high, 0x31)
                 : _mm256_permute2x128_si256(low, high, 0x20);
}

#define HAS_SHUFFLES
static shuffle_shape shuffle_shape_for(int64_t element_size)
{
    return element_size % 4 == 0 ? (shuffle_shape){VECTOR_BYTES, 4} : (shuffle_shape){16, 1};
}

ALWAYS_INLINE vector pick_lanes(vector old, const byte *from, const byte *origins, byte *to,
                                const shuffle_shape shape)
{
    if (shape.lane == 4) {
        const vector lanes = _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)origins));
        old = _mm256_blendv_epi8(old, _mm256_permutevar8x32_epi32(load(from), lanes), lanes);
        store(to, old);
        return old;
    }
    const __m128i lanes = _mm_loadu_si128((const void *)origins);
    const __m128i picked = _mm_shuffle_epi8(_mm_loadu_si128((const void *)from),
                                            _mm_and_si128(lanes, _mm_set1_epi8(15)));
    const __m128i window = _mm_blendv_epi8(_mm256_castsi256_si128(old), picked, lanes);
    _mm_storeu_si128((void *)to, window);
    return _mm256_castsi128_si256(window);
}

/* Masked stores are slow here, so a permutation must replace several moves. */
#define PERMUTED_FROM 4

typedef struct permutation {
    vector origins, read, written;
} permutation;

static permutation permutation_make(const int32_t *origins)
{
    int32_t read[8] = {0};
    for (int i = 0; i < 8; i++)
        if (origins[i] >= 0)
            read[origins[i]] = -1;
    const vector order = load((const byte *)origins);
    return (permutation){order, load((const byte *)read),
                         _mm256_cmpgt_epi32(order, _mm256_set1_epi32(-1))};
}

ALWAYS_INLINE void permute(const permutation *self, const byte *from, byte *to)
{
    const vector words = _mm256_maskload_epi32((const void *)from, self->read);
    _mm256_maskstore_epi32((void *)to, self->written,
                           _mm256_permutevar8x32_epi32(words, self->origins));
}

#define KERNEL_SET plait_kernels_avx2
#define KERNEL_SET_NAME "avx2"
#include "copy/kernels/set.inc"
