#include "assembly/sub_block.h"

#include <stdalign.h>

/* From this length on, adjacent elements are worth a vector loop. */
enum { LONG_COLUMN = 16 };

byte *plait_sub_block_write(const sub_block *self, byte *to)
{
    byte *const end = to + description_bytes(self);
    memset(end - sizeof(uint32_t), 0, sizeof(uint32_t)); /* padding travels too */
    sub_block_head *const head = (sub_block_head *)to;
    uint32_t *next = (uint32_t *)(head + 1);
    for (int k = ROW; k <= COL; k++) {
        const selection along = self->along[k];
        head->first[k] = along.first;
        head->count[k] = (uint16_t)along.count;
        head->listed[k] = (uint16_t)listed_in(&along);
        for (int64_t i = 0; i < listed_in(&along); i++)
            *next++ = along.offsets[i];
    }
    return end;
}

const byte *plait_sub_block_read(const byte *from, sub_block *read)
{
    const sub_block_head *const head = (const sub_block_head *)from;
    const uint32_t *next = (const uint32_t *)(head + 1);
    for (int k = ROW; k <= COL; k++) {
        read->along[k] = (selection){head->first[k], head->count[k], head->listed[k] ? next : NULL};
        next += head->listed[k];
    }
    return from + description_bytes(read);
}

static picks rows_of(const handling *how, const sub_block *self, plait_tile matrix)
{
    return (picks){self->along[ROW].offsets, self->along[ROW].count, matrix.row_stride * how->size,
                   .bytes = how->size};
}

static byte *column_of(const handling *how, const sub_block *self, plait_tile matrix, int64_t j)
{
    return (byte *)matrix.data + (self->along[ROW].first * matrix.row_stride +
                                  selected(&self->along[COL], j) * matrix.col_stride) *
                                     how->size;
}

static bool is_long_stretch(const picks *rows)
{
    return !rows->indices && rows->step == rows->bytes && rows->count >= LONG_COLUMN;
}

/* How many columns one call of an indexed kernel can cover. */
static int64_t columns_at_once(const sub_block *self, const picks *rows)
{
    return self->along[COL].offsets || is_long_stretch(rows) ? 1 : self->along[COL].count;
}

void plait_sub_block_take(const handling *how, const sub_block *self, plait_tile matrix,
                          byte *values)
{
    const picks rows = rows_of(how, self, matrix);
    const int64_t height = rows.count * how->size;
    const int64_t width = columns_at_once(self, &rows);
    memset(values + value_bytes(how, self) - sizeof(uint32_t), 0, sizeof(uint32_t)); /* padding */
    for (int64_t j = 0; j < self->along[COL].count; j += width) {
        const lines job = {column_of(how, self, matrix, j), values + j * height, width,
                           matrix.col_stride * how->size, height};
        if (is_long_stretch(&rows))
            memcpy(job.to, job.from, (size_t)height);
        else
            how->kernels->take(&job, &rows);
    }
}

void plait_sub_block_apply(const handling *how, const sub_block *self, plait_op op,
                           const byte *values, plait_tile matrix)
{
    const picks rows = rows_of(how, self, matrix);
    const int64_t height = rows.count * how->size;
    const int64_t width = columns_at_once(self, &rows);
    for (int64_t j = 0; j < self->along[COL].count; j += width) {
        const lines job = {values + j * height, column_of(how, self, matrix, j), width, height,
                           matrix.col_stride * how->size};
        if (is_long_stretch(&rows) && op == PLAIT_REPLACE)
            memcpy(job.to, job.from, (size_t)height);
        else if (op == PLAIT_REPLACE)
            how->kernels->put(&job, &rows);
        else if (is_long_stretch(&rows))
            numbers_of(how->kernels, how->type)->combine(op, rows.count, job.to, job.from, job.to);
        else
            how->kernels->put_combined(&job, &rows, how->type, op);
    }
}

void plait_sub_block_transform(const handling *how, const sub_block *self, const factors *by,
                               const byte *values, plait_tile matrix)
{
    const picks rows = rows_of(how, self, matrix);
    const bool in_place = !rows.indices && rows.step == rows.bytes;
    const arithmetic *const numbers = numbers_of(how->kernels, how->type);
    alignas(CACHE_LINE) byte gathered[SUB_BLOCK_SIDE * LARGEST_NUMBER];
    for (int64_t j = 0; j < self->along[COL].count; j++) {
        byte *const column = column_of(how, self, matrix, j);
        byte *const dense = in_place ? column : gathered;
        if (!in_place && by->beta != 0)
            how->kernels->take(&(lines){column, dense, 1, 0, 0}, &rows);
        if (by->alpha == 0)
            numbers->scale(&(factors){.alpha = by->beta}, rows.count, dense, dense);
        else
            numbers->scale(by, rows.count, values + j * rows.count * how->size, dense);
        if (!in_place)
            how->kernels->put(&(lines){dense, column, 1, 0, 0}, &rows);
    }
}
