/* The holder's half of adding and setting entry by entry. Its plain loop keeps many cache misses in
 * flight, and is compiled once for each type and op. */
#include "assembly/assembly.h"
#include "base/tuning.h"
#include "copy/kernels/common.h"

enum { GROUP = 4 }; /* entries that are applied together */

/* Integers are added unsigned, where overflow wraps around. */
ALWAYS_INLINE void add_number(const plait_type type, const byte *term, void *sum, const size_t size)
{
    union {
        float real32;
        double real64;
        uint32_t whole32;
        uint64_t whole64;
    } number;
    memcpy(&number, term, size);
    if (type == PLAIT_FLOAT)
        *(float *)sum += number.real32;
    else if (type == PLAIT_DOUBLE)
        *(double *)sum += number.real64;
    else if (type == PLAIT_INT32)
        *(uint32_t *)sum += number.whole32;
    else
        *(uint64_t *)sum += number.whole64;
}

/* Where the entries of a share are, by their keys. */
typedef struct locator {
    byte *data;
    uint64_t key_step, column_step; /* in bytes; each column also adds to the key */
    unsigned row_bits;
} locator;

/* Computed unsigned, since looking ahead may take a sub-block's bytes for a key. */
ALWAYS_INLINE int64_t offset_of(const locator *share, uint64_t key)
{
    return (int64_t)(key * share->key_step + (key >> share->row_bits) * share->column_step);
}

/* An element is `count` numbers of the type, with `size` bytes each. */
ALWAYS_INLINE void apply_entry(const plait_op op, const byte *entry, byte *sum,
                               const plait_type type, const int count, const int64_t size)
{
    if (op == PLAIT_REPLACE)
        memcpy(sum, entry + sizeof(entry_key), (size_t)(count * size));
    for (int i = 0; op == PLAIT_SUM && i < count; i++)
        add_number(type, entry + sizeof(entry_key) + i * size, sum + i * size, (size_t)size);
}

/* The keys of a group are read before any of its entries is written, so that the processor need not
 * wait for each in turn. */
ALWAYS_INLINE int64_t apply_entries(const plait_op op, const byte *from, int64_t bytes,
                                    const locator share, const plait_type type, const int count,
                                    const int64_t size)
{
    const int64_t step = entry_bytes(count * size);
    int64_t done = 0;
    for (; done + (SUMS_AHEAD + GROUP) * step <= bytes; done += GROUP * step) {
        prefetch(beyond(from, done + BYTES_AHEAD), GROUP * step);
        int64_t offsets[GROUP];
        bool ends = false;
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            const byte *const entry = from + done + i * step;
            ends |= key_at(entry) == A_SUB_BLOCK_FOLLOWS;
            offsets[i] = offset_of(&share, key_at(entry));
        }
        const byte *const later = from + done + SUMS_AHEAD * step;
        if (key_at(later) - key_at(from + done) > FOLLOWED_ADVANCE)
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++)
                prefetch(beyond(share.data, offset_of(&share, key_at(later + i * step))), 1);
        if (ends)
            break;
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++)
            apply_entry(op, from + done + i * step, share.data + offsets[i], type, count, size);
    }
    for (; done < bytes && key_at(from + done) != A_SUB_BLOCK_FOLLOWS; done += step)
        apply_entry(op, from + done, share.data + offset_of(&share, key_at(from + done)), type,
                    count, size);
    return done;
}

/* In a vector, a key is just a row. */
ALWAYS_INLINE int64_t apply_by_type(const plait_assembly *self, const plait_op op,
                                    const bool in_vector, const byte *from, int64_t bytes)
{
    const plait_array *const a = &self->array;
    const uint64_t size = (uint64_t)self->how.size;
    const uint64_t key_step = (uint64_t)a->row_stride * size;
    const locator share = {
        a->data, key_step,
        in_vector ? 0 : (uint64_t)a->col_stride * size - (key_step << self->row_bits),
        self->row_bits};
    switch (a->type) {
    case PLAIT_FLOAT:
        return apply_entries(op, from, bytes, share, PLAIT_FLOAT, 1, 4);
    case PLAIT_DOUBLE:
        return apply_entries(op, from, bytes, share, PLAIT_DOUBLE, 1, 8);
    case PLAIT_COMPLEX_FLOAT:
        return apply_entries(op, from, bytes, share, PLAIT_FLOAT, 2, 4);
    case PLAIT_COMPLEX_DOUBLE:
        return apply_entries(op, from, bytes, share, PLAIT_DOUBLE, 2, 8);
    case PLAIT_INT32:
        return apply_entries(op, from, bytes, share, PLAIT_INT32, 1, 4);
    default:
        return apply_entries(op, from, bytes, share, PLAIT_INT64, 1, 8);
    }
}

int64_t plait_entries_apply(const plait_assembly *self, plait_op op, const byte *from,
                            int64_t bytes)
{
    if (op == PLAIT_REPLACE)
        return apply_by_type(self, PLAIT_REPLACE, false, from, bytes);
    return self->array.dist.cols == 1 ? apply_by_type(self, PLAIT_SUM, true, from, bytes)
                                      : apply_by_type(self, PLAIT_SUM, false, from, bytes);
}
