#include "io/fuzz_target.h"

#include "io/formats/header.h"
#include "io/formats/npy.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE(promise) ((promise) ? (void)0 : broken(#promise))

static _Noreturn void broken(const char *promise)
{
    fprintf(stderr, "a parser broke a promise: %s\n", promise);
    abort();
}

static plait_status read_header(const void *data, size_t size, int64_t file_bytes,
                                file_header *header)
{
    FILE *const stream = fmemopen((void *)data, size, "r");
    REQUIRE(stream);
    const plait_status status = plait_header_read(stream, file_bytes, header);
    fclose(stream);
    return status;
}

/* ---- Text gives the same entries, or the same error, however it is cut into chunks ---- */

typedef struct outcome {
    const mtx_header *header;
    int64_t counts[MTX_COUNTS], taken;
    uint64_t hash;
    char error[ERROR_LENGTH];
} outcome;

static plait_status take(const mtx_entry *entry, void *user)
{
    outcome *const so_far = user;
    REQUIRE(entry->row >= 0 && entry->row < so_far->header->rows);
    REQUIRE(entry->col >= 0 && entry->col < so_far->header->cols);
    for (size_t i = 0; i < sizeof *entry; i++)
        so_far->hash = so_far->hash * 31 + ((const byte *)entry)[i];
    so_far->taken++;
    return PLAIT_OK;
}

static outcome parse_in_chunks(const uint8_t *data, const file_header *header, int64_t chunk_bytes)
{
    outcome result = {.header = &header->text, .counts = {[MTX_LINES] = header->text.lines}};
    for (int64_t start = header->text.bytes; start < header->file_bytes && !*result.error;
         start += chunk_bytes) {
        /* No more memory than the parser is promised, so that a sanitizer sees it stray. */
        const int64_t bytes = min64(chunk_bytes + CHUNK_OVERLAP, header->file_bytes - start);
        char *const text = calloc((size_t)bytes + 2, 1);
        REQUIRE(text);
        memcpy(text, data + start - 1, (size_t)bytes + 1);
        const mtx_chunk chunk = {text + 1, text + 1 + min64(chunk_bytes, bytes), text + 1 + bytes};
        if (plait_mtx_parse(&header->text, chunk, result.counts, take, &result) != PLAIT_OK)
            snprintf(result.error, sizeof result.error, "%s", plait_last_error());
        int64_t counts[MTX_COUNTS];
        plait_mtx_count(chunk, counts);
        for (int i = 0; i < MTX_COUNTS; i++)
            result.counts[i] += counts[i];
        free(text);
    }
    return result;
}

static bool parse_text(const uint8_t *data, const file_header *header)
{
    const int64_t size = header->file_bytes;
    const outcome whole = parse_in_chunks(data, header, size);
    const outcome cut = parse_in_chunks(data, header, 1 + size % 7 + size / 200);
    REQUIRE(whole.hash == cut.hash && strcmp(whole.error, cut.error) == 0);
    REQUIRE(*whole.error || whole.taken == whole.counts[MTX_ENTRIES]);
    REQUIRE(!*whole.error || strncmp(whole.error, "line ", 5) == 0);
    return !*whole.error && whole.taken == header->text.entries;
}

/* ---- A binary file has the entries that its header names, and that header can be written ---- */

static bool parse_binary(const uint8_t *data, const file_header *header)
{
    const binary_layout *const layout = &header->binary;
    const int64_t count = plait_shape_entries(&header->shape);
    REQUIRE(count <= (header->file_bytes - layout->offset) / layout->stored.bytes);

    char text[LONGEST_WRITTEN_NPY_HEADER];
    file_header again;
    const binary_layout written =
        plait_npy_format_header(&header->shape, header->type, layout->order, text);
    REQUIRE(read_header(text, (size_t)written.offset, plait_binary_end(&written, &header->shape),
                        &again) == PLAIT_OK);
    REQUIRE(again.type == header->type && again.binary.order == layout->order);
    REQUIRE(again.shape.axes == header->shape.axes &&
            memcmp(again.shape.lengths, header->shape.lengths, sizeof again.shape.lengths) == 0);

    plait_type decoded = header->type;
    REQUIRE(plait_encoding_bridge(layout->stored, header->type, &decoded) == PLAIT_OK);
    void *const entries = malloc((size_t)max64(1, count * plait_type_size(decoded)));
    REQUIRE(entries);
    memcpy(entries, data + layout->offset, (size_t)(count * layout->stored.bytes));
    const plait_status status = plait_decode(layout->stored, decoded, count, entries);
    free(entries);
    return status == PLAIT_OK;
}

bool parse_file(const uint8_t *data, size_t size)
{
    file_header header;
    if (size == 0 || read_header(data, size, (int64_t)size, &header) != PLAIT_OK)
        return false;
    return header.is_text ? parse_text(data, &header) : parse_binary(data, &header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    (void)parse_file(data, size);
    return 0;
}
