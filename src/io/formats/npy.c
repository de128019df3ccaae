/*
 * After the magic string come two bytes of version, the length of the header, and the header: a
 * Python dictionary such as {'descr': '<f8', 'fortran_order': True, 'shape': (3, 4), }.
 */
#include "io/formats/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    LONGEST_HEADER = MIB,
    LONGEST_WORD = 31,
    DATA_ALIGNMENT = 64
};

static const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

/* ---- Scanning ---- */

typedef struct scanner {
    FILE *stream;
    int64_t position, end; /* in the file: of `next`, and of the header's end */
    int next;              /* EOF at that end */
} scanner;

typedef struct word {
    char text[LONGEST_WORD + 1];
} word;

static void advance(scanner *in)
{
    in->position++;
    in->next = in->position < in->end ? getc(in->stream) : EOF;
}

static int peek(scanner *in)
{
    while (isspace(in->next))
        advance(in);
    return in->next;
}

static bool accept(scanner *in, int character)
{
    const bool found = peek(in) == character;
    if (found)
        advance(in);
    return found;
}

static plait_status expected(const scanner *in, const char *what)
{
    return plait_fail(PLAIT_ERR_FILE, "its header is malformed: %s expected at byte %" PRId64, what,
                      in->position);
}

/* Takes the characters that pass the test, up to `stop`. What is too long is left for the caller
 * to stumble over. */
static word take_while(scanner *in, int (*test)(int), int stop)
{
    word taken = {""};
    for (int length = 0; length < LONGEST_WORD && test(in->next) && in->next != stop; advance(in))
        taken.text[length++] = (char)in->next;
    return taken;
}

static plait_status read_string(scanner *in, word *string)
{
    (void)accept(in, 'u'); /* from Python 2 */
    const int quote = peek(in);
    if (quote != '\'' && quote != '"')
        return expected(in, "a string");
    advance(in);
    *string = take_while(in, isprint, quote);
    return accept(in, quote) ? PLAIT_OK : expected(in, "the end of a string");
}

/* ---- The three values ---- */

static plait_status read_descr(scanner *in, encoding *stored)
{
    if (peek(in) == '[')
        return plait_fail(PLAIT_ERR_FILE, "its entries are records with fields; save one field, or "
                                          "a view of them as a void type");
    word descr = {""};
    TRY(read_string(in, &descr));
    const char *const kind = descr.text + (strspn(descr.text, "<>|=") > 0);
    char *end = NULL;
    *stored = (encoding){.kind = (stored_kind)*kind,
                         .bytes = *kind && isdigit(kind[1]) ? strtoll(kind + 1, &end, 10) : 0,
                         .swapped = descr.text[0] == (big_endian ? '<' : '>')};
    if (end && *end == '\0' && plait_encoding_type(*stored) != 0)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_FILE,
                      "its entries have the type '%s', which no type of plait holds", descr.text);
}

static plait_status read_order(scanner *in, plait_order *order)
{
    (void)peek(in);
    const word truth = take_while(in, isalpha, EOF);
    *order = strcmp(truth.text, "True") == 0 ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR;
    if (*order == PLAIT_COL_MAJOR || strcmp(truth.text, "False") == 0)
        return PLAIT_OK;
    return expected(in, "True or False");
}

static plait_status read_shape(scanner *in, shape *whole)
{
    if (!accept(in, '('))
        return expected(in, "a tuple");
    *whole = (shape){0};
    while (!accept(in, ')')) {
        if (!isdigit(peek(in)))
            return expected(in, "a length");
        if (whole->axes == MOST_FILE_AXES)
            return plait_fail(PLAIT_ERR_FILE, "it has more than %d axes", MOST_FILE_AXES);
        const word digits = take_while(in, isdigit, EOF);
        const int64_t length = strtoll(digits.text, NULL, 10);
        if (length > LONGEST_FILE_AXIS)
            return plait_fail(PLAIT_ERR_FILE, "its header gives the length %s, which is over 2^60",
                              digits.text);
        whole->lengths[whole->axes++] = length;
        (void)accept(in, 'L'); /* from Python 2 */
        if (!accept(in, ',') && peek(in) != ')')
            return expected(in, "a comma");
    }
    return PLAIT_OK;
}

/* ---- The header ---- */

static plait_status read_dictionary(scanner *in, shape *whole, binary_layout *layout)
{
    enum { DESCR, ORDER, SHAPE, KEYS };
    static const char *const keys[KEYS] = {"descr", "fortran_order", "shape"};
    bool seen[KEYS] = {false};
    if (!accept(in, '{'))
        return expected(in, "a dictionary");
    while (!accept(in, '}')) {
        word name = {""};
        TRY(read_string(in, &name));
        int key = 0;
        while (key < KEYS && strcmp(name.text, keys[key]) != 0)
            key++;
        if (key == KEYS || seen[key])
            return plait_fail(PLAIT_ERR_FILE, "its header has %s key '%s'",
                              key == KEYS ? "the unknown" : "a second", name.text);
        seen[key] = true;
        if (!accept(in, ':'))
            return expected(in, "a colon");
        TRY(key == DESCR   ? read_descr(in, &layout->stored)
            : key == ORDER ? read_order(in, &layout->order)
                           : read_shape(in, whole));
        if (!accept(in, ',') && peek(in) != '}')
            return expected(in, "a comma");
    }
    for (int key = 0; key < KEYS; key++)
        if (!seen[key])
            return plait_fail(PLAIT_ERR_FILE, "its header lacks the key '%s'", keys[key]);
    return peek(in) == EOF ? PLAIT_OK : expected(in, "nothing but padding");
}

plait_status plait_npy_read_header(FILE *stream, int64_t file_bytes, shape *whole,
                                   binary_layout *layout)
{
    byte start[MAGIC_BYTES + 2];
    byte length[4] = {0}; /* little-endian */
    const bool has_version = fread(start, sizeof start, 1, stream) == 1;
    const int major = has_version ? start[MAGIC_BYTES] : 1;
    const int minor = has_version ? start[MAGIC_BYTES + 1] : 0;
    if (major < 1 || major > 3 || minor != 0)
        return plait_fail(PLAIT_ERR_FILE, "it has version %d.%d of the .npy format, not 1.0 to 3.0",
                          major, minor);
    const size_t length_bytes = major == 1 ? 2 : 4;
    const bool has_length = has_version && fread(length, length_bytes, 1, stream) == 1;
    const int64_t text_bytes =
        length[0] | length[1] << 8U | length[2] << 16U | (int64_t)length[3] << 24U;
    const int64_t text_start = (int64_t)(sizeof start + length_bytes);

    layout->offset = text_start + text_bytes;
    if (!has_length || layout->offset > file_bytes)
        return plait_fail(PLAIT_ERR_FILE,
                          "it is truncated: it has %" PRId64
                          " bytes, but its header needs %" PRId64,
                          file_bytes, layout->offset);
    if (text_bytes > LONGEST_HEADER)
        return plait_fail(PLAIT_ERR_FILE, "its header has %" PRId64 " bytes, but the limit is %d",
                          text_bytes, LONGEST_HEADER);
    scanner in = {stream, text_start - 1, layout->offset, EOF};
    advance(&in);
    TRY(read_dictionary(&in, whole, layout));
    return plait_binary_check_size(layout, whole, file_bytes);
}

binary_layout plait_npy_format_header(const shape *whole, plait_type type, plait_order order,
                                      char header[LONGEST_WRITTEN_NPY_HEADER])
{
    enum { TEXT_START = MAGIC_BYTES + 4 };
    const encoding stored = plait_encoding_of(type);
    const char *const byte_order = !plait_is_number(type) ? "|" : big_endian ? ">" : "<";
    char *end = header + TEXT_START;
    end += sprintf(end, "{'descr': '%s%c%" PRId64 "', 'fortran_order': %s, 'shape': (", byte_order,
                   stored.kind, stored.bytes, order == PLAIT_COL_MAJOR ? "True" : "False");
    for (int k = 0; k < whole->axes; k++)
        end += sprintf(end, "%s%" PRId64, k > 0 ? ", " : "", whole->lengths[k]);
    end += sprintf(end, "%s), }", whole->axes == 1 ? "," : "");

    const int64_t bytes = round_up(end + 1 - header, DATA_ALIGNMENT);
    memset(end, ' ', (size_t)(header + bytes - end));
    header[bytes - 1] = '\n';
    const byte version_and_length[] = {1, 0, (byte)(bytes - TEXT_START), 0};
    memcpy(header, NPY_MAGIC, MAGIC_BYTES);
    memcpy(header + MAGIC_BYTES, version_and_length, sizeof version_and_length);
    return (binary_layout){bytes, order, stored};
}
