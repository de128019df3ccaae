/* Stretches of memory that plait takes from the system. */
#ifndef PLAIT_EXTENT_H
#define PLAIT_EXTENT_H

#include "base/basics.h"

enum { HUGE_PAGE = 2 * MIB };

/* A mapped stretch of a file, or with offset -1, private memory. */
typedef struct extent {
    byte *data;
    int64_t offset, bytes;
} extent;

/* Zeroed private memory, aligned to a cache line. A large one costs nothing until it is touched.
 * On failure, data is NULL. */
extent plait_extent_private(int64_t bytes);
/* Makes private memory, or an empty extent, larger. It keeps its contents, but may move. Returns
 * false, with the extent as it was, on failure. */
bool plait_extent_grow(extent *part, int64_t bytes);
/* Keeps at most `bytes`, which is a multiple of MAPPED_FROM. */
void plait_extent_shorten(extent *part, int64_t bytes);
/* Frees private memory, and leaves the extent empty. */
void plait_extent_release(extent *part);

#endif
