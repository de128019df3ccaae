#include "assembly/divide.h"

/* The indices of one part, as they lie in it and in the block. */
typedef struct bucket {
    int64_t part;
    selection in_cell, in_block;
    int start; /* in the sorted lists */
} bucket;

enum { NO_BUCKET = UINT16_MAX }; /* for an index that is skipped */

typedef struct sorter {
    finder *finder;
    uint16_t *bucket_of_part; /* plus one, while the part has a bucket; else 0 */
    int bucket_count;
    bucket buckets[SUB_BLOCK_SIDE];
    uint16_t bucket_of[SUB_BLOCK_SIDE];
    uint32_t offsets[SUB_BLOCK_SIDE], sorted_offsets[SUB_BLOCK_SIDE],
        sorted_positions[SUB_BLOCK_SIDE];
} sorter;

struct divider {
    sorter sorters[2];
    band entries;
    bool trapezoid;
    uint32_t kept_offsets[SUB_BLOCK_SIDE], kept_positions[SUB_BLOCK_SIDE];
};

divider *plait_divider_create(const plait_array *a, finder finders[2], pool *memory)
{
    divider *const self = plait_pool_take(memory, 1, sizeof *self);
    if (!self)
        return NULL;
    self->entries = band_of(a);
    self->trapezoid = is_trapezoid(a);
    for (int k = ROW; k <= COL; k++) {
        sorter *const each = &self->sorters[k];
        each->finder = &finders[k];
        each->bucket_of_part = plait_pool_take(memory, finders[k].axis.parts_, sizeof(uint16_t));
        if (!each->bucket_of_part)
            return NULL;
    }
    return self;
}

/* Offsets have 32 bits, so the local indices of one sorting share their higher bits. */
static int64_t base_of(int64_t local)
{
    return local - (uint32_t)local;
}

/* Finds the buckets of the indices from `begin` on. Returns how many indices it took. */
static int find_buckets(sorter *self, const plait_indices *indices, int64_t begin)
{
    const int most = (int)min64(SUB_BLOCK_SIDE, indices->count - begin);
    int bucket_count = 0;
    int taken = 0;
    for (; taken < most; taken++) {
        self->bucket_of[taken] = NO_BUCKET;
        if (is_skipped(indices, begin + taken))
            continue;
        const int64_t index = index_at(indices, begin + taken);
        const stretch *const found = stretch_of(self->finder, index);
        const int64_t local = index + found->shift;
        uint16_t *const number = &self->bucket_of_part[found->part];
        if (*number == 0) {
            self->buckets[bucket_count++] =
                (bucket){.part = found->part, .in_cell.first = base_of(local)};
            *number = (uint16_t)bucket_count;
        }
        bucket *const joined = &self->buckets[*number - 1];
        if (joined->in_cell.first != base_of(local))
            break;
        joined->in_cell.count++;
        self->bucket_of[taken] = *number - 1;
        self->offsets[taken] = (uint32_t)local;
    }
    self->bucket_count = bucket_count;
    return taken;
}

/* Drops the list if it just counts up. */
static selection selection_of(int64_t first, int64_t count, const uint32_t *offsets)
{
    for (int64_t i = 1; i < count; i++)
        if (offsets[i] != offsets[0] + i)
            return (selection){first, count, offsets};
    return (selection){first + offsets[0], count, NULL};
}

/* A stable counting sort. Returns how many indices it took. */
static int64_t sort_by_part(sorter *self, const plait_indices *indices, int64_t begin)
{
    if (!indices->listed) {
        const int64_t first = indices->first + begin;
        const int64_t count = min64(SUB_BLOCK_SIDE, indices->count - begin);
        const stretch *const found = stretch_of(self->finder, first);
        if (first + count <= found->end) {
            self->bucket_count = 1;
            self->buckets[0] = (bucket){.part = found->part,
                                        .in_cell = {first + found->shift, count, NULL},
                                        .in_block = {begin, count, NULL}};
            return count;
        }
    }
    const int taken = find_buckets(self, indices, begin);
    bucket *const end = self->buckets + self->bucket_count;
    int filled = 0;
    for (bucket *each = self->buckets; each < end; each++)
        each->start = filled += (int)each->in_cell.count;
    for (int i = taken - 1; i >= 0; i--) {
        if (self->bucket_of[i] == NO_BUCKET)
            continue;
        const int place = --self->buckets[self->bucket_of[i]].start;
        self->sorted_offsets[place] = self->offsets[i];
        self->sorted_positions[place] = (uint32_t)i;
    }
    for (bucket *each = self->buckets; each < end; each++) {
        const int64_t count = each->in_cell.count;
        each->in_cell =
            selection_of(each->in_cell.first, count, self->sorted_offsets + each->start);
        each->in_block = selection_of(begin, count, self->sorted_positions + each->start);
        self->bucket_of_part[each->part] = 0;
    }
    return taken;
}

/* In a trapezoid, each column has rows of its own. */
static bool divide_by_column(divider *self, const plait_indices block[2], const portion *whole,
                             portion_taker *take, void *taker)
{
    const selection *const in_cell = whole->in_cell.along;
    const selection *const in_block = whole->in_block.along;
    for (int64_t j = 0; j < in_block[COL].count; j++) {
        const int64_t col = index_at(&block[COL], selected(&in_block[COL], j));
        int64_t count = 0;
        for (int64_t i = 0; i < in_block[ROW].count; i++) {
            const int64_t position = selected(&in_block[ROW], i);
            const int64_t diagonal = col - index_at(&block[ROW], position);
            self->kept_offsets[count] = (uint32_t)(selected(&in_cell[ROW], i) - in_cell[ROW].first);
            self->kept_positions[count] = (uint32_t)(position - in_block[ROW].first);
            count += diagonal >= self->entries.lowest && diagonal <= self->entries.highest;
        }
        if (count == 0)
            continue;
        const portion column = {whole->which,
                                {{selection_of(in_cell[ROW].first, count, self->kept_offsets),
                                  {selected(&in_cell[COL], j), 1, NULL}}},
                                {{selection_of(in_block[ROW].first, count, self->kept_positions),
                                  {selected(&in_block[COL], j), 1, NULL}}}};
        if (!take(taker, &column))
            return false;
    }
    return true;
}

static bool take_portions(divider *self, const plait_indices block[2], portion_taker *take,
                          void *taker)
{
    const sorter *const rows = &self->sorters[ROW];
    const sorter *const cols = &self->sorters[COL];
    for (const bucket *col = cols->buckets; col < cols->buckets + cols->bucket_count; col++)
        for (const bucket *row = rows->buckets; row < rows->buckets + rows->bucket_count; row++) {
            const portion each = {{{row->part, col->part}},
                                  {{row->in_cell, col->in_cell}},
                                  {{row->in_block, col->in_block}}};
            if (!(self->trapezoid ? divide_by_column(self, block, &each, take, taker)
                                  : take(taker, &each)))
                return false;
        }
    return true;
}

bool plait_divide(divider *self, const plait_indices block[2], portion_taker *take, void *taker)
{
    for (int64_t col = 0; col < block[COL].count;) {
        col += sort_by_part(&self->sorters[COL], &block[COL], col);
        for (int64_t row = 0; row < block[ROW].count;) {
            row += sort_by_part(&self->sorters[ROW], &block[ROW], row);
            if (!take_portions(self, block, take, taker))
                return false;
        }
    }
    return true;
}
