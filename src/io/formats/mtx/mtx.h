/* The Matrix Market format: a banner, comments, a line of sizes, and one entry on each line. */
#ifndef PLAIT_IO_MTX_H
#define PLAIT_IO_MTX_H

#include "io/content.h"
#include "io/encoding.h"
#include "io/file.h"
#include "io/formats/mtx/words.h"

/* ---- The header (header.c) ---- */

typedef enum { MTX_ARRAY, MTX_COORDINATE } mtx_format;
typedef enum { MTX_REAL, MTX_COMPLEX, MTX_INTEGER, MTX_PATTERN } mtx_field;
typedef enum { MTX_GENERAL, MTX_SYMMETRIC, MTX_SKEW, MTX_HERMITIAN } mtx_symmetry;

typedef struct mtx_header {
    mtx_format format;
    mtx_field field;
    mtx_symmetry symmetry;
    int64_t rows, cols;
    int64_t entries;      /* that the file lists */
    int64_t bytes, lines; /* of the header */
} mtx_header;

/* Also checks the header against the file's size. */
plait_status plait_mtx_read_header(FILE *stream, int64_t file_bytes, mtx_header *header);

/* How many numbers the line of an entry has. */
int plait_mtx_numbers_per_line(const mtx_header *header);

/* ---- The entries, a chunk of the file at a time (entries.c) ---- */

/* The lines that start from `begin` to before `end`. The text can be read from begin[-1] to
 * `limit`, where it has a NUL. That is the file's end, or CHUNK_OVERLAP beyond `end`. */
typedef struct mtx_chunk {
    const char *begin, *end, *limit;
} mtx_chunk;

enum { CHUNK_OVERLAP = LONGEST_LINE + 1 };

/* Counts of what comes before some place in the file. */
enum { MTX_LINES, MTX_ENTRIES, MTX_COUNTS };

void plait_mtx_count(mtx_chunk chunk, int64_t counts[MTX_COUNTS]);

typedef struct mtx_entry {
    int64_t line;
    int64_t row, col; /* from 0 */
    int64_t integer;  /* the value, for the fields integer and pattern */
    double re, im;    /* and for the others */
} mtx_entry;

typedef plait_status mtx_taker(const mtx_entry *entry, void *user);

/* Hands each entry that the chunk lists to `take`. */
plait_status plait_mtx_parse(const mtx_header *header, mtx_chunk chunk,
                             const int64_t before[MTX_COUNTS], mtx_taker *take, void *user);

/* ---- Whole files; both are collective (load.c, save.c) ---- */

plait_status plait_mtx_load(const io_call *call, const io_file *file, const mtx_header *header,
                            plait_array target);
plait_status plait_mtx_save(const io_call *call, const content *source, const io_file *file);

#endif
