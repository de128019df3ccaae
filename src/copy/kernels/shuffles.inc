/* The kernel that applies a table of byte shuffles, for the instruction sets that have one. */
#ifdef __SSSE3__

ALWAYS_INLINE __m128i load_window(const byte *from)
{
    return _mm_loadu_si128((const void *)from);
}

ALWAYS_INLINE void shuffle_windows(const shuffle_table *table, const byte *from, byte *to,
                                   int64_t windows, const int loads, const bool has_gaps)
{
    for (; windows > 0; windows -= table->count, from += table->source_bytes) {
        const shuffle_step *const end = table->steps + min64(windows, table->count);
        for (const shuffle_step *step = table->steps; step < end; step++, to += SHUFFLE_BYTES) {
            __m128i value = _mm_setzero_si128();
            __m128i untouched = _mm_set1_epi8(-1);
#pragma GCC unroll 4
            for (int k = 0; k < loads; k++) {
                const __m128i mask = load_window(step->masks[k]);
                value =
                    _mm_or_si128(value, _mm_shuffle_epi8(load_window(from + step->from[k]), mask));
                untouched = _mm_and_si128(untouched, mask);
            }
            prefetch(beyond(from + step->from[0], PREFETCH_BELOW), 1);
            _mm_storeu_si128((void *)to,
                             has_gaps ? _mm_blendv_epi8(value, load_window(to), untouched) : value);
        }
    }
}

ALWAYS_INLINE void shuffle_loading(const shuffle_table *table, const byte *from, byte *to,
                                   int64_t windows, const int loads)
{
    if (table->has_gaps)
        shuffle_windows(table, from, to, windows, loads, true);
    else
        shuffle_windows(table, from, to, windows, loads, false);
}

static void shuffle_bytes(const shuffle_table *table, const byte *from, byte *to, int64_t windows)
{
    if (table->loads == 1)
        shuffle_loading(table, from, to, windows, 1);
    else if (table->loads == 2)
        shuffle_loading(table, from, to, windows, 2);
    else if (table->loads == 3)
        shuffle_loading(table, from, to, windows, 3);
    else
        shuffle_loading(table, from, to, windows, MOST_SHUFFLE_LOADS);
}

#define SHUFFLE_KERNEL shuffle_bytes
#else
#define SHUFFLE_KERNEL NULL
#endif
