/* Writing a file so that its path always shows either the earlier file or the whole new one. */
#ifndef PLAIT_IO_REPLACE_H
#define PLAIT_IO_REPLACE_H

#include "io/file.h"

#include <sys/stat.h>

/* The new file is written beside the target, under a temporary name. */
typedef struct replacement {
    io_file file;
    char temporary[PATH_MAX];
    /* On rank 0 alone: */
    char target[PATH_MAX]; /* with symbolic links followed */
    bool created, has_earlier;
    struct stat earlier;
} replacement;

/* Collective. Opens the new file, with room for at least `bytes`. Finish it even if this fails. */
plait_status plait_replacement_begin(const io_call *call, const char *path, int64_t bytes,
                                     replacement *fresh);

/* Collective. If `outcome`, which all ranks share, is PLAIT_OK, puts the new file in place.
 * Otherwise removes it, and returns that outcome. */
plait_status plait_replacement_finish(const io_call *call, replacement *fresh,
                                      plait_status outcome);

#endif
