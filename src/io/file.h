/*
 * An open file. Each rank moves whole stretches of consecutive bytes, so MPI's collective I/O has
 * nothing to add, and each opens the file on its own: a rank that fails leaves no other waiting.
 */
#ifndef PLAIT_IO_FILE_H
#define PLAIT_IO_FILE_H

#include "io/call.h"

typedef struct io_file {
    MPI_File handle;
    int descriptor; /* for what MPI cannot say or do; -1 for the user's own file */
    int64_t bytes;  /* its size when it was opened */
} io_file;

#define CLOSED_FILE ((io_file){MPI_FILE_NULL, -1, 0})

/* Local. Opens only the descriptor, with O_RDONLY or O_WRONLY, and refuses all but regular files.
 */
plait_status plait_io_open_locally(const char *path, int access, io_file *file);
/* Collective. Opens whatever is not open yet. Close the file even if this fails. */
plait_status plait_io_open(const io_call *call, const char *path, int access, io_file *file);
/* Local. Leaves the last error as it is. */
void plait_io_close(io_file *file);

/* Local. These move all of the bytes, at most INT_MAX, or fail. */
plait_status plait_io_read(const io_file *file, int64_t offset, void *data, int64_t bytes);
plait_status plait_io_write(const io_file *file, int64_t offset, const void *data, int64_t bytes);

/* Local. Returns once this rank's writes are on disk. */
plait_status plait_io_sync(const io_file *file);

#endif
