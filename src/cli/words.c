#include "cli/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

caption words(const char *format, ...)
{
    caption made;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static caption scaled(double value, const char *const *units)
{
    while (value >= 999.5 && units[1]) {
        value /= 1000;
        units++;
    }
    return words(value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
}

caption bytes_in_words(double bytes)
{
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", "EB", NULL});
}

caption seconds_in_words(double seconds)
{
    return scaled(seconds * 1e9, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

caption count_in_words(int64_t count, const char *one, const char *several)
{
    return words("%" PRId64 " %s", count, count == 1 ? one : several);
}
