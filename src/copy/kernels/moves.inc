/*
 * The moving kernels, written once. The including file defines:
 *
 *   vector, VECTOR_BYTES, load(), store(), store_past_cache()
 *   move_short()  for 1 .. VECTOR_BYTES bytes
 *   zip()  to interleave the lower or upper halves of two vectors
 *
 * and, if it has masked loads and stores: load_into() with HAS_LOAD_INTO; permutation,
 * permutation_make() and permute(), which move PERMUTED_FROM or more short stretches with one
 * permutation.
 */

enum { WORD = 4, WORDS = VECTOR_BYTES / WORD, ALIGN_FROM = 8 * VECTOR_BYTES };

ALWAYS_INLINE void move_bytes(const byte *from, byte *to, int64_t bytes)
{
    if (bytes <= VECTOR_BYTES) {
        move_short(from, to, bytes);
        return;
    }
    store(to, load(from));
    int64_t done = VECTOR_BYTES;
    if (bytes >= ALIGN_FROM) {
        done = VECTOR_BYTES - (int64_t)((uintptr_t)to % VECTOR_BYTES);
        for (; done + 4L * VECTOR_BYTES < bytes; done += 4L * VECTOR_BYTES)
#pragma GCC unroll 4
            for (int64_t i = 0; i < 4L * VECTOR_BYTES; i += VECTOR_BYTES)
                store(to + done + i, load(from + done + i));
    }
    for (; done + VECTOR_BYTES < bytes; done += VECTOR_BYTES)
        store(to + done, load(from + done));
    store(to + bytes - VECTOR_BYTES, load(from + bytes - VECTOR_BYTES));
}

/*
 * Whole cache lines gain most from bypassing the cache. The target's line that two stretches
 * share is put together in a write buffer first. Broken lines, at the two ends of what has been
 * written without a gap, go word by word, which still spares reading them.
 */
typedef struct write_buffer {
    vector line[CACHE_LINE / VECTOR_BYTES];
    byte *start, *end; /* of what has been written without a gap */
} write_buffer;

ALWAYS_INLINE void append(write_buffer *self, const byte *from, int64_t offset, int64_t bytes)
{
#ifdef HAS_LOAD_INTO
    self->line[0] = load_into(self->line[0], from, offset, bytes);
#else
    byte *const to = (byte *)self->line + offset;
    if (bytes > CACHE_LINE / 2)
        move_ends(from, to, bytes, CACHE_LINE / 2);
    else
        move_by_ends(from, to, bytes);
#endif
}

/* Writes what the write buffer has of the line that the last byte fell in. */
ALWAYS_INLINE void write_broken_line(const write_buffer *self)
{
    const int64_t filled = (int64_t)((uintptr_t)(self->end - 1) % CACHE_LINE) + 1;
    const int64_t bytes = min64(filled, self->end - self->start);
    byte line[CACHE_LINE];
    for (int i = 0; i < CACHE_LINE / VECTOR_BYTES; i++)
        store(line + i * VECTOR_BYTES, self->line[i]);
    if ((filled | bytes) % WORD != 0) {
        move_bytes(line + filled - bytes, self->end - bytes, bytes);
        return;
    }
    for (int64_t back = bytes; back > 0; back -= WORD)
        store_word_past_cache(self->end - back, line + filled - back);
}

ALWAYS_INLINE void close_write_buffer(const write_buffer *self)
{
    if ((uintptr_t)self->end % CACHE_LINE != 0)
        write_broken_line(self);
}

ALWAYS_INLINE void stream_line(const byte *from, byte *to)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < CACHE_LINE; i += VECTOR_BYTES)
        store_past_cache(to + i, load(from + i));
}

ALWAYS_INLINE void stream_on(write_buffer *self, const byte *from, byte *to, int64_t bytes)
{
    if (to != self->end) {
        close_write_buffer(self);
        self->start = to;
    }
    const int64_t offset = (int64_t)((uintptr_t)to % CACHE_LINE);
    int64_t done = offset > 0 ? min64(bytes, CACHE_LINE - offset) : 0;
    if (done > 0) {
        append(self, from, offset, done);
        self->end = to + done;
        if (offset + done == CACHE_LINE && self->end - self->start < CACHE_LINE)
            write_broken_line(self);
        else if (offset + done == CACHE_LINE)
            for (int i = 0; i < CACHE_LINE / VECTOR_BYTES; i++)
                store_past_cache(to - offset + i * VECTOR_BYTES, self->line[i]);
    }
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        stream_line(from + done, to + done);
    if (done < bytes)
        append(self, from + done, 0, bytes - done);
    self->end = to + bytes;
}

/* Each stretch is `moves` moves of a constant size, one or two, so no length is looked at.
 * The source is prefetched `ahead` bytes on. */
ALWAYS_INLINE void move_fixed(const byte *from, byte *to, const hvector *part, int64_t count,
                              int64_t ahead, const int64_t size, const int moves)
{
    const hvector each = *part;
#pragma GCC unroll 2
    for (; count > 0;
         count--, from = beyond(from, each.from_step), to = (byte *)beyond(to, each.to_step)) {
        if (size >= WORD)
            prefetch(beyond(from, ahead), moves * size);
        if (size >= VECTOR_BYTES)
            for (int64_t i = 0; i < moves * size; i += VECTOR_BYTES) {
                const int64_t at = i < size ? i : each.bytes - 2 * size + i;
                store(to + at, load(from + at));
            }
        else if (size > LARGEST_NUMBER)
            move_short(from, to, each.bytes);
        else if (moves == 1)
            memmove(to, from, (size_t)size);
        else
            move_ends(from, to, each.bytes, size);
    }
}

ALWAYS_INLINE void move_sized(const byte *from, byte *to, const hvector *part, int64_t count,
                              int64_t ahead, const int64_t size)
{
    if (part->bytes == size)
        move_fixed(from, to, part, count, ahead, size, 1);
    else
        move_fixed(from, to, part, count, ahead, size, 2);
}

/* The permutation for the latest shape of hvector, which the next one is likely to have too. */
typedef struct permutation_cache {
    int64_t bytes, from_step, to_step;
    int64_t at_once; /* stretches in a permutation; 0 if it does not pay */
#ifdef PERMUTED_FROM
    permutation words;
#endif
} permutation_cache;

#ifdef PERMUTED_FROM
static void set_up_permutation_cache(permutation_cache *self, const hvector *part)
{
    const int64_t widest = max64(part->from_step, part->to_step);
    const bool in_words = part->bytes % WORD + part->from_step % WORD + part->to_step % WORD == 0;
    self->bytes = part->bytes;
    self->from_step = part->from_step;
    self->to_step = part->to_step;
    self->at_once = in_words ? 1 + (VECTOR_BYTES - part->bytes) / widest : 0;
    if (self->at_once < PERMUTED_FROM) {
        self->at_once = 0;
        return;
    }
    int32_t origins[WORDS]; /* for each word of the target, the word of the source, or -1 */
    memset(origins, -1, sizeof origins);
    for (int64_t i = 0; i < self->at_once; i++)
        for (int64_t word = 0; word < part->bytes / WORD; word++)
            origins[i * part->to_step / WORD + word] = (int32_t)(i * part->from_step / WORD + word);
    self->words = permutation_make(origins);
}

/* Moves what fills whole permutations, and returns how many stretches that was. */
ALWAYS_INLINE int64_t permute_most(const byte *from, byte *to, const hvector *part, int64_t ahead,
                                   permutation_cache *last)
{
    if (part->count < WORDS)
        return 0;
    if (last->bytes != part->bytes || last->from_step != part->from_step ||
        last->to_step != part->to_step)
        set_up_permutation_cache(last, part);
    const permutation_cache now = *last;
    const int64_t count = now.at_once > 0 ? part->count : -1;
    int64_t done = 0;
    for (; done + now.at_once <= count; done += now.at_once) {
        prefetch(beyond(from, done * now.from_step + ahead), 1);
        permute(&now.words, from + done * now.from_step, to + done * now.to_step);
    }
    return done;
}
#endif

/* Many short stretches, as small blocks make them: interleaving and its inverse. */
static void move_strided(const byte *from, byte *to, const hvector *part, int64_t ahead,
                         permutation_cache *last)
{
    int64_t left = part->count;
#ifdef PERMUTED_FROM
    const int64_t permuted = permute_most(from, to, part, ahead, last);
    from += permuted * part->from_step;
    to += permuted * part->to_step;
    left -= permuted;
#else
    (void)last;
#endif
    if (part->bytes >= CACHE_LINE)
        move_sized(from, to, part, left, ahead, CACHE_LINE);
    else if (part->bytes >= 32)
        move_sized(from, to, part, left, ahead, 32);
    else if (part->bytes >= 16)
        move_sized(from, to, part, left, ahead, 16);
    else if (part->bytes >= 8)
        move_sized(from, to, part, left, ahead, 8);
    else if (part->bytes >= 4)
        move_sized(from, to, part, left, ahead, 4);
    else if (part->bytes >= 2)
        move_sized(from, to, part, left, ahead, 2);
    else
        move_fixed(from, to, part, left, ahead, 1, 1);
}

/* How much to prefetch for each stretch. Modest gaps count, as they are about to go to a peer. The
 * last stretch may reach into one more cache line. */
ALWAYS_INLINE int64_t prefetch_span(const hvector *part, const hvector *end)
{
    const int64_t spacing = part->count > 1  ? part->from_step
                            : part + 1 < end ? part[1].from - part->from
                                             : part->bytes + CACHE_LINE - 1;
    return part->bytes > PREFETCH_BELOW ? 0 : min64(SPARSEST_PREFETCHED * part->bytes, spacing);
}

/* Whether the hvectors write long stretches of the target, if only together. */
static bool fills_target(const lines *job, const hvector *hvectors, int count)
{
    int64_t end = hvectors->to;
    for (const hvector *part = hvectors; part < hvectors + count; part++) {
        if (part->to != end || (part->count > 1 && part->to_step != part->bytes))
            return false;
        end += part->bytes * part->count;
    }
    return end - hvectors->to >= STREAMED_STRETCH || end - hvectors->to == job->to_step;
}

ALWAYS_INLINE void move_lines(const lines *job, const hvector *hvectors, int count,
                              write_buffer *stream)
{
    permutation_cache last = {0};
    const lines all = *job;
    int64_t line_bytes = 0;
    for (int i = 0; i < count; i++)
        line_bytes += hvectors[i].bytes * hvectors[i].count;
    const int64_t lines_ahead =
        1 + PREFETCH_DISTANCE / max64(line_bytes, PREFETCH_DISTANCE / MOST_LINES_AHEAD);
    const int64_t from_ahead = all.count > 1 ? lines_ahead * all.from_step : PREFETCH_DISTANCE;
    const int64_t to_ahead = all.count > 1 ? lines_ahead * all.to_step : PREFETCH_DISTANCE;
    const bool dense = stream && fills_target(job, hvectors, count);
    for (int64_t line = 0; line < all.count; line++)
        for (const hvector *part = hvectors; part < hvectors + count; part++) {
            const byte *from = all.from + line * all.from_step + part->from;
            byte *to = all.to + line * all.to_step + part->to;
            const int64_t bytes = part->bytes;
            /* Coprime blocks make many of these, too short to be worth any other question. */
            if (!stream && part->count == 1 && bytes <= CACHE_LINE) {
                prefetch(beyond(from, from_ahead), 1);
                move_bytes(from, to, bytes);
                continue;
            }
            if (bytes <= (stream ? LARGEST_NUMBER : 2 * CACHE_LINE) && part->count > 1) {
                move_strided(from, to, part, from_ahead, &last);
                continue;
            }
            const int64_t span = prefetch_span(part, hvectors + count);
            for (int64_t i = part->count; i > 0;
                 i--, from += part->from_step, to += part->to_step) {
                prefetch(beyond(from, from_ahead), span);
                if (stream && (dense || bytes >= STREAMED_STRETCH)) {
                    stream_on(stream, from, to, bytes);
                    continue;
                }
                if (stream)
                    prefetch(beyond(to, to_ahead), bytes + CACHE_LINE);
                move_bytes(from, to, bytes);
            }
        }
}

static void copy(const lines *job, const hvector *hvectors, int count)
{
    move_lines(job, hvectors, count, NULL);
}

static void stream(const lines *job, const hvector *hvectors, int count)
{
    write_buffer shared = {0};
    move_lines(job, hvectors, count, &shared);
    close_write_buffer(&shared);
}

static void interleave(const lines *job, const fragment *fragments, int count,
                       const final_write *how)
{
    const lines all = *job;
    const final_write last = *how;
    const int shift = __builtin_ctzll((uint64_t)last.size);
    write_buffer shared = {0};
    for (int64_t line = 0; line < all.count; line++) {
        byte *to = all.to + line * all.to_step;
        for (const fragment *part = fragments; part < fragments + count;
             to += part->bytes, part++) {
            const byte *const from = part->from + line * part->line_step;
            if (part->bytes <= PREFETCH_BELOW)
                prefetch(beyond(from, all.count > 1 ? part->line_step : PREFETCH_DISTANCE),
                         part->bytes);
            if (!last.scale) {
                stream_on(&shared, from, to, part->bytes);
                continue;
            }
            prefetch(beyond(to, PREFETCH_DISTANCE), min64(part->bytes, PREFETCH_BELOW));
            last.scale(last.by, part->bytes >> shift, from, to);
        }
    }
    close_write_buffer(&shared);
}
