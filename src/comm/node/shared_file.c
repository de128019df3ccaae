#include "comm/node/shared_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/mman.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Private memory of this size or more comes straight from the system. */
enum { LARGE_BYTES = MIB };

/* A huge page must be aligned both in the file and in memory. */
static int64_t alignment_for(int64_t bytes)
{
    return bytes < HUGE_PAGE ? sysconf(_SC_PAGESIZE) : HUGE_PAGE;
}

static extent map_part(int descriptor, int64_t offset, int64_t bytes)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t size = round_up(bytes, page);
    const int64_t slack = alignment_for(size) - page;
    byte *const room =
        mmap(NULL, (size_t)(size + slack), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return (extent){0};
    const int64_t before = (int64_t)(-(uintptr_t)room % (uintptr_t)(slack + page));
    if (before > 0)
        munmap(room, (size_t)before);
    if (before < slack)
        munmap(room + before + size, (size_t)(slack - before));
    extent part = {room + before, offset, size};
    if (mmap(part.data, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
             offset) == MAP_FAILED)
        plait_extent_release(&part);
    return part;
}

/* Huge pages are ten times quicker to get, and spare the TLB. Linux seldom gives them to a shared
 * file unasked, but on request it widens a small page into one. */
static void ask_for_huge_pages(int descriptor, extent part)
{
#ifdef MADV_COLLAPSE
    for (int64_t at = 0; at + HUGE_PAGE <= part.bytes; at += HUGE_PAGE)
        if (posix_fallocate(descriptor, part.offset + at + HUGE_PAGE - 1, 1) != 0 ||
            madvise(part.data + at, HUGE_PAGE, MADV_COLLAPSE) != 0)
            return;
#else
    (void)descriptor, (void)part;
#endif
}

bool plait_file_open(shared_file *file)
{
    *file = (shared_file){.address.descriptor = memfd_create("plait", MFD_CLOEXEC)};
    struct stat facts;
    if (file->address.descriptor < 0 || fstat((int)file->address.descriptor, &facts) != 0)
        return false;
    file->address.process = getpid();
    file->address.device = (int64_t)facts.st_dev;
    file->address.inode = (int64_t)facts.st_ino;
    return true;
}

void plait_file_close(shared_file *file)
{
    if (file->address.descriptor >= 0)
        close((int)file->address.descriptor);
    file->address.descriptor = -1;
}

/* Growing a file past this limit would raise SIGXFSZ. */
static bool within_file_limit(int64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size <= limit.rlim_cur;
}

extent plait_file_grow(shared_file *file, int64_t bytes)
{
    const int descriptor = (int)file->address.descriptor;
    const int64_t size = round_up(bytes, sysconf(_SC_PAGESIZE));
    const int64_t offset = round_up(file->end, alignment_for(size));
    if (descriptor < 0 || !within_file_limit(offset + size))
        return (extent){0};
    extent part = map_part(descriptor, offset, size);
    if (!part.data)
        return part;
    file->end = offset + size;
    ask_for_huge_pages(descriptor, part);
    if (posix_fallocate(descriptor, part.offset, size) != 0)
        plait_file_discard(file, &part);
    return part;
}

void plait_file_discard(const shared_file *file, extent *part)
{
    if (part->data && part->offset >= 0)
        (void)fallocate((int)file->address.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        part->offset, part->bytes);
    plait_extent_release(part);
}

static bool is_file(const struct stat *facts, file_address address)
{
    return (int64_t)facts->st_dev == address.device && (int64_t)facts->st_ino == address.inode;
}

extent plait_file_map(file_address address, int64_t offset, int64_t bytes)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%" PRId64 "/fd/%" PRId64, address.process,
                   address.descriptor);
    /* In another PID namespace the path may name a stranger's file, which must not be opened. */
    struct stat facts;
    if (stat(path, &facts) != 0 || !is_file(&facts, address))
        return (extent){0};
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return (extent){0};
    const extent part = map_part(descriptor, offset, bytes);
    close(descriptor);
    return part;
}

extent plait_extent_private(int64_t bytes)
{
    if (bytes < LARGE_BYTES) {
        const size_t size = (size_t)round_up(max64(bytes, 1), CACHE_LINE);
        void *const data = aligned_alloc(CACHE_LINE, size);
        return data ? (extent){memset(data, 0, size), -1, bytes} : (extent){0};
    }
    void *const data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return (extent){0};
    (void)madvise(data, (size_t)bytes, MADV_HUGEPAGE);
    return (extent){data, -1, bytes};
}

bool plait_extent_grow(extent *part, int64_t bytes)
{
    extent grown = {NULL, -1, bytes};
    if (part->bytes >= LARGE_BYTES) {
        grown.data = mremap(part->data, (size_t)part->bytes, (size_t)bytes, MREMAP_MAYMOVE);
        if (grown.data == MAP_FAILED)
            return false;
    } else {
        grown = plait_extent_private(bytes);
        if (!grown.data)
            return false;
        if (part->data)
            memcpy(grown.data, part->data, (size_t)part->bytes);
        plait_extent_release(part);
    }
    *part = grown;
    return true;
}

void plait_extent_release(extent *part)
{
    if (part->offset < 0 && part->bytes < LARGE_BYTES)
        free(part->data);
    else if (part->data)
        munmap(part->data, (size_t)part->bytes);
    *part = (extent){0};
}
