#include "faults/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct {
    unsigned kinds;
    int64_t skipped, count;
    const char *first;
} failing;

static holdings held;
static const char *const *pretended;

void fail_steps(unsigned kinds, int64_t skipped, int64_t count)
{
    failing.kinds = kinds;
    failing.skipped = skipped;
    failing.count = count;
    failing.first = NULL;
}

const char *stop_failing(void)
{
    const char *first = failing.first;
    fail_steps(0, 0, 0);
    return first;
}

static bool fails(step_kinds kind, const char *name)
{
    if (!(failing.kinds & kind) || failing.skipped-- > 0 || failing.count-- <= 0)
        return false;
    if (!failing.first)
        failing.first = name;
    errno = ENOMEM;
    return true;
}

holdings held_now(void)
{
    return held;
}

void expect_no_leak_since(holdings before)
{
    expect_equal(held.blocks, before.blocks);
    expect_equal(held.mapped_bytes, before.mapped_bytes);
    expect_equal(held.descriptors, before.descriptors);
}

void pretend_files(const char *const *paths_and_texts)
{
    pretended = paths_and_texts;
}

static void *count_block(void *block)
{
    held.blocks += block != NULL;
    return block;
}

static int count_descriptor(int descriptor)
{
    held.descriptors += descriptor >= 0;
    return descriptor;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails(MEMORY_STEPS, "malloc") ? NULL : count_block(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails(MEMORY_STEPS, "calloc") ? NULL : count_block(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return fails(MEMORY_STEPS, "aligned_alloc")
               ? NULL
               : count_block(__real_aligned_alloc(alignment, size));
}

WRAP(void, free, void *block)
{
    held.blocks -= block != NULL;
    __real_free(block);
}

WRAP(void *, plait_pool_take, void *pool, int64_t count, size_t size)
{
    return fails(POOL_STEPS, "a pool") ? NULL : __real_plait_pool_take(pool, count, size);
}

WRAP(void *, plait_list_append, void *list, void *pool, size_t size)
{
    return fails(POOL_STEPS, "a list") ? NULL : __real_plait_list_append(list, pool, size);
}

/* These structs are never freed, so they count as blocks only while they are in use. */
WRAP(void *, plait_lifetime_begin, void *kind)
{
    if (fails(MEMORY_STEPS, "a struct with a serial number"))
        return NULL;
    const unsigned kinds = failing.kinds;
    const int64_t blocks = held.blocks;
    failing.kinds = 0;
    void *begun = __real_plait_lifetime_begin(kind);
    failing.kinds = kinds;
    held.blocks = blocks;
    return count_block(begun);
}

WRAP(void, plait_recycle, void *kind, void *ended)
{
    held.blocks--;
    __real_plait_recycle(kind, ended);
}

WRAP(int, ftruncate, int descriptor, off_t size)
{
    return fails(SHARING_STEPS, "ftruncate") ? -1 : __real_ftruncate(descriptor, size);
}

WRAP(int, fstat, int descriptor, struct stat *status)
{
    return fails(SHARING_STEPS, "fstat") ? -1 : __real_fstat(descriptor, status);
}

WRAP(void *, mmap, void *place, size_t size, int access, int flags, int descriptor, off_t offset)
{
    if (fails(flags & MAP_SHARED ? SHARING_STEPS : MEMORY_STEPS, "mmap"))
        return MAP_FAILED;
    struct stat status;
    if (flags & MAP_SHARED) {
        held.shared_mappings++;
        held.named_mappings += __real_fstat(descriptor, &status) != 0 || status.st_nlink > 0;
    }
    void *data = __real_mmap(place, size, access, flags, descriptor, offset);
    held.mapped_bytes += data == MAP_FAILED || flags & MAP_FIXED ? 0 : (int64_t)size;
    return data;
}

WRAP(int, munmap, void *data, size_t size)
{
    held.mapped_bytes -= (int64_t)size;
    return __real_munmap(data, size);
}

WRAP(int, memfd_create, const char *name, unsigned flags)
{
    return fails(SHARING_STEPS, "memfd_create")
               ? -1
               : count_descriptor(__real_memfd_create(name, flags));
}

WRAP(int, posix_fallocate, int descriptor, off_t offset, off_t size)
{
    return fails(SHARING_STEPS, "posix_fallocate")
               ? ENOSPC
               : __real_posix_fallocate(descriptor, offset, size);
}

WRAP(int, stat, const char *path, struct stat *status)
{
    return fails(SHARING_STEPS, "stat") ? -1 : __real_stat(path, status);
}

WRAP(int, open, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const unsigned mode = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    return fails(SHARING_STEPS, "open") ? -1 : count_descriptor(__real_open(path, flags, mode));
}

WRAP(int, close, int descriptor)
{
    held.descriptors--;
    return __real_close(descriptor);
}

WRAP(FILE *, fopen, const char *path, const char *mode)
{
    if (!pretended)
        return __real_fopen(path, mode);
    for (const char *const *each = pretended; *each; each += 2)
        if (strcmp(each[0], path) == 0)
            return fmemopen((void *)each[1], strlen(each[1]), "r");
    return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
