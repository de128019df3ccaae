/*
 * The step between preparing a call and carrying it out. The ranks merge one small record, of the
 * same form for every kind of call. Only if it shows trouble do they spend more messages, to give
 * everyone the same account of it.
 */
#ifndef PLAIT_AGREE_H
#define PLAIT_AGREE_H

#include "comm/group.h"

#include <string.h>

/* A few words for a message. */
typedef struct caption {
    char text[112];
} caption;

/* A call lists the facts that must be equal on all ranks in a signature. Normally that only hashes
 * them. After a mismatch the call lists them again, and the signature keeps a page of them. */
typedef struct fact {
    const char *subject, *name;
    int64_t value;
    bool real;      /* value holds the bits of a double */
    caption layout; /* that the fact is a part of, or empty */
} fact;

enum { SIGNATURE_PAGE = 64 };

typedef struct signature {
    uint64_t hash;
    const char *subject;   /* what the next facts are about, or NULL */
    const caption *layout; /* that they are a part of, or NULL */
    fact *page;
    int64_t line; /* of the next fact on the page; negative while the page is still to come */
} signature;

static inline void signature_enter(signature *self, const char *name, int64_t value, bool real)
{
    self->hash = hash_step(self->hash, value);
    if (!self->page)
        return;
    if (self->line >= 0 && self->line < SIGNATURE_PAGE)
        self->page[self->line] =
            (fact){self->subject, name, value, real, self->layout ? *self->layout : (caption){""}};
    self->line++;
}

static inline void signature_add(signature *self, const char *name, int64_t value)
{
    signature_enter(self, name, value, false);
}

static inline void signature_add_real(signature *self, const char *name, double value)
{
    int64_t bits = 0;
    if (value != 0) /* -0 equals 0 */
        memcpy(&bits, &value, sizeof bits);
    signature_enter(self, name, bits, true);
}

typedef void lister(signature *facts, const void *arguments);

/* What ranks may differ in, and want to learn about each other. */
typedef struct vote {
    int64_t largest;        /* becomes the maximum */
    uint64_t storage_order; /* orders_differ tells whether it was the same on all */
    uint32_t flags;         /* become the union */
    bool orders_differ;
} vote;

typedef struct collective_call {
    const char *call;
    plait_status verdict; /* this rank's; if not PLAIT_OK, the last error gives the reason */
    lister *list;         /* may be NULL; only called if the verdict is PLAIT_OK */
    const void *arguments;
    uint64_t
        known_hash; /* what `list` would give an empty signature, if the caller knows; else 0 */
} collective_call;

/* Collective over the group. Returns the same status, and sets the same last error, on all.
 * `votes` may be NULL. */
plait_status plait_agree_on(const group *participants, const collective_call *proposed,
                            vote *votes);

#endif
