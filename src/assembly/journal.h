/* Bytes that grow at their end, and keep their room when they are emptied. */
#ifndef PLAIT_JOURNAL_H
#define PLAIT_JOURNAL_H

#include "base/memory_block.h"

typedef struct journal {
    memory_block room;
    int64_t used;
    int64_t writer, used_before; /* the last call that wrote a sub-block here, and what it found */
} journal;

/* Returns false, with the journal as it was, if there is no memory for `bytes` in all. */
bool plait_journal_grow(journal *self, int64_t bytes);

/* Room for `bytes` more, which must be at least 1, or NULL. */
static inline byte *journal_append(journal *self, int64_t bytes)
{
    const int64_t used = self->used;
    if (__builtin_expect(used + bytes > self->room.bytes, false) &&
        !plait_journal_grow(self, used + bytes))
        return NULL;
    self->used = used + bytes;
    return self->room.data + used;
}

/* Room for `bytes` in place of all that it holds, or NULL. */
static inline byte *journal_restart(journal *self, int64_t bytes)
{
    self->used = 0;
    return journal_append(self, max64(1, bytes));
}

#endif
