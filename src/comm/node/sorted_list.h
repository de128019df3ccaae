/* Keeping an array on the heap in order while it grows. */
#ifndef PLAIT_SORTED_LIST_H
#define PLAIT_SORTED_LIST_H

#include "base/basics.h"

#include <stdlib.h>
#include <string.h>

/* Returns an array with the same `count` items and room for one more, and frees `items` if that is
 * another. Without memory it returns NULL, and changes nothing. */
static inline void *with_room_for_one(void *items, int count, int *room, size_t size)
{
    if (count < *room)
        return items;
    void *const larger = malloc((size_t)(2 * count + 8) * size);
    if (!larger)
        return NULL;
    if (count > 0)
        memcpy(larger, items, (size_t)count * size);
    free(items);
    *room = 2 * count + 8;
    return larger;
}

/* Moves the items from `index` on up by one, and returns the gap. */
static inline void *insert_at(void *items, int *count, int index, size_t size)
{
    byte *const gap = (byte *)items + (size_t)index * size;
    memmove(gap + size, gap, (size_t)((*count)++ - index) * size);
    return gap;
}

#endif
