#include "base/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool plait_system_line(const char *folder, const char *name, const char *label,
                       char rest[SYSTEM_LINE])
{
    char path[SYSTEM_PATH];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *const file = length < SYSTEM_PATH ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    const size_t skipped = strlen(label);
    bool found = false;
    while (!found && fgets(rest, SYSTEM_LINE, file))
        found = strncmp(rest, label, skipped) == 0;
    (void)fclose(file);
    if (found)
        memmove(rest, rest + skipped, strlen(rest + skipped) + 1);
    return found;
}

int64_t plait_system_figure(const char *folder, const char *name, const char *label,
                            int64_t otherwise)
{
    char digits[SYSTEM_LINE];
    if (!plait_system_line(folder, name, label, digits))
        return otherwise;
    char *end = NULL;
    const int64_t number = strtoll(digits, &end, 10);
    return end == digits ? otherwise : number;
}
