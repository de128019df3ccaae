#include "io/binary.h"

#include "io/direct.h"

#include <stdlib.h>

int64_t plait_binary_end(const binary_layout *layout, const shape *whole)
{
    return capped_sum(layout->offset,
                      capped_product(plait_shape_entries(whole), layout->stored.bytes));
}

plait_status plait_binary_check_size(const binary_layout *layout, const shape *whole,
                                     int64_t file_bytes)
{
    const int64_t end = plait_binary_end(layout, whole);
    if (end <= file_bytes)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_FILE,
                      "it is truncated: it has %" PRId64 " bytes, but its entries need %s%" PRId64,
                      file_bytes, end == INT64_MAX ? "over " : "", end);
}

typedef struct file_access {
    const io_call *call;
    const content *entries;
    const io_file *file;
    const binary_layout *layout;
    plait_type decoded; /* the type of the slab's entries as they are copied */
    void *slab;
} file_access;

static plait_status copy_window(const file_access *t, const window *part, direction way)
{
    return t->entries->copy_window(t->call, t->entries, part, way, t->decoded, t->slab);
}

static plait_status transfer_window(const file_access *t, const window *part)
{
    const encoding stored = t->layout->stored;
    const int64_t offset = t->layout->offset + part->slab_position * stored.bytes;
    const int64_t bytes = part->slab_entries * stored.bytes;
    if (!t->entries->operand.written) {
        TRY(copy_window(t, part, TO_SLABS));
        return plait_io_agree(t->call, plait_io_write(t->file, offset, t->slab, bytes));
    }
    plait_status verdict = plait_io_read(t->file, offset, t->slab, bytes);
    if (verdict == PLAIT_OK)
        verdict = plait_decode(stored, t->decoded, part->slab_entries, t->slab);
    TRY(plait_io_agree(t->call, verdict));
    return copy_window(t, part, FROM_SLABS);
}

plait_status plait_binary_transfer(const io_call *call, const content *entries, const io_file *file,
                                   const binary_layout *layout)
{
    file_access t = {call, entries, file, layout, entries->type, NULL};
    TRY(plait_io_agree(call, plait_encoding_bridge(layout->stored, entries->type, &t.decoded)));
    bool is_direct = false;
    TRY(plait_direct_applies(call, entries, layout, &is_direct));
    if (is_direct)
        return plait_io_agree(call, plait_direct_transfer(entries, file, layout));

    const int64_t size = plait_type_size(t.decoded);
    window part = plait_window_first(call, &entries->shape, layout->order, size);
    plait_status status = plait_io_allocate(call, part.room * size, &t.slab);
    for (; status == PLAIT_OK && part.exists; plait_window_next(&part))
        status = transfer_window(&t, &part);
    free(t.slab);
    return status;
}
