/*
 * Small blocks are added entry by entry. Sorting their few indices into pieces would cost more in
 * mispredicted branches than it saves, and the holder's plain loop can keep many cache misses in
 * flight. Both loops are compiled once for each constant argument.
 */
#include "assembly/assembly.h"
#include "copy/kernels/common.h"

#include <stdalign.h>

/* How many entries before its turn a sum is fetched. */
enum { FETCH_AHEAD = 32 };

typedef struct places {
    int64_t count;
    int64_t cell[SMALL_AREA]; /* what each index adds to the number of its cell */
    uint32_t local[SMALL_AREA];
} places;

ALWAYS_INLINE void find_places(finder *along, const plait_indices *indices, int64_t cell_step,
                               places *found)
{
    found->count = indices->count;
    for (int64_t i = 0; i < found->count; i++) {
        const int64_t index = index_at(indices, i);
        const stretch *const around = stretch_of(along, index);
        found->cell[i] = around->part * cell_step;
        found->local[i] = (uint32_t)(index + around->shift);
    }
}

static int64_t entry_bytes(int64_t size)
{
    return (int64_t)sizeof(entry_head) + padded(size);
}

/* Returns how many entries it wrote before memory ran out. */
ALWAYS_INLINE int64_t write_entries(const plait_assembly *self, const places *rows,
                                    const places *cols, plait_tile block, const int64_t size)
{
    journal *const additions = self->additions;
    const int64_t height = rows->count;
    for (int64_t j = 0; j < cols->count; j++) {
        const int *const holders = self->first_holders + cols->cell[j];
        const byte *const column = (const byte *)block.data + j * block.col_stride * size;
        const uint32_t col = cols->local[j];
        for (int64_t i = 0; i < height; i++) {
            entry_head *const head =
                (entry_head *)journal_append(&additions[holders[rows->cell[i]]], entry_bytes(size));
            if (!head)
                return j * height + i;
            *head = (entry_head){rows->local[i], col};
            memcpy(head + 1, column + i * size, (size_t)size);
            memset((byte *)(head + 1) + size, 0, (size_t)(padded(size) - size));
        }
    }
    return height * cols->count;
}

bool plait_entries_write(plait_assembly *self, const plait_indices along[2], const factors *by,
                         plait_tile block)
{
    const handling *const how = &self->how;
    places rows;
    places cols;
    find_places(&self->finders[ROW], &along[ROW], 1, &rows);
    find_places(&self->finders[COL], &along[COL], self->finders[ROW].axis.parts_, &cols);
    const int64_t area = rows.count * cols.count;

    alignas(CACHE_LINE) byte scaled[SMALL_AREA * LARGEST_ELEMENT];
    if (by->alpha != 1) {
        const piece whole = {{{0, rows.count, NULL}, {0, cols.count, NULL}}};
        plait_piece_take(how, &whole, block, scaled);
        numbers_of(how->kernels, how->type)->scale(by, area, scaled, scaled);
        block = (plait_tile){scaled, 1, rows.count};
    }
    const int64_t written = how->size == 8   ? write_entries(self, &rows, &cols, block, 8)
                            : how->size == 4 ? write_entries(self, &rows, &cols, block, 4)
                                             : write_entries(self, &rows, &cols, block, 16);
    if (written == area)
        return true;
    for (int64_t j = 0, left = written; j < cols.count; j++)
        for (int64_t i = 0; i < rows.count && left > 0; i++, left--)
            self->additions[self->first_holders[rows.cell[i] + cols.cell[j]]].used -=
                entry_bytes(how->size);
    return false;
}

/* Integers are added unsigned, where overflow wraps around. */
ALWAYS_INLINE void add_number(const plait_type type, const void *term, void *sum, int index)
{
    if (type == PLAIT_FLOAT)
        ((float *)sum)[index] += ((const float *)term)[index];
    else if (type == PLAIT_DOUBLE)
        ((double *)sum)[index] += ((const double *)term)[index];
    else if (type == PLAIT_INT32)
        ((uint32_t *)sum)[index] += ((const uint32_t *)term)[index];
    else
        ((uint64_t *)sum)[index] += ((const uint64_t *)term)[index];
}

/* Computed unsigned, since looking ahead may take a piece's bytes for an entry. */
ALWAYS_INLINE uintptr_t offset_of(const byte *entry, plait_tile share, const int64_t size)
{
    entry_head head;
    memcpy(&head, entry, sizeof head);
    return (head.row * (uintptr_t)share.row_stride + head.col * (uintptr_t)share.col_stride) *
           (uintptr_t)size;
}

/* An element of `size` bytes is `count` numbers of the type. */
ALWAYS_INLINE int64_t add_entries(const byte *from, int64_t bytes, plait_tile share,
                                  const plait_type type, const int count, const int64_t size)
{
    const int64_t ahead = FETCH_AHEAD * entry_bytes(size);
    int64_t done = 0;
    for (; done < bytes; done += entry_bytes(size)) {
        const entry_head *const head = (const entry_head *)(from + done);
        if (head->row == A_PIECE_FOLLOWS)
            break;
        if (done + ahead < bytes)
            __builtin_prefetch((const void *)((uintptr_t)share.data +
                                              offset_of(from + done + ahead, share, size)));
        byte *const sum = (byte *)share.data + offset_of(from + done, share, size);
        for (int i = 0; i < count; i++)
            add_number(type, head + 1, sum, i);
    }
    return done;
}

int64_t plait_entries_add(plait_type type, const byte *from, int64_t bytes, plait_tile share)
{
    switch (type) {
    case PLAIT_FLOAT:
        return add_entries(from, bytes, share, PLAIT_FLOAT, 1, 4);
    case PLAIT_DOUBLE:
        return add_entries(from, bytes, share, PLAIT_DOUBLE, 1, 8);
    case PLAIT_COMPLEX_FLOAT:
        return add_entries(from, bytes, share, PLAIT_FLOAT, 2, 8);
    case PLAIT_COMPLEX_DOUBLE:
        return add_entries(from, bytes, share, PLAIT_DOUBLE, 2, 16);
    case PLAIT_INT32:
        return add_entries(from, bytes, share, PLAIT_INT32, 1, 4);
    default:
        return add_entries(from, bytes, share, PLAIT_INT64, 1, 8);
    }
}
