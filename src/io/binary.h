/* Entries that lie one after another in a binary file. */
#ifndef PLAIT_IO_BINARY_H
#define PLAIT_IO_BINARY_H

#include "io/content.h"
#include "io/encoding.h"
#include "io/file.h"

typedef struct binary_layout {
    int64_t offset; /* of the first entry, in bytes */
    plait_order order;
    encoding stored;
} binary_layout;

/* The size of a file that ends with these entries; INT64_MAX if it would be larger. */
int64_t plait_binary_end(const binary_layout *layout, const shape *whole);

/* Fails unless a file of that size has all the entries. */
plait_status plait_binary_check_size(const binary_layout *layout, const shape *whole,
                                     int64_t file_bytes);

/* Collective. Reads the entries if they are a target. Otherwise writes them, and the layout must
 * have the encoding of their type. */
plait_status plait_binary_transfer(const io_call *call, const content *entries, const io_file *file,
                                   const binary_layout *layout);

#endif
