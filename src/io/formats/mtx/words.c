#include "io/formats/mtx/words.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int plait_mtx_split(span line, int most, span *words)
{
    int count = 0;
    for (const char *next = line.begin; next < line.end; next++) {
        const char *const begin = next;
        while (next < line.end && !is_blank(*next))
            next++;
        if (next > begin && count++ < most)
            words[count - 1] = (span){begin, next};
    }
    return count;
}

shown_word plait_mtx_show(span word)
{
    shown_word shown = {""};
    char *end = shown.text;
    for (; word.begin < word.end && end + sizeof "\\xFF..." <= shown.text + sizeof shown.text;
         word.begin++)
        end += sprintf(end, isprint((byte)*word.begin) ? "%c" : "\\x%02X", (byte)*word.begin);
    if (word.begin < word.end)
        memcpy(end, "...", sizeof "...");
    return shown;
}

static plait_status refuse(span word, const char *reason)
{
    return plait_fail(PLAIT_ERR_FILE, "'%s' is %s", plait_mtx_show(word).text, reason);
}

/* Fortran writes the exponent of a double after a D. */
static bool read_with_exponent_at(span word, const char *letter, double *value)
{
    char text[LONGEST_LINE + 1];
    const int64_t length = word.end - word.begin;
    memcpy(text, word.begin, (size_t)length);
    text[length] = '\0';
    text[letter - word.begin] = 'e';
    char *end = NULL;
    *value = strtod(text, &end);
    return end == text + length;
}

plait_status plait_mtx_read_real(span word, double *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtod(word.begin, &end);
    if (end != word.end && !(toupper((byte)*end) == 'D' && read_with_exponent_at(word, end, value)))
        return refuse(word, *end == ','
                                ? "not a number: use a decimal point, and blanks between numbers"
                                : "not a number");
    return errno == ERANGE && isinf(*value) ? refuse(word, "too large for a double") : PLAIT_OK;
}

plait_status plait_mtx_read_integer(span word, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(word.begin, &end, 10);
    if (end == word.end)
        return errno == ERANGE ? refuse(word, "too large for int64") : PLAIT_OK;
    /* Programs that know only doubles write 3 as 3.0 or 3e+00. */
    double real = 0;
    TRY(plait_mtx_read_real(word, &real));
    if (!isless(fabs(real), 0x1p53) || real != floor(real))
        return refuse(word, "not an integer");
    *value = (int64_t)real;
    return PLAIT_OK;
}

plait_status plait_mtx_refuse_long_line(void)
{
    return plait_fail(PLAIT_ERR_FILE, "it is longer than %d characters", LONGEST_LINE);
}

plait_status plait_mtx_blame_line(plait_status status, int64_t line)
{
    if (status == PLAIT_OK)
        return status;
    return plait_fail(status, "line %" PRId64 ": %s", line, plait_last_error());
}
