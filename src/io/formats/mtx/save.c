/* Every rank prints its slab of each window, and writes the text behind that of the lower ranks. */
#include "io/formats/mtx/mtx.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As in -1.2345678901234567e-308, with the separator. */
enum { LONGEST_NUMBER = 25 };

/* Floats too get the 17 digits of a double, so that any reader finds exactly their value. */
static char *print_real(char *text, double value, char separator)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t payload = bits & ((UINT64_C(1) << 51U) - 1);
    if (isnan(value) && payload != 0)
        return text + sprintf(text, "%snan(0x%" PRIx64 ")%c", signbit(value) ? "-" : "", payload,
                              separator);
    return text + sprintf(text, "%.17g%c", value, separator);
}

static char *print_entries(char *text, encoding stored, int64_t count, const void *entries)
{
    const int parts = stored.kind == STORED_COMPLEX ? 2 : 1;
    const bool narrow = stored.bytes == 4 * parts;
    for (int64_t i = 0; i < count * parts; i++)
        if (stored.kind == STORED_INTEGER)
            text += sprintf(text, "%" PRId64 "\n",
                            narrow ? ((const int32_t *)entries)[i] : ((const int64_t *)entries)[i]);
        else
            text = print_real(text,
                              narrow ? ((const float *)entries)[i] : ((const double *)entries)[i],
                              (i + 1) % parts == 0 ? '\n' : ' ');
    return text;
}

/* *end is the size of the file so far. The buffer has room for a slab, and then for its text. */
static plait_status write_window(const io_call *call, const content *source, const io_file *file,
                                 const window *part, void *buffer, int64_t *end)
{
    const encoding stored = plait_encoding_of(source->type);
    char *const text = (char *)buffer + part->room * stored.bytes;
    TRY(source->copy_window(call, source, part, TO_SLABS, source->type, buffer));
    const int64_t bytes = print_entries(text, stored, part->slab_entries, buffer) - text;
    int64_t before = 0;
    int64_t total = 0;
    TRY(plait_io_sum(call, 1, &bytes, &before, &total));
    const int64_t offset = *end + before;
    *end += total;
    return plait_io_agree(call, plait_io_write(file, offset, text, bytes));
}

plait_status plait_mtx_save(const io_call *call, const content *source, const io_file *file)
{
    const encoding stored = plait_encoding_of(source->type);
    const char *const field = stored.kind == STORED_COMPLEX ? "complex"
                              : stored.kind == STORED_REAL  ? "real"
                                                            : "integer";
    char header[128];
    int64_t end = snprintf(header, sizeof header,
                           "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
                           field, source->shape.lengths[0], source->shape.lengths[1]);
    TRY(plait_io_agree(call, plait_io_write(file, 0, header, call->rank == 0 ? end : 0)));

    const int64_t entry_bytes =
        stored.bytes + (stored.kind == STORED_COMPLEX ? 2 : 1) * LONGEST_NUMBER;
    window part = plait_window_first(call, &source->shape, PLAIT_COL_MAJOR, entry_bytes);
    void *buffer = NULL;
    plait_status status = plait_io_allocate(call, part.room * entry_bytes + 1, &buffer);
    for (; status == PLAIT_OK && part.exists; plait_window_next(&part))
        status = write_window(call, source, file, &part, buffer, &end);
    free(buffer);
    return status;
}
