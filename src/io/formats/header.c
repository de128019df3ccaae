#include "io/formats/header.h"

#include "io/formats/npy.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Files that people mistake for one of the two formats. */
static const struct {
    const char *start, *advice;
} near_misses[] = {{"\x1F\x8B", "compressed with gzip; unpack it first"},
                   {"PK\x03\x04", "a zip archive, such as .npz; unpack it first"},
                   {"\xFF\xFE", "text in UTF-16; save it as ASCII or UTF-8"},
                   {"\xFE\xFF", "text in UTF-16; save it as ASCII or UTF-8"}};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static plait_status read_text_header(FILE *stream, file_header *header)
{
    static const plait_type types[] = {[MTX_REAL] = PLAIT_DOUBLE,
                                       [MTX_COMPLEX] = PLAIT_COMPLEX_DOUBLE,
                                       [MTX_INTEGER] = PLAIT_INT64,
                                       [MTX_PATTERN] = PLAIT_DOUBLE};
    TRY(plait_mtx_read_header(stream, header->file_bytes, &header->text));
    header->is_text = true;
    header->shape = (shape){2, {header->text.rows, header->text.cols}};
    header->type = types[header->text.field];
    return PLAIT_OK;
}

static plait_status read_binary_header(FILE *stream, file_header *header)
{
    TRY(plait_npy_read_header(stream, header->file_bytes, &header->shape, &header->binary));
    header->type = plait_encoding_type(header->binary.stored);
    return PLAIT_OK;
}

plait_status plait_header_read(FILE *stream, int64_t file_bytes, file_header *header)
{
    memset(header, 0, sizeof *header); /* with its padding, since it is sent as bytes */
    header->file_bytes = file_bytes;
    char start[8] = "";
    if (fread(start, 1, sizeof start - 1, stream) == 0 && !ferror(stream))
        return plait_fail(PLAIT_ERR_FILE, "it is empty");
    for (size_t i = 0; i < sizeof near_misses / sizeof *near_misses; i++)
        if (starts_with(start, near_misses[i].start))
            return plait_fail(PLAIT_ERR_FILE, "it is %s", near_misses[i].advice);
    (void)fseek(stream, starts_with(start, BYTE_ORDER_MARK) ? 3 : 0, SEEK_SET);
    const plait_status status = starts_with(start, NPY_MAGIC) ? read_binary_header(stream, header)
                                                              : read_text_header(stream, header);
    return ferror(stream) ? plait_io_system_error("cannot read it") : status;
}
