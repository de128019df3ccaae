/*
 * Memory that other processes can map. Each rank has one nameless file, which peers open through
 * /proc. It vanishes with the last process that uses it, even after a kill, and needs no room in
 * /dev/shm. Pages are reserved before they are touched, so a shortage is an error, not a SIGBUS.
 */
#ifndef PLAIT_SHARED_FILE_H
#define PLAIT_SHARED_FILE_H

#include "base/basics.h"

enum { HUGE_PAGE = 2 * MIB };

/* What a peer needs to find the file and to be sure that it is the right one. */
typedef struct file_address {
    int64_t process, descriptor, device, inode;
} file_address;

typedef struct shared_file {
    file_address address; /* the descriptor is -1 without a file */
    int64_t end;          /* offsets are never reused, so a peer's old mapping does no harm */
} shared_file;

/* A mapped stretch of a file, or with offset -1, private memory. */
typedef struct extent {
    byte *data;
    int64_t offset, bytes;
} extent;

bool plait_file_open(shared_file *file);
void plait_file_close(shared_file *file);

/* Zeroed memory at the end of the file. On failure, data is NULL. */
extent plait_file_grow(shared_file *file, int64_t bytes);
/* Returns the pages to the system at once, even if peers still map them. */
void plait_file_discard(const shared_file *file, extent *part);

/* Maps a part of a peer's file. On failure, data is NULL. */
extent plait_file_map(file_address address, int64_t offset, int64_t bytes);

/* Zeroed private memory, aligned to a cache line. A large one costs nothing until it is touched.
 * On failure, data is NULL. */
extent plait_extent_private(int64_t bytes);
/* Makes private memory, or an empty extent, larger. It keeps its contents, but may move. Returns
 * false, with the extent as it was, on failure. */
bool plait_extent_grow(extent *part, int64_t bytes);
/* Releases a mapping or private memory. */
void plait_extent_release(extent *part);

#endif
