/* The kernels that transpose. They inline the moves of moves.inc. */

enum { MOST_STRIP_LINES = STRIP_BYTES / WORD };

/* A square with one vector a line. Zipping line i with line i + side / 2, log2(side) times over,
 * transposes it. */
ALWAYS_INLINE void transpose_square(vector *rows, byte *to, int64_t to_step, const int size)
{
    const int side = VECTOR_BYTES / size;
    vector zipped[VECTOR_BYTES];
#pragma GCC unroll 6
    for (int pass = 0; pass < __builtin_ctz((unsigned)side); pass++) {
#pragma GCC unroll 64
        for (int i = 0; i < side; i++)
            zipped[i] = zip(rows[i / 2], rows[i / 2 + side / 2], size, i % 2);
#pragma GCC unroll 64
        for (int i = 0; i < side; i++)
            rows[i] = zipped[i];
    }
#pragma GCC unroll 64
    for (int i = 0; i < side; i++)
        store(to + i * to_step, rows[i]);
}

ALWAYS_INLINE void transpose_sized(const lines *job, int64_t length, const int size)
{
    const lines all = *job;
    const int64_t side = VECTOR_BYTES / size;
    if (all.count < side || length < side) {
        for (int64_t j = 0; j < length; j++)
            for (int64_t i = 0; i < all.count; i++)
                memcpy(all.to + j * all.to_step + i * size, all.from + i * all.from_step + j * size,
                       (size_t)size);
        return;
    }
    /* Target lines are finished a few at a time: if they are a power of two apart, the cache cannot
     * keep many. The last squares step back to fit, and write a few elements twice. */
    for (int64_t next_j = 0; next_j < length; next_j += side)
        for (int64_t next_i = 0; next_i < all.count; next_i += side) {
            const int64_t i = min64(next_i, all.count - side);
            const int64_t j = min64(next_j, length - side);
            for (int64_t k = i; j * size % CACHE_LINE == 0 && k < i + side; k++)
                prefetch(beyond(all.from, k * all.from_step + j * size + TRANSPOSE_PREFETCH), 1);
            vector rows[VECTOR_BYTES];
#pragma GCC unroll 64
            for (int64_t k = 0; k < side; k++)
                rows[k] = load(all.from + (i + k) * all.from_step + j * size);
            transpose_square(rows, all.to + j * all.to_step + i * size, all.to_step, size);
        }
}

static void transpose(const lines *job, int64_t length, int64_t element_size)
{
    switch (element_size) {
    case 1:
        transpose_sized(job, length, 1);
        break;
    case 2:
        transpose_sized(job, length, 2);
        break;
    case 4:
        transpose_sized(job, length, 4);
        break;
    case 8:
        transpose_sized(job, length, 8);
        break;
    case 16:
        transpose_sized(job, length, 16);
        break;
    default:
        for (int64_t j = 0; j < length; j++)
            for (int64_t i = 0; i < job->count; i++)
                move_bytes(job->from + i * job->from_step + j * element_size,
                           job->to + j * job->to_step + i * element_size, element_size);
    }
}

/* ---- Transposing past the caches ---- */

/* Some lines of the sources, which give the next bytes of every target line. */
typedef struct strip {
    const byte *lines[MOST_STRIP_LINES]; /* the last is repeated to fill a square */
    int64_t count;
} strip;

typedef struct fragment_reader {
    const fragment *next, *end;
    const byte *line; /* of the next fragment */
    int64_t left;     /* bytes of it */
    int64_t offset;   /* into every line */
} fragment_reader;

/* NULL after the last. */
ALWAYS_INLINE const byte *read_line(fragment_reader *self, const int size)
{
    if (self->left > 0) {
        self->line += self->next[-1].line_step;
    } else if (self->next < self->end) {
        self->line = self->next->from + self->offset;
        self->left = self->next++->bytes;
    } else {
        return NULL;
    }
    self->left -= size;
    return self->line;
}

ALWAYS_INLINE bool read_strip(fragment_reader *reader, int64_t most, const int size, strip *out)
{
    int64_t count = 0;
    while (count < most && (out->lines[count] = read_line(reader, size)))
        count++;
    out->count = count;
    for (; count % (VECTOR_BYTES / size) != 0; count++)
        out->lines[count] = out->lines[count - 1];
    return count > 0;
}

ALWAYS_INLINE void fetch_line(fragment_reader *prefetcher, int64_t bytes, const int size)
{
    const byte *const line = read_line(prefetcher, size);
    if (line)
        prefetch(line, bytes + (int64_t)((uintptr_t)line % CACHE_LINE));
}

/* Makes a line of `transposed` from each of `count` elements, at `offset` in the strip's lines.
 * They fill a vector, unless the lines are shorter. */
ALWAYS_INLINE void transpose_strip(const strip *from, int64_t offset, int64_t count,
                                   byte *transposed, const int size)
{
    const int side = VECTOR_BYTES / size;
    if (count < side) {
        for (int64_t j = 0; j < count; j++)
            for (int64_t i = 0; i < from->count; i++)
                memcpy(transposed + j * STRIP_BYTES + i * size, from->lines[i] + offset + j * size,
                       (size_t)size);
        return;
    }
    for (int64_t first = 0; first < from->count; first += side) {
        vector rows[WORDS];
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            rows[i] = load(from->lines[first + i] + offset);
        transpose_square(rows, transposed + first * size, STRIP_BYTES, size);
    }
}

/* The hardware cannot follow so many short lines, so a prefetcher fetches them, at an even pace. */
ALWAYS_INLINE void interleave_lines(const lines job, fragment_reader reader, const final_write last,
                                    const int size)
{
    const int64_t side = min64(VECTOR_BYTES / size, job.count);
    const int64_t length = job.count * size;
    write_buffer write_buffers[MOST_OPEN_LINES];
    for (int64_t line = 0; line < job.count; line++)
        write_buffers[line].start = write_buffers[line].end = NULL;
    fragment_reader prefetcher = reader;
    for (int64_t i = STRIP_BYTES / size + STRIP_PREFETCH / max64(length, CACHE_LINE); i > 0; i--)
        fetch_line(&prefetcher, length, size);

    _Alignas(CACHE_LINE) byte transposed[WORDS * STRIP_BYTES];
    strip now;
    /* After a shorter first strip, the write buffers of aligned lines have nothing to do. */
    int64_t most = (STRIP_BYTES - (int64_t)((uintptr_t)job.to % CACHE_LINE)) / size;
    for (byte *to = job.to; read_strip(&reader, most, size, &now); to += now.count * size) {
        most = STRIP_BYTES / size;
        for (int64_t line = 0, fetched = 0; line < job.count;) {
            const int64_t first = min64(line, job.count - side);
            transpose_strip(&now, first * size, side, transposed, size);
            for (; line < first + side; line++) {
                for (; fetched * job.count < (line + 1) * now.count; fetched++)
                    fetch_line(&prefetcher, length, size);
                const byte *const from = transposed + (line - first) * STRIP_BYTES;
                if (last.scale) {
                    prefetch(beyond(to + line * job.to_step, STRIP_BYTES + CACHE_LINE - 1),
                             STRIP_BYTES);
                    last.scale(last.by, now.count, from, to + line * job.to_step);
                } else if (now.count == most) /* a constant length unrolls the streaming */
                    stream_on(&write_buffers[line], from, to + line * job.to_step, STRIP_BYTES);
                else
                    stream_on(&write_buffers[line], from, to + line * job.to_step,
                              now.count * size);
            }
        }
    }
    for (int64_t line = 0; line < job.count; line++)
        close_write_buffer(&write_buffers[line]);
}

static void interleave_transposed(const lines *job, const fragment *fragments, int count,
                                  const final_write *how)
{
    const int64_t size = how->size;
    const int64_t passes = ceil_div(job->count, MOST_OPEN_LINES);
    for (int64_t pass = 0; pass < passes; pass++) {
        const int64_t first = fraction(job->count, pass, passes);
        const lines some = {NULL, job->to + first * job->to_step,
                            fraction(job->count, pass + 1, passes) - first, 0, job->to_step};
        const fragment_reader all = {fragments, fragments + count, .offset = first * size};
        if (size == 4)
            interleave_lines(some, all, *how, 4);
        else if (size == 8)
            interleave_lines(some, all, *how, 8);
        else
            interleave_lines(some, all, *how, 16);
    }
}
