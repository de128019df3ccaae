/*
 * A hash table that keeps neighbouring indices together, and has no collisions at all if it is as
 * long as the group's span. It holds new positions plus one, so entries of earlier groups are
 * known by their size, and it is never cleared.
 */
#include "map/sieve.h"

static unsigned table_bits(int64_t count, int64_t span)
{
    const int64_t needed = max64(2, min64(capped_product(2, count), span));
    return 64U - (unsigned)__builtin_clzll((uint64_t)needed - 1);
}

bool plait_sieve_open(sieve *self, int64_t *indices, int64_t count, int64_t largest, int64_t widest)
{
    const int64_t words = count + (INT64_C(1) << table_bits(largest, widest));
    const extent memory = plait_extent_private(capped_product(words, sizeof(int64_t)));
    *self = (sieve){.retreats = (int64_t *)(void *)memory.data, .memory = memory};
    self->indices = indices;
    self->table = memory.data ? self->retreats + count : NULL;
    return memory.data != NULL;
}

void plait_sieve_close(sieve *self)
{
    plait_extent_release(&self->memory);
}

/* Without repeats, the retreats are never touched, and so take no memory. */
void plait_sieve_sift(sieve *self, int64_t count, int64_t lowest, int64_t span)
{
    const unsigned bits = table_bits(count, span);
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    int64_t *const indices = self->indices;
    int64_t *const table = self->table;
    const int64_t earlier = self->kept;
    const int64_t end = self->seen + count;
    int64_t kept = earlier;
    for (int64_t k = self->seen; k < end; k++) {
        const int64_t index = indices[k];
        const uint64_t offset = (uint64_t)(index - lowest);
        uint64_t at = (offset + hash_step(0, (int64_t)(offset >> bits))) & mask;
        while (table[at] > earlier && indices[table[at] - 1] != index)
            at = (at + (hash_step(0, index) | 1U)) & mask;
        if (table[at] <= earlier) {
            indices[kept] = index;
            table[at] = ++kept;
        } else if (kept == k) {
            self->first_repeat = k;
        }
        if (table[at] - 1 != k)
            self->retreats[k] = k - (table[at] - 1);
    }
    self->seen = end;
    self->kept = kept;
}

void plait_sieve_pass(sieve *self, int64_t count)
{
    const int64_t retreat = self->seen - self->kept;
    for (int64_t k = self->seen; retreat > 0 && k < self->seen + count; k++) {
        self->indices[k - retreat] = self->indices[k];
        self->retreats[k] = retreat;
    }
    self->seen += count;
    self->kept += count;
}
