/*
 * Where the ranks' shares consist of long runs that are consecutive both in memory and in the file,
 * as slabs and wide blocks of whole columns do, they need no copy: each rank moves its own runs.
 */
#ifndef PLAIT_IO_DIRECT_H
#define PLAIT_IO_DIRECT_H

#include "io/binary.h"

/* Collective. All ranks get the same answer. */
plait_status plait_direct_applies(const io_call *call, const content *entries,
                                  const binary_layout *layout, bool *applies);

/* Local. Reads the entries if they are a target, and else writes them. */
plait_status plait_direct_transfer(const content *entries, const io_file *file,
                                   const binary_layout *layout);

#endif
