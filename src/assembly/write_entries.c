/*
 * Small blocks go into the journals entry by entry. Sorting their few indices into sub-blocks would
 * cost more in mispredicted branches than it saves. The loops are compiled once for each constant
 * argument. Whatever is unusual or wrong is left to blocks.c.
 */
#include "assembly/assembly.h"
#include "base/tuning.h"
#include "copy/kernels/common.h"

#include <stdalign.h>

typedef struct small_block {
    const plait_indices *rows, *cols;
    const byte *values;
    int64_t ld;
    journal *journals; /* of additions or of sets */
} small_block;

ALWAYS_INLINE void write_entry(byte *to, entry_key key, const byte *value, const int64_t size)
{
    memcpy(to, &key, sizeof key);
    memcpy(to + sizeof key, value, (size_t)size);
}

/* What a local row or column adds to an entry's key. */
ALWAYS_INLINE entry_key key_of(const plait_assembly *self, int k, int64_t local)
{
    return (entry_key)((uint64_t)local << (k == COL ? self->row_bits : 0));
}

/* What a stretch of rows or columns adds to the number of an entry's cell. */
ALWAYS_INLINE int64_t cell_of(const plait_assembly *self, int k, const stretch *around)
{
    return k == COL ? around->part * self->finders[ROW].axis.parts_ : around->part;
}

/* Moves the window to the block's first entry. Returns false if that is out of range. */
static bool move_window(plait_assembly *self, const small_block *block)
{
    const stretch *const down = stretch_of(&self->finders[ROW], index_at(block->rows, 0));
    const stretch *const across = stretch_of(&self->finders[COL], index_at(block->cols, 0));
    if (!down || !across)
        return false;
    self->latest = (window){
        {(uint64_t)down->begin, (uint64_t)across->begin},
        {(uint64_t)(down->end - down->begin), (uint64_t)(across->end - across->begin)},
        key_of(self, ROW, down->begin + down->shift) +
            key_of(self, COL, across->begin + across->shift),
        .holder = self->first_holders[cell_of(self, ROW, down) + cell_of(self, COL, across)]};
    return true;
}

/* Returns false if a row lies outside the window. */
ALWAYS_INLINE bool write_column(const window *within, const plait_indices *rows, const bool listed,
                                entry_key key, const byte *values, byte *to, const int64_t size)
{
    const uint64_t first = (uint64_t)rows->first - within->first[ROW];
    const uint64_t height = within->count[ROW];
    const int64_t *const offsets = rows->list;
    for (int64_t i = 0, count = rows->count; i < count; i++) {
        const uint64_t row = first + (uint64_t)(listed ? offsets[i] : i);
        if (__builtin_expect(row >= height, false))
            return false;
        write_entry(to + i * entry_bytes(size), key + (entry_key)row, values + i * size, size);
    }
    return true;
}

/* A block within the window needs only one journal, and no search. This gives up on any other. */
ALWAYS_INLINE bool write_within(const plait_assembly *self, small_block block, const int64_t size)
{
    const int64_t width = block.cols->count;
    const window *const within = &self->latest;
    journal *const to = &block.journals[within->holder];
    const int64_t column_bytes = block.rows->count * entry_bytes(size);
    const int64_t used = to->used + width * column_bytes;
    if (used > to->room.bytes)
        return false;
    byte *next = to->room.data + to->used;
    for (int64_t j = 0; j < width; j++, block.values += block.ld * size, next += column_bytes) {
        const uint64_t col = (uint64_t)index_at(block.cols, j) - within->first[COL];
        const entry_key key = within->key + key_of(self, COL, (int64_t)col);
        if (col >= within->count[COL] ||
            !(block.rows->listed
                  ? write_column(within, block.rows, true, key, block.values, next, size)
                  : write_column(within, block.rows, false, key, block.values, next, size)))
            return false;
    }
    to->used = used;
    return true;
}

ALWAYS_INLINE bool write_together(const plait_assembly *self, small_block block)
{
    const int64_t size = self->how.size;
    return size == 8   ? write_within(self, block, 8)
           : size == 4 ? write_within(self, block, 4)
                       : write_within(self, block, 16);
}

/* The indices of one side of a block that are not skipped: where each is in the block, and what it
 * adds to the number of a cell, and to a key. */
typedef struct places {
    int64_t count;
    int position[SMALL_AREA];
    int64_t cell[SMALL_AREA];
    entry_key key[SMALL_AREA];
} places;

/* Returns false if an index is out of range. */
ALWAYS_INLINE bool find_places(const plait_assembly *self, const int k,
                               const plait_indices *indices, places *found)
{
    int64_t count = 0;
    for (int i = 0; i < indices->count; i++) {
        const int64_t index = index_at(indices, i);
        const stretch *const around = stretch_of(&self->finders[k], index);
        if (!around && is_skipped(indices, i))
            continue;
        if (!around)
            return false;
        found->position[count] = i;
        found->cell[count] = cell_of(self, k, around);
        found->key[count++] = key_of(self, k, index + around->shift);
    }
    found->count = count;
    return true;
}

/* Returns how many entries it wrote before memory ran out. */
ALWAYS_INLINE int64_t write_to_holders(const plait_assembly *self, const places *rows,
                                       const places *cols, small_block block, const int64_t size)
{
    const int64_t height = rows->count;
    for (int64_t j = 0; j < cols->count; j++) {
        const int *const holders = self->first_holders + cols->cell[j];
        const byte *const column = block.values + cols->position[j] * block.ld * size;
        const entry_key key = cols->key[j];
        for (int64_t i = 0; i < height; i++) {
            byte *const to =
                journal_append(&block.journals[holders[rows->cell[i]]], entry_bytes(size));
            if (!to)
                return j * height + i;
            write_entry(to, key + rows->key[i], column + rows->position[i] * size, size);
        }
    }
    return height * cols->count;
}

static bool write_apart(const plait_assembly *self, small_block block)
{
    places rows;
    places cols;
    if (!find_places(self, ROW, block.rows, &rows) || !find_places(self, COL, block.cols, &cols))
        return false;
    const int64_t size = self->how.size;
    const int64_t written = size == 8   ? write_to_holders(self, &rows, &cols, block, 8)
                            : size == 4 ? write_to_holders(self, &rows, &cols, block, 4)
                                        : write_to_holders(self, &rows, &cols, block, 16);
    if (written == rows.count * cols.count)
        return true;
    for (int64_t j = 0, left = written; j < cols.count; j++)
        for (int64_t i = 0; i < rows.count && left > 0; i++, left--)
            block.journals[self->first_holders[rows.cell[i] + cols.cell[j]]].used -=
                entry_bytes(size);
    return false;
}

/* At a column of the window, if its journal has room for any small block. */
static void open_cursor(plait_assembly *self, journal *journals, int64_t col)
{
    const window *const within = &self->latest;
    journal *const to = &journals[within->holder];
    const int64_t limit = to->room.bytes - SMALL_AREA * entry_bytes(self->how.size);
    if (to->used < limit)
        self->cursor = (cursor){to->room.data + to->used,
                                to->room.data + limit,
                                to,
                                journals == self->sets ? PLAIT_REPLACE : PLAIT_SUM,
                                col,
                                within->key + key_of(self, COL, col - (int64_t)within->first[COL])};
}

/* Writes all of a block's entries, or else none. */
static bool write_entries(plait_assembly *self, small_block block)
{
    window *const latest = &self->latest;
    if (latest->pause > 0) {
        latest->pause--;
        return write_apart(self, block);
    }
    const uint64_t row = (uint64_t)index_at(block.rows, 0) - latest->first[ROW];
    const uint64_t col = (uint64_t)index_at(block.cols, 0) - latest->first[COL];
    if (((row < latest->count[ROW] && col < latest->count[COL]) || move_window(self, &block)) &&
        write_together(self, block)) {
        if (block.cols->count == 1)
            open_cursor(self, block.journals, index_at(block.cols, 0));
        return true;
    }
    *latest = (window){.pause = SCATTERED_PAUSE};
    return write_apart(self, block);
}

__attribute__((noinline)) static bool write_scaled(plait_assembly *self, small_block block,
                                                   plait_scalar alpha)
{
    const handling *const how = &self->how;
    const int64_t height = block.rows->count;
    if (alpha == 0 || plait_scalar_check("alpha", alpha, how->type) != PLAIT_OK)
        return false;
    alignas(CACHE_LINE) byte scaled[SMALL_AREA * LARGEST_NUMBER];
    if (block.ld != height) {
        const sub_block whole = {{{0, height, NULL}, {0, block.cols->count, NULL}}};
        plait_sub_block_take(how, &whole, (plait_tile){(void *)block.values, 1, block.ld}, scaled);
        block.values = scaled;
    }
    numbers_of(how->kernels, how->type)
        ->scale(&(factors){.alpha = alpha}, height * block.cols->count, block.values, scaled);
    block.values = scaled;
    block.ld = height;
    return write_entries(self, block);
}

/* With a `first` farther from 0, a sum that has wrapped around, or PLAIT_SKIP, could be in range.
 */
ALWAYS_INLINE bool is_short(const plait_indices *indices)
{
    return (uint64_t)indices->count - 1 < SMALL_AREA && (indices->list || !indices->listed) &&
           (uint64_t)indices->first + LARGEST_EXTENT < 2 * (uint64_t)LARGEST_EXTENT;
}

ALWAYS_INLINE bool is_small(const plait_assembly *self, const plait_indices *rows,
                            const plait_indices *cols, const void *values, int64_t ld)
{
    return self && self->takes_entries && is_short(rows) && is_short(cols) && values &&
           ld >= rows->count && ld <= INT32_MAX;
}

__attribute__((noinline)) static plait_status
update_any(plait_assembly *self, plait_op op, const plait_indices *rows, const plait_indices *cols,
           plait_scalar alpha, const void *values, int64_t ld)
{
    if ((op != PLAIT_SUM && op != PLAIT_REPLACE) || !rows || !cols)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plait_assembly_update: %s",
                          rows && cols ? "op must be PLAIT_SUM or PLAIT_REPLACE"
                                       : "rows or cols is NULL");
    if (self)
        close_cursor(self);
    const int64_t most = rows->listed || cols->listed ? SMALL_AREA : SMALL_AREA_OF_RANGES;
    if (is_small(self, rows, cols, values, ld) && rows->count * cols->count <= most) {
        const small_block block = {rows, cols, values, ld, journals_for(self, op)};
        if (alpha == 1 ? write_entries(self, block) : write_scaled(self, block, alpha))
            return PLAIT_OK;
    }
    return plait_block_update(self, op, rows, cols, alpha, values, ld);
}

/* ---- At the cursor ---- */

/* Whether alpha is exactly 1. Comparing its bits takes a third of the instructions. */
ALWAYS_INLINE bool is_one(plait_scalar alpha)
{
    const plait_scalar one = 1;
    uint64_t bits[2][2];
    memcpy(bits[0], &alpha, sizeof alpha);
    memcpy(bits[1], &one, sizeof one);
    return bits[0][0] == bits[1][0] && bits[0][1] == bits[1][1];
}

ALWAYS_INLINE bool is_plain_list(const plait_indices *indices)
{
    return indices->listed && indices->first == 0 && indices->list;
}

/* Only an assembly that takes entries opens its cursor, and no wrong index lies in a window. */
ALWAYS_INLINE bool suits_cursor(const plait_assembly *self, const plait_indices *rows,
                                const plait_indices *cols, int64_t ld)
{
    return (uintptr_t)self->cursor.next < (uintptr_t)self->cursor.limit && cols->count == 1 &&
           (is_plain_list(cols) ? *cols->list == self->cursor.col
                                : !cols->listed && cols->first == self->cursor.col) &&
           (uint64_t)rows->count - 1 < SMALL_AREA_OF_RANGES &&
           (!rows->listed || is_plain_list(rows)) && ld >= rows->count && ld <= INT32_MAX;
}

ALWAYS_INLINE bool write_at_cursor(plait_assembly *self, const plait_indices *rows,
                                   const bool listed, const byte *values, const int64_t size)
{
    byte *to = self->cursor.next;
    prefetch(beyond(to, BYTES_AHEAD), 1);
    const int64_t *const indices = rows->list;
    const uint64_t first = self->latest.first[ROW];
    const uint64_t height = self->latest.count[ROW];
    for (int64_t i = 0, count = rows->count; i < count; i++, to += entry_bytes(size)) {
        const uint64_t row =
            (listed ? (uint64_t)indices[i] : (uint64_t)rows->first + (uint64_t)i) - first;
        if (__builtin_expect(row >= height, false))
            return false;
        write_entry(to, self->cursor.key + (entry_key)row, values + i * size, size);
    }
    self->cursor.next = to;
    return true;
}

ALWAYS_INLINE bool write_sized(plait_assembly *self, const plait_indices *rows, const bool listed,
                               const byte *values)
{
    const int64_t size = self->how.size;
    return __builtin_expect(size == 8, true) ? write_at_cursor(self, rows, listed, values, 8)
           : size == 4                       ? write_at_cursor(self, rows, listed, values, 4)
                                             : write_at_cursor(self, rows, listed, values, 16);
}

/* Adding a few entries to a vector takes less time than all else that a call does. So that
 * is tried first, with as few instructions as may be. */
plait_status plait_assembly_update(plait_assembly *assembly, plait_op op, const plait_indices *rows,
                                   const plait_indices *cols, plait_scalar alpha, const void *block,
                                   int64_t ld)
{
    if (__builtin_expect(!(assembly && op == assembly->cursor.op && rows && cols && block &&
                           is_one(alpha) && suits_cursor(assembly, rows, cols, ld)),
                         false))
        return update_any(assembly, op, rows, cols, alpha, block, ld);
    if (__builtin_expect(rows->listed, true) ? write_sized(assembly, rows, true, block)
                                             : write_sized(assembly, rows, false, block))
        return PLAIT_OK;
    return update_any(assembly, assembly->cursor.op, rows, cols, 1, block, ld);
}
