#include "base/free_memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ASKED_FROM = 64 * MIB };

/* Where one version of control groups keeps a limit, and the usage that cannot be dropped. */
typedef struct hierarchy {
    const char *marker; /* before the group's path in /proc/self/cgroup */
    const char *root, *limit, *anonymous, *shared;
} hierarchy;

static const hierarchy hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon ", "shmem "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", "total_shmem "}};

/* The number after `label` at the start of a line of the file, or `otherwise`. */
static int64_t read_figure(const char *folder, const char *name, const char *label,
                           int64_t otherwise)
{
    char line[PATH_MAX];
    const int length = snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *const file = length < PATH_MAX ? fopen(line, "re") : NULL;
    if (!file)
        return otherwise;
    int64_t figure = otherwise;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            const char *const digits = line + strlen(label);
            char *end = NULL;
            const int64_t number = strtoll(digits, &end, 10);
            figure = end == digits ? otherwise : number;
            break;
        }
    (void)fclose(file);
    return figure;
}

/* Batch systems put the limit on a group above the process's own. */
static int64_t room_in_groups(const hierarchy *within, const char *path)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s%.*s/", within->root, (int)strcspn(path, "\n"), path);
    int64_t room = INT64_MAX;
    for (char *end = NULL; (end = strrchr(folder + strlen(within->root), '/'));) {
        *end = '\0';
        const int64_t limit = read_figure(folder, within->limit, "", INT64_MAX);
        if (limit < INT64_MAX / 2)
            room = min64(room, limit - read_figure(folder, "memory.stat", within->anonymous, 0) -
                                   read_figure(folder, "memory.stat", within->shared, 0));
    }
    return max64(0, room);
}

int64_t plait_memory_available(void)
{
    int64_t room = capped_product(read_figure("/proc", "meminfo", "MemAvailable:", INT64_MAX), KIB);
    FILE *const groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return room;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, groups);)
        for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
            const hierarchy *const each = &hierarchies[i];
            const char *const found = strstr(line, each->marker);
            if (found)
                room = min64(room, room_in_groups(each, found + strlen(each->marker)));
        }
    (void)fclose(groups);
    return room;
}

bool plait_memory_allows(int64_t bytes)
{
    return bytes < ASKED_FROM || bytes <= plait_memory_available();
}
