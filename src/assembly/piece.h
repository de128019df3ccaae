/*
 * A piece is some rows by some columns of one local matrix: of a cell, or of the user's block.
 * Its values travel densely, column by column, behind a description of where they belong.
 */
#ifndef PLAIT_PIECE_H
#define PLAIT_PIECE_H

#include "copy/kernels/kernels.h"
#include "dist/array.h"

/* Larger blocks are divided, so all work space has a fixed size. */
enum { PIECE_SIDE = 1024 };

/* The indices first + offsets[i] for i < count, or first + i without offsets. */
typedef struct selection {
    int64_t first, count;
    const uint32_t *offsets;
} selection;

typedef struct piece {
    selection along[2];
} piece;

static inline int64_t selected(const selection *self, int64_t i)
{
    return self->first + (self->offsets ? self->offsets[i] : i);
}

/* ---- As bytes: each thing is padded, so that the next is aligned ---- */

typedef struct piece_head {
    int64_t first[2];
    uint16_t count[2], listed[2];
} piece_head;

static inline int64_t padded(int64_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

static inline int64_t listed_in(const selection *self)
{
    return self->offsets ? self->count : 0;
}

static inline int64_t description_bytes(const piece *self)
{
    const int64_t listed = listed_in(&self->along[ROW]) + listed_in(&self->along[COL]);
    return (int64_t)sizeof(piece_head) + padded(listed * (int64_t)sizeof(uint32_t));
}

static inline int64_t piece_area(const piece *self)
{
    return self->along[ROW].count * self->along[COL].count;
}

/* Both return the end of the description. A piece that was read points into it. */
byte *plait_piece_write(const piece *self, byte *to);
const byte *plait_piece_read(const byte *from, piece *read);

/* ---- Its values ---- */

typedef struct handling {
    const kernel_set *kernels;
    plait_type type;
    int64_t size; /* of an element */
} handling;

static inline int64_t value_bytes(const handling *how, const piece *self)
{
    return padded(piece_area(self) * how->size);
}

/* values = matrix(piece) */
void plait_piece_take(const handling *how, const piece *self, plait_tile matrix, byte *values);
/* matrix(piece) = op(matrix(piece), values), one after the other */
void plait_piece_apply(const handling *how, const piece *self, plait_op op, const byte *values,
                       plait_tile matrix);
/* matrix(piece) = alpha * values + beta * matrix(piece), on a piece without repeats */
void plait_piece_transform(const handling *how, const piece *self, const factors *by,
                           const byte *values, plait_tile matrix);

#endif
