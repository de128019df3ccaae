/*
 * Small blocks are added entry by entry. Sorting their few indices into pieces would cost more in
 * mispredicted branches than it saves, and the holder's plain loop can keep many cache misses in
 * flight. Both loops are compiled once for each constant argument.
 */
#include "assembly/assembly.h"
#include "copy/kernels/common.h"

#include <stdalign.h>

enum {
    SMALL_AREA = 256,          /* entries of a block */
    SMALL_AREA_OF_RANGES = 64, /* ranges make cheaper pieces than lists */
    REST = 16,                 /* blocks after a scattered one are taken to be scattered too */
    FETCH_AHEAD = 32           /* how many entries before its turn a sum is fetched */
};

/* ---- Writing ---- */

typedef struct small_block {
    const plait_indices *along[2];
    const byte *values;
    int64_t ld;
} small_block;

ALWAYS_INLINE int64_t entry_bytes(const int64_t size)
{
    return (int64_t)sizeof(entry_key) + size;
}

ALWAYS_INLINE void write_entry(byte *to, entry_key key, const byte *value, const int64_t size)
{
    memcpy(to, &key, sizeof key);
    memcpy(to + sizeof key, value, (size_t)size);
}

/* What an index of a stretch adds to an entry's key. */
ALWAYS_INLINE entry_key key_of(const plait_assembly *self, int k, int64_t local)
{
    return (entry_key)((uint64_t)local << (k == COL ? self->row_bits : 0));
}

/* And to the number of its cell. */
ALWAYS_INLINE int64_t cell_of(const plait_assembly *self, int k, const stretch *around)
{
    return k == COL ? around->part * self->finders[ROW].axis.parts_ : around->part;
}

ALWAYS_INLINE bool lies_in(stretch around, int64_t index)
{
    return (uint64_t)index - (uint64_t)around.begin < (uint64_t)(around.end - around.begin);
}

/* Returns false if the entry is out of range. */
static bool move_spotlight(plait_assembly *self, int64_t row, int64_t col)
{
    const stretch *const down = stretch_of(&self->finders[ROW], row);
    const stretch *const across = stretch_of(&self->finders[COL], col);
    if (!down || !across)
        return false;
    const int holder = self->first_holders[cell_of(self, ROW, down) + cell_of(self, COL, across)];
    self->latest = (spotlight){{*down, *across}, &self->additions[holder], 0};
    return true;
}

/* Most blocks lie within the stretches of their first entry, often those of the block before, and
 * so need only one journal. This gives up on any other. */
ALWAYS_INLINE bool write_together(plait_assembly *self, small_block block, const int64_t size)
{
    const plait_indices *const rows = block.along[ROW];
    const plait_indices *const cols = block.along[COL];
    const stretch *const left = &self->latest.along[COL];
    if (!(lies_in(self->latest.along[ROW], index_at(rows, 0)) &&
          lies_in(*left, index_at(cols, 0))) &&
        !move_spotlight(self, index_at(rows, 0), index_at(cols, 0)))
        return false;
    const plait_indices down = {rows->first, rows->count, rows->list, rows->listed};
    const stretch around = self->latest.along[ROW];
    const int64_t bytes = down.count * cols->count * entry_bytes(size);
    journal *const to = self->latest.additions;
    if (to->used + bytes > to->room.bytes)
        return false;
    byte *next = to->room.data + to->used;
    for (int64_t j = 0; j < cols->count; j++, block.values += block.ld * size) {
        const int64_t col = index_at(cols, j);
        if (!lies_in(*left, col))
            return false;
        const entry_key key = key_of(self, COL, col + left->shift) + (entry_key)around.shift;
        for (int64_t i = 0; i < down.count; i++, next += entry_bytes(size)) {
            const int64_t row = index_at(&down, i);
            if (!lies_in(around, row))
                return false;
            write_entry(next, key + (entry_key)row, block.values + i * size, size);
        }
    }
    to->used += bytes;
    return true;
}

/* What the indices of one side of a block add to the numbers of cells, and to keys. */
typedef struct places {
    int64_t count;
    int64_t cell[SMALL_AREA];
    entry_key key[SMALL_AREA];
} places;

/* Returns false if an index is out of range. */
ALWAYS_INLINE bool find_places(const plait_assembly *self, const int k,
                               const plait_indices *indices, places *found)
{
    found->count = indices->count;
    for (int64_t i = 0; i < found->count; i++) {
        const int64_t index = index_at(indices, i);
        const stretch *const around = stretch_of(&self->finders[k], index);
        if (!around)
            return false;
        found->cell[i] = cell_of(self, k, around);
        found->key[i] = key_of(self, k, index + around->shift);
    }
    return true;
}

/* Returns how many entries it wrote before memory ran out. */
ALWAYS_INLINE int64_t deal_entries(const plait_assembly *self, const places *rows,
                                   const places *cols, small_block block, const int64_t size)
{
    journal *const additions = self->additions;
    const int64_t height = rows->count;
    for (int64_t j = 0; j < cols->count; j++, block.values += block.ld * size) {
        const int *const holders = self->first_holders + cols->cell[j];
        const entry_key key = cols->key[j];
        for (int64_t i = 0; i < height; i++) {
            byte *const to = journal_append(&additions[holders[rows->cell[i]]], entry_bytes(size));
            if (!to)
                return j * height + i;
            write_entry(to, key + rows->key[i], block.values + i * size, size);
        }
    }
    return height * cols->count;
}

__attribute__((noinline)) static bool write_apart(const plait_assembly *self,
                                                  const plait_indices *down,
                                                  const plait_indices *across, const byte *values,
                                                  int64_t ld)
{
    const small_block block = {{down, across}, values, ld};
    places rows;
    places cols;
    if (!find_places(self, ROW, down, &rows) || !find_places(self, COL, across, &cols))
        return false;
    const int64_t size = self->how.size;
    const int64_t written = size == 8   ? deal_entries(self, &rows, &cols, block, 8)
                            : size == 4 ? deal_entries(self, &rows, &cols, block, 4)
                                        : deal_entries(self, &rows, &cols, block, 16);
    if (written == rows.count * cols.count)
        return true;
    for (int64_t j = 0, left = written; j < cols.count; j++)
        for (int64_t i = 0; i < rows.count && left > 0; i++, left--)
            self->additions[self->first_holders[rows.cell[i] + cols.cell[j]]].used -=
                entry_bytes(size);
    return false;
}

__attribute__((noinline)) static bool write_scaled(plait_assembly *self, const plait_indices *rows,
                                                   const plait_indices *cols, plait_scalar alpha,
                                                   const void *values, int64_t ld)
{
    const handling *const how = &self->how;
    if (alpha == 0 || plait_scalar_check("alpha", alpha, how->type) != PLAIT_OK)
        return false;
    alignas(CACHE_LINE) byte scaled[SMALL_AREA * LARGEST_NUMBER];
    if (ld != rows->count) {
        const piece whole = {{{0, rows->count, NULL}, {0, cols->count, NULL}}};
        plait_piece_take(how, &whole, (plait_tile){(void *)values, 1, ld}, scaled);
        values = scaled;
    }
    numbers_of(how->kernels, how->type)
        ->scale(&(factors){.alpha = alpha}, rows->count * cols->count, values, scaled);
    return plait_entries_write(self, rows, cols, 1, scaled, rows->count);
}

/* Beyond this `first`, an index that has wrapped around could be in range. */
static bool is_short(const plait_indices *indices)
{
    return indices->count >= 1 && indices->count <= SMALL_AREA &&
           (indices->list || !indices->listed) && indices->first >= -LARGEST_EXTENT;
}

bool plait_entries_write(plait_assembly *self, const plait_indices *rows, const plait_indices *cols,
                         plait_scalar alpha, const void *values, int64_t ld)
{
    const int64_t most = rows->listed || cols->listed ? SMALL_AREA : SMALL_AREA_OF_RANGES;
    if (!is_short(rows) || !is_short(cols) || rows->count * cols->count > most || !values ||
        ld < rows->count || ld > INT32_MAX)
        return false;
    if (alpha != 1)
        return write_scaled(self, rows, cols, alpha, values, ld);
    const small_block block = {{rows, cols}, values, ld};
    const int64_t size = self->how.size;
    if (self->latest.rest > 0)
        self->latest.rest--;
    else if (size == 8   ? write_together(self, block, 8)
             : size == 4 ? write_together(self, block, 4)
                         : write_together(self, block, 16))
        return true;
    else
        self->latest.rest = REST;
    return write_apart(self, rows, cols, values, ld);
}

/* ---- Adding ---- */

/* Integers are added unsigned, where overflow wraps around. */
ALWAYS_INLINE void add_number(const plait_type type, const byte *term, void *sum, const size_t size)
{
    union {
        float real32;
        double real64;
        uint32_t whole32;
        uint64_t whole64;
    } number;
    memcpy(&number, term, size);
    if (type == PLAIT_FLOAT)
        *(float *)sum += number.real32;
    else if (type == PLAIT_DOUBLE)
        *(double *)sum += number.real64;
    else if (type == PLAIT_INT32)
        *(uint32_t *)sum += number.whole32;
    else
        *(uint64_t *)sum += number.whole64;
}

/* Where the entries of a share are, by their keys. */
typedef struct locator {
    byte *data;
    uint64_t key_step, column_step; /* in bytes; each column also adds to the key */
    unsigned row_bits;
} locator;

/* Computed unsigned, since looking ahead may take a piece's bytes for a key. */
ALWAYS_INLINE int64_t offset_of(const locator *share, uint64_t key)
{
    return (int64_t)(key * share->key_step + (key >> share->row_bits) * share->column_step);
}

/* An element is `count` numbers of the type, with `size` bytes each. */
ALWAYS_INLINE int64_t add_entries(const byte *from, int64_t bytes, const locator share,
                                  const plait_type type, const int count, const int64_t size)
{
    const int64_t step = entry_bytes(count * size);
    int64_t done = 0;
    for (; done < bytes && key_at(from + done) != A_PIECE_FOLLOWS; done += step) {
        const int64_t later = done + FETCH_AHEAD * step;
        if (later < bytes)
            prefetch(beyond(share.data, offset_of(&share, key_at(from + later))), 1);
        byte *const sum = share.data + offset_of(&share, key_at(from + done));
        for (int i = 0; i < count; i++)
            add_number(type, from + done + sizeof(entry_key) + i * size, sum + i * size,
                       (size_t)size);
    }
    return done;
}

int64_t plait_entries_add(const plait_assembly *self, const byte *from, int64_t bytes)
{
    const plait_array *const a = &self->array;
    const uint64_t size = (uint64_t)self->how.size;
    const uint64_t key_step = (uint64_t)a->row_stride * size;
    const locator share = {a->data, key_step,
                           (uint64_t)a->col_stride * size - (key_step << self->row_bits),
                           self->row_bits};
    switch (a->type) {
    case PLAIT_FLOAT:
        return add_entries(from, bytes, share, PLAIT_FLOAT, 1, 4);
    case PLAIT_DOUBLE:
        return add_entries(from, bytes, share, PLAIT_DOUBLE, 1, 8);
    case PLAIT_COMPLEX_FLOAT:
        return add_entries(from, bytes, share, PLAIT_FLOAT, 2, 4);
    case PLAIT_COMPLEX_DOUBLE:
        return add_entries(from, bytes, share, PLAIT_DOUBLE, 2, 8);
    case PLAIT_INT32:
        return add_entries(from, bytes, share, PLAIT_INT32, 1, 4);
    default:
        return add_entries(from, bytes, share, PLAIT_INT64, 1, 8);
    }
}
