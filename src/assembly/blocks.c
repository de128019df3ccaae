/* The local calls, for any block: checking it, and writing its portions into the journals. */
#include "assembly/assembly.h"

#include <inttypes.h>

/* ---- Checks ---- */

typedef struct block_call {
    plait_assembly *assembly;
    plait_indices along[2];
    factors by;
    plait_tile block;
    plait_op op; /* PLAIT_REPLACE for a set, and else PLAIT_SUM */
} block_call;

static plait_status check_indices(const char *name, const plait_indices *given, int64_t length)
{
    if (given->count < 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the block has %" PRId64 " %s", given->count, name);
    if (!given->listed) {
        if (given->first >= 0 && given->first <= length - given->count)
            return PLAIT_OK;
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the block has %" PRId64 " %s from %" PRId64
                          " on, but the array has %" PRId64,
                          given->count, name, given->first, length);
    }
    if (!given->list && given->count > 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the list of %s is NULL", name);
    for (int64_t i = 0; i < given->count; i++) {
        int64_t index = 0;
        if (is_skipped(given, i))
            continue;
        if (__builtin_add_overflow(given->first, given->list[i], &index) || index < 0 ||
            index >= length)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "entry %" PRId64 " of the list of %s is %" PRId64
                              ", but the array has %" PRId64 "%s",
                              i, name, index, length,
                              index < 0 ? "; PLAIT_SKIP is the marker that skips one" : "");
    }
    return PLAIT_OK;
}

static plait_status check_storage(const block_call *asked)
{
    const int64_t rows = asked->along[ROW].count;
    const int64_t cols = asked->along[COL].count;
    const int64_t ld = asked->block.col_stride;
    if (asked->assembly->participants.me == PLAIT_NONE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "this rank is outside the array's mesh; make it a "
                                              "guest with plait_assembly_open_with");
    if (asked->op == PLAIT_REPLACE && asked->by.alpha == 0)
        return PLAIT_OK;
    if (!asked->block.data)
        return plait_fail(PLAIT_ERR_ARGUMENT, "block is NULL");
    if (ld < rows)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "ld is %" PRId64 ", but the block has %" PRId64 " rows", ld, rows);
    if (capped_product(capped_product(ld, cols), asked->assembly->how.size) > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "a block of %" PRId64 " x %" PRId64 " is larger than any memory", ld,
                          cols);
    return PLAIT_OK;
}

static bool is_empty(const block_call *asked)
{
    return asked->along[ROW].count == 0 || asked->along[COL].count == 0;
}

static plait_status check(const block_call *asked)
{
    const plait_array *const a = &asked->assembly->array;
    TRY(check_indices("rows", &asked->along[ROW], a->dist.rows));
    TRY(check_indices("columns", &asked->along[COL], a->dist.cols));
    if (asked->by.alpha != 1)
        TRY(plait_scalar_check("alpha", asked->by.alpha, a->type));
    if (asked->by.beta != 0)
        TRY(plait_scalar_check("beta", asked->by.beta, a->type));
    return is_empty(asked) ? PLAIT_OK : check_storage(asked);
}

/* ---- Journals ---- */

/* Room for `bytes` more, or NULL. */
static byte *append(const plait_assembly *self, journal *to, int64_t bytes)
{
    if (to->writer != self->calls) {
        to->writer = self->calls;
        to->used_before = to->used;
    }
    return journal_append(to, bytes);
}

/* Writes where the portion lies in the array. Returns room for `more` bytes after that, or NULL. */
static byte *write_location(const plait_assembly *self, journal *to, const portion *each,
                            int64_t more)
{
    const int64_t mark = mark_bytes(to->used);
    byte *const start =
        append(self, to, mark + cell_bytes(self) + description_bytes(&each->in_cell) + more);
    if (!start)
        return NULL;
    memset(start, UINT8_MAX, (size_t)mark);
    memcpy(start + mark, &each->which, (size_t)cell_bytes(self));
    return plait_sub_block_write(&each->in_cell, start + mark + cell_bytes(self));
}

static int first_holder(const plait_assembly *self, cell which)
{
    const plait_dist *const dist = &self->array.dist;
    return dist_is_grid(dist)
               ? self->first_holders[which.part[ROW] + dist->axis_[ROW].parts_ * which.part[COL]]
               : first_holder_of(dist, which);
}

static bool write_update(void *given, const portion *each)
{
    const block_call *const asked = given;
    const plait_assembly *const self = asked->assembly;
    const handling *const how = &self->how;
    byte *const values =
        write_location(self, &journals_for(self, asked->op)[first_holder(self, each->which)], each,
                       value_bytes(how, &each->in_cell));
    if (!values)
        return false;
    if (asked->by.alpha == 0) {
        memset(values, 0, (size_t)value_bytes(how, &each->in_cell));
        return true;
    }
    plait_sub_block_take(how, &each->in_block, asked->block, values);
    if (asked->by.alpha != 1)
        numbers_of(how->kernels, how->type)
            ->scale(&asked->by, sub_block_area(&each->in_block), values, values);
    return true;
}

static bool write_request(void *given, const portion *each)
{
    const block_call *const asked = given;
    const plait_assembly *const self = asked->assembly;
    const int holder = first_holder(self, each->which) + self->nearest_duplicate;
    byte *const start = append(self, self->pending_gets,
                               (int64_t)sizeof(pending_get) + description_bytes(&each->in_block));
    if (!start)
        return false;
    *(pending_get *)start = (pending_get){asked->by, asked->block, holder};
    plait_sub_block_write(&each->in_block, start + sizeof(pending_get));
    return write_location(self, &self->requests[holder], each, 0) != NULL;
}

/* Writes all portions, or none. */
static plait_status record(block_call *asked, portion_taker *write)
{
    plait_assembly *const self = asked->assembly;
    self->calls++;
    if (is_empty(asked) || plait_divide(self->divider, asked->along, write, asked))
        return PLAIT_OK;
    for (journal *each = self->additions; each <= self->pending_gets; each++)
        if (each->writer == self->calls)
            each->used = each->used_before;
    return plait_no_memory("the block; flush more often");
}

static plait_status update(block_call *asked)
{
    TRY(check(asked));
    if (!asked->assembly->writable)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the array wraps const memory or is a conjugated "
                                              "view, so it can be read but not written");
    return asked->op == PLAIT_SUM && asked->by.alpha == 0 ? PLAIT_OK : record(asked, write_update);
}

static plait_status get(block_call *asked)
{
    TRY(check(asked));
    asked->by.conjugate = asked->assembly->array.conjugated_;
    return record(asked, write_request);
}

static plait_status refuse_null(const char *call)
{
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s: assembly is NULL", call);
}

plait_status plait_block_update(plait_assembly *self, plait_op op, const plait_indices *rows,
                                const plait_indices *cols, plait_scalar alpha, const void *block,
                                int64_t ld)
{
    const char *const call = op == PLAIT_SUM ? "plait_assembly_add" : "plait_assembly_set";
    if (!self)
        return refuse_null(call);
    block_call asked = {self, {*rows, *cols}, {.alpha = alpha}, {(void *)block, 1, ld}, op};
    return plait_blame(update(&asked), call);
}

plait_status plait_assembly_get(plait_assembly *assembly, plait_indices rows, plait_indices cols,
                                plait_scalar alpha, plait_scalar beta, void *block, int64_t ld)
{
    if (!assembly)
        return refuse_null(__func__);
    block_call asked = {assembly, {rows, cols}, {alpha, beta, false}, {block, 1, ld}, PLAIT_SUM};
    return plait_blame(get(&asked), __func__);
}
