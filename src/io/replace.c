#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAMES_TRIED = 100, LONGEST_STEM = 64 };

/* The length of the part that names the directory, with its last slash. */
static int directory_length(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static plait_status refuse(int error)
{
    errno = error;
    return plait_io_system_error("cannot create it");
}

/* Saving through a symbolic link replaces the file that it leads to, which need not exist. */
static plait_status follow_links(char path[PATH_MAX])
{
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            return PLAIT_OK;
        const int kept = link[0] == '/' ? 0 : directory_length(path);
        if (kept + length >= PATH_MAX)
            return refuse(ENAMETOOLONG);
        memcpy(path + kept, link, (size_t)length);
        path[kept + length] = '\0';
    }
    return refuse(ELOOP);
}

/* A rename would replace even a write-protected file or a device, which a write would not. */
static plait_status check_earlier(replacement *fresh)
{
    fresh->has_earlier = stat(fresh->target, &fresh->earlier) == 0;
    if (!fresh->has_earlier)
        return errno == ENOENT ? PLAIT_OK : refuse(errno);
    if (!S_ISREG(fresh->earlier.st_mode))
        return plait_fail(PLAIT_ERR_FILE, "it exists, and is not a regular file");
    return access(fresh->target, W_OK) == 0 ? PLAIT_OK : plait_io_system_error("cannot replace it");
}

/* Unlike mkstemp, this leaves a new file's permissions to the umask. */
static plait_status create_temporary(replacement *fresh)
{
    const int length = directory_length(fresh->target);
    for (int tried = 0; tried < MOST_NAMES_TRIED; tried++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        if (snprintf(fresh->temporary, PATH_MAX, "%.*s.%lx-%lx.part", length + LONGEST_STEM,
                     fresh->target, (unsigned long)getpid(),
                     (unsigned long)now.tv_nsec) >= PATH_MAX)
            return refuse(ENAMETOOLONG);
        fresh->file.descriptor = open(fresh->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                      fresh->has_earlier ? 0600 : 0666);
        fresh->created = fresh->file.descriptor >= 0;
        if (fresh->created || errno != EEXIST)
            break;
    }
    return fresh->created ? PLAIT_OK : refuse(errno);
}

/* Finds a full disk before any work is done, on file systems that can reserve room. */
static plait_status reserve(int descriptor, int64_t bytes)
{
#ifdef FALLOC_FL_KEEP_SIZE
    if (fallocate(descriptor, 0, 0, bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return plait_io_system_error("cannot write it");
#else
    (void)descriptor, (void)bytes;
#endif
    return PLAIT_OK;
}

static plait_status prepare(const char *path, int64_t bytes, replacement *fresh)
{
    (void)snprintf(fresh->target, sizeof fresh->target, "%s", path);
    TRY(follow_links(fresh->target));
    TRY(check_earlier(fresh));
    TRY(create_temporary(fresh));
    return reserve(fresh->file.descriptor, bytes);
}

plait_status plait_replacement_begin(const io_call *call, const char *path, int64_t bytes,
                                     replacement *fresh)
{
    *fresh = (replacement){.file = CLOSED_FILE};
    const plait_status verdict = call->rank == 0 ? prepare(path, bytes, fresh) : PLAIT_OK;
    TRY(plait_io_share(call, verdict, fresh->temporary, sizeof fresh->temporary));
    return plait_io_open(call, fresh->temporary, O_WRONLY, &fresh->file);
}

/* As far as this user and the file system allow. */
static void inherit_permissions(const replacement *fresh)
{
    const int descriptor = fresh->file.descriptor;
    const struct stat *const earlier = &fresh->earlier;
    const bool same_group = fchown(descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, earlier->st_gid) == 0;
    (void)fchmod(descriptor, earlier->st_mode & (same_group ? 0777U : 0707U));
}

static plait_status put_in_place(const replacement *fresh)
{
    if (rename(fresh->temporary, fresh->target) != 0)
        return plait_io_system_error("cannot replace it");
    /* Makes the new name last. If that cannot be done, a crash still leaves one whole file. */
    char directory[PATH_MAX + 1];
    (void)snprintf(directory, sizeof directory, "%.*s.", directory_length(fresh->target),
                   fresh->target);
    const int descriptor = open(directory, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
    return PLAIT_OK;
}

plait_status plait_replacement_finish(const io_call *call, replacement *fresh, plait_status outcome)
{
    if (outcome == PLAIT_OK && fresh->has_earlier)
        inherit_permissions(fresh);
    if (outcome == PLAIT_OK)
        outcome = plait_io_agree(call, plait_io_sync(&fresh->file));
    plait_io_close(&fresh->file);
    if (outcome == PLAIT_OK)
        outcome = plait_io_agree(call, call->rank == 0 ? put_in_place(fresh) : PLAIT_OK);
    if (outcome != PLAIT_OK && fresh->created)
        (void)unlink(fresh->temporary);
    return outcome;
}
