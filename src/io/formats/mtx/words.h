/* The words and numbers on a line of a Matrix Market file. The locale must be "C". */
#ifndef PLAIT_IO_MTX_WORDS_H
#define PLAIT_IO_MTX_WORDS_H

#include "io/call.h"

/* Not counting a comment. The format itself allows 1024. */
enum { LONGEST_LINE = 4096 };

/* The character at `end` can be read, and cannot continue a number. */
typedef struct span {
    const char *begin, *end;
} span;

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

static inline bool ends_line(int c)
{
    return c == '\n' || c == '\r';
}

/* Stores the first `most` words of a line, and returns how many it has. */
int plait_mtx_split(span line, int most, span *words);

/* The start of a word, made safe to print. */
typedef struct shown_word {
    char text[44];
} shown_word;

shown_word plait_mtx_show(span word);

plait_status plait_mtx_read_real(span word, double *value);
plait_status plait_mtx_read_integer(span word, int64_t *value);

plait_status plait_mtx_refuse_long_line(void);
/* Puts the line's number before the last error, unless status is PLAIT_OK. Returns status. */
plait_status plait_mtx_blame_line(plait_status status, int64_t line);

#endif
