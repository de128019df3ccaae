#include "base/cgroups.h"

#include "base/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* One of the caller's groups. Version 2 of control groups has one unified hierarchy, and version 1
 * has one for each controller. */
typedef struct cgroup {
    char folder[SYSTEM_PATH];
    int level;
    bool unified;
} cgroup;

typedef void cgroup_visitor(const cgroup *each, void *state);

static bool lists(const char *controllers, const char *name)
{
    for (const char *each = controllers;; each++) {
        const size_t length = strcspn(each, ",:");
        if (length == strlen(name) && strncmp(each, name, length) == 0)
            return true;
        each += length;
        if (*each != ',')
            return false;
    }
}

/* An entry of /proc/self/cgroup reads "4:cpu,cpuacct:/job/step", or if unified, "0::/job/step". */
static void visit_entry(const char *entry, const char *name, cgroup_visitor *visit, void *state)
{
    const char *const controllers = strchr(entry, ':');
    const char *path = controllers ? strchr(controllers + 1, ':') : NULL;
    cgroup each = {.unified = path && path == controllers + 1};
    if (!path || !(each.unified || lists(controllers + 1, name)))
        return;
    int length = snprintf(each.folder, sizeof each.folder, "/sys/fs/cgroup%s%s",
                          each.unified ? "" : "/", each.unified ? "" : name);
    for (path++; length < SYSTEM_PATH; each.level += each.level < CGROUP_LEVELS - 1) {
        visit(&each, state);
        const int step = *path == '/' ? 1 + (int)strcspn(path + 1, "/\n") : 0;
        if (step <= 1)
            return;
        length +=
            snprintf(each.folder + length, sizeof each.folder - (size_t)length, "%.*s", step, path);
        path += step;
    }
}

static void visit_groups(cgroup_controller controller, cgroup_visitor *visit, void *state)
{
    FILE *const entries = fopen("/proc/self/cgroup", "re");
    if (!entries)
        return;
    for (char entry[SYSTEM_LINE]; fgets(entry, sizeof entry, entries);)
        visit_entry(entry, controller == CGROUP_MEMORY ? "memory" : "cpu", visit, state);
    (void)fclose(entries);
}

/* ---- Who shares a group ---- */

/* Each container calls its own group the root, so the path alone does not tell groups apart. */
static void add_name(const cgroup *each, void *path)
{
    uint32_t *const name = &((cgroup_path *)path)->names[each->level];
    struct stat status;
    uint64_t hash =
        hash_step(*name, lstat(each->folder, &status) == 0 ? (int64_t)status.st_ino : 0);
    for (const char *letter = each->folder; *letter; letter++)
        hash = hash_step(hash, *letter);
    *name = (uint32_t)hash;
}

cgroup_path plait_cgroup_path(cgroup_controller controller)
{
    cgroup_path path = {{0}};
    visit_groups(controller, add_name, &path);
    return path;
}

int plait_cgroup_common_levels(const cgroup_path *a, const cgroup_path *b)
{
    int levels = 0;
    while (levels < CGROUP_LEVELS && a->names[levels] == b->names[levels])
        levels++;
    return levels;
}

/* ---- Limits ---- */

/* Files that are merely cached can be dropped, so they do not count as used. */
static void limit_memory(const cgroup *each, void *limits)
{
    static const struct {
        const char *limit, *used[2];
    } names[] = {{"memory.limit_in_bytes", {"total_rss ", "total_shmem "}},
                 {"memory.max", {"anon ", "shmem "}}};
    int64_t room = plait_system_figure(each->folder, names[each->unified].limit, "", INT64_MAX);
    if (room >= INT64_MAX / 2)
        return;
    for (int i = 0; i < 2; i++)
        room -= plait_system_figure(each->folder, "memory.stat", names[each->unified].used[i], 0);
    int64_t *const limit = (int64_t *)limits + each->level;
    *limit = clamp64(room, 0, *limit);
}

/* A group may run for `quota` microseconds in each `period`. */
static void limit_cpu(const cgroup *each, void *limits)
{
    int64_t quota = 0;
    int64_t period = 0;
    char both[SYSTEM_LINE];
    if (!each->unified) {
        quota = plait_system_figure(each->folder, "cpu.cfs_quota_us", "", 0);
        period = quota > 0 ? plait_system_figure(each->folder, "cpu.cfs_period_us", "", 0) : 0;
    } else if (plait_system_line(each->folder, "cpu.max", "", both)) {
        char *rest = NULL;
        quota = strtoll(both, &rest, 10);
        period = strtoll(rest, NULL, 10);
    }
    int64_t *const limit = (int64_t *)limits + each->level;
    if (quota > 0 && period > 0)
        *limit = min64(*limit, capped_product(quota, 1000) / period);
}

void plait_cgroup_limits(cgroup_controller controller, int64_t limits[CGROUP_LEVELS])
{
    for (int level = 0; level < CGROUP_LEVELS; level++)
        limits[level] = INT64_MAX;
    visit_groups(controller, controller == CGROUP_MEMORY ? limit_memory : limit_cpu, limits);
}
