/*
 * Memory that other processes can map. Each rank has one nameless file, which peers open through
 * /proc. It vanishes with the last process that uses it, even after a kill, and needs no room in
 * /dev/shm. Only Linux has such files; elsewhere none opens, and ranks use MPI alone.
 */
#ifndef PLAIT_SHARED_FILE_H
#define PLAIT_SHARED_FILE_H

#include "base/memory_block.h"

/* What a peer needs to find the file and to be sure that it is the right one. */
typedef struct file_address {
    int64_t process, descriptor, device, inode;
} file_address;

typedef struct shared_file {
    file_address address; /* the descriptor is -1 without a file */
    int64_t end;          /* offsets are never reused, so a peer's old mapping does no harm */
    /* The system does not overcommit memory. Touching a page that it cannot provide would raise
     * SIGBUS, so pages must be reserved before they are handed out. */
    bool must_reserve;
} shared_file;

bool plait_file_open(shared_file *file);
void plait_file_close(shared_file *file);

/* Maps zeroes at the end of the file. They take no memory until they are touched or reserved. On
 * failure, data is NULL. */
memory_block plait_file_grow(shared_file *file, int64_t bytes);
/* Gives memory to those pages of a part that have none yet. Returns false if there is too little.
 */
bool plait_file_reserve(const shared_file *file, memory_block part);
/* Puts a part on huge pages, as far as the system will. Its contents stay. */
void plait_file_use_huge_pages(const shared_file *file, memory_block part);
/* How much of a part has memory by now. */
int64_t plait_file_resident_bytes(memory_block part);
/* Returns a part's pages to the system at once, even if peers still map them. It stays mapped.
 * Returns whether it now reads as zeroes. */
bool plait_file_discard(const shared_file *file, memory_block part);

/* Maps a part of a peer's file. On failure, data is NULL. */
memory_block plait_file_map(file_address address, int64_t offset, int64_t bytes);
/* Undoes plait_file_grow or plait_file_map, and leaves the block empty. */
void plait_file_unmap(memory_block *part);

/* For the child of a fork: whatever it writes to this part from now on, only it sees. */
void plait_file_make_private(const shared_file *file, memory_block part);

#endif
