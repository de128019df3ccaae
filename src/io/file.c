#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ROMIO takes what comes before a colon for the name of a file system. Open MPI 4 fails on a path
 * of one character, and builds names from a path in buffers of 256 bytes. */
static bool is_safe_for_mpi(const char *path)
{
    return !strchr(path, ':') && strlen(path) > 1 && strlen(path) <= 200;
}

/* MPI's codes say little, so the system's reason is preferred. Clear errno before the MPI call. */
static plait_status mpi_error(const char *failure, int code)
{
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO || errno == ESTALE ||
        (errno != 0 && code == MPI_SUCCESS))
        return plait_io_system_error(failure);
    (void)plait_mpi_status(code == MPI_SUCCESS ? MPI_ERR_IO : code);
    return plait_blame(PLAIT_ERR_FILE, failure);
}

plait_status plait_io_open_locally(const char *path, int access, io_file *file)
{
    struct stat facts;
    /* Without O_NONBLOCK, a named pipe would block until somebody opened its other end. */
    file->descriptor = open(path, access | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return plait_io_system_error("cannot open it");
    if (!S_ISREG(facts.st_mode))
        return plait_fail(PLAIT_ERR_FILE, "it is %s",
                          S_ISDIR(facts.st_mode) ? "a directory" : "not a regular file");
    file->bytes = facts.st_size;
    return PLAIT_OK;
}

static plait_status open_handle(MPI_Comm self, const char *path, int access, io_file *file)
{
    if (file->descriptor < 0)
        TRY(plait_io_open_locally(path, access, file));
    char alias[32];
    (void)snprintf(alias, sizeof alias, "/dev/fd/%d", file->descriptor);
    const char *const name = is_safe_for_mpi(path) ? path : alias;
    errno = 0;
    const int code =
        MPI_File_open(self, name, access == O_RDONLY ? MPI_MODE_RDONLY : MPI_MODE_WRONLY,
                      MPI_INFO_NULL, &file->handle);
    if (code == MPI_SUCCESS)
        return plait_mpi_status(MPI_File_set_errhandler(file->handle, MPI_ERRORS_RETURN));
    file->handle = MPI_FILE_NULL;
    return mpi_error("MPI cannot open it", code);
}

plait_status plait_io_open(const io_call *call, const char *path, int access, io_file *file)
{
    MPI_Comm self = MPI_COMM_NULL;
    TRY(plait_mpi_status(MPI_Comm_split(call->comm, call->rank, 0, &self)));
    const plait_status verdict = open_handle(self, path, access, file);
    MPI_Comm_free(&self);
    return plait_io_agree(call, verdict);
}

void plait_io_close(io_file *file)
{
    if (file->handle != MPI_FILE_NULL)
        MPI_File_close(&file->handle);
    if (file->descriptor >= 0)
        close(file->descriptor);
    *file = CLOSED_FILE;
}

/* The bytes that a call moved. Open MPI reports a full disk as a success that moved none. */
static int bytes_moved(int code, const MPI_Status *outcome, int64_t wanted)
{
    int count = 0;
    if (code == MPI_SUCCESS)
        MPI_Get_count(outcome, MPI_BYTE, &count);
    return count > 0 && count <= wanted ? count : 0;
}

plait_status plait_io_read(const io_file *file, int64_t offset, void *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        MPI_Status outcome = {0};
        errno = 0;
        const int code = MPI_File_read_at(file->handle, offset + done, (byte *)data + done,
                                          (int)(bytes - done), MPI_BYTE, &outcome);
        const int moved = bytes_moved(code, &outcome, bytes - done);
        if (moved == 0 && code == MPI_SUCCESS && errno == 0)
            return plait_fail(PLAIT_ERR_FILE, "it is truncated: byte %" PRId64 " is missing",
                              offset + done);
        if (moved == 0)
            return mpi_error("cannot read it", code);
        done += moved;
    }
    return PLAIT_OK;
}

plait_status plait_io_write(const io_file *file, int64_t offset, const void *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        MPI_Status outcome = {0};
        errno = 0;
        const int code = MPI_File_write_at(file->handle, offset + done, (const byte *)data + done,
                                           (int)(bytes - done), MPI_BYTE, &outcome);
        const int moved = bytes_moved(code, &outcome, bytes - done);
        if (moved == 0)
            return mpi_error("cannot write it", code);
        done += moved;
    }
#ifdef SYNC_FILE_RANGE_WRITE
    /* The disk starts now, and works while the next window is copied. */
    if (file->descriptor >= 0 && bytes > 0)
        (void)sync_file_range(file->descriptor, offset, bytes, SYNC_FILE_RANGE_WRITE);
#endif
    return PLAIT_OK;
}

plait_status plait_io_sync(const io_file *file)
{
    errno = 0;
    const int code = MPI_File_sync(file->handle);
    return code == MPI_SUCCESS ? PLAIT_OK : mpi_error("cannot write it to disk", code);
}
