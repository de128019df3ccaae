#include "base/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 4 * KIB, LARGEST_BLOCK = 256 * KIB, FIRST_ITEMS = 4 };

typedef struct pool_block {
    alignas(max_align_t) struct pool_block *next;
} pool_block;

void *plait_pool_take(pool *self, int64_t count, size_t size)
{
    const int64_t asked = capped_product(count, (int64_t)size);
    if (asked > INT64_MAX / 2)
        return NULL;
    const int64_t bytes = round_up(max64(1, asked), alignof(max_align_t));
    if (bytes > self->left) {
        const int64_t room = max64(bytes, clamp64(self->total, FIRST_BLOCK, LARGEST_BLOCK));
        pool_block *const block = malloc(sizeof *block + (size_t)room);
        if (!block)
            return NULL;
        block->next = self->blocks;
        *self = (pool){block, (byte *)(block + 1), room, self->total + room};
    }
    void *const taken = memset(self->next, 0, (size_t)bytes);
    self->next += bytes;
    self->left -= bytes;
    return taken;
}

void plait_pool_free(pool *self)
{
    pool_block *block = self->blocks; /* the pool itself may live in one of its blocks */
    *self = (pool){0};
    while (block) {
        pool_block *const next = block->next;
        free(block);
        block = next;
    }
}

void *plait_list_append(list *self, pool *memory, size_t size)
{
    if (self->count == self->room) {
        const int64_t room = max64(FIRST_ITEMS, 2 * self->room);
        void *const items = plait_pool_take(memory, room, size);
        if (!items)
            return NULL;
        if (self->count > 0)
            memcpy(items, self->items, (size_t)self->count * size);
        self->items = items;
        self->room = room;
    }
    return (byte *)self->items + (size_t)self->count++ * size;
}
