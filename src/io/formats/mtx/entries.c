/*
 * A chunk can start anywhere in the file, so the ranks parse theirs at the same time. A quick first
 * pass counts lines and entries. Once those counts are summed over the ranks, the second pass knows
 * the number of each line, and in an array the place of each entry.
 */
#include "io/formats/mtx/mtx.h"

/* ---- Lines, which end with LF, CR LF or CR ---- */

/* The start of the first line from `next` on, or the chunk's end. */
static const char *line_start(const mtx_chunk *chunk, const char *next)
{
    while (next < chunk->end && next[-1] != '\n' && !(next[-1] == '\r' && *next != '\n'))
        next++;
    return next;
}

/* The line without its comment. It is cut off once it is longer than LONGEST_LINE. */
static span line_at(const mtx_chunk *chunk, const char *start)
{
    const char *const limit = start + min64(LONGEST_LINE + 1, chunk->limit - start);
    const char *end = start;
    while (end < limit && !ends_line(*end) && *end != '%')
        end++;
    return (span){start, end};
}

static const char *next_start(const mtx_chunk *chunk, span line)
{
    return line.end < chunk->end ? line_start(chunk, line.end + 1) : chunk->end;
}

static bool has_words(span line)
{
    while (line.begin < line.end && is_blank(*line.begin))
        line.begin++;
    return line.begin < line.end;
}

void plait_mtx_count(mtx_chunk chunk, int64_t counts[MTX_COUNTS])
{
    counts[MTX_LINES] = counts[MTX_ENTRIES] = 0;
    for (const char *start = line_start(&chunk, chunk.begin); start < chunk.end;) {
        const span line = line_at(&chunk, start);
        counts[MTX_LINES]++;
        counts[MTX_ENTRIES] += has_words(line);
        start = next_start(&chunk, line);
    }
}

/* ---- The places of an array's entries, which are listed column by column ---- */

static int64_t first_listed_row(const mtx_header *header, int64_t col)
{
    return header->symmetry == MTX_GENERAL ? 0 : col + (header->symmetry == MTX_SKEW);
}

static int64_t entries_before_column(const mtx_header *header, int64_t col)
{
    const int64_t longest = header->rows - first_listed_row(header, 0);
    return col * longest - (header->symmetry == MTX_GENERAL ? 0 : col * (col - 1) / 2);
}

static void find_place(const mtx_header *header, int64_t index, mtx_entry *entry)
{
    int64_t col = 0;
    for (int64_t beyond = header->cols; beyond - col > 1;) {
        const int64_t middle = col + (beyond - col) / 2;
        if (entries_before_column(header, middle) <= index)
            col = middle;
        else
            beyond = middle;
    }
    entry->col = col;
    entry->row = first_listed_row(header, col) + index - entries_before_column(header, col);
}

static void next_place(const mtx_header *header, mtx_entry *entry)
{
    if (++entry->row == header->rows)
        entry->row = first_listed_row(header, ++entry->col);
}

/* ---- Entries ---- */

static plait_status read_index(span word, const char *name, int64_t length, int64_t *index)
{
    TRY(plait_mtx_read_integer(word, index));
    if (*index < 1 || *index > length)
        return plait_fail(PLAIT_ERR_FILE, "the %s is %" PRId64 ", which is not from 1 to %" PRId64,
                          name, *index, length);
    --*index;
    return PLAIT_OK;
}

static plait_status read_entry(const mtx_header *header, span line, mtx_entry *entry)
{
    span words[4];
    const int count = plait_mtx_split(line, 4, words);
    const int wanted = plait_mtx_numbers_per_line(header);
    if (count != wanted)
        return plait_fail(PLAIT_ERR_FILE, "'%s' has %d number%s, but an entry of this file has %d",
                          plait_mtx_show(line).text, count, count == 1 ? "" : "s", wanted);
    const span *value = words;
    if (header->format == MTX_COORDINATE) {
        TRY(read_index(words[0], "row", header->rows, &entry->row));
        TRY(read_index(words[1], "column", header->cols, &entry->col));
        value += 2;
    }
    if (header->field == MTX_INTEGER)
        TRY(plait_mtx_read_integer(value[0], &entry->integer));
    if (header->field == MTX_REAL || header->field == MTX_COMPLEX)
        TRY(plait_mtx_read_real(value[0], &entry->re));
    if (header->field == MTX_COMPLEX)
        TRY(plait_mtx_read_real(value[1], &entry->im));
    if (header->symmetry == MTX_SKEW && entry->row == entry->col &&
        (entry->integer != 0 || entry->re != 0 || entry->im != 0))
        return plait_fail(PLAIT_ERR_FILE, "a skew-symmetric matrix has only zeros on its diagonal");
    return PLAIT_OK;
}

typedef struct parser {
    const mtx_header *header;
    mtx_taker *take;
    void *user;
    int64_t index; /* of the next entry */
    mtx_entry entry;
} parser;

static plait_status parse_line(parser *p, span line)
{
    if (line.end - line.begin > LONGEST_LINE)
        return plait_mtx_refuse_long_line();
    if (!has_words(line))
        return PLAIT_OK;
    if (p->index++ >= p->header->entries)
        return plait_fail(PLAIT_ERR_FILE,
                          "there are more entries than the %" PRId64 " that the sizes call for",
                          p->header->entries);
    TRY(read_entry(p->header, line, &p->entry));
    TRY(p->take(&p->entry, p->user));
    if (p->header->format == MTX_ARRAY)
        next_place(p->header, &p->entry);
    return PLAIT_OK;
}

plait_status plait_mtx_parse(const mtx_header *header, mtx_chunk chunk,
                             const int64_t before[MTX_COUNTS], mtx_taker *take, void *user)
{
    parser p = {header, take, user, before[MTX_ENTRIES],
                .entry = {.line = before[MTX_LINES], .integer = header->field == MTX_PATTERN}};
    if (header->format == MTX_ARRAY && p.index < header->entries)
        find_place(header, p.index, &p.entry);
    for (const char *start = line_start(&chunk, chunk.begin); start < chunk.end;) {
        const span line = line_at(&chunk, start);
        const int64_t number = ++p.entry.line;
        TRY(plait_mtx_blame_line(parse_line(&p, line), number));
        start = next_start(&chunk, line);
    }
    return PLAIT_OK;
}
