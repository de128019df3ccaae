#include "mesh/shared_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Private memory of this size or more comes straight from the system. */
enum { LARGE_BYTES = MIB };

static extent map_part(int descriptor, int64_t offset, int64_t bytes)
{
    void *const data =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    return data == MAP_FAILED ? (extent){0} : (extent){data, offset, bytes};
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
    if (descriptor < 0 || !within_file_limit(file->end + size))
        return (extent){0};
    extent part = map_part(descriptor, file->end, size);
    if (!part.data)
        return part;
    file->end += size;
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

void plait_extent_release(extent *part)
{
    if (part->offset < 0 && part->bytes < LARGE_BYTES)
        free(part->data);
    else if (part->data)
        munmap(part->data, (size_t)part->bytes);
    *part = (extent){0};
}
