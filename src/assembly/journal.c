#include "assembly/journal.h"

#include "base/free_memory.h"

bool plait_journal_grow(journal *self, int64_t bytes)
{
    /* The system moves huge pages whole only within room that is a multiple of them. */
    const int64_t room = 2 * bytes < MIB ? 2 * bytes : round_up(2 * bytes, HUGE_PAGE);
    return plait_memory_allows(bytes - self->room.bytes) &&
           plait_memory_block_grow(&self->room, room);
}
