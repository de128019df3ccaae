/* Short texts as values, which last to the end of the statement that makes them. */
#ifndef CLI_WORDS_H
#define CLI_WORDS_H

#include "comm/agree.h"

caption words(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* With three digits and a decimal prefix: "1.44 MB", "87.5 us". */
caption bytes_in_words(double bytes);
caption seconds_in_words(double seconds);
/* "1 rank", "2 ranks" */
caption count_in_words(int64_t count, const char *one, const char *several);

#endif
