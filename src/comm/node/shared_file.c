#include "comm/node/shared_file.h"

#ifdef __linux__

#include "base/system_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/falloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel may be newer than the C library's headers. An older one refuses the advice. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* Linux allows a process 65,530 mappings by default, and the program needs its part of them. */
enum { MOST_MAPPINGS = 24000 };
static _Atomic int mappings;

/* A huge page must be aligned both in the file and in memory. */
static int64_t alignment_for(int64_t bytes)
{
    return bytes < HUGE_PAGE ? sysconf(_SC_PAGESIZE) : HUGE_PAGE;
}

static memory_block map_part(int descriptor, int64_t offset, int64_t bytes)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t size = round_up(bytes, page);
    const int64_t slack = alignment_for(size) - page;
    byte *const room = mappings < MOST_MAPPINGS ? mmap(NULL, (size_t)(size + slack), PROT_NONE,
                                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                                : MAP_FAILED;
    if (room == MAP_FAILED)
        return (memory_block){0};
    mappings++;
    const int64_t before = (int64_t)(-(uintptr_t)room % (uintptr_t)(slack + page));
    if (before > 0)
        munmap(room, (size_t)before);
    if (before < slack)
        munmap(room + before + size, (size_t)(slack - before));
    memory_block part = {room + before, offset, size};
    if (mmap(part.data, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
             offset) == MAP_FAILED)
        plait_file_unmap(&part);
    return part;
}

void plait_file_unmap(memory_block *part)
{
    if (part->data) {
        munmap(part->data, (size_t)part->bytes);
        mappings--;
    }
    *part = (memory_block){0};
}

/* ---- The rank's own file ---- */

static int create_nameless_file(void)
{
#if defined(HAVE_MEMFD_CREATE)
    return memfd_create("plait", MFD_CLOEXEC);
#elif defined(SYS_memfd_create) /* before glibc 2.27 */
    enum { CLOSE_ON_EXEC = 1 };
    return (int)syscall(SYS_memfd_create, "plait", CLOSE_ON_EXEC);
#else
    return -1;
#endif
}

static int descriptor_of(const shared_file *file)
{
    return (int)file->address.descriptor;
}

bool plait_file_open(shared_file *file)
{
    enum { NEVER_OVERCOMMIT = 2 };
    *file = (shared_file){.address.descriptor = create_nameless_file()};
    struct stat status;
    if (descriptor_of(file) < 0 || fstat(descriptor_of(file), &status) != 0)
        return false;
    file->address.process = getpid();
    file->address.device = (int64_t)status.st_dev;
    file->address.inode = (int64_t)status.st_ino;
    file->must_reserve =
        plait_system_figure("/proc/sys/vm", "overcommit_memory", "", 0) == NEVER_OVERCOMMIT;
    return true;
}

void plait_file_close(shared_file *file)
{
    if (descriptor_of(file) >= 0)
        close(descriptor_of(file));
    file->address.descriptor = -1;
}

/* Growing a file past this limit would raise SIGXFSZ. */
static bool within_file_limit(int64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size <= limit.rlim_cur;
}

/* A child that was made without fork's handlers still has the descriptor. */
static bool is_own(const shared_file *file)
{
    return descriptor_of(file) >= 0 && file->address.process == getpid();
}

memory_block plait_file_grow(shared_file *file, int64_t bytes)
{
    const int64_t size = round_up(bytes, sysconf(_SC_PAGESIZE));
    const int64_t offset = round_up(file->end, alignment_for(size));
    if (!is_own(file) || !within_file_limit(offset + size))
        return (memory_block){0};
    memory_block part = map_part(descriptor_of(file), offset, size);
    if (part.data && ftruncate(descriptor_of(file), offset + size) == 0)
        file->end = offset + size;
    else
        plait_file_unmap(&part);
    return part;
}

bool plait_file_reserve(const shared_file *file, memory_block part)
{
    return posix_fallocate(descriptor_of(file), part.offset, part.bytes) == 0;
}

/* Huge pages are ten times quicker to get, and spare the TLB. Linux seldom gives them to a shared
 * file unasked, but on request it widens small pages into one, on the NUMA node that has the most
 * of them. */
void plait_file_use_huge_pages(const shared_file *file, memory_block part)
{
    for (int64_t at = 0; at + HUGE_PAGE <= part.bytes; at += HUGE_PAGE)
        if (posix_fallocate(descriptor_of(file), part.offset + at + HUGE_PAGE - 1, 1) != 0 ||
            madvise(part.data + at, HUGE_PAGE, MADV_COLLAPSE) != 0)
            return;
}

int64_t plait_file_resident_bytes(memory_block part)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    unsigned char resident[1024];
    int64_t pages = 0;
    for (int64_t at = 0; at < part.bytes; at += (int64_t)sizeof resident * page) {
        const int64_t count = min64(sizeof resident, (part.bytes - at) / page);
        if (mincore(part.data + at, (size_t)(count * page), resident) != 0)
            break;
        for (int64_t i = 0; i < count; i++)
            pages += resident[i] & 1U;
    }
    return pages * page;
}

bool plait_file_discard(const shared_file *file, memory_block part)
{
    return is_own(file) &&
           fallocate(descriptor_of(file), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, part.offset,
                     part.bytes) == 0;
}

void plait_file_make_private(const shared_file *file, memory_block part)
{
    if (mmap(part.data, (size_t)part.bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor_of(file),
             part.offset) == MAP_FAILED)
        mprotect(part.data, (size_t)part.bytes, PROT_READ);
}

/* ---- A peer's file ---- */

static bool is_file(const struct stat *status, file_address address)
{
    return (int64_t)status->st_dev == address.device && (int64_t)status->st_ino == address.inode;
}

memory_block plait_file_map(file_address address, int64_t offset, int64_t bytes)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%" PRId64 "/fd/%" PRId64, address.process,
                   address.descriptor);
    /* In another PID namespace the path may name a stranger's file, which must not be opened. */
    struct stat status;
    if (stat(path, &status) != 0 || !is_file(&status, address))
        return (memory_block){0};
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return (memory_block){0};
    const memory_block part = map_part(descriptor, offset, bytes);
    close(descriptor);
    return part;
}

#else /* Without a file, nothing is ever mapped. */

bool plait_file_open(shared_file *file)
{
    *file = (shared_file){.address.descriptor = -1};
    return false;
}

void plait_file_close(shared_file *file)
{
    (void)file;
}

memory_block plait_file_grow(shared_file *file, int64_t bytes)
{
    (void)file, (void)bytes;
    return (memory_block){0};
}

bool plait_file_reserve(const shared_file *file, memory_block part)
{
    (void)file, (void)part;
    return false;
}

void plait_file_use_huge_pages(const shared_file *file, memory_block part)
{
    (void)file, (void)part;
}

int64_t plait_file_resident_bytes(memory_block part)
{
    (void)part;
    return 0;
}

bool plait_file_discard(const shared_file *file, memory_block part)
{
    (void)file, (void)part;
    return false;
}

memory_block plait_file_map(file_address address, int64_t offset, int64_t bytes)
{
    (void)address, (void)offset, (void)bytes;
    return (memory_block){0};
}

void plait_file_unmap(memory_block *part)
{
    (void)part;
}

void plait_file_make_private(const shared_file *file, memory_block part)
{
    (void)file, (void)part;
}

#endif
