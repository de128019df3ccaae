/* The kernels for AVX-512 (F, BW, DQ and VL). */
#include "copy/kernels/common.h"

#include <immintrin.h>

enum { VECTOR_BYTES = 64 };
typedef __m512i vector;

ALWAYS_INLINE vector load(const byte *from)
{
    return _mm512_loadu_si512(from);
}

ALWAYS_INLINE void store(byte *to, vector value)
{
    _mm512_storeu_si512(to, value);
}

ALWAYS_INLINE void store_past_cache(byte *to, vector value)
{
    _mm512_stream_si512((void *)to, value);
}

ALWAYS_INLINE void move_short(const byte *from, byte *to, int64_t bytes)
{
    const __mmask64 mask = UINT64_MAX >> (uint64_t)(VECTOR_BYTES - bytes);
    _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
}

/* Replaces `bytes` bytes of a vector, from `offset` on. No other memory is read. */
#define HAS_LOAD_INTO
ALWAYS_INLINE vector load_into(vector old, const byte *from, int64_t offset, int64_t bytes)
{
    const __mmask64 mask = UINT64_MAX >> (uint64_t)(VECTOR_BYTES - bytes) << (uint64_t)offset;
    return _mm512_mask_loadu_epi8(old, mask, from - offset);
}

ALWAYS_INLINE vector zip(vector a, vector b, int size, bool upper)
{
    if (size == 4) {
        const vector lower =
            _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        return _mm512_permutex2var_epi32(a, _mm512_add_epi32(lower, _mm512_set1_epi32(8 * upper)),
                                         b);
    }
    /* Bytes and their pairs are zipped within 16-byte quarters, which are then zipped themselves.
     */
    const vector low = size == 1   ? _mm512_unpacklo_epi8(a, b)
                       : size == 2 ? _mm512_unpacklo_epi16(a, b)
                                   : a;
    const vector high = size == 1   ? _mm512_unpackhi_epi8(a, b)
                        : size == 2 ? _mm512_unpackhi_epi16(a, b)
                                    : b;
    const vector lower = size == 8 ? _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11)
                                   : _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
    return _mm512_permutex2var_epi64(low, _mm512_add_epi64(lower, _mm512_set1_epi64(4L * upper)),
                                     high);
}

#define HAS_SHUFFLES
/* Only VBMI, which the first processors with AVX-512 lack, permutes bytes across a whole vector. */
static shuffle_shape shuffle_shape_for(int64_t element_size)
{
    if (element_size % 4 == 0)
        return (shuffle_shape){VECTOR_BYTES, 4};
    return (shuffle_shape){__builtin_cpu_supports("avx512vbmi") ? VECTOR_BYTES : 16, 1};
}

/* Masked stores put the window together, so that no step has to wait for the one before. */
ALWAYS_INLINE vector pick_lanes(vector old, const byte *from, const byte *origins, byte *to,
                                const shuffle_shape shape)
{
    if (shape.window == VECTOR_BYTES && shape.lane == 1) {
        vector picked; /* the intrinsic would need the whole set to be compiled for VBMI */
        __asm__("vpermb %2, %1, %0" : "=v"(picked) : "v"(load(origins)), "v"(load(from)));
        _mm512_mask_storeu_epi8(to, _mm512_movepi8_mask(load(origins)), picked);
        return old;
    }
    const __m128i lanes = _mm_loadu_si128((const void *)origins);
    if (shape.lane == 4)
        _mm512_mask_storeu_epi32(to, _mm_movepi8_mask(lanes),
                                 _mm512_permutexvar_epi32(_mm512_cvtepu8_epi32(lanes), load(from)));
    else
        _mm_mask_storeu_epi8(to, _mm_movepi8_mask(lanes),
                             _mm_shuffle_epi8(_mm_loadu_si128((const void *)from),
                                              _mm_and_si128(lanes, _mm_set1_epi8(15))));
    return old;
}

#define PERMUTED_FROM 3

typedef struct permutation {
    vector origins;
    __mmask16 read, written;
} permutation;

static permutation permutation_make(const int32_t *origins)
{
    unsigned read = 0;
    for (int i = 0; i < 16; i++)
        if (origins[i] >= 0)
            read |= 1U << (unsigned)origins[i];
    const vector order = load((const byte *)origins);
    return (permutation){order, (__mmask16)read,
                         _mm512_cmpge_epi32_mask(order, _mm512_setzero_si512())};
}

ALWAYS_INLINE void permute(const permutation *self, const byte *from, byte *to)
{
    const vector words = _mm512_maskz_loadu_epi32(self->read, from);
    _mm512_mask_storeu_epi32(to, self->written, _mm512_permutexvar_epi32(self->origins, words));
}

#define KERNEL_SET plait_kernels_avx512
#define KERNEL_SET_NAME "avx512"
#include "copy/kernels/set.inc"
