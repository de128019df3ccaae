/*
 * A strand is some slots of an array, seen as one string of bytes: the listed slots of its first
 * line, then those of the next. Any stretch of that string can be read or written, so a round may
 * end anywhere, even inside a slot.
 */
#ifndef PLAIT_STRAND_H
#define PLAIT_STRAND_H

#include "copy/local/patch.h"
#include "map/index_list.h"

/* Slot j of line i is at data + i * line_step + j * slot_step. */
typedef struct slot_array {
    byte *data;
    int64_t slot_step, line_step;
} slot_array;

typedef struct strand {
    slot_array array;
    const index_list *list; /* NULL for the first `count` slots */
    int64_t count, lines, slot_bytes;
} strand;

typedef struct stretch {
    int64_t begin, end;
} stretch;

/* From this size on, a target would only push other data out of the caches. */
enum { STREAMED_FROM = 8 * MIB };

/* How a strand is written: each element becomes op(element, new element). */
typedef struct writing {
    plait_op op;
    plait_type type;
    bool streaming; /* the target is too large for the caches */
} writing;

static inline int64_t strand_bytes(const strand *self)
{
    return self->lines * self->count * self->slot_bytes;
}

static inline strand plain_strand(const void *data, int64_t bytes)
{
    return (strand){{(byte *)data, bytes, bytes}, NULL, 1, 1, bytes};
}

/* Where the string lies in the array, if it does so in one piece; else NULL. */
byte *plait_strand_in_place(const strand *self);

/* Each moves a stretch, which must not cut an element. */
void plait_strand_read(const kernel_set *kernels, const strand *self, stretch part, bool streaming,
                       byte *out);
void plait_strand_write(const kernel_set *kernels, const strand *self, stretch part, writing how,
                        const byte *in);
void plait_strand_move(const workspace *work, const strand *source, const strand *target,
                       stretch part, writing how);

#endif
