/* The kernels that follow a list of indices. They inline the moves and the arithmetic above. */

/* How many indices ahead a slot is fetched, to keep several cache misses in flight. */
enum { FETCH_AHEAD = 64 };

typedef void combiner(plait_op op, int64_t n, const void *left, const void *right, void *out);

/* What is done to each slot. With constant fields, it becomes a few instructions. */
typedef struct treatment {
    bool taking; /* the source is indexed, not the target */
    int64_t bytes;
    combiner *combine; /* NULL to copy */
    plait_op op;
    int64_t elements;
} treatment;

ALWAYS_INLINE void treat(const treatment how, const byte *from, byte *to, int64_t k, int64_t offset)
{
    from += how.taking ? offset : k * how.bytes;
    to += how.taking ? k * how.bytes : offset;
    if (how.combine)
        how.combine(how.op, how.elements, to, from, to);
    else if (__builtin_constant_p(how.bytes))
        memcpy(to, from, (size_t)how.bytes);
    else
        move_bytes(from, to, how.bytes);
}

ALWAYS_INLINE void treat_line(const treatment how, const byte *from, byte *to, const picks which,
                              const int64_t step)
{
    int64_t k = 0;
    if (!which.indices) {
        for (; k < which.count; k++)
            treat(how, from, to, k, k * step);
        return;
    }
#pragma GCC unroll 4
    for (; k < which.count - FETCH_AHEAD; k++) {
        __builtin_prefetch((how.taking ? from : to) + which.indices[k + FETCH_AHEAD] * step);
        treat(how, from, to, k, which.indices[k] * step);
    }
    for (; k < which.count; k++)
        treat(how, from, to, k, which.indices[k] * step);
}

ALWAYS_INLINE void treat_lines(const treatment how, const lines *job, const picks *which)
{
    const lines all = *job;
    for (int64_t line = 0; line < all.count; line++)
        treat_line(how, all.from + line * all.from_step, all.to + line * all.to_step, *which,
                   which->step);
}

ALWAYS_INLINE void copy_picked(const bool taking, const lines *job, const picks *which)
{
    switch (which->bytes) {
    case 4:
        treat_lines((treatment){.taking = taking, .bytes = 4}, job, which);
        break;
    case 8:
        treat_lines((treatment){.taking = taking, .bytes = 8}, job, which);
        break;
    case 16:
        treat_lines((treatment){.taking = taking, .bytes = 16}, job, which);
        break;
    default:
        treat_lines((treatment){.taking = taking, .bytes = which->bytes}, job, which);
    }
}

static void take(const lines *job, const picks *which)
{
    copy_picked(true, job, which);
}

static void put(const lines *job, const picks *which)
{
    copy_picked(false, job, which);
}

/* Sums of single numbers are by far the most common, and get a loop of their own. */
ALWAYS_INLINE void combine_picked(combiner *combine, const int64_t size, plait_op op,
                                  const lines *job, const picks *which)
{
    if (op == PLAIT_SUM && which->bytes == size)
        treat_lines((treatment){false, size, combine, PLAIT_SUM, 1}, job, which);
    else
        treat_lines((treatment){false, which->bytes, combine, op, which->bytes / size}, job, which);
}

static void put_combined(const lines *job, const picks *which, plait_type type, plait_op op)
{
    switch (type) {
    case PLAIT_FLOAT:
        combine_picked(combine_float, 4, op, job, which);
        break;
    case PLAIT_DOUBLE:
        combine_picked(combine_double, 8, op, job, which);
        break;
    case PLAIT_COMPLEX_FLOAT:
        combine_picked(combine_complex_float, 8, op, job, which);
        break;
    case PLAIT_COMPLEX_DOUBLE:
        combine_picked(combine_complex_double, 16, op, job, which);
        break;
    case PLAIT_INT32:
        combine_picked(combine_int32, 4, op, job, which);
        break;
    default:
        combine_picked(combine_int64, 8, op, job, which);
    }
}
