/*
 * A call's signature lists the fields that must be equal on all ranks. Normally the list is only
 * hashed. It can also be recorded, as the key of a cached plan. After a mismatch the call lists its
 * fields again, and a page of them is kept with their names, to say which one differs.
 */
#ifndef PLAIT_SIGNATURE_H
#define PLAIT_SIGNATURE_H

#include "base/basics.h"

#include <string.h>

/* A few words for a message. */
typedef struct caption {
    char text[112];
} caption;

typedef struct named_field {
    const char *subject, *name;
    int64_t value;
    bool real;      /* value holds the bits of a double */
    caption layout; /* that the field is a part of, or empty */
} named_field;

enum { SIGNATURE_PAGE = 64 };

typedef struct signature {
    uint64_t hash;
    int64_t *words;        /* records the first `room` values */
    int64_t count, room;   /* count goes on past room */
    const char *subject;   /* what the next fields are about, or NULL */
    const caption *layout; /* that they are a part of, or NULL */
    named_field *page;
    int64_t index; /* of the next field on the page; negative while the page is still to come */
} signature;

/* A value that tells things apart on this rank only, such as the serial number of a table whose
 * hash the other ranks compare. */
static inline void signature_add_local(signature *self, int64_t value)
{
    if (self->count < self->room)
        self->words[self->count] = value;
    self->count++;
}

static inline void signature_enter(signature *self, const char *name, int64_t value, bool real)
{
    self->hash = hash_step(self->hash, value);
    signature_add_local(self, value);
    if (!self->page)
        return;
    if (self->index >= 0 && self->index < SIGNATURE_PAGE)
        self->page[self->index] = (named_field){self->subject, name, value, real,
                                                self->layout ? *self->layout : (caption){""}};
    self->index++;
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

typedef void lister(signature *fields, const void *arguments);

#endif
