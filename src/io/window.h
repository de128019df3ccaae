/*
 * An array passes to or from a file one window at a time. A window is a box whose entries are
 * consecutive in the file. It is cut along one axis into a slab for each rank, so that one of
 * plait's copies does all the rearranging, and each rank reads or writes one stretch of bytes.
 */
#ifndef PLAIT_IO_WINDOW_H
#define PLAIT_IO_WINDOW_H

#include "io/call.h"
#include "io/shape.h"

typedef struct window {
    shape whole;
    plait_order order;
    int rank, ranks;
    int axis;      /* the one that is cut: faster axes are whole, and slower ones have one index */
    int64_t width; /* of a slab along it; those of the last window may be narrower or empty */
    int64_t room;  /* the entries of a slab of that width */

    bool exists; /* false after the last window */
    int64_t first[MOST_FILE_AXES], count[MOST_FILE_AXES];
    int64_t slab_count; /* this rank's indices of the cut axis, as plait_slabs deals them */
    int64_t slab_position, slab_entries; /* and its entries, in the order of the file */
} window;

/* The slabs fit the scratch limit, if each entry takes `entry_bytes` of buffers. */
window plait_window_first(const io_call *call, const shape *whole, plait_order order,
                          int64_t entry_bytes);
void plait_window_next(window *current);

#endif
