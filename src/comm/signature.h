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

/* How a message shows a value: as it is, as the double with those bits, or by the name that the
 * public headers give it. */
typedef enum { AS_NUMBER, AS_REAL, AS_CONSTANT } value_form;

typedef struct field_label {
    const char *name;
    value_form form;
} field_label;

typedef struct named_field {
    const char *subject;
    field_label label;
    int64_t value;
    caption layout; /* that the field is a part of, or empty */
} named_field;

enum { SIGNATURE_PAGE = 64 };

typedef struct signature {
    uint64_t hash, position;
    int64_t *words;        /* records the values, if there is room for all */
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

/* Keeps the fields that fall on the page. In mismatch.c. */
void plait_signature_name(signature *self, int count, const field_label *labels,
                          const int64_t *values);

/* The hash is a sum of one term for each field and its position, so no term waits for another. */
static inline void signature_add_all(signature *self, int count, const field_label *labels,
                                     const int64_t *values)
{
    uint64_t hash = self->hash;
    uint64_t position = self->position;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        position += UINT64_C(0x9E3779B97F4A7C15);
        hash += folded_product((uint64_t)values[i] ^ position,
                               (uint64_t)values[i] ^ UINT64_C(0xA0761D6478BD642F));
    }
    self->hash = hash;
    self->position = position;
    if (self->count + count <= self->room)
        memcpy(self->words + self->count, values, (size_t)count * sizeof *values);
    self->count += count;
    if (self->page)
        plait_signature_name(self, count, labels, values);
}

static inline void signature_add(signature *self, const char *name, int64_t value)
{
    signature_add_all(self, 1, &(field_label){name, AS_NUMBER}, &value);
}

static inline void signature_add_constant(signature *self, const char *name, int64_t value)
{
    signature_add_all(self, 1, &(field_label){name, AS_CONSTANT}, &value);
}

static inline void signature_add_real(signature *self, const char *name, double value)
{
    int64_t bits = 0;
    if (value != 0) /* -0 equals 0 */
        memcpy(&bits, &value, sizeof bits);
    signature_add_all(self, 1, &(field_label){name, AS_REAL}, &bits);
}

typedef void lister(signature *fields, const void *arguments);

#endif
