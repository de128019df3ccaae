#include "assembly/journal.h"

#include <string.h>

/* Large room costs nothing until it is used, so it grows in large steps, with little copying. */
enum { LARGE_ROOM = 2 * MIB };

bool plait_journal_grow(journal *self, int64_t bytes)
{
    const extent room = plait_extent_private(bytes < LARGE_ROOM ? 2 * bytes : 4 * bytes);
    if (!room.data)
        return false;
    if (self->used > 0)
        memcpy(room.data, self->room.data, (size_t)self->used);
    plait_extent_release(&self->room);
    self->room = room;
    return true;
}
