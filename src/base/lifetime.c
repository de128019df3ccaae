#include "base/lifetime.h"

#include "base/process_lock.h"

#include <stdlib.h>
#include <string.h>

/* A bare pointer to a mesh carries no serial number. It is known to be stale only until the struct
 * is reused, so that waits until so many more have been freed. */
enum { REUSED_AFTER = 64 };

static int64_t last_serial;

void *plait_lifetime_begin(recycler *kind)
{
    plait_process_lock();
    const int64_t serial = ++last_serial;
    lifetime *self = kind->count > REUSED_AFTER ? kind->oldest : NULL;
    if (self) {
        kind->oldest = self->next;
        kind->count--;
    }
    plait_process_unlock();
    if (!self)
        self = malloc(kind->size);
    if (!self)
        return NULL;
    memset(self + 1, 0, kind->size - sizeof *self);
    self->next = NULL;
    self->serial = serial;
    return self;
}

void plait_recycle(recycler *kind, lifetime *ended)
{
    ended->serial = ENDED;
    plait_process_lock();
    *(kind->count++ > 0 ? &kind->newest->next : &kind->oldest) = ended;
    kind->newest = ended;
    plait_process_unlock();
}
