#include "io/formats/mtx/mtx.h"

#include <string.h>
#include <strings.h>

typedef struct line_reader {
    FILE *stream;
    mtx_header *header; /* counts the lines */
    char text[LONGEST_LINE + 1];
} line_reader;

/* Reads a line, and keeps what comes before `comment`. At the file's end, line->begin is NULL. */
static plait_status read_line(line_reader *in, int comment, span *line)
{
    int length = 0;
    int c = getc(in->stream);
    *line = (span){NULL, NULL};
    if (c == EOF)
        return PLAIT_OK;
    in->header->lines++;
    for (bool kept = true; c != EOF && !ends_line(c); c = getc(in->stream)) {
        kept = kept && c != comment;
        if (kept && length == LONGEST_LINE)
            return plait_mtx_refuse_long_line();
        if (kept)
            in->text[length++] = (char)c;
    }
    if (c == '\r' && (c = getc(in->stream)) != '\n')
        (void)ungetc(c, in->stream);
    in->text[length] = '\0';
    *line = (span){in->text, in->text + length};
    return PLAIT_OK;
}

/* Splits the next line that has words. At the file's end, *count is 0. */
static plait_status read_words(line_reader *in, int comment, int most, span *words, int *count)
{
    span line;
    do {
        TRY(read_line(in, comment, &line));
        *count = plait_mtx_split(line, most, words);
    } while (line.begin && *count == 0);
    return PLAIT_OK;
}

/* ---- The banner ---- */

typedef struct keyword {
    const char *name;
    int meaning;
} keyword;

static const keyword objects[] = {{"matrix", 0}, {NULL, 0}};
static const keyword formats[] = {{"array", MTX_ARRAY}, {"coordinate", MTX_COORDINATE}, {NULL, 0}};
/* The last two are not in the format's definition, but SciPy and others write them. */
static const keyword fields[] = {{"real", MTX_REAL},
                                 {"complex", MTX_COMPLEX},
                                 {"integer", MTX_INTEGER},
                                 {"pattern", MTX_PATTERN},
                                 {"double", MTX_REAL},
                                 {"unsigned-integer", MTX_INTEGER},
                                 {NULL, 0}};
static const keyword symmetries[] = {{"general", MTX_GENERAL},
                                     {"symmetric", MTX_SYMMETRIC},
                                     {"skew-symmetric", MTX_SKEW},
                                     {"hermitian", MTX_HERMITIAN},
                                     {NULL, 0}};

static bool is_word(span word, const char *name)
{
    const size_t length = strlen(name);
    return (size_t)(word.end - word.begin) == length && strncasecmp(word.begin, name, length) == 0;
}

static plait_status look_up(span word, const keyword *keywords, const char *choices, int *meaning)
{
    for (const keyword *each = keywords; each->name; each++)
        if (is_word(word, each->name)) {
            *meaning = each->meaning;
            return PLAIT_OK;
        }
    return plait_fail(PLAIT_ERR_FILE, "the banner has '%s' in place of %s",
                      plait_mtx_show(word).text, choices);
}

static plait_status read_banner(line_reader *in, mtx_header *header)
{
    enum { WORDS = 5 };
    span words[WORDS] = {{in->text, in->text}};
    int count = 0;
    if (read_words(in, EOF, WORDS, words, &count) != PLAIT_OK)
        words[0] = (span){in->text, in->text + LONGEST_LINE};
    if (!is_word(words[0], "%%MatrixMarket") && !is_word(words[0], "%MatrixMarket"))
        return plait_fail(
            PLAIT_ERR_FILE,
            "it is not a .npy file, and starts with '%s' in place of %%%%MatrixMarket",
            plait_mtx_show(words[0]).text);
    if (count != WORDS)
        return plait_fail(
            PLAIT_ERR_FILE,
            "the banner has %d words, not 5 as in '%%%%MatrixMarket matrix array real "
            "general'",
            count);
    int object = 0;
    int format = 0;
    int field = 0;
    int symmetry = 0;
    TRY(look_up(words[1], objects, "matrix", &object));
    TRY(look_up(words[2], formats, "array or coordinate", &format));
    TRY(look_up(words[3], fields, "real, complex, integer or pattern", &field));
    TRY(look_up(words[4], symmetries, "general, symmetric, skew-symmetric or hermitian",
                &symmetry));
    header->format = (mtx_format)format;
    header->field = (mtx_field)field;
    header->symmetry = (mtx_symmetry)symmetry;
    if (format == MTX_ARRAY && field == MTX_PATTERN)
        return plait_fail(PLAIT_ERR_FILE, "a pattern needs the format coordinate, not array");
    return PLAIT_OK;
}

/* ---- The sizes ---- */

int plait_mtx_numbers_per_line(const mtx_header *header)
{
    const int values = header->field == MTX_COMPLEX ? 2 : header->field != MTX_PATTERN;
    return values + (header->format == MTX_COORDINATE ? 2 : 0);
}

/* An array lists its lower triangle if it has a symmetry, and no diagonal if that is skew. */
static int64_t entries_of_array(const mtx_header *header)
{
    if (header->symmetry == MTX_GENERAL)
        return capped_product(header->rows, header->cols);
    const int64_t n = max64(0, header->rows - (header->symmetry == MTX_SKEW));
    return capped_product(n, n + 1) / 2;
}

static plait_status read_sizes(line_reader *in, mtx_header *header)
{
    const int wanted = header->format == MTX_COORDINATE ? 3 : 2;
    int64_t *const sizes[] = {&header->rows, &header->cols, &header->entries};
    span words[3];
    int count = 0;
    TRY(read_words(in, '%', wanted, words, &count));
    if (count == 0)
        return plait_fail(PLAIT_ERR_FILE, "it is truncated: the line of sizes is missing");
    if (count != wanted)
        return plait_fail(PLAIT_ERR_FILE, "the line of sizes has %d number%s, but needs %s", count,
                          count == 1 ? "" : "s",
                          wanted == 3 ? "rows, columns and entries" : "rows and columns");
    for (int i = 0; i < wanted; i++) {
        TRY(plait_mtx_read_integer(words[i], sizes[i]));
        if (*sizes[i] < 0 || *sizes[i] > LONGEST_FILE_AXIS)
            return plait_fail(PLAIT_ERR_FILE, "the size %" PRId64 " is not from 0 to 2^60",
                              *sizes[i]);
    }
    if (header->symmetry != MTX_GENERAL && header->rows != header->cols)
        return plait_fail(PLAIT_ERR_FILE, "a %s matrix is square, not %" PRId64 " x %" PRId64,
                          symmetries[header->symmetry].name, header->rows, header->cols);
    if (header->format == MTX_ARRAY)
        header->entries = entries_of_array(header);
    return PLAIT_OK;
}

/* Each number takes a digit, and all but the last a separator. */
static plait_status check_size(const mtx_header *header, int64_t file_bytes)
{
    const int64_t left = file_bytes - header->bytes;
    if (capped_product(header->entries, 2 * plait_mtx_numbers_per_line(header)) - 1 <= left)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_FILE,
                      "it is truncated: the %" PRId64
                      " bytes after the sizes cannot hold the entries that those call for",
                      left);
}

static plait_status read_header(line_reader *in, int64_t file_bytes, mtx_header *header)
{
    TRY(read_banner(in, header));
    TRY(read_sizes(in, header));
    header->bytes = ftello(in->stream);
    return check_size(header, file_bytes);
}

plait_status plait_mtx_read_header(FILE *stream, int64_t file_bytes, mtx_header *header)
{
    *header = (mtx_header){0};
    line_reader in = {.stream = stream, .header = header};
    const plait_status status = read_header(&in, file_bytes, header);
    return plait_mtx_blame_line(status, max64(1, header->lines));
}
