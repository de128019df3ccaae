/*
 * The kernel that follows a table of shuffles. An instruction set that has them defines
 * HAS_SHUFFLES, shuffle_shape_for() and pick_lanes(). That makes one step, and may hand the window
 * so far to the next.
 */
#ifdef HAS_SHUFFLES

/* Windows are put together in the first cache, and go to the target in batches of this size. */
enum { SHUFFLE_BATCH = KIB };

/* Where a source's present period starts, and how much of its line is left from there. */
typedef struct shuffle_source {
    const byte *from;
    int64_t left;
} shuffle_source;

ALWAYS_INLINE void write_batch(byte *batch, byte *to, int64_t bytes, const final_write *how,
                               write_buffer *stream)
{
    if (how->scale)
        how->scale(how->by, bytes >> __builtin_ctzll((uint64_t)how->size), batch,
                   how->streams ? batch : to);
    if (how->streams)
        stream_on(stream, batch, to, bytes);
    else if (!how->scale)
        move_bytes(batch, to, bytes);
}

/* Every step stores to its window, complete or not, so that none has to branch. */
ALWAYS_INLINE void shuffle_line(const shuffle_table *table, shuffle_source *sources, byte *to,
                                int64_t bytes, const final_write *how, write_buffer *stream,
                                const shuffle_shape shape)
{
    _Alignas(CACHE_LINE) byte batch[SHUFFLE_BATCH];
    byte last_window[VECTOR_BYTES] = {0};
    const shuffle_step *const end = table->steps + table->count;
    const shuffle_step *step = table->steps;
    const byte *origins = table->origins;
    vector value = load(last_window);
    for (int64_t done = 0; done < bytes; done += SHUFFLE_BATCH) {
        const int64_t length = min64(bytes - done, SHUFFLE_BATCH);
        for (byte *out = batch; out < batch + length;) {
            const shuffle_source *const source = &sources[step->source];
            const byte *from = beyond(source->from, step->from);
            const int64_t left = source->left - step->from;
            prefetch(beyond(from, PREFETCH_DISTANCE), 1);
            if (__builtin_expect(left < shape.window, false)) {
                if (left > 0)
                    move_short(from, last_window, left);
                from = last_window;
            }
            value = pick_lanes(value, from, origins, out, shape);
            out += step->advance;
            origins += shape.window / shape.lane;
            if (++step < end)
                continue;
            step = table->steps;
            origins = table->origins;
            for (int i = 0; i < table->sources; i++)
                sources[i] = (shuffle_source){beyond(sources[i].from, table->periods[i]),
                                              sources[i].left - table->periods[i]};
        }
        write_batch(batch, to + done, length, how, stream);
    }
}

static void shuffle(const lines *job, int64_t bytes, const shuffle_table *table,
                    const fragment *sources, const final_write *how)
{
    write_buffer stream = {0};
    for (int64_t line = 0; line < job->count; line++) {
        shuffle_source own[MOST_INTERLEAVED];
        for (int i = 0; i < table->sources; i++)
            own[i] =
                (shuffle_source){sources[i].from + line * sources[i].line_step, sources[i].bytes};
        byte *const to = job->to + line * job->to_step;
        if (table->shape.lane == WORD)
            shuffle_line(table, own, to, bytes, how, &stream, (shuffle_shape){VECTOR_BYTES, WORD});
        else if (VECTOR_BYTES > 32 && table->shape.window == VECTOR_BYTES)
            shuffle_line(table, own, to, bytes, how, &stream, (shuffle_shape){VECTOR_BYTES, 1});
        else
            shuffle_line(table, own, to, bytes, how, &stream, (shuffle_shape){16, 1});
    }
    close_write_buffer(&stream);
}

#define SHUFFLE_KERNEL shuffle
#else
static shuffle_shape shuffle_shape_for(int64_t element_size)
{
    (void)element_size;
    return (shuffle_shape){0};
}

#define SHUFFLE_KERNEL NULL
#endif
