/*
 * A sub-block is some rows by some columns of one local matrix: of a cell, or of the user's block.
 * Its values travel densely, column by column, behind a description of where they belong.
 */
#ifndef PLAIT_SUB_BLOCK_H
#define PLAIT_SUB_BLOCK_H

#include "copy/kernels/kernels.h"
#include "dist/array.h"

/* Larger blocks are divided, so all work space has a fixed size. */
enum { SUB_BLOCK_SIDE = 1024 };

/* The indices first + offsets[i] for i < count, or first + i without offsets. */
typedef struct selection {
    int64_t first, count;
    const uint32_t *offsets;
} selection;

typedef struct sub_block {
    selection along[2];
} sub_block;

static inline int64_t selected(const selection *self, int64_t i)
{
    return self->first + (self->offsets ? self->offsets[i] : i);
}

/* ---- As bytes: each thing is padded, so that the next is aligned ---- */

typedef struct sub_block_head {
    int64_t first[2];
    uint16_t count[2], listed[2];
} sub_block_head;

static inline int64_t padded(int64_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

static inline int64_t listed_in(const selection *self)
{
    return self->offsets ? self->count : 0;
}

static inline int64_t description_bytes(const sub_block *self)
{
    const int64_t listed = listed_in(&self->along[ROW]) + listed_in(&self->along[COL]);
    return (int64_t)sizeof(sub_block_head) + padded(listed * (int64_t)sizeof(uint32_t));
}

static inline int64_t sub_block_area(const sub_block *self)
{
    return self->along[ROW].count * self->along[COL].count;
}

/* Both return the end of the description. A sub-block that was read points into it. */
byte *plait_sub_block_write(const sub_block *self, byte *to);
const byte *plait_sub_block_read(const byte *from, sub_block *read);

/* ---- Its values ---- */

typedef struct handling {
    const kernel_set *kernels;
    plait_type type;
    int64_t size; /* of an element */
} handling;

static inline int64_t value_bytes(const handling *how, const sub_block *self)
{
    return padded(sub_block_area(self) * how->size);
}

/* values = matrix(sub-block) */
void plait_sub_block_take(const handling *how, const sub_block *self, plait_tile matrix,
                          byte *values);
/* matrix(sub-block) = op(matrix(sub-block), values), one after the other */
void plait_sub_block_apply(const handling *how, const sub_block *self, plait_op op,
                           const byte *values, plait_tile matrix);
/* matrix(sub-block) = alpha * values + beta * matrix(sub-block), on a sub-block without repeats */
void plait_sub_block_transform(const handling *how, const sub_block *self, const factors *by,
                               const byte *values, plait_tile matrix);

#endif
